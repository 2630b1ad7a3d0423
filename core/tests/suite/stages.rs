//! The stages take each other's answers, and together give a first prompt's route.

use serde_json::{Value, json};

use crate::support::{WireSession, route_of};

fn prompts() -> impl Iterator<Item = String> {
    let rows = include_str!("../fixtures/risk.tsv").lines().step_by(16);
    let risky = rows.filter_map(|row| row.split('\t').max_by_key(|cell| cell.len()));
    let others =
        ["", "hello", "yes", "that is wrong", "think hard: what is 2 + 2?", "Design offline sync across devices"];
    let pins = ["", "am:opus ", "", "am:haiku ", "", "am:low ", "am:fable "].into_iter().cycle();
    risky.chain(others).zip(pins).map(|(prompt, pin)| format!("{pin}{prompt}"))
}

/// The last stage's answer. Each stage gets those of the fields that it takes.
fn chain(session: &mut WireSession, fields: &Value) -> Value {
    let mut call = |op, own: &[&str], mut answers: Value| {
        for &name in own {
            answers[name] = fields[name].clone();
        }
        session.call(op, answers)
    };
    let verdict = call("assess", &["prompt", "last_reply", "plan_mode"], json!({}));
    let floor = call("floor", &["prompt", "unknowns"], json!({ "verdict": verdict }));
    let candidate = call("optimize", &["available", "plan_mode"], json!({ "verdict": verdict, "floor": floor }));
    call(
        "resolve_pins",
        &["prompt", "role", "available"],
        json!({ "verdict": verdict, "floor": floor, "candidate": candidate }),
    )
}

#[test]
fn the_chain_gives_what_route_gives() {
    let configs =
        ["", "preset = 'careful'", "preset = 'thrifty'\ncatalogue.haiku = 'claude-haiku-4-5'", "max_model = 'sonnet'"];
    let contexts = [
        json!({}),
        json!({ "last_reply": "Shall I drop the users table in production?" }),
        json!({ "available": ["haiku", "sonnet"], "plan_mode": true }),
        json!({ "available": ["claude-haiku-4-5-20251001", "claude-sonnet-4-5-20250929"] }),
        json!({ "unknowns": ["which one?"] }),
        json!({ "role": "planner", "available": ["claude-haiku-4-5", "sonnet", "opus"] }),
    ];
    for config in configs {
        let mut session = WireSession::new(config);
        for prompt in prompts() {
            for mut fields in contexts.clone() {
                fields["prompt"] = prompt.as_str().into();
                let (chained, routed) = (chain(&mut session, &fields), session.clone().call("route", fields.clone()));
                assert_eq!(route_of(&chained), route_of(&routed), "{config} {fields}");
                assert_eq!(chained["model_id"], routed["model_id"]);
            }
        }
    }
}

#[test]
fn a_whole_verdict_changes_no_route_and_no_delegation() {
    let mut session = WireSession::new("");
    for prompt in prompts() {
        let verdict = session.call("assess", json!({ "prompt": prompt }));
        for (op, fields) in [
            ("route", ["model", "effort", "sure", "risk"]),
            ("score_delegation", ["score", "delegate", "model", "points"]),
        ] {
            let [plain, given] =
                [&Value::Null, &verdict].map(|it| session.clone().call(op, json!({ "prompt": prompt, "verdict": it })));
            assert_eq!(fields.map(|name| &plain[name]), fields.map(|name| &given[name]), "{prompt}");
        }
    }
}

#[test]
fn another_prompts_verdict_lowers_no_floor() {
    let mut session = WireSession::new("");
    let verdict = session.call("assess", json!({ "prompt": "hello" }));
    let floor = session.call("floor", json!({ "prompt": "drop the users table in production", "verdict": verdict }));
    assert_eq!(route_of(&floor), "opus/high");
}

#[test]
fn the_odds_are_numbers() {
    let odds =
        WireSession::new("").call("assess", json!({ "prompt": "What does HTTP status 409 mean?" }))["odds"].take();
    let [quick, everyday, large] = ["quick", "everyday", "large"].map(|size| odds[size].as_u64().unwrap());
    assert!(quick > everyday + large && (99..=101).contains(&(quick + everyday + large)), "{odds}");
}

#[test]
fn a_misspelt_floor_is_still_refused() {
    let answer = WireSession::new("").try_call("optimize", json!({ "floor": { "modle": "opus" } }));
    assert_eq!(answer["error"]["code"], "invalid_request");
}

#[test]
fn a_suspicion_counts_by_its_value_and_not_by_its_reason() {
    let mut session = WireSession::new("");
    let mut verdict = session.call("assess", json!({ "prompt": "Add a --limit option to the list command" }));
    let mut model =
        |verdict: &Value| session.call("optimize", json!({ "prompt": "", "verdict": verdict }))["model"].clone();
    verdict["reasons"] = json!([{ "rule": "risk.suspected", "text": "", "words": [] }]);
    assert_eq!(model(&verdict), "sonnet");
    verdict["reasons"] = json!([]);
    verdict["risk_chance"] = 50.into();
    assert_eq!(model(&verdict), "opus");
}
