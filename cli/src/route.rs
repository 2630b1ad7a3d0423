//! `tierwise route`: one prompt, and its decision for a person or a program.

use std::fmt::{self, Write};

use tierwise::internal::{Answer, printable};
use tierwise::wire::Request;
use tierwise::{Config, Decision, Estimate, Reason, Risk, RouteRequest};
use tierwise_store::learned;

use crate::Outcome;
use crate::context::Context;
use crate::prompt::Prompt;
use crate::style::{self, BOLD, DIM, WARNING};
use crate::table::table;
use crate::words::{dollars, size_of_work};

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
    /// Show the best candidates, every stage and every delegation point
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
    request.last_reply = args.last_reply;
    request.files = args.files;
    request.cwd = project.places().project.to_str().map(str::to_owned);
    match learned::load(project.places(), &mut warnings) {
        // With no lessons the time is left out, so that the same prompt prints the same bytes.
        Ok(learned) if learned.lessons.is_empty() => {}
        Ok(learned) => {
            request.learned = Some(learned);
            request.now = Some(tierwise_store::now());
        }
        Err(error) => warnings.push(error.to_string()),
    }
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
    if decision.sure {
        write!(out, "{} work ({})", size_of_work(decision.tier), decision.kind)?;
    } else {
        write!(out, "the prompt does not show how large the work is ({})", decision.kind)?;
    }
    if decision.risk > Risk::None {
        write!(out, "; {WARNING}{} risk{WARNING:#}", decision.risk)?;
    }
    if (1..100).contains(&decision.risk_chance) {
        write!(out, "; {}% likely to be risky", decision.risk_chance)?;
    }
    let delegation = &decision.delegation;
    if delegation.delegate
        && let Some(model) = delegation.model
    {
        write!(out, "; fit for {} on {model}", printable(delegation.agent.as_deref().unwrap_or("a subagent")))?;
    }
    writeln!(out)?;

    if explain {
        list_candidates(&mut out, decision)?;
        explain_stages(&mut out, decision)?;
    } else {
        list_main_reasons(&mut out, decision)?;
    }
    if decision.judges.is_some() {
        writeln!(out, "{DIM}The plugin would ask the judges first, and they may change this route.{DIM:#}")?;
    }
    Ok(out)
}

fn list_main_reasons(out: &mut String, decision: &Decision) -> fmt::Result {
    let is_main =
        |reason: &&Reason| reason.rule == decision.rule || !reason.words.is_empty() || stage_of(reason).is_always_shown;
    for reason in decision.reasons.iter().filter(is_main) {
        writeln!(out, "  {DIM}-{DIM:#} {reason}")?;
    }
    Ok(())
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

/// A heading of `--explain`.
#[derive(PartialEq)]
struct Stage {
    name: &'static str,
    /// The first parts of the ids of its rules.
    families: &'static [&'static str],
    /// What to say when it gave no reason.
    when_idle: &'static str,
    /// Whether its reasons are also shown without `--explain`.
    is_always_shown: bool,
}

const ASSESS: Stage = Stage { name: "assess", families: &[], when_idle: "no rule applies", is_always_shown: false };
const DELEGATION: Stage = Stage { name: "delegation", families: &["delegation"], when_idle: "", is_always_shown: true };
const PIPELINE: [Stage; 6] = [
    Stage { name: "read", families: &["route"], when_idle: "no rule applies", is_always_shown: true },
    ASSESS,
    Stage { name: "floor", families: &["floor", "ladder"], when_idle: "none", is_always_shown: false },
    Stage { name: "optimize", families: &["optimize"], when_idle: "nothing to pick", is_always_shown: false },
    Stage {
        name: "authority",
        families: &["authority", "mode", "workflow"],
        when_idle: "no pin",
        is_always_shown: true,
    },
    Stage { name: "switch", families: &["switch"], when_idle: "no cache to keep", is_always_shown: true },
];

/// The heading that a reason is listed under. Assessing has many families, and takes all that no other stage names.
fn stage_of(reason: &Reason) -> &'static Stage {
    let family = reason.rule.split('.').next().unwrap_or_default();
    PIPELINE.iter().chain([&DELEGATION]).find(|stage| stage.families.contains(&family)).unwrap_or(&ASSESS)
}

/// The best few candidates with each term of their expected cost, and the sentence that decided among them.
fn list_candidates(out: &mut String, decision: &Decision) -> fmt::Result {
    if decision.candidates.is_empty() {
        return Ok(());
    }
    let line = |candidate: &Estimate| {
        let model = candidate.model_id.as_deref().map_or(candidate.model.as_str().into(), printable);
        let name = candidate.effort.map_or_else(|| model.to_string(), |effort| format!("{model} at {effort}"));
        let costs = [candidate.turn, candidate.failure, candidate.risk, candidate.later, candidate.total];
        [name].into_iter().chain(costs.map(dollars)).collect()
    };
    let heading = ["", "this turn", "failure", "risk", "later", "total"].map(str::to_owned).to_vec();
    writeln!(out, "\n{BOLD}candidates{BOLD:#} {DIM}(expected costs, estimated){DIM:#}")?;
    table(out, &[heading].into_iter().chain(decision.candidates.iter().map(line)).collect::<Vec<_>>(), None)?;
    decision.main_reason().map_or(Ok(()), |reason| writeln!(out, "  What decided: {reason}"))
}

fn explain_stages(out: &mut String, decision: &Decision) -> fmt::Result {
    for stage in &PIPELINE {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", stage.name)?;
        if decision.reasons.iter().all(|reason| stage_of(reason) != stage) {
            writeln!(out, "  {DIM}{}{DIM:#}", stage.when_idle)?;
        }
        list_reasons(out, decision, stage)?;
    }
    let delegation = &decision.delegation;
    writeln!(out, "\n{BOLD}{}{BOLD:#}", DELEGATION.name)?;
    for signal in &delegation.points {
        writeln!(out, "  {:+4}  {} {DIM}[{}]{DIM:#}", signal.points, signal.reason, signal.reason.rule)?;
    }
    writeln!(out, "  {:4}  in all, at complexity {} of 10", delegation.score, delegation.complexity)?;
    list_reasons(out, decision, &DELEGATION)
}

fn list_reasons(out: &mut String, decision: &Decision, stage: &Stage) -> fmt::Result {
    for reason in decision.reasons.iter().filter(|reason| stage_of(reason) == stage) {
        writeln!(out, "  {reason} {DIM}[{}]{DIM:#}", reason.rule)?;
    }
    Ok(())
}
