//! Shorthands for the events that hosts build by hand.

use serde_json::Value;

use crate::base::Effort;
use crate::session::event::{AgentReport, AgentStart, Failure, Interjection, Pin, Stop, ToolUse};

impl ToolUse {
    /// A call that succeeded and printed nothing.
    pub fn new(tool: impl Into<String>, input: Value) -> Self {
        Self { tool: tool.into(), input, ..Self::default() }
    }

    /// A shell command that has run.
    pub fn command(command: impl Into<String>, output: impl Into<String>, failed: bool) -> Self {
        Self { output: output.into(), failed, ..Self::new("Bash", serde_json::json!({ "command": command.into() })) }
    }
}

impl Failure {
    /// A request to this model that failed, with the HTTP status if it is known.
    pub fn new(model: impl Into<String>, status: Option<u16>) -> Self {
        Self { model: model.into(), status, at: None }
    }
}

impl Pin {
    /// Pins a model, an effort or both.
    pub fn new(model: Option<&str>, effort: Option<Effort>) -> Self {
        Self { model: model.map(str::to_owned), effort, ..Self::default() }
    }
}

impl Stop {
    /// A turn that ends with this reply.
    pub fn new(last_reply: impl Into<String>) -> Self {
        Self { last_reply: Some(last_reply.into()), ..Self::default() }
    }
}

impl Interjection {
    /// A prompt that joins the running turn.
    pub fn new(prompt: impl Into<String>) -> Self {
        Self { prompt: prompt.into() }
    }
}

impl AgentStart {
    /// A subagent with this id and the definition of this name.
    pub fn new(id: impl Into<String>, agent: impl Into<String>) -> Self {
        Self { id: id.into(), agent: agent.into() }
    }
}

impl AgentReport {
    /// An agent that ended with this answer, or with none.
    pub const fn new(answer: Option<String>) -> Self {
        Self { answer }
    }
}
