//! Claude Code's settings. Its plugin commands rewrite the user's file and leave empty tables, which this undoes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tierwise_store::{Places, private};

use super::bundle;
use super::claude::PLUGIN;

const PLUGIN_TABLES: [&str; 2] = ["enabledPlugins", "extraKnownMarketplaces"];

pub(super) fn file(places: &Places) -> PathBuf {
    places.claude.join("settings.json")
}

/// The settings that a team commits.
pub(super) fn project_file(places: &Places) -> PathBuf {
    places.project.join(".claude").join("settings.json")
}

/// Whether the working folder's project is the home folder, whose `.claude` holds the user's own settings.
pub(super) fn project_is_home(places: &Places) -> bool {
    project_file(places) == file(places)
}

pub(super) fn project_has_plugin(places: &Places) -> bool {
    let settings = read(&project_file(places)).unwrap_or_default();
    !project_is_home(places) && settings.get("enabledPlugins").is_some_and(|plugins| plugins[PLUGIN] == true)
}

/// The files that hold settings for this project, the organisation's first. Blank ones are left out.
pub(super) fn strongest_first(places: &Places) -> Vec<PathBuf> {
    let drop_ins = fs::read_dir(places.managed.join("managed-settings.d")).into_iter().flatten().flatten();
    let mut files: Vec<_> = drop_ins.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort_unstable_by(|a, b| b.cmp(a));

    files.push(places.managed.join("managed-settings.json"));
    files.extend([project_file(places).with_file_name("settings.local.json"), project_file(places), file(places)]);
    files.retain(|file| file.is_file() && fs::read(file).is_ok_and(|text| !text.trim_ascii().is_empty()));
    files
}

fn copy(places: &Places) -> PathBuf {
    bundle::marketplace(places).join("settings-before.json")
}

/// At the first install, copies the file with its permissions.
pub(super) fn keep_copy(places: &Places) -> io::Result<()> {
    let marketplace = bundle::marketplace(places);
    if !marketplace.exists() {
        private::create_folder(&marketplace)?;
        if file(places).exists() {
            fs::copy(file(places), copy(places))?;
        }
    }
    Ok(())
}

/// Puts the file back as it was, unless a setting has changed since.
pub(super) fn restore(places: &Places) -> io::Result<()> {
    let (file, copy) = (file(places), copy(places));
    if !bundle::marketplace(places).exists() {
        return Ok(());
    }
    let Some(now) = read(&file) else { return Ok(()) };
    match read(&copy) {
        Some(before) if before == now => fs::write(file, fs::read(copy)?),
        None if now.is_empty() && !copy.exists() => fs::remove_file(file),
        _ => Ok(()),
    }
}

/// The settings in a file, if it is a JSON object. Empty plugin tables count as absent.
pub(super) fn read(path: &Path) -> Option<Map<String, Value>> {
    let mut settings = tierwise::internal::parse_object(&fs::read(path).ok()?).ok()?;
    settings.retain(|key, value| !(PLUGIN_TABLES.contains(&&**key) && value.as_object().is_some_and(Map::is_empty)));
    Some(settings)
}
