//! Lets a stage take the whole answer of an earlier one where it needs only a part.

use serde_json::{Map, Value, json};

/// Replaces each whole answer in a request by what the field takes. Any other value is left to be read as it is.
pub(super) fn unwrap_answers(op: &str, fields: &mut Map<String, Value>) {
    if op == "resolve_pins"
        && let Some(candidate) = fields.get_mut("candidate").filter(|value| is_answer(value))
    {
        for (name, value) in ["eligible", "minimum"].map(|name| (name, candidate[name].take())) {
            fields.entry(name).or_insert(value);
        }
    }
    for (name, answer) in fields.iter_mut().filter(|(_, value)| is_answer(value)) {
        *answer = match name.as_str() {
            "verdict" => json!({ "answer": answer.take() }),
            "floor" | "candidate" => json!({ "model": answer["model"].take(), "effort": answer["effort"].take() }),
            "target" => answer["model"].take(),
            _ => continue,
        };
    }
}

/// Every stage's answer has `reasons`, and no part of a request does.
fn is_answer(value: &Value) -> bool {
    value.get("reasons").is_some()
}
