//! What each project has learned. It is kept with the user's data, so a clone cannot bring its own.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tierwise::event::Escalation;
use tierwise::learning::Learned;
use tierwise::{Result, Timestamp};

use crate::Places;
use crate::disk::{self, Folder};

const MAX_PROJECTS: usize = 200;

#[derive(Serialize, Deserialize)]
struct Stored {
    /// For a person who opens the file.
    project: String,
    learned: Learned,
}

fn folder(places: &Places) -> PathBuf {
    places.data.join("learned")
}

fn name(places: &Places) -> String {
    disk::file_name(&places.project.to_string_lossy())
}

/// The project's lessons. A damaged file is set aside, with a warning.
///
/// # Errors
///
/// `Storage` if the file cannot be read, or comes from a later release.
pub fn load(places: &Places, warnings: &mut Vec<String>) -> Result<Learned> {
    let stored: Option<Stored> = match disk::parse(&folder(places).join(name(places))) {
        Ok(stored) => stored,
        Err(_) => Folder::lock(folder(places))?.load(&name(places), warnings)?,
    };
    Ok(stored.map(|stored| stored.learned).unwrap_or_default())
}

/// Lets the project learn from a step up the ladder.
///
/// # Errors
///
/// `Storage` if the file cannot be read or written.
pub fn record(places: &Places, escalation: &Escalation, now: Timestamp, warnings: &mut Vec<String>) -> Result<()> {
    let (folder, name) = (Folder::lock(folder(places))?, name(places));
    let mut learned = folder.load(&name, warnings)?.map(|stored: Stored| stored.learned).unwrap_or_default();
    learned.record(escalation, now);
    folder.save(&name, &Stored { project: places.project.to_string_lossy().into_owned(), learned })?;
    folder.keep_newest(MAX_PROJECTS);
    Ok(())
}

/// Forgets the project's lessons.
///
/// # Errors
///
/// `Storage` if the file cannot be deleted.
pub fn clear(places: &Places) -> Result<()> {
    let folder = Folder::lock(folder(places))?;
    let path = folder.file(&name(places));
    if path.exists() { fs::remove_file(&path).map_err(disk::failed(&path)) } else { Ok(()) }
}
