//! What a session remembers, and how prompts and events change it.
//!
//! [`state`] has the stored values. A [`Session`] owns them for the length of one call, and nothing outside this
//! folder reads or writes them except through it.

mod compaction;
mod control;
pub(crate) mod event;
mod fallback;
mod judges;
pub mod learning;
mod money;
mod pins;
mod prompt;
mod serving;
mod state;
mod task;
mod usage;

use self::event::Action;
use self::state::Memory;
pub use self::state::{Abilities, Setup, State};
pub(crate) use self::state::{Conversation, HostFacts, Progress, Subagents, Turn};
pub(crate) use self::task::ending::Signs;
use crate::base::{Choice, Reason, Rule};
use crate::config::Config;

/// A session during one call: its state, and the actions and reasons that the call has produced so far.
pub(crate) struct Session<'a> {
    config: &'a Config,
    memory: Box<Memory>,
    actions: Vec<Action>,
    reasons: Vec<Reason>,
}

/// What every call's answer is made from.
pub(crate) struct Outcome {
    /// The part of the route that the host should apply.
    pub applied: Choice,
    pub model_id: Option<String>,
    pub actions: Vec<Action>,
    pub reasons: Vec<Reason>,
    pub state: State,
}

impl<'a> Session<'a> {
    pub(crate) fn open(config: &'a Config, state: Option<State>) -> Self {
        Self { config, memory: state.unwrap_or_default().0, actions: Vec::new(), reasons: Vec::new() }
    }

    pub(crate) fn close(self) -> Outcome {
        let applied = self.applied();
        let model_id = applied.model.map(|rung| self.model_id(rung).to_owned());
        Outcome { applied, model_id, actions: self.actions, reasons: self.reasons, state: State(self.memory) }
    }

    pub(crate) fn explain(&mut self, reasons: impl IntoIterator<Item = Reason>) {
        self.reasons.extend(reasons);
    }

    pub(crate) fn has_reason(&self, rule: Rule) -> bool {
        self.reasons.iter().any(|reason| reason.is(rule))
    }

    /// Gives a reason that the user should see at once.
    pub(crate) fn notify(&mut self, reason: Reason) {
        self.actions.push(Action::Notify { message: reason.to_string() });
        self.reasons.push(reason);
    }

    pub(crate) fn turn(&self) -> Option<&Turn> {
        self.memory.turn.as_ref()
    }

    pub(crate) fn conversation(&self) -> &Conversation {
        &self.memory.conversation
    }

    pub(crate) fn subagents(&self) -> &Subagents {
        &self.memory.subagents
    }
}
