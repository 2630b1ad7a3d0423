//! Lints agent files, one by one and against each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::agent::Agent;
use super::cues::Cues;
use super::file;
use super::overlap::overlaps;
use super::problem::{Problem, quote};
use super::rules::LoadedFile;
use crate::base::printable;

const AGENTS: &str = "agents";

/// An agent file, read and linted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AgentFile {
    /// The agent, unless Claude Code would skip the file.
    pub agent: Option<Agent>,
    /// What to change, in the order of the lines.
    pub problems: Vec<Problem>,
}

/// A file to lint.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AgentSource {
    /// Where the file is. Names must differ among the files below one `agents` folder.
    pub path: String,
    /// The whole text.
    pub text: String,
}

/// What is wrong with a set of agent files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lint {
    /// In the order of the files, then of their lines.
    pub findings: Vec<Finding>,
    /// How many files were read.
    pub files: usize,
}

/// A problem, and the file that has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Finding {
    /// The path, as it was given.
    pub path: String,
    /// What is wrong there.
    #[serde(flatten)]
    pub problem: Problem,
}

/// Reads an agent file as Claude Code does, and lints it. [`Agent::parse`] only reads.
pub fn read_agent(text: &str) -> AgentFile {
    match Loaded::read(text, &Cues::new()) {
        Ok((loaded, problems)) => AgentFile { agent: Some(loaded.agent), problems },
        Err(problem) => AgentFile { agent: None, problems: vec![problem] },
    }
}

/// Lints each file, and reports names that clash and descriptions that overlap.
pub fn lint_agents(files: &[AgentSource]) -> Lint {
    let cues = Cues::new();
    let mut problems: Vec<(usize, Problem)> = Vec::new();
    let mut agents: Vec<(usize, Loaded)> = Vec::new();
    let mut names: BTreeMap<(&str, String), &str> = BTreeMap::new();
    for (file, source) in files.iter().enumerate() {
        match Loaded::read(&source.text, &cues) {
            Ok((loaded, found)) => {
                problems.extend(found.into_iter().map(|problem| (file, problem)));
                match names.insert((agents_folder(&source.path), loaded.agent.name.clone()), &source.path) {
                    Some(other) => problems.push((file, loaded.duplicate_of(other))),
                    None => agents.push((file, loaded)),
                }
            }
            Err(problem) => problems.push((file, problem)),
        }
    }

    let overlaps = overlaps(agents.iter().map(|(_, loaded)| &loaded.agent));
    for ((file, loaded), overlap) in agents.iter().zip(overlaps) {
        let Some(overlap) = overlap else { continue };
        let (other_file, other) = &agents[overlap.earlier];
        // The same name in another folder is an override, which is meant to be alike.
        if other.agent.name != loaded.agent.name {
            problems.push((*file, loaded.overlap_with(&other.agent, &files[*other_file].path, &overlap.words)));
        }
    }

    problems.sort_by_key(|(file, problem)| (*file, problem.line));
    let findings =
        problems.into_iter().map(|(file, problem)| Finding { path: files[file].path.clone(), problem }).collect();
    Lint { findings, files: files.len() }
}

/// An agent, with the lines at which to report its clashes with others.
struct Loaded {
    agent: Agent,
    name_line: usize,
    description_line: usize,
}

impl Loaded {
    fn read(text: &str, cues: &Cues) -> Result<(Self, Vec<Problem>), Problem> {
        let document = file::document(text)?;
        let agent = file::agent(&document, None)?;
        let problems = LoadedFile { document: &document, agent: &agent, cues }.problems();
        Ok((Self { agent, name_line: document.line("name"), description_line: document.line("description") }, problems))
    }

    fn duplicate_of(&self, path: &str) -> Problem {
        let (name, path) = (quote(&self.agent.name), printable(path));
        let message = format!("{path} is also named {name}, and Claude Code loads only one of them");
        Problem::error("name.duplicate", self.name_line, message, "rename or remove one")
    }

    fn overlap_with(&self, other: &Agent, path: &str, words: &[String]) -> Problem {
        let (name, path) = (quote(&other.name), printable(path));
        let message = format!("{name} ({path}) could be chosen instead: both speak of {}", words.join(", "));
        let fix = format!("say when to prefer this agent to {name}, or merge the two");
        Problem::warning("description.overlap", self.description_line, message, fix)
    }
}

/// The path up to its last `agents` folder, within which names must differ.
fn agents_folder(path: &str) -> &str {
    let is_separator = |c| matches!(c, '/' | '\\');
    let is_whole = |&at: &usize| {
        (at == 0 || path[..at].ends_with(is_separator)) && path[at + AGENTS.len()..].starts_with(is_separator)
    };
    path.rmatch_indices(AGENTS).map(|(at, _)| at).find(is_whole).map_or("", |at| &path[..at])
}
