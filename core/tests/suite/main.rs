//! The crate's tests, as one program, since linking many takes longer than running them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod admission;
mod agent_files;
mod agent_lint;
mod agent_match;
mod assess;
mod authority;
mod caching;
mod cases;
mod config;
mod days;
mod delegation;
mod evidence;
mod failure;
mod fallback;
mod gate;
mod guard;
mod guard_losses;
mod guard_rules;
mod hook;
mod late_judges;
mod layers;
mod learning;
mod messages;
mod money;
mod oracles;
mod outcome;
mod own_rules;
mod plan;
mod platforms;
mod properties;
mod read;
mod replay;
mod risk;
mod route;
mod router_session;
mod secrets;
mod shell;
mod spawn;
mod stages;
mod stored;
mod support;
mod task_end;
mod vendors;
mod wire;
