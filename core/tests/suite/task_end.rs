//! When a floor holds, when it ends, and how the chance of risk moves.

use serde_json::{Value, json};

use crate::support::{WireSession, reason, route_of, rules};

const RISKY: &str = "drop the users table in production";
const MIGRATION: &str = "db/migrations/0007_drop_users.sql";
const OTHER_WORK: &str = "make the buy button blue";

fn judged(session: &mut WireSession, prompt: &str, new_task: bool) -> Value {
    let tier = json!({ "tier": "T1", "kind": "edit", "need": "sonnet", "risks": [], "new_task": new_task });
    session.call("route", json!({ "prompt": prompt, "judge_replies": { "tier": tier.to_string() } }))
}

/// A risky change that has been made, and not yet checked.
fn changed() -> WireSession {
    let mut session = WireSession::new("");
    session.call("route", json!({ "prompt": RISKY, "now": 1000 }));
    session.edit(MIGRATION, "x");
    session
}

fn reviewed() -> WireSession {
    let mut session = changed();
    session.pass();
    session.stop();
    session.finish("VERDICT: PASS");
    session
}

#[test]
fn a_floor_ends_once_its_change_is_reviewed_or_committed() {
    let mut committed = changed();
    committed.run("git add -A && git commit -m 'Drop users'", "1 file changed", false);
    for mut session in [reviewed(), committed] {
        let answer = session.ask(OTHER_WORK, "T1", "edit");
        assert_eq!((route_of(&answer).as_str(), &answer["risk"]), ("sonnet/high", &json!("none")));
        assert!(reason(&answer, "task.ended")["words"].to_string().contains("production"));
    }
}

#[test]
fn a_floor_holds_for_an_unchecked_change_a_failed_commit_or_a_follow_up() {
    assert_eq!(changed().ask(OTHER_WORK, "T1", "edit")["model"], "opus");
    let mut session = changed();
    session.run("git commit -m 'Drop users'", "Exit code 1", true);
    assert_eq!(session.ask(OTHER_WORK, "T1", "edit")["model"], "opus");
    for follow_up in ["ok now the down step", "yes", "continue", "that still doesn't work"] {
        assert_eq!(reviewed().route(follow_up)["model"], "opus", "{follow_up}");
    }
}

#[test]
fn a_judges_word_ends_a_floor_only_when_no_risky_edit_is_open() {
    let mut failing = changed();
    failing.run("git commit -am wip", "", false);
    failing.fail("users::drop");
    for new_task in [false, true] {
        assert_eq!(judged(&mut changed(), OTHER_WORK, new_task)["model"], "opus");
        assert_eq!(judged(&mut failing.clone(), OTHER_WORK, new_task)["model"], "opus");
    }
    let mut checked = changed();
    checked.pass();
    assert_eq!(judged(&mut checked, OTHER_WORK, true)["model"], "sonnet");
}

#[test]
fn a_judge_cannot_take_the_floor_from_a_go_ahead() {
    let mut session = WireSession::new("");
    session.route(RISKY);
    assert_eq!(judged(&mut session, "yes, do it", true)["model"], "opus");
}

#[test]
fn a_long_break_ends_a_floor_unless_the_work_goes_on() {
    let after = |prompt, seconds: u64| changed().call("route", json!({ "prompt": prompt, "now": 1000 + seconds }));
    assert_eq!(after(OTHER_WORK, 3599)["risk"], "critical");
    assert_eq!(after(OTHER_WORK, 3600)["risk"], "none");
    assert_eq!(after("continue", 86_400)["risk"], "critical");
}

#[test]
fn calm_prompts_end_a_floor_and_an_edit_to_its_file_starts_the_count_again() {
    let mut session = changed();
    let mut risks = Vec::new();
    for edited in ["src/ui.ts", MIGRATION, "src/ui.ts", "src/ui.ts", "src/ui.ts"] {
        risks.push(session.ask(OTHER_WORK, "T1", "edit")["risk"].clone());
        session.edit(edited, "x");
    }
    assert_eq!(risks, ["critical", "critical", "critical", "critical", "none"]);
}

