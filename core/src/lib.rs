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
//! A prompt flows one way, and each stage is a public function:
//! [`read`] → [`assess`] (and [`judge`]) → [`floor`] → [`optimize`] → [`authority`] → [`switch`].
//! The [`wire`] module offers every operation over JSON, and [`hook`] translates Claude Code's command hooks.

#![forbid(unsafe_code)]

#[macro_use]
mod word_enum;

pub mod agents;
pub mod assess;
pub mod authority;
pub mod catalogue;
pub mod config;
pub mod delegation;
pub mod event;
pub mod evidence;
pub mod floor;
pub mod guard;
pub mod hook;
pub mod judge;
pub mod learning;
pub mod optimize;
pub mod read;
pub mod replay;
pub mod secrets;
pub mod switch;
pub mod wire;

mod change;
mod choice;
mod error;
mod guarding;
mod observe;
mod reason;
mod route;
mod router;
mod shell;
mod spawn;
mod state;
mod task;
mod terms;
mod text;
mod units;
mod verdict;

pub use catalogue::{Catalogue, Model};
pub use choice::{Choice, Role};
pub use config::Config;
pub use error::{Error, ErrorCode, Result};
pub use event::{Action, Event, Observation};
pub use guarding::{GuardDecision, GuardRequest};
pub use reason::Reason;
pub use route::{Abilities, Audit, Decision, RouteRequest};
pub use router::Router;
pub use spawn::{SpawnDecision, SpawnRequest};
pub use state::State;
pub use terms::{Category, Effort, Kind, Risk, Rung, Tier};
pub use text::printable;
pub use units::{CacheTtl, Decimal, Money, Timestamp, Tokens};
pub use verdict::{Stance, Verdict};
pub use word_enum::UnknownWord;

/// The version of this library, which every binding and the program share.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;
