//! Offers a compaction when it pays, and when losing detail would do least harm.

use super::Conversation;
use crate::base::{Money, Reason, Rule, Rung};
use crate::config::{Compact, Mode};
use crate::pipeline::Verdict;
use crate::pipeline::compaction::{self, LEAST_TOKENS, Occasion, Reader};
use crate::pipeline::optimize::fits;
use crate::pipeline::switch::expected_requests;
use crate::session::control::Control;
use crate::session::event::{Action, Compaction};
use crate::session::notes::Notes;
use crate::session::turn::Turn;

/// A turn that has its route, and has made no request yet.
#[derive(Clone, Copy)]
pub(crate) struct Opening<'a> {
    pub turn: &'a Turn,
    pub verdict: &'a Verdict,
    pub starts_task: bool,
    /// Whether the task fails, or is with another agent. A summary must not lose the details of either.
    pub task_needs_detail: bool,
}

impl Conversation {
    pub(crate) fn offer_compaction(&mut self, control: Control<'_>, opening: Opening<'_>, notes: &mut Notes) {
        if self.tokens < LEAST_TOKENS || !self.may_compact(control, opening) {
            return;
        }
        let Some((model, cost)) = self.summary_writer(control, Some(opening.turn)) else { return };
        let Some((occasion, saving)) = self.compaction_that_pays(control, opening, cost) else { return };
        let model_id = control.model_id(model).to_owned();
        let ask = control.config.compact == Compact::Ask;
        self.compaction_offered_at = Some(self.tokens);
        let text = format!("{}, so a summary would save about {saving}", occasion.describe());
        notes.reasons.push(Reason::new(Rule::CompactPays, text));
        notes.actions.push(Action::Compact(Compaction { model, model_id, tokens: self.tokens, saving, ask }));
    }

    /// The model whose summary costs least, and that cost. Haiku summarises only its own work.
    pub(crate) fn summary_writer(&self, control: Control<'_>, turn: Option<&Turn>) -> Option<(Rung, Money)> {
        let hosts = control.hosts_model().map(|known| known.rung);
        let writers = eligible(control, turn).into_iter().chain(self.last_model).chain(hosts);
        let priced = writers.filter(|&rung| rung > Rung::Haiku || self.is_haikus_alone).filter_map(|rung| {
            let writer = self.reader(rung, control).filter(|writer| fits(writer.model, self.tokens))?;
            Some((rung, compaction::summary_cost(self.tokens, self.cache_ttl, writer, control.compacts_after(rung))))
        });
        priced.min_by_key(|&(_, cost)| cost)
    }

    fn reader<'a>(&self, rung: Rung, control: Control<'a>) -> Option<Reader<'a>> {
        Some(Reader { model: control.serving(rung)?.model, cached: self.cached_tokens(rung, control.host.clock.now) })
    }

    /// The model for a side question: the one that has the conversation cached, else the weakest that can read it.
    pub(crate) fn cheapest_reader(&self, control: Control<'_>, turn: Option<&Turn>) -> Rung {
        let can_read = |&rung: &Rung| control.serving(rung).is_some_and(|known| fits(known.model, self.tokens));
        let warm = self.last_model.filter(|&rung| self.has_most_cached(rung, control));
        warm.or_else(|| eligible(control, turn).into_iter().find(can_read))
            .or(control.next_model(turn))
            .unwrap_or(Rung::Haiku)
    }

    fn has_most_cached(&self, model: Rung, control: Control<'_>) -> bool {
        self.cached_tokens(model, control.host.clock.now) > self.tokens / 2
    }

    /// Where nothing is ever cached, nothing expires.
    fn has_cache_expired(&self, control: Control<'_>) -> bool {
        let has_expired = |model| self.cached_tokens(model, None) > self.cached_tokens(model, control.host.clock.now);
        self.last_model.is_some_and(has_expired)
    }

    fn may_compact(&self, control: Control<'_>, opening: Opening<'_>) -> bool {
        let is_wanted = control.host.abilities.compact && control.config.compact != Compact::Off;
        let needs_detail = opening.verdict.complaint || opening.task_needs_detail || self.has_background_agents;
        // An offer that no compaction followed was declined, or failed.
        let has_changed = self.compaction_offered_at.is_none_or(|size| {
            opening.starts_task || self.tokens >= size.saturating_add(size / 2) || self.has_cache_expired(control)
        });
        is_wanted && control.mode() == Mode::On && !control.is_on_unknown_model() && !needs_detail && has_changed
    }

    fn compaction_that_pays(
        &self,
        control: Control<'_>,
        opening: Opening<'_>,
        cost: Money,
    ) -> Option<(Occasion, Money)> {
        let Opening { turn, verdict, starts_task, .. } = opening;
        let is_expired = !self.last_model.is_some_and(|model| self.has_most_cached(model, control));
        // A held turn takes the model that it wanted once the conversation is small.
        let everyday = control.config.policy().code_model;
        let mut worker =
            control.model_under(if turn.wanted >= Some(everyday) { turn.wanted } else { turn.route.model })?;
        // A short trip to a weak model saves nothing itself. With no cache left, the work after it does.
        let is_short_trip = worker < everyday && control.pinned().model.is_none();
        if is_short_trip && !is_expired {
            return None;
        }
        if is_short_trip {
            worker = everyday;
        }
        let occasion = if is_expired {
            Occasion::Expired
        } else if starts_task {
            Occasion::NewTask
        } else if self.has_most_cached(worker, control) {
            Occasion::Large
        } else {
            Occasion::ModelChange
        };
        let requests = u64::from(expected_requests(verdict)) + u64::from(control.config.switch.requests);
        let saving = compaction::saving(self.tokens, requests, self.cache_ttl, cost, self.reader(worker, control)?);
        (saving >= occasion.least_saving()).then_some((occasion, saving))
    }
}

fn eligible(control: Control<'_>, turn: Option<&Turn>) -> Vec<Rung> {
    turn.map_or_else(|| control.allowed_rungs(), |turn| turn.eligible.clone())
}
