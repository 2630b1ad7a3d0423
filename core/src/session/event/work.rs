//! Events about the agents' work, and where that work stands after them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::Reason;

/// A tool call that has run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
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
    /// Whether the host cannot tell that. A check then counts by its output alone.
    #[serde(default)]
    pub no_status: bool,
    /// The call's id. A call that is reported twice counts once.
    pub id: Option<String>,
    /// The project's folder, to which absolute paths are made relative.
    pub cwd: Option<String>,
}

/// The circumstances in which a turn ends.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Stop {
    /// The main agent's last message. Its end is kept for the next prompt.
    pub last_reply: Option<String>,
    /// Whether background agents are still running.
    pub background: bool,
    /// Everything that still runs in the background, as Claude Code's `Stop` lists it. The gate waits for agents.
    pub background_tasks: Vec<BackgroundTask>,
    /// Whether the project has any tests or build to run. Absent means that it has.
    pub has_checks: Option<bool>,
}

/// Something that runs in the background. The host's other fields are ignored.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BackgroundTask {
    /// Its sort, such as `subagent` or `shell`.
    pub r#type: String,
}

/// A subagent that has started, for hosts that do not track depth themselves.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AgentStart {
    /// The host's id for it.
    pub id: String,
    /// The name of its definition.
    pub agent: String,
}

/// How an agent that Tierwise asked for ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AgentReport {
    /// Its answer. Absent if it failed, was refused or was interrupted.
    pub answer: Option<String>,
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

/// How a turn has ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TurnOutcome {
    /// Whether the work can be relied on.
    pub status: TurnStatus,
    /// Why. Its words are the name of the check, if one is to blame.
    pub cause: Reason,
    /// Whether this turn changed files. If not, the status is that of the task's earlier edits.
    pub edited: bool,
}

word_enum! {
    /// Whether the work can be relied on at the end of a turn.
    #[non_exhaustive]
    pub enum TurnStatus {
        /// Nothing has changed that needs a check.
        Clear = "clear",
        /// A check has passed since the last edit, and no reviewer objects.
        Verified = "verified",
        /// No check has passed since the last edit, or a reviewer gave no verdict.
        Unverified = "unverified",
        /// A check fails, or a reviewer's blocker has not been mended.
        Blocked = "blocked",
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
