//! The sessions that a long-running process has served, so that a full or read-only disk loses nothing of them.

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
    is_saved: bool,
}

impl SessionMemory {
    /// The disk wins, as another process may have changed it, unless it lacks the session or missed the last save.
    pub(super) fn newest(&self, id: &str, on_disk: Option<&Stored>) -> Option<Stored> {
        match self.sessions.iter().find(|session| session.id == id) {
            Some(session) if !session.is_saved || on_disk.is_none() => Some(session.stored.clone()),
            _ => on_disk.cloned(),
        }
    }

    pub(super) fn remember(&mut self, id: &str, stored: Stored, is_saved: bool) {
        self.sessions.retain(|session| session.id != id);
        self.sessions.push_front(Remembered { id: id.to_owned(), stored, is_saved });
        self.sessions.truncate(MAX_SESSIONS);
    }
}
