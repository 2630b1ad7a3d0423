//! A model that fails rests, and another takes its place.

use crate::support::{WireSession, action, actions, rules};
use serde_json::{Value, json};

const FACT: &str = "What is the capital of France?";
const RISKY: &str = "Write the migration that drops the users table in production";

fn route_at(session: &mut WireSession, prompt: &str, own: &str, now: u64) -> Value {
    session.call("route", json!({ "prompt": prompt, "session_model": own, "now": now }))
}

fn fail(session: &mut WireSession, model: &str, status: u16) -> Value {
    session.observe(json!({ "type": "failed", "model": model, "status": status }))
}

#[test]
fn a_rest_fits_the_failure_and_then_the_model_is_tried_again() {
    for (status, seconds) in [(529, 60), (429, 300), (403, 3600), (404, 3600)] {
        let mut session = WireSession::new("");
        route_at(&mut session, FACT, "opus", 1000);
        let failed = fail(&mut session, "claude-haiku-5-5", status);
        assert_eq!((&failed["model"], actions(&failed)), (&json!("sonnet"), vec!["notify"]));

        let resting = route_at(&mut session, FACT, "opus", 999 + seconds);
        assert_eq!(resting["model"], "sonnet");
        assert!(rules(&resting).contains(&"fallback.rest"));
        assert_eq!(session.call("spawn", json!({ "prompt": FACT }))["model"], "sonnet");

        let rested = route_at(&mut session, FACT, "opus", 1000 + seconds);
        assert_eq!(rested["model"], "haiku");
        assert!(rules(&rested).contains(&"fallback.over"));
    }
}

#[test]
fn a_model_that_fails_again_rests_longer_and_the_user_is_not_told_again() {
    let mut session = WireSession::new("");
    route_at(&mut session, FACT, "opus", 0);
    fail(&mut session, "haiku", 529);
    route_at(&mut session, FACT, "opus", 60);
    assert!(actions(&fail(&mut session, "haiku", 529)).is_empty());
    let models = [179, 180].map(|now| route_at(&mut session, FACT, "opus", now)["model"].clone());
    assert_eq!(models, ["sonnet", "haiku"]);

    session.used("haiku", 100);
    assert_eq!(actions(&fail(&mut session, "haiku", 529)), ["notify"]);
}

#[test]
fn with_no_time_a_rest_lasts_five_prompts() {
    let mut session = WireSession::new("");
    session.route(FACT);
    fail(&mut session, "haiku", 429);
    assert_eq!(
        [(); 5].map(|()| session.route(FACT)["model"].clone()),
        ["sonnet", "sonnet", "sonnet", "sonnet", "haiku"]
    );
}

#[test]
fn the_sessions_own_model_is_the_last_resort() {
    for own in ["haiku", "sonnet", "opus", "fable"] {
        let mut session = WireSession::new("");
        route_at(&mut session, FACT, own, 0);
        let next = ["haiku", "sonnet", "opus"].map(|model| fail(&mut session, model, 529)["model"].clone());
        assert_eq!(next, ["sonnet", "opus", own]);
    }
}

#[test]
fn critical_work_never_falls_below_the_sessions_own_model() {
    for (own, is_unmet) in [("sonnet", true), ("opus", false), ("fable", false)] {
        let mut session = WireSession::new("");
        route_at(&mut session, RISKY, own, 0);
        let failed = fail(&mut session, "opus", 529);
        assert_eq!(failed["model"], own);
        assert_eq!(rules(&failed).contains(&"authority.floor_unmet"), is_unmet);
        assert_eq!(fail(&mut session, "sonnet", 529)["model"], own);
        let next = route_at(&mut session, RISKY, own, 1);
        assert_eq!(next["model"].as_str().unwrap_or("fable"), own);
    }
}

#[test]
fn a_pin_stands_though_its_model_fails() {
    let mut session = WireSession::new("");
    session.route(&format!("am:haiku {FACT}"));
    let failed = fail(&mut session, "haiku", 403);
    assert_eq!((&failed["model"], actions(&failed)), (&json!("haiku"), vec![]));
}

