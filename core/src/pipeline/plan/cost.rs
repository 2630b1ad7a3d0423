//! The expected cost of each model and effort.

use super::job::Purpose;
use super::{Job, Question, Seat};
use crate::base::{Decimal, Effort, Money, Rung, Tier, Tokens};
use crate::pipeline::cache::{LOOKBACK_REQUESTS, PREAMBLE_TOKENS};
use crate::pipeline::compaction::{CATCH_UP_REQUESTS, COMPACTED_TOKENS};

/// How far a conversation has grown by the middle of a turn.
const GROWTH_TOKENS: u64 = 10_000;
/// How many of the later requests make one turn, which may fail.
const REQUESTS_A_TURN: u64 = 10;
/// The harm of risky work on Sonnet in place of Opus. On Haiku it is twice that.
const HARM: Money = Money::cents(175);
/// What any change of model costs beyond the cache: the new one lacks the last one's thinking.
const HANDOVER: Money = Money::cents(20);
/// The size of a conversation whose host cannot tell it yet, as before the first request.
const OPENING_TOKENS: u64 = 35_000;

/// A model and an effort, with each term of its expected cost.
#[derive(Debug, Clone, Copy)]
pub(super) struct Priced<'a> {
    pub seat: &'a Seat<'a>,
    pub effort: Option<Effort>,
    /// Writing what the model has not cached.
    pub catch_up: Money,
    /// This turn's requests.
    pub work: Money,
    pub failure: Money,
    /// Taking over from another model.
    pub handover: Money,
    pub risk: Money,
    pub later: Later,
    /// A summary, and reading files again after it.
    pub summary: Money,
    /// The sum of all these.
    pub total: Money,
}

/// The rest of the session.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Later {
    pub requests: Money,
    /// The cache writes of going to another model for them.
    pub way_back: Money,
    pub handover: Money,
}

impl Later {
    pub(super) fn total(self) -> Money {
        self.requests + self.way_back + self.handover
    }
}

impl Priced<'_> {
    pub(super) const fn rung(&self) -> Rung {
        self.seat.known.rung
    }

    /// The terms that do not depend on the conversation or the task.
    pub(super) fn of_work(&self) -> Money {
        self.work + self.failure
    }

    /// The cache writes, the way back included.
    pub(super) fn writes(&self) -> Money {
        self.catch_up + self.later.way_back
    }
}

/// One model on a conversation of some size.
struct Pricer<'q, 'a> {
    question: &'q Question<'a>,
    seat: &'a Seat<'a>,
    size: Size,
    request: Money,
    /// The price of a token that has to be written to the cache, in place of being read from it.
    rewrite: Decimal,
}

#[derive(Clone, Copy)]
struct Size {
    tokens: u64,
    /// How much of any cache is left.
    kept: u64,
}

impl<'a> Question<'a> {
    /// Each model at each effort that it may have, on the conversation as it is or, given the cost of one, after a summary.
    pub(super) fn priced(&self, summary: Option<Money>) -> Vec<Priced<'a>> {
        let size = match (summary, self.tokens) {
            (Some(_), _) => Size { tokens: COMPACTED_TOKENS, kept: PREAMBLE_TOKENS },
            (None, tokens) if self.is_restarted => Size { tokens: tokens.max(COMPACTED_TOKENS), kept: PREAMBLE_TOKENS },
            (None, 0) => Size { tokens: OPENING_TOKENS, kept: 0 },
            (None, tokens) => Size { tokens, kept: tokens },
        };
        let models: Vec<_> = self.pricers(size).map(|model| (model.best_later(), model)).collect();
        let weakest_later = self.weakest_later(size).min(self.seats.last().map_or(Rung::Haiku, |it| it.known.rung));
        let may_stay = |model: &Pricer<'_, '_>| model.seat.known.rung >= weakest_later;
        let moves = models.iter().filter(|(_, model)| may_stay(model)).map(|&((requests, effort), ref model)| Later {
            requests,
            way_back: model.way_back(effort),
            handover: model.handover(),
        });
        let best_move = moves.min_by_key(|later| later.total()).unwrap_or_default();

