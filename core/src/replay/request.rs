//! One recorded model request, and its price.

use crate::{CacheTtl, Model, Money, Timestamp, Tokens};

/// A model request as it was recorded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedRequest {
    /// Its tokens.
    pub tokens: Tokens,
    /// The part of its cache write that lasts an hour. The rest lasts five minutes.
    pub cache_write_1h: u64,
    /// When it was answered. Without a time, caches count as warm.
    pub at: Option<Timestamp>,
    /// For a second record of a request, the output that the first had. Only output beyond that costs anything.
    pub counted_output: Option<u64>,
}

impl RecordedRequest {
    /// A request that has only its tokens.
    pub fn new(tokens: Tokens) -> Self {
        Self { tokens, ..Self::default() }
    }

    /// What it costs at a model's list prices.
    pub fn cost(&self, model: &Model) -> Money {
        let short = |tokens| model.cost(tokens, CacheTtl::FiveMinutes);
        if let Some(output) = self.counted_output {
            return short(self.tokens).beyond(short(Tokens { output, ..self.tokens }));
        }
        // The rest of the context stays in, since the size of the whole request picks the prices.
        let cache_write = self.cache_write_1h.min(self.tokens.cache_write);
        let long = Tokens { cache_write, cache_read: self.tokens.context() - cache_write, ..Tokens::default() };
        (short(self.tokens) + model.cost(long, CacheTtl::OneHour)).beyond(short(long))
    }

    /// The size of the prefix that it leaves in the cache.
    pub(super) const fn cached(&self) -> u64 {
        self.tokens.cache_read.saturating_add(self.tokens.cache_write)
    }

    /// The lifetime of most of what it wrote, if it wrote anything.
    pub(super) fn cache_ttl(&self) -> Option<CacheTtl> {
        let is_long = self.cache_write_1h > self.tokens.cache_write / 2;
        (self.tokens.cache_write > 0).then_some(if is_long { CacheTtl::OneHour } else { CacheTtl::FiveMinutes })
    }

    /// The same request, had it found this much of its prefix in the cache.
    pub(super) fn reading(&self, cache_read: u64, ttl: CacheTtl) -> Self {
        if cache_read == self.tokens.cache_read {
            return *self;
        }
        let cache_write = self.cached().saturating_sub(cache_read);
        let cache_write_1h = if ttl == CacheTtl::OneHour { cache_write } else { 0 };
        Self { tokens: Tokens { cache_read, cache_write, ..self.tokens }, cache_write_1h, ..*self }
    }
}
