//! What it costs when the main agent is told to delegate and does the work itself.

use serde::{Deserialize, Serialize};

use crate::base::{CacheTtl, Kind, Model, Money, Rung, Tokens};
use crate::config::Config;
use crate::session::event::Gap;

/// What a subagent's conversation starts with: its system prompt, tools and brief.
const FRESH_CONTEXT: u64 = 15_000;
/// The median turn of real sessions, for hosts that report no usage.
const TYPICAL_REQUESTS: usize = 4;
const TYPICAL_CONTEXT: u64 = 100_000;

/// A delegation that the main agent has been told to make.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DelegationGap {
    model: Rung,
    spent: Money,
    /// What the same requests would have cost in the subagent, and the size of its conversation.
    alternative: Money,
    context: u64,
}

impl DelegationGap {
    pub(crate) fn new(model: Rung) -> Self {
        Self { model, spent: Money::default(), alternative: Money::default(), context: 0 }
    }

    /// Counts a request that the main agent made itself. `growth` is what it added to the conversation.
    pub(crate) fn count(&mut self, config: &Config, main: &Model, tokens: Tokens, growth: u64, ttl: CacheTtl) {
        // The main agent makes its first request whether or not it delegates.
        let is_first = self.context == 0;
        let cache_write = if is_first { FRESH_CONTEXT } else { growth };
        let alone = Tokens { input: 0, cache_read: self.context, cache_write, output: tokens.output };
        if !is_first {
            self.spent += main.cost(tokens, ttl);
        }
        self.alternative +=
            config.catalogue.on(self.model).map(|sub| sub.cost(alone, CacheTtl::FiveMinutes)).unwrap_or_default();
        self.context = alone.context();
    }

    /// The estimate for a turn that has ended. Where the host reported no usage, a typical turn stands in.
    pub(crate) fn estimate(mut self, config: &Config, main: Rung, kind: Kind, ttl: CacheTtl) -> Gap {
        let measured = self.context > 0;
        if !measured && let Some(main) = config.catalogue.on(main) {
            let tokens = Tokens::typical(TYPICAL_CONTEXT);
            for _ in 0..TYPICAL_REQUESTS {
                self.count(config, main, tokens, tokens.cache_write, ttl);
            }
        }
        Gap { kind, model: self.model, missed: self.spent.beyond(self.alternative), measured }
    }
}
