//! Splits an agent file into fields and a body, as Claude Code does.
//!
//! The host tries strict YAML first. If that fails anywhere, it takes every one-line value that has a special
//! character as literal text and tries once more. So a colon in one field decides whether ` #` cuts another.

use super::problem::{Problem, quote};
use super::scalar::{self, Invalid, Value, indent, list_item, split_key, uncommented, unquoted};

const FENCE: &str = "---";

/// A top-level key and its value.
#[derive(Debug)]
pub(super) struct Field<'a> {
    pub key: &'a str,
    pub line: usize,
    pub value: Value,
    /// The end of an unquoted value, which YAML dropped as a comment.
    pub comment: Option<&'a str>,
}

#[derive(Debug)]
pub(super) struct Document<'a> {
    pub fields: Vec<Field<'a>>,
    pub body: &'a str,
    /// The line of the closing fence, on which the body starts.
    pub body_line: usize,
    /// Whether the closing fence is a `---` in the middle of a value.
    pub closed_early: bool,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Problem> {
        let (header, body) = split(text.strip_prefix('\u{feff}').unwrap_or(text))?;
        let lines: Vec<&str> = header.lines().collect();
        let entries = entries(&lines)?;
        let read = |lenient| entries.iter().map(|entry| entry.field(lenient)).collect::<Result<Vec<_>, _>>();
        let fields = read(false).or_else(|strict| {
            // The second reading also breaks sound blocks, so its complaint may point away from the cause.
            read(true).map_err(|_| entries.iter().find_map(FieldLines::fails_both_readings).unwrap_or(strict))
        })?;
        let last_line = header.rsplit('\n').next().unwrap_or_default();
        let body_line = 2 + header.matches('\n').count();
        Ok(Self { fields, body, body_line, closed_early: !last_line.trim().is_empty() })
    }

    /// The field that counts: the last of its name.
    pub fn field(&self, key: &str) -> Option<&Field<'a>> {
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
        Some((first, rest)) if first.trim_end() == FENCE => rest
            .split_once(FENCE)
            .ok_or_else(|| skipped("the frontmatter is never closed", "add a `---` line after the last field")),
        _ if text.starts_with("---\r") => Err(skipped("its lines end in a bare CR", "save it with LF or CRLF")),
        _ if text.trim_start().starts_with(FENCE) => {
            Err(skipped("`---` is not alone on the first line", "remove everything before and beside it"))
        }
        _ => Err(skipped("it has no frontmatter", "start it with `name:` and `description:` between `---` lines")),
    }
}

/// A key with the lines of its value, unparsed.
struct FieldLines<'a, 'lines> {
    key: &'a str,
    line: usize,
    first: &'a str,
    rest: &'lines [&'a str],
}

fn entries<'a, 'lines>(lines: &'lines [&'a str]) -> Result<Vec<FieldLines<'a, 'lines>>, Problem> {
    let is_blank = |line: &str| uncommented(line).is_empty();
    let mut at = lines.iter().take_while(|line| is_blank(line)).count();
    let margin = lines.get(at).map_or(0, |line| indent(line));
    let mut entries = Vec::new();
    while let Some(text) = lines.get(at) {
        let line = at + 2;
        let (key, first) = split_key(text).filter(|_| list_item(text).is_none()).ok_or_else(|| stray(text, line))?;
        let is_own_item = |line: &str| is_blank(first) && list_item(line).is_some();
        let continues = |line: &&&str| is_blank(line) || indent(line) > margin || is_own_item(line);
        let rest = &lines[at + 1..];
        let rest = &rest[..rest.iter().take_while(continues).count()];
        entries.push(FieldLines { key: unquoted(key), line, first, rest });
        at += 1 + rest.len();
    }
    Ok(entries)
}

fn stray(text: &str, line: usize) -> Problem {
    let message = format!("Claude Code skips this file: {} is not `key: value`", quote(text.trim()));
    let fix = match text.split_once(':') {
        Some((key, _)) if is_simple_key(key) => "put a space after the colon",
        _ => "if it continues the field above, start that field with `|` and indent all its text below",
    };
    Problem::error("file.yaml", line, message, fix)
}

fn is_simple_key(key: &str) -> bool {
    key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'))
}

impl<'a> FieldLines<'a, '_> {
    fn field(&self, lenient: bool) -> Result<Field<'a>, Problem> {
        let parsed = scalar::parse(self.first, self.rest);
        let is_literal = lenient && self.is_special() && !matches!(parsed, Ok(Value::List(_)));
        let value = if is_literal { self.literal() } else { parsed }.map_err(|cause| self.invalid(cause))?;
        let kept = uncommented(self.first);
        let is_cut = !is_literal && kept != self.first && matches!(&value, Value::Text(text) if text == kept);
        Ok(Field { key: self.key, line: self.line, value, comment: is_cut.then(|| self.first[kept.len()..].trim()) })
    }

    /// Whether the host's second reading takes the first line literally.
    fn is_special(&self) -> bool {
        let has_special = self.first.contains(": ") || self.first.contains(|c| "{}[]*&#!|>%@`".contains(c));
        has_special && is_simple_key(self.key) && unquoted(self.first) == self.first
    }

    fn literal(&self) -> Result<Value, Invalid> {
        if self.rest.iter().all(|line| uncommented(line).is_empty()) {
            Ok(Value::Text(self.first.to_owned()))
        } else {
            Err("has a special character and goes on for more than a line")
        }
    }

    fn fails_both_readings(&self) -> Option<Problem> {
        self.field(true).err().and(self.field(false).err())
    }

    fn invalid(&self, cause: Invalid) -> Problem {
        let key = quote(self.key);
        let fix = format!("put `|` after the colon of {key}, and the text below it, indented by two spaces");
        Problem::error("file.yaml", self.line, format!("Claude Code skips this file: {key} {cause}"), fix)
    }
}
