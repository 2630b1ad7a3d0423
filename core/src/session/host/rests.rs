//! Leaves a model alone for a while after it has failed.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use crate::base::{Reason, Rule, Rung, Timestamp};
use crate::session::event::Failure;

const MINUTE: u64 = 60;
/// Each failure in a row doubles the rest, this many times at most.
const MAX_DOUBLINGS: u8 = 4;
/// The length of a rest where the host gives no time.
const REST_PROMPTS: u32 = 5;

/// The models that have failed, and have not answered since.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rests<Model: Ord>(BTreeMap<Model, Rest>);

impl<Model: Ord> Default for Rests<Model> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Rest {
    until: Option<Timestamp>,
    /// The number of the prompt that ends it, for a host that gives no time.
    until_prompt: u32,
    failures_in_a_row: u8,
}

impl Rest {
    fn is_running(&self, clock: Clock) -> bool {
        match clock.now.zip(self.until) {
            Some((now, until)) => until.seconds_since(now) > 0,
            None => clock.prompts < self.until_prompt,
        }
    }
}

impl<Model: Ord> Rests<Model> {
    /// Starts a rest, and returns whether the model had been working until now.
    pub(crate) fn start(&mut self, model: Model, failure: &Failure, clock: Clock) -> bool {
        // Requests that ran side by side fail together, and count once.
        let failures = |rest: &Rest| rest.failures_in_a_row.saturating_add(u8::from(!rest.is_running(clock)));
        let failures_in_a_row = self.0.get(&model).map_or(0, failures).max(1);
        let seconds = rest_seconds(failure) << (failures_in_a_row - 1).min(MAX_DOUBLINGS);
        let until = clock.now.map(|now| Timestamp(now.0.saturating_add(seconds)));
        let until_prompt = clock.prompts.saturating_add(REST_PROMPTS);
        self.0.insert(model, Rest { until, until_prompt, failures_in_a_row }).is_none()
    }

    pub(crate) fn end<Name: Ord + ?Sized>(&mut self, model: &Name)
    where
        Model: Borrow<Name>,
    {
        self.0.remove(model);
    }

    pub(crate) fn end_all(&mut self) {
        self.0.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn is_resting<Name: Ord + ?Sized>(&self, model: &Name, clock: Clock) -> bool
    where
        Model: Borrow<Name>,
    {
        self.0.get(model).is_some_and(|rest| rest.is_running(clock))
    }
}

impl Rests<Rung> {
    /// Whether the model has failed, even if its rest is over.
    pub(crate) fn has_failed(&self, model: Rung) -> bool {
        self.0.contains_key(&model)
    }

    /// Says which models a route avoids, and to which it goes back.
    pub(crate) fn explain(&self, routed: Option<Rung>, clock: Clock) -> impl Iterator<Item = Reason> {
        self.0.iter().filter_map(move |(&model, rest)| match (rest.is_running(clock), routed == Some(model)) {
            (true, false) => Some(Reason::new(Rule::FallbackRest, format!("{model} rests after a failure"))),
            (false, true) => Some(Reason::new(Rule::FallbackOver, format!("{model} has rested, and is tried again"))),
            _ => None,
        })
    }
}

/// No access, or no such model, does not mend itself.
pub(crate) const fn is_rejection(failure: &Failure) -> bool {
    matches!(failure.status, Some(400 | 403 | 404))
}

fn rest_seconds(failure: &Failure) -> u64 {
    if is_rejection(failure) {
        60 * MINUTE
    } else if failure.refused || failure.status == Some(429) {
        5 * MINUTE
    } else {
        MINUTE
    }
}
