//! A session's file.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tierwise::internal::printable;
use tierwise::{Result, State};

use crate::Places;
use crate::disk::format::{self, Format};
use crate::disk::{self, LockedFile};

const MAX_SESSIONS: usize = 400;
const MAX_WARNINGS: usize = 32;

/// What is kept of a session.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Stored {
    pub state: State,
    /// The warnings that the user has seen, the latest first.
    #[serde(default)]
    warned: Vec<String>,
}

impl Format for Stored {}

impl Stored {
    /// The same with another form of its state.
    pub(super) fn with_state(&self, state: State) -> Self {
        Self { state, warned: self.warned.clone() }
    }

    /// Returns the warnings that the user has not seen in this session, which from now on count as seen.
    pub(super) fn keep_new(&mut self, warnings: &[String]) -> Vec<String> {
        let mut new = Vec::new();
        for warning in warnings.iter().take(MAX_WARNINGS).map(|warning| printable(warning).into_owned()) {
            if !self.warned.contains(&warning) && !new.contains(&warning) {
                new.push(warning);
            }
        }
        self.warned.splice(..0, new.iter().cloned());
        // There is room for one full set, and for what went wrong in saving it.
        self.warned.truncate(2 * MAX_WARNINGS);
        new
    }
}

/// A session's file, from reading it to saving it.
pub(super) struct SessionFile {
    folder: PathBuf,
    /// Or why the file cannot or must not be written.
    locked: Result<LockedFile>,
    stored: Option<Stored>,
}

impl SessionFile {
    /// Locks and reads the file. Any error waits for [`Self::save`].
    pub(super) fn open(places: &Places, id: &str, warnings: &mut Vec<String>) -> Self {
        let folder = folder(places);
        let loaded = LockedFile::open(&folder.join(disk::file_name(id)))
            .and_then(|mut file| Ok((file.load(decode, warnings)?, file)));
        match loaded {
            Ok((stored, file)) => Self { folder, locked: Ok(file), stored },
            // A read-only disk refuses the lock, and still has the state.
            Err(error) => Self { folder, locked: Err(error), stored: read(places, id, warnings).ok().flatten() },
        }
    }

    pub(super) const fn stored(&self) -> Option<&Stored> {
        self.stored.as_ref()
    }

    pub(super) fn save(self, stored: &Stored) -> Result<()> {
        let file = self.locked?;
        if self.stored.as_ref() != Some(stored) {
            file.save(stored)?;
        }
        if self.stored.is_none() {
            disk::keep_newest(&self.folder, MAX_SESSIONS);
        }
        Ok(())
    }
}

/// Reads a session's file without locking it.
pub(super) fn read(places: &Places, id: &str, warnings: &mut Vec<String>) -> Result<Option<Stored>> {
    disk::load(&folder(places).join(disk::file_name(id)), decode, warnings)
}

pub(crate) fn folder(places: &Places) -> PathBuf {
    places.data.join("sessions")
}

/// The state has a format version of its own, so a later release may have written it into a file of today's format.
fn decode(text: &str) -> io::Result<Stored> {
    format::decode(text).map_err(|error| later_state(text).unwrap_or(error))
}

fn later_state(text: &str) -> Option<io::Error> {
    #[derive(Serialize, Deserialize)]
    struct WithState {
        state: String,
    }
    impl Format for WithState {
        const VERSION: u32 = Stored::VERSION;
    }
    #[derive(Deserialize)]
    struct WithVersion {
        v: u32,
    }
    let version = |state: &str| serde_json::from_str(state).ok().map(|WithVersion { v }| v);
    let WithState { state } = format::decode(text).ok()?;
    let problem = state.parse::<State>().err()?;
    let is_later = version(&state) > version(&State::default().to_string());
    is_later.then(|| io::Error::new(io::ErrorKind::Unsupported, problem))
}
