//! What `stats` says of how work came out, and the comparison that `holdout` makes.

#![expect(clippy::unwrap_used, reason = "a helper fails its test by panicking")]

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use crate::support::Home;

const EDIT: &str = "Add a --limit option to the list command";

fn route(prompt: &str) -> Value {
    json!({ "op": "route", "prompt": prompt, "session_model": "opus", "host": { "judges": false } })
}

fn event(event: Value) -> Value {
    Value::from_iter([("op", "observe".into()), ("event", event)])
}

fn usage(model: &str) -> Value {
    event(json!({ "type": "usage", "model": model, "cache_write": 1_000, "output": 100 }))
}

fn log_of(home: &Home) -> std::path::PathBuf {
    home.files("").into_iter().find(|path| path.ends_with("decisions.jsonl")).unwrap()
}

#[test]
fn each_turn_counts_for_the_model_that_ran_it_and_a_pin_is_not_routings_cost() {
    let edit = event(json!({ "type": "tool", "tool": "Edit", "input": { "file_path": "list.rs", "new_string": "a" } }));
    let pass = json!({ "type": "tool", "tool": "Bash", "input": { "command": "cargo test" }, "output": "test result: ok. 1 passed" });
    let (pass, stop) = (event(pass), event(json!({ "type": "stop", "has_checks": true })));
    let home = Home::new();
    home.stored("a", &[route(EDIT), usage("sonnet"), edit.clone(), pass.clone(), stop.clone()]);
    home.stored("b", &[route(EDIT), usage("sonnet"), edit, stop.clone(), usage("sonnet"), pass, stop]);
    home.stored("b", &[route("am:opus am:max that still doesn't work"), usage("opus")]);

    let stats = home.json(&["stats", "--json"], "");
    let sonnet = stats["outcomes"].as_array().unwrap().iter().find(|row| row["model"] == "claude-sonnet-5-6").unwrap();
    let names = [
        "turns",
        "requests",
        "changed_code",
        "verified_at_first_try",
        "unchecked_edits_caught",
        "complaints",
        "overrides",
    ];
    assert_eq!(names.map(|name| sonnet[name].as_u64().unwrap()), [2, 3, 2, 1, 1, 1, 1]);
    assert_eq!(sonnet["assumed_requests"], 14.0);
    assert_eq!([&stats["routed"]["spent"], &stats["pinned"]["spent"]], [3 * 5_000, 10_000]);
    assert!(home.text(&["stats"], "").contains("50% of 2"));
}

#[test]
fn a_session_that_is_held_out_keeps_its_own_model_and_its_guard() {
    let home = Home::new();
    home.text(&["config", "set", "holdout", "0.1"], "");
    let is_held_out = |id: &String| home.stored(id, &[route(EDIT)])[0]["model"].is_null();
    let held_out: Vec<_> = (0..200).map(|number| format!("session-{number}")).filter(is_held_out).collect();
    assert!((10..=30).contains(&held_out.len()), "{held_out:?}");

    let push = json!({ "op": "guard", "tool": "Bash", "input": { "command": "git push --force" }, "subagent": true });
    let answers = home.stored(&held_out[0], &[route("deploy the payment system"), push]);
    assert_eq!((&answers[0]["model"], &answers[1]["verdict"]), (&Value::Null, &json!("deny")));
    home.stored(&held_out[0], &[usage("opus")]);
    assert!(home.text(&["stats"], "").contains("Too little data to compare: 0 sessions routed and 1 held out"));
}

/// A log of 300 sessions of uneven length and cost. A routed request costs `percent` of another, and so many of 100
/// routed turns draw a complaint, where 10 of the others do.
fn generated(seed: u64, percent: u64, complaints: u64) -> Value {
    let home = Home::new();
    home.stored("a", &[route(EDIT), usage("opus")]);
    let log = fs::read_to_string(log_of(&home)).unwrap();
    let [mut route, mut usage] =
        [0, 1].map(|line| serde_json::from_str::<Value>(log.lines().nth(line).unwrap()).unwrap());
    let mut dice = seed;
    let mut below = |limit: u64| {
        dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (dice >> 33) % limit
    };
    let mut lines = String::new();
    for session in 0..300 {
        let (arm, percent, complaints) =
            if session % 4 == 0 { ("held_out", 100, 10) } else { ("routed", percent, complaints) };
        (route["session"], usage["session"], route["arm"]) =
            (session.to_string().into(), session.to_string().into(), arm.into());
        let size = 1 + below(4);
        for _ in 0..=below(16) {
            route["decision"]["rules"] = if below(100) < complaints { json!(["verdict.complaint"]) } else { json!([]) };
            usage["tokens"]["output"] = (size * (1 + below(200)) * percent).into();
            writeln!(lines, "{route}\r\n{usage}\r").unwrap();
        }
    }
    // As a team would collect it, and as Windows may save it.
    home.write("team/one/decisions.jsonl", &format!("\u{feff}{lines}"));
    let team = home.path("team");
    let stats = home.json(&["stats", "--json", team.to_str().unwrap(), team.to_str().unwrap()], "");
    assert_eq!((&stats["sessions"], &stats["damaged_lines"]), (&json!(300), &json!(0)));
    stats["comparison"].clone()
}

/// Whether the interval of the difference holds this share of the held-out figure.
fn holds(contrast: &Value, share: f64) -> bool {
    let figure = |side: &str, name: &str| contrast[side][name].as_f64().unwrap();
    (figure("difference", "value") - share * figure("held_out", "value")).abs() <= figure("difference", "margin")
}

#[test]
fn a_known_difference_is_found() {
    let found = generated(1, 60, 25);
    for (contrast, share) in [(&found["cost_a_prompt"], -0.4), (&found["setbacks_in_100_prompts"], 1.5)] {
        assert!(holds(contrast, share) && !holds(contrast, 0.0), "{found}");
    }
}

#[test]
fn where_there_is_no_difference_one_is_seldom_seen() {
    let runs = (1..=8).map(|seed| generated(seed, 100, 10));
    let seen = runs.flat_map(|run| ["cost_a_prompt", "setbacks_in_100_prompts"].map(|name| !holds(&run[name], 0.0)));
    assert!(seen.filter(|&is_seen| is_seen).count() <= 2);
}

#[test]
fn only_a_turn_that_edits_counts_as_verified_and_a_bare_command_is_no_turn() {
    let edit = event(json!({ "type": "tool", "tool": "Edit", "input": { "file_path": "list.rs", "new_string": "a" } }));
    let pass = json!({ "type": "tool", "tool": "Bash", "input": { "command": "cargo test" }, "output": "test result: ok. 1 passed" });
    let stop = event(json!({ "type": "stop", "has_checks": true }));
    let home = Home::new();
    home.stored("a", &[route(EDIT), usage("sonnet"), edit, event(pass), stop.clone()]);
    home.stored("a", &[route("what does it print now?"), usage("sonnet"), stop, route("am:reset")]);

    let stats = home.json(&["stats", "--json"], "");
    let rows = stats["outcomes"].as_array().unwrap();
    let sum = |name: &str| rows.iter().map(|row| row[name].as_u64().unwrap()).sum::<u64>();
    assert_eq!(["turns", "changed_code", "verified_at_first_try"].map(sum), [2, 1, 1]);
    assert_eq!(stats["prompts"], 2);
    assert_eq!(home.json(&["outcome", "--json", "a"], "")["status"], "verified");
}
