//! Which models and efforts a host's setup leaves, and how its ids are read.

use serde_json::{Value, json};

use crate::support::{WireSession, actions, route_of, rules};

const FACT: &str = "What is the capital of France?";
const RISKY: &str = "Write the migration that drops the users table in production";
const ARN: &str = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile";

fn route(prompt: &str, mut facts: Value) -> Value {
    facts["prompt"] = prompt.into();
    WireSession::new("").call("route", facts)
}

#[test]
fn a_denied_model_is_no_candidate() {
    let cases = [
        ("claude-opus-5-6", "claude-opus-5-5"),
        ("us.anthropic.claude-opus-5-6-fast", "claude-opus-5-5"),
        ("claude-opus-5-5", "claude-opus-5-6"),
        ("claude-opus-5", "claude-opus-4-8"),
        ("Opus", "claude-sonnet-5-6"),
        ("default", "claude-opus-5-6"),
    ];
    for (denied, id) in cases {
        assert_eq!(route(RISKY, json!({ "setup": { "denied": [denied] } }))["model_id"], id, "{denied}");
    }
}

#[test]
fn an_exact_list_allows_no_later_version() {
    let id = |list: Value, exact: bool| {
        route(RISKY, json!({ "available": list, "setup": { "exact_versions": exact } }))["model_id"].clone()
    };
    let [versions, alias] = [json!(["sonnet", "claude-opus-5"]), json!(["sonnet", "opusplan"])];
    assert_eq!([id(versions.clone(), false), id(versions, true)], ["claude-opus-5-6", "claude-opus-5"]);
    assert_eq!([id(alias.clone(), false), id(alias, true)], ["claude-opus-5-6", "claude-sonnet-5-6"]);
}

#[test]
fn the_effort_is_the_one_that_the_host_will_send() {
    let cases = [
        (json!({ "max_effort": "medium" }), "opus/medium"),
        (json!({ "max_effort": "max" }), "opus/high"),
        (json!({ "max_effort": "low", "max_effort_by_model": { "claude-opus-5-6": "max" } }), "opus/high"),
        (json!({ "max_effort_by_model": { "claude-opus-5-5": "low" } }), "opus/high"),
        (json!({ "locked_effort": "xhigh" }), "opus/xhigh"),
        (json!({ "locked_effort": "xhigh", "max_effort": "low" }), "opus/low"),
    ];
    for (setup, expected) in cases {
        let answer = route(RISKY, json!({ "setup": setup }));
        assert_eq!(route_of(&answer), expected);
        assert_eq!(rules(&answer).contains(&"authority.effort_limit"), expected != "opus/high");
    }
}

#[test]
fn the_ladder_takes_no_step_that_the_host_would_undo() {
    let mut session = WireSession::new("");
    let verdict = json!({ "tier": "T1", "kind": "edit" });
    session.call("route", json!({ "prompt": "x", "verdict": verdict, "setup": { "max_effort": "medium" } }));
    session.edit("src/list.rs", "let limit = 1;");
    session.fail("lists");
    assert!(!rules(&session.stop()).contains(&"ladder.effort"));
}

#[test]
fn auto_mode_keeps_work_off_the_models_that_lack_it() {
    let id = |sonnet: &str, cloud: bool| {
        let setup = json!({ "auto_mode": true, "haiku": "claude-haiku-4-5", "sonnet": sonnet, "cloud": cloud });
        route(FACT, json!({ "session_model": "opus", "setup": setup }))["minimum"].clone()
    };
    assert_eq!([id("claude-sonnet-4-6", false), id("claude-sonnet-4-6", true)], ["sonnet", "opus"]);
    assert_eq!(id("claude-sonnet-4-5", false), "opus");
}

#[test]
fn an_advisor_leaves_the_versions_that_take_it() {
    let cases = [
        ("sonnet", "opus", "claude-opus-5-6"),
        ("sonnet", "claude-opus-5-5", "claude-opus-5-5"),
        ("claude-sonnet-4-6", "claude-opus-4-8", "claude-opus-4-8"),
        // The host leaves out an advisor that its own model does not take.
        ("sonnet", "claude-opus-4-8", "claude-opus-5-6"),
    ];
    for (own, advisor, id) in cases {
        let answer = route(RISKY, json!({ "session_model": own, "setup": { "advisor": advisor } }));
        assert_eq!(answer["model_id"], id, "{own} with {advisor}");
    }
}

#[test]
fn a_pin_that_the_service_would_refuse_is_not_applied_and_the_user_is_told() {
    let answer = route("am:opus x", json!({ "session_model": "sonnet", "setup": { "advisor": "sonnet" } }));
    assert_eq!([&answer["model"], &answer["rule"]], [&Value::Null, &json!("authority.refused")]);
    assert_eq!(actions(&answer), ["notify"]);
}

#[test]
fn a_clouds_own_ids_are_known_by_the_setup() {
    let [weak, strong] = ["h1", "o1"].map(|name| format!("{ARN}/{name}"));
    let by_alias = json!({ "haiku": weak, "opus": strong });
    let by_override = json!({ "overrides": { "claude-haiku-5-5": weak, "claude-opus-5-6": strong } });
    for setup in [by_alias, by_override] {
        let mut session = WireSession::new("");
        let answer = session.call("route", json!({ "prompt": FACT, "session_model": strong, "setup": setup }));
        assert_eq!(answer["model"], "haiku");
        assert_eq!(rules(&session.used(&weak, 100)), [""; 0]);
        assert_eq!(session.route(RISKY)["model_id"], strong);
        let call = json!({ "tool": "Bash", "input": { "command": "dropdb shop" }, "model": strong });
        assert_eq!(session.call("guard", call)["verdict"], "pass");
    }
    let other_vendor = route(FACT, json!({ "session_model": "glm-4.6", "setup": { "opus": "glm-4.6" } }));
    assert_eq!(other_vendor["rule"], "mode.unknown_model");
}

#[test]
fn ids_are_found_as_gateways_spell_them() {
    let catalogue = tierwise::internal::Catalogue::default();
    let cases = [
        ("claude-opus-5-fast", Some("claude-opus-5")),
        ("claude-sonnet-4-0", Some("claude-sonnet-4")),
        ("anthropic/claude-4.6-opus-20260205", Some("claude-opus-4-6")),
        ("anthropic/claude-opus-4.6-fast", Some("claude-opus-4-6")),
        ("claude-4-sonnet-20250514", Some("claude-sonnet-4")),
        ("claude-3-5-sonnet", None),
    ];
    for (name, id) in cases {
        assert_eq!(catalogue.find(name).map(|known| known.id), id, "{name}");
    }
}

#[test]
fn the_judges_go_to_the_weakest_model_that_may_be_called() {
    let judges = |mut facts: Value| {
        facts["prompt"] = FACT.into();
        WireSession::new("judges = 'always'").call("route", facts)["judges"]["model"].clone()
    };
    assert_eq!(judges(json!({ "available": ["sonnet", "opus"] })), "sonnet");
    assert_eq!(judges(json!({ "setup": { "denied": ["haiku"] } })), "sonnet");
    assert_eq!(judges(json!({ "setup": { "auto_mode": true, "haiku": "claude-haiku-4-5" } })), "haiku");
}
