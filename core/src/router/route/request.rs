//! What goes into a route, and what comes out.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::agents::AgentIndex;
use crate::base::{CacheTtl, Category, Choice, Effort, Kind, Reason, Risk, Role, Rung, Tier, Timestamp};
use crate::config::Mode;
use crate::pipeline::Estimate;
use crate::pipeline::delegation::Delegation;
use crate::pipeline::judge::{JudgeReplies, JudgeRequests, Opinion};
use crate::session::event::{Action, Meter};
use crate::session::learning::Learned;
use crate::session::{Abilities, Session, Setup, State};

/// A prompt, and what the host knows around it. Only the prompt is required.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RouteRequest {
    /// The prompt, as submitted.
    pub prompt: String,
    /// The reply before it. A go-ahead takes its size and risk from this.
    pub last_reply: Option<String>,
    /// The time. Without it, caches count as warm.
    pub now: Option<Timestamp>,
    /// The model that the user selected. It is no pin; a session on an unknown model is left alone.
    pub session_model: Option<String>,
    /// The size of the conversation. Absent means what usage last showed.
    pub context_tokens: Option<u64>,
    /// The prompt cache's lifetime.
    pub cache_ttl: Option<CacheTtl>,
    /// The files that are planned or changed.
    #[serde(default)]
    pub files: Vec<String>,
    /// The project's folder, to which absolute paths in `files` are made relative.
    pub cwd: Option<String>,
    /// Open questions that block the work.
    #[serde(default)]
    pub unknowns: Vec<String>,
    /// The models that the host may use, each a family, a version or a full id. Absent means all.
    pub available: Option<Vec<String>>,
    /// The caller's own verdict, in whole or in part. It never lowers a floor.
    pub verdict: Option<Opinion>,
    /// The judges' replies, on the second call of a round trip. Send it empty if neither answered.
    pub judge_replies: Option<JudgeReplies>,
    /// A workflow role, whose model is final.
    pub role: Option<Role>,
    /// Whether the host is in plan mode.
    #[serde(default)]
    pub plan_mode: bool,
    /// How many images or files come with the prompt.
    #[serde(default)]
    pub attachments: u32,
    /// What the host is able to do. It is remembered, and starts as `model`, `effort`, `agents` and `judges`.
    pub host: Option<Abilities>,
    /// How the user has set the host up. It is remembered.
    pub setup: Option<Box<Setup>>,
    /// The host's own figures on what the session has used.
    pub meter: Option<Meter>,
    /// What the project has learned.
    pub learned: Option<Learned>,
    /// The state from the session's previous call.
    pub state: Option<State>,
}

impl RouteRequest {
    /// A request that has only a prompt.
    pub fn new(prompt: impl Into<String>) -> Self {
        Self { prompt: prompt.into(), ..Self::default() }
    }

    /// The same request, as part of a session.
    #[must_use]
    pub fn with_state(self, state: State) -> Self {
        Self { state: Some(state), ..self }
    }

    /// Gives each part of the session what the request says of it. What is absent stays as it was, but for `available`.
    pub(crate) fn describe_host(&self, session: &mut Session, agents: &AgentIndex) {
        if let Some(setup) = &self.setup {
            session.set_up(setup, agents);
        }
        let Session { host, choices, conversation, .. } = session;
        host.stated_abilities = self.host.or(host.stated_abilities);
        host.set_available(self.available.as_deref());
        if let Some(model) = &self.session_model {
            choices.select(model);
        }
        choices.plan_mode = self.plan_mode;
        conversation.tokens = self.context_tokens.unwrap_or(conversation.tokens);
        conversation.stated_ttl = self.cache_ttl.or(conversation.stated_ttl);
        conversation.ledger.read(self.meter);
    }
}

impl From<&str> for RouteRequest {
    fn from(prompt: &str) -> Self {
        Self::new(prompt)
    }
}

impl From<String> for RouteRequest {
    fn from(prompt: String) -> Self {
        Self::new(prompt)
    }
}

/// Where a prompt goes, and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Decision {
    /// The model to use. Null leaves the host's choice.
    pub model: Option<Rung>,
    /// That model's id.
    pub model_id: Option<String>,
    /// The effort to use. Null leaves the host's choice.
    pub effort: Option<Effort>,
    /// The route as decided, also where the mode or the host keeps it from being applied.
    pub recommended: Choice,
    /// The weakest model that eligibility and floors allow. Only a pin goes under it.
    pub minimum: Rung,
    /// Whether the running model stays because a switch would waste the cache.
    pub held: bool,
    /// Whether only the host wrote the text. The route then stays as it was, and is not worth showing.
    #[serde(default)]
    pub unchanged: bool,
    /// The size of the work.
    pub tier: Tier,
    /// The sort of work.
    pub kind: Kind,
    /// Whether the tier can be trusted.
    pub sure: bool,
    /// The risk behind the floor of the task that the prompt belongs to.
    pub risk: Risk,
    /// That task's risky areas.
    pub risks: Vec<Category>,
    /// The chance that the work is risky, in percent. The plan has priced it.
    #[serde(default)]
    pub risk_chance: u32,
    /// The best few candidates with their expected costs: the route, its runners-up, and any that a summary would allow.
    #[serde(default)]
    pub candidates: Vec<Estimate>,
    /// Whether the work should go to a subagent.
    pub delegation: Delegation,
    /// The prompt without its `am:` commands, if it had any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// A note for the model to read beside the prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directive: Option<String>,
    /// Calls to make before routing again with the same state and `judge_replies` or, if they are `late`, beside the
    /// first request. This decision stands without them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judges: Option<JudgeRequests>,
    /// What else the host should do.
    pub actions: Vec<Action>,
    /// Why, in the order of the stages.
    pub reasons: Vec<Reason>,
    /// The rule, among `reasons`, that did most to settle the route.
    pub rule: Cow<'static, str>,
    /// The mode in force.
    pub mode: Mode,
    /// The version of Tierwise.
    pub version: Cow<'static, str>,
    /// Differs between configurations, and between releases whose defaults differ.
    pub config_fingerprint: String,
    /// The state for the session's next call.
    pub state: State,
}

impl Decision {
    /// The reason that did most to settle the route.
    pub fn main_reason(&self) -> Option<&Reason> {
        self.reasons.iter().rfind(|reason| reason.rule == self.rule)
    }
}
