//! When a compaction may be offered, and who would write its summary. The plan says whether it pays.

use super::Conversation;
use crate::base::{Money, Reason, Risk, Rule, Rung, Tier};
use crate::config::{Compact, Mode};
use crate::pipeline::compaction::{LEAST_TOKENS, summary_cost};
use crate::session::control::Control;
use crate::session::event::{Action, Compaction};
use crate::session::notes::Notes;
use crate::session::turn::Turn;

impl Conversation {
    /// The model that would write a summary now, and its cost, if one may be offered.
    pub(crate) fn writer_for_offer(
        &self,
        control: Control<'_>,
        tier: Tier,
        starts_task: bool,
    ) -> Option<(Rung, Money)> {
        let is_wanted = control.host.abilities().compact && control.config.compact != Compact::Off;
        // Quick work is not kept waiting for a summary that the next prompt can have as cheaply.
        let can_wait = tier == Tier::T0 && self.last_model.is_some_and(|model| self.has_most_cached(model, control));
        if !is_wanted || can_wait || self.tokens < LEAST_TOKENS || self.has_background_agents {
            return None;
        }
        // An offer that no compaction followed was declined, or failed.
        let has_changed = self.compaction_offered_at.is_none_or(|size| {
            starts_task || self.tokens >= size.saturating_add(size / 2) || self.has_cache_expired(control)
        });
        let may_offer = has_changed && control.mode() == Mode::On && !control.is_on_unknown_model();
        if may_offer { self.summary_writer(control, None) } else { None }
    }

    pub(crate) fn offer_compaction(&mut self, control: Control<'_>, model: Rung, saving: Money, notes: &mut Notes) {
        let model_id = control.model_id(model).to_owned();
        let ask = control.config.compact == Compact::Ask;
        self.compaction_offered_at = Some(self.tokens);
        notes.reasons.push(Reason::new(Rule::CompactPays, format!("a summary first would save about {saving}")));
        notes.actions.push(Action::Compact(Compaction { model, model_id, tokens: self.tokens, saving, ask }));
    }

    /// The model whose summary costs least, and that cost. Haiku summarises only its own work.
    pub(crate) fn summary_writer(&self, control: Control<'_>, turn: Option<&Turn>) -> Option<(Rung, Money)> {
        let hosts = control.hosts_model().map(|known| known.rung);
        let writers = eligible(control, turn).into_iter().chain(self.last_model).chain(hosts);
        let may_write =
            |&rung: &Rung| (rung > Rung::Haiku || self.is_haikus_alone) && control.has_room(rung, self.tokens);
        let priced = writers.filter(may_write).filter_map(|rung| {
            let (writer, cached) = (control.serving(rung)?.model, self.cached_tokens(rung, control.host.clock.now));
            Some((rung, summary_cost(self.tokens, cached, self.cache_ttl(), writer, control.compacts_after(rung))))
        });
        priced.min_by_key(|&(_, cost)| cost)
    }

    /// The model for a side question: the one that has the conversation cached, else the weakest that can read it.
    pub(crate) fn cheapest_reader(&self, control: Control<'_>, turn: Option<&Turn>) -> Rung {
        let can_read = |&rung: &Rung| control.has_room(rung, self.tokens);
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
}

fn eligible(control: Control<'_>, turn: Option<&Turn>) -> Vec<Rung> {
    let of_session = || {
        let mut rungs = control.without_resting(control.allowed_rungs(), Risk::None);
        rungs.retain(|&rung| rung <= control.config.capped(Rung::Opus));
        rungs
    };
    turn.map_or_else(of_session, |turn| turn.eligible.clone())
}
