//! What a call does to the project's files.

use crate::commands::shell::table::{self, CODEMODS, DEPENDENCIES};
use crate::commands::shell::{Call, UNKNOWN};

const MAX_PATH_BYTES: usize = 256;

/// Paths are the project's. An empty one stands for a path that cannot be told, and `.` for the whole project.
#[derive(Debug)]
pub(crate) enum Change {
    /// Writes these files whole, which may be how they are made.
    Write(Vec<String>),
    Edit(Vec<String>),
    Remove(Vec<String>),
    /// Puts earlier code back on purpose: the last commit's, unless it names another.
    Revert {
        paths: Vec<String>,
        to_last_commit: bool,
    },
    /// Brings stashed work back.
    Restore,
    /// Changes the ground under the task's work, as a merge or a new dependency does.
    Shift,
    Commit,
}

impl Change {
    pub(super) fn of(call: &Call, cwd: Option<&str>) -> Option<Self> {
        if call.elsewhere || call.is_dry_run() {
            return None;
        }
        if let Some(git) = call.git_subcommand() {
            return git.place(".", cwd).path().and_then(|_| Self::of_git(&git, cwd));
        }
        if call.matches(&DEPENDENCIES).is_some() {
            return call.place(".", cwd).path().map(|_| Self::Shift);
        }
        let changed = if call.matches(&CODEMODS).is_some() { vec![UNKNOWN] } else { call.changed_paths() };
        let paths = project_files(call, &changed, cwd);
        match call.program.as_str() {
            _ if paths.is_empty() => None,
            "rm" | "unlink" | "rimraf" | "trash" => Some(Self::Remove(paths)),
            ">" | "tee" | "cp" if !call.replaced_paths().is_empty() => Some(Self::Write(paths)),
            _ => Some(Self::Edit(paths)),
        }
    }

    fn of_git(git: &Call, cwd: Option<&str>) -> Option<Self> {
        let files = |paths: &[&str]| project_files(git, paths, cwd);
        let revert = |paths: &[&str], to_last_commit| Some(Self::Revert { paths: files(paths), to_last_commit });
        let revert_all = |to_last_commit| Some(Self::Revert { paths: vec![".".to_owned()], to_last_commit });
        let operands = git.operands("-m|--message");
        match (git.program.as_str(), &operands[..]) {
            ("apply", _) if git.has("--check|--stat|--numstat|--cached") => None,
            ("apply", _) if git.has("-R|--reverse") => revert(&git.patched(), false),
            ("apply", _) => Some(Self::Edit(files(&git.patched()))),
            ("am", _) => Some(Self::Edit(files(&[UNKNOWN]))),
            ("mv", paths) => Some(Self::Edit(files(paths))),
            ("rm", paths) if !git.has("--cached") => Some(Self::Remove(files(paths))),
            ("commit", _) => Some(Self::Commit),
            ("merge" | "pull" | "rebase" | "cherry-pick", _) => Some(Self::Shift),
            ("stash", ["pop" | "apply", ..]) => Some(Self::Restore),
            ("stash", ["list" | "show" | "drop" | "clear" | "create" | "store", ..]) => None,
            ("stash", _) if git.has("-k|-p|-S|--keep-index|--patch|--staged") => revert(&[UNKNOWN], true),
            ("stash", [] | ["push"] | ["save", ..]) => revert_all(true),
            ("stash", ["push", paths @ ..] | paths) => revert(paths, true),
            ("revert", _) => revert(&[UNKNOWN], false),
            ("reset", commit) if git.has("--hard") => revert_all(matches!(commit, [] | ["HEAD"])),
            ("checkout" | "restore", paths) if git.has("--ours|--theirs") => Some(Self::Edit(files(paths))),
            ("checkout" | "restore", _) => {
                let paths = git.restored_paths();
                let mut commits =
                    operands.iter().copied().filter(|word| !paths.contains(word)).chain(git.values("-s|--source"));
                if paths.is_empty() { None } else { revert(&paths, commits.all(|commit| commit == "HEAD")) }
            }
            _ => None,
        }
    }

    pub(super) fn edited_paths(&self) -> &[String] {
        match self {
            Self::Write(paths) | Self::Edit(paths) | Self::Remove(paths) => paths,
            _ => &[],
        }
    }
}

fn project_files(call: &Call, paths: &[&str], cwd: Option<&str>) -> Vec<String> {
    let named = paths.iter().filter(|path| !path.is_empty());
    named.filter_map(|path| project_file(call, path, cwd)).take(super::MAX_PATHS).collect()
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
