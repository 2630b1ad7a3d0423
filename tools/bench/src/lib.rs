//! tierwise-bench.
