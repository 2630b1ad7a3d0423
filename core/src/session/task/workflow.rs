//! The `am:run` workflow: discover, plan, build, verify, review. Every path through it ends.

use super::review::Review;
use super::{ANSWER_BYTES, MAX_CONTINUATIONS};
use crate::base::text::{redact_and_shorten, wrap_in_tag};
use crate::base::{Reason, Role, Rule};
use crate::pipeline::read::Reading;
use crate::session::Session;
use crate::session::event::{TaskStatus, WorkflowStage};
use crate::session::state::brief::agent_prompt;
use crate::session::state::task::{Handoff, Workflow};
use crate::session::state::work::Check;

const GOAL_BYTES: usize = 8_000;
const MAX_ROUNDS: u8 = 2;

impl Session<'_> {
    pub(crate) fn start_workflow(&mut self, reading: &Reading<'_>) {
        if reading.is_blank() || !self.allowed_changes().agents {
            let text = "the workflow needs a task, and a host and a mode that can start agents";
            return self.notify(Reason::new(Rule::WorkflowUnavailable, text));
        }
        let goal = redact_and_shorten(&reading.excerpt(2 * GOAL_BYTES), GOAL_BYTES);
        self.memory.task.workflow =
            Some(Workflow { stage: WorkflowStage::Discover, goal, notes: String::new(), rounds: 0 });
        self.memory.task.handoff = Some(Handoff::WorkflowDue);
        self.reasons.push(Reason::new(Rule::WorkflowStart, "the workflow starts when the main agent stops"));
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
        let failure = task.work.failing().map(Check::name_and_summary);
        let sections =
            [("task", goal.clone()), ("notes", notes.clone()), ("already_failed", failure.unwrap_or_default())];
        let prompt = agent_prompt(instruction, &sections);
        let model = self.pinned().model.unwrap_or(role.model());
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
            workflow.notes = redact_and_shorten(answer, ANSWER_BYTES);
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
        let files = wrap_in_tag("files", &self.memory.task.work.files.join("\n"));
        let report = wrap_in_tag("report", &redact_and_shorten(last_answer, ANSWER_BYTES));
        self.send_back(format!("Tierwise: the workflow is {stage}: {why}. Tell the user.\n{files}\n{report}"));
    }

    fn close_workflow(&mut self, stage: WorkflowStage, why: &str) {
        self.memory.task.workflow = Some(Workflow { stage, goal: String::new(), notes: String::new(), rounds: 0 });
        let rule = if stage == WorkflowStage::Done { Rule::WorkflowDone } else { Rule::WorkflowExhausted };
        self.notify(Reason::new(rule, format!("the workflow is {stage}: {why}")));
    }
}
