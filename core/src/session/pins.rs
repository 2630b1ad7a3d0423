//! The user's own choices of model and effort.

use super::Session;
use super::event::{ModelSwitch, Pin};
use super::state::{Pins, model_name};
use crate::base::{Choice, Reason, Rule, Rung};
use crate::pipeline::read::Commands;

/// Claude Code's name for Opus in plan mode, and Sonnet outside it.
const OPUS_PLAN: &str = "opusplan";

impl Session<'_> {
    /// What is pinned until the user says otherwise.
    pub(crate) fn session_pins(&self) -> Choice {
        Choice { model: self.pinned_model().and_then(|name| self.rung_of(name)), effort: self.memory.pins.effort }
    }

    /// The session's pinned model, as the user spelt it.
    pub(super) fn pinned_model(&self) -> Option<&str> {
        let host = &self.memory.host;
        match self.memory.pins.model.as_deref() {
            Some(OPUS_PLAN) => Some(if host.plan_mode { Rung::Opus } else { Rung::Sonnet }.as_str()),
            None if host.setup.fast || host.agent_has_model => host.model.as_deref(),
            name => name,
        }
    }

    /// Why the session's model is pinned, if a setting of the host does that.
    pub(crate) fn host_pin_reason(&self) -> Option<Reason> {
        let host = &self.memory.host;
        let text = match self.memory.pins.model {
            None if host.setup.fast => "fast mode keeps the session's model",
            None if host.agent_has_model => "the session's agent names its model",
            _ => return None,
        };
        Some(Reason::new(Rule::AuthorityHost, text))
    }

    /// What no evidence may change in this turn.
    pub(crate) fn pinned(&self) -> Choice {
        self.turn().map(|turn| turn.pinned).unwrap_or_default().or(self.session_pins())
    }

    pub(crate) fn on_pin(&mut self, pin: &Pin) {
        self.learn_from_pin(pin.model.as_deref().and_then(|name| self.rung_of(name)), false);
        if pin.turn {
            self.pin_turn(pin);
        } else {
            self.pin_session(pin);
        }
        self.follow_pins();
    }

    fn pin_session(&mut self, pin: &Pin) {
        let pins = &mut self.memory.pins;
        if pin.model.is_some() || pin.reset_model {
            pins.model = pin.model.as_deref().map(model_name);
            self.memory.host.restored = None;
        }
        if pin.effort.is_some() || pin.reset_effort {
            pins.effort = pin.effort;
        }
    }

    fn pin_turn(&mut self, pin: &Pin) {
        let choice = Choice { model: pin.model.as_deref().and_then(|name| self.rung_of(name)), effort: pin.effort };
        let Some(turn) = &mut self.memory.turn else { return };
        turn.pinned = choice.or(turn.pinned);
        if let Some(model) = choice.model {
            turn.progress.pinned_model = pin.model.as_deref().map(model_name);
            self.reasons.push(Reason::new(Rule::AuthorityHost, format!("{model} is pinned for this turn")));
        }
        if let Some(effort) = choice.effort {
            self.reasons.push(Reason::new(Rule::AuthorityHost, format!("{effort} effort is pinned for this turn")));
        }
    }

    pub(crate) fn on_model_switch(&mut self, switch: &ModelSwitch) {
        let to_model = self.rung_of(&switch.to_model);
        match switch.source.as_str() {
            "command" | "picker" | "sdk" => {
                let model = match switch.requested_model.as_deref() {
                    // `/model default` gives the choice back.
                    None => None,
                    Some(name) if name.eq_ignore_ascii_case(OPUS_PLAN) => Some(OPUS_PLAN.to_owned()),
                    Some(_) => Some(switch.to_model.clone()),
                };
                self.on_pin(&Pin { model, reset_model: true, ..Pin::default() });
            }
            // The host takes the model that answered last for the session's, though a route may have chosen it.
            "resume" => {
                let was_routed = self.abilities().model
                    && to_model == self.conversation().last_model
                    && self.selected_model().is_some_and(|own| own != switch.to_model);
                self.memory.host.restored = was_routed.then(|| model_name(&switch.to_model));
            }
            // The host has entered or left plan mode.
            "auto" if self.memory.pins.model.as_deref() == Some(OPUS_PLAN) => {
                self.memory.host.plan_mode = to_model == Some(Rung::Opus);
                self.follow_pins();
            }
            _ => {}
        }
    }

    pub(super) fn reset_pins_if_asked(&mut self, commands: Commands) {
        if commands.reset {
            self.memory.pins = Pins::default();
            self.memory.rests.clear();
        }
    }

    /// Brings a running turn into line with the pins or, where there are none, with the floor.
    pub(super) fn follow_pins(&mut self) {
        self.lift_to_floor();
        let mut pins = self.pinned();
        pins.model = pins.model.map(|rung| self.config.capped(rung));
        if let Some(turn) = &mut self.memory.turn {
            turn.follow_pins(pins);
        }
    }
}
