//! Reads a call of any tool as the commands that do the same.

use serde_json::Value;

use super::hazard::Hazard;
use crate::base::Rule;
use crate::base::text::{shell_quoted, words_of_name};
use crate::base::tools::{self, MCP_PREFIX, Tool};
use crate::commands::shell::table::{self, DESTRUCTIVE};
use crate::commands::shell::{self, Call, Dialect, Unreadable, Walk, is_known_program};

const DELETE: Hazard = Hazard::destructive((Rule::GuardToolDelete, "The tool's name says that it deletes something"));

const COMMAND_FIELDS: [&str; 4] = ["command", "cli_command", "cmd", "args"];
const SQL_FIELDS: [&str; 6] = ["sql", "sql_query", "statement", "statements", "sqlStatements", "query"];

/// What a tool call runs. An MCP tool is itself the first call, under its full name.
pub(super) fn read(name: &str, input: &Value, own_wrappers: &[String]) -> Result<Walk, Unreadable> {
    let tool = Tool::of(name, input);
    let is_mcp = name.starts_with(MCP_PREFIX);
    let command = || input["command"].as_str().ok_or(Unreadable::Syntax("no text in its `command` field"));
    let mut walk = match tool {
        Some(Tool::Monitor) if input.get("command").is_none() => Walk::default(),
        Some(Tool::Shell | Tool::Monitor) => shell::walk(command()?, Dialect::Posix, own_wrappers)?,
        Some(Tool::PowerShell) => shell::walk(command()?, Dialect::PowerShell, own_wrappers)?,
        Some(Tool::Edit) => Walk { calls: replacements(input), ..Walk::default() },
        None if is_mcp => carried(name, input, own_wrappers)?,
        Some(Tool::Spawn) | None => Walk::default(),
    };
    if is_mcp {
        let call = Call { program: name.to_owned(), ..Call::of(&[]) };
        // To delete lines of a file is an edit like any other, and a shell is judged by its command.
        let is_judged_by_name =
            tool.is_none() || (tool == Some(Tool::Edit) && action_words(name).iter().any(|it| it == "file"));
        if is_judged_by_name { &mut walk.calls } else { &mut walk.outer_calls }.insert(0, call);
    }
    Ok(walk)
}

/// What the name of an MCP tool says that it does.
pub(super) fn hazard(call: &Call) -> Option<Hazard> {
    if !call.program.starts_with(MCP_PREFIX) {
        return None;
    }
    // The first verb decides, as in `get_delete_status`.
    action_words(&call.program).iter().find_map(|word| match word.as_str() {
        word if table::listed("deleting_verbs", word) => Some(Some(DELETE)),
        word if table::listed("writing_verbs", word) => Some(Some(Hazard::WRITE)),
        word => table::listed("other_verbs", word).then_some(None),
    })?
}

fn action_words(name: &str) -> Vec<String> {
    words_of_name(tools::without_server(name))
}

/// An edit that throws a file's contents away is a redirection, or a move.
fn replacements(input: &Value) -> Vec<Call> {
    match (input["source"].as_str(), input["destination"].as_str()) {
        (Some(source), Some(destination)) => vec![Call::of(&["mv", "--", source, destination])],
        _ if input["content"].is_string() => tools::edited_paths(input).map(|path| Call::of(&[">", path])).collect(),
        _ => Vec::new(),
    }
}

/// The command line and the SQL in an MCP tool's input.
fn carried(name: &str, input: &Value, own_wrappers: &[String]) -> Result<Walk, Unreadable> {
    let mut walk = match command_line(name, input) {
        Some(line) => shell::walk(&line, Dialect::Posix, own_wrappers)?,
        None => Walk::default(),
    };
    // Most tools' `query` is a text to search for.
    let words = words_of_name(name);
    let has = |list| words.iter().any(|word| table::listed(list, word));
    let fields = SQL_FIELDS.iter().filter(|&&field| field != "query" || (has("sql_tools") && !has("search_tools")));
    for sql in fields.flat_map(|field| texts(&input[field])) {
        walk.calls.push(Call { input: sql.to_owned(), ..Call::of(&["sql", sql]) });
    }
    Ok(walk)
}

/// A server for one program, such as `gcloud`, may leave that program's name out, so its line is read both ways.
fn command_line(name: &str, input: &Value) -> Option<String> {
    let piece = |field: &&str| match &input[field] {
        Value::String(text) => Some(text.clone()),
        list => texts(list).map(shell_quoted).reduce(|line, word| line + " " + &word),
    };
    let line = COMMAND_FIELDS.iter().filter_map(piece).reduce(|line, more| line + " " + &more)?;
    let first_word = line.split_whitespace().next()?.trim_matches('\'');
    let mut programs = words_of_name(name).into_iter().map(|word| Call::of(&[&word]).program);
    let program = programs.rfind(|program| DESTRUCTIVE.rows(program).next().is_some());
    let with_program = program.filter(|program| program != first_word).map(|program| format!("{program} {line}"));
    let as_given = is_known_program(first_word).then(|| line.clone());
    as_given.into_iter().chain(with_program).reduce(|one, other| one + "\n" + &other)
}

/// A text, or the texts in a list.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}
