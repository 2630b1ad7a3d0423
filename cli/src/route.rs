//! `tierwise route`: one prompt, and its decision for a person or a program.

use std::fmt::{self, Write};

use tierwise::wire::{Answer, Request};
use tierwise::{Config, Decision, Reason, Risk, RouteRequest, printable};
use tierwise_store::learned;

use crate::context::{Context, Outcome};
use crate::prompt::Prompt;
use crate::style::{self, BOLD, DIM, WARNING};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    prompt: Prompt,
    /// The reply before the prompt, which a go-ahead answers
    #[arg(long, value_name = "TEXT")]
    last_reply: Option<String>,
    /// A file that the work will change; may be repeated
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
    /// Show every stage and every delegation point
    #[arg(long, conflicts_with = "json")]
    explain: bool,
    /// Print the decision as the wire does
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let project = context.project()?;
    let mut warnings = Vec::new();
    let mut request = RouteRequest::new(args.prompt.text()?);
    (request.last_reply, request.files) = (args.last_reply, args.files);
    request.cwd = project.places().project.to_str().map(str::to_owned);
    let learned = learned::load(project.places(), &mut warnings).map_err(|error| warnings.push(error.to_string()));
    request.learned = learned.ok().filter(|learned| !learned.lessons.is_empty());
    request.now = request.learned.is_some().then(tierwise_store::now);
    style::warn(&warnings);

    match project.call(Request::Route(request)) {
        Answer::Route(decision) if !args.json => {
            style::print(&render(&decision, project.router().config(), args.explain)?)
        }
        answer => style::print_json(&answer),
    }
}

fn render(decision: &Decision, config: &Config, explain: bool) -> Result<String, fmt::Error> {
    let mut out = String::new();
    headline(&mut out, decision, config)?;
    let certainty = if decision.sure { "" } else { ", unsure" };
    write!(out, "{} {}{certainty}", decision.tier, decision.kind)?;
    if decision.risk > Risk::None {
        write!(out, "; {WARNING}{} risk{WARNING:#}", decision.risk)?;
    }
    let delegation = &decision.delegation;
    if let Some(model) = delegation.model.filter(|_| delegation.delegate) {
        write!(out, "; fit for {} on {model}", printable(delegation.agent.as_deref().unwrap_or("a subagent")))?;
    }
    writeln!(out)?;

    if explain {
        return stages(&mut out, decision).map(|()| out);
    }
    let is_telling = |reason: &&Reason| reason.rule == decision.rule || !reason.words.is_empty() || stage(reason) > 3;
    for reason in decision.reasons.iter().filter(is_telling) {
        writeln!(out, "  {DIM}-{DIM:#} {reason}")?;
    }
    Ok(out)
}

fn headline(out: &mut String, decision: &Decision, config: &Config) -> fmt::Result {
    let route = decision.recommended;
    let Some(model) = route.model else {
        return writeln!(out, "{BOLD}the host's own model{BOLD:#}");
    };
    let color = style::of_rung(model);
    write!(out, "{color}{model}{color:#}")?;
    if let Some(effort) = route.effort {
        write!(out, " at {BOLD}{effort}{BOLD:#} effort")?;
    }
    let note = if decision.model.is_some() { config.catalogue.id(model) } else { "not applied" };
    writeln!(out, " {DIM}({}){DIM:#}", printable(note))
}

/// Each stage, with the first parts of its rules' ids and what to say when none of them had anything to add.
const STAGES: [(&str, &[&str], &str); 6] = [
    ("read", &["read", "route"], "all of it is the person's own text"),
    ("assess", &[], "no rule applies"),
    ("floor", &["floor", "ladder"], "none"),
    ("optimize", &["optimize"], "nothing to pick"),
    ("authority", &["authority", "mode", "workflow"], "no pin"),
    ("switch", &["switch"], "no cache to keep"),
];

/// The index of a reason's stage; past the end for delegation, which stands beside the pipeline.
fn stage(reason: &Reason) -> usize {
    match reason.rule.split('.').next().unwrap_or_default() {
        "delegation" => STAGES.len(),
        family => STAGES.iter().position(|(_, families, _)| families.contains(&family)).unwrap_or(1),
    }
}

fn stages(out: &mut String, decision: &Decision) -> fmt::Result {
    let reasons = |out: &mut String, index| {
        let mut of_stage = decision.reasons.iter().filter(|reason| stage(reason) == index);
        of_stage.try_for_each(|reason| writeln!(out, "  {reason} {DIM}[{}]{DIM:#}", reason.rule))
    };
    for (index, (name, _, idle)) in STAGES.iter().enumerate() {
        writeln!(out, "\n{BOLD}{name}{BOLD:#}")?;
        if decision.reasons.iter().all(|reason| stage(reason) != index) {
            writeln!(out, "  {DIM}{idle}{DIM:#}")?;
        }
        reasons(out, index)?;
    }
    let delegation = &decision.delegation;
    writeln!(out, "\n{BOLD}delegation{BOLD:#}")?;
    for signal in &delegation.points {
        writeln!(out, "  {:+4}  {} {DIM}[{}]{DIM:#}", signal.points, signal.reason, signal.reason.rule)?;
    }
    writeln!(out, "  {:4}  in all, at complexity {} of 10", delegation.score, delegation.complexity)?;
    reasons(out, STAGES.len())
}