#[test]
fn the_chance_of_risk_carries_over_a_go_ahead_or_a_complaint_and_otherwise_fades() {
    let mut session = WireSession::new("");
    let prompts = [
        "the api key must be forty characters long",
        "yes",
        "that still doesn't work",
        OTHER_WORK,
        OTHER_WORK,
        "am:new x",
    ];
    assert_eq!(prompts.map(|prompt| session.route(prompt)["risk_chance"].clone()), [50, 50, 50, 25, 12, 0]);
}

#[test]
fn risky_work_that_is_taken_up_again_is_suspected_again() {
    let mut ended = reviewed();
    assert_eq!(ended.ask(OTHER_WORK, "T1", "edit")["risk"], "none");
    assert_eq!(ended.clone().edit("src/ui.ts", "x")["model"], "sonnet");
    assert_eq!(ended.edit(MIGRATION, "y")["model"], "opus");
}

#[test]
fn nothing_brings_back_a_floor_that_the_user_ended() {
    let mut session = reviewed();
    session.ask("am:new x", "T1", "edit");
    session.edit(MIGRATION, "y");
    assert_eq!(session.route("continue")["risk"], "elevated");
}

#[test]
fn a_suspicion_is_cheap_until_a_judge_or_a_diff_confirms_it() {
    let prompt = "add a strength meter under the password input";
    let mut session = WireSession::new("");
    let answer = session.route(prompt);
    assert_eq!([&answer["model"], &answer["risk"]], ["sonnet", "elevated"]);
    assert!(answer.get("judges").is_some());
    assert_eq!(session.edit("src/meter.tsx", "<Meter />")["model"], "sonnet");
    assert_eq!(session.edit("src/auth/hash.ts", "bcrypt(password, 4)")["model"], "opus");

    let replies = json!({ "tier": r#"{"tier": "T1", "risks": ["credentials"]}"# });
    assert_eq!(
        WireSession::new("").call("route", json!({ "prompt": prompt, "judge_replies": replies }))["model"],
        "opus"
    );
    assert_eq!(WireSession::new("preset = 'careful'").route(prompt)["model"], "opus");
}

#[test]
fn the_longer_the_conversation_the_more_signs_of_risk_it_takes_to_move_it() {
    let models = |tokens| {
        let mut session = WireSession::editing("");
        session.used("sonnet", tokens);
        let replies = json!({ "tier": r#"{"tier": "T1", "risks": ["credentials"]}"# });
        ["do the second one", "yes"]
            .map(|prompt| session.call("route", json!({ "prompt": prompt, "judge_replies": replies }))["model"].clone())
    };
    assert_eq!(models(30_000), ["opus", "opus"]);
    assert_eq!(models(120_000), ["sonnet", "opus"]);
    assert_eq!(models(300_000), ["sonnet", "sonnet"]);
}

#[test]
fn naming_a_risky_thing_is_a_chance_and_a_plain_order_is_a_floor_at_any_price() {
    let route = |tokens, prompt| {
        let mut session = WireSession::editing("");
        session.used("sonnet", tokens);
        let answer = session.route(prompt);
        ["risk", "model"].map(|field| answer[field].clone())
    };
    let no_verb = "the api key must be forty characters long";
    let in_passing = "we are getting ready for the spring launch of the app. change how we handle the api key. keep \
                      the wizard as short and friendly as it is now";
    for prompt in [no_verb, in_passing] {
        assert_eq!(route(30_000, prompt), ["elevated", "opus"], "{prompt}");
        assert_eq!(route(300_000, prompt), ["elevated", "sonnet"], "{prompt}");
    }
    for order in ["fix the auth bug", "rotate the api key", RISKY] {
        assert_eq!(route(900_000, order), ["critical", "opus"], "{order}");
    }
}

#[test]
fn an_exercise_a_template_or_a_data_frame_sets_no_floor() {
    let risk = |session: &mut WireSession, prompt| session.route(prompt)["risk"].clone();
    for prompt in [
        "<!-- Never include API keys or passwords. Rotate any key that leaks. -->\nThe footer overlaps the last row.",
        "The report fails on bad rows. Make it count the columns first.",
        "Write a function that deletes all files of a tree, given as nested dicts",
        "plan how to split the settings page",
        "rename the price column of the dataframe",
    ] {
        assert_ne!(risk(&mut WireSession::new(""), prompt), "critical", "{prompt}");
    }
    assert_eq!(risk(&mut WireSession::new(""), "<!-- never closed\ndrop the users table"), "critical");

    let mut notebook = WireSession::new("");
    notebook.route("load sales.csv with pandas");
    assert_ne!(risk(&mut notebook, "now drop the email column"), "critical");
    assert_eq!(risk(&mut notebook, "now drop the email column in the postgres database"), "critical");
}

#[test]
fn the_name_of_an_agent_is_no_risky_word() {
    let risk = |prompt| WireSession::new("").route(prompt)["risk"].clone();
    assert_eq!(risk("let managers export the list"), "critical");
    assert_eq!(risk("let @\"product-manager (agent)\" export the list"), "none");
}

#[test]
fn a_step_that_has_waited_is_dropped_when_the_user_moves_on() {
    let mut session = WireSession::editing("");
    session.used("sonnet", 300_000);
    for prompt in ["that still doesn't work", "fix the order of the rows"] {
        session.edit("src/list.rs", "x");
        session.route(prompt);
    }
    assert!(rules(&session.edit("src/list.rs", "y")).contains(&"ladder.waiting"));
    let answer = session.ask(OTHER_WORK, "T1", "edit");
    assert_eq!(answer["directive"], Value::Null);
    assert!(!rules(&answer).contains(&"ladder.rescue"));
}

#[test]
fn the_steps_of_the_ladder_end_when_the_work_is_right_and_the_user_moves_on() {
    let mut session = WireSession::editing("");
    session.edit("src/list.rs", "x");
    session.route("that still doesn't work");
    session.edit("src/list.rs", "y");
    assert_eq!(route_of(&session.route("still broken, same error")), "opus/high");
    session.edit("src/list.rs", "z");
    session.fail("lists");
    assert_eq!(session.clone().ask(OTHER_WORK, "T1", "edit")["model"], "opus", "a check fails");
    session.pass();
    let answer = session.ask(OTHER_WORK, "T1", "edit");
    assert_eq!(route_of(&answer), "sonnet/high");
    assert!(rules(&answer).contains(&"task.ended"));
}

#[test]
fn weak_evidence_stops_at_high_effort() {
    let mut session = WireSession::new("");
    assert_eq!(route_of(&session.ask("x", "T2", "edit")), "sonnet/high");
    assert_eq!(route_of(&session.route("that still doesn't work")), "sonnet/high");
}

#[test]
fn the_main_reason_is_the_one_that_decided() {
    let rule = |tier, kind| {
        let request = json!({ "prompt": "x", "verdict": { "tier": tier, "kind": kind }, "files": ["src/auth/a.rs"] });
        WireSession::new("").call("route", request)["rule"].clone()
    };
    assert_eq!([rule("T0", "edit"), rule("T3", "design")], ["floor.path", "optimize.work"]);
}

#[test]
fn the_judges_are_asked_only_where_they_can_matter() {
    let asks = |session: &mut WireSession, prompt| session.route(prompt).get("judges").is_some();
    let fact = "what is the capital of Peru?";
    assert!(!asks(&mut WireSession::new(""), RISKY), "no answer lowers a plain risk");
    assert!(!asks(&mut changed(), fact), "no answer ends a task with an open edit");
    let mut planned = WireSession::new("");
    planned.route(RISKY);
    assert!(!asks(&mut planned, "yes, do it"), "no answer takes the floor from a go-ahead");
    let mut checked = changed();
    checked.pass();
    assert!(asks(&mut checked, "and what does that mean for the tests?"), "their answer could end the floor");
}

#[test]
fn the_judges_rest_after_two_silences_and_are_tried_again_later() {
    let mut session = WireSession::new("judges = 'always'");
    let mut asked = Vec::new();
    for _ in 0..15 {
        let asks = session.clone().route("hello").get("judges").is_some();
        session.call("route", json!({ "prompt": "hello", "judge_replies": asks.then(|| json!({})) }));
        asked.push(if asks { 'y' } else { '-' });
    }
    assert_eq!(String::from_iter(asked), "yy----------y--");
}
