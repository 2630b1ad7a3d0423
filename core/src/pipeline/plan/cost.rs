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

    pub(super) fn total(&self) -> Money {
        self.of_work() + self.risk + self.handover + self.catch_up + self.later.total() + self.summary
    }
}

/// Prices the candidates on the conversation as it is, or as a summary would leave it.
pub(super) struct Pricer<'a> {
    question: Question<'a>,
    tokens: u64,
    /// How much of any cache is left.
    kept_tokens: u64,
    summary: Option<Money>,
}

/// One model's prices at the conversation's size.
#[derive(Clone, Copy)]
struct Rates {
    request: Money,
    /// For each token that has to be written to the cache, in place of being read from it.
    rewrite: Decimal,
}

/// The rest of the session on one model, at the effort that is best for it.
struct Outlook {
    rates: Rates,
    effort: Option<Effort>,
    later: Later,
}

impl<'a> Pricer<'a> {
    pub(super) fn new(&question: &Question<'a>, summary: Option<Money>) -> Self {
        let (tokens, kept_tokens) = match (summary, question.tokens) {
            (Some(_), _) => (COMPACTED_TOKENS, PREAMBLE_TOKENS),
            (None, tokens) if question.is_restarted => (tokens.max(COMPACTED_TOKENS), PREAMBLE_TOKENS),
            (None, 0) => (OPENING_TOKENS, 0),
            (None, tokens) => (tokens, tokens),
        };
        Self { question, tokens, kept_tokens, summary }
    }

    /// Each model, at each effort that it may have.
    pub(super) fn all(&self) -> Vec<Priced<'a>> {
        let Question { seats, job, .. } = self.question;
        let outlooks: Vec<_> = seats.iter().map(|seat| self.outlook(seat)).collect();
        let weakest_later = self.weakest_later().min(seats.last().map_or(Rung::Haiku, |seat| seat.known.rung));
        let may_stay = |seat: &Seat<'_>| seat.known.rung >= weakest_later;
        let moves = seats.iter().zip(&outlooks).filter(|(seat, _)| may_stay(seat)).map(|(seat, outlook)| Later {
            way_back: self.way_back(seat, outlook.rates, outlook.effort),
            handover: self.handover(),
            ..outlook.later
        });
        let best_move = moves.min_by_key(|later| later.total()).unwrap_or_default();

