//! `tierwise learned`: what this project has learned.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;
use tierwise::learning::{LESSON_DAYS, LESSONS_NEEDED};
use tierwise::{Kind, Rung, Tier, printable};
use tierwise_store::learned;

use crate::context::{Context, Outcome};
use crate::style;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Forget all of it
    #[arg(long, conflicts_with = "json")]
    clear: bool,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    kind: Kind,
    tier: Tier,
    failures: usize,
    starts_on: Option<Rung>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let project = context.project()?;
    let (places, now) = (project.places(), tierwise_store::now());
    let folder = printable(&places.project.to_string_lossy()).into_owned();
    if args.clear {
        learned::clear(places)?;
        return style::print(&format!("Cleared what was learned in {folder}.\n"));
    }
    let mut warnings = Vec::new();
    let learned = learned::load(places, &mut warnings)?;
    style::warn(&warnings);

    let mut counts = BTreeMap::new();
    for lesson in learned.lessons.iter().filter(|lesson| lesson.is_fresh(now)) {
        *counts.entry((lesson.kind, lesson.tier)).or_default() += 1;
    }
    let row = |((kind, tier), failures)| Row { kind, tier, failures, starts_on: learned.start(kind, tier, Some(now)) };
    let rows: Vec<Row> = counts.into_iter().map(row).collect();
    if args.json {
        return style::print_json(&serde_json::json!({ "learned": rows }));
    }
    if rows.is_empty() {
        return style::print(&format!("Nothing has been learned in {folder}.\n"));
    }
    let mut out = format!("Work that needed a stronger model in {folder}, in the last {LESSON_DAYS} days:\n");
    for Row { kind, tier, failures, starts_on } in rows {
        let effect = starts_on
            .map_or_else(|| format!("starts higher at {LESSONS_NEEDED}"), |model| format!("starts on {model}"));
        writeln!(out, "  {tier} {kind:8} {failures:2} × {effect}")?;
    }
    style::print(&out)
}
