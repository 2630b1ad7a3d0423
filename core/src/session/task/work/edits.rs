//! Edits, and the reverts and removals that take them back.

use serde::{Deserialize, Serialize};

use super::{NAME_BYTES, Work};
use crate::base::text::{redact_and_shorten, remember};
use crate::commands::checks::Reach;
use crate::commands::evidence::Script;
use crate::commands::footprint::{Fingerprint, fingerprint};
use crate::commands::is_within;
use crate::pipeline::file_risk::{self, Purpose};

const MAX_FILES: usize = 24;
const MAX_SCRIPTS: usize = 8;

/// One change to one file. An empty path stands for a file that cannot be told.
#[derive(Clone, Copy)]
pub(crate) struct Edit<'a> {
    pub path: &'a str,
    pub purpose: Purpose,
    /// It writes the whole file, and so may have made it.
    pub is_whole: bool,
}

/// What has become of the task's files. The lists hold fingerprints of their paths.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FileHistory {
    /// Those whose edits wait for a check.
    unchecked: Vec<Fingerprint>,
    /// Those made since the last pass or commit, so that removing one leaves no trace.
    new: Vec<Fingerprint>,
    /// Those whose changes are reverted.
    undone: Vec<Fingerprint>,
    /// The scratch scripts that edit the project when they are run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scripts: Vec<Fingerprint>,
    /// Some edit is of a file that is not listed.
    has_unlisted: bool,
    /// Some edit is in a commit, where a stash or a reset leaves it.
    has_commit: bool,
}

impl FileHistory {
    pub(super) fn note_verified(&mut self) {
        self.new.clear();
    }

    pub(super) const fn is_all_checked(&self) -> bool {
        self.unchecked.is_empty()
    }
}

impl Work {
    pub(crate) fn edit(&mut self, edit: Edit<'_>) {
        let path = redact_and_shorten(edit.path, NAME_BYTES);
        let id = fingerprint(&path);
        let is_first_edit = !self.files.contains(&path);
        let history = &mut self.history;
        history.has_unlisted |= path.is_empty() || (is_first_edit && self.files.len() == MAX_FILES);
        if is_first_edit && !path.is_empty() {
            remember(&mut self.files, path, MAX_FILES);
            if edit.is_whole {
                remember(&mut history.new, id, MAX_FILES);
            }
        }
        if edit.purpose == Purpose::Docs {
            return;
        }
        history.undone.retain(|file| *file != id);
        let needs_check = file_risk::is_checkable(edit.path);
        if needs_check && !history.unchecked.contains(&id) {
            remember(&mut history.unchecked, id, 2 * MAX_FILES);
        }
        self.owes_check |= needs_check;
        self.next_revision();
        self.reverted = false;
        if edit.purpose == Purpose::Test {
            self.test_revision = self.revision;
        } else {
            self.code_revision = self.revision;
        }
    }

    /// Forgets the new files at or below a path that is removed. Returns whether there were any.
    pub(crate) fn remove_new(&mut self, path: &str) -> bool {
        let is_removed = |file: &String| is_within(file, path) && self.history.new.contains(&fingerprint(file));
        let (removed, kept): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(is_removed);
        if removed.is_empty() {
            return false;
        }
        self.files = kept;
        let ids: Vec<_> = removed.iter().map(|file| fingerprint(file)).collect();
        self.history.new.retain(|id| !ids.contains(id));
        self.history.unchecked.retain(|id| !ids.contains(id));
        self.owes_check &= !self.history.unchecked.is_empty();
        self.checks.retain(|check| !check.scope.is_confined_to(path));
        self.reverted = !self.history.has_unlisted && !self.history.has_commit && self.is_all_undone();
        true
    }

    /// Takes in a revert of these paths. Only once all of the task's files are undone are checks of the old code.
    pub(crate) fn revert(&mut self, paths: &[String], to_last_commit: bool) {
        if self.revision == 0 || paths.iter().all(|path| file_risk::purpose(path) == Purpose::Docs) {
            return;
        }
        self.next_revision();
        if to_last_commit && self.history.has_commit {
            return;
        }
        let is_reverted = |file: &&String| paths.iter().any(|path| is_within(file, path));
        let undone: Vec<_> = self.files.iter().filter(is_reverted).map(|file| fingerprint(file)).collect();
        let listed: Vec<_> = self.files.iter().map(|file| fingerprint(file)).collect();
        self.history.undone.retain(|id| listed.contains(id) && !undone.contains(id));
        self.history.undone.extend(&undone);
        self.history.unchecked.retain(|id| !undone.contains(id));
        self.silenced &= !paths.iter().any(|path| file_risk::purpose(path) == Purpose::Test);

        let is_whole_tree = paths.iter().any(|path| path == ".");
        self.reverted |= is_whole_tree || (!self.history.has_unlisted && self.is_all_undone());
        if self.reverted && to_last_commit {
            self.owes_check = false;
        } else if !undone.is_empty() {
            self.owes_check = true;
        }
    }

    /// Stashed work that comes back is code that no check has seen.
    pub(crate) fn restore(&mut self) {
        self.history.undone.clear();
        self.reverted = false;
        self.outdate_checks();
    }

    /// The code around the task's edits has changed, so each of them needs a new pass.
    pub(crate) fn outdate_checks(&mut self) {
        if self.revision > 0 && !self.reverted {
            let ids: Vec<_> = self.checkable_files().map(|file| fingerprint(file)).collect();
            self.revision = self.revision.saturating_add(1);
            self.owes_check |= !ids.is_empty() || self.history.has_unlisted;
            self.history.unchecked = ids;
        }
    }

    /// Takes in a pass. An edit whose file cannot be told goes with the task's other files.
    pub(super) fn note_checked(&mut self, reach: &Reach) {
        let unseen: Vec<_> =
            self.checkable_files().filter(|file| !reach.sees(file)).map(|file| fingerprint(file)).collect();
        if unseen.is_empty() || unseen.len() < self.checkable_files().count() {
            self.history.unchecked.retain(|id| unseen.contains(id));
        }
    }

    /// The files whose edits no passing check has seen.
    pub(crate) fn unchecked_files(&self) -> impl Iterator<Item = &String> {
        self.files.iter().filter(|file| self.history.unchecked.contains(&fingerprint(file)))
    }

    fn checkable_files(&self) -> impl Iterator<Item = &String> {
        let is_undone = |file: &str| self.history.undone.contains(&fingerprint(file));
        self.files.iter().filter(move |file| {
            file_risk::purpose(file) != Purpose::Docs && file_risk::is_checkable(file) && !is_undone(file)
        })
    }

    /// Returns whether this is the run of a script that edits the project.
    pub(crate) fn follow_script(&mut self, script: Script) -> bool {
        match script {
            Script::Run { id } => self.history.scripts.contains(&id),
            Script::Written { id, edits_project } => {
                self.history.scripts.retain(|&known| known != id);
                if edits_project {
                    remember(&mut self.history.scripts, id, MAX_SCRIPTS);
                }
                false
            }
        }
    }

    pub(crate) fn commit(&mut self) {
        self.history.has_commit |= self.revision > 0;
        self.history.new.clear();
    }

    pub(crate) const fn is_reverted(&self) -> bool {
        self.reverted
    }

    fn is_all_undone(&self) -> bool {
        let mut code = self.files.iter().filter(|file| file_risk::purpose(file) != Purpose::Docs);
        code.all(|file| self.history.undone.contains(&fingerprint(file)))
    }

    const fn next_revision(&mut self) {
        self.revision = self.revision.saturating_add(1);
        self.review = None;
    }
}
