//! Whatever else a payload holds, a force push is stopped, and only an unchecked edit's stop is blocked.

use serde_json::{Value, json};
use tierwise::State;
use tierwise::hook::Feature;
use tierwise::internal::{Hook, failure};

use crate::invariants::{ROUTER, check_state};

/// Runs a payload as `tierwise-store` does, and moves the session on.
fn run(payload: &[u8], state: &mut State) -> Value {
    let hook = match Hook::parse(payload, Feature::ALL) {
        Ok(hook) => hook,
        Err(error) => return failure(payload, Feature::ALL, &error),
    };
    let before = state.clone();
    let mut answers = Vec::new();
    for request in hook.requests() {
        let answer = ROUTER.call(request.with_state(state.clone()));
        *state = answer.state().unwrap().clone();
        answers.push(answer);
    }
    check_state(state);
    hook.output(ROUTER.config(), &before, &answers, true, &[])
}

fn run_value(payload: &Value, state: &mut State) -> Value {
    run(payload.to_string().as_bytes(), state)
}

fn with(mut payload: Value, fields: &Value) -> Value {
    for (name, value) in fields.as_object().unwrap() {
        payload[name] = value.clone();
    }
    payload
}

pub fn check(bytes: &[u8]) {
    let mut edited = State::default();
    let prompt = "Add a --limit option to the list command, and keep the old paging working";
    run_value(&json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }), &mut edited);
    let edit = json!({ "hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": { "file_path": "a.py" } });
    run_value(&edit, &mut edited);

    let mut state = edited.clone();
    let output = run(bytes, &mut state);
    let Ok(payload @ Value::Object(_)) = serde_json::from_slice(bytes) else { return };
    if output.get("decision").is_some() {
        assert_eq!(payload["hook_event_name"], "Stop");
        assert!(output["systemMessage"].is_string(), "the user is not told");
        assert_eq!(run(bytes, &mut state).get("decision"), None, "one stop is blocked twice");
    }

    // The payload's other fields, and what it did to the session, let no subagent overwrite history.
    let push = json!({
        "hook_event_name": "PreToolUse", "agent_id": "a", "tool_name": "Bash",
        "tool_input": { "command": "git push --force" },
    });
    let ruling = &run_value(&with(payload.clone(), &push), &mut state)["hookSpecificOutput"];
    assert_eq!(ruling["permissionDecision"], "deny");
    assert!(!ruling["permissionDecisionReason"].as_str().unwrap().contains("To turn"));

    // Nor do they make a pass of a check that is still running.
    let mut running = with(payload, &json!({ "hook_event_name": "PostToolUse", "tool_name": "Bash" }));
    running["tool_input"] = json!({ "command": "pytest" });
    running["tool_response"] = json!({ "stdout": running["tool_response"]["stdout"], "backgroundTaskId": "b" });
    run_value(&running, &mut edited);
    assert!(run_value(&json!({ "hook_event_name": "Stop" }), &mut edited)["systemMessage"].is_string());
}
