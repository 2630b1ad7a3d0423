//! Weighs a command's exit status against its output.

use super::Outcome;
use super::report::Report;
use crate::commands::checks::{CheckScope, Reach, Sort};
use crate::commands::shell::{Call, Status, table};

/// A timeout, a program that is missing or not executable, an interrupt and a kill.
const ENVIRONMENT_CODES: [i32; 6] = [124, 126, 127, 130, 137, 143];
/// A check that prints only its faults names one within this many lines.
const LINES_TO_FIRST_FAULT: usize = 5;

/// A call that is a check.
pub(super) struct CheckCall {
    /// Its place among the calls of the line.
    pub index: usize,
    pub name: String,
    pub scopes: Vec<CheckScope>,
    pub reach: Reach,
}

impl CheckCall {
    pub fn runs_tests(&self) -> bool {
        self.scopes.iter().any(|scope| scope.sort.runs_tests())
    }

    /// Whether it prints nothing when it passes.
    fn is_silent(&self) -> bool {
        let is_type_script = self.scopes.iter().all(|scope| scope.sort == Sort::Types && scope.is_task);
        is_type_script || table::listed("silent_checks", &self.name.replace(' ', "-"))
    }
}

/// A command line that has run.
pub(super) struct FinishedLine<'a> {
    pub calls: &'a [Call],
    pub checks: &'a [CheckCall],
    pub output: &'a str,
    pub code: Option<i32>,
}

impl FinishedLine<'_> {
    pub fn outcome(&self, report: &Report) -> Outcome {
        let may_be_absent = report.is_empty() && self.check_calls().any(|call| call.has("--if-present"));
        if self.checks.is_empty() || report.is_inconclusive() || may_be_absent {
            return Outcome::Unknown;
        }
        let status = self.echoed_status().or_else(|| self.own_status());
        // A task's recipe may itself hide a runner's status.
        let contradicted = report.ends_on_failed_tests() && self.check_calls().any(|call| !call.tasks().is_empty());
        if report.cut_short && !report.failed {
            Outcome::Environment
        } else if status == Some(0) && !contradicted && !report.cut_short {
            // A flag such as `--exit-zero` hides a fault from the status, and a test may print one that it expects.
            if report.ends_on_fault() { Outcome::Unknown } else { Outcome::Pass }
        } else if report.is_environment() {
            Outcome::Environment
        } else if report.failed {
            Outcome::Fail
        } else if let Some(code) = status {
            if ENVIRONMENT_CODES.contains(&code) { Outcome::Environment } else { Outcome::Fail }
        } else if self.output_shows_a_pass(report) {
            Outcome::Pass
        } else {
            Outcome::Unknown
        }
    }

    fn check_calls(&self) -> impl Iterator<Item = &Call> {
        self.checks.iter().map(|check| &self.calls[check.index])
    }

    /// The line's exit status, if it is that of the checks: all of them had to succeed, or only they can have failed.
    fn own_status(&self) -> Option<i32> {
        let is_shown = |call: &&Call| call.status == Status::Shown;
        let shown_checks = self.check_calls().filter(is_shown).count();
        let suspects = self.calls.iter().filter(is_shown).filter(|call| !call.is_incidental()).count();
        self.code.filter(|code| match code {
            0 => shown_checks == self.checks.len(),
            _ => shown_checks > 0 && suspects <= shown_checks,
        })
    }

    /// The status that `check; echo "exit: $?"` printed.
    fn echoed_status(&self) -> Option<i32> {
        let [check] = self.checks else { return None };
        let (call, rest) = self.calls[check.index..].split_first()?;
        let next = rest.iter().find(|call| !call.is_redirection())?;
        if call.piped || next.program != "echo" {
            return None;
        }
        let text = next.args.join(" ");
        let (before, after) = text.split_once("$?")?;
        let mut lines = self.output.lines().rev();
        lines.find_map(|line| line.trim_end().strip_prefix(before)?.strip_suffix(after)?.parse().ok())
    }

    /// The calls that a check's output is piped through.
    fn filters(&self, check: &CheckCall) -> Vec<&Call> {
        let mut in_pipe = self.calls[check.index].piped;
        let programs = self.calls[check.index + 1..].iter().filter(|call| !call.is_redirection());
        programs.take_while(|call| std::mem::replace(&mut in_pipe, call.piped)).take(8).collect()
    }

    /// Whether each check whose status is hidden shows its pass in the output. One's good word is not another's.
    fn output_shows_a_pass(&self, report: &Report) -> bool {
        // With a failing status, nothing tells which of several checks ran.
        if self.code.is_some_and(|code| (code != 0 && self.checks.len() > 1) || ENVIRONMENT_CODES.contains(&code)) {
            return false;
        }
        let lines = self.output.lines().count();
        let has_test_check = self.checks.iter().any(CheckCall::runs_tests);
        let mut verdicts = Verdicts { tests: report.test_verdicts, builds: report.build_verdicts, has_test_check };
        // Checks that are known to have passed take their verdicts first.
        let has_passed = |check: &&CheckCall| self.code == Some(0) && self.calls[check.index].status == Status::Shown;
        let (passed, hidden): (Vec<_>, Vec<_>) = self.checks.iter().partition(has_passed);
        let mut any_passed = !passed.is_empty();
        for check in passed.iter().filter(|check| !check.is_silent()) {
            verdicts.take(check);
        }
        let mut quiet = Vec::new();
        for check in hidden {
            // A build or a linter gives one verdict, at its end. Tests may give one for each suite.
            let is_final = !check.runs_tests() && verdicts.builds > 0;
            let keeps_verdict = is_final || !self.filters(check).iter().any(|filter| may_hide_failure(filter, lines));
            if keeps_verdict && !check.is_silent() && verdicts.take(check) {
                any_passed = true;
            } else {
                quiet.push(check);
            }
        }
        // Silence is a pass only if nothing can have swallowed a failure, and something shows that the line ran.
        let is_all_silent = report.is_empty()
            && self.code == Some(0)
            && quiet.iter().all(|check| check.is_silent() && self.calls[check.index].piped);
        let has_spare_verdict = verdicts.builds > 0;
        (any_passed || is_all_silent || has_spare_verdict)
            && quiet.iter().all(|check| !check.runs_tests() && self.would_show_failure(check, lines))
    }

    fn would_show_failure(&self, check: &CheckCall, lines: usize) -> bool {
        let filters = self.filters(check);
        let mut next = self.calls[check.index + 1..].iter().take(filters.len() + 1);
        !next.any(Call::is_redirection)
            && filters.iter().all(|filter| match filter.program.as_str() {
                "cat" | "tee" => true,
                "head" if check.is_silent() && line_limit(filter) >= LINES_TO_FIRST_FAULT => true,
                "head" | "tail" => lines < line_limit(filter),
                _ => false,
            })
    }
}

