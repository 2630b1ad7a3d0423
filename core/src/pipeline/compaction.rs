//! What it takes to replace the conversation by a summary.

use super::cache::PREAMBLE_TOKENS;
use crate::base::{CacheTtl, Model, Money, Tokens};

/// A smaller conversation has too little to summarise, or for a fresh builder to leave behind.
pub(crate) const LEAST_TOKENS: u64 = 60_000;
/// What a conversation comes to afterwards: the system prompt, the summary, and files that are read again.
pub(crate) const COMPACTED_TOKENS: u64 = 45_000;
const SUMMARY_TOKENS: u64 = 5_000;
const HOSTS_NOTE_TOKENS: u64 = 1_000;
/// The requests that it takes to read those files again.
pub(crate) const CATCH_UP_REQUESTS: u64 = 3;

/// What a summary costs from a writer that has so much cached. `host` is the model of the host's own compaction, if that
/// then runs over another's summary.
pub(crate) fn summary_cost(tokens: u64, cached: u64, ttl: CacheTtl, writer: &Model, host: Option<&Model>) -> Money {
    let summary =
        Tokens { input: tokens.saturating_sub(cached), cache_read: cached, cache_write: 0, output: SUMMARY_TOKENS };
    let hosts_pass = Tokens { input: PREAMBLE_TOKENS + SUMMARY_TOKENS, output: HOSTS_NOTE_TOKENS, ..Tokens::default() };
    writer.cost(summary, ttl) + host.map(|model| model.cost(hosts_pass, ttl)).unwrap_or_default()
}
