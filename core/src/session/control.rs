//! What Tierwise may change in this session, and so which model really runs.

use super::Session;
use super::event::SessionChange;
use super::state::Abilities;
use crate::base::catalogue::Known;
use crate::base::{Choice, Reason, Risk, Rule, Rung};
use crate::commands::guard::Caller;
use crate::config::Mode;

/// What may be changed now, given the host, the mode and the session's model.
#[derive(Debug, Clone, Copy)]
pub(crate) struct AllowedChanges {
    pub model: bool,
    pub effort: bool,
    /// Routing of subagents, and delegation.
    pub subagents: bool,
    /// Starting a reviewer, a rescue builder or a workflow.
    pub agents: bool,
    /// Stopping a tool call, or sending the model back.
    pub intervene: bool,
}

impl<'a> Session<'a> {
    pub(crate) fn on_session_change(&mut self, change: &SessionChange) {
        let host = &mut self.memory.host;
        if let Some(model) = &change.model {
            host.set_model(model);
        }
        if change.mode.is_some() || change.reset_mode {
            host.mode = change.mode;
        }
        host.now = change.now.or(host.now);
        self.read_meter(change.meter);
    }

    pub(crate) fn mode(&self) -> Mode {
        self.memory.host.mode(self.config)
    }

    pub(crate) fn abilities(&self) -> Abilities {
        self.memory.host.abilities
    }

    /// The model that the user selected, as they spelt it.
    pub(super) fn selected_model(&self) -> Option<&str> {
        self.pinned_model().or(self.memory.host.model.as_deref())
    }

    /// The model that would run without Tierwise.
    pub(super) fn own_model(&self) -> Option<Rung> {
        self.rung_of(self.selected_model()?)
    }

    pub(super) fn rung_of(&self, name: &str) -> Option<Rung> {
        self.config.catalogue.rung_of(name)
    }

    pub(crate) fn is_on_unknown_model(&self) -> bool {
        self.selected_model().is_some_and(|name| self.config.catalogue.find(name).is_none())
    }

    pub(crate) fn allowed_changes(&self) -> AllowedChanges {
        let (mode, host) = (self.mode(), self.abilities());
        let is_known = !self.is_on_unknown_model();
        let subagents = is_known && matches!(mode, Mode::On | Mode::SubagentsOnly);
        AllowedChanges {
            model: is_known && host.model && mode == Mode::On,
            effort: is_known && host.effort && matches!(mode, Mode::On | Mode::EffortOnly),
            subagents,
            agents: subagents && host.agents,
            intervene: mode.intervenes(),
        }
    }

    /// The model that the main agent's next request will use, where that is known.
    pub(crate) fn next_model(&self) -> Option<Rung> {
        self.model_under(self.turn().and_then(|turn| turn.route.model))
    }

    /// The model that would run under a route: the routed one if it can be applied, else the user's.
    pub(crate) fn model_under(&self, routed: Option<Rung>) -> Option<Rung> {
        if routed.is_some() && self.allowed_changes().model {
            return routed;
        }
        self.own_model()
    }

    /// A command is the user's own word, so it holds even in a session that is otherwise left alone.
    fn obeys(&self, pinned_this_turn: Choice) -> bool {
        pinned_this_turn.model.is_some() && self.abilities().model && self.mode() == Mode::On
    }

    /// The part of the turn's route that the host should apply.
    pub(super) fn applied(&self) -> Choice {
        let Some(turn) = self.turn() else { return Choice::default() };
        if self.obeys(turn.pinned) {
            return turn.route;
        }
        let allowed = self.allowed_changes();
        Choice {
            model: if allowed.model { turn.route.model } else { None },
            effort: if allowed.effort { turn.route.effort } else { None },
        }
    }

    /// The user's own model, while the host is on a routed one that it took over when it resumed.
    pub(crate) fn displaced_model_id(&self) -> Option<&str> {
        self.memory.host.restored.as_ref().and(self.selected_model())
    }

    /// The model for the host's own requests that carry the conversation, unless the host would choose as well.
    pub(crate) fn side_model_id(&self) -> Option<&str> {
        if !self.allowed_changes().model || self.session_pins().model.is_some() {
            return self.displaced_model_id();
        }
        let rung = self.summary_model();
        let hosts_model = self.memory.host.restored.as_deref().or(self.selected_model());
        let is_hosts = hosts_model.and_then(|name| self.rung_of(name)) == Some(rung);
        (!is_hosts).then(|| self.model_id(rung))
    }

    /// The model whose effort a route sets. Where only the effort is applied, that is the user's own.
    pub(crate) fn model_taking_effort(&self, routed: Option<Rung>, pinned_this_turn: Choice) -> Option<Known<'a>> {
        let allowed = self.allowed_changes();
        let is_applied = routed.is_some() && (allowed.model || self.obeys(pinned_this_turn));
        match self.selected_model() {
            Some(selected) if allowed.effort && !is_applied => self.config.catalogue.find(selected),
            _ => self.serving(routed?),
        }
    }

    /// How far the guard trusts the main agent. `model` is the one that makes the call, if the host says so.
    pub(crate) fn main_caller(&self, model: Option<&str>) -> Caller {
        let mut running = match (model, self.turn()) {
            (Some(name), _) => self.rung_of(name),
            (None, Some(turn)) => turn.running_model,
            (None, None) => self.next_model(),
        };
        // A host that has not followed the route may be running another model than it says, and will follow no lift.
        let has_left_route = self.turn().is_some_and(|turn| turn.progress.is_off_route);
        if has_left_route {
            running = running.min(self.conversation().last_model);
        }
        let pinned = self.pinned().model;
        let strongest = pinned.or(self.turn().and_then(|turn| turn.eligible.last().copied()));
        let needed = self.config.floors.at(Risk::Critical).map(|(model, _)| model);
        if self.is_handoff_due() {
            Caller::ReadOnly
        } else if running >= needed || pinned.is_some() && running >= pinned {
            Caller::Trusted
        } else if self.allowed_changes().model
            && !has_left_route
            && strongest.map(|it| self.config.capped(it)) >= needed
        {
            Caller::Liftable
        } else {
            Caller::Stranded
        }
    }

    /// Why less than the whole route is applied, if that is so.
    pub(crate) fn mode_reason(&self) -> Option<Reason> {
        let (rule, text) = match self.mode() {
            Mode::Off => (Rule::ModeOff, "routing is off"),
            _ if self.is_on_unknown_model() && self.applied().model.is_none() => {
                (Rule::ModeUnknownModel, "the session's model is not in the catalogue")
            }
            Mode::On => return None,
            Mode::Shadow => (Rule::ModeShadow, "shadow mode applies nothing"),
            Mode::EffortOnly => (Rule::ModeEffortOnly, "only the effort is applied"),
            Mode::SubagentsOnly => (Rule::ModeSubagentsOnly, "only subagents are routed"),
        };
        Some(Reason::new(rule, text))
    }
}
