//! `tierwise gaps`: the turns that scored for delegation and did not delegate.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;
use tierwise::{Kind, Money};
use tierwise_store::log::{self, Record};

use crate::Outcome;
use crate::context::Context;
use crate::style::{self, BOLD, DIM};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print the summary as JSON, with money in millionths of a dollar
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Tally {
    turns: u64,
    /// The turns whose estimate rests on their own usage.
    measured: u64,
    missed: Money,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let mut kinds: BTreeMap<Kind, Tally> = BTreeMap::new();
    let damaged = log::read(context.project()?.places(), |entry| {
        if let Record::Gap(gap) = entry.record {
            let tally = kinds.entry(gap.kind).or_default();
            tally.turns += 1;
            tally.measured += u64::from(gap.measured);
            tally.missed += gap.missed;
        }
    })?;
    if damaged > 0 {
        style::warn(&[format!("{damaged} lines of the log could not be read")]);
    }
    let missed: Money = kinds.values().map(|tally| tally.missed).sum();
    if args.json {
        return style::print_json(&serde_json::json!({ "kinds": kinds, "missed": missed }));
    }
    if kinds.is_empty() {
        return style::print("No gaps are logged: no turn was told to delegate and did not.\n");
    }

    let mut out = format!("{BOLD}{:10} {:>6} {:>16}{BOLD:#}\n", "kind", "turns", "estimated cost");
    for (kind, tally) in &kinds {
        writeln!(out, "{kind:10} {:6} {:>16}", tally.turns, tally.missed)?;
    }
    let turns: u64 = kinds.values().map(|tally| tally.turns).sum();
    let assumed = turns - kinds.values().map(|tally| tally.measured).sum::<u64>();
    writeln!(out, "{BOLD}{:10} {turns:6} {missed:>16}{BOLD:#}", "all")?;
    writeln!(
        out,
        "{DIM}The cost is what the turn's requests came to, less the same requests in a fresh subagent.{DIM:#}"
    )?;
    if assumed > 0 {
        writeln!(out, "{DIM}{assumed} turns had no usage to go by, and count as a typical turn.{DIM:#}")?;
    }
    style::print(&out)
}
