//! One piece of work, from its first prompt to its end.

use serde::{Deserialize, Serialize};

use super::brief::Brief;
use super::floor::TaskFloor;
use super::is_default;
use super::work::Work;
use crate::base::{Choice, Rung};
use crate::session::event::{Sign, WorkflowStage};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Task {
    #[serde(rename = "story")]
    pub brief: Brief,
    /// The model that a sure verdict called for, for as long as prompts only carry that work on.
    #[serde(skip_serializing_if = "is_default")]
    pub needed: Option<Rung>,
    #[serde(skip_serializing_if = "is_default")]
    pub floor: TaskFloor,
    #[serde(skip_serializing_if = "is_default")]
    pub ladder: Ladder,
    #[serde(skip_serializing_if = "is_default")]
    pub work: Work,
    #[serde(skip_serializing_if = "is_default")]
    pub handoff: Option<Handoff>,
    #[serde(skip_serializing_if = "is_default")]
    pub workflow: Option<Workflow>,
}

/// The steps that failure has taken.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ladder {
    /// The floor that failure has set.
    pub least: Choice,
    /// Evidence whose step the host cannot take between tool calls.
    pub waiting: Option<Sign>,
    /// The model on which strong evidence has already raised the effort.
    pub effort_raised_on: Option<Rung>,
    /// The model of the latest rescue builder.
    pub rescued_on: Option<Rung>,
    pub complaints_in_a_row: u8,
}

/// Work that is with another agent, or goes to one at the next stop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Handoff {
    RescueDue(Rung),
    WorkflowDue,
    Rescuing,
    Reviewing,
    InWorkflow,
}

impl Handoff {
    /// Whether the other agent has yet to start.
    pub(crate) const fn is_due(&self) -> bool {
        matches!(self, Self::RescueDue(_) | Self::WorkflowDue)
    }
}

/// Where `am:run` has got to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Workflow {
    pub stage: WorkflowStage,
    pub goal: String,
    /// What the latest of the explorer and the planner wrote.
    pub notes: String,
    /// How often the verifier has run.
    pub rounds: u8,
}
