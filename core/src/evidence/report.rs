//! What the lines of a check's output add up to.

use std::collections::BTreeSet;

use super::Outcome;
use super::line::{self, Sign};
use super::text::{clipped, plain};
use crate::secrets::redact;
use crate::shell::Call;

const MAX_FAILURES: usize = 16;
const MAX_FAILURE_BYTES: usize = 120;
const MAX_SUMMARY_BYTES: usize = 300;
/// How many names, and how many details, a summary has room for.
const MAX_QUOTED: usize = 3;
/// Runners keep their verdicts short; only the start of a longer line is read.
const MAX_LINE_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Report {
    pub failed: bool,
    pub built: bool,
    passed: bool,
    clean: bool,
    /// The last verdict is a pass.
    ends_well: bool,
    detached: bool,
    found_no_tests: bool,
    /// The check itself, and not just a task runner around it, reported a failure.
    judged: bool,
    /// An assertion failed or a compiler found a fault, which no missing network explains.
    found_fault: bool,
    names: BTreeSet<String>,
    candidates: BTreeSet<String>,
    details: Vec<String>,
    tally: String,
    setup: String,
    trouble: String,
    last_line: String,
}

impl Report {
    /// What the command line echoes itself is no word of a check.
    pub fn of(output: &str, calls: &[Call]) -> Self {
        let printing = calls.iter().filter(|call| call.program == "echo");
        let echoed: BTreeSet<_> = printing.map(|call| call.operands("").join(" ")).collect();
        let (mut report, mut reader) = (Self::default(), line::Reader::default());
        for raw in output.split(['\n', '\r']) {
            let line = plain(clipped(raw, MAX_LINE_BYTES));
            let text = line.trim();
            if !text.is_empty() && !echoed.contains(text) && text != "(Bash completed with no output)" {
                text.clone_into(&mut report.last_line);
                if let Some(sign) = reader.sign(text) {
                    report.add(sign, text);
                }
            }
        }
        report
    }

    fn add(&mut self, sign: Sign, text: &str) {
        match sign {
            Sign::Passed | Sign::Clean | Sign::Built => self.ends_well = true,
            Sign::Setup => self.ends_well = false,
            Sign::Aborted => (self.failed, self.ends_well) = (true, false),
            Sign::Failed | Sign::Tally | Sign::Test(_) | Sign::Diagnostic(_) => {
                (self.failed, self.judged, self.ends_well) = (true, true, false);
            }
            _ => {}
        }
        self.found_fault |= matches!(sign, Sign::Assertion | Sign::Diagnostic(_));
        match sign {
            Sign::Passed => self.passed = true,
            Sign::Clean => self.clean = true,
            Sign::Built => self.built = true,
            Sign::NoTests => self.found_no_tests = true,
            Sign::Detached => self.detached = true,
            Sign::Tally => text.clone_into(&mut self.tally),
            Sign::Setup if self.setup.is_empty() => text.clone_into(&mut self.setup),
            Sign::Trouble if self.trouble.is_empty() => text.clone_into(&mut self.trouble),
            Sign::Assertion | Sign::Detail if self.details.len() < MAX_QUOTED => self.details.push(text.to_owned()),
            Sign::Test(name) | Sign::Diagnostic(name) => keep(&mut self.names, &name),
            Sign::Candidate(name) => keep(&mut self.candidates, &name),
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.last_line.is_empty()
    }

    pub fn tests_passed(&self) -> bool {
        self.passed || self.clean
    }

    pub fn ends_on_failed_tests(&self) -> bool {
        !self.tally.is_empty() && !self.ends_well
    }

    /// The check has not ended, or found no test to run.
    pub fn is_inconclusive(&self) -> bool {
        let ran_nothing = self.found_no_tests && !self.passed && !self.judged && !self.is_environment();
        ran_nothing || (self.detached && !self.judged)
    }

    /// Trouble that tests only log on their way to a pass, or beside a real fault, is not the cause.
    pub fn is_environment(&self) -> bool {
        !self.obstacle().is_empty() && !self.found_fault && (self.failed || !self.ends_well)
    }

    fn obstacle(&self) -> &str {
        if self.setup.is_empty() || !self.tally.is_empty() { &self.trouble } else { &self.setup }
    }

    pub fn failures(&self) -> Vec<String> {
        if self.names.is_empty() { &self.candidates } else { &self.names }.iter().cloned().collect()
    }

    pub fn summary(&self, outcome: Outcome) -> String {
        let names = self.failures();
        let mut lines: Vec<&str> = match outcome {
            Outcome::Environment => vec![self.obstacle()],
            _ => names.iter().take(MAX_QUOTED).chain(&self.details).chain([&self.tally]).map(String::as_str).collect(),
        };
        lines.retain(|line| !line.is_empty());
        if lines.is_empty() {
            lines.push(&self.last_line);
        }
        let tidy = |line: &str| redact(line.trim_matches(['=', ' '])).split_whitespace().collect::<Vec<_>>().join(" ");
        clipped(&lines.into_iter().map(tidy).collect::<Vec<_>>().join("; "), MAX_SUMMARY_BYTES).to_owned()
    }
}

/// Keeps the first names in sorted order, so that the order in which tests finish does not matter.
fn keep(names: &mut BTreeSet<String>, name: &str) {
    names.insert(clipped(&redact(name), MAX_FAILURE_BYTES).to_owned());
    if names.len() > MAX_FAILURES {
        names.pop_last();
    }
}
