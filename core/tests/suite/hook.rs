//! Command hooks, on payloads that Claude Code wrote.

use serde_json::{Value, json};
use tierwise::hook::Feature;
use tierwise::internal::{Answer, Hook, failure};
use tierwise::{Router, State};

#[derive(Default)]
struct Host {
    router: Router,
    state: State,
}

impl Host {
    fn run(&mut self, features: &[Feature], sample: &str, changes: &Value) -> Value {
        let path = format!("{}/tests/fixtures/hooks/{sample}.json", env!("CARGO_MANIFEST_DIR"));
        let mut payload: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        payload.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
        let (hook, before) = (Hook::parse(payload.to_string().as_bytes(), features).unwrap(), self.state.clone());
        let answers: Vec<Answer> = (hook.requests().into_iter())
            .map(|request| {
                let answer = self.router.call(request.with_state(self.state.clone()));
                self.state = answer.state().unwrap().clone();
                answer
            })
            .collect();
        hook.output(self.router.config(), &before, &answers, true, &[])
    }

    fn all(&mut self, sample: &str, changes: &Value) -> Value {
        self.run(Feature::ALL, sample, changes)
    }
}

#[test]
fn a_prompt_gets_advice_once_and_a_search_gets_the_directive() {
    let (mut host, risky) = (Host::default(), json!({ "prompt": "deploy the payment system" }));
    let output = host.all("UserPromptSubmit", &risky);
    assert!(output["systemMessage"].as_str().unwrap().contains("opus at high effort"));
    assert!(output["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("critical risk"));
    assert_eq!(host.all("UserPromptSubmit", &risky).get("systemMessage"), None);
    assert_eq!(host.all("UserPromptSubmit.task-notification", &json!({})), json!({}));

    let search = json!({ "prompt": "search the codebase for all authentication patterns" });
    let output = Host::default().run(&[Feature::Delegation], "UserPromptSubmit", &search);
    assert!(output["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("Agent tool"));
    assert_eq!(Host::default().run(&[Feature::Guard], "UserPromptSubmit", &search), json!({}));
}

#[test]
fn a_spawn_keeps_its_input_and_gains_a_model() {
    let input = json!({ "prompt": "rotate the signing keys", "model": "haiku", "description": "d" });
    let output = Host::default().all("PreToolUse.Agent", &json!({ "tool_input": input }));
    let routed = json!({ "prompt": "rotate the signing keys", "model": "opus", "effort": "high", "description": "d" });
    assert_eq!(output, json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "updatedInput": routed } }));
}

#[test]
fn a_spawn_on_the_rung_of_the_users_own_id_still_gets_its_alias() {
    let input = json!({ "prompt": "rotate the signing keys", "effort": "max" });
    let output = Host::default().all("PreToolUse.Agent", &json!({ "tool_input": input, "model": "claude-opus-5-5" }));
    let routed = &output["hookSpecificOutput"]["updatedInput"];
    assert_eq!([&routed["model"], &routed["effort"]], ["opus", "max"]);
}

#[test]
fn the_guard_denies_asks_or_says_nothing() {
    let decision = |sample, model| {
        let changes = json!({ "tool_input": { "command": "git push --force origin main" }, "model": model });
        Host::default().all(sample, &changes)["hookSpecificOutput"]["permissionDecision"].clone()
    };
    assert_eq!(decision("PreToolUse.Bash.in-subagent", "opus"), "deny");
    assert_eq!(decision("PreToolUse.Bash", "sonnet"), "ask");
    assert_eq!(decision("PreToolUse.Bash", "opus"), Value::Null);
}

#[test]
fn the_gate_blocks_a_stop_after_an_unchecked_edit() {
    let mut host = Host::default();
    host.all("UserPromptSubmit", &json!({ "prompt": "Add a --limit option to the list command" }));
    host.all("PostToolUse.Edit", &json!({ "tool_input": { "file_path": "/home/user/project/list.py" } }));
    for sample in ["PostToolUse.Bash", "PostToolUseFailure.Bash", "SubagentStart", "PostModelSwitch.command"] {
        assert_eq!(host.all(sample, &json!({})), json!({}));
    }
    assert_eq!(host.all("Stop.background-running", &json!({})), json!({}));
    let output = host.all("Stop", &json!({}));
    assert_eq!(output["decision"], "block");
    assert!(output["systemMessage"].as_str().unwrap().contains("sent Claude back"));
}

#[test]
fn a_check_that_timed_out_or_went_to_the_background_is_no_pass() {
    let responses = [
        (json!({ "stdout": "3 passed in 1s", "interrupted": false }), None),
        (json!({ "stdout": "3 passed in 1s", "interrupted": true }), Some("Tierwise: unverified")),
        (json!({ "stdout": "", "backgroundTaskId": "b1", "timedOutAfterMs": 120_000 }), Some("Tierwise: sent")),
        (json!({ "stdout": "", "backgroundedByUser": true }), Some("Tierwise: sent")),
    ];
    for (response, start) in responses {
        let mut host = Host::default();
        host.all("UserPromptSubmit", &json!({ "prompt": "Add a --limit option to the list command" }));
        host.all("PostToolUse.Edit", &json!({ "tool_input": { "file_path": "/home/user/project/list.py" } }));
        host.all("PostToolUse.Bash", &json!({ "tool_input": { "command": "pytest" }, "tool_response": response }));
        let message = host.all("Stop", &json!({}))["systemMessage"].clone();
        match start {
            Some(start) => assert!(message.as_str().unwrap().starts_with(start), "{response}: {message}"),
            None => assert_eq!(message, Value::Null),
        }
    }
}

#[test]
fn a_denial_names_the_switch_to_the_user_alone() {
    let write =
        json!({ "tool_name": "Write", "tool_input": { "file_path": "/home/user/.config/tierwise/config.toml" } });
    let error = Hook::parse(b"", Feature::ALL).unwrap_err();
    for output in [Host::default().all("PreToolUse.Bash", &write), failure(b"", Feature::ALL, &error)] {
        assert_eq!(output["hookSpecificOutput"]["permissionDecision"], "deny");
        assert!(!output["hookSpecificOutput"].to_string().contains(" off"));
        assert!(output["systemMessage"].as_str().unwrap().contains(" off"));
    }
}

#[test]
fn an_unreadable_payload_denies_unless_it_is_plainly_no_tool_call() {
    let outcome = |payload: &str, features| {
        let error = Hook::parse(payload.as_bytes(), features).unwrap_err();
        failure(payload.as_bytes(), features, &error)["hookSpecificOutput"]["permissionDecision"].clone()
    };
    for payload in ["", "{}", r#"{"hook_event_name": "PreToolUse"}"#, r#"{"hook_event_name": "PreTo"#] {
        assert_eq!(outcome(payload, Feature::ALL), "deny", "{payload}");
    }
    assert_eq!(outcome(r#"{"hook_event_name": "UserPromptSubmit", "prompt": "cut"#, Feature::ALL), Value::Null);
    assert_eq!(outcome("", &[Feature::Advice]), Value::Null);
}
