//! The one rule of routing: strike the candidates that a constraint forbids, and take the least expected cost.
//!
//! A candidate is a model, an effort, and whether to compact first. `cost` has the terms.

mod cost;
mod explain;
mod job;
mod seat;

use serde::{Deserialize, Serialize};

use self::cost::Priced;
pub(crate) use self::explain::{cap_reason, in_words, too_large};
pub(crate) use self::job::{Job, Purpose};
pub(crate) use self::seat::{Seat, keep_eligible, nearest_eligible, room_in, rungs_of};
use crate::base::catalogue::Known;
use crate::base::{CacheTtl, Catalogue, Choice, Decimal, Effort, Money, Reason, Rung, Tier};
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
    /// The work, raised to its floor.
    pub job: Job,
    /// The eligible models, weakest first, and on each rung the usual one first.
    pub seats: &'a [Seat<'a>],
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

/// The best candidate, with what a caller may want to know of it.
#[derive(Debug)]
pub(crate) struct Plan {
    /// Empty where no model is eligible.
    pub route: Choice,
    /// The id of the route's model, if another one has served its rung so far.
    pub rival: Option<String>,
    /// The weakest model that the constraints leave.
    pub minimum: Rung,
    pub eligible: Vec<Rung>,
    /// Whether only its cache keeps the model that answered last. Like the reasons, it is only for showing.
    pub held: bool,
    /// What it costs to write the conversation to the cache of the route's model.
    pub catch_up: Money,
    /// What a summary is expected to save, if it is worth the detail that it loses.
    pub compaction_saving: Option<Money>,
    pub candidates: Vec<Estimate>,
    pub reasons: Vec<Reason>,
}

impl<'a> Question<'a> {
    /// A new conversation with no floor.
    pub(crate) fn new(config: &'a Config, job: Job, seats: &'a [Seat<'a>]) -> Self {
        Self {
            config,
            job,
            seats,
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

    /// The eligible rungs, and the weakest that the constraints leave.
    pub(crate) fn rungs(&self) -> (Vec<Rung>, Rung) {
        let (eligible, wanted) = (rungs_of(self.seats), self.job.least.model.unwrap_or(Rung::Haiku));
        let minimum = nearest_eligible(&eligible, wanted).unwrap_or(wanted);
        (eligible, minimum)
    }

    /// Makes the plan. Given the `work` as a user would say it, it also lists candidates and reasons.
    pub(crate) fn plan(&self, work: Option<&str>) -> Plan {
        let (eligible, minimum) = self.rungs();
        let all = self.priced(None);
        let unconstrained = all.iter().min_by_key(|it| it.of_work()).map_or(minimum, Priced::rung);
        // A pinned effort leaves the choice of model alone: `max` must not bring a weaker one for being dear.
        let unpinned = self.pinned_effort.map(|_| Self { pinned_effort: None, ..*self }.priced(None));
        let only = unpinned.and_then(|all| Some(self.rank(all, None).first()?.seat.known.id));
        let ranked = self.rank(all, only);
        let best = ranked.first();
        let compacted = self.summary.and_then(|summary| self.rank(self.priced(Some(summary)), only).first().copied());
        let saving = best.zip(compacted).map(|(best, compacted)| best.total.beyond(compacted.total));
        let mut plan = Plan {
            route: best.map(|best| Choice { model: Some(best.rung()), effort: best.effort }).unwrap_or_default(),
            rival: best.filter(|best| best.seat.is_rival).map(|best| best.seat.known.id.to_owned()),
            minimum,
            eligible,
            held: false,
            catch_up: best.map(|best| best.catch_up).unwrap_or_default(),
            compaction_saving: saving.filter(|&saving| saving > LOST_DETAIL),
            candidates: Vec::new(),
            reasons: Vec::new(),
        };
        if let Some(work) = work {
            plan.candidates = estimates(&ranked, plan.compaction_saving.and(compacted.as_ref()));
            self.explain(&mut plan, &ranked, unconstrained, work);
        }
        plan
    }

    /// Strikes what a constraint forbids and, given `only`, every other model. The cheapest comes first. Among equals
    /// that is the weaker model, and then the lower effort.
    fn rank(&self, mut candidates: Vec<Priced<'a>>, only: Option<&str>) -> Vec<Priced<'a>> {
        let weakest = self.job.least.model.min(self.seats.last().map(|seat| seat.known.rung));
        candidates.retain(|it| Some(it.rung()) >= weakest && only.is_none_or(|id| id == it.seat.known.id));
        candidates.sort_by_key(|it| it.total);
        candidates
    }

    /// Whether the job costs less with a fresh builder on `to`, after which the conversation stays on `from`, than with
    /// a move. A builder starts as a summary would leave it.
    pub(crate) fn builder_pays(&self, from: Rung, to: Rung) -> Option<bool> {
        let all = self.priced(None);
        let (stay, go) = (best_on(&all, from)?, best_on(&all, to)?);
        let builder = best_on(&self.priced(Some(Money::default())), to)?;
        Some(builder.of_work() + builder.catch_up + builder.summary + stay.catch_up + stay.later.total() < go.total)
    }

    /// What a move saves on requests, and what it costs in cache writes, the way back included.
    pub(crate) fn compare(&self, from: Rung, to: Rung) -> Option<(Money, Money)> {
        let all = self.priced(None);
        let (stay, go) = (best_on(&all, from)?, best_on(&all, to)?);
        let saving = (stay.work + stay.later.requests).beyond(go.work + go.later.requests);
        Some((saving, go.writes().beyond(stay.writes())))
    }
}

/// The best candidate on a rung, whatever the floor.
fn best_on<'a>(candidates: &[Priced<'a>], rung: Rung) -> Option<Priced<'a>> {
    candidates.iter().filter(|it| it.rung() == rung).min_by_key(|it| it.total).copied()
}

/// The best few candidates, and then the best after a summary, if one pays.
fn estimates(ranked: &[Priced<'_>], compacted: Option<&Priced<'_>>) -> Vec<Estimate> {
    let shown = || ranked.iter().take(SHOWN_CANDIDATES).chain(compacted);
    let least_later = shown().map(|priced| priced.later.total()).min().unwrap_or_default();
    let estimate = |priced: &Priced<'_>| {
        let Known { id, rung, .. } = priced.seat.known;
        let has_rival = ranked.iter().any(|other| other.rung() == rung && other.seat.is_rival);
        Estimate {
            model: rung,
            model_id: has_rival.then(|| id.to_owned()),
            effort: priced.effort,
            compact: priced.summary > Money::default(),
            turn: priced.work + priced.catch_up + priced.summary,
            failure: priced.failure + priced.handover,
            risk: priced.risk,
            later: priced.later.total().beyond(least_later),
            total: priced.total.beyond(least_later),
        }
    };
    shown().map(estimate).collect()
}
