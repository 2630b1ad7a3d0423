//! The YAML values that agent files use: plain, quoted and block text, and flat lists.

/// A value, as far as an agent's fields can use it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Value {
    Text(String),
    List(Vec<String>),
    /// Nothing follows the key.
    Empty,
    /// A number, a boolean or a mapping.
    Other,
}

/// Why a value is not YAML.
pub(super) type Invalid = &'static str;

/// Parses `first`, the trimmed text after a key's colon, and the lines that continue it.
pub(super) fn parse(first: &str, rest: &[&str]) -> Result<Value, Invalid> {
    match first.chars().next() {
        None | Some('#') => nested(rest),
        Some('|' | '>') => block(first, rest),
        Some(_) => inline(first, rest),
    }
}

/// To YAML, a no-break space is text.
fn is_space(c: char) -> bool {
    c.is_ascii_whitespace()
}

/// The text before a comment.
pub(super) fn uncommented(line: &str) -> &str {
    let starts_comment = |at: &usize| line[..*at].chars().next_back().is_none_or(is_space);
    line.match_indices('#').map(|(at, _)| at).find(starts_comment).map_or(line, |at| &line[..at]).trim()
}

/// Splits `key: value` at its colon.
pub(super) fn split_key(line: &str) -> Option<(&str, &str)> {
    let ends_key = |at: &usize| line[at + 1..].chars().next().is_none_or(is_space);
    let at = line.match_indices(':').map(|(at, _)| at).find(ends_key)?;
    Some((line[..at].trim(), line[at + 1..].trim()))
}

/// The text of a `- item` line.
pub(super) fn list_item(line: &str) -> Option<&str> {
    line.trim().strip_prefix('-').filter(|item| item.chars().next().is_none_or(is_space))
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

pub(super) fn unquoted(text: &str) -> &str {
    ['"', '\''].iter().find_map(|&mark| text.strip_prefix(mark)?.strip_suffix(mark)).unwrap_or(text)
}

/// A value that starts on the line below its key.
fn nested(lines: &[&str]) -> Result<Value, Invalid> {
    let Some(start) = lines.iter().position(|line| !uncommented(line).is_empty()) else { return Ok(Value::Empty) };
    let first = lines[start].trim();
    if list_item(first).is_some() {
        Ok(list(lines.iter().filter_map(|line| list_item(line)).map(uncommented)))
    } else if !first.starts_with(['"', '\'', '[']) && split_key(first).is_some() {
        Ok(Value::Other)
    } else {
        inline(first, &lines[start + 1..])
    }
}

fn list<'a>(items: impl Iterator<Item = &'a str>) -> Value {
    Value::List(items.map(|item| unquoted(item.trim()).to_owned()).filter(|item| !item.is_empty()).collect())
}

fn inline(first: &str, rest: &[&str]) -> Result<Value, Invalid> {
    let lines = || std::iter::once(first).chain(rest.iter().map(|line| line.trim()));
    if let Some(mark) = first.chars().next().filter(|mark| matches!(mark, '"' | '\'')) {
        return quoted(&fold(lines())[1..], mark);
    }
    if first.starts_with(['*', '@', '`', '%', ',', ']', '}']) || list_item(first).is_some() {
        return Err("starts with a character that YAML reserves");
    }
    let text = fold(lines().map(uncommented));
    if let Some(items) = text.strip_prefix('[') {
        return items.strip_suffix(']').map(|items| list(items.split(','))).ok_or("opens a list but is not one");
    }
    if text.starts_with('{') {
        return if text.ends_with('}') { Ok(Value::Other) } else { Err("opens a mapping but is not one") };
    }
    if split_key(&text).is_some() {
        return Err("has a colon that YAML takes for another key");
    }
    if uncommented(first) != first && text != uncommented(first) {
        return Err("goes on after a ` #` comment");
    }
    Ok(match text.as_str() {
        "~" | "null" => Value::Empty,
        "true" | "false" => Value::Other,
        number if number.parse::<f64>().is_ok_and(f64::is_finite) => Value::Other,
        _ => Value::Text(text),
    })
}

/// Joins lines with spaces. A blank line stands for a line break.
fn fold<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines {
        if line.is_empty() {
            text.push('\n');
        } else if !text.is_empty() && !text.ends_with('\n') {
            text.push(' ');
        }
        text.push_str(line);
    }
    text.truncate(text.trim_end().len());
    text
}

/// Text after its opening quotation `mark`.
fn quoted(text: &str, mark: char) -> Result<Value, Invalid> {
    let mut value = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c == '\'' && mark == '\'' && chars.as_str().starts_with('\'') {
            value.extend(chars.next());
        } else if c == mark {
            let ends_here = uncommented(chars.as_str()).is_empty();
            return if ends_here { Ok(Value::Text(value)) } else { Err("goes on after its closing quote") };
        } else if c == '\\' && mark == '"' {
            value.push(escape(&mut chars).ok_or("has a backslash that starts no escape")?);
        } else {
            value.push(c);
        }
    }
    Err("has no closing quote")
}

fn escape(chars: &mut std::str::Chars<'_>) -> Option<char> {
    let digits = match chars.next()? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        'n' | 'N' | 'L' | 'P' => return Some('\n'),
        't' => return Some('\t'),
        'r' => return Some('\r'),
        '0' | 'a' | 'b' | 'e' | 'f' | 'v' | '_' => return Some(' '),
        itself @ ('"' | '\\' | '/' | ' ') => return Some(itself),
        _ => return None,
    };
    let code = u32::from_str_radix(&chars.take(digits).collect::<String>(), 16).ok()?;
    Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
}

/// The lines under `|`, which keeps their breaks, or `>`, which folds them.
fn block(header: &str, lines: &[&str]) -> Result<Value, Invalid> {
    if !uncommented(&header[1..]).chars().all(|c| matches!(c, '+' | '-' | '1'..='9')) {
        return Err("has text on the line that opens a block");
    }
    let first = lines.iter().find(|line| !line.trim().is_empty()).copied().unwrap_or_default();
    if first.starts_with('\t') {
        return Err("is a block indented with tabs");
    }
    let margin = indent(first);
    let inside = |line: &&&str| indent(line) >= margin || line.trim().is_empty();
    let content: Vec<&str> =
        lines.iter().take_while(inside).map(|line| line[margin.min(indent(line))..].trim_end()).collect();
    if lines[content.len()..].iter().any(|line| !uncommented(line).is_empty()) {
        return Err("has a line that is indented less than its first");
    }
    Ok(Value::Text(if header.starts_with('|') { content.join("\n") } else { fold(content.into_iter()) }))
}
