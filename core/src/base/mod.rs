//! Values and helpers that every other layer uses. Nothing here knows of prompts or sessions.

#[macro_use]
mod word_enum;

pub(crate) mod bytes;
pub mod catalogue;
mod choice;
pub(crate) mod error;
pub(crate) mod paths;
mod reason;
mod rule;
pub(crate) mod salt;
pub mod secrets;
mod terms;
pub(crate) mod text;
pub(crate) mod tools;
mod units;

pub use catalogue::{Catalogue, Model};
pub use choice::{Choice, Role};
pub use error::{Error, ErrorCode, Result};
pub use reason::Reason;
pub use rule::Rule;
pub use salt::Salt;
pub use terms::{Category, Effort, Kind, Risk, Rung, Tier};
pub(crate) use text::printable;
pub use units::{CacheTtl, Decimal, Money, Timestamp, Tokens};
pub use word_enum::UnknownWord;

/// The version of this library, which every binding and the program share.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
