//! What the host has said of itself, and what it has shown.

mod clock;
mod judges;
mod rests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::clock::Clock;
use self::judges::JudgeHealth;
use self::rests::Rests;
pub(crate) use self::rests::is_rejection;
use super::setup::Setup;
use super::stored::{is_default, model_names};
use crate::base::catalogue::Known;
use crate::base::{Catalogue, Rung};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Host {
    #[serde(rename = "abilities", skip_serializing_if = "is_default")]
    pub stated_abilities: Option<Abilities>,
    pub clock: Clock,
    #[serde(skip_serializing_if = "is_default")]
    pub setup: Setup,
    #[serde(skip_serializing_if = "is_default")]
    pub available: Option<Vec<String>>,
    /// The catalogue's id for the model that answered on a rung, where that is not the one that is bound to it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub answered: BTreeMap<Rung, String>,
    /// The model that a plan has chosen among several on its rung.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub preferred: BTreeMap<Rung, String>,
    #[serde(skip_serializing_if = "Rests::is_empty")]
    pub rests: Rests<Rung>,
    /// The versions that the service has rejected, by id, while an older one serves their rung.
    #[serde(skip_serializing_if = "Rests::is_empty")]
    pub rejected: Rests<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub judges: JudgeHealth,
}

impl Host {
    pub(crate) fn abilities(&self) -> Abilities {
        self.stated_abilities.unwrap_or_default()
    }

    pub(crate) fn effort_loses_cache(&self) -> bool {
        self.setup.effort_loses_cache.unwrap_or(self.abilities().direct)
    }

    pub(crate) fn set_available(&mut self, names: Option<&[String]>) {
        self.available = names.map(model_names);
    }

    /// Notes which model the host runs when it is asked for a rung by its alias.
    pub(crate) fn note_behind_alias(&mut self, answered: Known<'_>, catalogue: &Catalogue) {
        if answered.id == catalogue.id(answered.rung) {
            self.answered.remove(&answered.rung);
        } else {
            self.answered.insert(answered.rung, answered.id.to_owned());
        }
    }
}

/// What a host is able to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Abilities {
    /// Set the main agent's model.
    pub model: bool,
    /// Set the main agent's effort.
    pub effort: bool,
    /// Start an agent and report its answer.
    pub agents: bool,
    /// Call the judges.
    pub judges: bool,
    /// Compact the conversation before a turn. Unlike the others, it is false unless the host says otherwise.
    pub compact: bool,
    /// Send a turn's first request while the judges work, and report their replies as `judged`. It too starts as false.
    #[serde(skip_serializing_if = "is_default")]
    pub late_judges: bool,
    /// Make the one request of a `second_look` action. It too starts as false.
    #[serde(skip_serializing_if = "is_default")]
    pub second_look: bool,
    /// Build each request itself, as any host but Claude Code does. It can then change the effort within a turn, and is
    /// taken to lose the cache by that. It starts as false, and is always true for a session object and for `messages`.
    #[serde(skip_serializing_if = "is_default")]
    pub direct: bool,
}

impl Abilities {
    /// What a command hook can do: none of these.
    pub const NONE: Self = Self {
        model: false,
        effort: false,
        agents: false,
        judges: false,
        compact: false,
        late_judges: false,
        second_look: false,
        direct: false,
    };
}

impl Default for Abilities {
    fn default() -> Self {
        Self { model: true, effort: true, agents: true, judges: true, ..Self::NONE }
    }
}
