//! What `/tierwise … everywhere` has set: a layer just above the user's file, which is never rewritten.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tierwise::internal::{Bar, Compact, Layers, Preset};
use tierwise::{Mode, Result};

use crate::Places;
use crate::disk::format::{self, Format};
use crate::disk::{self, LockedFile};

/// Settings for every session. What is absent stays as it was.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Change {
    /// The mode.
    pub mode: Option<Mode>,
    /// The bar's theme.
    pub bar: Option<Bar>,
    /// Whether to compact, as answered with "always" or "never".
    pub compact: Option<Compact>,
    /// The preset.
    pub preset: Option<Preset>,
    /// Whether a code change must show a passing check.
    pub gate: Option<bool>,
}

impl Format for Map<String, Value> {}

pub(crate) fn path(places: &Places) -> PathBuf {
    places.data.join("everywhere.json")
}

pub(crate) fn load(places: &Places, warnings: &mut Vec<String>) -> Result<Map<String, Value>> {
    Ok(disk::load(&path(places), format::decode, warnings)?.unwrap_or_default())
}

/// Makes a change. A value that the user's file gives anyway is removed here, so that later edits to the file apply.
///
/// # Errors
///
/// `Storage` if the file cannot be written.
pub fn set(places: &Places, change: Change) -> Result<()> {
    let mut below = Layers::lenient();
    if let Ok(Some(text)) = disk::read(&places.config_file) {
        below.add_toml("", &text)?;
    }
    let mut file = LockedFile::open(&path(places))?;
    let mut stored: Map<String, Value> = file.load(format::decode, &mut Vec::new())?.unwrap_or_default();
    for (key, wanted, in_file) in [
        ("mode", json!(change.mode), json!(below.config().mode)),
        ("bar", json!(change.bar), json!(below.config().bar)),
        ("compact", json!(change.compact), json!(below.config().compact)),
        ("preset", json!(change.preset), json!(below.config().preset)),
        ("gate", json!(change.gate), json!(below.config().gate)),
    ] {
        if wanted == in_file {
            stored.remove(key);
        } else if !wanted.is_null() {
            stored.insert(key.to_owned(), wanted);
        }
    }
    file.save(&stored)
}
