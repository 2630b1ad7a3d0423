//! The I/O around [`tierwise`]: configuration files, session state, learned floors and the decision log.
//!
//! A [`Project`] is a router with the configuration and the agents of one folder. A [`Session`] runs requests in it
//! and keeps their state on disk, so that every hook can be a new process. [`hook`] does all of that in one call.
//!
//! Files carry a format version, are replaced atomically under a lock of their own, and are bounded in size. A damaged one is set
//! aside and reported, and routing goes on.

#![forbid(unsafe_code)]

pub mod agents;
pub mod config;
pub mod everywhere;
pub mod learned;
pub mod log;
pub mod transcripts;

#[doc(hidden)]
pub mod boundary;
#[doc(hidden)]
pub mod embed;

mod clock;
mod disk;
mod embed_session;
mod hook;
mod places;
mod project;
mod runners;
mod session;

pub use clock::now;
pub use hook::hook;
#[doc(hidden)]
pub use places::HostFlags;
pub use places::Places;
pub use project::Project;
#[doc(hidden)]
pub use session::SessionMemory;
pub use session::{Outcome, Session};
