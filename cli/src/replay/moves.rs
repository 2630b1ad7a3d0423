//! The prompts that would start on another model than the one that answered them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tierwise::{Decision, RouteRequest, Router, Rung, Timestamp};

use crate::cause::{Cause, excerpt};
use crate::words::{count, day};

const MAX_LISTED: usize = 20;

/// The prompts that move one way.
#[derive(Default, Serialize)]
pub(super) struct Moves {
    /// How many go to each model.
    pub to: BTreeMap<Rung, u64>,
    /// Those that are the hardest to believe, by [`Turn::rank`].
    pub listed: Vec<Moved>,
}

#[derive(Serialize)]
pub(super) struct Moved {
    #[serde(flatten)]
    turn: Turn,
    #[serde(flatten)]
    cause: Cause,
    /// One short line, without secrets or control characters.
    pub prompt: String,
}

/// A prompt's main-thread requests, as recorded and as routed.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Turn {
    pub at: Option<Timestamp>,
    pub ran_on: Rung,
    pub model: Rung,
    /// The model of the last request, which an edit or a failure may have raised.
    pub ends_on: Rung,
    pub requests: u64,
}

impl Turn {
    /// Moves to the weakest or the strongest model come first, and of those the turns that took the most work.
    fn rank(self) -> impl Ord {
        let is_extreme = self.model == if self.model < self.ran_on { Rung::Haiku } else { Rung::Opus };
        Reverse((is_extreme, self.requests, self.at))
    }
}

impl Moves {
    pub(super) fn add(&mut self, turn: Turn, router: &Router, request: &RouteRequest, decision: &Decision) {
        *self.to.entry(turn.model).or_default() += 1;
        let place = self.listed.partition_point(|listed| listed.turn.rank() <= turn.rank());
        if place < MAX_LISTED {
            let cause = Cause::of(router, request, decision);
            self.listed.insert(place, Moved { turn, cause, prompt: excerpt(&request.prompt) });
            self.listed.truncate(MAX_LISTED);
        }
    }

    pub(super) fn withhold_prompts(&mut self) {
        for moved in &mut self.listed {
            moved.prompt.clear();
            moved.cause.words.clear();
        }
    }

    /// Such as "9 prompts would move down: 2 to haiku, 7 to sonnet".
    pub(super) fn heading(&self, direction: &str) -> String {
        let parts: Vec<_> = self.to.iter().map(|(model, prompts)| format!("{prompts} to {model}")).collect();
        let colon = if parts.is_empty() { "" } else { ": " };
        format!("{} would move {direction}{colon}{}", count(self.total(), "prompt"), parts.join(", "))
    }

    pub(super) fn total(&self) -> u64 {
        self.to.values().sum()
    }
}

impl Moved {
    /// All but the prompt.
    pub(super) fn caption(&self) -> String {
        let Turn { at, ran_on, model, ends_on, requests } = self.turn;
        let later = if ends_on == model { String::new() } else { format!(", then {ends_on}") };
        format!("{}, {ran_on} to {model}{later}, {}: {}", day(at), count(requests, "request"), self.cause)
    }
}
