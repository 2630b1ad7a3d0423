//! Finds agent files where Claude Code does.

use tierwise::agents::Agent;

use crate::Places;

/// The agents that were found.
#[derive(Debug, Default)]
pub struct Discovered(Vec<Agent>);

impl Discovered {
    /// The agents that the host would load.
    pub fn agents(self) -> Vec<Agent> {
        self.0
    }
}

/// Reads the agent files of the project, the user and enabled plugins.
pub fn discover(_places: &Places) -> Discovered {
    Discovered::default()
}
