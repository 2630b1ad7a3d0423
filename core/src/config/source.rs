//! Flattens a TOML file, a JSON object or a variable into assignments that remember where they stood.

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

use crate::base::{Error, ErrorCode};

const MAX_FILE_BYTES: usize = 1 << 20;

/// One value for one key.
#[derive(Debug, Clone)]
pub(super) struct Assignment {
    pub path: Vec<String>,
    pub value: Value,
    pub origin: String,
    /// Whether its items go before those that a list already has, which then have the last word.
    pub goes_first: bool,
}

impl Assignment {
    pub(super) const fn new(path: Vec<String>, value: Value, origin: String) -> Self {
        Self { path, value, origin, goes_first: false }
    }

    pub(super) fn key(&self) -> String {
        self.path.join(".")
    }

    /// The same assignment of other items.
    pub(super) fn with_items(&self, items: &[Value]) -> Self {
        Self { path: self.path.clone(), value: items.into(), origin: self.origin.clone(), goes_first: self.goes_first }
    }
}

/// Keys ignore letter case, except for model ids, which go to the host as written.
fn path_below(path: &[String], key: &str) -> Vec<String> {
    let key = if path == ["catalogue", "models"] { key.to_owned() } else { key.to_ascii_lowercase() };
    path.iter().cloned().chain([key]).collect()
}

/// The tables in a list, such as `[[rules]]`, stay whole, so their keys are spelt here.
fn with_lower_case_keys(mut value: Value) -> Value {
    for table in value.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        *table = std::mem::take(table).into_iter().map(|(key, value)| (key.to_ascii_lowercase(), value)).collect();
    }
    value
}

/// The entries that can be made out, and the first mistake in the syntax around them. One slip sets off others.
pub(super) fn from_toml(origin: &str, text: &str) -> (Vec<Assignment>, Option<Error>) {
    if text.len() > MAX_FILE_BYTES {
        let error = Error::new(ErrorCode::InvalidConfig, format!("{origin}: the file is larger than 1 MiB"));
        return (Vec::new(), Some(error));
    }
    let file = TomlFile { origin, line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() };
    let (table, errors) = DeTable::parse_recoverable(text);
    let (mut assignments, mut slip) = (Vec::new(), errors.first().map(|error| file.error(error)));
    file.flatten(&[], table.into_inner(), &mut assignments, &mut slip);
    (assignments, slip)
}

struct TomlFile<'a> {
    origin: &'a str,
    line_ends: Vec<usize>,
}

impl TomlFile<'_> {
    fn place(&self, offset: usize) -> String {
        format!("{}, line {}", self.origin, self.line_ends.partition_point(|&end| end < offset) + 1)
    }

    fn error(&self, error: &toml::de::Error) -> Error {
        let place = self.place(error.span().map_or(0, |span| span.start));
        Error::new(ErrorCode::InvalidConfig, format!("{place}: {}", error.message()))
    }

    fn flatten(
        &self,
        path: &[String],
        table: DeTable<'_>,
        assignments: &mut Vec<Assignment>,
        slip: &mut Option<Error>,
    ) {
        for (key, value) in table {
            let path = path_below(path, key.get_ref());
            let origin = self.place(key.span().start);
            let span = value.span();
            let value = match value.into_inner() {
                DeValue::Table(table) if !table.is_empty() => {
                    self.flatten(&path, table, assignments, slip);
                    continue;
                }
                DeValue::Datetime(date) => Ok(date.to_string().into()),
                other => Value::deserialize(toml::Spanned::new(span, other).into_deserializer()),
            };
            match value {
                // Only infinity and NaN have no JSON form, and null would silently mean "absent".
                Ok(Value::Null) => {
                    let message = format!("{origin}: expected a finite number");
                    slip.get_or_insert_with(|| Error::new(ErrorCode::InvalidConfig, message));
                }
                Ok(value) => assignments.push(Assignment::new(path, with_lower_case_keys(value), origin)),
                Err(error) => {
                    slip.get_or_insert_with(|| self.error(&error));
                }
            }
        }
    }
}

/// A null is an absent value.
pub(super) fn from_json(origin: &str, object: Map<String, Value>) -> Vec<Assignment> {
    fn flatten(origin: &str, path: &[String], object: Map<String, Value>, assignments: &mut Vec<Assignment>) {
        for (key, value) in object {
            let path = path_below(path, &key);
            match value {
                Value::Null => {}
                Value::Object(object) if !object.is_empty() => flatten(origin, &path, object, assignments),
                value => assignments.push(Assignment::new(path, with_lower_case_keys(value), origin.to_owned())),
            }
        }
    }
    let mut assignments = Vec::new();
    flatten(origin, &[], object, &mut assignments);
    assignments
}

/// Reads a variable's text as the type that its key has now. What does not fit stays text, to be refused by name.
pub(super) fn from_variable(text: &str, key: &str, current: &Value) -> Value {
    if current.is_array() || key == "available" {
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
    } else if current.is_number() || ["budget", "failure_cost"].contains(&key) {
        text.trim().parse().map_or_else(|_| text.into(), Value::Number)
    } else {
        text.into()
    }
}

/// Reads the words that people write for true and false.
pub(super) fn as_boolean(value: &Value) -> Option<bool> {
    match value.as_str()?.trim().to_ascii_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Some(true),
        "off" | "false" | "no" | "0" => Some(false),
        _ => None,
    }
}
