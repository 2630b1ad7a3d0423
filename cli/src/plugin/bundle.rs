//! The plugin's files, which the program carries, and the local marketplace that it writes them to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tierwise_store::Places;

use super::files;

/// Each file's path in the repository and in the marketplace, and its text.
pub(super) const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/plugin_files.rs"));

/// The file, in the plugin's folder, that tells the mod where the program is.
const PROGRAM_FILE: &str = "program.txt";

/// Claude Code loads the plugin from here in place. Each of its configuration folders has a marketplace of its own.
pub(super) fn marketplace(places: &Places) -> PathBuf {
    places.claude.join("tierwise-marketplace")
}

/// Writes the files over those of any earlier release. A running session never finds one missing or half written.
pub(super) fn write(marketplace: &Path, program: &Path) -> Result<()> {
    let program = program.to_str().with_context(|| format!("the path {} is not UTF-8", program.display()))?;
    let plugin = marketplace.join("plugin");
    // The program goes first: a new one answers an old mod, and an old one may not answer a new mod.
    files::write(&plugin.join(PROGRAM_FILE), program)?;
    for (path, text) in FILES {
        files::write(&marketplace.join(path), text)?;
    }
    for folder in ["agents", "hooks"] {
        for entry in fs::read_dir(plugin.join(folder))? {
            let found = entry?.path();
            if !FILES.iter().any(|(path, _)| marketplace.join(path) == found) {
                files::remove(&found)?;
            }
        }
    }
    Ok(())
}

/// Whether a plugin folder has the files of this release.
pub(super) fn is_current(plugin: &Path) -> bool {
    let mut files = FILES.iter().filter_map(|(path, text)| Some((path.strip_prefix("plugin/")?, text)));
    files.all(|(path, text)| fs::read_to_string(plugin.join(path)).is_ok_and(|found| found.lines().eq(text.lines())))
}

/// The program that a plugin folder runs.
pub(super) fn recorded_program(plugin: &Path) -> Option<PathBuf> {
    fs::read_to_string(plugin.join(PROGRAM_FILE)).ok().map(PathBuf::from)
}
