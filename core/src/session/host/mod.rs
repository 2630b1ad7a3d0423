//! What the host has said of itself, and what it has shown.

mod clock;
mod judges;
mod rests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::clock::Clock;
use self::judges::JudgeHealth;
use self::rests::Rests;
use super::stored::{is_default, model_name};
use crate::base::catalogue::Known;
use crate::base::{Catalogue, Rung};

const MAX_AVAILABLE: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Host {
    pub abilities: Abilities,
    pub clock: Clock,
    #[serde(skip_serializing_if = "is_default")]
    pub setup: Setup,
    #[serde(skip_serializing_if = "is_default")]
    pub available: Option<Vec<String>>,
    /// The catalogue's id for the model that answered on a rung, where that is not the one that is bound to it.
    #[serde(skip_serializing_if = "is_default")]
    pub answered: BTreeMap<Rung, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub rests: Rests,
    #[serde(skip_serializing_if = "is_default")]
    pub judges: JudgeHealth,
}

impl Host {
    pub(crate) fn set_available(&mut self, names: Option<&[String]>) {
        self.available = names.map(|names| names.iter().take(MAX_AVAILABLE).map(|name| model_name(name)).collect());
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

/// How the user has set the host up, as far as that bears on the models.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// The model that the host's alias `haiku` stands for. Absent means what usage has shown, else the catalogue's.
    pub haiku: Option<String>,
    /// The same for `sonnet`.
    pub sonnet: Option<String>,
    /// The same for `opus`.
    pub opus: Option<String>,
    /// The advisor's model. The service refuses a request to a stronger one.
    pub advisor: Option<String>,
    /// The definition that the main agent runs as. If it names a model, the session's model is pinned.
    pub agent: Option<String>,
    /// Whether fast mode is on, which pins the session's model.
    pub fast: bool,
    /// Whether a change of effort loses the cache on every model, as it does through some providers.
    pub effort_loses_cache: bool,
}

impl Setup {
    pub(crate) fn alias(&self, rung: Rung) -> Option<&str> {
        match rung {
            Rung::Haiku => self.haiku.as_deref(),
            Rung::Sonnet => self.sonnet.as_deref(),
            Rung::Opus => self.opus.as_deref(),
            Rung::Fable => None,
        }
    }

    pub(crate) fn shortened(&self) -> Self {
        let [haiku, sonnet, opus, advisor, agent] = [&self.haiku, &self.sonnet, &self.opus, &self.advisor, &self.agent]
            .map(|name| name.as_deref().map(model_name));
        Self { haiku, sonnet, opus, advisor, agent, ..*self }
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
}

impl Abilities {
    /// What a command hook can do: none of these.
    pub const NONE: Self = Self { model: false, effort: false, agents: false, judges: false, compact: false };
}

impl Default for Abilities {
    fn default() -> Self {
        Self { model: true, effort: true, agents: true, judges: true, compact: false }
    }
}
