//! Rests the judges when they keep timing out, since every prompt that asks them waits for the whole deadline.

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use crate::pipeline::judge::JudgeReplies;

const SILENCES_BEFORE_REST: u8 = 2;
const REST_PROMPTS: u32 = 10;

/// Whether the judges have been answering.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct JudgeHealth {
    silences_in_a_row: u8,
    /// The number of the last prompt that they left unanswered.
    silent_at: u32,
}

impl JudgeHealth {
    /// Call it once the prompt has been counted.
    pub(crate) fn record(&mut self, replies: &JudgeReplies, clock: Clock) {
        if replies.tier.is_some() || replies.effort.is_some() {
            *self = Self::default();
        } else {
            self.silences_in_a_row = self.silences_in_a_row.saturating_add(1);
            self.silent_at = clock.prompts;
        }
    }

    /// After a rest, one more silence starts another.
    pub(crate) const fn is_resting(self, clock: Clock) -> bool {
        self.silences_in_a_row >= SILENCES_BEFORE_REST && clock.prompts.saturating_sub(self.silent_at) <= REST_PROMPTS
    }
}
