//! Sends each Claude Code prompt to the cheapest model and effort that is still adequate.
//!
//! ```
//! use tierwise::{Effort, Risk, Router, Rung};
//!
//! let router = Router::default();
//! assert_eq!(router.route("What does HTTP status 409 mean?").model, Some(Rung::Haiku));
//!
//! let decision = router.route("deploy the payment system");
//! assert_eq!((decision.model, decision.effort), (Some(Rung::Opus), Some(Effort::High)));
//! assert_eq!(decision.risk, Risk::Critical);
//! for reason in &decision.reasons {
//!     println!("{}: {reason}", reason.rule);
//! }
//! ```
//!
//! This crate only decides. It reads no file, clock or environment, keeps no global state, and gives the same bytes
//! for the same input on every platform. Time is an argument, and what a session remembers is a [`State`] that goes
//! in with a call and comes back changed. The `tierwise-store` crate does the I/O.
//!
//! Start with [`Router`]:
//!
//! | Call | When | Answer |
//! |---|---|---|
//! | [`Router::route`] | the user sends a prompt | the model, the effort and why |
//! | [`Router::guard`] | before a tool runs | pass, ask or deny |
//! | [`Router::spawn`] | before a subagent starts | its model, or a refusal |
//! | [`Router::observe`] | after a request, a tool call or a turn | what to do about failure |
//!
//! [`Router::session`] carries the state for you, and [`Router::route_messages`] routes a whole conversation without any.
//!
//! A prompt flows one way, and each stage is a public function:
//! [`read`] → [`assess`] (and [`judge`]) → [`floor`] → [`optimize`] → [`authority`] → [`switch`].
//! [`Router::call_json`] offers every operation over JSON.

#![forbid(unsafe_code)]

// The layers, lowest first. Each imports only from those before it.
#[macro_use]
mod base;

mod config;

mod pipeline;

mod commands;

mod agents;

mod session;

mod router;

mod hosts;

pub use base::catalogue::RequestFeature;
pub use base::{
    CacheTtl, Category, Choice, Effort, Error, ErrorCode, Kind, Money, Reason, Result, Risk, Role, Rung, Tier,
    Timestamp, Tokens, UnknownWord, VERSION,
};
pub use config::{Config, Mode};
pub use hosts::messages::{Messages, MessagesRequest};
pub use hosts::router_session::RouterSession;
pub use pipeline::delegation::{Delegation, Points};
pub use pipeline::{Estimate, Odds, Sizes, Stance, Verdict, assess, authority, floor, judge, read, switch};
pub use router::{
    Decision, GuardDecision, GuardRequest, Observation, RouteRequest, Router, SpawnDecision, SpawnRequest, optimize,
};
pub use session::event::{Action, Event};
pub use session::learning::{Learned, Lesson};
pub use session::{Abilities, Setup, State};

/// What an [`Event`] or an [`Action`] carries.
pub mod event {
    pub use crate::session::event::{
        AgentReport, AgentStart, Assignment, BackgroundTask, Charge, Compaction, Escalation, Failure, Gap,
        Interjection, Judged, Meter, ModelSwitch, Pin, Purpose, Recall, SecondLook, SessionChange, SideUsage, Sign,
        Speaker, Step, Stop, TaskStatus, ToolUse, TurnOutcome, TurnStatus, Usage, Utterance, WorkflowStage,
    };
}

/// What [`Router::guard`] says of a tool call.
pub mod guard {
    pub use crate::commands::guard::FileState;
    pub use crate::config::guard::{Class, Ruling};
}

/// What a command hook can do. The `tierwise-store` crate runs one.
pub mod hook {
    pub use crate::hosts::hook::Feature;
}

/// Requests to `tierwise pipe`.
pub mod wire {
    pub use crate::hosts::wire::{ObserveRequest, Request};
}

/// For the store, the program, the bindings and the tools, which are released with this crate. It changes freely.
#[doc(hidden)]
pub mod internal {
    pub use crate::agents::*;
    pub use crate::base::catalogue::Known;
    pub use crate::base::secrets::redact;
    pub use crate::base::text::{printable, without_bom};
    pub use crate::base::{Catalogue, Model, Rule, Salt};
    pub use crate::commands::checks::PROJECT;
    pub use crate::commands::evidence::{CommandRun, Evidence, Outcome, read_evidence};
    pub use crate::commands::guard::{Caller, Inspection, ToolCall, inspect};
    pub use crate::config::{Arm, Author, Bar, Compact, Judges, Layers, Preset, Setting};
    pub use crate::hosts::correction::{CorrectRequest, Correction, FixChoices};
    pub use crate::hosts::hook::{Hook, failure};
    pub use crate::hosts::messages::Response;
    pub use crate::hosts::replay::{Overhead, RecordedCall, RecordedRequest, Replay, Repriced};
    pub use crate::hosts::router_session::Runner;
    pub use crate::hosts::side::{SidePrompt, SidePromptRequest};
    pub use crate::hosts::summary::{OfferAnswer, whole_summary};
    pub use crate::hosts::wire::{
        Answer, MAX_REQUEST_BYTES, OPERATIONS, Operation, SessionStatus, encode, from_fields, parse_object, take_op,
        too_large,
    };
    pub use crate::pipeline::assess::training::{assess_with, features};
    pub use crate::pipeline::delegation::score_delegation;
    pub use crate::pipeline::plan::assumed_requests;
    pub use crate::router::rule_in_words;
    pub use crate::session::learning::{Habit, LESSON_DAYS, LESSONS_NEEDED};
}

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("MANUAL"), "/rust.md"))]
struct Manual;
