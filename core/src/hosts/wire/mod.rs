//! Every operation by name, over JSON. The program and all bindings go through here, so they answer alike.

mod json;
mod requests;
mod stages;
mod status;

use serde::Serialize;
use serde_json::{Map, Value};

pub use self::json::{from_fields, parse_object, too_large};
pub use self::requests::*;
pub use self::status::SessionStatus;
use crate::agents::{AgentFile, Lint, Matches};
use crate::base::error::unknown_name;
use crate::base::{Error, ErrorCode, Result, text};
use crate::commands::evidence::Evidence;
use crate::hosts::messages::{Messages, MessagesRequest};
use crate::pipeline::Verdict;
use crate::pipeline::authority::Resolution;
use crate::pipeline::delegation::Delegation;
use crate::pipeline::floor::Floor;
use crate::pipeline::judge::JudgeRequests;
use crate::pipeline::switch::{Switch, SwitchRequest, switch_check};
use crate::router::optimize::Candidate;
use crate::router::{
    Decision, GuardDecision, GuardRequest, Observation, RouteRequest, Router, SpawnDecision, SpawnRequest,
};
use crate::session::State;
use crate::session::learning::Learned;

/// A request larger than this is refused.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// An operation, as the bindings offer it.
#[derive(Debug, Clone, Copy)]
pub struct Operation {
    /// Its name on the wire.
    pub name: &'static str,
    /// What it does.
    pub summary: &'static str,
    /// The fields that a binding's method takes by position, in order.
    pub positional: &'static [&'static str],
    /// Generates the schema of its fields.
    #[cfg(feature = "schema")]
    pub request: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
    /// Generates the schema of its answer.
    #[cfg(feature = "schema")]
    pub answer: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
}

