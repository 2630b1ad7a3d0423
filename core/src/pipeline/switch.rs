//! The sixth stage: whether a change of model is worth writing the prompt cache again.

use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::base::{CacheTtl, Model, Money, Reason, Rule, Rung, Tier, Timestamp, Tokens};
use crate::config::Config;

/// The service looks back about 20 content blocks for a cached prefix, and a request adds about three.
const LOOKBACK_REQUESTS: u32 = 7;
/// The system prompt and tools, which stay cached when the conversation does not.
const PREAMBLE_TOKENS: u64 = 20_000;

/// What one model was last seen to have cached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Cache {
    /// The model.
    pub model: Rung,
    /// The size of the cached prefix.
    pub tokens: u64,
    /// When it was last used. Without a time it counts as warm.
    pub at: Option<Timestamp>,
    /// How many requests have gone to other models since.
    #[serde(default)]
    pub requests_since: u32,
}

impl Cache {
    /// A cache that has just been used.
    pub const fn new(model: Rung, tokens: u64, at: Option<Timestamp>) -> Self {
        Self { model, tokens, at, requests_since: 0 }
    }

    /// How many tokens of a conversation of this size a request would find cached.
    pub fn readable(&self, context_tokens: u64, now: Option<Timestamp>, ttl: CacheTtl) -> u64 {
        let expired = now.zip(self.at).is_some_and(|(now, at)| now.seconds_since(at) >= ttl.seconds());
        let reach = if self.requests_since < LOOKBACK_REQUESTS { context_tokens } else { PREAMBLE_TOKENS };
        if expired { 0 } else { self.tokens.min(context_tokens).min(reach) }
    }
}

/// What each model has cached of one conversation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Caches(Vec<Cache>);

impl Caches {
    /// Records a request, which went to `model` if the catalogue knows it.
    pub(crate) fn record(&mut self, model: Option<Rung>, tokens: Tokens, at: Option<Timestamp>) {
        self.0.retain(|cache| Some(cache.model) != model);
        for cache in &mut self.0 {
            cache.requests_since = cache.requests_since.saturating_add(1);
        }
        let cached = tokens.cache_read.saturating_add(tokens.cache_write);
        self.0.extend(model.map(|model| Cache::new(model, cached, at)));
    }

    pub(crate) fn forget_conversation(&mut self) {
        for cache in &mut self.0 {
            cache.tokens = cache.tokens.min(PREAMBLE_TOKENS);
        }
    }

    pub(crate) fn readable(&self, model: Rung, context_tokens: u64, now: Option<Timestamp>, ttl: CacheTtl) -> u64 {
        let cache = self.0.iter().find(|cache| cache.model == model);
        cache.map_or(0, |cache| cache.readable(context_tokens, now, ttl))
    }

    pub(crate) fn largest(&self) -> u64 {
        self.0.iter().map(|cache| cache.tokens).max().unwrap_or_default()
    }

