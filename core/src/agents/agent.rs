//! What routing knows of a subagent.

use serde::{Deserialize, Serialize};

use crate::base::Effort;
use crate::base::tools::{EDIT_TOOLS, SPAWN_TOOLS};

/// A subagent, as the frontmatter of its file defines it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Agent {
    /// The name by which it is spawned. A plugin's agents are named `plugin:name`.
    pub name: String,
    /// The text by which Claude Code chooses it.
    pub description: String,
    /// Its model as written: an alias, an id or `inherit`.
    #[serde(default)]
    pub model: Option<String>,
    /// Its effort.
    #[serde(default)]
    pub effort: Option<Effort>,
    /// The tools that it may use. Without a list it has them all.
    #[serde(default)]
    pub tools: Option<Vec<String>>,
    /// The tools that it may not use.
    #[serde(default, alias = "disallowedTools")]
    pub disallowed_tools: Option<Vec<String>>,
    /// The skills that are loaded into its context.
    #[serde(default)]
    pub skills: Option<Vec<String>>,
}

impl Agent {
    /// An agent with every tool and no model of its own.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { name: name.into(), description: description.into(), ..Self::default() }
    }

    /// Whether it has the tool that spawns other agents.
    pub fn can_spawn(&self) -> bool {
        SPAWN_TOOLS.iter().any(|tool| self.is_granted(tool)) && !SPAWN_TOOLS.iter().any(|tool| self.is_denied(tool))
    }

    /// Whether it has no tool that edits files. It may still have a shell.
    pub fn is_read_only(&self) -> bool {
        // Denying the two everyday tools is how people say "read-only"; few think of notebooks.
        (self.is_denied("Edit") && self.is_denied("Write"))
            || EDIT_TOOLS.iter().all(|tool| !self.is_granted(tool) || self.is_denied(tool))
    }

    /// A narrowed grant, such as `Agent(worker)`, is still a grant.
    fn is_granted(&self, tool: &str) -> bool {
        let grants = |entry: &String| entry == "*" || entry.split('(').next() == Some(tool);
        self.tools.as_ref().is_none_or(|tools| tools.iter().any(grants))
    }

    /// A narrowed denial, such as `Agent(worker)`, leaves the rest of the tool.
    fn is_denied(&self, tool: &str) -> bool {
        self.disallowed_tools.iter().flatten().any(|entry| entry == tool)
    }
}
