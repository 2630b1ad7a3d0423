//! What a command and its output say about the work.

mod edits;
mod failed_test;
mod line;
mod outcome;
mod report;
mod script;
mod tally;
mod text;

use serde::{Deserialize, Serialize};

use super::checks::{CheckScope, Checks, Reach};
use super::footprint::Footprint;
use crate::base::tools::Tool;
use crate::commands::shell::{self, Call, Dialect, table};
use crate::config::Config;
pub(crate) use edits::Change;
use outcome::{CheckCall, FinishedLine};
use report::Report;
pub(crate) use script::Script;
pub(crate) use text::end_of_output;

const MAX_CHECKS_NAMED: usize = 4;
const MAX_PATHS: usize = 32;

word_enum! {
    /// How a check ended.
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

/// What one shell command shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

/// One check that a command line ran.
#[derive(Debug)]
pub(crate) struct CheckRun {
    pub name: String,
    pub scope: CheckScope,
    pub reach: Reach,
    pub outcome: Outcome,
    /// How many tests passed or failed, or 0 where that cannot be told.
    pub tests_run: u32,
}

#[derive(Debug)]
pub(crate) enum Happening {
    Change(Change),
    Check(CheckRun),
    Script(Script),
}

/// What a command line did, in order and in sum.
pub(crate) struct Account {
    pub happenings: Vec<Happening>,
    pub evidence: Evidence,
    /// Whether checks run both before and after a revert or a restore.
    pub checks_both_versions: bool,
    calls: Vec<Call>,
}

/// Reads what a run shows. A command that cannot be read shows nothing.
pub fn read_evidence(config: &Config, run: CommandRun<'_>) -> Evidence {
    Account::new(config, run, Tool::Shell, true).evidence
}

impl Account {
    /// A command that has not `finished` may have changed files, but none of its checks has passed.
    pub fn new(config: &Config, run: CommandRun<'_>, tool: Tool, finished: bool) -> Self {
        let dialect = if tool == Tool::PowerShell { Dialect::PowerShell } else { Dialect::Posix };
        let calls = shell::read(run.command, dialect).unwrap_or_default();
        let checks = find_checks(config, &calls, run.cwd);
        let (stated_code, output) = split_exit_code(run.output);
        let report = if checks.is_empty() { Report::default() } else { Report::of(output, &calls) };
        let line = FinishedLine { calls: &calls, checks: &checks, output, code: stated_code.or(run.exit_code) };
        let outcome = match line.outcome(&report) {
            Outcome::Pass if !finished => Outcome::Unknown,
            outcome => outcome,
        };
        let mut happenings = happenings(&calls, &checks, run.cwd, outcome, &report);
        happenings
            .retain(|happening| !matches!(happening, Happening::Change(Change::Shift)) || !shifts_nothing(output));
        let evidence = sum_up(&happenings, outcome, &report);
        let is_check = |happening: &Happening| matches!(happening, Happening::Check(_));
        let versions = happenings
            .split(|happening| matches!(happening, Happening::Change(Change::Revert { .. } | Change::Restore)));
        let checks_both_versions = versions.filter(|version| version.iter().any(is_check)).count() > 1;
        Self { happenings, evidence, checks_both_versions, calls }
    }

    pub fn add_to(&self, footprint: &mut Footprint, cwd: Option<&str>) {
        for call in &self.calls {
            footprint.record_call(call, cwd);
            footprint.record_site_build(call, cwd);
        }
    }
}

/// Whether git or a package manager says that it had nothing to bring in. A push says "Everything up-to-date".
fn shifts_nothing(output: &str) -> bool {
    output.lines().any(|line| table::fits("Already up*|Current branch*|up to date*", line) && line.contains(" date"))
}

fn find_checks(config: &Config, calls: &[Call], cwd: Option<&str>) -> Vec<CheckCall> {
    let known = Checks::new(&config.checks);
    let found = calls.iter().enumerate().filter_map(|(index, call)| {
        let name = known.name(call)?;
        let scopes = CheckScope::all_of(call, &name, cwd);
        let reach =
            if known.own(call).is_some() { Reach::default() } else { Reach::of(call, &name, scopes.first()?, cwd) };
        Some(CheckCall { index, name, scopes, reach })
    });
    found.collect()
}

fn happenings(
    calls: &[Call],
    checks: &[CheckCall],
    cwd: Option<&str>,
    outcome: Outcome,
    report: &Report,
) -> Vec<Happening> {
    // When tests failed, they are to blame. Otherwise any check of the line may be.
    let blames_tests =
        outcome == Outcome::Fail && report.shows_failed_tests() && checks.iter().any(CheckCall::runs_tests);
    let has_one_test_run = checks.iter().filter(|check| check.runs_tests()).count() == 1;
    let mut checks = checks.iter().peekable();
    let mut happenings = Vec::new();
    let mut follows_check = false;
    for (index, call) in calls.iter().enumerate() {
        if let Some(check) = checks.next_if(|check| check.index == index) {
            // A compiler's runner counts each suite apart, so a pipe may cut some counts off.
            let is_whole = !(call.piped && table::listed("compilers", &call.program));
            let tests_run = if is_whole && has_one_test_run { report.tests_run } else { 0 };
            happenings.extend(check.scopes.iter().map(|scope| {
                let outcome = if blames_tests && !scope.sort.runs_tests() { Outcome::Unknown } else { outcome };
                let (name, scope, reach) = (check.name.clone(), scope.clone(), check.reach.clone());
                Happening::Check(CheckRun { name, scope, reach, outcome, tests_run })
            }));
            follows_check = true;
            continue;
        }
        // Whatever a check's output is saved to is a log.
        follows_check = follows_check && (call.is_redirection() || (call.program == "tee" && calls[index - 1].piped));
        if !follows_check {
            happenings.extend(Script::of(call, index.checked_sub(1).map(|at| &calls[at]), cwd).map(Happening::Script));
            happenings.extend(Change::of(call, cwd).map(Happening::Change));
        }
    }
    happenings
}

fn sum_up(happenings: &[Happening], outcome: Outcome, report: &Report) -> Evidence {
    let mut evidence = Evidence {
        check: None,
        outcome,
        failures: if outcome == Outcome::Fail { report.failures() } else { Vec::new() },
        summary: if matches!(outcome, Outcome::Fail | Outcome::Environment) {
            report.summary(outcome)
        } else {
            String::new()
        },
        edits: Vec::new(),
        edits_after_check: false,
        reverts: false,
        restores: false,
    };
    let mut names = Vec::new();
    for happening in happenings {
        match happening {
            Happening::Check(check) => {
                add_distinct(&mut names, &check.name, MAX_CHECKS_NAMED);
                evidence.edits_after_check = false;
            }
            Happening::Script(_) => {}
            Happening::Change(Change::Revert { .. }) => evidence.reverts = true,
            Happening::Change(Change::Restore) => evidence.restores = true,
            Happening::Change(change) => {
                for path in change.edited_paths() {
                    add_distinct(&mut evidence.edits, path, MAX_PATHS);
                    evidence.edits_after_check = !names.is_empty();
                }
            }
        }
    }
    evidence.check = (!names.is_empty()).then(|| names.join(", "));
    evidence
}

fn add_distinct(list: &mut Vec<String>, item: &String, limit: usize) {
    if list.len() < limit && !list.contains(item) {
        list.push(item.clone());
    }
}

fn split_exit_code(output: &str) -> (Option<i32>, &str) {
    let (first, rest) = output.split_once('\n').unwrap_or((output, ""));
    let code = first.trim_start_matches("Error: ").strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
    (code, if code.is_some() { rest } else { output })
}
