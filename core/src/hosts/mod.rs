//! Adapters between the router and what a host speaks: JSON requests, hook payloads, conversations and recorded sessions.

mod constructors;
pub mod hook;
pub(crate) mod messages;
pub mod replay;
pub(crate) mod router_session;
pub mod wire;
