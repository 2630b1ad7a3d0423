//! How the user and their organisation have set the host up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::stored::{MAX_MODEL_NAMES, is_default, model_name, model_names};
use crate::base::catalogue::{RequestFeature, without_window};
use crate::base::{Effort, Rung};

/// How the user has set the host up, as far as that bears on the models. Each list is read up to its 64th entry.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[expect(clippy::struct_excessive_bools, reason = "each is a setting of its own")]
pub struct Setup {
    /// The model that the host's alias `haiku` stands for. Absent means what usage has shown, else the catalogue's.
    pub haiku: Option<String>,
    /// The same for `sonnet`.
    pub sonnet: Option<String>,
    /// The same for `opus`.
    pub opus: Option<String>,
    /// The advisor's model. The service refuses a request to a model of a higher `advisor_rank`.
    pub advisor: Option<String>,
    /// The definition that the main agent runs as. If it names a model, or is not known, the session's model is pinned.
    pub agent: Option<String>,
    /// Whether fast mode is on, which pins the session's model.
    pub fast: bool,
    /// Whether a change of effort loses the cache on every model, as it does through some providers. Absent means that it
    /// does for a `direct` host.
    #[serde(skip_serializing_if = "is_default")]
    pub effort_loses_cache: Option<bool>,
    /// What the requests have that some models refuse. Such a model is no candidate.
    #[serde(skip_serializing_if = "is_default")]
    pub features: Vec<RequestFeature>,
    /// Their `max_tokens`. A model that takes less is no candidate.
    #[serde(skip_serializing_if = "is_default")]
    pub max_tokens: Option<u64>,
    /// Whether the provider is Bedrock, Google Cloud or Foundry.
    #[serde(skip_serializing_if = "is_default")]
    pub cloud: bool,
    /// The provider's own id for each of Anthropic's, as in `modelOverrides`.
    #[serde(skip_serializing_if = "is_default")]
    pub overrides: BTreeMap<String, String>,
    /// The models that the host will not use, as in `deniedModels`.
    #[serde(skip_serializing_if = "is_default")]
    pub denied: Vec<String>,
    /// Whether an id in `available` allows no later version, as with `availableModelsMatch: "exact"`.
    #[serde(skip_serializing_if = "is_default")]
    pub exact_versions: bool,
    /// The effort in the user's settings. It is no pin: savings are measured against it. Absent means the model's default.
    #[serde(skip_serializing_if = "is_default")]
    pub effort: Option<Effort>,
    /// The effort that the host sends, whichever is asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub locked_effort: Option<Effort>,
    /// The highest effort that it sends.
    #[serde(skip_serializing_if = "is_default")]
    pub max_effort: Option<Effort>,
    /// The same for single models, in place of `max_effort`.
    #[serde(skip_serializing_if = "is_default")]
    pub max_effort_by_model: BTreeMap<String, Effort>,
    /// Whether requests go out in auto mode, which some models lack. By default they do in plan mode too.
    #[serde(skip_serializing_if = "is_default")]
    pub auto_mode: bool,
    /// Whether a script reads the turn's last message. The model is then not sent back to write another.
    #[serde(skip_serializing_if = "is_default")]
    pub script: bool,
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

    /// Anthropic's id for one of the provider's own. Any other name is returned as it is.
    pub(crate) fn without_override<'a>(&'a self, name: &'a str) -> &'a str {
        let found = self.overrides.iter().find(|(_, own)| without_window(own) == without_window(name));
        found.map_or(name, |(id, _)| id)
    }

    /// The weakest rung whose alias stands for a cloud's id. Elsewhere an unknown id may be any vendor's model.
    pub(crate) fn rung_of_cloud_id(&self, id: &str) -> Option<Rung> {
        if !self.cloud && !id.starts_with("arn:") {
            return None;
        }
        Rung::ALL.iter().copied().find(|&rung| self.alias(rung).map(without_window) == Some(without_window(id)))
    }

    pub(crate) fn shortened(&self) -> Self {
        let [haiku, sonnet, opus, advisor, agent] = [&self.haiku, &self.sonnet, &self.opus, &self.advisor, &self.agent]
            .map(|name| name.as_deref().map(model_name));
        let overrides = self.overrides.iter().take(MAX_MODEL_NAMES);
        let max_efforts = self.max_effort_by_model.iter().take(MAX_MODEL_NAMES);
        Self {
            haiku,
            sonnet,
            opus,
            advisor,
            agent,
            overrides: overrides.map(|(id, own)| (model_name(id), model_name(own))).collect(),
            denied: model_names(&self.denied),
            features: RequestFeature::ALL.iter().copied().filter(|feature| self.features.contains(feature)).collect(),
            max_effort_by_model: max_efforts.map(|(id, &effort)| (model_name(id), effort)).collect(),
            ..*self
        }
    }
}
