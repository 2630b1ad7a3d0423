//! Lessons that are tied to words and files, and the pins that teach them.

use serde_json::{Value, json};

use crate::support::WireSession;

fn action(answer: &Value, name: &str) -> Option<Value> {
    answer["actions"].as_array().unwrap().iter().find(|action| action["type"] == name).cloned()
}

/// What a project learns from asks that each change the file, and get a complaint and a pin.
fn taught_by(asks: [&str; 3], file: &str) -> Value {
    asks.into_iter().fold(Value::Null, |learned, ask| {
        let mut session = WireSession::new("");
        session.ask(ask, "T1", "edit");
        session.edit(file, "x = 1");
        let answer = session.route("am:opus that's wrong");
        let [escalation, setback] = ["escalation", "setback"].map(|name| action(&answer, name).unwrap());
        session.call("learn", json!({ "escalation": escalation, "setback": setback, "now": 1000, "learned": learned }))
    })
}

fn start(learned: &Value, prompt: &str, kind: &str, now: u64) -> Value {
    let request =
        json!({ "prompt": prompt, "verdict": { "tier": "T1", "kind": kind }, "learned": learned, "now": now });
    WireSession::new("").call("route", request)["model"].clone()
}

#[test]
fn a_lesson_covers_only_what_its_tasks_share() {
    let asks = ["Fix the bug in the scheduler", "fix a bug: schedulers skip Mondays", "fix the Scheduler's clock bug"];
    let learned = taught_by(asks, "src/jobs/mod.rs");
    for (prompt, kind, model) in [
        ("add a pause to the scheduler", "edit", "opus"),
        ("tidy jobs/mod.rs.", "edit", "opus"),
        ("tidy views/mod.rs", "edit", "sonnet"),
        ("fix the bug in the clock", "edit", "sonnet"),
        ("where is the scheduler?", "question", "sonnet"),
    ] {
        assert_eq!(start(&learned, prompt, kind, 2000), model, "{prompt}");
    }
    assert_eq!(start(&learned, "add a pause to the scheduler", "edit", 2_000_000), "sonnet");
}

#[test]
fn no_rule_gets_work_past_a_lesson() {
    let learned = taught_by(["fix the scheduler"; 3], "src/jobs.rs");
    let mut session = WireSession::new("[[rules]]\nwords = ['scheduler']\ntier = 'T0'\nkind = 'chat'");
    assert_eq!(session.call("route", json!({ "prompt": "fix the scheduler", "learned": learned }))["model"], "opus");
}

#[test]
fn a_lesson_is_small_and_holds_no_word_of_its_task() {
    let filler: Vec<_> = (0..500).map(|number| format!("widget{number}")).collect();
    let ask = format!("paginate with ghp_Zx81kQ0pLm4Rt7Vw2Yb5Nc8Hd3Jf6Ag9Qs1Xe {}", filler.join(" "));
    let learned = taught_by([&ask; 3], "src/list.rs").to_string().to_lowercase();
    assert!(
        learned.contains("hash:") && !learned.contains("widget") && !learned.contains("zx81") && learned.len() < 1_500,
        "{learned}"
    );
}

#[test]
fn a_pin_is_evidence_only_upwards_and_after_a_complaint() {
    let teaches = |config: &str, prompts: &[&str], model: &str| {
        let mut session = WireSession::editing(config);
        for prompt in prompts {
            session.route(prompt);
        }
        let by_prompt = action(&session.clone().route(&format!("am:{model} add it once more")), "setback");
        let by_event = action(&session.observe(json!({ "type": "pin", "model": model })), "setback");
        assert_eq!(by_prompt, by_event);
        by_event.is_some()
    };
    assert!(teaches("", &["that's wrong"], "opus"));
    assert!(!teaches("", &[], "opus"));
    assert!(!teaches("", &["that's wrong"], "haiku"));
    assert!(!teaches("", &["that's wrong", "add a footer to the home page"], "opus"));
    assert!(!teaches("", &["am:opus that's wrong", "am:sonnet still wrong"], "opus"));
    assert!(!teaches("learning = false", &["that's wrong"], "opus"));
}

#[test]
fn tasks_with_no_words_and_no_code_teach_nothing() {
    let learned = taught_by(["→"; 3], "README.md");
    assert_eq!(start(&learned, "widen the footer", "edit", 2000), "sonnet");
}
