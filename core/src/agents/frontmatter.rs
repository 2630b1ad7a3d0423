//! Splits an agent file into fields and a body, as Claude Code does.
//!
//! The host tries strict YAML first. If that fails anywhere, it takes every one-line value that has a special
//! character as literal text and tries once more. So a colon in one field decides whether ` #` cuts another.

use std::cmp::max_by_key;

use saphyr_parser::ScanError;

use super::problem::{Problem, quote};
use super::yaml::{self, Field, Value};
use crate::base::text::{printable, without_bom};

const FENCE: &str = "---";

#[derive(Debug)]
pub(super) struct Document<'a> {
    /// Starts with the end of the opening fence's line, so that its lines are numbered as the file's are.
    header: &'a str,
    pub fields: Vec<Field>,
    pub body: &'a str,
    /// The line of the closing fence, on which the body starts.
    pub body_line: usize,
    /// Whether the closing fence is a `---` in the middle of a value.
    pub closed_early: bool,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Problem> {
        let (header, body) = split(without_bom(text))?;
        let fields = yaml::fields(header).or_else(|strict| {
            let repaired: String = header.lines().map(|line| repair(line) + "\n").collect();
            // The second reading also breaks sound blocks, so the one that got further is nearer to the cause.
            yaml::fields(&repaired).map_err(|second| invalid(header, &max_by_key(second, strict, line_of)))
        })?;
        let last_line = header.rsplit('\n').next().unwrap_or_default();
        let body_line = 1 + header.matches('\n').count();
        Ok(Self { header, fields, body, body_line, closed_early: !last_line.trim().is_empty() })
    }

    /// The end of an unquoted value, which YAML dropped as a comment.
    pub fn comment(&self, field: &Field) -> Option<&'a str> {
        let Value::Text(text) = &field.value else { return None };
        let (_, written) = split_key(self.header.lines().nth(field.line - 1)?)?;
        Some(written.strip_prefix(text)?.trim()).filter(|rest| rest.starts_with('#'))
    }

    /// The field that counts: the last of its name.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().rfind(|field| field.key == key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match &self.field(key)?.value {
            Value::Text(text) => Some(text.trim()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    /// The line of a field, or of the opening fence if it is absent.
    pub fn line(&self, key: &str) -> usize {
        self.field(key).map_or(1, |field| field.line)
    }
}

/// The text between the fences, and the text after them. Any `---` closes, even inside a value.
fn split(text: &str) -> Result<(&str, &str), Problem> {
    let skipped = |message: &str, fix| {
        Problem::error("file.frontmatter", 1, format!("Claude Code skips this file: {message}"), fix)
    };
    match text.split_once('\n') {
        Some((first, _)) if first.trim_end() == FENCE => text[first.len()..]
            .split_once(FENCE)
            .ok_or_else(|| skipped("the frontmatter is never closed", "add a `---` line after the last field")),
        _ if text.starts_with("---\r") => Err(skipped("its lines end in a bare CR", "save it with LF or CRLF")),
        _ if text.trim_start().starts_with(FENCE) => {
            Err(skipped("`---` is not alone on the first line", "remove everything before and beside it"))
        }
        _ => Err(skipped("it has no frontmatter", "start it with `name:` and `description:` between `---` lines")),
    }
}

/// A line as the host rewrites it for its second reading.
fn repair(line: &str) -> String {
    if let Some((key, value)) = split_key(line).filter(|(key, _)| is_simple_key(key)) {
        // The host reads JSON's escaped surrogate pairs, which the parser refuses.
        if let Ok(text @ serde_json::Value::String(_)) = serde_json::from_str(value) {
            return format!("{key}: {text}");
        }
        if is_special(value) && !is_list(line) {
            return format!("{key}: '{}'", value.replace('\'', "''"));
        }
    }
    let text = line.trim_start_matches('\t');
    "  ".repeat(line.len() - text.len()) + text
}

fn is_special(value: &str) -> bool {
    let is_quoted = ['"', '\''].iter().any(|&mark| value.starts_with(mark) && value.ends_with(mark));
    !is_quoted && (value.contains(": ") || value.contains(|c| "{}[]*&#!|>%@`".contains(c)))
}

fn is_list(line: &str) -> bool {
    matches!(yaml::fields(line).as_deref(), Ok([Field { value: Value::List(_), .. }]))
}

fn is_simple_key(key: &str) -> bool {
    key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'))
}

/// Splits `key: value` at its colon.
fn split_key(line: &str) -> Option<(&str, &str)> {
    let ends_key = |at: &usize| line[at + 1..].chars().next().is_none_or(|c| c.is_ascii_whitespace());
    let at = line.match_indices(':').map(|(at, _)| at).find(ends_key)?;
    Some((&line[..at], line[at + 1..].trim()))
}

fn line_of(error: &ScanError) -> usize {
    error.marker().line()
}

/// The parser often stops some lines away from the cause, so this blames a stray line, or else the field it stopped in.
fn invalid(header: &str, error: &ScanError) -> Problem {
    let skipped = |line, cause, fix: &str| {
        Problem::error("file.yaml", line, format!("Claude Code skips this file: {cause}"), fix)
    };
    let (mut key_line, mut key) = (1, "the frontmatter".to_owned());
    for (line, text) in (1..).zip(header.lines()) {
        if text.is_empty() || text.starts_with([' ', '\t', '#', '-', ']', '}']) {
            continue;
        }
        let Some((written, _)) = split_key(text) else {
            let fix = match text.split_once(':') {
                Some((key, _)) if is_simple_key(key) => "put a space after the colon",
                _ => "if it continues the field above, start that field with `|` and indent all its text below",
            };
            return skipped(line, format!("{} is not `key: value`", quote(text.trim())), fix);
        };
        if line <= line_of(error) {
            (key_line, key) = (line, quote(written.trim()));
        }
    }
    let fix = format!("put `|` after the colon of {key}, and the text below it, indented by two spaces");
    skipped(key_line, format!("{key} is not YAML ({})", printable(error.info())), &fix)
}
