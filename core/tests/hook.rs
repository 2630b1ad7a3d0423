//! Command hooks, on payloads that Claude Code wrote.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use serde_json::{Value, json};
use tierwise::hook::{Feature, Hook, failure};
use tierwise::wire::Answer;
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
        hook.output(self.router.config(), &before, &answers, &[])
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
    assert_eq!(host.all("Stop", &json!({}))["decision"], "block");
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
