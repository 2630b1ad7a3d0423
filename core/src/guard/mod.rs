//! Stops tool calls that cannot be undone.
