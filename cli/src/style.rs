//! Colours, which show only on a terminal, and the two ways of printing.

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use tierwise::Rung;

use crate::Outcome;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const ERROR: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub(crate) const fn of_rung(rung: Rung) -> Style {
    let color = match rung {
        Rung::Haiku => AnsiColor::Green,
        Rung::Sonnet => AnsiColor::Cyan,
        Rung::Opus | Rung::Fable => AnsiColor::Magenta,
    };
    color.on_default().bold()
}

pub(crate) fn warn(warnings: &[String]) {
    for warning in warnings {
        anstream::eprintln!("{WARNING}warning{WARNING:#}: {}", tierwise::internal::printable(warning));
    }
}

/// Prints styled text in one write. Users' text in it must have been through [`tierwise::internal::printable`].
pub(crate) fn print(text: &str) -> Outcome {
    anstream::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn print_json(value: &impl Serialize) -> Outcome {
    io::stdout().write_all((serde_json::to_string(value)? + "\n").as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
