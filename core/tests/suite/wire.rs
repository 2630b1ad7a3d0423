//! Bad input on the wire, and its types through serde.

use std::collections::BTreeSet;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tierwise::internal::{Answer, Evidence, MAX_REQUEST_BYTES, OPERATIONS};
use tierwise::wire::Request;
use tierwise::{Router, Verdict};

fn call(request: &str) -> Value {
    serde_json::from_str(&Router::default().call_json(request.as_bytes())).unwrap_or_default()
}

#[test]
fn a_bad_request_gets_a_code_and_a_cause() {
    let (deep, large) = ("[".repeat(100_000), " ".repeat(MAX_REQUEST_BYTES + 1));
    let cases = [
        ("{", "invalid_json", "EOF"),
        (&deep, "invalid_json", "recursion limit"),
        (&large, "too_large", "16 MiB"),
        ("[]", "invalid_request", "expected a JSON object"),
        (r#"{"prompt": "x"}"#, "invalid_request", "`op`"),
        (r#"{"op": "rout"}"#, "unknown_op", "`route`"),
        (r#"{"op": "route"}"#, "invalid_request", "missing field `prompt`"),
        (r#"{"op": "route", "prompt": "x", "lastReply": ""}"#, "invalid_request", "`last_reply`"),
        (r#"{"op": "route", "prompt": "x", "files": "a"}"#, "invalid_request", "files: invalid type"),
        (r#"{"op": "route", "prompt": "x", "now": true}"#, "invalid_request", "now: invalid type"),
        (r#"{"op": "route", "prompt": "x", "now": 1800000000000}"#, "invalid_request", "not milliseconds"),
        (r#"{"op": "route", "prompt": "x", "verdict": {"tier": "T9"}}"#, "invalid_request", "verdict.tier"),
        (r#"{"op": "route", "prompt": "x", "state": {}}"#, "invalid_state", "expected a string"),
        (r#"{"op": "route", "prompt": "x", "state": "{"}"#, "invalid_state", "damaged"),
        (r#"{"op": "route", "prompt": "x", "state": "{\"v\":99}"}"#, "invalid_state", "format 99"),
        (r#"{"op": "observe", "event": {"type": "party"}}"#, "invalid_request", "unknown variant `party`"),
    ];
    for (request, code, cause) in cases {
        let error = &call(request)["error"];
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}

#[test]
fn odd_prompts_and_null_fields_route() {
    for prompt in ["", r"\u0000", r"a\r\nb", r"half \ud83d", "<system-reminder>", "```"] {
        let request =
            format!(r#"{{"op": "route", "prompt": "{prompt}", "files": null, "verdict": {{"risks": null}}}}"#);
        assert!(call(&request)["minimum"].is_string(), "{prompt}");
    }
}

#[test]
fn an_error_never_echoes_much_or_anything_that_drives_a_terminal() {
    let answer =
        call(&format!(r#"{{"op": "route", "prompt": "", "\u001b[2J": 1, "files": "{}"}}"#, "x".repeat(99_999)));
    let message = answer["error"]["message"].as_str().unwrap();
    assert!(message.len() < 1_000 && !message.contains('\u{1b}'));
}

#[test]
fn the_largest_counts_do_not_overflow() {
    let most = u64::MAX;
    let usage =
        format!(r#"{{"type": "usage", "model": "opus", "input": {most}, "cache_read": {most}, "output": {most}}}"#);
    let state = &call(&format!(r#"{{"op": "observe", "event": {usage}}}"#))["state"];
    assert!(call(&format!(r#"{{"op": "route", "prompt": "hello", "state": {state}}}"#))["model"].is_string());
}

#[test]
fn only_a_name_that_is_near_is_offered() {
    let message = |request| call(request)["error"]["message"].take();
    assert_eq!(message(r#"{"op": "route", "prompt": "", "temperature": 1}"#), "unknown field `temperature`");
    assert_eq!(message(r#"{"op": "assess", "prompt": "", "messages": 1}"#), "unknown field `messages`");
    assert_eq!(message(r#"{"op": "embed"}"#), "unknown op `embed`");
}

#[test]
fn requests_and_answers_go_both_ways_through_serde() {
    fn again<T: Serialize + DeserializeOwned + PartialEq + Debug>(answer: &T) {
        assert_eq!(&serde_json::from_str::<T>(&serde_json::to_string(answer).unwrap()).unwrap(), answer);
    }
    let router = Router::default();
    let cases = [include_str!("../../../tests/cases/wire.jsonl"), include_str!("../../../tests/cases/tasks.jsonl")];
    let mut operations = BTreeSet::new();
    for line in cases.into_iter().flat_map(str::lines) {
        let Ok(mut case) = serde_json::from_str::<Value>(line) else { continue };
        for step in case["steps"].as_array_mut().unwrap() {
            let fields = step["send"].as_object_mut().unwrap();
            let op = fields.entry("op").or_insert("route".into()).to_string();
            let text = step["send"].to_string();
            let Ok(request) = Request::parse(text.as_bytes()) else { continue };
            assert_eq!(router.call_json(&serde_json::to_vec(&request).unwrap()), router.call_json(text.as_bytes()));
            operations.insert(op);
            match router.call(request) {
                Answer::Route(it) => again(&it),
                Answer::Observe(it) => again(&it),
                Answer::Guard(it) => again(&it),
                Answer::Spawn(it) => again(&it),
                Answer::Floor(it) => again(&it),
                Answer::Optimize(it) => again(&it),
                Answer::ResolvePins(it) => again(&it),
                Answer::SwitchCheck(it) => again(&it),
                Answer::ScoreDelegation(it) => again(&it),
                Answer::Learn(it) => again(&it),
                Answer::FindModel(it) => again(&it),
                Answer::ReadAgent(it) => again(&it),
                Answer::MatchAgents(it) => again(&it),
                Answer::LintAgents(it) => again(&it),
                // These two keep facts for the router that are not on the wire.
                Answer::Assess(it) => again(&serde_json::from_value::<Verdict>(json!(it)).unwrap()),
                Answer::ReadEvidence(it) => again(&serde_json::from_value::<Evidence>(json!(it)).unwrap()),
            }
        }
    }
    assert_eq!(operations.len(), OPERATIONS.len());
}
