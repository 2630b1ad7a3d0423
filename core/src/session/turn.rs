//! The latest prompt, its route, and what has happened since.

use serde::{Deserialize, Serialize};

use super::gap::DelegationGap;
use super::stored::is_default;
use crate::base::{Choice, Effort, Kind, Rung, Tier};
use crate::pipeline::optimize::nearest_eligible;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub tier: Tier,
    pub kind: Kind,
    pub sure: bool,
    /// The route, whether or not the host can apply it. Once the turn is stored, only the methods below change it.
    pub route: Choice,
    /// The model before the switch check.
    pub wanted: Option<Rung>,
    /// For a held turn that has made no request yet, the route that it would have without the hold.
    #[serde(default, skip_serializing_if = "is_default")]
    pub without_hold: Option<Choice>,
    pub minimum: Rung,
    pub eligible: Vec<Rung>,
    /// The model that is making the tool calls. A raised route is not that until a request has used it.
    pub running_model: Option<Rung>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Progress,
}

/// What has happened since the person last wrote.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    pub edited: bool,
    pub reviewed: bool,
    /// Whether the user has been told where the latest edits stand.
    pub reported: bool,
    /// How often a stop has been turned into more work.
    pub continuations: u8,
    pub gap: Option<DelegationGap>,
    /// The route's model when the last request was answered.
    #[serde(skip_serializing_if = "is_default")]
    last_routed: Option<Rung>,
    /// Whether the host ran that request on another model than the route's.
    #[serde(skip_serializing_if = "is_default")]
    pub is_off_route: bool,
}

impl Turn {
    /// Moves the rest of the turn up to this model, or the nearest eligible one. Under a pin only the minimum moves.
    pub(crate) fn raise_model(&mut self, model: Rung, is_pinned: bool) {
        let Some(model) = nearest_eligible(&self.eligible, model) else { return };
        self.minimum = self.minimum.max(model);
        if !is_pinned {
            self.route.model = self.route.model.max(Some(model));
            self.wanted = self.wanted.max(Some(model));
        }
    }

    /// Raises the effort, if the model takes one.
    pub(crate) fn raise_effort(&mut self, least: Option<Effort>) {
        if self.route.effort.is_some() {
            self.route.effort = self.route.effort.max(least);
        }
    }

    /// Hands the rest of the turn to a stronger model, which starts at its own effort.
    pub(crate) const fn hand_over(&mut self, model: Rung, effort: Option<Effort>) {
        self.route = Choice { model: Some(model), effort };
        self.wanted = Some(model);
        self.minimum = model;
    }

    /// Moves the rest of the turn to the nearest of the models that still work.
    pub(crate) fn fall_back(&mut self, eligible: Vec<Rung>) {
        self.eligible = eligible;
        self.without_hold = None;
        if self.route.model.is_some_and(|model| !self.eligible.contains(&model)) {
            self.route.model = nearest_eligible(&self.eligible, self.wanted.unwrap_or(self.minimum));
        }
    }

    /// Moves the rest of the turn to this model, up or down.
    pub(crate) const fn go_to(&mut self, model: Rung) {
        self.route.model = Some(model);
        self.wanted = Some(model);
    }

    /// Compares the model that answered a request with the route, which may have moved since the request was sent.
    /// When the host first leaves the route, it returns the model that should have run.
    pub(crate) fn compare_with_route(&mut self, answered: Option<Rung>) -> Option<Rung> {
        let now = self.route.model;
        let earlier = self.progress.last_routed.or(self.running_model).or(now);
        let is_off_route = answered < earlier.min(now) || answered > earlier.max(now);
        let is_news = is_off_route && !self.progress.is_off_route;
        self.progress.is_off_route = is_off_route;
        self.progress.last_routed = now;
        if is_news { earlier } else { None }
    }

    /// The main agent has been told to delegate to this model.
    pub(crate) fn expect_delegation(&mut self, model: Rung) {
        self.progress.gap = Some(DelegationGap::new(model));
    }

    /// Keeps the route, but no longer makes a prompt that carries on start above this model.
    pub(crate) fn relax_to(&mut self, model: Rung) {
        self.minimum = self.minimum.min(model);
        self.wanted = self.wanted.min(Some(model));
    }

    /// The cache that held a model is gone, so a turn that has not begun takes the route that it wanted.
    pub(crate) fn release_hold(&mut self) {
        if let Some(route) = self.without_hold.take().filter(|route| route.model == self.wanted) {
            self.route = route;
        }
    }

    pub(crate) fn follow_pins(&mut self, pins: Choice) {
        self.without_hold = None;
        self.route.model = pins.model.or(self.route.model);
        if self.route.effort.is_some() {
            self.route.effort = pins.effort.or(self.route.effort);
        }
    }
}
