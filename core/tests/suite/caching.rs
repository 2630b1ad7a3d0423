//! What the prompt cache does to a route: the switch check, and compaction.

use serde_json::{Value, json};

use crate::support::{WireSession, action, actions, route_of};

const COLD: u64 = 4_000;

/// A session whose conversation is this large, and cached on this model.
fn warm(config: &str, model: &str, tokens: u64) -> WireSession {
    let mut session = WireSession::new(config);
    session.call("route", json!({ "prompt": format!("am:{model} x"), "host": { "compact": true } }));
    session.used(model, tokens);
    session
}

fn after(session: &mut WireSession, seconds: u64, tier: &str, kind: &str) -> Value {
    session.call("route", json!({ "prompt": "x", "verdict": { "tier": tier, "kind": kind }, "now": 1000 + seconds }))
}

fn compacts(answer: &Value) -> bool {
    actions(answer).contains(&"compact")
}

#[test]
fn one_question_does_not_pay_for_leaving_a_warm_model() {
    let model =
        |running, tokens, seconds| after(&mut warm("", running, tokens), seconds, "T0", "question")["model"].clone();
    assert_eq!([model("sonnet", 40_000, 30), model("opus", 250_000, 30)], ["sonnet", "opus"]);
    assert_eq!(
        [model("sonnet", 250_000, COLD), model("opus", 250_000, COLD)],
        ["sonnet", "sonnet"],
        "the work to come is on sonnet"
    );
}

#[test]
fn leaving_opus_pays_when_its_cache_is_cold_or_much_work_is_to_come() {
    let model = |config, seconds| after(&mut warm(config, "opus", 100_000), seconds, "T2", "edit")["model"].clone();
    assert_eq!([model("", 30), model("", COLD), model("switch.requests = 100", 30)], ["opus", "sonnet", "sonnet"]);
}

#[test]
fn length_alone_never_leaves_code_work_to_haiku() {
    for (tokens, seconds) in [(600_000, 30), (600_000, COLD), (900_000, 30), (900_000, COLD)] {
        assert_ne!(after(&mut warm("", "opus", tokens), seconds, "T1", "edit")["model"], "haiku", "{tokens} {seconds}");
    }
}

#[test]
fn a_model_that_is_still_warm_beats_a_cold_cheaper_one() {
    let mut session = warm("", "sonnet", 250_000);
    session.used("opus", 250_000);
    assert_eq!(after(&mut session, 30, "T0", "question")["model"], "sonnet");
}

#[test]
fn the_trip_back_counts() {
    let check = |requests_since: u32| {
        let caches = json!([{ "model": "sonnet", "tokens": 60_000, "requests_since": requests_since }]);
        let request = json!({ "running": "sonnet", "target": "haiku", "context_tokens": 60_000, "requests": 2, "caches": caches });
        WireSession::new("").call("switch_check", request)["held"] == true
    };
    assert_eq!([check(0), check(6)], [false, true], "one more request elsewhere would lose sonnet's cache");
}

#[test]
fn a_summary_pays_sooner_when_the_cache_is_cold_and_never_while_work_is_failing() {
    let offered = |tokens, seconds, prompt: &str| {
        let verdict = json!({ "tier": "T2", "kind": "edit" });
        let request = json!({ "prompt": prompt, "verdict": verdict, "now": 1000 + seconds, "session_model": "opus" });
        compacts(&warm("", "sonnet", tokens).call("route", request))
    };
    assert_eq!([offered(55_000, COLD, "x"), offered(110_000, COLD, "x")], [false, true]);
    assert_eq!([offered(110_000, 30, "x"), offered(250_000, 30, "x")], [false, true]);
    assert!(!offered(250_000, COLD, "that still doesn't work"));
}

#[test]
fn a_quick_question_brings_an_offer_only_when_no_cache_is_left() {
    let offered = |seconds| compacts(&after(&mut warm("", "haiku", 95_000), seconds, "T0", "question"));
    assert_eq!([offered(30), offered(COLD)], [false, true]);
}

#[test]
fn the_model_that_has_the_conversation_cached_writes_the_summary() {
    let answer = after(&mut warm("", "opus", 250_000), 30, "T1", "edit");
    let offer = action(&answer, "compact");
    assert_eq!([&offer["model"], &offer["model_id"]], ["opus", "claude-opus-5-6"]);
    assert!(offer["tokens"] == 250_000 && offer["ask"] == true && offer["saving"].as_u64() > Some(100_000));
}

