//! Follows one task from its first prompt to its end: its floor, its work, and the answer to failure.

mod agents;
mod delegation;
pub(super) mod ending;
mod floor;
mod gate;
mod ladder;
mod review;
mod tools;
mod workflow;

use super::Session;
use super::event::{Action, TaskStatus, WorkflowStage};

/// How often the gate, review and escalation together may continue one turn.
const MAX_CONTINUATIONS: u8 = 4;
/// How much of an agent's answer is kept and passed on.
const ANSWER_BYTES: usize = 6_000;

impl Session<'_> {
    pub(crate) fn task_status(&self) -> TaskStatus {
        self.memory.task.work.status()
    }

    pub(crate) fn workflow_stage(&self) -> Option<WorkflowStage> {
        self.memory.task.workflow.as_ref().map(|workflow| workflow.stage)
    }

    pub(crate) fn task_outline(&self) -> Option<String> {
        self.memory.task.brief.outline()
    }

    /// Blocks a stop. That is the one moment inside a turn at which the host takes a new effort.
    fn send_back(&mut self, message: String) {
        let is_effort_pinned = self.pinned().effort.is_some();
        let next_model = self.next_model();
        if let Some(turn) = &mut self.memory.turn {
            if !is_effort_pinned {
                turn.raise_effort(self.memory.task.floor.least.effort);
            }
            turn.running_model = next_model;
        }
        self.actions.push(Action::SendBack { message });
    }
}
