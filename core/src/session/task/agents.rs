//! The agents that Tierwise starts itself: the rescue builder, the reviewer and the workflow's.

use super::ANSWER_BYTES;
use crate::base::text::{redact_and_shorten, wrap_in_tag};
use crate::base::{Reason, Role, Rule, Rung, Tier};
use crate::pipeline::optimize::nearest_eligible;
use crate::session::Session;
use crate::session::event::{Action, Assignment};
use crate::session::state::task::Handoff;

impl Session<'_> {
    /// Whether another agent starts at the next stop, so that the main agent should do nothing until then.
    pub(crate) fn is_handoff_due(&self) -> bool {
        self.memory.task.handoff.as_ref().is_some_and(Handoff::is_due)
    }

    pub(super) fn task_prompt(&self, instruction: &str) -> String {
        self.memory.task.brief.to_prompt(instruction, &self.memory.task.work.files)
    }

    pub(super) fn start_handoff(&mut self) {
        if let Some(Handoff::RescueDue(model)) = self.memory.task.handoff {
            self.memory.task.handoff = Some(Handoff::Rescuing);
            let instruction = "Take over a task on which another agent has failed. Its changes are in the working \
                               tree. Find the cause, do not repeat what failed, and end with a passing check.";
            self.assign(Role::Builder, model, self.task_prompt(instruction));
        } else {
            self.run_stage();
        }
    }

    /// A new prompt, or a stop with no report, ends whatever was handed off.
    pub(crate) fn interrupt_handoff(&mut self) {
        if let Some(Handoff::WorkflowDue | Handoff::InWorkflow) = self.memory.task.handoff.take() {
            self.abandon_workflow();
        }
    }

    pub(super) fn assign(&mut self, role: Role, wanted: Rung, prompt: String) {
        let eligible = match self.turn() {
            // Fable comes only from a pin, and is in no list of eligible models.
            Some(turn) if wanted != Rung::Fable => nearest_eligible(&turn.eligible, wanted),
            _ => None,
        };
        let model = self.config.capped(eligible.unwrap_or(wanted));
        let is_rescue = self.memory.task.handoff == Some(Handoff::Rescuing);
        let tier = if is_rescue { Tier::T3 } else { role.tier() };
        let mut effort = self.serving(model).and_then(|known| known.model.effort(tier));
        if role == Role::Builder && effort.is_some() {
            effort = effort.max(self.risk_floor().effort);
        }
        self.reasons.push(Reason::new(Rule::TaskAgent, format!("the {role} starts on {model}")));
        let model_id = self.model_id(model).to_owned();
        self.actions.push(Action::Spawn(Assignment { role, agent: role.agent(), model, model_id, effort, prompt }));
    }

    pub(crate) fn on_agent_finished(&mut self, answer: Option<&str>) {
        match self.memory.task.handoff.take_if(|handoff| !handoff.is_due()) {
            Some(Handoff::Rescuing) => self.on_rescued(answer),
            Some(Handoff::Reviewing) => self.on_reviewed(answer.unwrap_or_default()),
            Some(_) => self.on_stage_finished(answer),
            None => {}
        }
    }

    fn on_rescued(&mut self, answer: Option<&str>) {
        self.send_back(match answer {
            Some(answer) => format!(
                "Tierwise: a fresh builder has worked on the task. Tell the user what it did.\n{}",
                wrap_in_tag("report", &redact_and_shorten(answer, ANSWER_BYTES))
            ),
            None => "Tierwise: the fresh builder did not finish. Carry on with the task yourself.".to_owned(),
        });
    }
}
