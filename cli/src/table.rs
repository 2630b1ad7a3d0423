//! Columns for a terminal.

use std::fmt::{self, Write};

use anstyle::Style;

use crate::style::BOLD;

/// Writes lines of cells: names on the left, figures on the right. The heading and the `chosen` name are bold.
pub(crate) fn table(out: &mut String, lines: &[Vec<String>], chosen: Option<&str>) -> fmt::Result {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or_default();
    for line in lines {
        let style = if line[0].is_empty() || Some(&*line[0]) == chosen { BOLD } else { Style::new() };
        let mut text = format!("{:1$}", line[0], width(0));
        for (column, cell) in line.iter().enumerate().skip(1) {
            write!(text, "  {cell:>0$}", width(column))?;
        }
        writeln!(out, "{style}{}{style:#}", text.trim_end())?;
    }
    Ok(())
}
