//! What a host that keeps no state of its own needs to know of a session.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::catalogue::built_in_id;
use crate::base::{Choice, Effort, Money, Reason, Rung};
use crate::config::{Bar, Config, Mode, Preset};
use crate::session::State;

/// Where a stored session stands. The pipe sends it with every answer, as `stored`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SessionStatus {
    /// The mode in force.
    pub mode: Mode,
    /// How to draw the bar.
    pub bar: Bar,
    /// Whether the guard can stop a call. A host needs that when a later call gets no verdict.
    pub guard: bool,
    /// The ids that Claude Code's own aliases stand for. An alias also works where a provider spells ids its own way.
    pub aliased: Vec<String>,
    /// The id of the model that should answer a side question: the one that has the conversation cached, else the
    /// weakest that can read it. Null leaves that to the host.
    pub side_model: Option<String>,
    /// The id of the model that should write a summary. Null leaves that to the host.
    pub summary_model: Option<String>,
    /// The model that serves each rung.
    pub served: BTreeMap<Rung, ServedModel>,
    /// The user's own model, where a resumed host has taken a routed one for it. A request with no route goes there.
    pub own_model: Option<String>,
    /// The configuration's preset.
    pub preset: Preset,
    /// What has run short, if the budget or a plan's limit makes routing thrifty.
    pub shortage: Option<String>,
    /// Whether a code change must show a passing check.
    pub gate: bool,
    /// What is pinned for the session.
    pub pins: Choice,
    /// The task's floor.
    pub floor: Choice,
    /// Its cause.
    pub floor_reason: Option<Reason>,
    /// What the session has cost: the host's own total, if it gives one.
    pub spent: Money,
    /// An estimate of the same work with Sonnet as the main agent, at the user's own effort.
    pub always_sonnet: Money,
    /// The same with the user's own model.
    pub always_own_model: Money,
    /// That effort, where the user's model takes one.
    #[serde(default)]
    pub own_effort: Option<Effort>,
    /// Whether the session has just been read from the disk, which has none of its text. Send `recall` next.
    #[serde(default)]
    pub needs_recall: bool,
    /// What the user should be told, once each.
    pub warnings: Vec<String>,
}

/// The model that serves a rung in a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ServedModel {
    /// Its id in the catalogue.
    pub id: String,
    /// The effort that Claude Code gives it when nobody has chosen one.
    pub default_effort: Option<Effort>,
}

impl SessionStatus {
    /// The status of a session, with no warnings yet.
    pub fn new(config: &Config, state: &State) -> Self {
        let State(session) = state;
        let (control, conversation) = (session.control(config), &session.conversation);
        let aliased = Rung::ALL.iter().filter_map(|&rung| {
            let id = built_in_id(rung);
            (config.catalogue.id(rung) == id && control.exact_id(rung) != Some(id)).then(|| id.to_owned())
        });
        let served = Rung::ALL.iter().filter_map(|&rung| {
            let known = control.serving(rung)?;
            Some((rung, ServedModel { id: known.id.to_owned(), default_effort: known.model.default_effort }))
        });
        let (mode, turn) = (control.mode(), session.turn.as_ref());
        let writer = conversation.summary_writer(control, turn).map(|(rung, _)| rung);
        let [always_sonnet, always_own_model] = conversation.ledger.baselines();
        Self {
            mode,
            bar: config.bar,
            guard: config.guard.enabled && mode.intervenes(),
            aliased: aliased.collect(),
            side_model: control.side_model_id(Some(conversation.cheapest_reader(control, turn))).map(str::to_owned),
            summary_model: control.side_model_id(writer).map(str::to_owned),
            served: served.collect(),
            own_model: session.choices.displaced_model().map(str::to_owned),
            preset: config.preset,
            shortage: conversation.ledger.shortage(config),
            gate: config.gate,
            pins: control.session_pins(),
            floor: session.task.least(),
            floor_reason: session.task.floor_reason(),
            spent: conversation.ledger.total(),
            always_sonnet,
            always_own_model,
            own_effort: state.own_setting(config).effort,
            needs_recall: false,
            warnings: Vec::new(),
        }
    }
}
