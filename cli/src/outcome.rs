//! `tierwise outcome`: how each turn of a session ended, for a script to act on.

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::bail;
use serde::Serialize;
use tierwise::event::TurnStatus;
use tierwise::internal::Rule;
use tierwise_store::Places;
use tierwise_store::log::{self, Record};

use crate::context::Context;
use crate::{Outcome, style};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Claude Code's id for the session; by default, the one that had the latest prompt in this project
    session: Option<String>,
    /// Print the outcomes as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Turn {
    status: TurnStatus,
    rule: String,
    cause: String,
}

#[derive(Serialize)]
struct Report<'a> {
    session: &'a str,
    #[serde(flatten)]
    last: &'a Turn,
    turns: &'a [Turn],
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let project = context.project()?;
    let session = match &args.session {
        Some(id) => id.trim().to_owned(),
        None => latest_session(project.places())?,
    };
    let turns = turns_of(&session, project.places())?;
    let Some(last) = turns.last() else {
        bail!("the log has no turn of the session {session:?}; `tierwise doctor` tells whether the plugin runs");
    };
    if args.json {
        style::print_json(&Report { session: &session, last, turns: &turns })?;
    } else {
        let mut out = String::new();
        for Turn { status, rule, cause } in &turns {
            writeln!(out, "{status}: {cause} ({rule})")?;
        }
        style::print(&out)?;
    }
    let holds = matches!(last.status, TurnStatus::Clear | TurnStatus::Verified);
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn latest_session(places: &Places) -> anyhow::Result<String> {
    let (project, mut latest) = (places.project.to_string_lossy(), None);
    log::read(places, |entry| {
        if entry.project.as_deref() == Some(&project) {
            latest = Some(entry.session);
        }
    })?;
    let Some(latest) = latest else {
        bail!("the log has no prompt in this project; `tierwise doctor` tells whether the plugin runs");
    };
    Ok(latest)
}

/// A turn counts as unfinished from its prompt until its outcome is logged.
fn turns_of(session: &str, places: &Places) -> tierwise::Result<Vec<Turn>> {
    let mut turns = Vec::new();
    log::read(places, |entry| match entry.record {
        _ if !entry.session.eq_ignore_ascii_case(session) => {}
        Record::Route { .. } => turns.push(Turn {
            status: TurnStatus::Unverified,
            rule: Rule::GateUnverified.id().to_owned(),
            cause: "the turn did not reach its end".to_owned(),
        }),
        Record::Outcome { status, rule, cause, .. } => {
            turns.pop();
            turns.push(Turn { status, rule, cause });
        }
        _ => {}
    })?;
    Ok(turns)
}
