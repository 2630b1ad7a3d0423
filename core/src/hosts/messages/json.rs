//! Reads JSON values, with errors that say where the mistake is.

use serde_json::{Map, Value};

use crate::base::{Error, ErrorCode};

/// What is wrong with a value. The path grows on the way out, so input without a mistake builds none.
#[derive(Debug)]
pub(super) struct Mistake {
    path: String,
    problem: String,
}

pub(super) type Checked<T> = Result<T, Mistake>;

impl Mistake {
    pub(super) fn new(problem: impl Into<String>) -> Self {
        Self { path: String::new(), problem: problem.into() }
    }

    /// For a shape that is not read, by its owner's name.
    pub(super) fn foreign(name: &str) -> Self {
        Self::new(format!(
            "this has the shape of {name}, and Tierwise reads Anthropic's Messages API, OpenAI's Chat Completions and \
             Responses, and the Vercel AI SDK"
        ))
    }

    pub(super) fn expected(wanted: &str, found: &Value) -> Self {
        let found = match found {
            Value::Null => "nothing".to_owned(),
            Value::Bool(_) | Value::Number(_) => format!("`{found}`"),
            Value::String(_) => "a string".to_owned(),
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "an object".to_owned(),
        };
        Self::new(format!("expected {wanted}, found {found}"))
    }

    /// The error for finding this in the value of that name.
    pub(super) fn into_error(self, name: &str) -> Error {
        Error::new(ErrorCode::InvalidRequest, format!("{name}{}: {}", self.path, self.problem))
    }

    fn inside(mut self, step: &str) -> Self {
        self.path.insert_str(0, step);
        self
    }
}

/// Reads a field. One that is absent is read as null.
pub(super) fn field<'a, T>(
    object: &'a Map<String, Value>,
    name: &str,
    read: impl FnOnce(&'a Value) -> Checked<T>,
) -> Checked<T> {
    read(object.get(name).unwrap_or(&Value::Null)).map_err(|mistake| mistake.inside(&format!(".{name}")))
}

/// Reads a field that may be absent or null.
pub(super) fn optional<'a, T>(
    object: &'a Map<String, Value>,
    name: &str,
    read: impl FnOnce(&'a Value) -> Checked<T>,
) -> Checked<Option<T>> {
    field(object, name, |value| if value.is_null() { Ok(None) } else { read(value).map(Some) })
}

pub(super) fn each<'a>(items: &'a [Value], mut read: impl FnMut(&'a Value) -> Checked<()>) -> Checked<()> {
    let mut items = items.iter().enumerate();
    items.try_for_each(|(index, item)| read(item).map_err(|mistake| mistake.inside(&format!("[{index}]"))))
}

pub(super) fn object(value: &Value) -> Checked<&Map<String, Value>> {
    value.as_object().ok_or_else(|| Mistake::expected("an object", value))
}

pub(super) fn list(value: &Value) -> Checked<&[Value]> {
    value.as_array().map(Vec::as_slice).ok_or_else(|| Mistake::expected("a list", value))
}

pub(super) fn string(value: &Value) -> Checked<&str> {
    value.as_str().ok_or_else(|| Mistake::expected("a string", value))
}

pub(super) fn count(value: &Value) -> Checked<u64> {
    value.as_u64().ok_or_else(|| Mistake::expected("a count", value))
}
