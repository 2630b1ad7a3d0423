//! The `[tools]` section: a host's own tools, in the terms that the guard and the gate know.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::text::shell_quoted;

word_enum! {
    /// The tool of Claude Code's that a host's own tool works like.
    pub enum ToolKind {
        /// Runs a POSIX shell command.
        Bash = "Bash",
        /// Runs a PowerShell command.
        PowerShell = "PowerShell",
        /// Changes or writes a file.
        Edit = "Edit",
    }
}

/// One of a host's own tools.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct HostTool {
    /// What it does.
    pub like: ToolKind,
    /// Its own names for `command`, `file_path`, `old_string` and `new_string`, where they differ.
    #[serde(default)]
    pub fields: BTreeMap<ToolField, String>,
}

word_enum! {
    /// A field of a tool's input that the guard or the gate reads.
    pub enum ToolField {
        /// The command, as one line or as a list of words.
        Command = "command",
        /// The file that changes.
        FilePath = "file_path",
        /// The text that is replaced.
        OldString = "old_string",
        /// The text that is written.
        NewString = "new_string",
    }
}

impl HostTool {
    /// Rewrites a call of this tool as a call of the one that it works like.
    pub(crate) fn translate(&self, name: &mut String, input: &mut Value) {
        self.like.as_str().clone_into(name);
        let Some(input) = input.as_object_mut() else { return };
        // Where the tool has a name of its own for a field, one under the usual name means something else.
        let values: Vec<_> = self.fields.iter().map(|(field, own)| (field, input.get(own).cloned())).collect();
        for (field, value) in values {
            input.insert(field.to_string(), value.unwrap_or_default());
        }
        if let Some(command) = input.get_mut("command")
            && self.like == ToolKind::Bash
            && let Some(line) = command_line(command)
        {
            *command = line.into();
        }
    }
}

/// A list of words as the shell line that runs them.
fn command_line(words: &Value) -> Option<String> {
    let quote = |word: &Value| word.as_str().map(shell_quoted);
    Some(words.as_array()?.iter().map(quote).collect::<Option<Vec<_>>>()?.join(" "))
}
