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
    // An anchor or a tag may stand before the value. The reader has no use for either.
    let after_property = || first.split_once(is_space).map_or("", |(_, value)| value.trim_start());
    let first = if first.starts_with(['&', '!']) { after_property() } else { first };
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
    if first.starts_with(['|', '>']) {
        block(first, &lines[start + 1..])
    } else if list_item(first).is_some() {
        Ok(list(lines.iter().filter_map(|line| list_item(line)).map(uncommented)))
    } else if is_key(uncommented(first)) {
        Ok(Value::Other)
    } else {
        inline(first, &lines[start + 1..])
    }
}

/// Whether a line opens a mapping.
fn is_key(line: &str) -> bool {
    let is_explicit = line.strip_prefix('?').is_some_and(|rest| rest.chars().next().is_none_or(is_space));
    is_explicit || (!line.starts_with(['"', '\'', '[']) && split_key(line).is_some())
}

fn list<'a>(items: impl Iterator<Item = &'a str>) -> Value {
    Value::List(items.map(|item| unquoted(item.trim()).to_owned()).filter(|item| !item.is_empty()).collect())
}

fn inline(first: &str, rest: &[&str]) -> Result<Value, Invalid> {
    if let Some(mark) = first.chars().next().filter(|mark| matches!(mark, '"' | '\'')) {
        return quoted(&[&[first], rest].concat().join("\n")[1..], mark);
    }
    if first.starts_with(['*', '@', '`', '%', ',', ']', '}']) || list_item(first).is_some() {
        return Err("starts with a character that YAML reserves");
    }
    let text = fold([first].iter().chain(rest).map(|line| uncommented(line)));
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
    let mut rest = text;
    loop {
        let at = rest.find(|c| c == mark || c == '\n' || (c == '\\' && mark == '"')).ok_or("has no closing quote")?;
        let (plain, special) = rest.split_at(at);
        value += if special.starts_with('\n') { plain.trim_end_matches(is_space) } else { plain };
        rest = &special[1..];
        if special.starts_with('\n') || special.starts_with("\\\n") {
            // One line break is a space, or nothing after a backslash. Each further one is kept.
            rest = special.trim_start_matches('\\').trim_start_matches(is_space);
            let breaks = special[..special.len() - rest.len()].matches('\n').count();
            value += &if breaks == 1 && special.starts_with('\n') { " ".to_owned() } else { "\n".repeat(breaks - 1) };
        } else if special.starts_with('\\') {
            let mut chars = rest.chars();
            value.push(escape(&mut chars).ok_or("has a backslash that starts no escape")?);
            rest = chars.as_str();
        } else if special.starts_with("''") {
            value.push('\'');
            rest = &rest[1..];
        } else {
            let ends_here = rest.lines().all(|line| uncommented(line).is_empty());
            return if ends_here { Ok(Value::Text(value)) } else { Err("goes on after its closing quote") };
        }
    }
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
    let stated_margin = uncommented(header).chars().find_map(|c| c.to_digit(10));
    let margin = stated_margin.map_or(indent(first).max(1), |margin| margin as usize);
    let inside = |line: &&&str| indent(line) >= margin || line.trim().is_empty();
    let content: Vec<&str> = lines.iter().take_while(inside).map(|line| &line[margin.min(indent(line))..]).collect();
    if lines[content.len()..].iter().any(|line| !uncommented(line).is_empty()) {
        return Err("has a line that is indented less than its first");
    }
    Ok(Value::Text(if header.starts_with('|') { content.join("\n") } else { fold_block(&content) }))
}

/// Joins the lines under `>`, except around those that are indented further.
fn fold_block(lines: &[&str]) -> String {
    let mut text = String::new();
    let mut previous: Option<&str> = None;
    let mut blanks = 0;
    for line in lines {
        if line.is_empty() {
            blanks += 1;
            continue;
        }
        if let Some(previous) = previous {
            let keeps_break = indent(previous) > 0 || indent(line) > 0;
            let breaks = blanks + usize::from(keeps_break);
            text += &if breaks == 0 { " ".to_owned() } else { "\n".repeat(breaks) };
        }
        text += line;
        previous = Some(line);
        blanks = 0;
    }
    text
}
