//! Rests the judges when they keep timing out, since every prompt that asks them waits for the whole deadline.

use super::Session;
use super::state::JudgeHealth;
use crate::base::{Reason, Rule};
use crate::pipeline::judge::JudgeReplies;

const SILENCES_BEFORE_REST: u8 = 2;
const REST_PROMPTS: u32 = 10;

impl Session<'_> {
    /// Call it once the prompt has been counted.
    pub(crate) fn record_judges(&mut self, replies: &JudgeReplies) {
        let health = &mut self.memory.judges;
        if replies.tier.is_some() || replies.effort.is_some() {
            *health = JudgeHealth::default();
        } else {
            health.silences_in_a_row = health.silences_in_a_row.saturating_add(1);
            health.silent_at = self.memory.prompts;
        }
    }

    /// Why the judges are not asked now, if they are resting. After a rest, one more silence starts another.
    pub(crate) fn judges_resting(&self) -> Option<Reason> {
        let JudgeHealth { silences_in_a_row, silent_at } = self.memory.judges;
        let is_resting =
            silences_in_a_row >= SILENCES_BEFORE_REST && self.memory.prompts.saturating_sub(silent_at) <= REST_PROMPTS;
        is_resting.then(|| Reason::new(Rule::JudgeResting, "the judges have not been answering, so they are not asked"))
    }
}
