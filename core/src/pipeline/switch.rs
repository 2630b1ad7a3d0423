//! A view of the plan: whether a change of model is worth writing the prompt cache again.

use serde::{Deserialize, Serialize};

pub use super::cache::Cache;
use super::plan::{Job, Question, Seat};
use crate::base::{CacheTtl, Effort, Money, Reason, Rule, Rung, Tier, Timestamp};
use crate::config::Config;

/// A change of model that is under consideration.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SwitchRequest {
    /// The model that is running.
    pub running: Rung,
    /// The model that the prompt would go to.
    pub target: Rung,
    /// The weakest model allowed. Absent means the target.
    pub minimum: Option<Rung>,
    /// The size of the conversation.
    #[serde(default)]
    pub context_tokens: u64,
    /// The cache's lifetime.
    #[serde(default)]
    pub cache_ttl: CacheTtl,
    /// The time.
    pub now: Option<Timestamp>,
    /// What each model has cached. Absent means that the running model has the whole conversation.
    pub caches: Option<Vec<Cache>>,
    /// How many requests this prompt's work should take. Absent means as many as `switch.requests`.
    pub requests: Option<u32>,
    /// The weakest model that the work after this prompt will need. Absent means the running one.
    pub afterwards: Option<Rung>,
}

impl SwitchRequest {
    /// A move away from a model that has all of a conversation cached.
    pub fn new(running: Rung, target: Rung, context_tokens: u64) -> Self {
        let cache_ttl = CacheTtl::default();
        Self {
            running,
            target,
            minimum: None,
            context_tokens,
            cache_ttl,
            now: None,
            caches: None,
            requests: None,
            afterwards: None,
        }
    }

    fn cache(&self, model: Rung) -> Option<Cache> {
        match &self.caches {
            Some(caches) => caches.iter().find(|cache| cache.model == model).copied(),
            None => (model == self.running).then(|| Cache::new(model, self.context_tokens, None)),
        }
    }
}

/// The outcome of the switch check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Switch {
    /// The model to use.
    pub model: Rung,
    /// Whether the running model stays in place of the target.
    pub held: bool,
    /// Whether the running model is too weak to stay, whatever the switch costs.
    #[serde(default)]
    pub forced: bool,
    /// What the target would save on the coming requests.
    pub saving: Money,
    /// What the switch would cost in cache writes, the way back included.
    pub rewrite: Money,
    /// Why.
    pub reasons: Vec<Reason>,
}

/// Switches when the running model is too weak, or when the saving exceeds the rewrite. Otherwise it holds.
///
/// It knows nothing of the work, so it weighs money alone, with both models at `high` effort.
pub fn switch_check(config: &Config, request: &SwitchRequest) -> Switch {
    let SwitchRequest { running, target, context_tokens, cache_ttl, now, .. } = *request;
    let afterwards = request.afterwards.unwrap_or(running);
    let seats = [running, target, afterwards].into_iter().filter_map(|rung| {
        let seat = Seat::new(&config.catalogue, config.catalogue.bound_to(rung)?);
        Some(seat.with_cache(request.cache(rung), context_tokens, now, cache_ttl))
    });
    let seats: Vec<_> = seats.collect();
    let question = Question {
        pinned_effort: Some(Effort::High),
        failure_cost: Money::default(),
        requests: [request.requests.unwrap_or(config.switch.requests); 4],
        afterwards,
        tokens: context_tokens,
        cache_ttl,
        ..Question::new(config, Job::of_size(Tier::T2), &seats)
    };
    let (saving, rewrite) = question.compare(running, target).unwrap_or_default();

    let forced = running != target && running < request.minimum.unwrap_or(target);
    let held = running != target && !forced && saving <= rewrite;
    let reason = if running == target {
        Reason::new(Rule::SwitchStay, format!("{running} is already running"))
    } else if forced {
        Reason::new(Rule::SwitchForced, format!("{running} is too weak for this, whatever the switch costs"))
    } else if held {
        Reason::new(Rule::SwitchHold, format!("held on {running}: {target} would save {saving} and rewrite {rewrite}"))
    } else {
        Reason::new(Rule::SwitchWorthIt, format!("leaving {running} saves {saving} and rewrites {rewrite}"))
    };
    Switch { model: if held { running } else { target }, held, forced, saving, rewrite, reasons: vec![reason] }
}
