//! What the lines of a check's output add up to.

use std::collections::BTreeSet;

use super::Outcome;
use super::line::{self, Meaning};
use super::tally::Tally;
use super::text::plain;
use crate::base::secrets::redact;
use crate::base::text::head;
use crate::commands::shell::Call;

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
    /// The run was stopped before its end.
    pub cut_short: bool,
    /// How many lines say that tests passed, and how many that a build or a linter did.
    pub test_verdicts: usize,
    pub build_verdicts: usize,
    /// How many tests passed or failed, by the runner's own counts.
    pub tests_run: u32,
    passed: bool,
    named_test: bool,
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
        let mut report = Self::default();
        let mut reader = line::Reader::default();
        for raw in output.split(['\n', '\r']) {
            let line = plain(head(raw, MAX_LINE_BYTES));
            let text = line.trim();
            if !text.is_empty() && !echoed.contains(text) {
                if !is_preamble(text) {
                    text.clone_into(&mut report.last_line);
                }
                if let Some(meaning) = reader.meaning(text) {
                    report.add(meaning, text);
                }
            }
        }
        report
    }

    fn add(&mut self, meaning: Meaning, text: &str) {
        match meaning {
            Meaning::Passed | Meaning::Clean | Meaning::Built => self.ends_well = true,
            Meaning::Setup => self.ends_well = false,
            Meaning::Aborted => {
                self.failed = true;
                self.ends_well = false;
            }
            Meaning::Failed | Meaning::Tally | Meaning::Test(_) | Meaning::Diagnostic(_) => {
                self.failed = true;
                self.judged = true;
                self.ends_well = false;
            }
            _ => {}
        }
        if matches!(meaning, Meaning::Passed | Meaning::Tally) {
            self.tests_run = self.tests_run.saturating_add(Tally::read(text).map_or(0, |tally| tally.ran));
        }
        self.passed |= matches!(meaning, Meaning::Passed);
        self.named_test |= matches!(meaning, Meaning::Test(_));
        self.found_fault |= matches!(meaning, Meaning::Assertion | Meaning::Diagnostic(_));
        match meaning {
            Meaning::Passed | Meaning::Clean => self.test_verdicts += 1,
            Meaning::Built => self.build_verdicts += 1,
            Meaning::CutShort => {
                self.cut_short = true;
                text.clone_into(&mut self.trouble);
            }
            Meaning::NoTests => self.found_no_tests = true,
            Meaning::Detached => self.detached = true,
            Meaning::Tally => text.clone_into(&mut self.tally),
            Meaning::Setup if self.setup.is_empty() => text.clone_into(&mut self.setup),
            Meaning::Trouble if self.trouble.is_empty() => text.clone_into(&mut self.trouble),
            Meaning::Assertion | Meaning::Detail if self.details.len() < MAX_QUOTED => {
                self.details.push(text.to_owned());
            }
            Meaning::Test(name) | Meaning::Diagnostic(name) => keep(&mut self.names, &name),
            Meaning::Candidate(name) => keep(&mut self.candidates, &name),
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.last_line.is_empty()
    }

    pub fn shows_failed_tests(&self) -> bool {
        self.named_test || !self.tally.is_empty()
    }

    pub fn ends_on_failed_tests(&self) -> bool {
        !self.tally.is_empty() && !self.ends_well
    }

    /// Whether the last thing that the check itself said is that it found a fault.
    pub const fn ends_on_fault(&self) -> bool {
        self.judged && !self.ends_well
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
        head(&lines.into_iter().map(tidy).collect::<Vec<_>>().join("; "), MAX_SUMMARY_BYTES).to_owned()
    }
}

/// What the host adds, and a task runner's echo of the command that it starts.
fn is_preamble(text: &str) -> bool {
    ["$ ", "> ", "(Bash completed with no output)", "Shell cwd was reset"].iter().any(|start| text.starts_with(start))
}

/// Keeps the first names in sorted order, so that the order in which tests finish does not matter.
fn keep(names: &mut BTreeSet<String>, name: &str) {
    names.insert(head(&redact(name), MAX_FAILURE_BYTES).to_owned());
    if names.len() > MAX_FAILURES {
        names.pop_last();
    }
}
