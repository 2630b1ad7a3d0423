//! What is known of the place where a command runs.

use super::disk::{Disk, FileState};
use crate::commands::footprint::Footprint;
use crate::commands::shell::{Call, Place, absolute};
use crate::commands::unkept::{is_history, is_system, is_users_own};

#[derive(Clone, Copy)]
pub(super) struct Workspace<'a> {
    /// The absolute directory that the command starts in.
    pub cwd: Option<&'a str>,
    pub footprint: &'a Footprint,
    pub disk: &'a Disk<'a>,
}

impl Workspace<'_> {
    /// Where a tree lies. A folder that the task made counts as temporary.
    pub fn tree(self, call: &Call, path: &str) -> Place {
        let is_made = !call.elsewhere && self.footprint.made_folder(&call.path(path), self.cwd);
        if is_made { Place::Temporary } else { call.place(path, self.cwd) }
    }

    /// Where a file lies. One that the task made counts as temporary.
    pub fn file(self, call: &Call, path: &str) -> Place {
        let is_made = !call.elsewhere && self.footprint.made(&call.path(path), self.cwd);
        if is_made { Place::Temporary } else { call.place(path, self.cwd) }
    }

    /// What the host finds at a path, if it has said.
    pub fn look_at(self, call: &Call, path: &str) -> Option<FileState> {
        if call.elsewhere { None } else { self.disk.look_at(&absolute(&call.path(path), self.cwd)) }
    }

    /// Whether a file whose name `is_at_stake` is lost if it goes. It is, unless the host says that it is absent or
    /// committed. The system's files, the user's logins and git's own are not to be touched either way.
    pub fn would_lose(self, call: &Call, path: &str, is_at_stake: &dyn Fn(&Place) -> bool) -> bool {
        let place = self.file(call, path);
        let is_vital = || is_system(&place) || is_users_own(&place) || is_history(&place);
        let is_spare = || matches!(self.look_at(call, path), Some(FileState::Absent | FileState::Committed));
        self.is_only_copy(call, path) || (is_at_stake(&place) && (is_vital() || !is_spare()))
    }

    pub fn has_folder(self, call: &Call, path: &str) -> bool {
        self.footprint.made_folder(&call.path(path), self.cwd) || self.look_at(call, path) == Some(FileState::Present)
    }

    pub fn is_only_copy(self, call: &Call, path: &str) -> bool {
        !call.elsewhere && self.footprint.is_only_copy(&call.path(path), self.cwd)
    }

    pub fn task_saved(self, call: &Call, path: &str) -> bool {
        !call.elsewhere && self.footprint.saved(&call.path(path), self.cwd)
    }

    pub fn task_changed(self, call: &Call, path: &str) -> bool {
        !call.elsewhere && self.footprint.changed(&call.path(path), self.cwd)
    }
}
