//! Statements sent to a database, and requests sent to a service.

use super::hazard::Hazard;
use super::workspace::Workspace;
use crate::base::Rule;
use crate::commands::shell::{Call, ORM, is_local_url, table};

const DROP: Hazard = Hazard::destructive((Rule::GuardDropData, "It drops or overwrites data in a database"));
const DELETE: Hazard = Hazard::destructive((Rule::GuardHttpDelete, "It deletes something from a remote service"));

pub(super) fn hazard(call: &Call, workspace: Workspace) -> Option<Hazard> {
    if matches!(call.program.as_str(), "curl" | "http" | "https" | "xh" | "gh" | "wget") {
        return request(&call.with_values_detached("X"));
    } else if call.program == ORM {
        return Some(DROP);
    } else if !table::listed("sql_clients", &call.program) || is_scratch_database(call, workspace) {
        return None;
    }
    // Redis takes one command as its arguments, which `destructive.txt` judges.
    let texts = call
        .args
        .iter()
        .filter(|_| call.program != "redis-cli")
        .map(|arg| option_value(arg))
        .chain([call.input.as_str()]);
    texts.filter_map(statements).max_by_key(|hazard| hazard.harm)
}

fn request(call: &Call) -> Option<Hazard> {
    let sends = match call.program.as_str() {
        "curl" => call.has("-d|-F|-T|--data|--data-raw|--data-binary|--json|--form") && !call.has("-G"),
        "gh" => {
            call.has("-f|-F|--field|--input") && matches!(call.operands("")[..], ["api", path, ..] if path != "graphql")
        }
        _ => false,
    };
    let implied = if sends { Some("post") } else { call.operands("").first().copied() };
    let method = call.values("-X|--request|--method").next().or(implied)?;
    if method.eq_ignore_ascii_case("delete") && !call.options().any(is_local_url) {
        Some(DELETE)
    } else {
        table::fits("post|put|patch|delete", method).then_some(Hazard::WRITE)
    }
}

fn is_scratch_database(call: &Call, workspace: Workspace) -> bool {
    let is_scratch = |path: &&str| *path == ":memory:" || workspace.file(call, path).is_disposable();
    match call.program.as_str() {
        "sqlite3" | "duckdb" => call.operands("-cmd|-c").first().is_none_or(is_scratch),
        "psql" | "mysql" => {
            let names = call.operands("-c|-e|-h|-U|-u|--command|--execute|--host|--user|--username");
            names.iter().any(|name| name.ends_with("_test") && !name.contains(' '))
        }
        _ => false,
    }
}

/// The statement in `--command=DROP …` or `-eDROP …`, or else the whole argument.
fn option_value(arg: &str) -> &str {
    match arg.strip_prefix("--") {
        Some(option) => option.split_once('=').filter(|(name, _)| !name.contains(' ')).map_or(arg, |(_, value)| value),
        None => arg.strip_prefix("-e").or(arg.strip_prefix("-c")).unwrap_or(arg),
    }
}

fn statements(sql: &str) -> Option<Hazard> {
    let sql = without_strings_and_comments(sql).to_ascii_lowercase();
    let mut hazards = Vec::new();
    // How many came before the open transaction. Some databases can roll back only changes to rows.
    let mut begun_at = None;
    for text in sql.split(';') {
        let words: Vec<_> =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["begin"] | ["begin" | "start", "transaction" | "work"] => begun_at = Some(hazards.len()),
            ["rollback"] | ["rollback", "transaction" | "work"] => {
                hazards.truncate(begun_at.take().unwrap_or(hazards.len()));
            }
            ["delete" | "update" | "insert" | "select" | "explain", ..] | [] => {}
            _ => begun_at = None,
        }
        hazards.extend(statement(&words));
    }
    hazards.into_iter().max_by_key(|hazard| hazard.harm)
}

fn statement(words: &[&str]) -> Option<Hazard> {
    let is_data = |kind: &str| table::fits("table|database|schema|keyspace|owned|user|role|tablespace", kind);
    let loses_column =
        |pair: &[&str]| pair[0] == "drop" && !table::fits("constraint|index|default|not|foreign|primary|key", pair[1]);
    let drops = match *words {
        ["drop", "database", name] | ["drop", "database", "if", "exists", name] if name.ends_with("_test") => false,
        ["drop", kind, ..] => is_data(kind) || words.contains(&"cascade"),
        ["truncate" | "delete", _, ..] | ["flushall" | "flushdb", ..] => true,
        ["update", _, ..] => words.contains(&"set") && !words.contains(&"where"),
        ["alter", "table", ..] => words.windows(2).any(loses_column),
        ["with" | "begin" | "do", ..] => {
            words.windows(2).any(|pair| matches!(pair, ["delete", "from"] | ["drop", "table"]))
        }
        ["insert" | "create" | "alter" | "grant" | "revoke" | "replace", _, ..] => false,
        _ => return None,
    };
    if drops { Some(DROP) } else { (!table::fits("with|begin|do", words[0])).then_some(Hazard::WRITE) }
}

/// Also leaves out the client's own commands, such as `\c shop` and `.mode csv`, which end with their line.
fn without_strings_and_comments(sql: &str) -> String {
    let mut kept = String::new();
    let mut rest = sql;
    while let Some(first) = rest.chars().next() {
        let starts_line = kept.is_empty() || kept.ends_with('\n');
        let close = match first {
            '\'' => "'",
            '/' if rest.starts_with("/*") => "*/",
            '-' if rest.starts_with("--") => "\n",
            '\\' | '.' if starts_line => "\n",
            _ => {
                kept.push(first);
                rest = &rest[first.len_utf8()..];
                continue;
            }
        };
        rest = rest[1..].split_once(close).map_or("", |(_, after)| after);
        kept.push('\n');
    }
    kept
}
