//! Follows the conversation's size, and what each model has cached of it.

use super::Session;
use super::event::Usage;
use super::state::task::Task;
use crate::base::{CacheTtl, Reason, Rule, Rung};

impl Session<'_> {
    pub(crate) fn cache_ttl(&self) -> CacheTtl {
        self.memory.host.cache_ttl
    }

    /// How much of the conversation a request to this model would find cached now.
    pub(crate) fn cached_tokens(&self, model: Rung) -> u64 {
        let (host, conversation) = (&self.memory.host, &self.memory.conversation);
        conversation.caches.readable(model, conversation.tokens, host.now, host.cache_ttl)
    }

    pub(crate) fn on_usage(&mut self, usage: &Usage) {
        let known = self.config.catalogue.find(&usage.model);
        let rung = known.map(|known| known.rung);
        self.compare_with_route(&usage.model, rung);
        self.count_request(usage, known);
        if let Some(known) = known {
            self.learn_serving(known);
            self.memory.rests.remove(&known.rung);
        }

        let memory = &mut *self.memory;
        let tokens = usage.tokens();
        let growth = tokens.context().saturating_sub(memory.conversation.tokens);
        memory.host.now = usage.at.or(memory.host.now);
        memory.conversation.record(rung, tokens, usage.at);

        let Some(turn) = &mut memory.turn else { return };
        turn.running_model = rung;
        turn.without_hold = None;
        if let Some((gap, known)) = turn.progress.gap.as_mut().zip(known) {
            gap.count(self.config, known.model, tokens, growth, memory.host.cache_ttl);
        }
    }

    /// Says so, once, when the host has run another model than the route's.
    fn compare_with_route(&mut self, name: &str, answered: Option<Rung>) {
        let Some((routed, turn)) = self.applied().model.zip(self.memory.turn.as_mut()) else { return };
        let is_off_route = turn.is_off_route(answered);
        let is_news = is_off_route && !turn.progress.is_off_route;
        let expected = turn.earlier_route().unwrap_or(routed);
        turn.progress.is_off_route = is_off_route;
        turn.progress.last_routed = Some(routed);
        if is_news {
            if answered.is_some() {
                self.tell_if_under_floor(answered);
            }
            let text = format!("the host ran another model in place of {expected}");
            self.reasons.push(Reason::new(Rule::AuthorityHost, text).quoting([name]));
        }
    }

    /// The cache that held a model is gone now, so a turn that has not begun takes the route that it wanted.
    pub(crate) fn on_compacted(&mut self) {
        self.memory.conversation.forget();
        if let Some(turn) = &mut self.memory.turn {
            turn.release_hold();
        }
    }

    /// Pins are the user's standing choice, so they outlast the conversation.
    pub(crate) fn on_cleared(&mut self) {
        self.memory.conversation.forget();
        self.memory.conversation.last_reply = None;
        self.memory.task = Task::default();
        self.memory.ended_floor = None;
        self.memory.turn = None;
    }
}
