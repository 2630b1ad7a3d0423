//! What each model has cached of a conversation.

use serde::{Deserialize, Serialize};

use crate::base::catalogue::Route;
use crate::base::{CacheTtl, Effort, Rung, Timestamp};

/// The service looks back about 20 content blocks for a cached prefix, and a request adds about three.
pub(crate) const LOOKBACK_REQUESTS: u32 = 7;
/// The system prompt and tools, which stay cached when the conversation does not.
pub(crate) const PREAMBLE_TOKENS: u64 = 20_000;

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
    /// The effort that it was written at, which matters where a change of effort loses the cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    /// How long it lasts, where the model has a lifetime of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u32>,
}

impl Cache {
    /// A cache that has just been used.
    pub const fn new(model: Rung, tokens: u64, at: Option<Timestamp>) -> Self {
        Self { model, tokens, at, requests_since: 0, effort: None, seconds: None }
    }

    /// How many tokens of a conversation of this size a request would find cached.
    pub fn readable(&self, context_tokens: u64, now: Option<Timestamp>, ttl: CacheTtl) -> u64 {
        let lifetime = self.seconds.map_or(ttl.seconds(), u64::from);
        let expired = now.zip(self.at).is_some_and(|(now, at)| now.seconds_since(at) >= lifetime);
        let reach = if self.requests_since < LOOKBACK_REQUESTS { context_tokens } else { PREAMBLE_TOKENS };
        if expired { 0 } else { self.tokens.min(context_tokens).min(reach) }
    }
}

/// What each model has cached of one conversation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Caches(Vec<Cache>);

impl Caches {
    /// Records a request, which went to `ran_on` if the catalogue knows its model, and left this much cached.
    pub(crate) fn record(&mut self, ran_on: Option<Route<'_>>, cached: u64, at: Option<Timestamp>) {
        self.0.retain(|cache| ran_on.is_none_or(|route| route.known.rung != cache.model));
        for cache in &mut self.0 {
            cache.requests_since = cache.requests_since.saturating_add(1);
        }
        self.0.extend(ran_on.map(|Route { known, effort }| Cache {
            effort,
            seconds: known.model.cache_seconds,
            ..Cache::new(known.rung, cached, at)
        }));
    }

    pub(crate) fn forget_conversation(&mut self) {
        for cache in &mut self.0 {
            cache.tokens = cache.tokens.min(PREAMBLE_TOKENS);
        }
    }

    pub(crate) fn readable(&self, model: Rung, context_tokens: u64, now: Option<Timestamp>, ttl: CacheTtl) -> u64 {
        self.of(model).map_or(0, |cache| cache.readable(context_tokens, now, ttl))
    }

    pub(crate) fn largest(&self) -> u64 {
        self.0.iter().map(|cache| cache.tokens).max().unwrap_or_default()
    }

    pub(crate) fn of(&self, model: Rung) -> Option<Cache> {
        self.0.iter().find(|cache| cache.model == model).copied()
    }

    /// Another model now serves the rung, and has nothing of what its predecessor cached.
    pub(crate) fn forget(&mut self, model: Rung) {
        self.0.retain(|cache| cache.model != model);
    }
}
