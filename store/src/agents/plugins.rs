//! The agents of the plugins that are installed and enabled for a project, or loaded for one session.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tierwise::internal::{Agent, AgentSource, Finding};

use super::{Found, Scope, files};
use crate::{Places, disk};

/// `settings.json`. Plugins are named `plugin@marketplace`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    enabled_plugins: BTreeMap<String, Value>,
}

/// `plugins/installed_plugins.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Installed {
    plugins: BTreeMap<String, Vec<Install>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Install {
    install_path: PathBuf,
    /// Absent if the plugin was installed for the user.
    project_path: Option<PathBuf>,
}

/// A plugin's `.claude-plugin/plugin.json`.
#[derive(Default, Deserialize)]
struct Manifest {
    name: Option<String>,
    /// Replaces the `agents` folder.
    agents: Option<Paths>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Paths {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

pub(super) fn agents(places: &Places, skipped: &mut Vec<Finding>) -> Vec<Found> {
    let mut found = installed_agents(places, skipped);
    // These come last, and so take the place of an installed plugin's agents of the same name.
    for folder in &places.flags.plugin_dirs {
        let root = places.cwd.join(folder);
        found.extend(agents_of(&root.file_name().unwrap_or_default().to_string_lossy(), &root, skipped));
    }
    found
}

fn installed_agents(places: &Places, skipped: &mut Vec<Finding>) -> Vec<Found> {
    let cache = places.plugin_cache.clone().unwrap_or_else(|| places.claude.join("plugins"));
    let installed: Installed = load(&cache.join("installed_plugins.json"), skipped);
    if installed.plugins.is_empty() {
        return Vec::new();
    }
    let project = places.project.join(".claude");
    let layers = [
        places.claude.join("settings.json"),
        project.join("settings.json"),
        project.join("settings.local.json"),
        places.managed.join("managed-settings.json"),
    ];
    let enabled: BTreeMap<_, _> =
        layers.iter().flat_map(|path| load::<Settings>(path, skipped).enabled_plugins).collect();

    let mut found = Vec::new();
    for (id, installs) in &installed.plugins {
        let here = installs.iter().find(|install| install.project_path.as_ref() == Some(&places.project));
        let install = here.or_else(|| installs.iter().find(|install| install.project_path.is_none()));
        let is_enabled = enabled.get(id).is_some_and(|value| *value != false);
        if is_enabled && let Some(install) = install {
            found.extend(agents_of(id, &install.install_path, skipped));
        }
    }
    found
}

fn agents_of(id: &str, root: &Path, skipped: &mut Vec<Finding>) -> Vec<Found> {
    let manifest: Manifest = load(&root.join(".claude-plugin/plugin.json"), skipped);
    let plugin = manifest.name.as_deref().unwrap_or_else(|| id.split_once('@').map_or(id, |(name, _)| name));
    let paths = match manifest.agents {
        Some(Paths::One(path)) => vec![path],
        Some(Paths::Many(paths)) => paths,
        None => root.join("agents").exists().then(|| "agents".into()).into_iter().collect(),
    };
    let stays_inside =
        |path: &&PathBuf| path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let mut found = Vec::new();
    for base in paths.iter().filter(stays_inside).map(|path| root.join(path)) {
        for AgentSource { path, text, .. } in files::read_all(&base, skipped) {
            let agent = parse_agent(plugin, &base, Path::new(&path), &text);
            found.push(Found { agent, scope: Scope::Plugin, path });
        }
    }
    found
}

/// The host loads any file of a plugin, as `plugin:subfolder:name`. With no `name`, the file's name is used.
fn parse_agent(plugin: &str, base: &Path, file: &Path, text: &str) -> Agent {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let mut agent = Agent::parse(text, Some(&stem)).unwrap_or_else(|_| Agent::new(stem.as_ref(), ""));
    let subfolders = file.strip_prefix(base).ok().and_then(Path::parent).into_iter().flatten();
    let parts: Vec<_> = [plugin.into()].into_iter().chain(subfolders.map(|folder| folder.to_string_lossy())).collect();
    agent.name = format!("{}:{}", parts.join(":"), agent.name);
    agent
}

/// A missing file is an empty one. So is a damaged one, which is reported.
fn load<T: DeserializeOwned + Default>(path: &Path, skipped: &mut Vec<Finding>) -> T {
    let parse = |text: String| serde_json::from_str(&text).map_err(io::Error::other);
    disk::read(path).and_then(|text| text.map_or_else(|| Ok(T::default()), parse)).unwrap_or_else(|error| {
        skipped.push(files::finding(path, error));
        T::default()
    })
}
