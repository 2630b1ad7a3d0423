//! Adapters between the router and what a host speaks: JSON requests, hook payloads, conversations and recorded sessions.

pub(crate) mod correction;
pub mod hook;
pub(crate) mod messages;
pub mod replay;
pub(crate) mod router_session;
pub(crate) mod side;
pub(crate) mod summary;
pub mod wire;
