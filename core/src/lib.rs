//! Sends each Claude Code prompt to the cheapest model and effort that is still adequate.

#![forbid(unsafe_code)]

#[macro_use]
mod word_enum;

pub mod agents;
pub mod assess;
pub mod delegation;
pub mod evidence;
pub mod guard;
pub mod read;
mod reason;
pub mod secrets;
pub mod shell;
mod terms;
mod verdict;

pub use reason::Reason;
pub use terms::{Category, Effort, Kind, Risk, Rung, Tier};
pub use verdict::{Stance, Verdict};
pub use word_enum::UnknownWord;
