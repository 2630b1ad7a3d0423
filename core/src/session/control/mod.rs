//! What Tierwise may change in this session, and so which model really runs.

mod admission;
mod naming;
mod serving;

use super::choices::Choices;
use super::host::Host;
use super::turn::Turn;
use crate::base::catalogue::Known;
use crate::base::{Choice, Model, Reason, Risk, Rule, Rung};
use crate::config::{Arm, Config, Mode};
use crate::pipeline::plan::Seat;

/// The configuration, the host and the user's choices, read together.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Control<'a> {
    pub config: &'a Config,
    pub host: &'a Host,
    pub choices: &'a Choices,
}

/// What may be changed now, given the host, the mode and the session's model.
#[derive(Debug, Clone, Copy)]
pub(crate) struct AllowedChanges {
    pub model: bool,
    pub effort: bool,
    /// Routing of subagents, and delegation.
    pub subagents: bool,
    /// Starting a reviewer, a rescue builder or a workflow.
    pub agents: bool,
    pub second_look: bool,
    /// Stopping a tool call, or acting at the end of a turn.
    pub intervene: bool,
    /// Having the model go on after it has given its answer.
    pub send_back: bool,
}

impl<'a> Control<'a> {
    pub(crate) fn mode(&self) -> Mode {
        self.choices.mode.unwrap_or(if self.is_held_out() { Mode::Shadow } else { self.config.mode })
    }

    /// A mode that the user sets for the session takes it out of the comparison.
    pub(crate) fn arm(&self) -> Option<Arm> {
        self.choices.arm.filter(|_| self.choices.mode.is_none())
    }

    pub(crate) fn is_held_out(&self) -> bool {
        self.arm() == Some(Arm::HeldOut)
    }

    pub(crate) fn session_pins(&self) -> Choice {
        let model = self.choices.session_model_pin().and_then(|name| self.rung_of(name));
        Choice { model, effort: self.choices.session_effort_pin() }
    }

    /// What no evidence may change in this turn.
    pub(crate) fn pinned(&self) -> Choice {
        self.choices.turn_pins().or(self.session_pins())
    }

