//! A request to a model, as far as it bears on the route.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::conversation::Messages;
use super::message::text_bytes;
use crate::base::catalogue::RequestFeature;
use crate::base::{CacheTtl, Decimal, Role, Timestamp};
use crate::pipeline::judge::{JudgeReplies, Opinion};
use crate::session::learning::Learned;
use crate::session::{Abilities, Setup, State};

const DEFAULT_TEMPERATURE: Decimal = Decimal::from_millionths(1_000_000);
const DEFAULT_TOP_P: Decimal = Decimal::from_millionths(990_000);

/// A conversation, in place of a prompt. Only `messages` is required.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct MessagesRequest {
    /// The whole conversation so far.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(!default))]
    pub messages: Messages,
    /// The request's system prompt, as text or as blocks. It adds to the size.
    pub system: Option<Value>,
    /// The request's tools, in any shape. They add to the size.
    pub tools: Option<Value>,
    /// The request's `tool_choice`. A model that would refuse this field, or one of the next five, is no candidate.
    pub tool_choice: Option<Value>,
    /// The request's `thinking`.
    pub thinking: Option<Value>,
    /// The request's `temperature`.
    pub temperature: Option<Decimal>,
    /// The request's `top_p`.
    pub top_p: Option<Decimal>,
    /// The request's `top_k`.
    pub top_k: Option<u32>,
    /// The request's limit on its output.
    pub max_tokens: Option<u64>,
    /// Whether `am:` commands and plain words such as "use opus" count, where the configuration allows them too.
    #[serde(default)]
    pub commands: bool,
    /// The model that the user selected. It is no pin; a conversation on an unknown model is left alone.
    pub session_model: Option<String>,
    /// The size of the whole request, if it is more than the estimate. It only rules out windows that are too small.
    pub context_tokens: Option<u64>,
    /// The models that the host may use. Absent means all.
    pub available: Option<Vec<String>>,
    /// The caller's own verdict on the last prompt, in whole or in part. It never lowers a floor.
    pub verdict: Option<Opinion>,
    /// The files that the last prompt plans or changes.
    #[serde(default)]
    pub files: Vec<String>,
    /// The project's folder, to which absolute paths are made relative.
    pub cwd: Option<String>,
    /// Open questions that block the last prompt's work.
    #[serde(default)]
    pub unknowns: Vec<String>,
    /// A workflow role for the last prompt, whose model is final.
    pub role: Option<Role>,
    /// Whether the host is in plan mode, if the conversation does not show it.
    #[serde(default)]
    pub plan_mode: bool,
    /// What the host is able to do. Absent means that it sets the model and the effort.
    pub host: Option<Abilities>,
    /// How the host is set up.
    pub setup: Option<Box<Setup>>,
    /// The time. Without it, caches count as warm.
    pub now: Option<Timestamp>,
    /// The prompt cache's lifetime. Absent means five minutes, unless a `cache_control` in the request asks for an hour.
    pub cache_ttl: Option<CacheTtl>,
    /// The judges' replies, on the second call of a round trip.
    pub judge_replies: Option<JudgeReplies>,
    /// What the project has learned.
    pub learned: Option<Learned>,
    /// The state from an earlier request of this conversation, or from an event since. Only later messages are then read.
    pub state: Option<State>,
}

impl From<Messages> for MessagesRequest {
    fn from(messages: Messages) -> Self {
        Self { messages, ..Self::default() }
    }
}

impl MessagesRequest {
    pub(super) fn system_texts(&self) -> Vec<&str> {
        let blocks = self.system.iter().filter_map(Value::as_array).flatten().map(|block| &block["text"]);
        blocks.chain(&self.system).filter_map(Value::as_str).collect()
    }

    /// The size of what comes before the messages. A model reads a tool's schema as JSON, keys and all.
    pub(super) fn preamble_bytes(&self) -> u64 {
        let loaded = self.tools.iter().filter_map(Value::as_array).flatten().filter(|it| it["defer_loading"] != true);
        self.system.as_ref().map_or(0, text_bytes) + loaded.map(|tool| tool.to_string().len() as u64).sum::<u64>()
    }

    pub(super) fn cache_ttl(&self) -> CacheTtl {
        let last_message = self.messages.0.last().map(|message| &message["content"]);
        let mut blocks = self.system.iter().chain(last_message).filter_map(Value::as_array).flatten();
        let asks_for_hour = blocks.any(|block| block["cache_control"]["ttl"] == "1h");
        self.cache_ttl.unwrap_or(if asks_for_hour { CacheTtl::OneHour } else { CacheTtl::FiveMinutes })
    }

    pub(super) fn offers_tools(&self) -> bool {
        self.tools.as_ref().and_then(Value::as_array).is_some_and(|tools| !tools.is_empty())
    }

    /// What it has that some models refuse.
    pub(super) fn features(&self) -> Vec<RequestFeature> {
        let sets_sampling = self.temperature.is_some_and(|it| it != DEFAULT_TEMPERATURE || self.top_p.is_some())
            || self.top_p.is_some_and(|it| it != DEFAULT_TOP_P)
            || self.top_k.is_some();
        // Every API has its own words for a call that is demanded, and they share these for one that is not.
        let choice =
            self.tool_choice.as_ref().map(|choice| choice.get("mode").or(choice.get("type")).unwrap_or(choice));
        let forces_tool = choice.is_some_and(|choice| choice != "auto" && choice != "none");
        let thinking = match self.thinking.as_ref().and_then(|thinking| thinking["type"].as_str()) {
            Some("disabled") => Some(RequestFeature::ThinkingOff),
            Some("enabled") => Some(RequestFeature::ThinkingBudget),
            Some("adaptive") => Some(RequestFeature::AdaptiveThinking),
            _ => None,
        };
        let others = [(sets_sampling, RequestFeature::Sampling), (forces_tool, RequestFeature::ForcedTool)];
        others.into_iter().filter_map(|(has, feature)| has.then_some(feature)).chain(thinking).collect()
    }
}