        let mut all = Vec::with_capacity(3 * models.len());
        for ((at_any_effort, _), model) in &models {
            for &effort in self.job.efforts(model.seat, self.pinned_effort.or(self.effort_in_force)) {
                // Where another effort would lose the cache, staying is for an effort that will do for later work.
                let at_this_effort = || model.later_efforts().contains(&effort).then(|| model.later(effort));
                let stay = if model.seat.effort_keeps_cache { Some(*at_any_effort) } else { at_this_effort() };
                let stay = stay.filter(|&requests| may_stay(model) && requests <= best_move.total());
                let later = stay.map_or(best_move, |requests| Later { requests, ..Later::default() });
                all.push(model.price(effort, later, summary));
            }
        }
        all
    }

    fn pricers(&self, size: Size) -> impl Iterator<Item = Pricer<'_, 'a>> {
        self.seats.iter().map(move |seat| {
            let (model, midway) = (seat.known.model, Tokens::typical(size.tokens.saturating_add(GROWTH_TOKENS)));
            let (request, rewrite) =
                (model.cost(midway, self.cache_ttl), model.rewrite_price(size.tokens, self.cache_ttl));
            Pricer { question: self, seat, size, request, rewrite }
        })
    }

    /// The evidence is from short conversations, so length alone never leaves the rest of a session to Haiku.
    fn weakest_later(&self, size: Size) -> Rung {
        if size.tokens <= OPENING_TOKENS || self.afterwards > Rung::Haiku {
            return self.afterwards;
        }
        let cheapest = self.pricers(Size { tokens: OPENING_TOKENS, ..size }).min_by_key(|model| model.best_later().0);
        cheapest.map_or(self.afterwards, |model| model.seat.known.rung.min(Rung::Sonnet))
    }

    /// Each size of work, with its chance in percent and that chance times its requests.
    fn weights(&self) -> [(Tier, u64, u64); 4] {
        let percent = self.job.sizes.0.map(u64::from);
        std::array::from_fn(|at| (Tier::ALL[at], percent[at], percent[at] * u64::from(self.requests[at])))
    }
}

impl<'a> Pricer<'_, 'a> {
    fn price(&self, effort: Option<Effort>, later: Later, summary: Option<Money>) -> Priced<'a> {
        let Self { question, seat, request, .. } = *self;
        let (mut work, mut failure, actual) = (0, 0, seat.sent(effort));
        for (tier, percent, requests) in question.weights() {
            work = seat.evidence.work(actual, tier).millionths().saturating_mul(requests).saturating_add(work);
            failure += percent * seat.evidence.failure(actual, tier).millionths();
        }
        let is_change = question.running.is_some_and(|running| running != seat.known.rung);
        let risk_chance = if question.job.purpose == Purpose::Talk { 0 } else { question.risk_chance };
        let work = request.scaled(Decimal::from_millionths(work / 100));
        let failure = question.failure_cost.scaled(Decimal::from_millionths(failure / 100));
        let risk = HARM.times(seat.known.rung.rungs_under(Rung::Opus)).percent(risk_chance);
        let handover = if is_change { self.handover() } else { Money::default() };
        let catch_up = Money::from(self.rewrite.times(self.uncached(effort)));
        let summary = summary.map(|cost| cost + request.times(CATCH_UP_REQUESTS)).unwrap_or_default();
        let total = work + failure + risk + handover + catch_up + later.total() + summary;
        Priced { seat, effort, catch_up, work, failure, handover, risk, later, summary, total }
    }

    /// A new conversation, or a summary, has no thinking to lose.
    fn handover(&self) -> Money {
        if self.size.kept > PREAMBLE_TOKENS { HANDOVER } else { Money::default() }
    }

    fn uncached(&self, effort: Option<Effort>) -> u64 {
        self.size.tokens - self.seat.cached_for(effort).min(self.size.kept)
    }

    /// Later work is taken to be substantial, since such turns make most of a session's requests.
    fn later_efforts(&self) -> &'static [Option<Effort>] {
        const { Job::of_size(Tier::T2) }.efforts(self.seat, self.question.pinned_effort)
    }

    /// The requests and failures of the rest of the session.
    fn later(&self, effort: Option<Effort>) -> Money {
        let (evidence, effort, requests) =
            (self.seat.evidence, self.seat.sent(effort), self.question.later_requests.into());
        let work = self.request.scaled(evidence.work(effort, Tier::T2)).times(requests);
        let failures = self.question.failure_cost.scaled(evidence.failure(effort, Tier::T2)).times(requests);
        work + Money::from(failures.micro_dollars() / REQUESTS_A_TURN)
    }

    fn best_later(&self) -> (Money, Option<Effort>) {
        self.later_efforts().iter().map(|&effort| (self.later(effort), effort)).min().unwrap_or_default()
    }

    /// A model loses its cached conversation if this turn runs past the lookback on another. Each request is as likely as
    /// the one before it to be the turn's last.
    fn way_back(&self, effort: Option<Effort>) -> Money {
        let requests = (self.question.weights().iter().map(|&(.., requests)| requests).sum::<u64>() / 100).max(1);
        let missing = self.uncached(effort);
        let at_stake = (self.size.tokens - missing).saturating_sub(PREAMBLE_TOKENS);
        let left = self.seat.sat_out.saturating_add(1)..LOOKBACK_REQUESTS;
        let lost = left.fold(at_stake, |lost, _| lost - lost / requests);
        Money::from(self.rewrite.times(missing + lost)).scaled(self.question.config.switch.return_weight)
    }
}
