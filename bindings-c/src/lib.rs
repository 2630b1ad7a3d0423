//! tierwise-c.