    pub(crate) fn to_vec(&self) -> Vec<Cache> {
        self.0.clone()
    }
}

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
pub fn switch_check(config: &Config, request: &SwitchRequest) -> Switch {
    let SwitchRequest { running, target, .. } = *request;
    let outlook = Outlook::new(config, request);
    let stay = outlook.cost_on(running);
    let go = outlook.cost_on(target);
    let saving = stay.requests.beyond(go.requests);
    let rewrite = go.writes.beyond(stay.writes);

    let forced = running != target && running < request.minimum.unwrap_or(target);
    let held = running != target && !forced && stay.total() < go.total();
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

/// How many requests such work takes: the means of real sessions.
pub(crate) fn expected_requests(verdict: &Verdict) -> u32 {
    match (verdict.tier, verdict.kind.is_talk()) {
        (Tier::T0, true) => 2,
        (Tier::T0, false) | (_, true) => 4,
        (Tier::T1, false) => 8,
        (_, false) => 18,
    }
}

/// What the coming requests would cost, and the cache writes that it takes to make them.
#[derive(Debug, Clone, Copy)]
struct Cost {
    requests: Money,
    writes: Money,
}

impl Cost {
    fn total(self) -> Money {
        self.requests + self.writes
    }
}

/// Prices this prompt's work on one model, followed by the work after it on whichever is then cheapest.
struct Outlook<'a> {
    config: &'a Config,
    request: &'a SwitchRequest,
    /// The model on each rung, looked up once.
    models: [Option<&'a Model>; Rung::ALL.len()],
}

impl<'a> Outlook<'a> {
    fn new(config: &'a Config, request: &'a SwitchRequest) -> Self {
        Self { config, request, models: std::array::from_fn(|index| config.catalogue.on(Rung::ALL[index])) }
    }

    fn cost_on(&self, model: Rung) -> Cost {
        let SwitchRequest { running, afterwards, .. } = *self.request;
        let afterwards = afterwards.unwrap_or(running);
        let candidates = [afterwards, running, model].into_iter().filter(|&next| next >= afterwards);
        let later = candidates.map(|next| self.later_cost(model, next)).min_by_key(|cost| cost.total());
        let later = later.unwrap_or_else(|| self.later_cost(model, afterwards));
        // The session may well end before that work comes.
        let weighted = |money: Money| Money::from(self.config.switch.return_weight.times(money.micro_dollars()));
        Cost {
            requests: self.request_cost(model).times(self.requests().into()) + weighted(later.requests),
            writes: self.write_cost(model, self.uncached(model)) + weighted(later.writes),
        }
    }

    /// The work after this prompt on `next`, given that this prompt's ran on `model`.
    fn later_cost(&self, model: Rung, next: Rung) -> Cost {
        let requests = self.request_cost(next).times(self.config.switch.requests.into());
        if next == model {
            return Cost { requests, writes: Money::default() };
        }
        let missing = self.uncached(next);
        let at_stake = self.request.context_tokens.saturating_sub(missing).saturating_sub(PREAMBLE_TOKENS);
        Cost { requests, writes: self.write_cost(next, missing + self.expected_loss(next, at_stake)) }
    }

    /// A model loses its cached conversation if the work runs past the lookback. Each request is as likely as the
    /// one before it to be the last.
    fn expected_loss(&self, model: Rung, tokens: u64) -> u64 {
        let sat_out = self.request.cache(model).map_or(LOOKBACK_REQUESTS, |cache| cache.requests_since);
        let requests = u64::from(self.requests().max(1));
        (sat_out.saturating_add(1)..LOOKBACK_REQUESTS).fold(tokens, |loss, _| loss - loss / requests)
    }

    fn requests(&self) -> u32 {
        self.request.requests.unwrap_or(self.config.switch.requests)
    }

    fn uncached(&self, model: Rung) -> u64 {
        let SwitchRequest { context_tokens, now, cache_ttl, .. } = *self.request;
        context_tokens - self.request.cache(model).map_or(0, |cache| cache.readable(context_tokens, now, cache_ttl))
    }

    fn request_cost(&self, model: Rung) -> Money {
        let SwitchRequest { context_tokens, cache_ttl, .. } = *self.request;
        self.price(model, |model| model.cost(Tokens::typical(context_tokens), cache_ttl))
    }

    fn write_cost(&self, model: Rung, tokens: u64) -> Money {
        let SwitchRequest { context_tokens, cache_ttl, .. } = *self.request;
        self.price(model, |model| model.rewrite_cost(context_tokens, tokens, cache_ttl))
    }

    fn price(&self, model: Rung, cost: impl FnOnce(&Model) -> Money) -> Money {
        self.models[model as usize].map(cost).unwrap_or_default()
    }
}

/// The cheapest of the target and the other models that may take the work, all writes included.
pub(crate) fn cheapest_target(config: &Config, request: &SwitchRequest, others: impl Iterator<Item = Rung>) -> Rung {
    let outlook = Outlook::new(config, request);
    let candidates = [request.target].into_iter().chain(others.filter(|&rung| rung != request.running));
    candidates.min_by_key(|&rung| outlook.cost_on(rung).total()).unwrap_or(request.target)
}
