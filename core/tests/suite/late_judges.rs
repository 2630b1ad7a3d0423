//! Judges that answer after the turn's first request.

use serde_json::{Value, json};

use crate::support::{WireSession, route_of, rules};

const UNSURE: &str = "sort out the thing with the widget";

fn ask(session: &mut WireSession, prompt: &str) -> Value {
    session.call("route", json!({ "prompt": prompt, "host": { "late_judges": true } }))
}

fn asked() -> WireSession {
    let mut session = WireSession::new("");
    assert_eq!(ask(&mut session, UNSURE)["judges"]["late"], true);
    session.used("sonnet", 30_000);
    session
}

fn judged(session: &mut WireSession, verdict: &Value) -> Value {
    session.observe(json!({ "type": "judged", "judge_replies": { "tier": verdict.to_string() } }))
}

fn risky() -> Value {
    json!({ "tier": "T2", "kind": "edit", "risks": ["payments"] })
}

#[test]
fn the_judges_are_late_only_where_a_wrong_first_request_is_cheap() {
    let is_late = |running, now: u64| {
        let mut session = WireSession::editing("");
        session.used(running, 200_000);
        let request = json!({ "prompt": UNSURE, "now": now, "host": { "late_judges": true } });
        session.call("route", request)["judges"]["late"].clone()
    };
    assert_eq!([is_late("sonnet", 1_060), is_late("sonnet", 9_000)], [true, false]);
    assert_eq!(WireSession::new("").route(UNSURE)["judges"]["late"], false, "the host has not offered it");
    let suspected = ask(&mut WireSession::new(""), "add a strength meter under the password input");
    assert_eq!(suspected["judges"]["late"], false, "opus would need another effort");
    let delegated =
        ask(&mut WireSession::new("judges = 'always'"), "find all callers of parse_date across the codebase");
    assert_eq!((delegated["directive"].is_string(), &delegated["judges"]["late"]), (true, &json!(true)));
}

#[test]
fn their_verdict_changes_the_model_and_keeps_the_effort() {
    let answer = judged(&mut asked(), &risky());
    assert_eq!((route_of(&answer), route_of(&answer["candidates"][0])), ("opus/high".into(), "opus/high".into()));
    assert_eq!(rules(&answer).last(), Some(&"optimize.risk"));
}

#[test]
fn silence_nonsense_and_a_second_verdict_change_nothing() {
    for replies in [json!({}), json!({ "tier": "It depends." })] {
        let mut session = asked();
        assert_eq!(route_of(&session.observe(json!({ "type": "judged", "judge_replies": replies }))), "sonnet/high");
        assert_eq!(route_of(&judged(&mut session, &risky())), "sonnet/high");
    }
}

#[test]
fn the_new_model_decides_on_a_change_that_the_first_had_prepared() {
    let mut session = asked();
    judged(&mut session, &risky());
    let mut ruling = |tool, model| {
        let input = json!({ "file_path": "src/pay.rs", "old_string": "a", "new_string": "b" });
        session.call("guard", json!({ "tool": tool, "input": input, "model": model }))["verdict"].clone()
    };
    let rulings =
        [ruling("Edit", "sonnet"), ruling("Edit", "sonnet"), ruling("Read", "sonnet"), ruling("Edit", "opus")];
    assert_eq!(rulings, ["deny", "deny", "pass", "pass"]);
    assert_eq!(
        [(); 2].map(|()| session.guard("touch a.rs")["verdict"].clone()),
        ["deny", "pass"],
        "with no caller named"
    );
}

#[test]
fn they_end_the_last_task_as_waiting_judges_would_and_keep_this_prompts_floor() {
    let mut session = WireSession::new("");
    session.route("drop the users table in production");
    session.used("opus", 30_000);
    let request = json!({ "prompt": UNSURE, "files": ["src/auth/a.rs"], "host": { "late_judges": true } });
    let answer = session.call("route", request);
    assert_eq!((&answer["risk"], &answer["judges"]["late"]), (&json!("critical"), &json!(true)));
    assert!(rules(&judged(&mut session, &json!({ "tier": "T1", "new_task": true }))).contains(&"task.ended"));
    assert_eq!(session.route("continue")["risk"], "elevated");
}

#[test]
fn after_an_edit_or_a_failure_they_lower_nothing() {
    let model_after = |has_edited, failed| {
        let mut session = WireSession::new("preset = 'thrifty'\njudges = 'always'");
        session.route("am:opus tidy the report");
        session.used("opus", 10_000);
        let first = session.call(
            "route",
            json!({ "prompt": "make the totals look like the other report", "host": { "late_judges": true } }),
        );
        assert_eq!(first["model"], "haiku");
        if has_edited {
            session.edit("db/migrations/0002.sql", "x");
        }
        judged(&mut session, &json!({ "tier": "T0", "failed": failed }))["model"].clone()
    };
    assert_eq!([model_after(false, false), model_after(false, true)], ["haiku", "opus"]);
    assert_ne!(model_after(true, false), "haiku");
}
