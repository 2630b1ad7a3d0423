//! The report for a terminal: one screen, after any details.

use std::fmt::{self, Write};

use super::advice::Advice;
use super::report::Report;
use crate::style::{BOLD, DIM, WARNING};
use crate::table::table;

/// The page and the JSON list more prompts.
const MAX_SHOWN: usize = 5;
const LEGEND: &str = "Estimates from published benchmarks, at list prices. Quality is in points of\n\
    first-attempt success, against your setting. --details and --html show more.";

pub(super) fn render(report: &Report, with_details: bool) -> Result<String, fmt::Error> {
    let mut out = report.scope() + "\n";
    let Some(advice) = Advice::of(report) else { return Ok(out) };
    if with_details {
        details(&mut out, report)?;
    }
    writeln!(out)?;
    table(&mut out, &report.summary_table(&advice.best_fixed), advice.saves.then_some(advice.preset.as_str()))?;
    writeln!(out, "{DIM}{LEGEND}{DIM:#}\n")?;
    for (index, sentence) in advice.sentences(report).iter().enumerate() {
        let style = if index == 0 { BOLD } else { anstyle::Style::new() };
        writeln!(out, "{style}{sentence}{style:#}")?;
    }
    if let Some(caution) = report.small_sample() {
        writeln!(out, "{WARNING}{caution}{WARNING:#}")?;
    }
    let (step, command) = advice.step();
    writeln!(out, "\n{step}\n  {BOLD}{command}{BOLD:#}")?;
    Ok(out)
}

fn details(out: &mut String, report: &Report) -> fmt::Result {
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
    for (title, lines) in report.detail_tables() {
        writeln!(out, "\n{BOLD}{title}{BOLD:#}")?;
        table(out, &lines, Some(report.preset.as_str()))?;
    }
    writeln!(out)?;
    report.notes().iter().try_for_each(|note| writeln!(out, "{DIM}{note}{DIM:#}"))
}
