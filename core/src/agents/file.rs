//! Turns the fields of a file into an agent.

use super::agent::Agent;
use super::frontmatter::Document;
use super::problem::{Problem, quote};
use super::yaml::Value;

/// The size of the largest agent file that is read.
pub const MAX_FILE_BYTES: usize = 1 << 20;

impl Agent {
    /// Reads an agent file without linting it.
    ///
    /// `fallback_name` is for a plugin's agent, which takes the name of its file if it declares none, and
    /// needs no description.
    ///
    /// # Errors
    ///
    /// The reason for which Claude Code would skip the file, or that it is larger than [`MAX_FILE_BYTES`].
    pub fn parse(text: &str, fallback_name: Option<&str>) -> Result<Self, Problem> {
        agent(&document(text)?, fallback_name)
    }
}

pub(super) fn document(text: &str) -> Result<Document<'_>, Problem> {
    if text.len() > MAX_FILE_BYTES {
        let message = format!("the file is larger than {MAX_FILE_BYTES} bytes, and was not read");
        return Err(Problem::error("file.size", 1, message, "move reference text to files that the agent can read"));
    }
    Document::parse(text)
}

pub(super) fn agent(document: &Document<'_>, fallback_name: Option<&str>) -> Result<Agent, Problem> {
    let name = document.text("name").or(fallback_name).ok_or_else(|| missing(document, "name.missing", "name"))?;
    if name.contains(':') || name.starts_with('-') {
        let message = format!("Claude Code skips this file: the name {} has a `:` or starts with `-`", quote(name));
        return Err(Problem::error("name.invalid", document.line("name"), message, "name it like `code-reviewer`"));
    }
    let description = document.text("description").or(fallback_name.map(|_| ""));
    let description = description.ok_or_else(|| missing(document, "description.missing", "description"))?;
    Ok(Agent {
        model: document.text("model").map(str::to_owned),
        effort: document.text("effort").and_then(|effort| effort.parse().ok()),
        tools: names(document, "tools"),
        disallowed_tools: names(document, "disallowedTools"),
        skills: names(document, "skills"),
        ..Agent::new(name, description.replace("\\n", "\n"))
    })
}

fn missing(document: &Document<'_>, rule: &'static str, key: &str) -> Problem {
    let (line, cause, fix) = match document.fields.iter().rfind(|field| field.key.eq_ignore_ascii_case(key)) {
        Some(field) if field.key != key => (field.line, "it has no", format!("write `{key}` in lower case")),
        Some(field) if matches!(field.value, Value::List(_) | Value::Other) => {
            (field.line, "YAML finds something other than text in", "put the value in quotes".to_owned())
        }
        Some(field) => (field.line, "it has an empty", format!("write the {key} after the colon")),
        None => (1, "it has no", format!("add a `{key}:` line to the frontmatter")),
    };
    Problem::error(rule, line, format!("Claude Code skips this file: {cause} `{key}`"), fix)
}

/// A list, or names separated by commas or spaces.
fn names(document: &Document<'_>, key: &str) -> Option<Vec<String>> {
    match &document.field(key)?.value {
        Value::Text(text) => Some(split_names(text)),
        Value::List(items) => Some(split_names(&items.join(","))),
        Value::Empty | Value::Other => None,
    }
}

/// Separators between brackets belong to the name, as in `Bash(git diff:*)`.
fn split_names(text: &str) -> Vec<String> {
    let mut in_brackets = false;
    let separates = |c: char| {
        in_brackets = c == '(' || (in_brackets && c != ')');
        !in_brackets && (c == ',' || c.is_whitespace())
    };
    text.split(separates).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
