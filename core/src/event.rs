//! What a host reports after the route, and what it is asked to do in return.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::Mode;
use crate::{Effort, Kind, Money, Reason, Role, Rung, State, Tier, Timestamp, Tokens};

/// Something that happened in the session.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A main-thread request was answered.
    Usage(Usage),
    /// The conversation was compacted.
    Compacted,
    /// The conversation was cleared, which ends the task.
    Cleared,
    /// The user chose a model or an effort for the session.
    Pin(Pin),
    /// The session's model or mode became known, or changed.
    Session(SessionChange),
    /// The user wrote during a turn, and the host delivered it into that turn.
    Interjection(Interjection),
    /// A tool ran, in the main agent or a subagent.
    Tool(ToolUse),
    /// The main agent is about to end its turn.
    Stop(Stop),
    /// A subagent started.
    AgentStarted(AgentStart),
    /// The agent that a `spawn` action asked for has ended.
    AgentFinished(AgentReport),
}

/// The tokens of one main-thread request.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Usage {
    /// The model that answered.
    pub model: String,
    /// When.
    pub at: Option<Timestamp>,
    /// Input that was neither read from the cache nor written to it.
    #[serde(default)]
    pub input: u64,
    /// Input read from the cache.
    #[serde(default)]
    pub cache_read: u64,
    /// Input written to the cache.
    #[serde(default)]
    pub cache_write: u64,
    /// Output.
    #[serde(default)]
    pub output: u64,
}

impl Usage {
    /// A request's usage.
    pub fn new(model: impl Into<String>, at: Option<Timestamp>, tokens: Tokens) -> Self {
        let Tokens { input, cache_read, cache_write, output } = tokens;
        Self { model: model.into(), at, input, cache_read, cache_write, output }
    }

    /// The four counts.
    pub const fn tokens(&self) -> Tokens {
        Tokens { input: self.input, cache_read: self.cache_read, cache_write: self.cache_write, output: self.output }
    }
}

/// A session pin. What is absent stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Pin {
    /// The model, as the host spells it.
    pub model: Option<String>,
    /// The effort.
    pub effort: Option<Effort>,
    /// Give the choice of model back to routing.
    pub reset_model: bool,
    /// Give the choice of effort back to routing.
    pub reset_effort: bool,
}

/// A prompt that joins the running turn. It can raise the floor or pin, and it ends nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Interjection {
    /// The prompt, as submitted.
    pub prompt: String,
}

/// News of the session itself. What is absent stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SessionChange {
    /// The model that the user selected. It is no pin.
    pub model: Option<String>,
    /// A mode for this session alone.
    pub mode: Option<Mode>,
    /// Go back to the configuration's mode.
    pub reset_mode: bool,
}

/// A tool call that has run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ToolUse {
    /// The tool's name.
    pub tool: String,
    /// The tool's own input.
    #[serde(default)]
    pub input: Value,
    /// What it printed.
    #[serde(default)]
    pub output: String,
    /// Whether the host reported an error. For a command, that is a non-zero exit.
    #[serde(default)]
    pub failed: bool,
    /// The call's id. A call that is reported twice counts once.
    pub id: Option<String>,
    /// The project's folder, to which absolute paths are made relative.
    pub cwd: Option<String>,
}

/// The circumstances in which a turn ends.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Stop {
    /// The main agent's last message. Its end is kept for the next prompt.
    pub last_reply: Option<String>,
    /// Whether background agents are still running.
    pub background: bool,
    /// Whether the project has any tests or build to run. Absent means that it has.
    pub has_checks: Option<bool>,
}

/// A subagent that has started, for hosts that do not track depth themselves.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AgentStart {
    /// The host's id for it.
    pub id: String,
    /// The name of its definition.
    pub agent: String,
}

/// How an agent that Tierwise asked for ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AgentReport {
    /// Its answer. Absent if it failed, was refused or was interrupted.
    pub answer: Option<String>,
}

/// Something that the host should do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Block the stop, and give the main agent this message.
    #[non_exhaustive]
    SendBack {
        /// The message for the model.
        message: String,
    },
    /// Start this agent, wait for it, and report `agent_finished`.
    Spawn(Assignment),
    /// Tell the user.
    #[non_exhaustive]
    Notify {
        /// The message for the user.
        message: String,
    },
    /// Log this step up, and let the project learn from it.
    Escalation(Escalation),
    /// Log this turn, which should have delegated and did not.
    Gap(Gap),
}

/// An agent to start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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
    /// Its effort.
    pub effort: Option<Effort>,
    /// Its brief.
    pub prompt: String,
}

word_enum! {
    /// A step on the ladder.
    #[non_exhaustive]
    pub enum Step {
        /// More effort on the same model.
        Effort = "effort",
        /// The next model.
        Model = "model",
        /// A fresh builder on the next model.
        Rescue = "rescue",
    }
}

word_enum! {
    /// A sign that work is failing, the weak ones first.
    #[non_exhaustive]
    pub enum Sign {
        /// The user complained.
        Complaint = "complaint",
        /// The same failure came back after an edit.
        SameFailure = "same_failure",
        /// The user complained twice in a row.
        RepeatedComplaint = "repeated_complaint",
        /// A check that had passed fails.
        Regression = "regression",
        /// The model stopped on a failing check.
        FailingCheck = "failing_check",
        /// The reviewer found a blocker.
        Blocker = "blocker",
    }
}

/// One step up the ladder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Escalation {
    /// What rose.
    pub step: Step,
    /// The evidence.
    pub sign: Sign,
    /// The model that works on the task now.
    pub model: Rung,
    /// Its effort.
    pub effort: Option<Effort>,
    /// The sort of task.
    pub kind: Kind,
    /// The size of the task.
    pub tier: Tier,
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

word_enum! {
    /// Where the task's changes stand.
    #[non_exhaustive]
    pub enum TaskStatus {
        /// Nothing has changed that needs a check.
        Clear = "clear",
        /// No check has passed since the last edit.
        Unverified = "unverified",
        /// A check fails that did not before the work.
        Failing = "failing",
        /// A check has passed since the last edit.
        Verified = "verified",
    }
}

word_enum! {
    /// Where the `am:run` workflow stands.
    #[non_exhaustive]
    pub enum WorkflowStage {
        /// The explorer finds the code.
        Discover = "discover",
        /// The planner writes the plan.
        Plan = "plan",
        /// The builder makes the change.
        Build = "build",
        /// The verifier runs the checks.
        Verify = "verify",
        /// The reviewer reads the change.
        Review = "review",
        /// It ended verified and reviewed.
        Done = "done",
        /// It ended short of that, and the reasons say why.
        Exhausted = "exhausted",
    }
}

/// The answer to an event.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Observation {
    /// The model for the main agent's next request. Null leaves the host's choice.
    pub model: Option<Rung>,
    /// That model's id.
    pub model_id: Option<String>,
    /// The effort for that request. Null leaves the host's choice.
    pub effort: Option<Effort>,
    /// What the host should do, in order.
    pub actions: Vec<Action>,
    /// Where the task's changes stand.
    pub status: TaskStatus,
    /// Where the task's workflow stands, if it has one.
    pub workflow: Option<WorkflowStage>,
    /// Why, in order.
    pub reasons: Vec<Reason>,
    /// The state for the session's next call.
    pub state: State,
}
