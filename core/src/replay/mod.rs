//! Reprices recorded sessions.
