//! From a hook's payload to requests.

use serde::Deserialize;
use serde_json::Value;

use super::Feature;
use crate::event::{AgentStart, Event, Pin, SessionChange, Stop, ToolUse};
use crate::wire::{self, ObserveRequest, Request};
use crate::{Abilities, Error, ErrorCode, GuardRequest, Result, RouteRequest, SpawnRequest};

/// One run of a command hook.
#[derive(Debug, Clone)]
pub struct Hook {
    pub(super) payload: Payload,
    features: Vec<Feature>,
}

/// The fields that matter, of all events. The host adds others from version to version.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Payload {
    pub hook_event_name: String,
    session_id: Option<String>,
    cwd: Option<String>,
    permission_mode: String,
    model: Option<String>,
    prompt: String,
    tool_name: String,
    pub tool_input: Value,
    tool_response: Value,
    tool_use_id: Option<String>,
    error: String,
    is_interrupt: bool,
    agent_id: Option<String>,
    agent_type: Option<String>,
    source: String,
    to_model: Option<String>,
    last_assistant_message: Option<String>,
    background_tasks: Vec<Value>,
}

impl Hook {
    /// Reads a payload, as the host writes it to the hook's standard input.
    ///
    /// # Errors
    ///
    /// Those of [`wire::parse_object`], and [`ErrorCode::InvalidRequest`] if the event or its tool has no name.
    pub fn parse(payload: &[u8], features: &[Feature]) -> Result<Self> {
        let payload: Payload = wire::from_fields(wire::parse_object(payload)?)?;
        let missing = match &*payload.hook_event_name {
            "" => "hook_event_name",
            "PreToolUse" if payload.tool_name.is_empty() => "tool_name",
            _ => return Ok(Self { payload, features: features.to_vec() }),
        };
        Err(Error::new(ErrorCode::InvalidRequest, format!("the hook's payload has no `{missing}`")))
    }

    /// The host's id for the session.
    pub fn session_id(&self) -> Option<&str> {
        self.payload.session_id.as_deref()
    }

    /// The session's working folder.
    pub fn cwd(&self) -> Option<&str> {
        self.payload.cwd.as_deref()
    }

    pub(super) fn runs(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// The requests to run, in order, each on the state that the one before it left.
    pub fn requests(&self) -> Vec<Request> {
        let observe = |event| Request::Observe(ObserveRequest::new(event));
        let model = self.payload.model.clone().filter(|_| self.payload.agent_id.is_none());
        let news = model.map(|model| Event::Session(SessionChange { model: Some(model), ..SessionChange::default() }));
        let main = match &*self.payload.hook_event_name {
            "UserPromptSubmit" => Some(Request::Route(self.route())),
            "PreToolUse" => self.before_tool(),
            _ => self.event().map(observe),
        };
        news.map(observe).into_iter().chain(main).collect()
    }

    fn route(&self) -> RouteRequest {
        RouteRequest {
            plan_mode: self.payload.permission_mode == "plan",
            host: Some(Abilities::NONE),
            ..RouteRequest::new(&*self.payload.prompt)
        }
    }

    fn before_tool(&self) -> Option<Request> {
        let payload = &self.payload;
        let field = |name| payload.tool_input.get(name).and_then(Value::as_str).map(str::to_owned);
        // A session started with `--agent` has an agent type too, but no agent id.
        let caller = payload.agent_type.clone().filter(|_| payload.agent_id.is_some());
        if matches!(&*payload.tool_name, "Agent" | "Task") {
            let spawn = SpawnRequest {
                agent: field("subagent_type"),
                model: field("model"),
                parent: caller,
                parent_id: payload.agent_id.clone(),
                ..SpawnRequest::new(field("prompt").unwrap_or_default())
            };
            return self.runs(Feature::Spawns).then_some(Request::Spawn(spawn));
        }
        self.runs(Feature::Guard).then(|| {
            Request::Guard(GuardRequest {
                tool: payload.tool_name.clone(),
                input: payload.tool_input.clone(),
                subagent: payload.agent_id.is_some(),
                agent: caller,
                model: payload.model.clone(),
                cwd: payload.cwd.clone(),
                ..GuardRequest::default()
            })
        })
    }

    fn event(&self) -> Option<Event> {
        let payload = &self.payload;
        Some(match (&*payload.hook_event_name, &*payload.source) {
            ("PostToolUse", _) => Event::Tool(self.tool_use(false)),
            ("PostToolUseFailure", _) if !payload.is_interrupt => Event::Tool(self.tool_use(true)),
            ("Stop", _) => Event::Stop(Stop {
                last_reply: payload.last_assistant_message.clone(),
                // A dev server may run for the whole session, so only agents are waited for.
                background: payload.background_tasks.iter().any(|task| task["type"] != "shell"),
                has_checks: None,
            }),
            ("SubagentStart", _) => {
                Event::AgentStarted(AgentStart { id: payload.agent_id.clone()?, agent: payload.agent_type.clone()? })
            }
            ("PostModelSwitch", "command" | "picker") => {
                Event::Pin(Pin { model: payload.to_model.clone(), ..Pin::default() })
            }
            ("SessionStart", "compact") => Event::Compacted,
            ("SessionStart", "clear") => Event::Cleared,
            _ => return None,
        })
    }

    fn tool_use(&self, failed: bool) -> ToolUse {
        let payload = &self.payload;
        let streams = ["stdout", "stderr"].map(|name| payload.tool_response[name].as_str().unwrap_or_default());
        ToolUse {
            tool: payload.tool_name.clone(),
            input: payload.tool_input.clone(),
            output: if failed { payload.error.clone() } else { streams.join("\n") },
            failed,
            id: payload.tool_use_id.clone(),
            cwd: payload.cwd.clone(),
        }
    }
}
