//! A step up the ladder, as it is logged and learned from.

use serde::{Deserialize, Serialize};

use crate::base::{Effort, Kind, Rung, Tier};

word_enum! {
    /// A step on the ladder.
    #[non_exhaustive]
    pub enum Step {
        /// More effort on the same model.
        Effort = "effort",
        /// The next model.
        Model = "model",
        /// A fresh builder on the next model.
        Rescue = "rescue",
    }
}

word_enum! {
    /// A sign that work is failing, the weak ones first.
    #[non_exhaustive]
    pub enum Sign {
        /// The user complained.
        Complaint = "complaint",
        /// The same failure came back after an edit.
        SameFailure = "same_failure",
        /// Two attempts in a row have failed, by what the user said or by more edits to the same files.
        RepeatedComplaint = "repeated_complaint",
        /// A check that had passed fails.
        Regression = "regression",
        /// The model stopped on a failing check.
        FailingCheck = "failing_check",
        /// A reviewer or a second look found a blocker.
        Blocker = "blocker",
        /// The user pinned a stronger model right after a complaint.
        Pin = "pin",
    }
}

/// One step up the ladder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Escalation {
    /// What rose.
    pub step: Step,
    /// The evidence.
    pub sign: Sign,
    /// The model that works on the task now.
    pub model: Rung,
    /// Its effort.
    pub effort: Option<Effort>,
    /// The sort of task.
    pub kind: Kind,
    /// The size of the task.
    pub tier: Tier,
}
