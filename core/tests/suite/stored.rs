//! States and lessons that earlier releases stored.

use serde_json::{Value, json};
use tierwise::State;

use crate::support::{PASSED, WireSession};

/// As format 1 wrote it, with a value in every field that format 2 has moved.
const FORMAT_1: &str = include_str!("../fixtures/state-format-1.json");

fn values(json: &Value) -> Vec<String> {
    let mut all: Vec<_> = match json {
        Value::Object(fields) => fields.values().flat_map(values).collect(),
        Value::Array(items) => items.iter().flat_map(values).collect(),
        Value::Null => Vec::new(),
        value => vec![value.to_string()],
    };
    all.sort();
    all
}

fn from_format_1(memory: &Value) -> WireSession {
    WireSession { state: json!({ "v": 1, "memory": memory }).to_string().into(), ..WireSession::new("") }
}

#[test]
fn a_state_of_format_1_keeps_every_value() {
    let [mut old, new] = [FORMAT_1, &FORMAT_1.parse::<State>().unwrap().to_string()]
        .map(|state| serde_json::from_str::<Value>(state).unwrap());
    // An ended floor has become a suspicion, and the model that the work wanted is its job's least.
    old["memory"]["ended_floor"].take();
    let wanted = old["memory"]["turn"]["wanted"].take();
    let mut new = new["memory"].clone();
    assert_eq!(new["task"]["floor"].take()["latest_chance"], 10);
    assert_eq!(new["turn"]["job"].take()["least"]["model"], wanted);
    assert_eq!(values(&new), values(&old["memory"]));
}

#[test]
fn a_critical_floor_of_format_1_holds_and_then_fades() {
    let floor = json!({ "least": { "model": "opus", "effort": "high" }, "risk": "critical", "risks": ["migration"] });
    let mut session = from_format_1(&json!({ "task": { "floor": floor } }));
    let answer = session.route("yes");
    assert!(answer["model"] == "opus" && answer["risk_chance"] == 100);
    assert_eq!([(); 2].map(|()| session.route("make the buy button blue")["risk"].clone()), ["critical", "none"]);

    let mut nearly_over = floor;
    nearly_over["calm_prompts"] = 2.into();
    assert_eq!(
        from_format_1(&json!({ "task": { "floor": nearly_over } })).route("make the buy button blue")["risk"],
        "none"
    );
}

#[test]
fn a_setting_of_the_host_still_pins_its_model() {
    for host in
        [json!({ "model": "opus", "setup": { "fast": true } }), json!({ "model": "opus", "agent_has_model": true })]
    {
        let decision = from_format_1(&json!({ "session": host })).route("thanks");
        assert_eq!((&decision["model"], &decision["rule"]), (&json!("opus"), &json!("authority.host")));
    }
}

#[test]
fn a_failed_check_with_no_scope_is_cleared_by_the_same_check_from_any_folder() {
    let check = json!({ "name": "cargo test", "summary": "", "result": "failed", "revision": 1, "failure": 7, "counted": true });
    let memory = json!({ "task": { "work": { "revision": 1, "code_revision": 1, "checks": [check] } } });
    let status_after = |command| from_format_1(&memory).run(command, PASSED, false)["status"].clone();
    assert_eq!(status_after("cargo test"), "verified");
    assert_eq!(status_after("cd server && cargo test"), "verified");
    assert_eq!(status_after("cargo clippy"), "failing");
}

#[test]
fn a_damaged_state_of_format_1_is_refused() {
    for memory in [json!(7), json!({ "prompts": "many" }), json!({ "prompts": 1, "host": "gone" })] {
        let answer = from_format_1(&memory).try_call("route", json!({ "prompt": "hello" }));
        assert_eq!(answer["error"]["code"], "invalid_state", "{memory}");
    }
}

#[test]
fn both_lists_of_lessons_still_count() {
    let broad = json!({ "kind": "debug", "tier": "T1", "model": "opus", "at": 1000 });
    let narrow =
        json!({ "kind": "edit", "tier": "T1", "model": "opus", "words": ["scheduler"], "paths": [], "at": 1000 });
    let about_nothing = json!({ "kind": "edit", "tier": "T1", "model": "opus", "words": [], "paths": [], "at": 1000 });
    let setbacks = [vec![narrow; 61], vec![about_nothing; 3]].concat();
    let learned = json!({ "lessons": vec![broad; 64], "setbacks": setbacks });
    let start = |prompt, kind| {
        let request = json!({ "prompt": prompt, "verdict": { "tier": "T1", "kind": kind }, "learned": learned });
        WireSession::new("").call("route", request)["model"].clone()
    };
    assert_eq!(start("fix the footer", "debug"), "opus");
    assert_eq!(start("pause the scheduler", "edit"), "opus");
    assert_eq!(start("widen the footer", "edit"), "sonnet");
}
