//! What the bindings share.
