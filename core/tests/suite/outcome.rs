//! How a turn ends, in a conversation and in a script.

use serde_json::{Value, json};

use crate::support::{WireSession, actions};

const MIGRATION: (&str, &str) = ("migrations/0002_drop.sql", "DROP TABLE users;");

fn script(config: &str) -> WireSession {
    let mut session = WireSession::new(config);
    let verdict = json!({ "tier": "T1", "kind": "edit" });
    session.call("route", json!({ "prompt": "x", "verdict": verdict, "setup": { "script": true } }));
    session
}

fn outcome(answer: &Value) -> [&Value; 2] {
    [&answer["outcome"]["status"], &answer["outcome"]["cause"]["rule"]]
}

#[test]
fn a_script_gets_an_outcome_in_place_of_a_send_back() {
    let mut session = script("");
    assert_eq!(outcome(&session.stop()), ["clear", "gate.clear"]);
    session.edit("src/list.rs", "let limit = 1;");
    assert_eq!(outcome(&session.stop()), ["unverified", "gate.unverified"]);
    session.fail("lists");
    let failing = session.stop();
    assert_eq!(outcome(&failing), ["blocked", "gate.failing"]);
    assert!(!actions(&failing).contains(&"send_back"));
    session.pass();
    assert_eq!(outcome(&session.stop()), ["verified", "gate.verified"]);
}

#[test]
fn a_scripts_risky_change_is_still_reviewed() {
    let cases = [
        ("VERDICT: PASS", ["verified", "gate.verified"]),
        ("VERDICT: BLOCK", ["blocked", "review.block"]),
        ("Hm.", ["unverified", "review.unclear"]),
    ];
    for (answer, expected) in cases {
        let mut session = script("");
        session.edit(MIGRATION.0, MIGRATION.1);
        session.pass();
        let stop = session.stop();
        assert_eq!((actions(&stop), &stop["outcome"]), (vec!["spawn"], &Value::Null));
        let finished = session.finish(answer);
        assert_eq!(
            (actions(&finished), outcome(&finished)),
            (vec!["notify"], [&json!(expected[0]), &json!(expected[1])])
        );
    }
}

#[test]
fn a_blocker_stands_until_the_next_edit() {
    let mut session = script("send_back_in_scripts = true");
    session.edit(MIGRATION.0, MIGRATION.1);
    session.pass();
    session.stop();
    let sent_back = session.finish("VERDICT: BLOCK");
    assert!(actions(&sent_back).contains(&"send_back") && sent_back["outcome"].is_null());
    assert_eq!(outcome(&session.stop()), ["blocked", "review.block"]);
    session.edit("src/backup.rs", "keep(users);");
    session.pass();
    assert_eq!(outcome(&session.stop()), ["verified", "gate.verified"]);
}
