//! The report for a terminal.

use std::fmt::{self, Write};

use super::report::{COMPACTION_HEADING, Report};
use crate::style::{BOLD, DIM, WARNING};
use crate::table::table;

/// The page and the JSON list more prompts.
const MAX_SHOWN: usize = 5;

pub(super) fn render(report: &Report) -> Result<String, fmt::Error> {
    let mut out = report.scope() + "\n";
    let Some(verdict) = report.verdict() else { return Ok(out) };
    let preset = Some(report.preset.as_str());
    writeln!(out)?;
    table(&mut out, &report.table(), preset)?;
    writeln!(out, "\n{BOLD}{verdict}{BOLD:#}\n{}", report.overhead_sentence())?;
    if let Some(caution) = report.small_sample() {
        writeln!(out, "{WARNING}{caution}{WARNING:#}")?;
    }
    for list in report.prompt_lists() {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", list.heading)?;
        for (caption, prompt) in list.prompts.iter().take(MAX_SHOWN) {
            if prompt.is_empty() {
                writeln!(out, "  {caption}")?;
            } else {
                writeln!(out, "  {prompt}\n    {DIM}{caption}{DIM:#}")?;
            }
        }
        if let Some(more) = list.more_than(MAX_SHOWN) {
            writeln!(out, "  {DIM}{more}{DIM:#}")?;
        }
    }
    let tables = [(COMPACTION_HEADING, report.compaction_table()), ("Spent, and tokens", report.spending_table())];
    for (title, lines) in tables.into_iter().chain(report.split.tables(preset)) {
        writeln!(out, "\n{BOLD}{title}{BOLD:#}")?;
        table(&mut out, &lines, preset)?;
    }
    writeln!(out)?;
    report.notes().iter().try_for_each(|note| writeln!(out, "{DIM}{note}{DIM:#}"))?;
    writeln!(out, "\n{BOLD}Next:{BOLD:#} {}", report.next_step())?;
    Ok(out)
}
