//! The immutable value that every decision is made with.

use crate::agents::{Agent, AgentIndex};
use crate::assess::Rules;
use crate::{Config, Result, text};

/// A validated configuration and, optionally, an index of agents. It is immutable, and can be shared across threads.
#[derive(Debug, Clone)]
pub struct Router {
    pub(crate) config: Config,
    pub(crate) rules: Rules,
    pub(crate) agents: AgentIndex,
    pub(crate) fingerprint: String,
}

impl Router {
    /// Builds a router.
    ///
    /// # Errors
    ///
    /// [`InvalidConfig`](crate::ErrorCode::InvalidConfig) if a value makes no sense, such as a rung bound to no model.
    pub fn new(config: Config) -> Result<Self> {
        config.validate()?;
        Ok(Self::from_valid(config))
    }

    fn from_valid(config: Config) -> Self {
        let rules = Rules::new(&config);
        let fingerprint = format!("{:016x}", text::fingerprint(&serde_json::to_vec(&config).unwrap_or_default()));
        Self { config, rules, agents: AgentIndex::default(), fingerprint }
    }

    /// Indexes the agents that delegation may name and that spawns are checked against.
    #[must_use]
    pub fn with_agents(self, agents: Vec<Agent>) -> Self {
        Self { agents: AgentIndex::new(agents), ..self }
    }

    /// The configuration.
    pub const fn config(&self) -> &Config {
        &self.config
    }

    /// The indexed agents.
    pub const fn agents(&self) -> &AgentIndex {
        &self.agents
    }
}

impl Default for Router {
    fn default() -> Self {
        Self::from_valid(Config::default())
    }
}
