//! The [`Router`] and its four calls, each of which composes the layers below for one moment of a session.

mod guard;
mod observe;
pub mod optimize;
mod route;
mod spawn;

pub use self::guard::{GuardDecision, GuardRequest};
pub use self::observe::Observation;
pub(crate) use self::observe::apply;
pub(crate) use self::route::main_rule;
pub use self::route::{Decision, RouteRequest, rule_in_words};
pub use self::spawn::{SpawnDecision, SpawnRequest};
use crate::agents::{Agent, AgentIndex};
use crate::base::{Result, Salt, catalogue, text};
use crate::config::Config;
use crate::pipeline::assess::Rules;
use crate::session::State;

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

    fn from_valid(mut config: Config) -> Self {
        let rules = Rules::new(&config);
        let fingerprint = fingerprint(&mut config);
        Self { config, rules, agents: AgentIndex::default(), fingerprint }
    }

    /// Indexes the agents that delegation may name and that spawns are checked against.
    #[doc(hidden)]
    #[must_use]
    pub fn with_agents(self, agents: Vec<Agent>) -> Self {
        Self { agents: AgentIndex::new(agents), ..self }
    }

    /// The configuration.
    pub const fn config(&self) -> &Config {
        &self.config
    }

    /// The state as it may be written to a disk: what was concluded, and not what was said.
    #[doc(hidden)]
    pub fn without_text(&self, mut state: State, salt: Salt) -> State {
        state.0.forget_text(&self.rules, salt);
        state
    }

    /// The indexed agents.
    #[doc(hidden)]
    pub const fn agents(&self) -> &AgentIndex {
        &self.agents
    }
}

/// The built-in models are most of a configuration, and the catalogue's date stands for them.
fn fingerprint(config: &mut Config) -> String {
    let models = std::mem::take(&mut config.catalogue.models);
    let json = serde_json::to_vec(&(&*config, models.len(), catalogue::not_built_in(&models))).unwrap_or_default();
    config.catalogue.models = models;
    format!("{:016x}", text::fingerprint(&json))
}

impl Default for Router {
    fn default() -> Self {
        Self::from_valid(Config::default())
    }
}
