//! The sessions that a long-running process has served, with the text that no file has.
//!
//! So a full or read-only disk loses nothing of them either.

use std::collections::VecDeque;

use super::file::Stored;

/// Past this many, the session that has been quiet for longest is left to the disk.
const MAX_SESSIONS: usize = 400;

/// What a process remembers of its sessions.
#[derive(Debug, Default)]
pub struct SessionMemory {
    /// The latest first.
    sessions: VecDeque<Remembered>,
}

#[derive(Debug)]
struct Remembered {
    id: String,
    stored: Stored,
    /// What was written for it, unless that failed.
    saved: Option<Stored>,
}

impl SessionMemory {
    /// The session as this process left it, unless another has changed its file since.
    pub(super) fn current(&self, id: &str, on_disk: Option<&Stored>) -> Option<Stored> {
        let session = self.sessions.iter().find(|session| session.id == id)?;
        let is_overtaken = session.saved.as_ref().zip(on_disk).is_some_and(|(saved, on_disk)| saved != on_disk);
        (!is_overtaken).then(|| session.stored.clone())
    }

    pub(super) fn remember(&mut self, id: &str, stored: Stored, saved: Option<Stored>) {
        self.sessions.retain(|session| session.id != id);
        self.sessions.push_front(Remembered { id: id.to_owned(), stored, saved });
        self.sessions.truncate(MAX_SESSIONS);
    }
}
