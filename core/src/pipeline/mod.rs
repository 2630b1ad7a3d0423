//! The stages that a prompt flows through. Each is a function over plain values, and none knows of a session.

pub mod assess;
pub mod authority;
pub(crate) mod cache;
pub(crate) mod compaction;
pub mod delegation;
pub(crate) mod file_risk;
pub mod floor;
pub mod judge;
mod odds;
pub(crate) mod plan;
pub mod read;
pub mod switch;
mod verdict;

pub(crate) use odds::{CERTAIN, LIKELY, SUSPECTED, either};
pub use odds::{Odds, Sizes};
pub use plan::Estimate;
pub(crate) use verdict::Settled;
pub use verdict::{Stance, Verdict};
