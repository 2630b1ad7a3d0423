//! Claude Code's plugin commands rewrite the user's settings, and leave empty tables behind. This undoes that.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tierwise_store::Places;

use super::bundle;

const PLUGIN_TABLES: [&str; 2] = ["enabledPlugins", "extraKnownMarketplaces"];

pub(super) fn file(places: &Places) -> PathBuf {
    places.claude.join("settings.json")
}

fn copy(places: &Places) -> PathBuf {
    bundle::marketplace(places).join("settings-before.json")
}

/// At the first install, copies the file with its permissions.
pub(super) fn keep_copy(places: &Places) -> io::Result<()> {
    let marketplace = bundle::marketplace(places);
    if !marketplace.exists() {
        fs::create_dir_all(marketplace)?;
        if file(places).exists() {
            fs::copy(file(places), copy(places))?;
        }
    }
    Ok(())
}

/// Puts the file back as it was, unless a setting has changed since.
pub(super) fn restore(places: &Places) -> io::Result<()> {
    let (file, copy) = (file(places), copy(places));
    let Some(now) = read(&file).filter(|_| bundle::marketplace(places).exists()) else { return Ok(()) };
    match read(&copy) {
        Some(before) if before == now => fs::write(file, fs::read(copy)?),
        None if now.is_empty() && !copy.exists() => fs::remove_file(file),
        _ => Ok(()),
    }
}

/// The settings in a file, if it is sound.
pub(super) fn read(path: &Path) -> Option<Map<String, Value>> {
    let mut settings = tierwise::wire::parse_object(&fs::read(path).ok()?).ok()?;
    settings.retain(|key, value| !(PLUGIN_TABLES.contains(&&**key) && value.as_object().is_some_and(Map::is_empty)));
    Some(settings)
}
