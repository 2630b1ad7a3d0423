//! What `/tierwise … everywhere` has set: a layer just above the user's file, which is never rewritten.

use serde::Deserialize;
use serde_json::{Map, Value};
use tierwise::Result;
use tierwise::config::{Bar, Layers, Mode};

use crate::Places;
use crate::disk::{self, Folder};

const FILE: &str = "everywhere.json";

/// Settings for every session. What is absent stays as it was.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Change {
    /// The mode.
    pub mode: Option<Mode>,
    /// The bar's theme.
    pub bar: Option<Bar>,
}

pub(crate) fn load(places: &Places) -> Result<Map<String, Value>> {
    let path = places.data.join(FILE);
    disk::parse(&path).map(Option::unwrap_or_default).map_err(disk::failed(&path))
}

/// Makes a change. A value that the user's file gives anyway is not kept, so the file rules again.
///
/// # Errors
///
/// `Storage` if the file cannot be written.
pub fn set(places: &Places, change: Change) -> Result<()> {
    let mut below = Layers::default();
    if let Ok(Some(text)) = disk::read(&places.config_file) {
        // A file with a mistake is left out here, as it is in a session.
        let _ = below.add_toml("", &text);
    }
    let folder = Folder::lock(places.data.clone())?;
    let mut stored: Map<String, Value> = folder.load(FILE, &mut Vec::new())?.unwrap_or_default();
    for (key, wanted, in_file) in [
        ("mode", change.mode.map(Mode::as_str), below.config().mode.as_str()),
        ("bar", change.bar.map(Bar::as_str), below.config().bar.as_str()),
    ] {
        match wanted {
            Some(word) if word == in_file => stored.remove(key),
            Some(word) => stored.insert(key.to_owned(), word.into()),
            None => None,
        };
    }
    folder.save(FILE, &stored)
}
