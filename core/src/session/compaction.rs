//! Offers a compaction when it pays, and when losing detail would do least harm.

use super::Session;
use super::event::{Action, Compaction, TaskStatus};
use crate::base::{Money, Reason, Rule, Rung};
use crate::config::{Compact, Mode};
use crate::pipeline::Verdict;
use crate::pipeline::compaction::{self, LEAST_TOKENS, Occasion, Reader};
use crate::pipeline::optimize::fits;
use crate::pipeline::switch::expected_requests;

impl Session<'_> {
    /// Adds the action to a route whose turn has just been stored.
    pub(crate) fn offer_compaction(&mut self, verdict: &Verdict, starts_task: bool) {
        if !self.may_compact(verdict, starts_task) {
            return;
        }
        let Some((occasion, saving)) = self.compaction_that_pays(verdict, starts_task) else { return };
        let (model, tokens) = (self.summary_model(), self.memory.conversation.tokens);
        let model_id = self.model_id(model).to_owned();
        let ask = self.config.compact == Compact::Ask;
        self.memory.conversation.compaction_offered_at = Some(tokens);
        let text = format!("{}, so a summary would save about {saving}", occasion.describe());
        self.reasons.push(Reason::new(Rule::CompactPays, text));
        self.actions.push(Action::Compact(Compaction { model, model_id, tokens, saving, ask }));
    }

    /// The model that reads the whole conversation most cheaply: the one that has it cached, else the weakest that can.
    pub(crate) fn summary_model(&self) -> Rung {
        let conversation = &self.memory.conversation;
        let eligible = self.turn().map_or(Rung::ALL, |turn| &turn.eligible);
        let can_read = |&rung: &Rung| self.serving(rung).is_some_and(|known| fits(known.model, conversation.tokens));
        let warm = conversation.last_model.filter(|&rung| self.has_most_cached(rung));
        warm.or_else(|| eligible.iter().copied().find(can_read)).or(self.next_model()).unwrap_or(Rung::Haiku)
    }

    fn has_most_cached(&self, model: Rung) -> bool {
        self.cached_tokens(model) > self.memory.conversation.tokens / 2
    }

    fn may_compact(&self, verdict: &Verdict, starts_task: bool) -> bool {
        let conversation = &self.memory.conversation;
        let is_wanted = self.abilities().compact && self.config.compact != Compact::Off;
        // The details of a failure, or of what other agents were told, are what a summary must not lose.
        let needs_detail = verdict.complaint
            || self.task_status() == TaskStatus::Failing
            || conversation.has_background_agents
            || self.memory.task.handoff.is_some();
        // An offer that no compaction followed was declined, or failed.
        let has_changed = conversation
            .compaction_offered_at
            .is_none_or(|size| starts_task || conversation.tokens >= size.saturating_add(size / 2));
        is_wanted && self.mode() == Mode::On && !self.is_on_unknown_model() && !needs_detail && has_changed
    }

    fn compaction_that_pays(&self, verdict: &Verdict, starts_task: bool) -> Option<(Occasion, Money)> {
        let (turn, conversation) = (self.turn()?, &self.memory.conversation);
        let is_expired = !conversation.last_model.is_some_and(|model| self.has_most_cached(model));
        // A held turn takes the model that it wanted once the conversation is small.
        let everyday = self.config.policy().code_model;
        let mut worker =
            self.model_under(if turn.wanted >= Some(everyday) { turn.wanted } else { turn.route.model })?;
        // A short trip to a weak model saves nothing itself. With no cache left, the work after it does.
        let is_short_trip = worker < everyday && self.pinned().model.is_none();
        if conversation.tokens < LEAST_TOKENS || is_short_trip && !is_expired {
            return None;
        }
        if is_short_trip {
            worker = everyday;
        }
        let occasion = if is_expired {
            Occasion::Expired
        } else if starts_task {
            Occasion::NewTask
        } else if self.has_most_cached(worker) {
            Occasion::Large
        } else {
            Occasion::ModelChange
        };
        let reader = |rung| Some(Reader { model: self.serving(rung)?.model, cached: self.cached_tokens(rung) });
        let (writer, worker) = (reader(self.summary_model())?, reader(worker)?);
        let requests = u64::from(expected_requests(verdict)) + u64::from(self.config.switch.requests);
        let saving = compaction::saving(conversation.tokens, requests, self.cache_ttl(), writer, worker);
        (saving >= occasion.least_saving()).then_some((occasion, saving))
    }
}
