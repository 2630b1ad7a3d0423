//! What a command and its output say about the work.
//!
//! ```
//! use tierwise::Config;
//! use tierwise::evidence::{CommandRun, Outcome, read_evidence};
//!
//! // The pipe hides the exit status, but the runner's own words tell.
//! let output = "FAILED tests/test_cart.py::test_total - assert 3 == 4\n1 failed, 7 passed in 0.12s";
//! let evidence = read_evidence(&Config::default(), CommandRun::new("uv run pytest -q | tail -2", output, Some(0)));
//! assert_eq!(evidence.check.as_deref(), Some("pytest"));
//! assert_eq!(evidence.outcome, Outcome::Fail);
//! assert_eq!(evidence.failures, ["tests/test_cart.py::test_total"]);
//! ```

mod checks;
mod edits;
mod line;
mod outcome;
mod report;
mod text;

use serde::Serialize;

use crate::{Config, shell};
pub(crate) use checks::Checks;
use report::Report;

const MAX_CHECKS_NAMED: usize = 4;

word_enum! {
    /// How a check ended.
    #[non_exhaustive]
    pub enum Outcome {
        /// It ran and found nothing wrong.
        Pass = "pass",
        /// It ran and found a fault in the work.
        Fail = "fail",
        /// It could not do its job: a program, a dependency, the network or time was lacking.
        Environment = "environment",
        /// There was no check, or neither its status nor its output tells.
        Unknown = "unknown",
    }
}

/// A shell command that has run.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct CommandRun<'a> {
    /// The command.
    pub command: &'a str,
    /// Both of its streams.
    pub output: &'a str,
    /// Its exit status. Without one, a first line of `Exit code N` gives it.
    pub exit_code: Option<i32>,
    /// The project's folder.
    pub cwd: Option<&'a str>,
}

impl<'a> CommandRun<'a> {
    /// A run in an unknown folder.
    pub const fn new(command: &'a str, output: &'a str, exit_code: Option<i32>) -> Self {
        Self { command, output, exit_code, cwd: None }
    }
}

/// What one shell command shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Evidence {
    /// A short name of the checks that it runs, such as `cargo test`, whatever their flags and pipes.
    pub check: Option<String>,
    /// How those checks ended.
    pub outcome: Outcome,
    /// Up to 16 names of what failed, sorted, that stay the same while the fault does.
    pub failures: Vec<String>,
    /// At most 300 bytes on what failed, without secrets or escape codes.
    pub summary: String,
    /// Up to 32 project files that it changes. An empty string stands for a path that cannot be told.
    pub edits: Vec<String>,
    /// Whether it edits after its last check.
    pub edits_after_check: bool,
    /// Whether it puts earlier code back on purpose, as `git stash` does.
    pub reverts: bool,
    /// Whether it brings stashed work back.
    pub restores: bool,
}

/// Reads what a run shows. A command that cannot be read shows nothing.
pub fn read_evidence(config: &Config, run: CommandRun<'_>) -> Evidence {
    let CommandRun { command, output, exit_code, cwd } = run;
    let calls = shell::read(command).unwrap_or_default();
    let checks = Checks::new(&config.checks);
    let names: Vec<_> = calls.iter().map(|call| checks.name(call)).collect();
    let last_check = names.iter().rposition(Option::is_some);
    let changes = edits::of(&calls, &names, cwd);
    let mut evidence = Evidence {
        check: last_check.map(|_| joined(&names)),
        outcome: Outcome::Unknown,
        failures: Vec::new(),
        summary: String::new(),
        edits_after_check: last_check.is_some() && changes.last_edit > last_check,
        edits: changes.paths,
        reverts: changes.reverts,
        restores: changes.restores,
    };
    if last_check.is_some() {
        let (stated, output) = split_exit_code(output);
        let report = Report::of(output, &calls);
        let run = outcome::Run { calls: &calls, checks: &names, output, code: stated.or(exit_code) };
        evidence.outcome = run.outcome(&report);
        if matches!(evidence.outcome, Outcome::Fail | Outcome::Environment) {
            evidence.summary = report.summary(evidence.outcome);
        }
        if evidence.outcome == Outcome::Fail {
            evidence.failures = report.failures();
        }
    }
    evidence
}

fn joined(names: &[Option<String>]) -> String {
    let mut distinct: Vec<&str> = Vec::new();
    for name in names.iter().flatten() {
        if distinct.len() < MAX_CHECKS_NAMED && !distinct.contains(&name.as_str()) {
            distinct.push(name);
        }
    }
    distinct.join(", ")
}

fn split_exit_code(output: &str) -> (Option<i32>, &str) {
    let (first, rest) = output.split_once('\n').unwrap_or((output, ""));
    let code = first.trim_start_matches("Error: ").strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
    (code, if code.is_some() { rest } else { output })
}
