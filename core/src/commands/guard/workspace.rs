//! What is known of the place where a command runs.

use crate::commands::footprint::Footprint;
use crate::commands::shell::{Call, Place};

#[derive(Clone, Copy)]
pub(super) struct Workspace<'a> {
    /// The absolute directory that the command starts in.
    pub cwd: Option<&'a str>,
    pub footprint: &'a Footprint,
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

    pub fn task_saved(self, call: &Call, path: &str) -> bool {
        !call.elsewhere && self.footprint.saved(&call.path(path), self.cwd)
    }

    pub fn task_changed(self, call: &Call, path: &str) -> bool {
        !call.elsewhere && self.footprint.changed(&call.path(path), self.cwd)
    }
}
