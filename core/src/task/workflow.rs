//! The `am:run` workflow: discover, plan, build, verify, review. Every path through it ends.

use serde::{Deserialize, Serialize};

use super::agents::{ANSWER_BYTES, Review};
use super::stop::MAX_CONTINUATIONS;
use super::{Handoff, Tracker};
use crate::event::{TaskStatus, WorkflowStage};
use crate::read::Reading;
use crate::text::{keepsake, material};
use crate::{Reason, Role};

const GOAL_BYTES: usize = 8_000;
const MAX_ROUNDS: u8 = 2;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Workflow {
    pub stage: WorkflowStage,
    goal: String,
    /// What the latest of the explorer and the planner wrote.
    notes: String,
    /// How often the verifier has run.
    rounds: u8,
}

impl Tracker<'_> {
    pub(crate) fn start_workflow(&mut self, reading: &Reading<'_>) {
        if reading.is_blank() || !self.memory.reach(self.config).agents {
            let text = "the workflow needs a task, and a host and a mode that can start agents";
            return self.notify(Reason::new("workflow.unavailable", text));
        }
        let goal = keepsake(&reading.excerpt(2 * GOAL_BYTES), GOAL_BYTES);
        self.memory.task.workflow =
            Some(Workflow { stage: WorkflowStage::Discover, goal, notes: String::new(), rounds: 0 });
        self.memory.task.handoff = Some(Handoff::WorkflowDue);
        self.reasons.push(Reason::new("workflow.start", "the workflow starts when the main agent stops"));
    }

    pub(super) fn run_stage(&mut self) {
        let task = &mut self.memory.task;
        task.handoff = task.workflow.as_ref().map(|_| Handoff::InWorkflow);
        let Some(Workflow { stage, goal, notes, .. }) = &task.workflow else { return };
        let (role, instruction) = match stage {
            WorkflowStage::Discover => {
                (Role::Explorer, "Find the code that this task touches, and how the project is checked.")
            }
            WorkflowStage::Plan => (Role::Planner, "Write a short plan for this task from the explorer's notes."),
            WorkflowStage::Build => (Role::Builder, "Carry out this task by the plan in the notes."),
            WorkflowStage::Verify => (Role::Verifier, "Run the project's checks on the change made for this task."),
            WorkflowStage::Review | WorkflowStage::Done | WorkflowStage::Exhausted => return self.start_reviewer(),
        };
        let failure = task.work.failing().map(|check| format!("{}: {}", check.name, check.summary));
        let sections =
            [("task", &**goal), ("notes", notes), ("already_failed", failure.as_deref().unwrap_or_default())];
        let sections = sections.into_iter().filter(|(_, text)| !text.is_empty()).map(|(tag, text)| material(tag, text));
        let prompt = [instruction.to_owned()].into_iter().chain(sections).collect::<Vec<_>>().join("\n\n");
        let model = self.memory.pinned(self.config).model.unwrap_or(role.model());
        self.assign(role, model, prompt);
    }

    pub(super) fn on_stage_finished(&mut self, answer: Option<&str>) {
        let status = self.memory.task.work.status();
        let Some(workflow) = &mut self.memory.task.workflow else { return };
        let Some(answer) = answer else {
            let why = format!("the agent of the {} stage did not finish", workflow.stage);
            return self.end_workflow(WorkflowStage::Exhausted, &why, "");
        };
        if matches!(workflow.stage, WorkflowStage::Discover | WorkflowStage::Plan) {
            workflow.notes = keepsake(answer, ANSWER_BYTES);
        }
        workflow.rounds = workflow.rounds.saturating_add(u8::from(workflow.stage == WorkflowStage::Verify));
        workflow.stage = match workflow.stage {
            WorkflowStage::Discover => WorkflowStage::Plan,
            WorkflowStage::Plan => WorkflowStage::Build,
            WorkflowStage::Build => WorkflowStage::Verify,
            // The evidence decides this, whatever the verifier says.
            WorkflowStage::Verify if status == TaskStatus::Verified => WorkflowStage::Review,
            WorkflowStage::Verify if workflow.rounds < MAX_ROUNDS => WorkflowStage::Build,
            WorkflowStage::Verify => {
                return self.end_workflow(WorkflowStage::Exhausted, "no change passed a check in two rounds", answer);
            }
            WorkflowStage::Review | WorkflowStage::Done | WorkflowStage::Exhausted => {
                let (stage, why) = match Review::read(answer) {
                    Review::Pass => (WorkflowStage::Done, "the change is verified and reviewed"),
                    Review::Block => (WorkflowStage::Exhausted, "the reviewer found a blocker"),
                    Review::Unclear => (WorkflowStage::Exhausted, "the reviewer gave no verdict"),
                };
                return self.end_workflow(stage, why, answer);
            }
        };
        self.run_stage();
    }

    pub(super) fn abandon_workflow(&mut self) {
        self.close_workflow(WorkflowStage::Exhausted, "it was interrupted");
    }

    fn end_workflow(&mut self, stage: WorkflowStage, why: &str, last_answer: &str) {
        self.close_workflow(stage, why);
        // The workflow has had its rounds, so the gate does not start on the main agent's closing words.
        if let Some(turn) = &mut self.memory.turn {
            turn.progress.continuations = MAX_CONTINUATIONS;
        }
        let files = material("files", &self.memory.task.work.files.join("\n"));
        let report = material("report", &keepsake(last_answer, ANSWER_BYTES));
        self.send_back(format!("Tierwise: the workflow is {stage}: {why}. Tell the user.\n{files}\n{report}"));
    }

    fn close_workflow(&mut self, stage: WorkflowStage, why: &str) {
        self.memory.task.workflow = Some(Workflow { stage, goal: String::new(), notes: String::new(), rounds: 0 });
        let rule = if stage == WorkflowStage::Done { "workflow.done" } else { "workflow.exhausted" };
        self.notify(Reason::new(rule, format!("the workflow is {stage}: {why}")));
    }
}
