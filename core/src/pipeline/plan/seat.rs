//! A model as one host would run it on one conversation.

use crate::base::catalogue::{Known, ModelEvidence};
use crate::base::{CacheTtl, Catalogue, Effort, Rung, Timestamp};
use crate::config::Config;
use crate::pipeline::cache::{Cache, LOOKBACK_REQUESTS};

/// The room that a window must leave for the reply, or a quarter of a small window.
const OUTPUT_ROOM: u64 = 32_000;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Seat<'a> {
    pub known: Known<'a>,
    pub evidence: &'a ModelEvidence,
    /// Whether another model serves its rung so far.
    pub is_rival: bool,
    pub window: u64,
    /// The effort that the host sends for each one that is asked for.
    pub sent_efforts: [Effort; 5],
    pub effort_keeps_cache: bool,
    /// How much of the conversation it has cached, the effort that wrote that, and the requests that it has sat out.
    pub cached: u64,
    pub cached_at: Option<Effort>,
    pub sat_out: u32,
}

impl<'a> Seat<'a> {
    /// The model as the catalogue has it, with nothing cached.
    pub(crate) fn new(catalogue: &'a Catalogue, known: Known<'a>) -> Self {
        Self {
            known,
            evidence: catalogue.evidence(known),
            is_rival: false,
            window: known.model.window,
            sent_efforts: std::array::from_fn(|at| Effort::ALL[at]),
            effort_keeps_cache: known.model.effort_keeps_cache,
            cached: 0,
            cached_at: None,
            sat_out: LOOKBACK_REQUESTS,
        }
    }

    #[must_use]
    pub(crate) fn with_cache(self, cache: Option<Cache>, tokens: u64, now: Option<Timestamp>, ttl: CacheTtl) -> Self {
        let Some(cache) = cache else { return self };
        let cached = cache.readable(tokens, now, ttl);
        Self { cached, cached_at: cache.effort, sat_out: cache.requests_since, ..self }
    }

    pub(super) fn sent(&self, asked: Option<Effort>) -> Option<Effort> {
        asked.map(|effort| self.sent_efforts[effort as usize])
    }

    /// The one effort at which its cache can be read, if any other would lose it.
    pub(super) fn effort_to_keep(&self) -> Option<Effort> {
        if self.effort_keeps_cache || self.cached == 0 { None } else { self.cached_at }
    }

    /// How much a request at this effort would find cached.
    pub(super) fn cached_for(&self, effort: Option<Effort>) -> u64 {
        let is_kept = self.effort_to_keep().is_none_or(|kept| Some(kept) == self.sent(effort));
        if is_kept { self.cached } else { 0 }
    }

    /// The largest request that leaves it room to reply.
    pub(crate) fn room(&self) -> u64 {
        room_in(self.window)
    }
}

pub(crate) fn room_in(window: u64) -> u64 {
    window - OUTPUT_ROOM.min(window / 4)
}

/// Keeps the models that routing may choose for a request of this size. A conversation that fits nowhere is about to be
/// compacted, and the largest windows come closest.
pub(crate) fn keep_eligible(config: &Config, seats: &mut Vec<Seat<'_>>, tokens: u64) {
    let strongest = config.capped(Rung::Opus);
    seats.retain(|seat| seat.known.rung <= strongest);
    let size = seats.iter().map(Seat::room).max().unwrap_or_default().min(tokens);
    seats.retain(|seat| size <= seat.room());
}

/// The rungs of these models, which are in order.
pub(crate) fn rungs_of(seats: &[Seat<'_>]) -> Vec<Rung> {
    seats.chunk_by(|one, next| one.known.rung == next.known.rung).map(|same| same[0].known.rung).collect()
}

/// The wanted model, else the next stronger, else the strongest left.
pub(crate) fn nearest_eligible(eligible: &[Rung], wanted: Rung) -> Option<Rung> {
    eligible.iter().find(|&&rung| rung >= wanted).or(eligible.last()).copied()
}
