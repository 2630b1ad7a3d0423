//! The tasks that a task runner is asked for. What they do is in files that are not seen, so only their names speak.

use super::{Call, table};

const VALUED: &[&str] = &[
    "-C",
    "-f",
    "-d",
    "-F",
    "--file",
    "--dir",
    "--directory",
    "--justfile",
    "--prefix",
    "--cwd",
    "--filter",
    "--workspace",
];

impl Call {
    /// The names of the tasks in `make lint test`, `npm run build` or `./scripts/test.sh`.
    pub fn tasks(&self) -> Vec<&str> {
        if let Some((several, at)) = self.task_position() {
            let names = self.options().skip(at).take_while(|arg| !arg.starts_with('-'));
            names
                .filter(|name| !name.contains('=') && !table::listed("source_files", name))
                .take(if several { 16 } else { 1 })
                .collect()
        } else if table::fits("*.sh|*.ps1", &self.program) {
            vec![&self.program]
        } else {
            Vec::new()
        }
    }

    /// Whether the runner takes several tasks, and the index of the argument that names the first.
    pub(super) fn task_position(&self) -> Option<(bool, usize)> {
        let several = table::listed("runners_of_many", &self.program);
        if !several && !table::listed("runners_of_one", &self.program) {
            return None;
        }
        let mut args = self.options().enumerate();
        while let Some((at, arg)) = args.next() {
            let own = matches!((self.program.as_str(), arg), ("npm", "-w") | ("yarn", "workspace"));
            if own || VALUED.contains(&arg) {
                args.next();
            } else if !(arg.starts_with('-')
                || arg.contains('=')
                || arg.parse::<u32>().is_ok()
                || table::listed("run_words", arg))
            {
                return Some((several, at));
            }
        }
        None
    }
}
