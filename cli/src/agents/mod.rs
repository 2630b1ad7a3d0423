//! `tierwise agents`: list, match and lint subagents.

mod lint;

use std::fmt::Write;

use tierwise::internal::{AgentIndex, Finding, printable};
use tierwise_store::Places;
use tierwise_store::agents::{Scope, discover};

use crate::Outcome;
use crate::context::Context;
use crate::prompt::Prompt;
use crate::style::{self, BOLD, DIM};

const NO_AGENTS: &str = "No agents were found in .claude/agents, in your own agents folder or in an enabled plugin.\n";
const SUMMARY_CHARS: usize = 60;
/// A longer name pushes out its own row only.
const MAX_COLUMN: usize = 40;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the agents that Claude Code would load here
    List,
    /// Rank the agents for a prompt, and pick one if it fits
    Match(Prompt),
    /// Check agent files; exits with 1 if anything is found
    Lint(lint::Args),
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let project = context.project()?;
    match &args.command {
        Command::List => list(project.places(), args.json),
        Command::Match(prompt) => rank(project.places(), &prompt.text()?, args.json),
        Command::Lint(lint) => lint::run(lint, project.places(), args.json),
    }
}

fn list(places: &Places, json: bool) -> Outcome {
    let found = discover(places);
    if json {
        return style::print_json(&found);
    }
    warn_of(&found.skipped);
    if found.loaded.is_empty() {
        return style::print(NO_AGENTS);
    }
    let names: Vec<_> = found.loaded.iter().map(|found| one_line(&found.agent.name)).collect();
    let models: Vec<_> =
        found.loaded.iter().map(|found| one_line(found.agent.model.as_deref().unwrap_or("not set"))).collect();
    let (name_width, model_width) = (width(&names), width(&models));
    let mut out =
        format!("{BOLD}{:name_width$}  {:7}  {:model_width$}  description{BOLD:#}\n", "name", "from", "model");
    for ((found, name), model) in found.loaded.iter().zip(&names).zip(&models) {
        let from = match found.scope {
            Scope::Project => "project",
            Scope::User => "user",
            Scope::Managed => "managed",
            Scope::Plugin => "plugin",
            Scope::Session => "session",
            Scope::Added => "added",
        };
        writeln!(out, "{name:name_width$}  {from:7}  {model:model_width$}  {}", summary(&found.agent.description))?;
    }
    for hidden in &found.overridden {
        writeln!(out, "{DIM}{} in {} is overridden{DIM:#}", one_line(&hidden.agent.name), one_line(&hidden.path))?;
    }
    style::print(&out)
}

fn rank(places: &Places, prompt: &str, json: bool) -> Outcome {
    let found = discover(places);
    warn_of(&found.skipped);
    let index = AgentIndex::new(found.agents());
    let ranked = index.rank(prompt);
    if json {
        return style::print_json(&ranked);
    }
    if index.agents().is_empty() {
        return style::print(NO_AGENTS);
    }
    let mut out = match &ranked.pick {
        Some(name) => format!("Pick: {BOLD}{}{BOLD:#}\n", one_line(name)),
        None if ranked.matches.is_empty() => "No pick: no agent has anything in common with the prompt.\n".to_owned(),
        None => "No pick: no agent clearly fits. The nearest are:\n".to_owned(),
    };
    let names: Vec<_> = ranked.matches.iter().map(|found| one_line(&found.name)).collect();
    let name_width = width(&names);
    for (found, name) in ranked.matches.iter().zip(&names) {
        writeln!(out, "{:4}%  {name:name_width$}  {DIM}{}{DIM:#}", found.share, found.words.join(", "))?;
    }
    style::print(&out)
}

fn warn_of(skipped: &[Finding]) {
    let describe = |Finding { path, problem, .. }: &Finding| format!("{path}:{}: {}", problem.line, problem.message);
    style::warn(&skipped.iter().map(describe).collect::<Vec<_>>());
}

fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

fn summary(description: &str) -> String {
    match description.char_indices().nth(SUMMARY_CHARS) {
        Some((end, _)) => one_line(&description[..end]) + "…",
        None => one_line(description),
    }
}

/// The width of a column, which also fits its heading.
fn width(cells: &[String]) -> usize {
    cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0).clamp("model".len(), MAX_COLUMN)
}
