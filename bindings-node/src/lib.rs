//! tierwise-node.
