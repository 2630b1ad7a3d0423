//! `tierwise replay`: what routing would have done with the sessions that Claude Code recorded.

mod advice;
mod html;
mod lanes;
mod moves;
mod report;
pub(crate) mod since;
mod tally;
mod text;
mod trade;

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use tierwise::{Config, Timestamp};
use tierwise_store::transcripts::{Item, Transcripts};

use self::advice::Advice;
use self::lanes::Ways;
use self::report::Report;
use self::tally::Tally;
use crate::context::Context;
use crate::{Outcome, page, style};

/// Less than this is read before a progress bar could be.
const LONG_RUN_BYTES: u64 = 50_000_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Transcripts, or folders of them [default: Claude Code's own]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Count only from this date (2026-12-01) or over this span (7d, 12h, 2w)
    #[arg(long, value_name = "WHEN", value_parser = since::parse)]
    since: Option<Timestamp>,
    /// Also show the prompts that would move, the cost by project, day and reason, and the method
    #[arg(long)]
    details: bool,
    /// Print the report as JSON, with money in millionths of a dollar
    #[arg(long)]
    json: bool,
    /// Also write the report as one self-contained page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Quote the prompts that are listed, and the words that decided them. They may hold passwords
    #[arg(long)]
    quote_prompts: bool,
}

#[derive(serde::Serialize)]
struct Json {
    /// Absent if no request counts.
    advice: Option<Advice>,
    #[serde(flatten)]
    report: Report,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let project = context.project()?;
    let own = [project.places().claude.join("projects")];
    let paths = if args.paths.is_empty() { &own[..] } else { &args.paths };
    let place = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
    anyhow::ensure!(
        !args.paths.is_empty() || own[0].exists(),
        "no transcripts in {place}; give their path, or set CLAUDE_CONFIG_DIR"
    );
    if let Some(path) = &args.html {
        page::check(path, "transcript")?;
    }

    let mut report = replay(&Transcripts::find(paths)?, project.router().config(), args.since)?;
    if !args.quote_prompts {
        report.withhold_prompts();
    }
    style::warn(&report.warnings());
    anyhow::ensure!(report.files > 0, "no transcripts (.jsonl files) in {place}");
    anyhow::ensure!(report.has_responses, "no model's response is recorded in {place}");
    if let Some(path) = &args.html {
        page::write(path, &html::render(&report)?)?;
    }
    if args.json {
        style::print_json(&Json { advice: Advice::of(&report), report })
    } else {
        style::print(&text::render(&report, args.details || args.quote_prompts)?)
    }
}

fn replay(transcripts: &Transcripts, config: &Config, since: Option<Timestamp>) -> anyhow::Result<Report> {
    let ways = Ways::new(config)?;
    let mut tally = Tally::new(config, &ways, since);
    // The bar draws on standard error, and only if that is a terminal.
    let size = transcripts.bytes();
    let bar = if size < LONG_RUN_BYTES { ProgressBar::hidden() } else { ProgressBar::new(size) };
    bar.set_style(ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?);
    let damage = transcripts.read(|item| match item {
        Item::Step(conversation, step) => tally.step(conversation, step),
        Item::End(conversation) => tally.end(conversation),
        Item::Progress(bytes) => bar.inc(bytes),
    });
    bar.finish_and_clear();
    Ok(Report { files: transcripts.files(), damage, ..tally.into_report() })
}