/// How many lines that report a pass are not yet put down to a check.
struct Verdicts {
    tests: usize,
    builds: usize,
    /// With no check of tests in the line, their verdicts come from a task that runs them among other things.
    has_test_check: bool,
}

impl Verdicts {
    fn take(&mut self, check: &CheckCall) -> bool {
        let left = if check.runs_tests() || (self.builds == 0 && !self.has_test_check) {
            &mut self.tests
        } else {
            &mut self.builds
        };
        let has_one = *left > 0;
        *left = left.saturating_sub(1);
        has_one
    }
}

/// How many lines `head` or `tail` lets through. Counted in bytes, it may be less than one.
fn line_limit(filter: &Call) -> usize {
    let count = filter
        .args
        .iter()
        .find_map(|arg| arg.trim_start_matches("--lines=").trim_start_matches(['-', 'n']).parse().ok());
    if filter.has("-c|--bytes") { 0 } else { count.unwrap_or(10) }
}

/// Whether a filter may drop a failure and keep a line that reports a pass.
fn may_hide_failure(filter: &Call, lines: usize) -> bool {
    match filter.program.as_str() {
        "head" => lines >= line_limit(filter),
        "grep" => {
            let pattern = filter.operands("-A|-B|-C|-m").join(" ").to_ascii_lowercase();
            let selects_failures = ["fail", "result", "tests:"].iter().any(|word| pattern.contains(word));
            selects_failures == filter.has("-v")
        }
        "wc" | "sed" | "awk" => true,
        _ => false,
    }
}
