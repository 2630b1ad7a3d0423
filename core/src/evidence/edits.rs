//! What a command does to the project's files.

use crate::shell::{Call, UNKNOWN, table};

const MAX_PATHS: usize = 32;
const MAX_PATH_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct Changes {
    pub paths: Vec<String>,
    /// The index of the last call that edits.
    pub last_edit: Option<usize>,
    pub reverts: bool,
    pub restores: bool,
}

/// `checks` has the name of each call that is one.
pub(super) fn of(calls: &[Call], checks: &[Option<String>], cwd: Option<&str>) -> Changes {
    let mut changes = Changes::default();
    let mut follows_check = false;
    for (index, call) in calls.iter().enumerate() {
        // Whatever a check's output is saved to is a log.
        follows_check = checks[index].is_some()
            || (follows_check && (call.is_redirection() || (call.program == "tee" && calls[index - 1].piped)));
        if follows_check || call.elsewhere || call.is_rehearsal() {
            continue;
        }
        let git = call.git_subcommand().filter(|git| git.place(".", cwd).path().is_some());
        let (call, paths) =
            git.as_ref().map_or_else(|| (call, call.changed_paths()), |git| (git, changes.note_git(git)));
        for path in paths
            .into_iter()
            .filter(|path| !path.is_empty())
            .filter_map(|path| project_file(call, path, cwd))
            .take(MAX_PATHS)
        {
            changes.last_edit = Some(index);
            if changes.paths.len() < MAX_PATHS && !changes.paths.contains(&path) {
                changes.paths.push(path);
            }
        }
    }
    changes
}

/// A path outside `cwd` may still be in another worktree of the project.
fn project_file(call: &Call, path: &str, cwd: Option<&str>) -> Option<String> {
    let place = call.place(path, cwd);
    let in_scratch_dir = path.starts_with('$') && call.place(".", cwd).path().is_none();
    let path = place.path().filter(|_| !place.is_disposable() && !in_scratch_dir)?;
    let is_state = path.starts_with("~/.") || path.starts_with("/dev/") || path.split('/').any(|name| name == ".git");
    let is_database = table::fits("*.db|*.db-wal|*.db-shm", path) || path.contains(".sqlite");
    let untold = path.contains('$') || path.len() > MAX_PATH_BYTES;
    (!is_state && !is_database).then(|| if untold { String::new() } else { path.to_owned() })
}

impl Changes {
    /// Notes a revert or a restore, and returns the paths that a git subcommand edits.
    fn note_git<'a>(&mut self, git: &'a Call) -> Vec<&'a str> {
        let operands = git.operands("-m");
        match (git.program.as_str(), operands.first().copied()) {
            ("apply", _) if git.has("--check|--stat|--numstat|--cached") => {}
            ("apply", _) if git.has("-R|--reverse") => self.reverts = true,
            ("apply", _) => return git.patched(),
            ("am", _) => return vec![UNKNOWN],
            ("mv" | "rm", _) if !git.has("--cached") => return operands,
            ("stash", Some("pop" | "apply")) => self.restores = true,
            ("stash", Some("list" | "show" | "drop" | "clear")) => {}
            ("stash" | "revert", _) => self.reverts = true,
            ("reset", _) => self.reverts |= git.has("--hard"),
            ("checkout" | "restore", _) if git.has("--ours|--theirs") => return operands,
            ("checkout" | "restore", _) => self.reverts |= git.overwrites_worktree(),
            _ => {}
        }
        Vec::new()
    }
}
