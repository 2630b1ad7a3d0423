//! The shapes of conversations and responses: each is read, or refused by name.

use serde_json::{Value, json};
use tierwise::{Messages, Router, Rung};

use crate::conversations::{assistant, openai_calls, round, route, user};
use crate::support::route_of;

/// One call and its result, in every shape.
fn in_each_shape(name: &str, input: &Value, output: &str) -> [Vec<Value>; 5] {
    let vercels = json!({ "type": "tool-result", "toolCallId": "t", "output": { "type": "text", "value": output } });
    let part = json!({ "type": format!("tool-{name}"), "toolCallId": "t", "state": "output-available", "input": input, "output": { "stdout": output } });
    [
        round(name, input, output).into(),
        vec![openai_calls(name, input), json!({ "role": "tool", "tool_call_id": "t", "content": output })],
        vec![
            json!({ "type": "reasoning", "summary": [] }),
            json!({ "type": "function_call", "call_id": "t", "name": name, "arguments": input.to_string() }),
            json!({ "type": "function_call_output", "call_id": "t", "output": output }),
        ],
        vec![
            assistant(json!([{ "type": "tool-call", "toolCallId": "t", "toolName": name, "input": input }])),
            json!({ "role": "tool", "content": [vercels] }),
        ],
        vec![json!({ "role": "assistant", "parts": [part] })],
    ]
}

#[test]
fn an_edit_of_a_migration_moves_the_running_turn_in_every_shape() {
    let edit = json!({ "path": "db/migrations/004.sql", "content": "ALTER TABLE orders DROP COLUMN total;" });
    let routes = in_each_shape("write_file", &edit, "ok")
        .map(|round| route_of(&route(&[vec![user("rename foo to bar")], round].concat())));
    assert!(!routes[0].contains("haiku") && routes.iter().all(|route| *route == routes[0]), "{routes:?}");
}

#[test]
fn the_third_run_with_the_same_failure_brings_the_next_model_in_every_shape() {
    let edit = json!({ "file_path": "src/cart.py", "old_string": "a", "new_string": "b" });
    let failure = "FAILED tests/test_cart.py::test_total - AssertionError\n1 failed, 3 passed in 0.2s";
    let runs = in_each_shape("Bash", &json!({ "command": "pytest" }), failure);
    for (edit, run) in in_each_shape("Edit", &edit, "ok").into_iter().zip(runs) {
        let mut messages = vec![user("rename foo to bar")];
        let models = [(); 3].map(|()| {
            messages.extend([edit.clone(), run.clone()].concat());
            route(&messages)["model"].clone()
        });
        // Four lines of edits would have moved it for their size.
        assert_eq!(models, ["haiku", "haiku", "sonnet"], "{run:?}");
    }
}

#[test]
fn a_response_of_any_shape_leaves_its_offer_and_its_usage() {
    let (offer, model) = ("Shall I drop the orders table in production?", "claude-haiku-5-5");
    let message =
        json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": offer }] });
    let step = |usage| json!({ "response": { "modelId": model }, "finishReason": "stop", "content": [{ "type": "text", "text": offer }], "usage": usage });
    let usage =
        json!({ "input_tokens": 9_000, "input_tokens_details": { "cached_tokens": 8_000 }, "output_tokens": 5 });
    let responses = [
        json!({ "model": model, "output": [{ "type": "reasoning" }, message], "usage": usage }),
        step(json!({ "inputTokens": 9_000, "inputTokenDetails": { "cacheReadTokens": 8_000 }, "outputTokens": 5 })),
        step(json!({ "inputTokens": { "total": 9_000, "cacheRead": 8_000 }, "outputTokens": { "total": 5 } })),
    ];
    let router = Router::default();
    for response in responses {
        let usage = tierwise::internal::Response::try_from(&response).unwrap().usage;
        assert_eq!((usage.input, usage.cache_read, usage.output), (1_000, 8_000, 5));
        let mut session = router.session();
        session.route("What is in the orders table?");
        session.record(&response).unwrap();
        assert_eq!(session.route("yes").model, Some(Rung::Opus));
    }
}

#[test]
fn another_shape_is_refused_by_its_name() {
    let messages = [
        (json!({ "type": "human", "content": "hi" }), "LangChain"),
        (json!({ "role": "user", "parts": [{ "text": "hi" }] }), "Gemini"),
        (json!({ "role": "user", "content": [{ "text": "hi" }] }), "Converse"),
        (json!({ "kind": "request", "parts": [{ "part_kind": "user-prompt" }] }), "Pydantic AI"),
    ];
    for (message, name) in messages {
        assert!(Messages::try_from(json!([message])).unwrap_err().message().contains(name), "{name}");
    }
    let router = Router::default();
    for (response, name) in [(json!({ "candidates": [] }), "Gemini"), (json!({ "steps": [] }), "`steps`")] {
        assert!(router.session().record(&response).unwrap_err().message().contains(name), "{name}");
    }
}
