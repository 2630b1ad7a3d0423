//! `tierwise rules`: what each rule id means.

use std::fmt::Write;

use tierwise::internal::Rule;

use crate::Outcome;
use crate::style::{self, BOLD};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An id or a part of one, such as floor.critical or guard [default: all]
    #[arg(value_name = "ID")]
    part: Option<String>,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let part = args.part.as_deref().unwrap_or_default().trim().to_lowercase();
    let rules: Vec<_> = Rule::ALL.iter().filter(|rule| rule.id().contains(&part)).collect();
    let Some(width) = rules.iter().map(|rule| rule.id().len()).max() else {
        anyhow::bail!("no rule id has {part:?} in it; `tierwise rules` lists them all");
    };
    let mut out = String::new();
    for rule in rules {
        writeln!(out, "{BOLD}{:width$}{BOLD:#}  {}", rule.id(), rule.meaning())?;
    }
    style::print(&out)
}
