//! From a hook's payload to requests.

use serde::Deserialize;
use serde_json::Value;

use super::Feature;
use crate::base::tools::Tool;
use crate::base::{Error, ErrorCode, Result};
use crate::hosts::wire::{self, Request};
use crate::router::{GuardRequest, RouteRequest, SpawnRequest};
use crate::session::Abilities;
use crate::session::event::{AgentStart, BackgroundTask, Event, ModelSwitch, SessionChange, Stop, ToolUse};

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
    requested_model: Option<String>,
    last_assistant_message: Option<String>,
    background_tasks: Vec<BackgroundTask>,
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
        let observe = |event: Event| Request::Observe(event.into());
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
        if Tool::named(&payload.tool_name) == Some(Tool::Spawn) {
            if !self.runs(Feature::Spawns) {
                // The call is left alone, but the session must know that the turn has delegated.
                return Some(Request::Observe(Event::Tool(self.tool_use(false)).into()));
            }
            let spawn = SpawnRequest {
                agent: field("subagent_type"),
                model: field("model"),
                effort: field("effort").and_then(|effort| effort.parse().ok()),
                parent: caller,
                parent_id: payload.agent_id.clone(),
                ..SpawnRequest::new(field("prompt").unwrap_or_default())
            };
            return Some(Request::Spawn(spawn));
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
                background_tasks: payload.background_tasks.clone(),
                ..Stop::default()
            }),
            ("SubagentStart", _) => {
                Event::AgentStarted(AgentStart { id: payload.agent_id.clone()?, agent: payload.agent_type.clone()? })
            }
            ("PostModelSwitch", source) => Event::ModelSwitch(ModelSwitch {
                source: source.to_owned(),
                to_model: payload.to_model.clone()?,
                requested_model: payload.requested_model.clone(),
            }),
            ("SessionStart", "compact") => Event::Compacted,
            ("SessionStart", "clear") => Event::Cleared,
            _ => return None,
        })
    }

    fn tool_use(&self, failed: bool) -> ToolUse {
        let payload = &self.payload;
        ToolUse {
            no_status: false,
            tool: payload.tool_name.clone(),
            input: payload.tool_input.clone(),
            output: if failed { payload.error.clone() } else { response_text(&payload.tool_response) },
            failed,
            id: payload.tool_use_id.clone(),
            cwd: payload.cwd.clone(),
        }
    }
}

/// A tool's result in the host's own words. A hook gets it as fields, where the model reads text.
fn response_text(response: &Value) -> String {
    let is_set = |field: &str| !matches!(response[field], Value::Null | Value::Bool(false));
    let ending = if is_set("backgroundTaskId") || is_set("backgroundedByUser") {
        "Command running in background"
    } else if is_set("timedOutAfterMs") || is_set("interrupted") {
        "Command was aborted before completion"
    } else if response["type"] == "update" {
        "The file has been updated"
    } else {
        ""
    };
    let streams = [response, &response["stdout"], &response["stderr"]].into_iter().filter_map(Value::as_str);
    streams.chain([ending]).collect::<Vec<_>>().join("\n")
}
