//! Whether replacing the conversation by a summary would pay.

use crate::base::{CacheTtl, Model, Money, Tokens};

/// A smaller conversation has too little to summarise.
pub(crate) const LEAST_TOKENS: u64 = 60_000;
/// What a conversation comes to afterwards: the system prompt, the summary, and files that are read again.
pub(crate) const COMPACTED_TOKENS: u64 = 45_000;
const SUMMARY_TOKENS: u64 = 5_000;
/// The system prompt and the tools, which the host's own pass over a summary reads too.
const BASE_TOKENS: u64 = 20_000;
const HOSTS_NOTE_TOKENS: u64 = 1_000;
/// The requests that it takes to read those files again.
pub(crate) const CATCH_UP_REQUESTS: u64 = 3;

/// A moment at which a compaction may pay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    Expired,
    NewTask,
    ModelChange,
    Large,
}

impl Occasion {
    /// A summary loses detail, so a small saving is not worth it, and least so in the middle of warm work.
    pub(crate) fn least_saving(self) -> Money {
        let cents: u64 = match self {
            Self::Expired | Self::NewTask => 12,
            Self::ModelChange | Self::Large => 19,
        };
        Money::from(cents * 10_000)
    }

    pub(crate) const fn describe(self) -> &'static str {
        match self {
            Self::Expired => "the cache has expired",
            Self::ModelChange => "the model changes",
            Self::NewTask => "other work begins",
            Self::Large => "the conversation is large",
        }
    }
}

/// A model, and how much of the conversation it has cached.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub model: &'a Model,
    pub cached: u64,
}

/// What a summary costs. `host` is the model of the host's own compaction, if that then runs over another's summary.
pub(crate) fn summary_cost(tokens: u64, ttl: CacheTtl, writer: Reader<'_>, host: Option<&Model>) -> Money {
    let uncached = tokens.saturating_sub(writer.cached);
    let summary = Tokens { input: uncached, cache_read: writer.cached, cache_write: 0, output: SUMMARY_TOKENS };
    let hosts_pass = Tokens { input: BASE_TOKENS + SUMMARY_TOKENS, output: HOSTS_NOTE_TOKENS, ..Tokens::default() };
    writer.model.cost(summary, ttl) + host.map(|model| model.cost(hosts_pass, ttl)).unwrap_or_default()
}

/// What a summary saves over the coming requests to `worker`, after its own cost.
pub(crate) fn saving(tokens: u64, requests: u64, ttl: CacheTtl, summary_cost: Money, worker: Reader<'_>) -> Money {
    let work = |size: u64, cached: u64, requests: u64| {
        let first = Tokens { cache_read: cached, cache_write: size.saturating_sub(cached), ..Tokens::default() };
        worker.model.cost(first, ttl) + worker.model.cost(Tokens::typical(size), ttl).times(requests)
    };
    let compacted = summary_cost + work(COMPACTED_TOKENS, 0, requests + CATCH_UP_REQUESTS);
    work(tokens, worker.cached, requests).beyond(compacted)
}
