//! Finds agent files where Claude Code does.

mod files;
mod inline;
mod plugins;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tierwise::internal::{Agent, AgentSource, Finding, Lint, lint_agents};

use crate::Places;

const AGENTS_FOLDER: &str = ".claude/agents";

/// Whose agent it is. On a clash of names the order is managed, session, project, user, added, plugin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// From the project's `.claude/agents`.
    Project,
    /// From the user's `agents` folder.
    User,
    /// From an enabled plugin.
    Plugin,
    /// From the folder that an organisation manages.
    Managed,
    /// From Claude Code's `--agents`.
    Session,
    /// From a folder that Claude Code's `--add-dir` names.
    Added,
}

/// An agent, and the file that defines it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Found {
    /// The agent.
    #[serde(flatten)]
    pub agent: Agent,
    /// Whose it is.
    pub scope: Scope,
    /// Its file.
    pub path: String,
}

/// The agents of one project, as Claude Code would see them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Discovered {
    /// The agents that load, by [`Scope`] in order of precedence.
    #[serde(rename = "agents")]
    pub loaded: Vec<Found>,
    /// The agents that give way to another of the same name.
    pub overridden: Vec<Found>,
    /// The files that could not be read, or that the host would skip.
    pub skipped: Vec<Finding>,
}

impl Discovered {
    /// The agents that the host would load.
    pub fn agents(self) -> Vec<Agent> {
        self.loaded.into_iter().map(|found| found.agent).collect()
    }
}

/// Reads the agents of the organisation, the project, the user and enabled plugins. A bad file stops nothing else.
pub fn discover(places: &Places) -> Discovered {
    let mut skipped = Vec::new();
    let mut found = agents_in(&places.managed.join(AGENTS_FOLDER), Scope::Managed, &mut skipped);
    found.extend(inline::agents(places, &mut skipped));
    for (scope, folder) in own_folders(places) {
        found.extend(agents_in(&folder, scope, &mut skipped));
    }
    for added in &places.flags.add_dirs {
        found.extend(agents_in(&places.cwd.join(added).join(AGENTS_FOLDER), Scope::Added, &mut skipped));
    }
    found.extend(plugins::agents(places, &mut skipped));

    // An earlier scope wins; within a scope, the last file does.
    let mut winners: BTreeMap<String, (Scope, usize)> = BTreeMap::new();
    for (position, Found { agent, scope, .. }) in found.iter().enumerate() {
        let winner = winners.entry(agent.name.clone()).or_insert((*scope, position));
        if winner.0 == *scope {
            winner.1 = position;
        }
    }
    let mut discovered = Discovered { skipped, ..Discovered::default() };
    for (position, found) in found.into_iter().enumerate() {
        let wins = winners[&found.agent.name].1 == position;
        if wins {
            discovered.loaded.push(found);
        } else {
            discovered.overridden.push(found);
        }
    }
    discovered
}

fn agents_in(folder: &Path, scope: Scope, skipped: &mut Vec<Finding>) -> Vec<Found> {
    let mut found = Vec::new();
    if folder.exists() {
        for AgentSource { path, text, .. } in files::read_all(folder, skipped) {
            match Agent::parse(&text, None) {
                Ok(agent) => found.push(Found { agent, scope, path }),
                Err(problem) => skipped.push(Finding { path, problem }),
            }
        }
    }
    found
}

/// The agent folders that exist: those from the project's root down to the working folder, then the user's.
pub fn own_folders(places: &Places) -> Vec<(Scope, PathBuf)> {
    let user = places.claude.join("agents");
    let inside = places.cwd.ancestors().take_while(|folder| folder.starts_with(&places.project));
    let mut folders: Vec<_> = inside.map(|folder| (Scope::Project, folder.join(".claude").join("agents"))).collect();
    folders.reverse();
    // A project at home shares its folder with the user.
    folders.retain(|(_, folder)| folder.exists() && folder.canonicalize().ok() != user.canonicalize().ok());
    folders.extend(user.exists().then_some((Scope::User, user)));
    folders
}

/// Lints files, and the `*.md` files below folders, as one set.
pub fn lint(paths: &[impl AsRef<Path>]) -> Lint {
    let mut unreadable = Vec::new();
    let mut sources: Vec<_> = paths.iter().flat_map(|path| files::read_all(path.as_ref(), &mut unreadable)).collect();
    // A file that two of the paths lead to would clash with itself.
    let mut seen = std::collections::BTreeSet::new();
    sources
        .retain(|source| seen.insert(std::path::absolute(&source.path).unwrap_or_else(|_| source.path.clone().into())));
    let mut lint = lint_agents(&sources);
    lint.findings.splice(0..0, unreadable);
    lint
}
