//! A model and an effort, and the roles that fix them.

use serde::{Deserialize, Serialize};

use crate::base::{Effort, Rung, Tier};

/// A model and an effort. Either may be left open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Choice {
    /// The model's rung.
    pub model: Option<Rung>,
    /// The effort.
    pub effort: Option<Effort>,
}

impl Choice {
    /// The stronger model and the higher effort of the two.
    #[must_use]
    pub fn at_least(self, other: Self) -> Self {
        Self { model: self.model.max(other.model), effort: self.effort.max(other.effort) }
    }

    /// This choice, with what it leaves open taken from the other.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self { model: self.model.or(other.model), effort: self.effort.or(other.effort) }
    }
}

word_enum! {
    /// A job in the `am:run` workflow, a review or a rescue.
    #[non_exhaustive]
    pub enum Role {
        /// Finds the code that a task touches.
        Explorer = "explorer",
        /// Writes the plan.
        Planner = "planner",
        /// Makes the change.
        Builder = "builder",
        /// Runs the checks.
        Verifier = "verifier",
        /// Reviews the change.
        Reviewer = "reviewer",
    }
}

impl Role {
    const AGENT_PREFIX: &str = "tierwise:";

    /// The name of the plugin's agent for this role.
    pub fn agent(self) -> String {
        format!("{}{self}", Self::AGENT_PREFIX)
    }

    /// The role that one of the plugin's agents plays.
    pub fn of_agent(name: &str) -> Option<Self> {
        name.strip_prefix(Self::AGENT_PREFIX)?.parse().ok()
    }

    /// Whether every write is denied to it.
    pub fn is_read_only(self) -> bool {
        self != Self::Builder
    }

    pub(crate) const fn model(self) -> Rung {
        match self {
            Self::Explorer => Rung::Haiku,
            Self::Planner => Rung::Opus,
            Self::Builder | Self::Verifier | Self::Reviewer => Rung::Sonnet,
        }
    }

    /// The tier that sets its effort.
    pub(crate) const fn tier(self) -> Tier {
        match self {
            Self::Explorer | Self::Verifier => Tier::T1,
            Self::Builder => Tier::T2,
            Self::Planner | Self::Reviewer => Tier::T3,
        }
    }
}
