//! Reads, ranks and lints subagent definitions.
//!
//! Claude Code chooses a subagent by its description alone. [`read_agent`] reads a file as the host does,
//! [`AgentIndex`] ranks agents for a prompt, and [`lint_agents`] finds what would make the host choose badly.

mod agent;
mod cues;
mod file;
mod frontmatter;
mod index;
mod lint;
mod named;
mod overlap;
mod problem;
mod rank;
mod rules;
mod vocabulary;
mod words;
mod yaml;

pub use agent::Agent;
pub use file::MAX_FILE_BYTES;
pub use index::AgentIndex;
pub use lint::{AgentFile, AgentSource, Finding, Lint, lint_agents, read_agent};
pub use problem::{Problem, Severity};
pub use rank::Matches;

/// Hashes with fixed keys, since the core draws no randomness.
type Map<K, V> = std::collections::HashMap<K, V, std::hash::BuildHasherDefault<std::hash::DefaultHasher>>;
