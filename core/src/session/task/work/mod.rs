//! The edits and checks of a task, and what they amount to.

mod checks;
mod edits;
mod silenced;

use serde::{Deserialize, Serialize};

pub(crate) use self::checks::Check;
pub(crate) use self::edits::Edit;
pub(crate) use self::silenced::tests_gained;
use crate::base::Risk;
use crate::base::text::remember;
use crate::commands::footprint::{Fingerprint, Footprint, fingerprint};
use crate::session::event::TaskStatus;
use crate::session::stored::is_default;

const MAX_CALLS: usize = 32;
const NAME_BYTES: usize = 160;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a stored field, and they vary independently")]
pub(crate) struct Work {
    /// Counts the edits that a check could notice. A check speaks only for the revision that it ran on.
    revision: u32,
    /// The latest revision that changed a test.
    test_revision: u32,
    /// The latest revision that changed other code.
    code_revision: u32,
    /// An edit that a check could notice has had no passing check.
    owes_check: bool,
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    history: edits::FileHistory,
    #[serde(skip_serializing_if = "is_default")]
    pub footprint: Footprint,
    /// The latest run of each check.
    checks: Vec<Check>,
    /// More checks have failed than there is room for, so it cannot be told when all have passed again.
    #[serde(skip_serializing_if = "is_default")]
    lost_failure: bool,
    /// A test was skipped or removed while tests were failing.
    #[serde(skip_serializing_if = "is_default")]
    pub silenced: bool,
    /// Fingerprints of failures that were there before the work.
    known_failures: Vec<Fingerprint>,
    /// Fingerprints of recent call ids.
    calls: Vec<Fingerprint>,
    /// All of the changes are undone, so checks say nothing of them.
    reverted: bool,
    /// The highest risk among the edits that no reviewer has seen.
    pub unreviewed: Risk,
    pub reviewed: bool,
    /// What a reviewer has concluded of this revision.
    #[serde(skip_serializing_if = "is_default")]
    pub review: Option<Review>,
    /// What the latest blocker was, as far as the user is shown it.
    #[serde(skip_serializing_if = "is_default")]
    pub findings: Vec<String>,
    pub gate_used: bool,
    /// The user has said not to run checks, and has not asked for them since.
    #[serde(skip_serializing_if = "is_default")]
    pub checks_declined: bool,
    /// The user's latest prompt asks for a test that fails.
    #[serde(skip_serializing_if = "is_default")]
    pub red_test_wanted: bool,
}

/// What a reviewer concluded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Review {
    Pass,
    Block,
    Unclear,
}

impl Work {
    pub(crate) fn is_repeat(&mut self, call_id: &str) -> bool {
        let id = fingerprint(call_id);
        let is_repeat = self.calls.contains(&id);
        if !is_repeat {
            remember(&mut self.calls, id, MAX_CALLS);
        }
        is_repeat
    }

    /// No edits and no checks, with what the user wants of the gate.
    pub(crate) fn of_latest_prompt(&self) -> Self {
        Self { checks_declined: self.checks_declined, red_test_wanted: self.red_test_wanted, ..Self::default() }
    }

    pub(crate) const fn has_code_changes(&self) -> bool {
        self.code_revision > 0
    }

    /// Whether a check fails, or is still owed.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.status(), TaskStatus::Unverified | TaskStatus::Failing)
    }

    pub(crate) fn status(&self) -> TaskStatus {
        let is_broken = self.broken().is_some() || ((self.lost_failure || self.silenced) && !self.reverted);
        if self.failing().is_some() {
            TaskStatus::Failing
        } else if !is_broken && self.revision > 0 && self.has_current_pass() && self.history.is_all_checked() {
            TaskStatus::Verified
        } else if is_broken || self.owes_check {
            TaskStatus::Unverified
        } else {
            TaskStatus::Clear
        }
    }
}
