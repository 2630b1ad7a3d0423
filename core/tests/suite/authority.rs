//! The user's own choices, and which model really serves a rung.

use crate::support::{WireSession, actions, route_of, rules};
use serde_json::{Value, json};

const FACT: &str = "What is the capital of France?";
const RISKY: &str = "Write the migration that drops the users table in production";

fn route(session: &mut WireSession, prompt: &str, mut facts: Value) -> Value {
    facts["prompt"] = prompt.into();
    session.call("route", facts)
}

fn switch(session: &mut WireSession, source: &str, requested: &str, to: &str) -> Value {
    session.observe(json!({ "type": "model_switch", "source": source, "requested_model": requested, "to_model": to }))
}

#[test]
fn a_list_of_models_allows_families_versions_and_full_ids() {
    let cases: [(&[&str], &str); 8] = [
        (&["opus"], "claude-opus-5-6"),
        (&["claude-opus-5", "haiku"], "claude-opus-5-6"),
        (&["claude-opus-4", "haiku"], "claude-opus-4-8"),
        (&["Opus-4-7", "sonnet"], "claude-opus-4-7"),
        (&["claude-opus-4-6", "claude-opus-5-5[1m]"], "claude-opus-5-5[1m]"),
        (&["opus", "claude-opus-5-5"], "claude-opus-5-5"),
        (&["eu.anthropic.claude-opus-4-5-20251101-v1:0"], "eu.anthropic.claude-opus-4-5-20251101-v1:0"),
        (&["claude-opus-6", "claude-sonnet-5"], "claude-sonnet-5-6"),
    ];
    for (available, id) in cases {
        let mut session = WireSession::new("");
        assert_eq!(route(&mut session, RISKY, json!({ "available": available }))["model_id"], id);
        assert_eq!(session.call("spawn", json!({ "prompt": RISKY }))["model_id"], id);
    }
}

#[test]
fn the_users_id_serves_its_rung_untouched() {
    for id in ["anthropic/claude-opus-5-6", "claude-opus-5-5", "claude-opus-4-5@20251101", "claude-opus-5-6[1m]"] {
        let mut session = WireSession::new("");
        assert_eq!(route(&mut session, FACT, json!({ "session_model": id }))["model_id"], "claude-haiku-5-5");
        assert_eq!(session.guard("dropdb shop")["model_id"], id);
        assert_eq!(session.call("spawn", json!({ "prompt": RISKY }))["model_id"], id);
    }
    assert_eq!(
        route(&mut WireSession::new(""), RISKY, json!({ "session_model": "opus" }))["model_id"],
        "claude-opus-5-6"
    );
}

#[test]
fn a_rung_that_the_user_has_bound_keeps_its_model_unless_another_is_pinned() {
    let mut session = WireSession::new("catalogue.opus = 'claude-opus-5-5'");
    assert_eq!(
        route(&mut session, RISKY, json!({ "session_model": "claude-opus-5-6" }))["model_id"],
        "claude-opus-5-5"
    );
    assert_eq!(switch(&mut session, "command", "opus", "claude-opus-5-6")["model_id"], "claude-opus-5-6");
}

#[test]
fn a_large_window_in_the_users_id_counts() {
    let model = |id| {
        let facts = json!({ "session_model": id, "context_tokens": 300_000, "available": ["sonnet", "opus"] });
        route(&mut WireSession::new(""), FACT, facts)["minimum"].clone()
    };
    assert_eq!([model("claude-sonnet-4-6"), model("claude-sonnet-4-6[1m]")], ["opus", "sonnet"]);
}

#[test]
fn usage_shows_the_window_and_the_cache_of_what_serves_a_rung() {
    let mut session = WireSession::new("");
    session.route(FACT);
    session.used("claude-haiku-4-5-20251001", 50_000);
    assert_eq!(route_of(&session.route(FACT)), "haiku/-");
    assert_eq!(route(&mut session, FACT, json!({ "context_tokens": 300_000 }))["model"], "sonnet");

    session.route(RISKY);
    session.used("claude-opus-4-8", 50_000);
    assert_eq!(route_of(&session.route(&format!("am:opus {FACT}"))), "opus/high");
    session.used("claude-opus-5-6", 50_000);
    assert_eq!(route_of(&session.route(&format!("am:opus {FACT}"))), "opus/low");
}