        let job = Job { least: self.question.least, ..job };
        let fixed_effort = self.question.pinned_effort.or(self.question.effort_in_force);
        let mut all = Vec::with_capacity(3 * seats.len());
        for (seat, Outlook { rates, later: at_any_effort, .. }) in seats.iter().zip(outlooks) {
            for effort in job.efforts(seat, fixed_effort) {
                // Where another effort would lose the cache, staying is for an effort that will do for later work.
                let will_do = || self.later_efforts(seat).any(|later| later == effort);
                let stay = if seat.effort_keeps_cache {
                    Some(at_any_effort)
                } else {
                    will_do().then(|| self.later(seat, rates, effort))
                };
                let later =
                    stay.filter(|stay| may_stay(seat) && stay.total() <= best_move.total()).unwrap_or(best_move);
                all.push(self.price(seat, rates, effort, later));
            }
        }
        all
    }

    /// The evidence is from short conversations, so length alone never leaves the rest of a session to Haiku.
    fn weakest_later(&self) -> Rung {
        let Question { seats, afterwards, .. } = self.question;
        if self.tokens <= OPENING_TOKENS || afterwards > Rung::Haiku {
            return afterwards;
        }
        let short = Self { tokens: OPENING_TOKENS, ..*self };
        let cheapest = seats.iter().min_by_key(|seat| short.outlook(seat).later.requests);
        cheapest.map_or(afterwards, |seat| seat.known.rung.min(Rung::Sonnet))
    }

    fn outlook(&self, seat: &Seat<'_>) -> Outlook {
        let rates = self.rates(seat);
        let at_each = self.later_efforts(seat).map(|effort| (effort, self.later(seat, rates, effort)));
        let (effort, later) = at_each.min_by_key(|(_, later)| later.requests).unwrap_or_default();
        Outlook { rates, effort, later }
    }

    fn price(&self, seat: &'a Seat<'a>, rates: Rates, effort: Option<Effort>, later: Later) -> Priced<'a> {
        let Question { job, requests, failure_cost, risk_chance, .. } = self.question;
        let (mut work, mut failure, actual) = (0, 0, seat.sent(effort));
        for ((tier, percent), requests) in job.sizes.by_tier().zip(requests).filter(|((_, percent), _)| *percent > 0) {
            let weight = u64::from(percent) * u64::from(requests);
            work = seat.evidence.work(actual, tier).millionths().saturating_mul(weight).saturating_add(work);
            failure += u64::from(percent) * seat.evidence.failure(actual, tier).millionths();
        }
        let is_change = self.question.running.is_some_and(|running| running != seat.known.rung);
        let rungs_under_opus = seat.known.rung.rungs_under(Rung::Opus);
        Priced {
            seat,
            effort,
            catch_up: Money::from(rates.rewrite.times(self.uncached(seat, effort))),
            handover: if is_change { self.handover() } else { Money::default() },
            work: rates.request.scaled(Decimal::from_millionths(work / 100)),
            failure: failure_cost.scaled(Decimal::from_millionths(failure / 100)),
            risk: HARM.times(rungs_under_opus).percent(if job.purpose == Purpose::Talk { 0 } else { risk_chance }),
            later,
            summary: self.summary.map(|cost| cost + rates.request.times(CATCH_UP_REQUESTS)).unwrap_or_default(),
        }
    }

    /// A new conversation, or a summary, has no thinking to lose.
    fn handover(&self) -> Money {
        if self.kept_tokens > PREAMBLE_TOKENS { HANDOVER } else { Money::default() }
    }

    fn rates(&self, seat: &Seat<'_>) -> Rates {
        let (model, ttl) = (seat.known.model, self.question.cache_ttl);
        Rates {
            request: model.cost(Tokens::typical(self.tokens.saturating_add(GROWTH_TOKENS)), ttl),
            rewrite: model.rewrite_price(self.tokens, ttl),
        }
    }

    fn uncached(&self, seat: &Seat<'_>, effort: Option<Effort>) -> u64 {
        self.tokens - seat.cached_for(effort).min(self.kept_tokens)
    }

    /// Later work is taken to be substantial, since such turns make most of a session's requests.
    fn later_efforts(&self, seat: &Seat<'_>) -> impl Iterator<Item = Option<Effort>> + use<'a> {
        Job::of_size(Tier::T2).efforts(seat, self.question.pinned_effort)
    }

    fn later(&self, seat: &Seat<'_>, rates: Rates, effort: Option<Effort>) -> Later {
        let (evidence, effort, requests) = (seat.evidence, seat.sent(effort), self.question.later_requests.into());
        let work = rates.request.scaled(evidence.work(effort, Tier::T2)).times(requests);
        let failures = self.question.failure_cost.scaled(evidence.failure(effort, Tier::T2)).times(requests);
        Later { requests: work + Money::from(failures.micro_dollars() / REQUESTS_A_TURN), ..Later::default() }
    }

    /// A model loses its cached conversation if this turn runs past the lookback on another. Each request is as likely as
    /// the one before it to be the turn's last.
    fn way_back(&self, seat: &Seat<'_>, rates: Rates, effort: Option<Effort>) -> Money {
        let Question { job, requests, config, .. } = self.question;
        let hundredths =
            job.sizes.by_tier().zip(requests).map(|((_, percent), count)| u64::from(percent) * u64::from(count));
        let requests = (hundredths.sum::<u64>() / 100).max(1);
        let missing = self.uncached(seat, effort);
        let at_stake = (self.tokens - missing).saturating_sub(PREAMBLE_TOKENS);
        let lost = (seat.sat_out.saturating_add(1)..LOOKBACK_REQUESTS).fold(at_stake, |lost, _| lost - lost / requests);
        Money::from(rates.rewrite.times(missing + lost)).scaled(config.switch.return_weight)
    }
}
