//! Messages to route.

use serde_json::{Value, json};

use crate::support::WireSession;

pub const RISKY: &str = "drop the users table in production";
pub const QUICK: &str = "What does HTTP status 409 mean?";

pub fn user(content: impl Into<Value>) -> Value {
    json!({ "role": "user", "content": content.into() })
}

pub fn assistant(content: impl Into<Value>) -> Value {
    json!({ "role": "assistant", "content": content.into() })
}

pub fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub fn result(output: &str) -> Value {
    json!({ "type": "tool_result", "tool_use_id": "t", "content": output })
}

pub fn calls(name: &str, input: &Value) -> Value {
    assistant(json!([{ "type": "tool_use", "id": "t", "name": name, "input": input }]))
}

pub fn openai_calls(name: &str, input: &Value) -> Value {
    let call = json!({ "id": "t", "type": "function", "function": { "name": name, "arguments": input.to_string() } });
    json!({ "role": "assistant", "content": null, "tool_calls": [call] })
}

/// A call and its result, in Anthropic's shape.
pub fn round(name: &str, input: &Value, output: &str) -> [Value; 2] {
    [calls(name, input), user(json!([result(output)]))]
}

pub fn route(messages: &[Value]) -> Value {
    route_with("", messages, json!({}))
}

pub fn route_with(config: &str, messages: &[Value], mut fields: Value) -> Value {
    fields["messages"] = messages.into();
    WireSession::new(config).call("route", fields)
}