#[test]
fn haiku_summarises_only_its_own_work() {
    let writer = |models: &[&str], seconds| {
        let mut session = warm("", models[0], 250_000);
        for model in &models[1..] {
            session.used(model, 250_000);
        }
        action(&after(&mut session, seconds, "T2", "edit"), "compact")["model"].clone()
    };
    assert_eq!([writer(&["haiku"], 30), writer(&["haiku"], COLD)], ["haiku", "haiku"]);
    assert_eq!([writer(&["opus"], COLD), writer(&["sonnet", "haiku"], 30)], ["sonnet", "sonnet"]);
}

#[test]
fn the_hosts_own_pass_over_a_summary_is_in_the_price() {
    let saving = |own| {
        let request = json!({ "prompt": "x", "verdict": { "tier": "T2", "kind": "edit" }, "session_model": own });
        action(&warm("", "sonnet", 400_000).call("route", request), "compact")["saving"].as_u64().unwrap()
    };
    // Opus reads 25,000 tokens at $4, and writes 1,000 at $20.
    assert_eq!(saving("sonnet") - saving("opus"), 120_000);
}

#[test]
fn an_expired_cache_renews_a_declined_offer() {
    let mut session = warm("", "sonnet", 250_000);
    let offers = [30, 60, COLD].map(|seconds| compacts(&after(&mut session, seconds, "T2", "edit")));
    assert_eq!(offers, [true, false, true]);

    let mut uncached = warm("", "sonnet", 0);
    uncached.observe(json!({ "type": "usage", "model": "sonnet", "at": 1000, "input": 250_000 }));
    let offers = [30, COLD].map(|seconds| compacts(&after(&mut uncached, seconds, "T2", "edit")));
    assert_eq!(offers, [true, false]);
}

#[test]
fn the_setting_says_whether_to_ask() {
    let answer = |config| after(&mut warm(config, "sonnet", 250_000), 30, "T1", "edit");
    assert_eq!(action(&answer("compact = 'auto'"), "compact")["ask"], false);
    assert!(!compacts(&answer("compact = 'off'")) && !compacts(&answer("mode = 'shadow'")));
}

#[test]
fn a_compaction_lifts_the_hold_and_keeps_pins_and_floors() {
    let compacted = |session: &mut WireSession| route_of(&session.observe(json!({ "type": "compacted" })));
    let mut session = warm("", "opus", 600_000);
    assert_eq!(route_of(&after(&mut session, 30, "T1", "edit")), "opus/medium");
    assert_eq!(compacted(&mut session), "sonnet/high");

    let mut session = warm("", "sonnet", 250_000);
    assert!(compacts(&session.route("am:max drop the users table in production")));
    assert_eq!(compacted(&mut session), "opus/max");
    assert_eq!(session.route("yes")["model"], "opus");
}

#[test]
fn after_a_no_it_stays_quiet_until_things_have_changed() {
    let mut session = warm("", "sonnet", 250_000);
    let mut offered_at = |tokens| {
        session.used("sonnet", tokens);
        compacts(&after(&mut session, 30, "T1", "edit"))
    };
    assert_eq!([250_000, 260_000, 300_000, 400_000].map(&mut offered_at), [true, false, false, true]);
}

#[test]
fn nothing_is_compacted_after_a_complaint_on_a_failing_check_or_while_agents_run() {
    assert!(!compacts(&warm("", "sonnet", 250_000).route("that still doesn't work")));

    let mut failing = warm("", "sonnet", 250_000);
    failing.edit("src/list.rs", "x");
    failing.fail("lists::limit");
    assert!(!compacts(&after(&mut failing, 30, "T1", "edit")));

    let mut busy = warm("", "sonnet", 250_000);
    busy.observe(json!({ "type": "stop", "background_tasks": [{ "type": "subagent", "id": "a1" }] }));
    assert!(!compacts(&after(&mut busy, 30, "T1", "edit")));
    busy.observe(json!({ "type": "stop", "background_tasks": [{ "type": "monitor" }, { "type": "shell" }] }));
    assert!(compacts(&after(&mut busy, 30, "T1", "edit")));
}
