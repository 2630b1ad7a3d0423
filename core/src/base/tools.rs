//! The host's names for its tools and background tasks.

use serde_json::Value;

/// The tools that edit files.
pub(crate) const EDIT_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
/// The tools that start a subagent. `Task` is the older name of `Agent`, and still works.
pub(crate) const SPAWN_TOOLS: [&str; 2] = ["Agent", "Task"];

/// How the name of an MCP server's tool starts.
pub(crate) const MCP_PREFIX: &str = "mcp__";

/// What the names of MCP tools that edit have in them, and what marks one as being about something other than a file.
const EDIT_VERBS: [&str; 12] =
    ["write", "edit", "create", "replace", "insert", "append", "update", "patch", "move", "rename", "delete", "apply"];
const NO_FILES: [&str; 3] = ["directory", "folder", "screenshot"];
const PATH_FIELDS: [&str; 9] = [
    "file_path",
    "notebook_path",
    "path",
    "filePath",
    "relative_path",
    "pathInProject",
    "target_file",
    "source",
    "destination",
];

/// What a tool does, as far as the guard and the gate care.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tool {
    Edit,
    Shell,
    PowerShell,
    /// Runs a shell command in the background, or watches something without one.
    Monitor,
    Spawn,
}

impl Tool {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let is_one_of = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let kinds: [(&[&str], Self); 5] = [
            (&EDIT_TOOLS, Self::Edit),
            (&["Bash"], Self::Shell),
            (&["PowerShell"], Self::PowerShell),
            (&["Monitor"], Self::Monitor),
            (&SPAWN_TOOLS, Self::Spawn),
        ];
        kinds.into_iter().find(|(names, _)| is_one_of(names)).map(|(_, tool)| tool)
    }

    /// Like [`Self::named`], and also tells an MCP server's tools by the words of their names and by their input.
    pub(crate) fn of(name: &str, input: &Value) -> Option<Self> {
        let Some(name) = name.strip_prefix(MCP_PREFIX) else { return Self::named(name) };
        let action = without_server(name).to_ascii_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| action.contains(word));
        // These fields name a place on another machine.
        let is_remote = ["owner", "repo", "project_id", "bucket", "url"].iter().any(|field| input.get(field).is_some());
        if input["command"].is_string() && mentions(&["shell", "bash", "terminal", "process", "command"]) {
            Some(Self::Shell)
        } else {
            (mentions(&EDIT_VERBS) && !mentions(&NO_FILES) && !is_remote && edited_paths(input).next().is_some())
                .then_some(Self::Edit)
        }
    }
}

/// The last part of an MCP tool's name, which says what it does.
pub(crate) fn without_server(name: &str) -> &str {
    name.rsplit("__").next().unwrap_or(name)
}

/// The files that an edit tool's input names.
pub(crate) fn edited_paths(input: &Value) -> impl Iterator<Item = &str> {
    PATH_FIELDS.iter().filter_map(|field| input.get(field)?.as_str())
}

/// The text before and after an edit.
#[derive(Default)]
pub(crate) struct ChangedText {
    pub before: String,
    pub after: String,
}

/// Reads an edit from whichever fields its tool has.
pub(crate) fn changed_text(input: &Value) -> ChangedText {
    let edits = || input["edits"].as_array().into_iter().flatten().chain([input]);
    let text = |fields: &[&str]| {
        let texts = edits().flat_map(|edit| fields.iter().filter_map(|field| edit.get(field)?.as_str()));
        texts.collect::<Vec<_>>().join("\n")
    };
    ChangedText {
        before: text(&["old_string", "oldText", "old_str"]),
        after: text(&["new_string", "content", "new_source", "newText", "new_str", "text", "body", "code_edit"]),
    }
}

/// Whether a background task of this type is an agent, whose work the gate waits for. A shell or a monitor may run
/// for the whole session, so waiting for one would turn the gate off.
pub(crate) fn is_agent_task(task_type: &str) -> bool {
    matches!(task_type, "subagent" | "workflow")
}
