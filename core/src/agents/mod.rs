//! Reads, ranks and lints subagent definitions.
