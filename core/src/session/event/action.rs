//! What a host is asked to do in answer to a prompt or an event.

use serde::{Deserialize, Serialize};

use super::escalation::Escalation;
use super::request::Purpose;
use crate::base::{Effort, Kind, Money, Role, Rung};
use crate::session::learning::Lesson;

/// Something that the host should do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Block the stop, and give the main agent this message.
    SendBack {
        /// The message for the model.
        message: String,
    },
    /// Start this agent, wait for it, and report `agent_finished`.
    Spawn(Assignment),
    /// Tell the user.
    Notify {
        /// The message for the user.
        message: String,
    },
    /// Log this step up, and let the project learn from it.
    Escalation(Escalation),
    /// Log this turn, which should have delegated and did not.
    Gap(Gap),
    /// Replace the conversation by a summary before this turn's first request, and report `compacted`.
    Compact(Compaction),
    /// Give this to `learn` with the escalation before it, so that the lesson covers only such work.
    Setback(Lesson),
    /// Log what this request outside the main thread has cost.
    Charge(Charge),
    /// Make this one request, without tools, and report its reply as `agent_finished`.
    SecondLook(SecondLook),
}

/// A request in which a stronger model reads the ask and the diff.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SecondLook {
    /// The rung to call.
    pub model: Rung,
    /// The id on that rung.
    pub model_id: String,
    /// The effort. Null for a model that takes none.
    pub effort: Option<Effort>,
    /// How long to wait.
    pub deadline_ms: u32,
    /// The user message. Its diff is made from the `tool` events, so it is whole if they had their inputs.
    pub prompt: String,
}

/// The cost of a request outside the main thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Charge {
    /// What it was for.
    pub purpose: Purpose,
    /// At list prices. Null for a model that the catalogue lacks.
    pub cost: Option<Money>,
}

/// A compaction that is expected to pay.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Compaction {
    /// The model that writes the summary: the cheapest, and Haiku only of its own work.
    pub model: Rung,
    /// That model's id.
    pub model_id: String,
    /// The size of the conversation.
    pub tokens: u64,
    /// The estimated saving, after the cost of the summary and of the host's own pass over it.
    pub saving: Money,
    /// Whether the user must agree first. Where nobody can answer, that means no.
    pub ask: bool,
}

/// An agent to start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Assignment {
    /// Its job.
    pub role: Role,
    /// The name of the plugin's agent for that job.
    pub agent: String,
    /// Its model, which is final.
    pub model: Rung,
    /// That model's id.
    pub model_id: String,
    /// The model to go on with if that one fails: the user's own. Null means that there is no other.
    pub fallback_id: Option<String>,
    /// Its effort.
    pub effort: Option<Effort>,
    /// Its brief.
    pub prompt: String,
}

/// A turn that should have delegated and did not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Gap {
    /// The sort of work.
    pub kind: Kind,
    /// The model that the subagent would have used.
    pub model: Rung,
    /// The estimated cost of not delegating.
    pub missed: Money,
    /// Whether the estimate rests on this turn's usage, and not on a typical turn.
    pub measured: bool,
}
