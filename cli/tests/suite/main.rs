//! The crate's tests, as one program, since linking many takes longer than running them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod agents;
mod config;
mod eval;
mod faults;
mod npm_shim;
mod outcomes;
mod plugin;
mod privacy;
mod program;
mod replay;
mod stats;
mod storage;
mod support;
mod trust;
