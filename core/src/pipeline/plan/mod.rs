//! The one rule of routing: strike the candidates that a constraint forbids, and take the least expected cost.
//!
//! A candidate is a model, an effort, and whether to compact first. `cost` has the terms.

mod cost;
mod explain;
mod job;
mod seat;

use serde::{Deserialize, Serialize};

use self::cost::{Priced, Pricer};
pub(crate) use self::explain::{cap_reason, in_words, too_large};
pub(crate) use self::job::{Job, Purpose};
pub(crate) use self::seat::{Seat, keep_eligible, nearest_eligible, room_in, rungs_of};
use crate::base::catalogue::Known;
use crate::base::{CacheTtl, Catalogue, Choice, Decimal, Effort, Money, Rung, Tier};
use crate::config::Config;

/// The mean number of requests in real turns of each size.
const REQUESTS: [u32; 4] = [3, 7, 17, 12];
/// What the detail that a summary loses is worth.
const LOST_DETAIL: Money = Money::cents(5);
const SHOWN_CANDIDATES: usize = 3;

/// How many requests a plan expects a turn of this size to take, on this model and effort.
pub fn assumed_requests(catalogue: &Catalogue, known: Known<'_>, effort: Option<Effort>, tier: Tier) -> Decimal {
    let requests = u64::from(REQUESTS[tier.min(Tier::T3) as usize]);
    Decimal::from_millionths(catalogue.evidence(known).work(effort, tier).millionths().saturating_mul(requests))
}

/// All that a plan is made from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Question<'a> {
    pub config: &'a Config,
    pub job: Job,
    /// The eligible models, weakest first, and on each rung the usual one first. Under a pin, that model alone.
    pub seats: &'a [Seat<'a>],
    /// The floor, together with what the job needs.
    pub least: Choice,
    pub pinned_effort: Option<Effort>,
    /// The effort of a turn that has begun, which the host keeps to its end.
    pub effort_in_force: Option<Effort>,
    /// The chance that the work is risky, in percent.
    pub risk_chance: u32,
    pub failure_cost: Money,
    /// How many requests a turn of each size takes.
    pub requests: [u32; 4],
    /// How many more the session is expected to make.
    pub later_requests: u32,
    /// The weakest model for the rest of the session.
    pub afterwards: Rung,
    /// The model that answered last.
    pub running: Option<Rung>,
    pub tokens: u64,
    /// Whether the conversation has just been compacted or cleared.
    pub is_restarted: bool,
    pub cache_ttl: CacheTtl,
    /// What a summary would cost, if the conversation may be compacted.
    pub summary: Option<Money>,
}

/// A candidate for a route, with what it is expected to cost.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Estimate {
    /// The model's rung.
    pub model: Rung,
    /// Its id in the catalogue, where several models on that rung are candidates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_id: Option<String>,
    /// The effort.
    pub effort: Option<Effort>,
    /// Whether a summary replaces the conversation first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub compact: bool,
    /// This turn's bill, with the cache writes and any summary that it takes.
    pub turn: Money,
    /// The chance that the turn fails, times `failure_cost`, and a little for taking over from another model.
    pub failure: Money,
    /// The chance that the work is risky, times the harm of doing it on this model.
    pub risk: Money,
    /// How much more the rest of the session costs than after the best of the listed candidates.
    pub later: Money,
    /// The sum of the four.
    pub total: Money,
}

/// The best candidate, and those that it was chosen from.
#[derive(Debug)]
pub(crate) struct Plan<'a> {
    /// Those that no constraint forbids, the best first.
    allowed: Vec<Priced<'a>>,
    /// The model that the work alone would get, without constraints, risk or caches.
    unconstrained: Rung,
    /// The best candidate after a summary, if that is better still.
    compacted: Option<Priced<'a>>,
    /// The weakest model that the constraints leave.
    pub minimum: Rung,
}

