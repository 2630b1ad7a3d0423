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
//! The [`wire`] module offers every operation over JSON, and [`hook`] translates Claude Code's command hooks.

#![forbid(unsafe_code)]

// The layers, lowest first. Each imports only from those before it.
#[macro_use]
mod base;

pub mod config;

mod pipeline;

mod commands;

pub mod agents;

mod session;

mod router;

mod hosts;

pub use base::{
    CacheTtl, Catalogue, Category, Choice, Decimal, Effort, Error, ErrorCode, Kind, Model, Money, Reason, Result, Risk,
    Role, Rung, Tier, Timestamp, Tokens, UnknownWord, VERSION, catalogue, printable, secrets,
};
pub use commands::{evidence, guard};
pub use config::Config;
pub use hosts::messages::{Messages, MessagesRequest};
pub use hosts::router_session::RouterSession;
pub use hosts::{hook, replay, wire};
#[doc(hidden)]
pub use hosts::{messages::Response, router_session::Runner};
pub use pipeline::{Odds, Stance, Verdict, assess, authority, delegation, floor, judge, optimize, read, switch};
pub use router::{
    Audit, Decision, GuardDecision, GuardRequest, Observation, RouteRequest, Router, SpawnDecision, SpawnRequest,
};
pub use session::event::{Action, Event};
pub use session::{Abilities, Setup, State, learning};

/// What a host reports after the route, and what it is asked to do in return.
pub mod event {
    pub use crate::router::Observation;
    pub use crate::session::event::*;
}

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("MANUAL"), "/rust.md"))]
struct Manual;
