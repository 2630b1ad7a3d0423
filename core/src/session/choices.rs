//! What the user has chosen: the session's model, pins and the mode.

use serde::{Deserialize, Serialize};

use super::event::{ModelSwitch, Pin, SessionChange};
use super::stored::{is_default, model_name};
use crate::base::{Choice, Effort, Reason, Rule, Rung};
use crate::config::{Arm, Mode};

/// Claude Code's name for Opus in plan mode, and Sonnet outside it.
const OPUS_PLAN: &str = "opusplan";

/// Models are kept as the user spelt them, since a name may be of an older model or an unknown one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Choices {
    /// The model that the user selected, which is no pin.
    selected: Option<String>,
    /// The routed model that the host took for the selected one when it resumed.
    #[serde(skip_serializing_if = "is_default")]
    restored: Option<String>,
    /// A mode for this session alone.
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Option<Mode>,
    /// Its side in the comparison that `holdout` makes.
    #[serde(skip_serializing_if = "is_default")]
    pub arm: Option<Arm>,
    #[serde(skip_serializing_if = "is_default")]
    pub plan_mode: bool,
    #[serde(skip_serializing_if = "is_default")]
    pins: Pins,
    #[serde(skip_serializing_if = "is_default")]
    host_pin: Option<HostPin>,
    /// What an `am:` command, a skill or a role has pinned for this turn.
    #[serde(skip_serializing_if = "is_default")]
    turn_pins: Choice,
    /// The name of that model, where the host gave one.
    #[serde(skip_serializing_if = "is_default")]
    turn_model: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Pins {
    model: Option<String>,
    effort: Option<Effort>,
}

/// A setting of the host that pins the selected model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum HostPin {
    FastMode,
    Agent,
}

impl Choices {
    pub(crate) fn select(&mut self, model: &str) {
        if self.restored.as_deref() != Some(model) {
            self.selected = Some(model_name(model));
            self.restored = None;
        }
    }

    pub(crate) fn change(&mut self, change: &SessionChange) {
        if let Some(model) = &change.model {
            self.select(model);
        }
        if change.mode.is_some() || change.reset_mode {
            self.mode = change.mode;
        }
    }

    /// Fast mode pins the selected model, and so does a main agent whose definition may name one.
    pub(crate) fn set_host_pin(&mut self, is_fast: bool, agent_has_model: bool) {
        self.host_pin = if is_fast { Some(HostPin::FastMode) } else { agent_has_model.then_some(HostPin::Agent) };
    }

    /// The model that would run without Tierwise.
    pub(crate) fn selected_model(&self) -> Option<&str> {
        self.session_model_pin().or(self.unpinned_model())
    }

    pub(super) fn unpinned_model(&self) -> Option<&str> {
        self.selected.as_deref()
    }

    /// The model that the host sends its own requests to.
    pub(super) fn hosts_model(&self) -> Option<&str> {
        self.restored.as_deref().or(self.selected_model())
    }

    /// The user's own model, while the host is on a routed one that it took over when it resumed.
    pub(crate) fn displaced_model(&self) -> Option<&str> {
        if self.restored.is_some() { self.selected_model() } else { None }
    }

    /// The names of the models that are pinned for the turn, and for the session.
    pub(super) fn pinned_models(&self) -> [Option<&str>; 2] {
        [self.turn_model.as_deref(), self.session_model_pin()]
    }

    pub(super) fn session_model_pin(&self) -> Option<&str> {
        match self.pins.model.as_deref() {
            Some(OPUS_PLAN) => Some(if self.plan_mode { Rung::Opus } else { Rung::Sonnet }.as_str()),
            None if self.host_pin.is_some() => self.selected.as_deref(),
            name => name,
        }
    }

    pub(super) const fn session_effort_pin(&self) -> Option<Effort> {
        self.pins.effort
    }

    pub(crate) const fn turn_pins(&self) -> Choice {
        self.turn_pins
    }

    /// Why the session's model is pinned, if a setting of the host does that.
    pub(crate) fn host_pin_reason(&self) -> Option<Reason> {
        let text = match (&self.pins.model, self.host_pin?) {
            (Some(_), _) => return None,
            (None, HostPin::FastMode) => "fast mode keeps the session's model",
            (None, HostPin::Agent) => "the session's agent keeps its model",
        };
        Some(Reason::new(Rule::AuthorityHost, text))
    }

    pub(crate) fn pin_session(&mut self, pin: &Pin) {
        if pin.model.is_some() || pin.reset_model {
            self.pins.model = pin.model.as_deref().map(model_name);
            self.restored = None;
        }
        if pin.effort.is_some() || pin.reset_effort {
            self.pins.effort = pin.effort;
        }
    }

    pub(crate) fn reset_pins(&mut self) {
        self.pins = Pins::default();
    }

    /// Drops the last turn's pins for those of the next.
    pub(crate) fn start_turn(&mut self, pins: Choice) {
        self.turn_pins = pins;
        self.turn_model = None;
    }

    pub(crate) fn unpin_turns_model(&mut self) {
        self.start_turn(Choice { model: None, ..self.turn_pins });
    }

    /// Adds to the running turn's pins. `name` is the host's own for the model.
    pub(crate) fn pin_turn(&mut self, pins: Choice, name: Option<&str>) {
        self.turn_pins = pins.or(self.turn_pins);
        if let (Some(_), Some(name)) = (pins.model, name) {
            self.turn_model = Some(model_name(name));
        }
    }

    /// The pin that a change of the host's model amounts to, if a person made it.
    pub(crate) fn pin_in(switch: &ModelSwitch) -> Option<Pin> {
        let model = match switch.requested_model.as_deref() {
            // `/model default` gives the choice back.
            None => None,
            Some(name) if name.eq_ignore_ascii_case(OPUS_PLAN) => Some(OPUS_PLAN.to_owned()),
            Some(_) => Some(switch.to_model.clone()),
        };
        let is_by_person = matches!(switch.source.as_str(), "command" | "picker" | "sdk");
        is_by_person.then(|| Pin { model, reset_model: true, ..Pin::default() })
    }

    /// A resumed host takes the model that answered last for the selected one, though a route may have chosen it.
    pub(crate) fn resume_on(&mut self, model: &str, may_be_routed: bool) {
        let was_routed = may_be_routed && self.selected_model().is_some_and(|own| own != model);
        self.restored = was_routed.then(|| model_name(model));
    }

    /// Whether the pinned model changes with plan mode.
    pub(crate) fn follows_plan_mode(&self) -> bool {
        self.pins.model.as_deref() == Some(OPUS_PLAN)
    }
}

impl ModelSwitch {
    /// Whether a person has picked a model by it.
    #[doc(hidden)]
    pub fn is_pin(&self) -> bool {
        Choices::pin_in(self).is_some_and(|pin| pin.model.is_some())
    }
}
