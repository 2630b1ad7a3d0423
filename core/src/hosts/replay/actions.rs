//! Prices what Tierwise would have added to a session. No record has it, so each thing has an assumed size.

use std::ops::AddAssign;

use serde::Serialize;

use super::{RecordedRequest, Replay};
use crate::base::{Money, Rung, Tokens};
use crate::pipeline::compaction::{self, CATCH_UP_REQUESTS, COMPACTED_TOKENS};
use crate::session::event::{Action, AgentReport, Event, Stop};

/// The output of each added request.
const REPLY_TOKENS: u64 = 500;
/// One to run the check, and one to report it.
const SEND_BACK_REQUESTS: u64 = 2;
const AGENT_REQUESTS: u64 = 8;
const AGENT_CONTEXT_TOKENS: u64 = 35_000;
const SECOND_LOOK: Tokens = Tokens { input: 8_000, cache_read: 0, cache_write: 0, output: 1_500 };
/// An agent is taken to find nothing wrong.
const AGENT_ANSWER: &str = "VERDICT: PASS";

/// The requests that Tierwise adds to a session.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Overhead {
    /// Their cost at list prices.
    pub cost: Money,
    /// How often the model was sent back to work.
    pub send_backs: u64,
    /// How many reviewers, builders and other agents were started.
    pub agents: u64,
    /// How many changes got a second look.
    pub second_looks: u64,
    /// How many summaries replaced the conversation.
    pub compactions: u64,
}

impl AddAssign for Overhead {
    fn add_assign(&mut self, other: Self) {
        self.cost += other.cost;
        self.send_backs += other.send_backs;
        self.agents += other.agents;
        self.second_looks += other.second_looks;
        self.compactions += other.compactions;
    }
}

impl Replay<'_> {
    /// Plays the end of a turn, with every send-back and agent that Tierwise asks for.
    pub fn stop(&mut self, stop: &Stop) {
        // The session limits how often one turn may go on.
        let mut next = Some(Event::Stop(stop.clone()));
        while let Some(event) = next {
            let actions = self.observe(event);
            next = actions.iter().find_map(|action| self.carry_out(action, stop));
        }
    }

    /// Returns the event that follows an action which keeps the turn going.
    fn carry_out(&mut self, action: &Action, stop: &Stop) -> Option<Event> {
        match action {
            Action::SendBack { .. } => {
                self.overhead.send_backs += 1;
                self.add_requests(SEND_BACK_REQUESTS);
                Some(Event::Stop(stop.clone()))
            }
            Action::Spawn(agent) => {
                let start = Tokens { cache_write: AGENT_CONTEXT_TOKENS, ..Tokens::default() };
                let request = Tokens { cache_read: AGENT_CONTEXT_TOKENS, output: REPLY_TOKENS, ..Tokens::default() };
                self.overhead.agents += 1;
                self.overhead.cost +=
                    self.price(agent.model, start) + self.price(agent.model, request).times(AGENT_REQUESTS);
                Some(Event::AgentFinished(AgentReport { answer: Some(AGENT_ANSWER.to_owned()) }))
            }
            Action::SecondLook(look) => {
                self.overhead.second_looks += 1;
                self.overhead.cost += self.price(look.model, SECOND_LOOK);
                Some(Event::AgentFinished(AgentReport { answer: Some(AGENT_ANSWER.to_owned()) }))
            }
            _ => None,
        }
    }

    /// `writer` reads the conversation from what it has cached, and the model then reads some files again.
    pub(super) fn summarise(&mut self, writer: Rung) {
        let size = self.conversation_size();
        let cached = self.caches.readable(writer, size, self.now, self.cache_ttl);
        let config = &self.router.config;
        let host = self.state.as_ref().and_then(|state| state.0.control(config).compacts_after(writer));
        if let Some(model) = config.catalogue.on(writer) {
            self.overhead.cost += compaction::summary_cost(size, cached, self.cache_ttl, model, host);
        }
        self.overhead.compactions += 1;
        if let Some(last) = &mut self.last {
            last.is_summarised = true;
            self.summarised_tokens = last.context.saturating_sub(COMPACTED_TOKENS);
        }
        self.forget_conversation();
        self.add_requests(CATCH_UP_REQUESTS);
    }

    /// What a conversation of this recorded size comes to here. What was added since a summary stays whole.
    pub(super) fn size_after_summary(&self, recorded: u64) -> u64 {
        recorded.saturating_sub(self.summarised_tokens).max(recorded.min(COMPACTED_TOKENS))
    }

    fn conversation_size(&self) -> u64 {
        self.last.map_or(0, |last| self.size_after_summary(last.context))
    }

    /// Adds requests on the main thread, which leave the conversation as large as it is.
    fn add_requests(&mut self, count: u64) {
        let Some(model) = self.model.or(self.latest_model) else { return };
        let size = self.conversation_size();
        let mut warm = RecordedRequest::from(Tokens { cache_read: size, output: REPLY_TOKENS, ..Tokens::default() });
        warm.at = self.now;
        for _ in 0..count {
            let cached = self.caches.readable(model, size, self.now, self.cache_ttl);
            let request = warm.reading(cached, self.cache_ttl);
            self.send(model, &request);
            self.overhead.cost += self.price(model, request.tokens);
        }
    }

    fn price(&self, model: Rung, tokens: Tokens) -> Money {
        self.router.config.catalogue.on(model).map(|model| model.cost(tokens, self.cache_ttl)).unwrap_or_default()
    }
}
