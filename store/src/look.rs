//! Looks at the files that a guard's ruling turns on.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use tierwise::guard::FileState;
use tierwise::{GuardDecision, GuardRequest, Router};

use crate::places::expand_home;

/// A larger file is not compared with its commit.
const MAX_COMPARED_BYTES: u64 = 8 << 20;

/// Rules on a call. A working folder that this machine lacks is another's, of whose files nothing is known here.
pub(crate) fn guard(router: &Router, mut request: GuardRequest) -> GuardDecision {
    let decision = router.guard(request.clone());
    let is_here = || request.cwd.as_deref().map(Path::new).is_some_and(|cwd| cwd.is_absolute() && cwd.is_dir());
    if decision.look_at.is_empty() || !is_here() {
        return decision;
    }
    for path in decision.look_at {
        let file =
            env::home_dir().map_or_else(|| PathBuf::from(&path), |home| expand_home(PathBuf::from(&path), &home));
        let state = state_of(&file);
        request.files.insert(path, state);
    }
    router.guard(request)
}

fn state_of(path: &Path) -> FileState {
    match fs::symlink_metadata(path) {
        // Git Bash's `/c/…` means nothing to Windows, so there such a path is not known to be free.
        Err(error) if error.kind() == io::ErrorKind::NotFound && path.is_absolute() => FileState::Absent,
        Ok(file) if file.is_file() && file.len() <= MAX_COMPARED_BYTES && is_committed(path) => FileState::Committed,
        _ => FileState::Present,
    }
}

/// Compares the contents, since `git status` does not see a file that is marked as unchanged.
fn is_committed(path: &Path) -> bool {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(["cat-file", "blob", &format!("HEAD:./{}", name.display())]);
    // A partial clone would otherwise go to the network.
    let output = git.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null()).output();
    output.is_ok_and(|output| output.status.success() && fs::read(path).is_ok_and(|bytes| bytes == output.stdout))
}
