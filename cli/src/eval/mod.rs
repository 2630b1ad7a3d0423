//! `tierwise eval`: scores the configuration in force on the user's own labelled prompts.

mod cases;

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use serde::Serialize;
use tierwise::internal::Judges;
use tierwise::{Mode, Risk, RouteRequest, Router, Rung, Tier};

use self::cases::{Case, Cases};
use crate::Outcome;
use crate::cause::{Cause, excerpt};
use crate::context::Context;
use crate::style::{self, BOLD, DIM};
use crate::words::{count, percent, size_of_work};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// JSON Lines or CSV, up to 16 MiB, with a `prompt` and any of `model`, `tier`, `risk` and `last_reply`
    file: PathBuf,
    /// Exit with 1 if fewer than this share of the prompts are routed as labelled
    #[arg(long, value_name = "PERCENT", default_value_t = 100, value_parser = clap::value_parser!(u8).range(..=100))]
    threshold: u8,
    /// Also exit with 1 if more than this many are routed too weak
    #[arg(long, value_name = "COUNT")]
    max_too_weak: Option<usize>,
    /// Print the score and the misses as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Score {
    prompts: u64,
    right: u64,
    /// Prompts with no label, which are in no other figure.
    unlabelled: usize,
    too_weak: Vec<Miss>,
    too_strong: Vec<Miss>,
    passed: bool,
}

#[derive(Serialize)]
struct Miss {
    line: u64,
    prompt: String,
    expected: Labels,
    got: Labels,
    #[serde(flatten)]
    cause: Cause,
}

#[derive(Serialize)]
struct Labels {
    model: Option<Rung>,
    tier: Option<Tier>,
    risk: Option<Risk>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let mut config = context.project()?.router().config().clone();
    config.mode = Mode::On;
    config.judges = Judges::Never;
    let cases = cases::read(&args.file, &config.catalogue).with_context(|| args.file.display().to_string())?;
    style::warn(&warnings(&cases));

    let router = Router::new(config)?;
    let mut score = Score { unlabelled: cases.unlabelled.len(), ..Score::default() };
    for case in cases.labelled {
        score.add(&router, case);
    }
    let failure = score.failure(args);
    score.passed = failure.is_none();
    let printed = if args.json { style::print_json(&score) } else { style::print(&score.render(failure.as_deref())?) };
    // A reader that stops early, as `head` does, must not turn a failure into a success.
    if score.passed { printed } else { Ok(ExitCode::FAILURE) }
}

fn warnings(cases: &Cases) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(first) = cases.unlabelled.first() {
        let prompts = count(cases.unlabelled.len() as u64, "prompt");
        warnings.push(format!("skipped {prompts} with no model, tier or risk; the first is on line {first}"));
    }
    if !cases.ignored_columns.is_empty() {
        warnings.push(format!("ignored the columns {:?}", Vec::from_iter(&cases.ignored_columns)));
    }
    warnings
}

impl Score {
    fn add(&mut self, router: &Router, row: Case) {
        let mut request = RouteRequest::new(&row.prompt);
        request.last_reply = row.last_reply;
        let decision = router.route(request.clone());
        let expected = Labels { model: row.model, tier: row.tier, risk: row.risk };
        let got = Labels { model: decision.recommended.model, tier: Some(decision.tier), risk: Some(decision.risk) };
        let orders = [
            expected.model.map(|_| got.model.cmp(&expected.model)),
            expected.tier.map(|_| got.tier.cmp(&expected.tier)),
            expected.risk.map(|_| got.risk.cmp(&expected.risk)),
        ];
        self.prompts += 1;
        let misses = if orders.contains(&Some(Ordering::Less)) {
            &mut self.too_weak
        } else if orders.contains(&Some(Ordering::Greater)) {
            &mut self.too_strong
        } else {
            self.right += 1;
            return;
        };
        let cause = Cause::of(router, &request, &decision);
        misses.push(Miss { line: row.line, prompt: excerpt(&row.prompt), expected, got, cause });
    }

    /// Which limit the score breaks, if any.
    fn failure(&self, args: &Args) -> Option<String> {
        if self.right * 100 < self.prompts * u64::from(args.threshold) {
            return Some(format!("under the threshold of {}%", args.threshold));
        }
        let most = args.max_too_weak?;
        (self.too_weak.len() > most).then(|| format!("more than {most} too weak"))
    }

    fn render(&self, failure: Option<&str>) -> Result<String, fmt::Error> {
        let mut out = String::new();
        for (title, misses) in [("Too weak", &self.too_weak), ("Too strong", &self.too_strong)] {
            if !misses.is_empty() {
                writeln!(out, "{BOLD}{title}{BOLD:#}")?;
                for Miss { line, prompt, expected, got, cause } in misses {
                    writeln!(out, "  line {line}: {prompt}\n    {}", differences(expected, got))?;
                    writeln!(out, "    {DIM}{cause}{DIM:#}")?;
                }
                writeln!(out)?;
            }
        }
        let (right, prompts) = (self.right, count(self.prompts, "prompt"));
        write!(out, "{BOLD}{right} of {prompts} routed as labelled ({}){BOLD:#}", percent(right, self.prompts))?;
        writeln!(out, "; {} too weak, {} too strong.", self.too_weak.len(), self.too_strong.len())?;
        if let Some(failure) = failure {
            writeln!(out, "Failed: {failure}. `tierwise route --explain PROMPT` shows every step of a route.")?;
        }
        Ok(out)
    }
}

/// Each label that the route misses, such as "expected opus, got sonnet".
fn differences(expected: &Labels, got: &Labels) -> String {
    let in_words = |labels: &Labels| {
        [
            labels.model.map(|model| model.to_string()),
            labels.tier.map(|tier| format!("{} work ({tier})", size_of_work(tier))),
            labels.risk.map(|risk| if risk == Risk::None { "no risk".to_owned() } else { format!("{risk} risk") }),
        ]
    };
    let pairs = in_words(expected).into_iter().zip(in_words(got));
    let missed = pairs.filter(|(expected, got)| expected != got).filter_map(|(expected, got)| {
        Some(format!("expected {}, got {}", expected?, got.as_deref().unwrap_or("no model")))
    });
    missed.collect::<Vec<_>>().join("; ")
}
