//! What happens when the main agent wants to end its turn: escalation, the gate, review, and the agents that follow.

use super::Supervisor;
use crate::base::text::wrap_in_tag;
use crate::base::{Effort, Reason, Role, Rule, Rung, Tier};
use crate::pipeline::plan::nearest_eligible;
use crate::pipeline::read::Reading;
use crate::session::event::{Action, Assignment, Sign, Step, Stop, WorkflowStage};
use crate::session::task::Handoff;
use crate::session::task::brief::{agent_prompt, agents_answer};
use crate::session::task::gate::{self, Demand};
use crate::session::task::review::{self, Findings, Reader};
use crate::session::task::workflow::Workflow;

/// How often the gate, reviews and escalation together may continue one turn.
const MAX_CONTINUATIONS: u8 = 4;
/// The model has its own edits in the conversation, so it is only reminded of the latest.
const SENT_BACK_DIFF_BYTES: usize = 2_000;
const RESCUE: &str = "Take over a task on which another agent has failed. Its changes are in the working tree. Find the \
    cause, do not repeat what failed, and end with a passing check.";
const ANSWER_AGAIN: &str = "If the user asked for the answer in a certain form, end with it again in that form.";

impl Supervisor<'_> {
    pub(crate) fn on_stop(&mut self, stop: &Stop) {
        if self.conversation.has_background_agents {
            return self.notes.reasons.push(Reason::new(Rule::GateWaiting, "background agents are still running"));
        }
        self.log_gap();
        self.go_on_or_report(stop);
        self.note_outcome();
    }

    fn note_outcome(&mut self) {
        let goes_on =
            |action: &Action| matches!(action, Action::SendBack { .. } | Action::Spawn(_) | Action::SecondLook(_));
        if !self.notes.actions.iter().any(goes_on) {
            let edited = self.turn.as_ref().is_some_and(|turn| turn.progress.edited);
            self.notes.outcome = Some(gate::outcome(&self.task.work, edited));
        }
    }

    fn go_on_or_report(&mut self, stop: &Stop) {
        if !self.control.allowed_changes().intervene {
            return;
        }
        if self.task.is_handoff_due() {
            return self.start_handoff();
        }
        self.interrupt_handoff();

        let Some(turn) = self.turn.as_mut().filter(|turn| turn.progress.edited) else { return };
        let (config, continuations) = (self.control.config, turn.progress.continuations);
        let has_checks =
            stop.has_checks.unwrap_or(true) || !config.checks.is_empty() || self.task.work.has_run_checks();
        let excuse = gate::excuse(&self.task.work, stop.last_reply.as_deref());
        let (is_excused, has_gate) = (excuse.is_some(), has_checks && config.gate && excuse.is_none());
        turn.progress.is_gated = has_gate;
        self.notes.reasons.extend(excuse);
        let may_send_back = self.control.allowed_changes().send_back && !is_excused;
        // Work that the user will test is finished. Work that waits for an answer, or is meant to fail, is not.
        let is_finished = !is_excused || self.task.work.checks_declined;
        let goes_on = continuations < MAX_CONTINUATIONS
            && (may_send_back && (self.escalate() || has_gate && self.hold_gate(continuations > 0))
                || !is_excused && self.review(has_checks)
                || is_finished && self.take_second_look());
        match &mut self.turn {
            Some(turn) if goes_on => turn.progress.continuations += 1,
            _ => self.report(),
        }
    }

    /// Tells the user where the turn's edits stand, once.
    pub(super) fn report(&mut self) {
        let Some(turn) = self.turn.as_mut().filter(|turn| !turn.progress.reported) else { return };
        turn.progress.reported = true;
        if turn.progress.is_gated {
            gate::report(&self.task.work, self.notes);
        }
        if let Some(reason) = review::unmended(&self.task.work) {
            self.notes.notify(reason);
        }
    }

    /// Notes a turn that was told to delegate, and did not.
    fn log_gap(&mut self) {
        let main = self.next_model().unwrap_or(Rung::Opus);
        if let Some(turn) = &mut self.turn
            && let Some(gap) = turn.progress.gap.take()
        {
            let gap = gap.estimate(self.control.config, main, turn.kind, self.conversation.cache_ttl());
            self.notes.actions.push(Action::Gap(gap));
        }
    }

    fn escalate(&mut self) -> bool {
        let Some(demand) = gate::demand_fix(&self.task.work) else { return false };
        let Some(step) = self.climb(Sign::FailingCheck) else { return false };
        self.send_back_or_rescue(Some(step), demand);
        true
    }

    fn hold_gate(&mut self, has_been_sent_back: bool) -> bool {
        let Some(demand) = gate::demand_check(&mut self.task.work, has_been_sent_back) else { return false };
        let step = self.task.ladder.waiting.and_then(|sign| self.climb(sign));
        self.send_back_or_rescue(step, demand);
        true
    }

    /// Continues with the main agent and tells the user why, unless the ladder has just called for a rescue.
    pub(super) fn send_back_or_rescue(
        &mut self,
        step: Option<Step>,
        Demand { reason, message, is_for_failure }: Demand,
    ) {
        if step == Some(Step::Rescue) {
            self.notes.reasons.extend(reason);
            return self.start_handoff();
        }
        let evidence = [
            ("failing_output", self.task.brief.failing_output.clone()),
            ("diff", self.task.patch.latest(SENT_BACK_DIFF_BYTES)),
        ];
        let message = agent_prompt(&message, if is_for_failure { &evidence } else { &[] });
        self.send_back(&format!("{message}\n{ANSWER_AGAIN}"));
        if let Some(reason) = reason {
            self.notes.notify(reason);
        }
    }

    /// Blocks a stop. That is the one moment inside a turn at which the host takes a new effort.
    fn send_back(&mut self, message: &str) {
        let next_model = self.next_model();
        if let Some(turn) = &mut self.turn {
            if self.control.pinned().effort.is_none() {
                turn.raise_effort(self.task.floor.least.effort);
            }
            turn.running_model = next_model;
        }
        self.notes.actions.push(Action::SendBack { message: format!("Tierwise: {message}") });
    }

    pub(crate) fn start_workflow(&mut self, reading: &Reading<'_>) {
        if reading.is_blank() || !self.control.allowed_changes().agents {
            let text = "the workflow needs a task, and a host and a mode that can start agents";
            return self.notes.notify(Reason::new(Rule::WorkflowUnavailable, text));
        }
        self.task.workflow = Some(Workflow::new(reading));
        self.task.handoff = Some(Handoff::WorkflowDue);
        self.notes.reasons.push(Reason::new(Rule::WorkflowStart, "the workflow starts when the main agent stops"));
    }

    /// Starts the rescue builder that is due, or else the agent of the workflow's stage.
    fn start_handoff(&mut self) {
        let task = &mut *self.task;
        if let Some(Handoff::RescueDue(model)) = task.handoff {
            task.handoff = Some(Handoff::Rescuing);
            let prompt = task.brief.to_prompt(RESCUE, &task.work.files, task.patch.whole());
            return self.assign(Role::Builder, model, Tier::T3, prompt);
        }
        if let Some(ending) = task.workflow.as_mut().and_then(Workflow::give_up_without_goal) {
            task.handoff = None;
            return self.notes.notify(ending);
        }
        task.handoff = task.workflow.is_some().then_some(Handoff::InWorkflow);
        let Some(workflow) = &task.workflow else { return };
        match workflow.job(&task.work) {
            Some((role, prompt)) => {
                self.assign(role, self.control.pinned().model.unwrap_or(role.model()), role.tier(), prompt);
            }
            None => self.start_reviewer(),
        }
    }

    /// Asks the host to start an agent, at its model's effort for this tier.
    pub(super) fn assign(&mut self, role: Role, wanted: Rung, tier: Tier, prompt: String) {
        let eligible = match &self.turn {
            // Fable comes only from a pin, and is in no list of eligible models.
            Some(turn) if wanted != Rung::Fable => nearest_eligible(&turn.eligible, wanted),
            _ => None,
        };
        let model = self.control.config.capped(eligible.unwrap_or(wanted));
        let effort = self.control.serving(model).and_then(|known| known.model.effort(tier));
        // An agent starts small, so more effort for hard work costs little.
        let of_tier = (tier >= Tier::T3).then_some(Effort::High);
        let of_floor = self.task.floor.least.effort.filter(|_| role == Role::Builder);
        let effort = effort.and(effort.max(of_tier).max(of_floor));
        let effort = effort.map(|asked| self.control.effort_sent(Some(model), asked));
        let (agent, model_id) = (role.agent(), self.control.model_id(model).to_owned());
        let fallback_id = self.control.fallback_id(&model_id);
        self.notes.reasons.push(Reason::new(Rule::TaskAgent, format!("the {role} starts on {model}")));
        self.notes.actions.push(Action::Spawn(Assignment {
            role,
            agent,
            model,
            model_id,
            fallback_id,
            effort,
            prompt,
        }));
    }

    /// A new prompt, or a stop with no report, ends whatever was handed off.
    pub(super) fn interrupt_handoff(&mut self) {
        if let Some(Handoff::WorkflowDue | Handoff::InWorkflow) = self.task.handoff.take()
            && let Some(workflow) = &mut self.task.workflow
        {
            self.notes.notify(workflow.give_up("it was interrupted"));
        }
    }

    pub(crate) fn on_agent_finished(&mut self, answer: Option<&str>) {
        if self.task.is_handoff_due() {
            return;
        }
        match (self.task.handoff.take(), answer) {
            (Some(Handoff::Rescuing), Some(answer)) => {
                let report = wrap_in_tag("report", &agents_answer(answer));
                self.send_back(&format!(
                    "a fresh builder has worked on the task. Tell the user what it did.\n{report}"
                ));
            }
            (Some(Handoff::Rescuing), None) => {
                self.send_back("the fresh builder did not finish. Carry on with the task yourself.");
            }
            (Some(Handoff::Reviewing), _) => self.on_reviewed(answer.unwrap_or_default(), Reader::Reviewer),
            (Some(Handoff::SecondLook), _) => self.on_reviewed(answer.unwrap_or_default(), Reader::SecondLook),
            (Some(_), _) => self.on_stage_finished(answer),
            (None, _) => return,
        }
        self.note_outcome();
    }

    fn on_stage_finished(&mut self, answer: Option<&str>) {
        let Some(workflow) = &mut self.task.workflow else { return };
        if workflow.stage == WorkflowStage::Review {
            let findings = Findings::read(answer.unwrap_or_default(), Reader::Reviewer);
            self.task.work.review = Some(findings.verdict);
            self.notes.notify(findings.reason());
            self.task.work.findings = findings.lines;
        }
        let Some(ending) = workflow.advance(answer, &self.task.work) else { return self.start_handoff() };
        // The workflow has had its rounds, so the gate does not start on the main agent's closing words.
        if let Some(turn) = &mut self.turn {
            turn.progress.continuations = MAX_CONTINUATIONS;
        }
        let files = wrap_in_tag("files", &self.task.work.files.join("\n"));
        let report = wrap_in_tag("report", &agents_answer(answer.unwrap_or_default()));
        let message = format!("{ending}. Tell the user.\n{files}\n{report}");
        self.notes.notify(ending);
        self.send_back(&message);
    }
}
