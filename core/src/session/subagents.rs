//! The subagents that a session has let through, for hosts that do not track depth themselves.

use serde::{Deserialize, Serialize};

use crate::base::text;

const MAX_SUBAGENTS: usize = 32;
const NAME_BYTES: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Subagents(Vec<Subagent>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Subagent {
    /// Absent until the host reports its start.
    id: Option<String>,
    agent: String,
    depth: u8,
}

impl Subagents {
    pub(crate) fn add(&mut self, agent: &str, depth: u8) {
        let agent = shortened(agent).to_owned();
        text::remember(&mut self.0, Subagent { id: None, agent, depth }, MAX_SUBAGENTS);
    }

    /// Hosts do not say which call a start belongs to, so it takes the newest of its name that has not started.
    pub(crate) fn mark_started(&mut self, agent: &str, id: &str) {
        let mut waiting = self.0.iter_mut().filter(|subagent| subagent.id.is_none());
        if let Some(subagent) =
            waiting.rfind(|subagent| subagent.agent == shortened(agent) || subagent.agent.is_empty())
        {
            subagent.id = Some(shortened(id).to_owned());
        }
    }

    pub(crate) fn depth_of(&self, id: &str) -> Option<u8> {
        self.0.iter().rfind(|subagent| subagent.id.as_deref() == Some(shortened(id))).map(|subagent| subagent.depth)
    }
}

fn shortened(name: &str) -> &str {
    text::head(name, NAME_BYTES)
}