#[test]
fn an_advisor_caps_the_route_only_where_the_host_sends_it() {
    let model = |own| {
        let facts = json!({ "session_model": own, "setup": { "advisor": "sonnet" } });
        route(&mut WireSession::new(""), RISKY, facts)["model"].clone()
    };
    assert_eq!([model("sonnet"), model("opus")], ["sonnet", "opus"]);
}

#[test]
fn fast_mode_pins_while_it_is_on() {
    let mut session = WireSession::new("");
    let fast = route(&mut session, FACT, json!({ "session_model": "claude-opus-5-5", "setup": { "fast": true } }));
    assert_eq!([&fast["model_id"], &fast["rule"]], ["claude-opus-5-5", "authority.host"]);
    assert_eq!(route(&mut session, FACT, json!({ "setup": {} }))["model"], "haiku");
}

#[test]
fn a_pin_for_one_turn_ends_with_it() {
    let mut session = WireSession::new("");
    session.route(FACT);
    let pinned = session.observe(json!({ "type": "pin", "model": "claude-sonnet-5-5", "effort": "max", "turn": true }));
    assert_eq!([&pinned["model_id"], &pinned["effort"]], ["claude-sonnet-5-5", "max"]);
    assert_eq!(route_of(&session.route(FACT)), "haiku/medium");
}

#[test]
fn opusplan_follows_plan_mode_also_within_a_turn() {
    let mut session = WireSession::new("");
    switch(&mut session, "command", "opusplan", "claude-sonnet-5-6");
    assert_eq!(session.route(RISKY)["model"], "sonnet");
    assert_eq!(route(&mut session, FACT, json!({ "plan_mode": true }))["model"], "opus");
    assert_eq!(switch(&mut session, "auto", "", "claude-sonnet-5-6")["model"], "sonnet");
}

#[test]
fn a_resumed_session_keeps_the_users_model() {
    let mut session = WireSession::new("");
    route(&mut session, FACT, json!({ "session_model": "claude-opus-5-5" }));
    session.used("claude-haiku-5-5", 100);
    switch(&mut session, "resume", "claude-haiku-5-5", "claude-haiku-5-5");
    let risky = route(&mut session, RISKY, json!({ "session_model": "claude-haiku-5-5" }));
    assert_eq!(risky["model_id"], "claude-opus-5-5");
}

#[test]
fn only_a_pin_to_a_strong_model_that_runs_disarms_the_guard() {
    let verdict = |config, prompt| {
        let mut session = WireSession::new(config);
        route(&mut session, prompt, json!({ "session_model": "haiku" }));
        session.guard("git push --force origin main")["verdict"].clone()
    };
    assert_eq!(verdict("", "am:opus add a flag"), "pass");
    assert_eq!([verdict("", "am:sonnet add a flag"), verdict("", "am:haiku add a flag")], ["ask"; 2]);
    assert_eq!(verdict("mode = 'effort-only'", "am:opus add a flag"), "ask");
    assert_eq!(verdict("max_model = 'sonnet'", "am:opus add a flag"), "ask");
}

#[test]
fn a_request_off_the_route_is_told_once_and_no_lift_is_promised() {
    let mut session = WireSession::new("");
    session.route(RISKY);
    let first = session.used("claude-sonnet-5-6", 100);
    assert_eq!((rules(&first), actions(&first)), (vec!["authority.floor_unmet", "authority.host"], vec!["notify"]));
    assert!(rules(&session.used("claude-sonnet-5-6", 200)).is_empty());
    let call = json!({ "tool": "Bash", "input": { "command": "dropdb shop" }, "model": "opus" });
    assert_eq!(session.call("guard", call)["verdict"], "ask");
}

#[test]
fn a_request_that_was_sent_before_a_lift_is_on_the_route() {
    let mut session = WireSession::new("");
    session.route(FACT);
    session.guard("dropdb shop");
    assert!(rules(&session.used("haiku", 100)).is_empty());
    assert_eq!(rules(&session.used("haiku", 200)), ["authority.host"]);
}
