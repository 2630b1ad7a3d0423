//! JSON as hosts really send it.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::MAX_REQUEST_BYTES;
use crate::base::error::with_nearest_name;
use crate::base::text::without_bom;
use crate::base::{Error, ErrorCode, Result};

/// The smallest object takes about 700 bytes once parsed, so the limit in bytes alone would allow over a gigabyte.
const MAX_CONTAINERS: usize = 100_000;

/// Parses a JSON object. A byte order mark is skipped, and half of a surrogate pair becomes U+FFFD.
///
/// # Errors
///
/// [`ErrorCode::TooLarge`] past [`MAX_REQUEST_BYTES`] or 100,000 objects and lists, [`ErrorCode::InvalidJson`] for
/// text that is not JSON or nests deeper than 128, and [`ErrorCode::InvalidRequest`] for JSON that is no object.
pub fn parse_object(json: &[u8]) -> Result<Map<String, Value>> {
    if json.len() > MAX_REQUEST_BYTES {
        return Err(too_large());
    }
    if json.len() > 2 * MAX_CONTAINERS && count_containers(json) > MAX_CONTAINERS {
        return Err(Error::new(ErrorCode::TooLarge, "the request has more than 100,000 objects and lists"));
    }
    match serde_json::from_slice(&mend_surrogates(without_bom(json))) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(Error::new(ErrorCode::InvalidRequest, "expected a JSON object")),
        Err(error) => Err(Error::new(ErrorCode::InvalidJson, error.to_string())),
    }
}

/// The error for a request past [`MAX_REQUEST_BYTES`], for hosts that refuse it before they have read it all.
pub fn too_large() -> Error {
    Error::new(ErrorCode::TooLarge, "the request is larger than 16 MiB")
}

/// How many objects and lists end in the text. Brackets inside strings do not count.
fn count_containers(json: &[u8]) -> usize {
    let (mut count, mut in_string) = (0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'}' | b']' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// JavaScript hosts cut strings in the middle of an emoji, and `JSON.stringify` then writes a lone surrogate.
fn mend_surrogates(json: &[u8]) -> Cow<'_, [u8]> {
    let escape_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for at in memchr::memchr_iter(b'\\', json) {
        if at < next {
            continue;
        }
        next = at + 2;
        match escape_at(at) {
            Some(0xd800..0xdc00) if matches!(escape_at(at + 6), Some(0xdc00..0xe000)) => next = at + 12,
            Some(0xd800..0xe000) => mended.to_mut()[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
    }
    mended
}

/// Reads fields into their type. A null is an absent field, and an error names the field.
///
/// # Errors
///
/// [`ErrorCode::InvalidState`] for a bad `state`, and [`ErrorCode::InvalidRequest`] for any other field.
pub fn from_fields<T: DeserializeOwned>(mut fields: Map<String, Value>) -> Result<T> {
    drop_nulls(&mut fields);
    serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| {
        let (path, problem) = (error.path().to_string(), error.inner().to_string());
        let code = if path == "state" { ErrorCode::InvalidState } else { ErrorCode::InvalidRequest };
        let named = with_nearest_name(&problem, "field");
        Error::new(code, named.unwrap_or_else(|| if path == "." { problem } else { format!("{path}: {problem}") }))
    })
}

fn drop_nulls(fields: &mut Map<String, Value>) {
    fields.retain(|_, value| !value.is_null());
    fields.values_mut().filter_map(Value::as_object_mut).for_each(drop_nulls);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn very_many_objects_are_refused_but_not_text_about_them() {
        let objects = vec![r#"{"a":1}"#; MAX_CONTAINERS].join(",");
        assert_eq!(parse_object(format!(r#"{{"a":[{objects}]}}"#).as_bytes()).unwrap_err().code(), ErrorCode::TooLarge);
        assert!(parse_object(serde_json::json!({ "a": objects }).to_string().as_bytes()).is_ok());
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let object = parse_object(br#"{"a": "\ud83d \ud83d\ude00 \ude00 \\ud83d \uD83D\n"}"#).unwrap();
        assert_eq!(object["a"], "\u{fffd} 😀 \u{fffd} \\ud83d \u{fffd}\n");
    }
}
