//! The checks that have run, and which of their failures still stand.

use serde::{Deserialize, Serialize};

use super::{NAME_BYTES, Work};
use crate::base::text::{redact_and_shorten, remember};
use crate::commands::checks::{CheckScope, Sort};
use crate::commands::evidence::{CheckRun, Evidence, Outcome};
use crate::commands::footprint::{Fingerprint, fingerprint};
use crate::session::event::{Sign, TaskStatus};
use crate::session::stored::is_default;

const MAX_CHECKS: usize = 12;
const MAX_KNOWN_FAILURES: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Check {
    pub name: String,
    pub summary: String,
    pub(super) scope: CheckScope,
    result: Run,
    revision: u32,
    /// A fingerprint of what failed.
    failure: u32,
    /// How many tests passed or failed, or 0 where that cannot be told.
    #[serde(default, skip_serializing_if = "is_default")]
    tests_run: u32,
    /// This run has already moved the ladder.
    pub counted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Run {
    Passed,
    /// It passed, but looks only at layout, and so verifies nothing.
    Tidy,
    Failed,
    FailedBefore,
    Blocked,
}

impl Check {
    /// Whether it failed, through the task's work or from before it.
    pub(super) const fn is_red(&self) -> bool {
        matches!(self.result, Run::Failed | Run::FailedBefore)
    }

    pub(crate) fn name_and_summary(&self) -> String {
        if self.summary.is_empty() { self.name.clone() } else { format!("{}: {}", self.name, self.summary) }
    }

    /// Whether this run says all that an earlier one did.
    fn supersedes(&self, earlier: &Self) -> bool {
        self.scope.covers(&earlier.scope) && !(self.result == Run::Blocked && earlier.result == Run::Failed)
    }
}

impl Work {
    /// Records a check's run, and returns the sign of failure that it is, if any.
    pub(crate) fn check(&mut self, run: &CheckRun, evidence: &Evidence) -> Option<Sign> {
        let name = redact_and_shorten(&run.name, NAME_BYTES);
        let unnamed = evidence.failures.is_empty().then_some(&name);
        let failures: Vec<_> = evidence.failures.iter().chain(unnamed).map(|name| fingerprint(name)).collect();
        let result = match run.outcome {
            Outcome::Pass if run.scope.sort == Sort::Format => Run::Tidy,
            Outcome::Pass => Run::Passed,
            Outcome::Fail if self.is_old(&failures) => Run::FailedBefore,
            Outcome::Fail => Run::Failed,
            Outcome::Environment => Run::Blocked,
            Outcome::Unknown => return None,
        };
        let failure = failures.iter().fold(0, |all: u32, one| all.rotate_left(5) ^ one.0);
        if self.reverted {
            // The old code's result clears a failure only by showing the very same one.
            self.checks.retain(|check| !(result == Run::FailedBefore && check.failure == failure));
            self.owes_check &= result != Run::Passed;
            return None;
        }
        let summary = evidence.summary.clone();
        let (scope, revision, tests_run) = (run.scope.clone(), self.revision, run.tests_run);
        let check = Check { name, summary, scope, result, revision, failure, tests_run, counted: false };
        let sign = self.sign_of(&check);
        if result == Run::Passed {
            self.silenced |= self.has_lost_tests(&check);
            self.note_checked(&run.reach);
        }
        self.keep(check);
        self.owes_check |= result == Run::Failed;
        if self.status() == TaskStatus::Verified {
            self.owes_check = false;
            self.history.note_verified();
        }
        sign
    }

    fn sign_of(&self, check: &Check) -> Option<Sign> {
        let earlier = self.checks.iter().rfind(|earlier| earlier.name == check.name)?;
        // A failure after a change to the tests may be a red test that was just written.
        let only_code_changed = self.test_revision <= earlier.revision && earlier.revision < self.code_revision;
        if check.result != Run::Failed || !only_code_changed || self.red_test_wanted {
            return None;
        }
        match earlier.result {
            Run::Passed if earlier.revision > 0 => Some(Sign::Regression),
            Run::Failed if earlier.failure == check.failure => Some(Sign::SameFailure),
            _ => None,
        }
    }

    /// Whether a pass has fewer tests than the failure that it would clear, after a change to the tests.
    fn has_lost_tests(&self, pass: &Check) -> bool {
        self.checks.iter().any(|earlier| {
            earlier.is_red()
                && earlier.revision < self.test_revision
                && pass.supersedes(earlier)
                && (1..earlier.tests_run).contains(&pass.tests_run)
        })
    }

    /// When room runs out, a failure is the last thing to be forgotten.
    fn keep(&mut self, check: Check) {
        self.checks.retain(|earlier| !check.supersedes(earlier));
        if self.checks.len() >= MAX_CHECKS {
            let spare = self.checks.iter().position(|check| check.result != Run::Failed);
            self.lost_failure |= spare.is_none();
            self.checks.remove(spare.unwrap_or(0));
        }
        self.checks.push(check);
    }

    /// Failures seen on the code without the task's changes are learned, and never count against it.
    fn is_old(&mut self, failures: &[Fingerprint]) -> bool {
        if self.revision == 0 || self.reverted {
            for &failure in failures {
                if !self.known_failures.contains(&failure) {
                    remember(&mut self.known_failures, failure, MAX_KNOWN_FAILURES);
                }
            }
        }
        failures.iter().all(|failure| self.known_failures.contains(failure))
    }

    /// The runs on the code as it is now, the latest first.
    fn current(&self, result: Run) -> impl Iterator<Item = &Check> {
        self.checks
            .iter()
            .rev()
            .filter(move |check| !self.reverted && check.revision == self.revision && check.result == result)
    }

    pub(crate) fn has_current_pass(&self) -> bool {
        self.current(Run::Passed).next().is_some()
    }

    pub(crate) fn has_passing_tests(&self) -> bool {
        self.current(Run::Passed).any(|check| check.scope.sort.runs_tests())
    }

    /// A check that fails on the code as it is now.
    pub(crate) fn failing(&self) -> Option<&Check> {
        self.current(Run::Failed).next()
    }

    /// A check that the work broke, now or earlier, and that has not passed since.
    pub(crate) fn broken(&self) -> Option<&Check> {
        self.checks.iter().rfind(|check| !self.reverted && check.result == Run::Failed)
    }

    pub(crate) fn could_not_run(&self) -> Option<&Check> {
        self.current(Run::Blocked).next()
    }

    /// A failing run that has yet to move the ladder. With only tests changed, red is what was asked for.
    pub(crate) fn fresh_failure(&self) -> Option<&Check> {
        self.failing().filter(|check| self.has_code_changes() && !check.counted)
    }

    pub(crate) fn count_failures(&mut self) {
        self.checks.iter_mut().for_each(|check| check.counted = true);
    }

    /// A summary quotes the check's output, and findings quote the code.
    pub(crate) fn forget_text(&mut self) {
        self.checks.iter_mut().for_each(|check| check.summary.clear());
        self.findings.clear();
    }

    pub(crate) fn has_run_checks(&self) -> bool {
        !self.checks.is_empty()
    }
}