impl<'a> Question<'a> {
    /// A new conversation with no floor.
    pub(crate) fn new(config: &'a Config, job: Job, seats: &'a [Seat<'a>]) -> Self {
        Self {
            config,
            job,
            seats,
            least: job.least,
            pinned_effort: None,
            effort_in_force: None,
            risk_chance: 0,
            failure_cost: Money::dollars(config.failure_cost()),
            requests: REQUESTS,
            later_requests: config.switch.requests,
            afterwards: config.min_model.max(config.code_model).unwrap_or(Rung::Haiku),
            running: None,
            tokens: 0,
            is_restarted: false,
            cache_ttl: CacheTtl::default(),
            summary: None,
        }
    }

    /// Absent where no model is eligible. Among equals the weaker model wins, and then the lower effort.
    pub(crate) fn plan(&self) -> Option<Plan<'a>> {
        let minimum = nearest_eligible(&rungs_of(self.seats), self.least.model.unwrap_or(Rung::Haiku))?;
        let mut allowed = Pricer::new(self, None).all();
        let unconstrained = allowed.iter().min_by_key(|priced| priced.of_work())?.rung();
        // A pinned effort leaves the choice of model alone: `max` must not bring a weaker one for being dear.
        let unpinned = self.pinned_effort.and_then(|_| Self { pinned_effort: None, summary: None, ..*self }.plan());
        let model = unpinned.map(|plan| plan.model().id);
        let is_allowed = |it: &Priced<'_>| it.rung() >= minimum && model.is_none_or(|id| id == it.seat.known.id);
        allowed.retain(is_allowed);
        allowed.sort_by_key(Priced::total);

        let compacted = self.summary.and_then(|summary| {
            let candidates = Pricer::new(self, Some(summary)).all().into_iter();
            let best = candidates.filter(is_allowed).min_by_key(Priced::total)?;
            (best.total() + LOST_DETAIL < allowed.first()?.total()).then_some(best)
        });
        Some(Plan { allowed, unconstrained, compacted, minimum })
    }

    /// Whether the job costs less with a fresh builder on `to`, after which the conversation stays on `from`, than with
    /// a move. A builder starts as a summary would leave it.
    pub(crate) fn builder_pays(&self, from: Rung, to: Rung) -> Option<bool> {
        let best = |summary, rung| {
            Pricer::new(self, summary).all().into_iter().filter(|it| it.rung() == rung).min_by_key(Priced::total)
        };
        let (stay, go, builder) = (best(None, from)?, best(None, to)?, best(Some(Money::default()), to)?);
        Some(builder.of_work() + builder.catch_up + builder.summary + stay.catch_up + stay.later.total() < go.total())
    }

    /// What a move saves on requests, and what it costs in cache writes, the way back included.
    pub(crate) fn compare(&self, from: Rung, to: Rung) -> (Money, Money) {
        let all = Pricer::new(self, None).all();
        let [(stay, stay_writes), (go, go_writes)] = [from, to].map(|rung| {
            let priced = all.iter().find(|priced| priced.rung() == rung);
            priced.map(|it| (it.work + it.later.requests, it.catch_up + it.later.way_back)).unwrap_or_default()
        });
        (stay.beyond(go), go_writes.beyond(stay_writes))
    }
}

impl<'a> Plan<'a> {
    fn best(&self) -> &Priced<'a> {
        &self.allowed[0]
    }

    pub(crate) fn model(&self) -> Known<'a> {
        self.best().seat.known
    }

    /// The id of the chosen model, if another one has served its rung so far.
    pub(crate) fn rival(&self) -> Option<&'a str> {
        self.best().seat.is_rival.then(|| self.model().id)
    }

    pub(crate) fn route(&self) -> Choice {
        Choice { model: Some(self.best().rung()), effort: self.best().effort }
    }

    /// What it costs to write the conversation to the chosen model's cache.
    pub(crate) fn catch_up(&self) -> Money {
        self.best().catch_up
    }

    /// What a summary is expected to save, if it is worth the detail that it loses.
    pub(crate) fn compaction_saving(&self) -> Option<Money> {
        Some(self.best().total().beyond(self.compacted?.total()))
    }

    /// The route and its runners-up, and then the best candidate after a summary, if one pays.
    pub(crate) fn estimates(&self) -> Vec<Estimate> {
        let shown = || self.allowed.iter().take(SHOWN_CANDIDATES).chain(&self.compacted);
        let least_later = shown().map(|priced| priced.later.total()).min().unwrap_or_default();
        let estimate = |priced: &Priced<'_>| {
            let Known { id, rung, .. } = priced.seat.known;
            let has_rival = self.allowed.iter().any(|other| other.rung() == rung && other.seat.known.id != id);
            Estimate {
                model: rung,
                model_id: has_rival.then(|| id.to_owned()),
                effort: priced.effort,
                compact: priced.summary > Money::default(),
                turn: priced.work + priced.catch_up + priced.summary,
                failure: priced.failure + priced.handover,
                risk: priced.risk,
                later: priced.later.total().beyond(least_later),
                total: priced.total().beyond(least_later),
            }
        };
        shown().map(estimate).collect()
    }
}
