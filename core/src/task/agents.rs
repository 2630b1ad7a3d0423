//! The agents that Tierwise starts itself: the rescue builder, the reviewer and the workflow's.

use serde::{Deserialize, Serialize};

use super::Tracker;
use crate::event::{Assignment, Sign};
use crate::optimize::nearest_eligible;
use crate::text::{keepsake, material};
use crate::{Action, Reason, Risk, Role, Rung};

pub(super) const ANSWER_BYTES: usize = 6_000;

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
    pub(crate) const fn is_due(&self) -> bool {
        matches!(self, Self::RescueDue(_) | Self::WorkflowDue)
    }
}

/// What a reviewer concluded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Review {
    Pass,
    Block,
    Unclear,
}

impl Review {
    /// The last verdict line counts, since earlier ones may be quotations.
    pub(super) fn read(answer: &str) -> Self {
        let verdict = answer.lines().rev().find_map(|line| {
            let mut words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
            words.next().filter(|word| word.eq_ignore_ascii_case("verdict")).and(words.next())
        });
        match verdict.map(str::to_ascii_lowercase).as_deref() {
            Some("pass" | "passed") => Self::Pass,
            Some("block" | "blocked" | "blocker") => Self::Block,
            _ => Self::Unclear,
        }
    }
}

impl Tracker<'_> {
    pub(super) fn start_handoff(&mut self) {
        if let Some(Handoff::RescueDue(model)) = self.memory.task.handoff {
            self.memory.task.handoff = Some(Handoff::Rescuing);
            let instruction = "Take over a task on which another agent has failed. Its changes are in the working \
                               tree. Find the cause, do not repeat what failed, and end with a passing check.";
            self.assign(Role::Builder, model, self.memory.task.brief(instruction));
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

    pub(super) fn start_reviewer(&mut self) {
        let work = &mut self.memory.task.work;
        let risk = std::mem::take(&mut work.unreviewed);
        work.reviewed = true;
        if let Some(turn) = &mut self.memory.turn {
            turn.progress.reviewed = true;
        }
        let model = if risk == Risk::Critical { self.config.floors.critical_model } else { Role::Reviewer.model() };
        let instruction = "Review the change that was just made for this task, with `git diff` and the files below. \
                           Report only real faults. End with the line `VERDICT: PASS` or `VERDICT: BLOCK`.";
        self.assign(Role::Reviewer, model, self.memory.task.brief(instruction));
    }

    pub(super) fn assign(&mut self, role: Role, wanted: Rung, prompt: String) {
        let eligible = self.memory.turn.as_ref().and_then(|turn| nearest_eligible(&turn.eligible, wanted));
        let model = self.config.capped(eligible.filter(|_| wanted != Rung::Fable).unwrap_or(wanted));
        let (catalogue, agent) = (&self.config.catalogue, role.agent());
        let least = self.memory.task.floor.least.effort.filter(|_| role == Role::Builder);
        let is_rescue = self.memory.task.handoff == Some(Handoff::Rescuing);
        let tier = if is_rescue { crate::Tier::T3 } else { role.tier() };
        let effort = catalogue.on(model).and_then(|model| model.effort(tier)).and_then(|own| Some(own).max(least));
        self.reasons.push(Reason::new("task.agent", format!("the {role} starts on {model}")));
        let model_id = catalogue.id(model).to_owned();
        self.actions.push(Action::Spawn(Assignment { role, agent, model, model_id, effort, prompt }));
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
                material("report", &keepsake(answer, ANSWER_BYTES))
            ),
            None => "Tierwise: the fresh builder did not finish. Carry on with the task yourself.".to_owned(),
        });
    }

    fn on_reviewed(&mut self, answer: &str) {
        match Review::read(answer) {
            Review::Pass => self.notify(Reason::new("review.pass", "the reviewer found no blocker")),
            Review::Unclear => self.notify(Reason::new("review.unclear", "unreviewed: the reviewer gave no verdict")),
            Review::Block => {
                self.reasons.push(Reason::new("review.block", "the reviewer found a blocker"));
                self.memory.task.story.note_failure(&format!("review: {}", keepsake(answer, ANSWER_BYTES)));
                let findings = material("review", &keepsake(answer, ANSWER_BYTES));
                let step = self.climb(Sign::Blocker);
                self.go_on(step, &format!("A reviewer found a blocker. Fix it, or say why it is none.\n{findings}"));
            }
        }
    }
}
