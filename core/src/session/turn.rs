//! The latest prompt, its route, and what has happened since.

use serde::{Deserialize, Serialize};

use super::gap::DelegationGap;
use super::stored::is_default;
use crate::base::{Choice, Effort, Kind, Rung, Tier};
use crate::pipeline::floor::Floor;
use crate::pipeline::plan::{Job, nearest_eligible};
use crate::pipeline::{Settled, Verdict};

/// A quick edit changes no more lines than this.
const TRIVIAL_LINES: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub tier: Tier,
    pub kind: Kind,
    pub sure: bool,
    #[serde(default)]
    pub job: Job,
    /// The route, whether or not the host can apply it.
    pub route: Choice,
    pub minimum: Rung,
    pub eligible: Vec<Rung>,
    /// The model that is making the tool calls. A raised route is not that until a request has used it.
    pub running_model: Option<Rung>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Progress,
}

/// What a later prompt may take up again of a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PastTurn {
    pub tier: Tier,
    pub kind: Kind,
    pub sure: bool,
    pub job: Job,
    pub route: Choice,
}

/// What has happened since the person last wrote.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a stored field, and they vary independently")]
pub(crate) struct Progress {
    pub edited: bool,
    /// How many lines of code those edits have changed.
    #[serde(skip_serializing_if = "is_default")]
    changed_lines: usize,
    /// The weakest model that has changed code.
    #[serde(skip_serializing_if = "is_default")]
    pub weakest_author: Option<Rung>,
    pub reviewed: bool,
    /// Whether the gate applied at the latest stop.
    #[serde(skip_serializing_if = "is_default")]
    pub is_gated: bool,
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
    /// Whether a request has been answered.
    #[serde(skip_serializing_if = "is_default")]
    pub has_begun: bool,
    /// Whether an edit, a failure, a floor or another prompt has had a say in the turn since its route.
    #[serde(skip_serializing_if = "is_default")]
    pub has_acted: bool,
    /// What waits for late judges.
    #[serde(skip_serializing_if = "is_default")]
    pub unjudged: Option<Box<Unjudged>>,
    /// Whether those judges have given the turn to a stronger model.
    #[serde(skip_serializing_if = "is_default")]
    pub is_overtaken: bool,
    /// Whether the user has ended the task, so that no prompt carries this turn on.
    #[serde(skip_serializing_if = "is_default")]
    pub is_closed: bool,
}

/// What the judges' replies are laid over. It holds none of the prompt's words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Unjudged {
    pub(super) verdict: Verdict,
    pub(super) settled: Settled,
    /// The floor that the prompt set by itself, which stays even if the judges end the task before it.
    pub(super) floor: Floor,
    /// The route of the turn before.
    pub(super) before: Choice,
}

impl Unjudged {
    pub(crate) fn new(verdict: &Verdict, floor: &Floor, before: Choice) -> Self {
        let floor = Floor { reasons: Vec::new(), risks: floor.risks.clone(), ..*floor };
        Self { verdict: verdict.without_words(), settled: verdict.own.settled.clone(), floor, before }
    }
}

impl Turn {
    /// Takes in lines of code that the main agent has changed. Returns whether a quick turn has grown into real work.
    pub(crate) fn count_code(&mut self, lines: usize) -> bool {
        let progress = &mut self.progress;
        progress.changed_lines = progress.changed_lines.saturating_add(lines);
        progress.weakest_author = [progress.weakest_author, self.running_model].into_iter().flatten().min();
        let has_grown =
            self.job.purpose.is_aside() || self.job.tier == Tier::T0 && progress.changed_lines > TRIVIAL_LINES;
        if has_grown {
            self.job.grow();
            self.tier = self.tier.max(self.job.tier);
        }
        has_grown
    }

    /// Moves the rest of the turn up to this model, or the nearest eligible one. Under a pin only the minimum moves.
    pub(crate) fn raise_model(&mut self, model: Rung, is_pinned: bool) {
        let Some(model) = nearest_eligible(&self.eligible, model) else { return };
        self.minimum = self.minimum.max(model);
        self.progress.has_acted = true;
        if !is_pinned {
            self.route.model = self.route.model.max(Some(model));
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
        self.minimum = model;
    }

    /// Moves the rest of the turn to the nearest of the models that still work.
    pub(crate) fn fall_back(&mut self, eligible: Vec<Rung>) {
        self.eligible = eligible;
        if let Some(model) = self.route.model.filter(|model| !self.eligible.contains(model)) {
            self.route.model = nearest_eligible(&self.eligible, model);
        }
    }

    /// Moves the rest of the turn to this model, up or down.
    pub(crate) const fn go_to(&mut self, model: Rung) {
        self.route.model = Some(model);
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

    pub(crate) fn follow_pins(&mut self, pins: Choice) {
        self.route.model = pins.model.or(self.route.model);
        if self.route.effort.is_some() {
            self.route.effort = pins.effort.or(self.route.effort);
        }
    }
}