    /// The model that would run without Tierwise.
    pub(crate) fn own_model(&self) -> Option<Known<'a>> {
        self.find(self.choices.selected_model()?)
    }

    pub(crate) fn own_rung(&self) -> Option<Rung> {
        self.own_model().map(|known| known.rung)
    }

    pub(crate) fn is_on_unknown_model(&self) -> bool {
        self.choices.selected_model().is_some() && self.own_model().is_none()
    }

    pub(crate) fn allowed_changes(&self) -> AllowedChanges {
        let (mode, host) = (self.mode(), self.host.abilities());
        let is_known = !self.is_on_unknown_model();
        let subagents = is_known && matches!(mode, Mode::On | Mode::SubagentsOnly);
        AllowedChanges {
            model: is_known && host.model && mode == Mode::On,
            effort: is_known && host.effort && matches!(mode, Mode::On | Mode::EffortOnly),
            subagents,
            agents: subagents && host.agents,
            second_look: subagents && host.second_look,
            intervene: mode.intervenes(),
            send_back: !self.host.setup.script || self.config.send_back_in_scripts,
        }
    }

    /// The model that the main agent's next request will use, where that is known.
    pub(crate) fn next_model(&self, turn: Option<&Turn>) -> Option<Rung> {
        self.model_under(turn.and_then(|turn| turn.route.model))
    }

    /// The model that would run under a route: the routed one if it can be applied, else the user's.
    pub(crate) fn model_under(&self, routed: Option<Rung>) -> Option<Rung> {
        let is_applied = |&rung: &Rung| self.allowed_changes().model && self.objection_to(rung).is_none();
        routed.filter(is_applied).or_else(|| self.own_rung())
    }

    /// A command is the user's own word, so it holds even in a session that is otherwise left alone.
    fn obeys(&self, turn_pins: Choice) -> bool {
        turn_pins.model.is_some() && self.host.abilities().model && self.mode() == Mode::On
    }

    /// The part of the turn's route that the host should apply.
    pub(crate) fn applied(&self, turn: Option<&Turn>) -> Choice {
        let Some(Turn { route, .. }) = turn else { return Choice::default() };
        let (allowed, obeys) = (self.allowed_changes(), self.obeys(self.choices.turn_pins()));
        let model = route.model.filter(|&rung| (allowed.model || obeys) && self.objection_to(rung).is_none());
        let effort = route.effort.filter(|_| allowed.effort || obeys);
        Choice { model, effort: effort.map(|asked| self.effort_sent(model.or_else(|| self.own_rung()), asked)) }
    }

    /// The model for the host's own requests that carry the conversation, unless the host would choose as well.
    pub(crate) fn side_model_id(&self, cheapest: Option<Rung>) -> Option<&'a str> {
        match cheapest {
            Some(rung) if self.allowed_changes().model && self.session_pins().model.is_none() => {
                (!self.is_hosts_model(rung)).then(|| self.model_id(rung))
            }
            _ => self.choices.displaced_model(),
        }
    }

    /// The model that the host sends its own requests to.
    pub(crate) fn hosts_model(&self) -> Option<Known<'a>> {
        self.find(self.choices.hosts_model()?)
    }

    /// The model of the host's own compaction, if that has to run over a summary by this writer.
    pub(crate) fn compacts_after(&self, writer: Rung) -> Option<&'a Model> {
        if self.is_hosts_model(writer) { None } else { self.hosts_model().map(|known| known.model) }
    }

    fn is_hosts_model(&self, rung: Rung) -> bool {
        self.hosts_model().zip(self.serving(rung)).is_some_and(|(hosts, served)| hosts.id == served.id)
    }

    /// The user's own model, where a route sets only its effort.
    pub(crate) fn unrouted_model(&self, routed: Option<Rung>) -> Option<Known<'a>> {
        let allowed = self.allowed_changes();
        let is_applied = routed.is_some() && (allowed.model || self.obeys(self.choices.turn_pins()));
        if allowed.effort && !is_applied { self.own_model() } else { None }
    }

    /// Those of these models that work of this risk may go to while others rest. The session's own model is the last
    /// resort, since it would have run without Tierwise. Critical work never falls below it.
    pub(crate) fn without_resting(&self, mut models: Vec<Rung>, risk: Risk) -> Vec<Rung> {
        let is_resting = |&model: &Rung| self.host.rests.is_resting(&model, self.host.clock);
        if !models.iter().any(is_resting) {
            return models;
        }
        let own = self.own_rung().map(|own| self.config.capped(own));
        let least = if risk == Risk::Critical { own.unwrap_or(Rung::Sonnet) } else { Rung::Haiku };
        models.retain(|model| *model >= least && *model < Rung::Fable && !is_resting(model));
        if models.is_empty() {
            models.extend(own);
        }
        models
    }

    /// An agent whose model fails goes on with the session's own, unless that is the same.
    pub(crate) fn fallback_id(&self, model_id: &str) -> Option<String> {
        let own = self.choices.selected_model()?;
        let catalogues_id = |name| self.find(name).map(|known| known.id);
        (catalogues_id(own) != catalogues_id(model_id)).then(|| own.to_owned())
    }

    /// The models that work of this risk may go to now, weakest first.
    pub(crate) fn seats(self, risk: Risk) -> Vec<Seat<'a>> {
        let rungs = self.without_resting(self.allowed_among(&Rung::ROUTED), risk);
        let mut seats = Vec::with_capacity(Rung::ALL.len());
        for usual in rungs.into_iter().filter(|&rung| rung < Rung::Fable).filter_map(|rung| self.serving(rung)) {
            seats.push(self.seat(usual));
            seats.extend(self.rivals(usual).into_iter().map(|known| Seat { is_rival: true, ..self.seat(known) }));
        }
        seats
    }

    /// Whether a turn of this size does without the model only because it has failed.
    pub(crate) fn is_lost_to_rest(&self, model: Rung, turn: &Turn, tokens: u64) -> bool {
        self.host.rests.has_failed(model)
            && !turn.eligible.contains(&model)
            && model <= self.config.capped(Rung::Opus)
            && self.has_room(model, tokens)
    }

    /// Why less than the whole route is applied, if that is so.
    pub(crate) fn mode_reason(&self, applied: Choice) -> Option<Reason> {
        let (rule, text) = match self.mode() {
            Mode::Off => (Rule::ModeOff, "routing is off"),
            _ if self.is_on_unknown_model() && applied.model.is_none() => {
                (Rule::ModeUnknownModel, "the session's model is not in the catalogue")
            }
            Mode::On => return None,
            Mode::Shadow if self.is_held_out() => (Rule::ModeShadow, "this session is held out for comparison"),
            Mode::Shadow => (Rule::ModeShadow, "shadow mode applies nothing"),
            Mode::EffortOnly => (Rule::ModeEffortOnly, "only the effort is applied"),
            Mode::SubagentsOnly => (Rule::ModeSubagentsOnly, "only subagents are routed"),
        };
        Some(Reason::new(rule, text))
    }
}
