//! What each project has learned. It is kept with the user's data, so a clone cannot bring its own.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tierwise::internal::Habit;
use tierwise::{Learned, Result, Timestamp};

use crate::disk::format::{self, Format};
use crate::disk::{self, LockedFile};
use crate::{Places, salt};

const MAX_PROJECTS: usize = 200;

#[derive(Serialize, Deserialize)]
struct Stored {
    /// For a person who opens the file.
    project: String,
    learned: Learned,
}

impl Format for Stored {
    /// Format 1 had a second list. `Learned` reads both.
    const VERSION: u32 = 2;
}

pub(crate) fn folder(places: &Places) -> PathBuf {
    places.data.join("learned")
}

fn path(places: &Places) -> PathBuf {
    folder(places).join(disk::file_name(&places.project.to_string_lossy()))
}

/// The project's lessons. A damaged file is set aside, with a warning.
///
/// # Errors
///
/// `Storage` if the file cannot be read, or comes from a later release.
pub fn load(places: &Places, warnings: &mut Vec<String>) -> Result<Learned> {
    let stored: Option<Stored> = disk::load(&path(places), format::decode, warnings)?;
    Ok(stored.map(|stored| Learned { salt: Some(salt::load(places, warnings)), ..stored.learned }).unwrap_or_default())
}

/// Forgets the one habit that has this id, and returns it.
///
/// # Errors
///
/// `Storage` if the file cannot be read or written.
pub fn forget(places: &Places, id: &str, now: Timestamp, warnings: &mut Vec<String>) -> Result<Option<Habit>> {
    change(places, warnings, |learned| learned.forget(id, now))
}

/// Changes the project's lessons under a lock.
pub(crate) fn change<T>(
    places: &Places,
    warnings: &mut Vec<String>,
    change: impl FnOnce(&mut Learned) -> T,
) -> Result<T> {
    let mut file = LockedFile::open(&path(places))?;
    let stored: Option<Stored> = file.load(format::decode, warnings)?;
    let mut learned = stored.map(|stored| stored.learned).unwrap_or_default();
    learned.salt = Some(salt::load(places, warnings));
    let outcome = change(&mut learned);
    learned.salt = None;
    file.save(&Stored { project: places.project.to_string_lossy().into_owned(), learned })?;
    disk::keep_newest(&folder(places), MAX_PROJECTS);
    Ok(outcome)
}

/// Forgets the project's lessons.
///
/// # Errors
///
/// `Storage` if the file cannot be deleted.
pub fn clear(places: &Places) -> Result<()> {
    LockedFile::open(&path(places))?.delete()
}
