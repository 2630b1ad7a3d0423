//! What one call has to say.

use super::event::{Action, TurnOutcome};
use crate::base::Reason;
use crate::pipeline::Estimate;

/// The actions and reasons of an answer, in order. They are output: no decision reads them.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub actions: Vec<Action>,
    pub reasons: Vec<Reason>,
    /// Another version of a model that has just failed.
    pub substitute_id: Option<String>,
    /// The best candidates, if the turn has been planned again.
    pub candidates: Vec<Estimate>,
    /// How the turn has ended, if it has.
    pub outcome: Option<TurnOutcome>,
    /// Whether the call is about a turn that is long over, so that no explanation and no diff need be made.
    pub is_for_past: bool,
}

impl Notes {
    pub(crate) fn for_past() -> Self {
        Self { is_for_past: true, ..Self::default() }
    }

    /// Gives a reason that the user should see at once.
    pub(crate) fn notify(&mut self, reason: Reason) {
        self.notify_if(true, reason);
    }

    /// Gives a reason, which the user sees at once only if it is news.
    pub(crate) fn notify_if(&mut self, is_news: bool, reason: Reason) {
        if is_news {
            self.actions.push(Action::Notify { message: reason.to_string() });
        }
        self.reasons.push(reason);
    }
}
