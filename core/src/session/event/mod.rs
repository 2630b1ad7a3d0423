//! What a host reports after the route, and what it is asked to do in return.

mod action;
mod escalation;
mod request;
mod user;
mod work;

use serde::{Deserialize, Serialize};

pub use self::action::{Action, Assignment, Charge, Compaction, Gap, SecondLook};
pub use self::escalation::{Escalation, Sign, Step};
pub use self::request::{Failure, Judged, Meter, Purpose, SideUsage, Usage};
pub use self::user::{Interjection, ModelSwitch, Pin, Recall, SessionChange, Speaker, Utterance};
pub use self::work::{
    AgentReport, AgentStart, BackgroundTask, Stop, TaskStatus, ToolUse, TurnOutcome, TurnStatus, WorkflowStage,
};

/// Something that happened in the session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The agent that a `spawn` action asked for has ended, or the request of a `second_look` has.
    AgentFinished(AgentReport),
    /// The host changed the session's model. That is a pin if a person chose it.
    ModelSwitch(ModelSwitch),
    /// A request got no response. The answer names the model to send it to again.
    Failed(Failure),
    /// A request outside the main thread was answered.
    SideUsage(SideUsage),
    /// The user said that the task is over, as `am:new` does. Its floor ends.
    TaskEnded,
    /// A stored session was opened anew, and the host gives it the conversation's text.
    Recall(Recall),
    /// Late judges have answered, or are overdue. The answer may name another model.
    Judged(Judged),
}
