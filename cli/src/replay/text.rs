//! The report for a terminal.

use std::fmt::{self, Write};

use anstyle::Style;
use tierwise::printable;

use super::report::Report;
use super::words::count;
use crate::style::{BOLD, DIM};

pub(super) fn render(report: &Report) -> Result<String, fmt::Error> {
    let mut out = report.scope() + "\n";
    let Some(verdict) = report.verdict() else { return Ok(out) };
    writeln!(out)?;
    table(&mut out, report)?;
    writeln!(out, "\n{BOLD}{verdict}{BOLD:#}\n\n{BOLD}Spent{BOLD:#}")?;
    for (model, spending) in &report.models {
        writeln!(out, "  {:20} {:>10}  {}", printable(model), spending.cost, count(spending.requests, "request"))?;
    }
    writeln!(out, "\n{BOLD}{}{BOLD:#}", report.lifted_heading())?;
    for lifted in &report.lifted {
        writeln!(out, "  {DIM}{}{DIM:#}\n    {}", lifted.caption(), lifted.prompt)?;
    }
    writeln!(out)?;
    report.notes().iter().try_for_each(|note| writeln!(out, "{DIM}{note}{DIM:#}"))?;
    Ok(out)
}

fn table(out: &mut String, report: &Report) -> fmt::Result {
    let table = report.table();
    let width = |column: usize| table.iter().map(|line| line[column].len()).max().unwrap_or_default();
    for line in &table {
        let style = if line[0].is_empty() || line[0] == report.preset.as_str() { BOLD } else { Style::new() };
        write!(out, "{style}{:1$}", line[0], width(0))?;
        for (column, cell) in line.iter().enumerate().skip(1) {
            write!(out, "  {cell:>0$}", width(column))?;
        }
        writeln!(out, "{style:#}")?;
    }
    Ok(())
}
