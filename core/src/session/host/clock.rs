//! The time, as far as the host has told it.

use serde::{Deserialize, Serialize};

use crate::base::Timestamp;

/// How far the session has got. Where a host gives no time, its prompts stand in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Clock {
    /// The latest time that the host has given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now: Option<Timestamp>,
    /// How many prompts the person has sent.
    pub prompts: u32,
}

impl Clock {
    /// Returns how many seconds have passed since the host last gave the time.
    pub(crate) fn set(&mut self, now: Option<Timestamp>) -> u64 {
        let passed = now.zip(self.now).map_or(0, |(now, before)| now.seconds_since(before));
        self.now = now.or(self.now);
        passed
    }

    pub(crate) const fn count_prompt(&mut self) {
        self.prompts = self.prompts.saturating_add(1);
    }
}
