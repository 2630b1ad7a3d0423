//! Redirections, and the files that a script writes and then reads.

use super::{Frame, Walker};
use crate::commands::shell::syntax::{Redirect, Segment};
use crate::commands::shell::{Call, UNKNOWN, Unreadable, place, table};

/// The arguments of a call that may name a file to read. Only git's may have a commit before a colon.
pub(super) fn possible_inputs(call: &Call) -> impl Iterator<Item = String> {
    let reads = !table::fits("echo|printf|ls|find", &call.program);
    let is_file = move |arg: &&String| reads && !arg.contains('$') && (call.program == "git" || !arg.contains(':'));
    call.args.iter().filter(is_file).cloned()
}

impl Walker<'_> {
    /// Records a call for each file written, and remembers what went into it.
    pub(super) fn redirect_output(
        &mut self,
        redirects: &[Redirect],
        printed: &str,
        here: &Call,
        frame: Frame,
        inputs: &[String],
    ) -> Result<(), Unreadable> {
        for redirect in redirects {
            let (operator, word) = match redirect {
                Redirect::Write(word) => (">", word),
                Redirect::Append(word) => (">>", word),
                _ => continue,
            };
            let paths = self.values(word, frame)?;
            for path in paths.iter().filter(|path| !printed.is_empty() && !path.starts_with("/dev/")) {
                self.spend(printed.len())?;
                let name = self.file_variable(path);
                match self.lookup(&name).filter(|_| operator == ">>") {
                    Some(texts) => texts.push(printed.to_owned()),
                    None => self.variables.push((name, vec![printed.to_owned()])),
                }
            }
            let mut call = Call { program: operator.into(), args: paths, ..here.clone() };
            call.empties_own_input = self.is_pipelines_input(&call, inputs)?;
            // `git show HEAD:a > a` does what `git restore a` does.
            if let [path] = call.replaced_paths()[..]
                && inputs
                    .iter()
                    .filter_map(|input| input.split_once(':'))
                    .any(|(_, file)| call.path(file) == call.path(path))
            {
                self.walk.calls.push(here.running(["git", "restore", path].map(str::to_owned)));
            }
            self.walk.calls.push(call);
        }
        Ok(())
    }

    /// Whether the one file that a call replaces is among `inputs`.
    pub(super) fn is_pipelines_input(&mut self, call: &Call, inputs: &[String]) -> Result<bool, Unreadable> {
        self.spend_words(inputs.len())?;
        let [path] = call.replaced_paths()[..] else { return Ok(false) };
        let path = call.path(path);
        Ok(!path.starts_with("/dev/") && inputs.iter().any(|input| call.path(input) == path))
    }

    pub(super) fn redirected_input(
        &mut self,
        redirects: &[Redirect],
        frame: Frame,
        inputs: &mut Vec<String>,
    ) -> Result<Option<String>, Unreadable> {
        let mut input = None;
        for redirect in redirects {
            input = Some(match redirect {
                Redirect::Read(word) => {
                    if let [Segment::Process(commands)] = &word.0[..] {
                        self.subshell(commands, frame.captured())?
                    } else {
                        let path = self.values(word, frame)?.concat();
                        let text = self.written(&path)?.unwrap_or_else(|| UNKNOWN.to_owned());
                        inputs.push(path);
                        text
                    }
                }
                Redirect::Text(word) => self.values(word, frame)?.join("\n"),
                Redirect::Heredoc(index) => self.heredoc(&frame.heredocs[*index], frame)?,
                Redirect::Write(_) | Redirect::Append(_) => continue,
            });
        }
        Ok(input)
    }

    pub(super) fn file_variable(&self, path: &str) -> String {
        format!(">{}", place::join(&self.dir, path))
    }

    /// What the script has itself written to a file.
    pub(super) fn written(&mut self, path: &str) -> Result<Option<String>, Unreadable> {
        let name = self.file_variable(path);
        let text = self.lookup(&name).map(|text| text.concat());
        self.spend(text.as_ref().map_or(0, String::len))?;
        Ok(text)
    }
}
