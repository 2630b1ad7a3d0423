//! What goes into a route, and what comes out.

use serde::{Deserialize, Serialize};

use crate::config::Mode;
use crate::delegation::Delegation;
use crate::judge::{JudgeReplies, JudgeRequests, Opinion};
use crate::learning::Learned;
use crate::{Action, CacheTtl, Category, Choice, Effort, Kind, Reason, Risk, Role, Rung, State, Tier, Timestamp};

/// A prompt, and what the host knows around it. Only the prompt is required.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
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
    /// The models that the host may use. Absent means all.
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
    /// What the host is able to do. It is remembered, and starts as everything.
    pub host: Option<Abilities>,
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
}

impl Abilities {
    /// What a command hook can do: none of these.
    pub const NONE: Self = Self { model: false, effort: false, agents: false, judges: false };
}

impl Default for Abilities {
    fn default() -> Self {
        Self { model: true, effort: true, agents: true, judges: true }
    }
}

/// Where a prompt goes, and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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
    /// The size of the work.
    pub tier: Tier,
    /// The sort of work.
    pub kind: Kind,
    /// Whether the tier can be trusted.
    pub sure: bool,
    /// The risk of the task that the prompt belongs to.
    pub risk: Risk,
    /// That task's risky areas.
    pub risks: Vec<Category>,
    /// Whether the work should go to a subagent.
    pub delegation: Delegation,
    /// The prompt without its `am:` commands, if it had any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// A note for the model to read beside the prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directive: Option<String>,
    /// Calls to make before routing again with the same state and `judge_replies`. This decision stands without them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judges: Option<JudgeRequests>,
    /// What else the host should do.
    pub actions: Vec<Action>,
    /// Why, in the order of the stages.
    pub reasons: Vec<Reason>,
    /// The rule, among `reasons`, that did most to settle the route.
    pub rule: &'static str,
    /// The mode in force.
    pub mode: Mode,
    /// The version of Tierwise.
    pub version: &'static str,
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

    /// The decision with no text from the prompt, for logs.
    pub fn audit(&self) -> Audit {
        Audit {
            applied: Choice { model: self.model, effort: self.effort },
            recommended: self.recommended,
            minimum: self.minimum,
            held: self.held,
            tier: self.tier,
            kind: self.kind,
            sure: self.sure,
            risk: self.risk,
            risks: self.risks.clone(),
            delegate: self.delegation.delegate,
            rule: self.rule.to_owned(),
            rules: self.reasons.iter().map(|reason| reason.rule.to_string()).collect(),
            mode: self.mode,
            version: self.version.to_owned(),
            config_fingerprint: self.config_fingerprint.clone(),
        }
    }
}

/// A decision with no text from the prompt. The fields are those of [`Decision`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "documented on `Decision`")]
pub struct Audit {
    pub applied: Choice,
    pub recommended: Choice,
    pub minimum: Rung,
    pub held: bool,
    pub tier: Tier,
    pub kind: Kind,
    pub sure: bool,
    pub risk: Risk,
    pub risks: Vec<Category>,
    pub delegate: bool,
    pub rule: String,
    pub rules: Vec<String>,
    pub mode: Mode,
    pub version: String,
    pub config_fingerprint: String,
}
