//! The I/O around [`tierwise`]: configuration files, session state, learned floors and the decision log.
//!
//! A [`Project`] is a router with the configuration and the agents of one folder. [`Project::session`] keeps a
//! conversation's state on disk, and [`hook`] answers a command hook in one call.
//!
//! ```no_run
//! use tierwise_store::{Places, Project, config::Options};
//!
//! let project = Project::load(Places::find(None)?, &Options::default())?;
//! let decision = project.session(Some("ticket-17")).route("rotate the signing keys");
//! # Ok::<(), tierwise::Error>(())
//! ```
//!
//! Files carry a format version, are replaced atomically under a lock of their own, and are bounded in size. A damaged
//! one is set aside and reported, and routing goes on.

#![forbid(unsafe_code)]

mod clock;
mod disk;
mod embed_session;
mod hook;
mod look;
mod places;
mod project;
mod purge;
mod runners;
mod salt;
mod session;
mod variables;

pub mod config;

// For the program and the bindings, which are released with this crate. They change freely.
#[doc(hidden)]
pub mod agents;
#[doc(hidden)]
pub mod boundary;
#[doc(hidden)]
pub mod embed;
#[doc(hidden)]
pub mod everywhere;
#[doc(hidden)]
pub mod learned;
#[doc(hidden)]
pub mod log;
#[doc(hidden)]
pub mod transcripts;

pub use hook::hook;
pub use places::Places;
pub use project::Project;
#[doc(hidden)]
pub use {
    clock::now,
    disk::{Lock, is_json_lines, private},
    places::HostFlags,
    purge::purge,
    session::{SessionMemory, StoredSession},
};
