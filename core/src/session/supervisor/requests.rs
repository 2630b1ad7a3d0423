//! Follows the turn's requests: which model really answered, and which takes the place of one that fails.

use super::Supervisor;
use crate::base::catalogue::Known;
use crate::base::{Reason, Rule, Rung};
use crate::session::event::{Failure, Usage};

impl Supervisor<'_> {
    /// Takes in a main-thread request, which added `growth` to the conversation. If the host has left the route, it
    /// says so once.
    pub(crate) fn on_request(&mut self, usage: &Usage, ran_on: Option<Known<'_>>, growth: u64) {
        let is_routed = self.applied_model().is_some();
        let Some(turn) = &mut self.turn else { return };
        let answered = ran_on.map(|known| known.rung);
        let expected = if is_routed { turn.compare_with_route(answered) } else { None };
        turn.running_model = answered;
        turn.progress.has_begun = true;
        turn.progress.is_overtaken &= answered < turn.route.model;
        if let Some((gap, known)) = turn.progress.gap.as_mut().zip(ran_on) {
            gap.count(self.control.config, known.model, usage.tokens(), growth, self.conversation.cache_ttl());
        }
        if let Some(expected) = expected {
            if answered.is_some() {
                self.tell_if_under_floor(answered);
            }
            let text = format!("the host ran another model in place of {expected}");
            self.notes.reasons.push(Reason::new(Rule::AuthorityHost, text).quoting([&usage.model]));
        }
    }

    /// Takes the turn off a model that has just begun to rest.
    pub(crate) fn fall_back(&mut self, failed: Rung, failure: &Failure, is_news: bool) {
        let was_routed = self.applied_model() == Some(failed);
        if let Some(turn) = &mut self.turn {
            if self.control.pinned().model.is_none() {
                turn.fall_back(self.control.without_resting(turn.eligible.clone(), self.task.floor.risk));
            }
            // No other model is tried for a better answer: the request goes where it would have without Tierwise.
            if failure.refused
                && was_routed
                && let Some(own) = self.control.own_rung()
            {
                turn.go_to(self.control.config.capped(own));
            }
        }
        let outcome = match self.next_model() {
            _ if !was_routed => "it rests for a while".to_owned(),
            Some(next) if next == failed => "no other model may take this work".to_owned(),
            Some(next) => format!("{next} takes its place for a while"),
            None => "the session's own model takes its place for a while".to_owned(),
        };
        let text = format!("{failed} {}, and {outcome}", failure.describe());
        self.notes.notify_if(is_news, Reason::new(Rule::FallbackRest, text));
        if was_routed {
            self.tell_if_under_floor(self.next_model());
        }
    }

    /// The turn's models were settled for lesser work, and before any rest that has ended since. So when its risk
    /// rises they are settled again, as they would be for a prompt.
    pub(crate) fn on_risk_raised(&mut self) {
        let (control, tokens) = (self.control, self.conversation.tokens);
        if control.host.rests.is_empty() || self.applied_model().is_none() || control.pinned().model.is_some() {
            return;
        }
        let Some(turn) = &mut self.turn else { return };
        let mut models = control.allowed_rungs();
        models.retain(|&model| turn.eligible.contains(&model) || control.is_lost_to_rest(model, turn, tokens));
        turn.fall_back(control.without_resting(models, self.task.floor.risk));
        self.lift_to_floor();
        self.tell_if_under_floor(self.next_model());
    }

    fn applied_model(&self) -> Option<Rung> {
        self.control.applied(self.turn.as_deref()).model
    }

    fn tell_if_under_floor(&mut self, model: Option<Rung>) {
        if let Some(reason) = self.task.floor.unmet_by(model) {
            self.notes.notify(reason);
        }
    }
}
