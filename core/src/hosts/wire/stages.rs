//! Lets a stage take the whole answer of an earlier one where it needs only a part.

use serde_json::{Map, Value, json};

/// Replaces each whole answer in a request by what the field takes. Any other value is left to be read as it is.
pub(super) fn unwrap_answers(op: &str, fields: &mut Map<String, Value>) {
    if let Some(verdict) = answer_in(fields, "verdict") {
        *verdict = json!({ "answer": verdict.take() });
    }
    if op == "resolve_pins"
        && let Some(candidate) = answer_in(fields, "candidate")
    {
        for (name, value) in ["eligible", "minimum"].map(|name| (name, candidate[name].take())) {
            fields.entry(name).or_insert(value);
        }
    }
    for name in ["floor", "candidate"] {
        if let Some(answer) = answer_in(fields, name) {
            *answer = json!({ "model": answer["model"].take(), "effort": answer["effort"].take() });
        }
    }
    if let Some(resolution) = answer_in(fields, "target") {
        *resolution = resolution["model"].take();
    }
}

/// Every stage's answer has `reasons`, and no part of a request does.
fn answer_in<'a>(fields: &'a mut Map<String, Value>, name: &str) -> Option<&'a mut Value> {
    fields.get_mut(name).filter(|value| value.get("reasons").is_some())
}
