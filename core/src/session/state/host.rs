//! What the host has said of itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{is_default, model_name};
use crate::base::{CacheTtl, Rung, Timestamp};
use crate::config::{Config, Mode};

const MAX_AVAILABLE: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Host {
    /// The model that the user selected, which is no pin.
    pub model: Option<String>,
    /// A mode for this session alone.
    pub mode: Option<Mode>,
    pub abilities: Abilities,
    pub cache_ttl: CacheTtl,
    /// The latest time that the host has given.
    pub now: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub plan_mode: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub setup: Setup,
    /// Whether the main agent runs as a definition that names its model.
    #[serde(skip_serializing_if = "is_default")]
    pub agent_has_model: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub available: Option<Vec<String>>,
    /// The catalogue's id for the model that answered on a rung, where that is not the one that is bound to it.
    #[serde(skip_serializing_if = "is_default")]
    pub answered: BTreeMap<Rung, String>,
    /// The routed model that the host took for the session's own when it resumed.
    #[serde(skip_serializing_if = "is_default")]
    pub restored: Option<String>,
}

/// What a host says of itself with a prompt. What is absent stays as it was, but for `available`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HostFacts<'a> {
    pub model: Option<&'a str>,
    pub abilities: Option<Abilities>,
    pub cache_ttl: Option<CacheTtl>,
    pub now: Option<Timestamp>,
    pub context_tokens: Option<u64>,
    pub plan_mode: bool,
    pub setup: Option<&'a Setup>,
    pub agent_has_model: bool,
    pub available: Option<&'a [String]>,
}

impl Host {
    pub(crate) fn mode(&self, config: &Config) -> Mode {
        self.mode.unwrap_or(config.mode)
    }

    pub(crate) fn update(&mut self, facts: HostFacts<'_>) {
        if let Some(model) = facts.model {
            self.set_model(model);
        }
        if let Some(setup) = facts.setup {
            self.setup = setup.shortened();
            self.agent_has_model = facts.agent_has_model;
        }
        self.set_available(facts.available);
        self.plan_mode = facts.plan_mode;
        self.abilities = facts.abilities.unwrap_or(self.abilities);
        self.cache_ttl = facts.cache_ttl.unwrap_or(self.cache_ttl);
        self.now = facts.now.or(self.now);
    }

    pub(crate) fn set_model(&mut self, model: &str) {
        if self.restored.as_deref() != Some(model) {
            self.model = Some(model_name(model));
            self.restored = None;
        }
    }

    pub(crate) fn set_available(&mut self, names: Option<&[String]>) {
        self.available = names.map(|names| names.iter().take(MAX_AVAILABLE).map(|name| model_name(name)).collect());
    }
}

/// How the user has set the host up, as far as that bears on the models.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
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

    fn shortened(&self) -> Self {
        let [haiku, sonnet, opus, advisor, agent] = [&self.haiku, &self.sonnet, &self.opus, &self.advisor, &self.agent]
            .map(|name| name.as_deref().map(model_name));
        Self { haiku, sonnet, opus, advisor, agent, ..*self }
    }
}

/// What a host is able to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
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
