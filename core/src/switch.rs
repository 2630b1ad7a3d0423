//! The last stage: whether a change of model is worth writing the prompt cache again.

use serde::{Deserialize, Serialize};

use crate::{CacheTtl, Config, Money, Reason, Rung, Timestamp, Tokens};

/// The service looks back about 20 content blocks for a cached prefix, and a request adds about two.
const LOOKBACK_REQUESTS: u32 = 10;
/// The system prompt and tools, which stay cached when the conversation does not.
const PREAMBLE_TOKENS: u64 = 20_000;

/// What one model was last seen to have cached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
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

    pub(crate) fn forget_conversation(&mut self) {
        self.tokens = self.tokens.min(PREAMBLE_TOKENS);
    }

    /// How many tokens of a conversation of this size a request would find cached.
    pub fn readable(&self, context_tokens: u64, now: Option<Timestamp>, ttl: CacheTtl) -> u64 {
        let expired = now.zip(self.at).is_some_and(|(now, at)| now.seconds_since(at) >= ttl.seconds());
        let reach = if self.requests_since < LOOKBACK_REQUESTS { context_tokens } else { PREAMBLE_TOKENS };
        if expired { 0 } else { self.tokens.min(context_tokens).min(reach) }
    }
}

/// A change of model that is under consideration.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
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
}

impl SwitchRequest {
    /// A move away from a model that has all of a conversation cached.
    pub fn new(running: Rung, target: Rung, context_tokens: u64) -> Self {
        let cache_ttl = CacheTtl::default();
        Self { running, target, minimum: None, context_tokens, cache_ttl, now: None, caches: None }
    }

    fn cached(&self, model: Rung) -> u64 {
        let Some(caches) = &self.caches else {
            return if model == self.running { self.context_tokens } else { 0 };
        };
        let cache = caches.iter().find(|cache| cache.model == model);
        cache.map_or(0, |cache| cache.readable(self.context_tokens, self.now, self.cache_ttl))
    }
}

/// The outcome of the switch check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Switch {
    /// The model to use.
    pub model: Rung,
    /// Whether the running model stays in place of the target.
    pub held: bool,
    /// What the target would save over the coming requests.
    pub saving: Money,
    /// What the switch would cost in cache writes, the way back included.
    pub rewrite: Money,
    /// Why.
    pub reasons: Vec<Reason>,
}

/// Switches when the running model is too weak, or when the saving exceeds the rewrite. Otherwise it holds.
pub fn switch_check(config: &Config, request: &SwitchRequest) -> Switch {
    let SwitchRequest { running, target, context_tokens: context, cache_ttl, .. } = *request;
    let cost = |rung, tokens| config.catalogue.on(rung).map(|model| model.cost(tokens, cache_ttl)).unwrap_or_default();
    let write = |rung, tokens: u64| {
        let warm = Tokens { cache_read: context, ..Tokens::default() };
        cost(rung, Tokens { cache_read: context - tokens, cache_write: tokens, ..warm }).beyond(cost(rung, warm))
    };
    let catch_up = |rung| write(rung, context - request.cached(rung));
    let way_back = config.switch.return_weight.times(write(running, request.cached(running)).micro_dollars());

    let per_request = cost(running, Tokens::typical(context)).beyond(cost(target, Tokens::typical(context)));
    let saving = per_request.times(config.switch.requests.into());
    let rewrite = (catch_up(target) + way_back.into()).beyond(catch_up(running));

    let forced = running < request.minimum.unwrap_or(target);
    let held = running != target && !forced && rewrite > Money::default() && saving <= rewrite;
    let reason = if running == target {
        Reason::new("switch.stay", format!("{running} is already running"))
    } else if forced {
        Reason::new("switch.forced", format!("{running} is too weak for this, whatever the switch costs"))
    } else if held {
        Reason::new("switch.hold", format!("held on {running}: {target} would save {saving} and rewrite {rewrite}"))
    } else {
        Reason::new("switch.worth_it", format!("leaving {running} saves {saving} and rewrites {rewrite}"))
    };
    Switch { model: if held { running } else { target }, held, saving, rewrite, reasons: vec![reason] }
}
