//! What the lines of a check's output add up to.

use std::collections::BTreeSet;

use super::Outcome;
use super::line::{self, Sign, clipped};
use crate::secrets::redact;

const MAX_FAILURES: usize = 16;
const MAX_FAILURE_BYTES: usize = 120;
const MAX_SUMMARY_BYTES: usize = 300;
const MAX_QUOTED_LINES: usize = 4;
/// Runners keep their verdicts short; only the start of a longer line is read.
const MAX_LINE_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Report {
    pub passed: bool,
    pub failed: bool,
    /// A test runner counted failures.
    pub tallied_failure: bool,
    /// The last verdict is a pass.
    pub ends_well: bool,
    /// The host moved the command to the background, so it has not ended.
    pub detached: bool,
    found_no_tests: bool,
    /// A test's assertion failed or a compiler found a fault, which no missing network explains.
    found_fault: bool,
    names: BTreeSet<String>,
    quoted: Vec<String>,
    tally: String,
    trouble: String,
    last_line: String,
}

impl Report {
    pub fn of(output: &str) -> Self {
        let mut report = Self::default();
        let mut reader = line::Reader::default();
        let mut last_line = "";
        for raw in output.split(['\n', '\r']).filter(|raw| !raw.trim().is_empty()) {
            last_line = clipped(raw, MAX_LINE_BYTES);
            let text = line::plain(last_line);
            if let Some(sign) = reader.sign(&text) {
                report.add(sign, text.trim());
            }
        }
        report.last_line = line::plain(last_line).trim().to_owned();
        report
    }

    fn add(&mut self, sign: Sign, text: &str) {
        match sign {
            Sign::Passed => (self.passed, self.ends_well) = (true, true),
            Sign::NoTests => self.found_no_tests = true,
            Sign::Detached => self.detached = true,
            Sign::Trouble if self.trouble.is_empty() => text.clone_into(&mut self.trouble),
            Sign::Trouble => {}
            Sign::Failed => self.fail(),
            Sign::Tally => {
                self.fail();
                self.tallied_failure = true;
                text.clone_into(&mut self.tally);
            }
            Sign::Assertion => {
                self.found_fault = true;
                self.quote(text);
            }
            Sign::Test(name) => self.name(&name, text),
            Sign::Diagnostic(name) => {
                self.found_fault = true;
                self.name(&name, text);
            }
        }
    }

    fn fail(&mut self) {
        (self.failed, self.ends_well) = (true, false);
    }

    /// Keeps the first names in sorted order, so that the order in which tests finish does not matter.
    fn name(&mut self, name: &str, text: &str) {
        self.fail();
        if self.names.insert(clipped(&redact(name), MAX_FAILURE_BYTES).to_owned()) {
            self.quote(text);
        }
        if self.names.len() > MAX_FAILURES {
            self.names.pop_last();
        }
    }

    fn quote(&mut self, text: &str) {
        if self.quoted.len() < MAX_QUOTED_LINES && !self.quoted.iter().any(|quoted| quoted == text) {
            self.quoted.push(text.to_owned());
        }
    }

    pub fn ran_nothing(&self) -> bool {
        self.found_no_tests && !self.passed && self.names.is_empty() && !self.tallied_failure && self.trouble.is_empty()
    }

    /// Trouble that tests only log on their way to a pass, or beside a real fault, is not the cause.
    pub fn is_environment(&self) -> bool {
        !self.trouble.is_empty() && !self.found_fault && (self.failed || !self.ends_well)
    }

    pub fn failures(&self) -> Vec<String> {
        self.names.iter().cloned().collect()
    }

    pub fn summary(&self, outcome: Outcome) -> String {
        let lines = match outcome {
            Outcome::Environment => vec![&self.trouble],
            _ => std::iter::once(&self.tally).chain(&self.quoted).collect(),
        };
        let mut lines: Vec<_> = lines.into_iter().filter(|line| !line.is_empty()).collect();
        if lines.is_empty() {
            lines.push(&self.last_line);
        }
        let tidy =
            |line: &&String| redact(line.trim_matches(['=', ' '])).split_whitespace().collect::<Vec<_>>().join(" ");
        clipped(&lines.iter().map(tidy).collect::<Vec<_>>().join("; "), MAX_SUMMARY_BYTES).to_owned()
    }
}