macro_rules! operations {
    ($(#[doc = $doc:literal] $(#[doc($hidden:ident)])? $variant:ident $name:literal ($($positional:ident),*): $request:ty => $answer:ty = $run:expr;)+) => {
        /// Every operation.
        pub const OPERATIONS: &[Operation] = &[$(Operation {
            name: $name,
            summary: $doc.trim_ascii(),
            positional: &[$(stringify!($positional)),*],
            #[cfg(feature = "schema")]
            request: schemars::SchemaGenerator::subschema_for::<$request>,
            #[cfg(feature = "schema")]
            answer: schemars::SchemaGenerator::subschema_for::<$answer>,
        }),+];

        /// An operation with its fields. It serialises to a line of the pipe, and [`Request::parse`] reads one.
        #[derive(Debug, Clone, Serialize)]
        #[serde(tag = "op")]
        #[non_exhaustive]
        pub enum Request {
            $(#[doc = $doc] $(#[doc($hidden)])? #[serde(rename = $name)] $variant($request),)+
            /// `route`, with `messages` in place of `prompt`.
            #[serde(rename = "route")]
            RouteMessages(Box<MessagesRequest>),
        }

        /// An operation's answer.
        #[derive(Debug, Clone, Serialize)]
        #[serde(untagged)]
        #[allow(clippy::large_enum_variant, reason = "the large one is the common one")]
        pub enum Answer { $(#[doc = $doc] $variant($answer),)+ }

        impl Request {
            /// Reads the fields of the named operation.
            #[doc(hidden)]
            pub fn new(op: &str, mut fields: Map<String, Value>) -> Result<Self> {
                stages::unwrap_answers(op, &mut fields);
                if op == "route" && let Some(messages) = fields.remove("messages").filter(|it| !it.is_null()) {
                    return read_conversation(messages, fields).map(Box::new).map(Self::RouteMessages);
                }
                match op {
                    $($name => from_fields(fields).map(Self::$variant),)+
                    _ => Err(unknown_op(op)),
                }
            }
        }

        impl Router {
            /// Runs any operation.
            #[doc(hidden)]
            pub fn call(&self, request: Request) -> Answer {
                match request {
                    $(Request::$variant(request) => {
                        let run: fn($request, &Self) -> $answer = $run;
                        Answer::$variant(run(request, self))
                    })+
                    Request::RouteMessages(request) => Answer::Route(self.route_messages(*request)),
                }
            }
        }
    };
}

operations! {
    /// Decides the model and effort for a prompt.
    Route "route"(prompt): RouteRequest => Decision = |request, router| router.route(request);
    /// Takes an event, and answers with the new state and what the host should do.
    Observe "observe"(event): ObserveRequest => Observation = ObserveRequest::run;
    /// Rules on a tool call before it runs.
    Guard "guard"(tool, input): GuardRequest => GuardDecision = |request, router| router.guard(request);
    /// Decides whether a subagent may start, and its model and effort.
    Spawn "spawn"(prompt): SpawnRequest => SpawnDecision = |request, router| router.spawn(request);
    /// Gives the size, kind and risk of the work that a prompt starts.
    #[doc(hidden)] Assess "assess"(prompt): AssessRequest => Verdict = AssessRequest::run;
    /// Gives the floor that one prompt sets.
    #[doc(hidden)] Floor "floor"(prompt): FloorRequest => Floor = FloorRequest::run;
    /// Picks the model and effort with the least expected cost.
    #[doc(hidden)] Optimize "optimize"(): OptimizeRequest => Candidate = OptimizeRequest::run;
    /// Settles commands, pins, the role, the floor and the candidate.
    #[doc(hidden)] ResolvePins "resolve_pins"(): ResolvePinsRequest => Resolution = ResolvePinsRequest::run;
    /// Decides whether a change of model is worth the cache.
    SwitchCheck "switch_check"(): SwitchRequest => Switch = |request, router| switch_check(&router.config, &request);
    /// Scores a prompt for delegation to a subagent.
    #[doc(hidden)] ScoreDelegation "score_delegation"(prompt): ScoreDelegationRequest => Delegation = ScoreDelegationRequest::run;
    /// Reads what a command and its output say about the work.
    #[doc(hidden)] ReadEvidence "read_evidence"(command): ReadEvidenceRequest => Evidence = ReadEvidenceRequest::run;
    /// Adds an escalation to what a project has learned.
    #[doc(hidden)] Learn "learn"(escalation): LearnRequest => Learned = LearnRequest::run;
    /// Finds a model in the catalogue, however a host or a gateway spells it.
    #[doc(hidden)] FindModel "find_model"(name): FindModelRequest => FoundModel = FindModelRequest::run;
    /// Reads an agent file as Claude Code does.
    #[doc(hidden)] ReadAgent "read_agent"(text): ReadAgentRequest => AgentFile = ReadAgentRequest::run;
    /// Ranks agents for a prompt, and picks one if it really fits.
    #[doc(hidden)] MatchAgents "match_agents"(prompt): MatchAgentsRequest => Matches = MatchAgentsRequest::run;
    /// Lints agent files.
    #[doc(hidden)] LintAgents "lint_agents"(files): LintAgentsRequest => Lint = LintAgentsRequest::run;
}

fn unknown_op(op: &str) -> Error {
    Error::new(ErrorCode::UnknownOp, unknown_name("op", op, OPERATIONS.iter().map(|operation| operation.name)))
}

/// The messages are read apart from the other fields, since going through serde would copy them.
fn read_conversation(messages: Value, fields: Map<String, Value>) -> Result<MessagesRequest> {
    let replaced = ["prompt", "last_reply", "attachments"];
    if let Some(name) = replaced.iter().find(|&&name| fields.get(name).is_some_and(|value| !value.is_null())) {
        return Err(Error::new(ErrorCode::InvalidRequest, format!("give `{name}` or `messages`, not both")));
    }
    Ok(MessagesRequest { messages: Messages::try_from(messages)?, ..from_fields(fields)? })
}

/// Takes the operation's name out of a request's fields.
///
/// # Errors
///
/// [`ErrorCode::InvalidRequest`] if `op` is missing or is not a string.
pub fn take_op(fields: &mut Map<String, Value>) -> Result<String> {
    match fields.remove("op") {
        Some(Value::String(op)) => Ok(op),
        _ => Err(Error::new(ErrorCode::InvalidRequest, "a request needs `op`, the name of an operation")),
    }
}

/// An answer as one line of JSON, or `{"error": {"code", "message"}}`.
pub fn encode(result: &Result<impl Serialize>) -> String {
    let refusal = |error: &Error| serde_json::json!({ "error": error }).to_string();
    match result {
        Ok(answer) => text::to_json(answer, 4 << 10)
            .unwrap_or_else(|error| refusal(&Error::new(ErrorCode::Internal, error.to_string()))),
        Err(error) => refusal(error),
    }
}

impl Request {
    /// Reads a JSON object that names its operation in `op`.
    ///
    /// # Errors
    ///
    /// The [`ErrorCode`] that the pipe would answer with.
    pub fn parse(json: &[u8]) -> Result<Self> {
        let mut fields = parse_object(json)?;
        Self::new(&take_op(&mut fields)?, fields)
    }

    /// The same request, as part of a session. An operation that needs no state stays as it is.
    #[must_use]
    pub fn with_state(mut self, state: State) -> Self {
        match &mut self {
            Self::Route(RouteRequest { state: slot, .. })
            | Self::Observe(ObserveRequest { state: slot, .. })
            | Self::Guard(GuardRequest { state: slot, .. })
            | Self::Spawn(SpawnRequest { state: slot, .. }) => *slot = Some(state),
            Self::RouteMessages(request) => request.state = Some(state),
            _ => {}
        }
        self
    }
}

impl Answer {
    /// The state that a session keeps. A route that waits for the judges has none, as it is made again on the old one.
    pub const fn state_to_keep(&self) -> Option<&State> {
        if matches!(self, Self::Route(Decision { judges: Some(JudgeRequests { late: false, .. }), .. })) {
            None
        } else {
            self.state()
        }
    }

    /// The state for the session's next call, if the operation has one.
    pub const fn state(&self) -> Option<&State> {
        match self {
            Self::Route(Decision { state, .. })
            | Self::Observe(Observation { state, .. })
            | Self::Guard(GuardDecision { state, .. })
            | Self::Spawn(SpawnDecision { state, .. }) => Some(state),
            _ => None,
        }
    }
}

impl Router {
    /// Answers one JSON request with one line of JSON. A bad request gets `{"error": {"code", "message"}}`.
    pub fn call_json(&self, json: &[u8]) -> String {
        encode(&Request::parse(json).map(|request| self.call(request)))
    }
}
