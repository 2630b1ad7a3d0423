//! Reads the top-level fields of strict YAML. No alias is expanded and nothing recurses, so the work is linear.

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};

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

/// A top-level key and its value.
#[derive(Debug)]
pub(super) struct Field {
    pub key: String,
    pub line: usize,
    pub value: Value,
}

pub(super) fn fields(yaml: &str) -> Result<Vec<Field>, ScanError> {
    let mut fields = Vec::new();
    // The keys and values of the mapping, in turn, with their lines.
    let mut nodes = Vec::new();
    let mut depth = 0;
    for event in Parser::new_from_str(yaml) {
        let (event, span) = event?;
        let line = span.start.line();
        let change = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => 1,
            Event::MappingEnd | Event::SequenceEnd => -1,
            _ => 0,
        };
        match (depth, event) {
            (0, Event::Scalar(..) | Event::SequenceStart(..)) | (1, Event::Alias(_)) => {
                return Err(ScanError::new_str(span.start, "expected a key and its value"));
            }
            (1, Event::Scalar(text, style, ..)) => nodes.push((line, scalar(text.into_owned(), style))),
            (1, Event::SequenceStart(..)) => nodes.push((line, Value::List(Vec::new()))),
            (1, Event::MappingStart(..)) => nodes.push((line, Value::Other)),
            (2, Event::Scalar(item, ..)) if !item.is_empty() => {
                if let Some((_, Value::List(items))) = nodes.last_mut() {
                    items.push(item.into_owned());
                }
            }
            _ => {}
        }
        depth += change;
    }
    let mut nodes = nodes.into_iter();
    while let (Some((line, key)), Some((_, value))) = (nodes.next(), nodes.next()) {
        if let Value::Text(key) = key {
            fields.push(Field { key, line, value });
        }
    }
    Ok(fields)
}

fn scalar(text: String, style: ScalarStyle) -> Value {
    match text.as_str() {
        _ if style != ScalarStyle::Plain => Value::Text(text),
        "" | "~" | "null" => Value::Empty,
        "true" | "false" => Value::Other,
        number if number.parse::<f64>().is_ok_and(f64::is_finite) => Value::Other,
        _ => Value::Text(text),
    }
}
