//! Edits, and the reverts and removals that take them back.

use serde::{Deserialize, Serialize};

use super::{NAME_BYTES, Work};
use crate::base::text::{redact_and_shorten, remember};
use crate::commands::footprint::fingerprint;
use crate::commands::is_within;
use crate::pipeline::file_risk::{self, Purpose};

const MAX_FILES: usize = 24;

/// One change to one file. An empty path stands for a file that cannot be told.
#[derive(Clone, Copy)]
pub(crate) struct Edit<'a> {
    pub path: &'a str,
    pub purpose: Purpose,
    pub needs_check: bool,
    /// It writes the whole file, and so may have made it.
    pub is_whole: bool,
}

/// What has become of the task's files. The lists hold fingerprints of their paths.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FileHistory {
    /// Those whose edits wait for a check.
    unchecked: Vec<u32>,
    /// Those made since the last pass or commit, so that removing one leaves no trace.
    new: Vec<u32>,
    /// Those whose changes are reverted.
    undone: Vec<u32>,
    /// Some edit is of a file that is not listed.
    has_unlisted: bool,
    /// Some edit is in a commit, where a stash or a reset leaves it.
    has_commit: bool,
}

impl FileHistory {
    pub(super) fn note_verified(&mut self) {
        self.unchecked.clear();
        self.new.clear();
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
        if edit.needs_check && !history.unchecked.contains(&id) {
            remember(&mut history.unchecked, id, 2 * MAX_FILES);
        }
        self.owes_check |= edit.needs_check;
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
        if self.revision > 0 {
            self.next_revision();
            self.owes_check = true;
        }
        self.history.undone.clear();
        self.reverted = false;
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
