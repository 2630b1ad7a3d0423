//! The edits and checks of a task, and what they amount to.

use serde::{Deserialize, Serialize};

use crate::Risk;
use crate::change::Purpose;
use crate::event::{Sign, TaskStatus};
use crate::evidence::{Evidence, Outcome};
use crate::text::{self, keepsake, remember};

const MAX_FILES: usize = 24;
const MAX_CHECKS: usize = 8;
const MAX_KNOWN_FAILURES: usize = 64;
const MAX_CALLS: usize = 32;
const NAME_BYTES: usize = 160;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Work {
    /// Counts the edits that a check could notice. A check speaks only for the revision that it ran on.
    revision: u32,
    /// The latest revision that changed a test.
    test_revision: u32,
    /// The latest revision that changed other code.
    code_revision: u32,
    /// An edit that is more than cosmetic has had no passing check.
    owes_check: bool,
    pub files: Vec<String>,
    /// The latest run of each check.
    checks: Vec<Check>,
    /// Fingerprints of failures that were there before the work.
    known_failures: Vec<u32>,
    /// Fingerprints of recent call ids.
    calls: Vec<u32>,
    /// The changes are deliberately undone, so checks say nothing of them.
    reverted: bool,
    /// The highest risk among the edits that no reviewer has seen.
    pub unreviewed: Risk,
    pub reviewed: bool,
    pub gate_used: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Check {
    pub name: String,
    pub summary: String,
    result: Run,
    revision: u32,
    /// A fingerprint of what failed.
    failure: u32,
    /// This run has already moved the ladder.
    counted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Run {
    Passed,
    Failed,
    FailedBefore,
    Blocked,
}

/// Half of the hash is ample for a few dozen items, and keeps the state small.
fn fingerprint(text: &str) -> u32 {
    (text::fingerprint(text.as_bytes()) >> 32) as u32
}

impl Work {
    pub(super) fn is_repeat(&mut self, call_id: &str) -> bool {
        let id = fingerprint(call_id);
        let is_repeat = self.calls.contains(&id);
        if !is_repeat {
            remember(&mut self.calls, id, MAX_CALLS);
        }
        is_repeat
    }

    pub(super) fn edit(&mut self, path: &str, purpose: Purpose, is_cosmetic: bool) {
        let path = keepsake(path, NAME_BYTES);
        if !path.is_empty() && !self.files.contains(&path) {
            remember(&mut self.files, path, MAX_FILES);
        }
        if purpose == Purpose::Docs {
            return;
        }
        self.revision = self.revision.saturating_add(1);
        self.reverted = false;
        *if purpose == Purpose::Test { &mut self.test_revision } else { &mut self.code_revision } = self.revision;
        self.owes_check |= !is_cosmetic;
    }

    /// Undoing changes, or bringing them back, gives code that no check has seen.
    pub(super) fn set_reverted(&mut self, reverted: bool) {
        if self.revision > 0 {
            self.revision = self.revision.saturating_add(1);
            self.owes_check |= !reverted;
        }
        self.reverted = reverted;
    }

    /// Records a check's run, and returns the sign of failure that it is, if any.
    pub(super) fn check(&mut self, name: &str, evidence: &Evidence) -> Option<Sign> {
        let name = keepsake(name, NAME_BYTES);
        let unnamed = evidence.failures.is_empty().then_some(&name);
        let failures: Vec<u32> = evidence.failures.iter().chain(unnamed).map(|failure| fingerprint(failure)).collect();
        let result = match evidence.outcome {
            Outcome::Pass => Run::Passed,
            Outcome::Fail if self.is_old(&failures) => Run::FailedBefore,
            Outcome::Fail => Run::Failed,
            Outcome::Environment => Run::Blocked,
            Outcome::Unknown => return None,
        };
        let failure = failures.iter().fold(0, |all: u32, one| all.rotate_left(5) ^ one);
        let earlier = self.checks.iter().position(|check| check.name == name).map(|index| self.checks.remove(index));
        // A failure after a change to the tests may be a red test that was just written.
        let earlier =
            earlier.filter(|check| self.test_revision <= check.revision && check.revision < self.code_revision);
        let sign = earlier.filter(|_| result == Run::Failed).and_then(|earlier| match earlier.result {
            Run::Passed if earlier.revision > 0 => Some(Sign::Regression),
            Run::Failed if earlier.failure == failure => Some(Sign::SameFailure),
            _ => None,
        });
        let summary = evidence.summary.clone();
        let check = Check { name, summary, result, revision: self.revision, failure, counted: false };
        remember(&mut self.checks, check, MAX_CHECKS);
        self.owes_check = (self.owes_check || result == Run::Failed) && self.status() != TaskStatus::Verified;
        sign
    }

    /// Failures seen on the code without the task's changes are learned, and never count against it.
    fn is_old(&mut self, failures: &[u32]) -> bool {
        if self.revision == 0 || self.reverted {
            for &failure in failures {
                if !self.known_failures.contains(&failure) {
                    remember(&mut self.known_failures, failure, MAX_KNOWN_FAILURES);
                }
            }
        }
        failures.iter().all(|failure| self.known_failures.contains(failure))
    }

    fn current(&self, result: Run) -> Option<&Check> {
        self.checks.iter().rfind(|check| check.revision == self.revision && check.result == result)
    }

    pub(super) fn failing(&self) -> Option<&Check> {
        self.current(Run::Failed)
    }

    pub(super) fn could_not_run(&self) -> Option<&Check> {
        self.current(Run::Blocked)
    }

    /// Whether a failing run has yet to move the ladder. With only tests changed, red is what was asked for.
    pub(super) fn has_fresh_failure(&self) -> bool {
        self.code_revision > 0 && self.failing().is_some_and(|check| !check.counted)
    }

    pub(super) fn count_failures(&mut self) {
        self.checks.iter_mut().for_each(|check| check.counted = true);
    }

    pub(super) const fn has_code_changes(&self) -> bool {
        self.code_revision > 0
    }

    pub(super) fn has_run_checks(&self) -> bool {
        !self.checks.is_empty()
    }

    pub(crate) fn status(&self) -> TaskStatus {
        if self.failing().is_some() {
            TaskStatus::Failing
        } else if self.revision > 0 && self.current(Run::Passed).is_some() {
            TaskStatus::Verified
        } else if self.owes_check {
            TaskStatus::Unverified
        } else {
            TaskStatus::Clear
        }
    }
}
