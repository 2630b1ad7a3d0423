//! The stages that a prompt flows through. Each is a function over plain values, and none knows of a session.

pub mod assess;
pub mod authority;
pub(crate) mod compaction;
pub mod delegation;
pub(crate) mod effort;
pub(crate) mod file_risk;
pub mod floor;
pub mod judge;
pub mod optimize;
pub mod read;
pub mod switch;
mod verdict;

pub use verdict::{Odds, Stance, Verdict};
