//! The `am:run` workflow: discover, plan, build, verify, review. Every path through it ends.

use serde::{Deserialize, Serialize};

use super::brief::{agent_prompt, agents_answer, excerpt};
use super::work::{Check, Review, Work};
use crate::base::salt::is_hash;
use crate::base::{Reason, Role, Rule, Salt};
use crate::pipeline::read::Reading;
use crate::session::event::{TaskStatus, WorkflowStage};

const GOAL_BYTES: usize = 8_000;
const MAX_ROUNDS: u8 = 2;

/// Where `am:run` has got to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Workflow {
    pub stage: WorkflowStage,
    pub(super) goal: String,
    /// What the latest of the explorer and the planner wrote.
    notes: String,
    /// How often the verifier has run.
    rounds: u8,
}

impl Workflow {
    pub(crate) fn new(reading: &Reading<'_>) -> Self {
        Self { stage: WorkflowStage::Discover, goal: excerpt(reading, GOAL_BYTES), notes: String::new(), rounds: 0 }
    }

    pub(super) fn forget_text(&mut self, salt: Salt) {
        if !self.goal.is_empty() {
            self.goal = salt.hash(&self.goal);
        }
        self.notes.clear();
    }

    /// Ends a workflow whose agents could not be told what to do.
    pub(crate) fn give_up_without_goal(&mut self) -> Option<Reason> {
        is_hash(&self.goal).then(|| self.give_up("its task is not stored, and the host has not given it again"))
    }

    /// The role and the prompt of this stage's agent. The review is the task's usual one, and has none here.
    pub(crate) fn job(&self, work: &Work) -> Option<(Role, String)> {
        let (role, instruction) = match self.stage {
            WorkflowStage::Discover => {
                (Role::Explorer, "Find the code that this task touches, and how the project is checked.")
            }
            WorkflowStage::Plan => (Role::Planner, "Write a short plan for this task from the explorer's notes."),
            WorkflowStage::Build => (Role::Builder, "Carry out this task by the plan in the notes."),
            WorkflowStage::Verify => (Role::Verifier, "Run the project's checks on the change made for this task."),
            WorkflowStage::Review | WorkflowStage::Done | WorkflowStage::Exhausted => return None,
        };
        let failure = work.failing().map(Check::name_and_summary).unwrap_or_default();
        let sections = [("task", self.goal.clone()), ("notes", self.notes.clone()), ("already_failed", failure)];
        Some((role, agent_prompt(instruction, &sections)))
    }

    /// Moves on after this stage's agent. If that ends the workflow, it returns why.
    pub(crate) fn advance(&mut self, answer: Option<&str>, work: &Work) -> Option<Reason> {
        let Some(answer) = answer else {
            return Some(self.give_up(&format!("the agent of the {} stage did not finish", self.stage)));
        };
        if matches!(self.stage, WorkflowStage::Discover | WorkflowStage::Plan) {
            self.notes = agents_answer(answer);
        }
        self.rounds = self.rounds.saturating_add(u8::from(self.stage == WorkflowStage::Verify));
        self.stage = match self.stage {
            WorkflowStage::Discover => WorkflowStage::Plan,
            WorkflowStage::Plan => WorkflowStage::Build,
            WorkflowStage::Build => WorkflowStage::Verify,
            // The evidence decides this, whatever the verifier says.
            WorkflowStage::Verify if work.status() == TaskStatus::Verified => WorkflowStage::Review,
            WorkflowStage::Verify if self.rounds < MAX_ROUNDS => WorkflowStage::Build,
            WorkflowStage::Verify => return Some(self.give_up("no change passed a check in two rounds")),
            WorkflowStage::Review | WorkflowStage::Done | WorkflowStage::Exhausted => {
                return Some(match work.review {
                    Some(Review::Pass) => self.end(WorkflowStage::Done, "the change is verified and reviewed"),
                    Some(Review::Block) => self.give_up("the reviewer found a blocker"),
                    Some(Review::Unclear) | None => self.give_up("the reviewer gave no verdict"),
                });
            }
        };
        None
    }

    pub(crate) fn give_up(&mut self, why: &str) -> Reason {
        self.end(WorkflowStage::Exhausted, why)
    }

    fn end(&mut self, stage: WorkflowStage, why: &str) -> Reason {
        *self = Self { stage, goal: String::new(), notes: String::new(), rounds: 0 };
        let rule = if stage == WorkflowStage::Done { Rule::WorkflowDone } else { Rule::WorkflowExhausted };
        Reason::new(rule, format!("the workflow is {stage}: {why}"))
    }
}
