//! What one call has to say.

use super::event::Action;
use crate::base::Reason;

/// The actions and reasons of an answer, in order. They are output: no decision reads them.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub actions: Vec<Action>,
    pub reasons: Vec<Reason>,
}

impl Notes {
    /// Gives a reason that the user should see at once.
    pub(crate) fn notify(&mut self, reason: Reason) {
        self.actions.push(Action::Notify { message: reason.to_string() });
        self.reasons.push(reason);
    }
}
