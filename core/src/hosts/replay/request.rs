//! One recorded model request, and its price.

use crate::base::{CacheTtl, Decimal, Effort, Model, Money, Timestamp, Tokens};

/// What inference in the United States alone multiplies every price by.
const US_ONLY: Decimal = Decimal::from_millionths(1_100_000);

/// A model request as it was recorded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RecordedRequest {
    /// Its tokens.
    pub tokens: Tokens,
    /// The part of its cache write that lasts an hour. The rest lasts five minutes.
    pub cache_write_1h: u64,
    /// When it was answered. Without a time, caches count as warm.
    pub at: Option<Timestamp>,
    /// For a second record of a request, the output that the first had. Only output beyond that costs anything.
    pub counted_output: Option<u64>,
    /// The effort that it ran at. Absent means its model's default.
    pub effort: Option<Effort>,
    /// Whether it ran in fast mode.
    pub is_fast: bool,
    /// Whether it had to run in the United States.
    pub is_us_only: bool,
}

impl From<Tokens> for RecordedRequest {
    fn from(tokens: Tokens) -> Self {
        Self { tokens, ..Self::default() }
    }
}

impl RecordedRequest {
    /// What it costs at a model's list prices, with any surcharge.
    pub fn cost(&self, model: &Model) -> Money {
        let mut cost = self.standard_cost(model).micro_dollars();
        if self.is_fast
            && let Some(multiplier) = model.fast_multiplier
        {
            cost = multiplier.times(cost);
        }
        if self.is_us_only {
            cost = US_ONLY.times(cost);
        }
        cost.into()
    }

    fn standard_cost(&self, model: &Model) -> Money {
        let short = |tokens| model.cost(tokens, CacheTtl::FiveMinutes);
        if let Some(output) = self.counted_output {
            return short(self.tokens).beyond(short(Tokens { output, ..self.tokens }));
        }
        // The rest of the context stays in, since the size of the whole request picks the prices.
        let cache_write = self.cache_write_1h.min(self.tokens.cache_write);
        let long = Tokens { cache_write, cache_read: self.tokens.context() - cache_write, ..Tokens::default() };
        (short(self.tokens) + model.cost(long, CacheTtl::OneHour)).beyond(short(long))
    }

    /// The same text sent to another model, as that model counts it, at standard speed.
    pub(super) fn moved(&self, from: &Model, to: &Model) -> Self {
        let recount = |count: u64| count.saturating_mul(density(to)) / density(from);
        let tokens = Tokens {
            input: recount(self.tokens.input),
            cache_read: recount(self.tokens.cache_read),
            cache_write: recount(self.tokens.cache_write),
            output: recount(self.tokens.output),
        };
        let cache_write_1h = recount(self.cache_write_1h);
        Self { tokens, cache_write_1h, counted_output: self.counted_output.map(recount), is_fast: false, ..*self }
    }

    /// The size of its conversation on one scale, whichever model counted it.
    pub(super) const fn text_size(&self, ran_on: &Model) -> u64 {
        self.tokens.context().saturating_mul(100) / density(ran_on)
    }

    /// The lifetime of most of what it wrote, if it wrote anything.
    pub(super) fn cache_ttl(&self) -> Option<CacheTtl> {
        let is_long = self.cache_write_1h > self.tokens.cache_write / 2;
        (self.tokens.cache_write > 0).then_some(if is_long { CacheTtl::OneHour } else { CacheTtl::FiveMinutes })
    }

    /// The same request in a conversation of at most this size. The oldest tokens go first.
    pub(super) fn shortened_to(&self, context: u64) -> Self {
        let input = self.tokens.input.min(context);
        let cache_write = self.tokens.cache_write.min(context - input);
        let cache_read = self.tokens.cache_read.min(context - input - cache_write);
        Self { tokens: Tokens { input, cache_read, cache_write, ..self.tokens }, ..*self }
    }

    /// The same request, had it found this much of its prefix in the cache.
    pub(super) fn reading(&self, cache_read: u64, ttl: CacheTtl) -> Self {
        if cache_read == self.tokens.cache_read {
            return *self;
        }
        let cache_write = self.tokens.cached().saturating_sub(cache_read);
        let cache_write_1h = if ttl == CacheTtl::OneHour { cache_write } else { 0 };
        Self { tokens: Tokens { cache_read, cache_write, ..self.tokens }, cache_write_1h, ..*self }
    }
}

/// How many tokens a model makes of a text for which the older tokenizer makes 100.
const fn density(model: &Model) -> u64 {
    if model.older_tokenizer { 100 } else { 130 }
}
