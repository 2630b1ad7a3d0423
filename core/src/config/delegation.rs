//! The `[delegation]` section.

use serde::{Deserialize, Serialize};

/// The points for each signal, and the limits that turn them into a decision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct DelegationSettings {
    /// Whether any task is delegated.
    pub enabled: bool,
    /// The score at which a task is delegated.
    pub threshold: i32,
    /// Points for exploration or search.
    pub search: i32,
    /// Points for work that does not lean on the conversation.
    pub independent: i32,
    /// Points for research.
    pub research: i32,
    /// Points for a review.
    pub review: i32,
    /// Points for bulk work.
    pub bulk: i32,
    /// Points for work on several files.
    pub several_files: i32,
    /// Points when the user wants an explanation, or to watch.
    pub explanation: i32,
    /// Points for each critical word.
    pub critical_word: i32,
    /// The highest complexity that goes to Haiku.
    pub haiku_up_to: u8,
    /// The highest complexity that goes to Sonnet. More stays with the main agent.
    pub sonnet_up_to: u8,
}

impl Default for DelegationSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            threshold: 3,
            search: 3,
            independent: 2,
            research: 2,
            review: 2,
            bulk: 2,
            several_files: 2,
            explanation: -5,
            critical_word: -10,
            haiku_up_to: 2,
            sonnet_up_to: 6,
        }
    }
}
