//! Notices a turn that was told to delegate and did not, and estimates what that cost.

use serde::{Deserialize, Serialize};

use super::Tracker;
use crate::event::Gap;
use crate::{Action, CacheTtl, Config, Model, Money, Rung, Tokens};

/// What a subagent's conversation starts with: its system prompt, tools and brief.
const FRESH_CONTEXT: u64 = 15_000;
/// The median turn of real sessions, for hosts that report no usage.
const TYPICAL_REQUESTS: usize = 4;
const TYPICAL_CONTEXT: u64 = 100_000;

/// A delegation that the main agent has been told to make.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Offer {
    model: Rung,
    spent: Money,
    /// What the same requests would have cost in the subagent, and the size of its conversation.
    alternative: Money,
    context: u64,
}

impl Offer {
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
}

impl Tracker<'_> {
    pub(super) fn log_gap(&mut self) {
        let main = self.config.catalogue.on(self.memory.main_model(self.config).unwrap_or(Rung::Opus));
        let Some(turn) = &mut self.memory.turn else { return };
        let Some(mut offer) = turn.progress.offer.take() else { return };
        let measured = offer.context > 0;
        if let Some(main) = main.filter(|_| !measured) {
            let tokens = Tokens::typical(TYPICAL_CONTEXT);
            for _ in 0..TYPICAL_REQUESTS {
                offer.count(self.config, main, tokens, tokens.cache_write, self.memory.session.cache_ttl);
            }
        }
        let missed = offer.spent.beyond(offer.alternative);
        self.actions.push(Action::Gap(Gap { kind: turn.kind, model: offer.model, missed, measured }));
    }
}
