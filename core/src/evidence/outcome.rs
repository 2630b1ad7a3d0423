//! Weighs a command's exit status against its output.

use super::Outcome;
use super::report::Report;
use crate::shell::{Call, Status, table};

/// A timeout, a program that is missing or not executable, an interrupt and a kill.
const ENVIRONMENT_CODES: [i32; 6] = [124, 126, 127, 130, 137, 143];

/// A command line that has run.
pub(super) struct Run<'a> {
    pub calls: &'a [Call],
    /// The name of each call that is a check.
    pub checks: &'a [Option<String>],
    pub output: &'a str,
    pub code: Option<i32>,
}

impl Run<'_> {
    pub fn outcome(&self, report: &Report) -> Outcome {
        let status = self.echoed_status().or_else(|| self.own_status());
        // A task's recipe may itself hide a runner's status.
        let contradicted = report.ends_on_failed_tests() && self.checks().any(|(call, _)| !call.tasks().is_empty());
        if report.is_inconclusive() {
            Outcome::Unknown
        } else if status == Some(0) && !contradicted {
            Outcome::Pass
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

    fn checks(&self) -> impl DoubleEndedIterator<Item = (&Call, &str)> {
        self.calls.iter().zip(self.checks).filter_map(|(call, name)| Some((call, name.as_deref()?)))
    }

    /// The last check, and the calls after it.
    fn last_check(&self) -> Option<(&Call, &[Call])> {
        self.calls[self.checks.iter().rposition(Option::is_some)?..].split_first()
    }

    /// The line's exit status, if it is that of the checks: all of them had to succeed, or only they can have failed.
    fn own_status(&self) -> Option<i32> {
        let shown = |call: &Call| call.status == Status::Shown;
        let mut others = self.calls.iter().zip(self.checks).filter(|(call, name)| shown(call) && name.is_none());
        self.code.filter(|code| match code {
            0 => self.checks().all(|(call, _)| shown(call)),
            _ => self.checks().any(|(call, _)| shown(call)) && others.all(|(call, _)| call.is_incidental()),
        })
    }

    /// The status that `check; echo "exit: $?"` printed.
    fn echoed_status(&self) -> Option<i32> {
        let (_, rest) = self.last_check().filter(|(check, _)| !check.piped && self.checks().count() == 1)?;
        let text =
            rest.iter().find(|call| !call.is_redirection()).filter(|call| call.program == "echo")?.args.join(" ");
        let (before, after) = text.split_once("$?")?;
        self.output
            .lines()
            .rev()
            .find_map(|line| line.trim_end().strip_prefix(before)?.strip_suffix(after)?.parse().ok())
    }

    /// Whether the output shows a pass, given what the filters after the check may have dropped.
    fn output_shows_a_pass(&self, report: &Report) -> bool {
        let Some((check, rest)) = self.last_check() else { return false };
        let mut in_pipe = check.piped;
        let programs = rest.iter().filter(|call| !call.is_redirection());
        let filters: Vec<_> = programs.take_while(|call| std::mem::replace(&mut in_pipe, call.piped)).collect();
        let runs_tests = self.checks().any(|(_, name)| table::mentioned("test_names", name));
        // With a failing status, one check's good word does not speak for the others.
        let doubted = self.code.is_some_and(|code| code != 0) && self.checks().count() > 1;
        if report.tests_passed() || (report.built && !runs_tests) {
            let lines = self.output.lines().count();
            return !doubted && !filters.iter().any(|filter| may_hide_failure(filter, lines));
        }
        // Silence is the whole report of some checks, if nothing can have swallowed their words.
        let is_silent = |name: &str| table::listed("silent_checks", &name.replace(' ', "-"));
        report.is_empty()
            && self.code == Some(0)
            && self.checks().all(|(_, name)| is_silent(name))
            && !filters.is_empty()
            && filters.iter().all(|filter| matches!(filter.program.as_str(), "head" | "tail" | "cat" | "tee"))
            && !self.calls.iter().any(Call::is_redirection)
    }
}

fn may_hide_failure(filter: &Call, lines: usize) -> bool {
    match filter.program.as_str() {
        "head" => {
            let count = filter.args.iter().find_map(|arg| arg.trim_start_matches(['-', 'n']).parse().ok());
            filter.has("-c") || lines >= count.unwrap_or(10)
        }
        "grep" => {
            let pattern = filter.operands("-A|-B|-C|-m").join(" ").to_ascii_lowercase();
            let selects_failures = ["fail", "result", "tests:"].iter().any(|word| pattern.contains(word));
            selects_failures == filter.has("-v")
        }
        _ => false,
    }
}
