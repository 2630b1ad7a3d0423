//! Rests a model that has failed, and names the one that takes its place.

use super::Session;
use super::event::Failure;
use super::state::Rest;
use crate::base::{Choice, Reason, Risk, Rule, Rung, Timestamp};
use crate::pipeline::authority::floor_unmet;
use crate::pipeline::optimize::fits;

const MINUTE: u64 = 60;
/// Each failure in a row doubles the rest, this many times at most.
const MAX_DOUBLINGS: u8 = 4;
/// The length of a rest where the host gives no time.
const REST_PROMPTS: u32 = 5;

impl Session<'_> {
    /// The models that work of this risk may go to now.
    pub(crate) fn usable_models(&self, risk: Risk) -> Vec<Rung> {
        self.without_resting(self.allowed_rungs(), risk)
    }

    pub(crate) fn on_failed(&mut self, failure: &Failure) {
        self.memory.host.now = failure.at.or(self.memory.host.now);
        let Some(failed) = self.rung_of(&failure.model) else { return };
        // A pin is final, even where it fails.
        if self.pinned().model == Some(failed) {
            return;
        }
        let is_news = !self.memory.rests.contains_key(&failed);
        self.rest(failed, failure.status);

        let before = self.applied().model;
        let eligible = self.turn().map(|turn| turn.eligible.clone()).unwrap_or_default();
        let eligible = self.without_resting(eligible, self.task_risk());
        if self.pinned().model.is_none()
            && let Some(turn) = &mut self.memory.turn
        {
            turn.fall_back(eligible);
        }
        let outcome = match self.next_model() {
            _ if before != Some(failed) => "it rests for a while".to_owned(),
            Some(next) if next == failed => "no other model may take this work".to_owned(),
            Some(next) => format!("{next} takes its place for a while"),
            None => "the session's own model takes its place for a while".to_owned(),
        };
        let status = failure.status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        let reason = Reason::new(Rule::FallbackRest, format!("{failed} has failed{status}, and {outcome}"));
        if is_news {
            self.notify(reason);
        } else {
            self.reasons.push(reason);
        }
        if before == Some(failed) {
            self.tell_if_under_floor(self.next_model());
        }
    }

    /// The turn's models were settled for lesser work, and before any rest that has ended since. So when its risk
    /// rises they are settled again, as they would be for a prompt.
    pub(crate) fn on_risk_raised(&mut self) {
        if self.memory.rests.is_empty() || self.applied().model.is_none() || self.pinned().model.is_some() {
            return;
        }
        let mut models = self.allowed_rungs();
        models.retain(|&model| {
            self.turn().is_some_and(|turn| turn.eligible.contains(&model)) || self.lost_to_rest(model)
        });
        let eligible = self.without_resting(models, self.task_risk());
        if let Some(turn) = &mut self.memory.turn {
            turn.fall_back(eligible);
        }
        self.lift_to_floor();
        self.tell_if_under_floor(self.next_model());
    }

    /// Why no model can be brought in for an irreversible command, if a rest is the cause.
    pub(crate) fn lift_lost_to_rest(&self) -> Option<Reason> {
        let (model, _) = self.config.floors.at(Risk::Critical)?;
        let text = format!("the floor is unmet, as {model} rests after a failure");
        self.lost_to_rest(model).then(|| Reason::new(Rule::AuthorityFloorUnmet, text))
    }

    /// Whether the turn does without this model only because it has failed.
    fn lost_to_rest(&self, model: Rung) -> bool {
        let tokens = self.conversation().tokens;
        self.memory.rests.contains_key(&model)
            && self.turn().is_some_and(|turn| !turn.eligible.contains(&model))
            && model <= self.config.capped(Rung::Opus)
            && self.served_config().catalogue.on(model).is_some_and(|served| fits(served, tokens))
    }

    /// Says which models the turn that has just been stored avoids, and to which it goes back.
    pub(crate) fn explain_rests(&mut self) {
        let routed = self.turn().and_then(|turn| turn.route.model);
        for (&model, rest) in &self.memory.rests {
            let reason = match (self.is_running(rest), routed == Some(model)) {
                (true, false) => Reason::new(Rule::FallbackRest, format!("{model} rests after a failure")),
                (false, true) => Reason::new(Rule::FallbackOver, format!("{model} has rested, and is tried again")),
                _ => continue,
            };
            self.reasons.push(reason);
        }
    }

    pub(super) fn tell_if_under_floor(&mut self, model: Option<Rung>) {
        let floor = Choice { model: self.risk_floor().model, effort: None };
        if let Some(reason) = floor_unmet(Choice { model, effort: None }, floor) {
            self.notify(reason);
        }
    }

    fn rest(&mut self, model: Rung, status: Option<u16>) {
        let earlier = self.memory.rests.get(&model);
        // Requests that ran side by side fail together, and count once.
        let failures =
            earlier.map_or(0, |rest| rest.failures_in_a_row.saturating_add(u8::from(!self.is_running(rest))));
        let failures_in_a_row = failures.max(1);
        let seconds = rest_seconds(status) << (failures_in_a_row - 1).min(MAX_DOUBLINGS);
        let until = self.memory.host.now.map(|now| Timestamp(now.0.saturating_add(seconds)));
        let until_prompt = self.memory.prompts.saturating_add(REST_PROMPTS);
        self.memory.rests.insert(model, Rest { until, until_prompt, failures_in_a_row });
    }

    fn is_running(&self, rest: &Rest) -> bool {
        match self.memory.host.now.zip(rest.until) {
            Some((now, until)) => until.seconds_since(now) > 0,
            None => self.memory.prompts < rest.until_prompt,
        }
    }

    /// The session's own model is the last resort, since it would have run without Tierwise. Critical work never falls
    /// below it.
    fn without_resting(&self, mut models: Vec<Rung>, risk: Risk) -> Vec<Rung> {
        let is_resting = |model: &Rung| self.memory.rests.get(model).is_some_and(|rest| self.is_running(rest));
        if !models.iter().any(is_resting) {
            return models;
        }
        let own = self.own_model().map(|own| self.config.capped(own));
        let least = if risk == Risk::Critical { own.unwrap_or(Rung::Sonnet) } else { Rung::Haiku };
        models.retain(|model| *model >= least && *model < Rung::Fable && !is_resting(model));
        if models.is_empty() {
            models.extend(own);
        }
        models
    }
}

fn rest_seconds(status: Option<u16>) -> u64 {
    match status {
        Some(429) => 5 * MINUTE,
        // No access, or no such model, does not mend itself.
        Some(400 | 403 | 404) => 60 * MINUTE,
        _ => MINUTE,
    }
}
