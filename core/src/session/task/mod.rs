//! One piece of work, from its first prompt to its end: its risk, its edits and checks, and the ladder.

mod attempts;
pub(super) mod brief;
mod ending;
mod floor;
pub(super) mod gate;
pub(super) mod ladder;
mod patch;
mod recall;
pub(super) mod review;
pub(super) mod tools;
pub(super) mod work;
pub(super) mod workflow;

use serde::{Deserialize, Serialize};

use self::attempts::Attempts;
use self::brief::Brief;
use self::floor::TaskFloor;
use self::ladder::Ladder;
use self::patch::Patch;
use self::work::Work;
use self::workflow::Workflow;
use super::event::TaskStatus;
use super::stored::is_default;
use super::turn::PastTurn;
use crate::base::{Choice, Reason, Risk, Rule, Rung};
use crate::pipeline::floor::risk_in_words;
use crate::pipeline::plan::{Job, Purpose};
use crate::pipeline::{Stance, Verdict};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Task {
    pub brief: Brief,
    #[serde(skip_serializing_if = "is_default")]
    pub floor: TaskFloor,
    #[serde(skip_serializing_if = "is_default")]
    pub ladder: Ladder,
    #[serde(skip_serializing_if = "is_default")]
    pub work: Work,
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Attempts,
    #[serde(skip_serializing_if = "Patch::is_empty")]
    pub patch: Patch,
    /// The work that questions and chores have interrupted.
    #[serde(skip_serializing_if = "is_default")]
    pub paused: Option<PastTurn>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) handoff: Option<Handoff>,
    #[serde(skip_serializing_if = "is_default")]
    pub workflow: Option<Workflow>,
}

/// Work that is with another agent, or goes to one at the next stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Handoff {
    RescueDue(Rung),
    WorkflowDue,
    Rescuing,
    Reviewing,
    SecondLook,
    InWorkflow,
}

impl Task {
    /// Whether another agent starts at the next stop, so that the main agent should do nothing until then.
    pub(crate) const fn is_handoff_due(&self) -> bool {
        matches!(self.handoff, Some(Handoff::RescueDue(_) | Handoff::WorkflowDue))
    }

    /// Whether a summary of the conversation would lose what the task still depends on.
    pub(crate) fn needs_detail(&self) -> bool {
        self.work.status() == TaskStatus::Failing || self.handoff.is_some()
    }

    /// Work that changed no code has no fault to report, so only a prompt that carries it on takes it up again.
    pub(crate) fn drop_paused_work(&mut self, verdict: &Verdict) {
        if self.attempts.is_empty() && !verdict.carries_on() && !Purpose::of(verdict).is_aside() {
            self.paused = None;
        }
    }

    /// Edits are kept for as long as the user stays on them.
    pub(super) fn drop_finished_edits(&mut self, verdict: &Verdict) {
        if Purpose::of(verdict) == Purpose::Work && verdict.stance != Stance::Continue {
            self.patch = Patch::default();
        }
    }

    /// What its risk and its failures demand together.
    pub(crate) fn least(&self) -> Choice {
        self.floor.least.at_least(self.ladder.least)
    }

    /// The floor for one prompt. Its model holds for the whole task, and its effort only for work that changes something.
    pub(crate) fn least_for(&self, purpose: Purpose) -> Choice {
        let (mut of_risk, mut of_failure) = (self.floor.least, self.ladder.least);
        if purpose == Purpose::Talk {
            of_risk.effort = None;
        }
        if purpose.is_aside() {
            of_failure.effort = None;
        }
        of_risk.at_least(of_failure)
    }

    /// After a complaint, or while a check fails, a job gets nothing weaker than the turn before it had.
    pub(crate) fn hold_while_failing(&self, job: &mut Job, before: Choice) -> Option<Reason> {
        let cause = match job.purpose {
            Purpose::Retry => "after a complaint or a fault",
            Purpose::Work if self.work.status() == TaskStatus::Failing => "while a check fails",
            Purpose::Work | Purpose::Chore | Purpose::Talk => return None,
        };
        job.hold_to(before);
        Some(Reason::new(Rule::FloorRetry, format!("{cause}, the work gets nothing weaker than {}", before.model?)))
    }

    /// Why it has a floor, if it has one, with the words or paths that raised it.
    pub(crate) fn floor_reason(&self) -> Option<Reason> {
        let floor = &self.floor;
        if self.ladder.least.model > floor.least.model {
            return Some(Reason::new(Rule::FloorFailure, "an attempt that failed"));
        }
        floor.least.model?;
        let reason = match floor.risk {
            Risk::None => Reason::new(Rule::FloorLearned, "what such work has needed here before"),
            risk => Reason::new(Rule::FloorTask, risk_in_words(risk, &floor.risks)),
        };
        Some(reason.quoting(&floor.words))
    }
}
