//! Follows one task from its first prompt to its end: its floor, its work, and the answer to failure.

mod agents;
pub(crate) mod gap;
mod ladder;
mod stop;
mod story;
mod tools;
mod work;
mod workflow;

use serde::{Deserialize, Serialize};

pub(crate) use self::agents::Handoff;
use self::ladder::Ladder;
use self::story::Story;
use self::work::Work;
use self::workflow::Workflow;
use crate::floor::{self, Floor};
use crate::optimize::nearest_eligible;
use crate::state::{Memory, is_default};
use crate::{Action, Category, Choice, Config, Reason, Risk, Rung};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Task {
    pub story: Story,
    /// The strongest model that a sure verdict has called for.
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

/// The highest floor that anything in the task has set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TaskFloor {
    pub least: Choice,
    pub risk: Risk,
    pub risks: Vec<Category>,
    /// The number of the prompt that last raised it.
    pub prompt: u32,
}

/// One call's view of the session, collecting what the host should do and why.
pub(crate) struct Tracker<'a> {
    pub config: &'a Config,
    pub memory: &'a mut Memory,
    pub actions: Vec<Action>,
    pub reasons: Vec<Reason>,
}

impl<'a> Tracker<'a> {
    pub(crate) const fn new(config: &'a Config, memory: &'a mut Memory) -> Self {
        Self { config, memory, actions: Vec::new(), reasons: Vec::new() }
    }

    /// Joins a floor to the task's. Nothing else writes it, so within a task it only rises.
    pub(crate) fn raise_floor(&mut self, new: Floor) {
        let held = &mut self.memory.task.floor;
        let least = held.least.at_least(new.choice());
        if let Some(model) = held.least.model.filter(|&model| Some(model) > new.model) {
            let text = format!("prompt {} set a floor of {model} for this task; am:new ends it", held.prompt);
            self.reasons.push(Reason::new("floor.task", text));
        }
        if least != held.least {
            (held.least, held.prompt) = (least, self.memory.prompts);
        }
        held.risk = held.risk.max(new.risk);
        floor::merge(&mut held.risks, &new.risks);
        self.reasons.extend(new.reasons);
    }

    /// Moves a running turn up to the floor's model. The effort follows at the next prompt or blocked stop.
    pub(crate) fn lift_to_floor(&mut self) {
        let is_pinned = self.memory.pinned(self.config).model.is_some();
        if let Some((turn, floor)) = self.memory.turn.as_mut().zip(self.memory.task.floor.least.model)
            && let Some(model) = nearest_eligible(&turn.eligible, floor)
        {
            turn.minimum = turn.minimum.max(model);
            if !is_pinned {
                turn.route.model = turn.route.model.max(Some(model));
                turn.wanted = turn.wanted.max(Some(model));
            }
        }
    }

    fn notify(&mut self, reason: Reason) {
        self.actions.push(Action::Notify { message: reason.to_string() });
        self.reasons.push(reason);
    }

    /// A blocked stop is the one moment inside a turn at which the host takes a new effort.
    fn send_back(&mut self, message: String) {
        let least = self.memory.task.floor.least.effort.filter(|_| self.memory.pinned(self.config).effort.is_none());
        let issuer = self.memory.main_model(self.config);
        if let Some(turn) = &mut self.memory.turn {
            turn.route.effort = turn.route.effort.and(turn.route.effort.max(least));
            turn.issuer = issuer;
        }
        self.actions.push(Action::SendBack { message });
    }
}