#[test]
fn the_guard_promises_no_model_that_rests() {
    let mut session = WireSession::new("");
    route_at(&mut session, FACT, "sonnet", 0);
    assert_eq!(session.guard("dropdb shop")["verdict"], "deny");
    fail(&mut session, "opus", 529);
    let asked = session.guard("dropdb shop");
    assert_eq!(asked["verdict"], "ask");
    assert_eq!(asked["notice"], "the floor is unmet, as opus rests after a failure");
    assert_eq!(session.guard("ls")["notice"], Value::Null);
}

/// An everyday turn, in which Opus has a minute's rest.
fn while_opus_rests(own: &str) -> WireSession {
    let mut session = WireSession::new("risk.critical_paths = ['ledger/**']");
    route_at(&mut session, FACT, own, 1000);
    fail(&mut session, "opus", 529);
    assert_eq!(session.ask("Add a --limit option to the list command", "T1", "edit")["model"], "sonnet");
    session
}

const TURNS_CRITICAL: [fn(&mut WireSession) -> Value; 2] = [
    |session| session.edit("ledger/list.rs", "x"),
    |session| session.observe(json!({ "type": "interjection", "prompt": RISKY })),
];

#[test]
fn a_turn_that_turns_critical_while_opus_rests_is_told_once_that_the_floor_is_unmet() {
    for turn_critical in TURNS_CRITICAL {
        let mut session = while_opus_rests("sonnet");
        let raised = turn_critical(&mut session);
        assert_eq!(raised["model"], "sonnet");
        assert_eq!(action(&raised, "notify")["message"], "the floor is unmet");
        assert!(actions(&turn_critical(&mut session)).is_empty());
    }
}

#[test]
fn such_a_turn_gets_opus_if_that_is_the_sessions_own_model_or_has_rested_enough() {
    for turn_critical in TURNS_CRITICAL {
        for (own, now) in [("opus", 1001), ("sonnet", 1060)] {
            let mut session = while_opus_rests(own);
            session.observe(json!({ "type": "usage", "model": "sonnet", "at": now, "input": 900 }));
            let raised = turn_critical(&mut session);
            assert_eq!((&raised["model"], actions(&raised)), (&json!("opus"), vec![]));
        }
    }
}

#[test]
fn a_rejected_version_gives_way_to_its_predecessor_before_another_rung() {
    let mut session = WireSession::new("");
    route_at(&mut session, RISKY, "sonnet", 0);
    let failed = fail(&mut session, "opus", 400);
    assert_eq!([&failed["model_id"], &failed["substitute_id"]], ["claude-opus-5-5"; 2]);
    assert!(!rules(&failed).contains(&"authority.floor_unmet"));
    session.observe(json!({ "type": "usage", "model": "claude-opus-5-5" }));
    let ids = [3599, 3600].map(|now| route_at(&mut session, RISKY, "sonnet", now)["model_id"].clone());
    assert_eq!(ids, ["claude-opus-5-5", "claude-opus-5-6"]);

    fail(&mut session, "opus", 400);
    assert_eq!(fail(&mut session, "claude-opus-5-5", 400)["model"], "sonnet");
    assert_eq!(route_at(&mut session, RISKY, "sonnet", 7200)["model_id"], "claude-opus-5-6");
}

#[test]
fn a_refused_request_goes_to_the_users_own_model_even_from_a_pin() {
    for prompt in [FACT.to_owned(), format!("am:haiku {FACT}")] {
        for own in ["opus", "fable"] {
            let mut session = WireSession::new("");
            route_at(&mut session, &prompt, own, 0);
            let refused = session.observe(json!({ "type": "failed", "model": "haiku", "refused": true }));
            assert_eq!(refused["model"], own);
            assert_eq!(route_at(&mut session, FACT, own, 1)["model"], "sonnet");
        }
    }
}

#[test]
fn a_refused_command_gives_way_to_the_sessions_pin() {
    let mut session = WireSession::new("");
    session.observe(json!({ "type": "pin", "model": "claude-opus-5-6" }));
    session.route(&format!("am:sonnet {FACT}"));
    let refused = session.observe(json!({ "type": "failed", "model": "sonnet", "refused": true }));
    assert_eq!(refused["model_id"], "claude-opus-5-6");
}
