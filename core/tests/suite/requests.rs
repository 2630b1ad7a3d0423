//! The whole request: its size, what models refuse in it, and the cache that a change of effort would lose.

use serde_json::{Value, json};

use crate::conversations::{QUICK, RISKY, assistant, route, route_with, user};
use crate::support::{WireSession, reason, route_of};

const EDIT: &str = "Add a --limit option to the list command, with tests";
const ACME: &str = r#"
    [catalogue.models.acme-mini]
    rung = "haiku"
    window = 400_000
    prices = { input = 0.25, output = 2, cache_read = 0.025 }
    [catalogue.models.acme-big]
    rung = "sonnet"
    window = 400_000
    prices = { input = 2, output = 10, cache_read = 0.1 }
    efforts = ["low", "medium", "medium", "high", "high"]
    effort_levels = ["low", "medium", "high"]
    cache_seconds = 86_400
"#;

fn bound() -> String {
    format!("[catalogue]\nhaiku = \"acme-mini\"\nsonnet = \"acme-big\"\n{ACME}")
}

#[test]
fn a_large_conversation_keeps_its_effort_unless_the_host_says_that_the_cache_survives() {
    let messages = [user(EDIT), assistant("word ".repeat(120_000)), user("continue"), assistant("Done."), user(QUICK)];
    assert_eq!(route_of(&route(&messages)), "sonnet/high");
    assert_eq!(route_of(&route_with("", &messages, json!({ "setup": { "effort_loses_cache": false } }))), "sonnet/low");
}

#[test]
fn the_system_prompt_and_the_tools_count_toward_the_window() {
    let half = "x".repeat(300_000);
    let model = |mut fields: Value| {
        fields["available"] = json!(["claude-haiku-4-5", "sonnet"]);
        route_with("failure_cost = 0\nswitch.requests = 0", &[user(QUICK)], fields)["model"].clone()
    };
    assert_eq!(model(json!({ "system": half })), "haiku");
    assert_eq!(model(json!({ "system": half, "tools": [{ "description": half }] })), "sonnet");
}

#[test]
fn a_model_that_would_refuse_the_request_is_no_candidate() {
    let older = json!(["claude-haiku-5-5", "claude-sonnet-5-6", "claude-sonnet-4-6", "claude-opus-5-6"]);
    let cases = [
        (json!({ "temperature": 0 }), Value::Null),
        (json!({ "top_k": 5, "available": older }), json!("claude-sonnet-4-6")),
        (json!({ "tool_choice": "required", "available": ["haiku", "opus"] }), json!("claude-haiku-5-5")),
        (json!({ "thinking": { "type": "disabled" } }), json!("claude-haiku-5-5")),
        (json!({ "max_tokens": 200_000 }), Value::Null),
    ];
    for (fields, model) in cases {
        for prompt in [QUICK, RISKY] {
            let decision = route_with("", &[user(prompt)], fields.clone());
            assert_eq!(decision["model_id"], model, "{fields} {prompt}");
            assert!(reason(&decision, "optimize.refused")["text"].as_str().unwrap().starts_with("claude-"));
        }
    }
    let usual = json!({ "temperature": 1, "tool_choice": { "type": "auto" }, "thinking": { "type": "adaptive" }, "max_tokens": 64_000 });
    assert_eq!(route_with("", &[user(RISKY)], usual)["model"], "opus");
}

#[test]
fn with_only_other_vendors_models_nothing_goes_to_claude() {
    for config in [bound(), format!("available = [\"acme-mini\", \"acme-big\"]\n{ACME}")] {
        for prompt in ["deploy the payment system", "am:opus hello", "am:fable hello"] {
            let decision = WireSession::new(&config).route(prompt);
            assert!(!decision["model_id"].to_string().contains("claude"), "{config} {prompt}");
        }
    }
    let mixed = format!("available = [\"haiku\", \"sonnet\", \"opus\"]\n{}", bound());
    assert_eq!(WireSession::new(&mixed).route(RISKY)["model_id"], "claude-opus-5-6");
}

#[test]
fn another_vendors_model_has_its_own_name_efforts_and_cache() {
    let mut session = WireSession::new(&bound());
    let text = reason(&session.route(QUICK), "optimize.work")["text"].to_string();
    assert!(text.contains("acme-mini") && !text.contains("haiku"), "{text}");
    assert_eq!(session.route("am:sonnet am:max hello")["effort"], "high");

    let start = 1_800_000_000;
    session.observe(json!({ "type": "usage", "model": "acme-big", "at": start, "cache_read": 300_000 }));
    assert_eq!(session.call("route", json!({ "prompt": QUICK, "now": start + 7_200 }))["held"], true);
}
