//! `tierwise stats`, on a log that real sessions wrote. Money is in millionths of a dollar.

#![expect(clippy::unwrap_used, reason = "a helper fails its test by panicking")]

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tierwise::wire::Request;
use tierwise_store::config::Options;
use tierwise_store::{Places, Project, SessionMemory, StoredSession};

use crate::support::home_at_equal_work;

fn play(home: &Path, session: &str, requests: &[Value]) {
    let project = Project::load(Places::under(home, home), &Options::default()).unwrap();
    let requests = requests.iter().map(|request| Request::parse(request.to_string().as_bytes()).unwrap()).collect();
    assert_eq!(StoredSession::new(&project, session).run(&mut SessionMemory::default(), requests).warnings, [""; 0]);
}

fn route(prompt: &str) -> Value {
    json!({ "op": "route", "prompt": prompt, "host": { "judges": false }, "cache_ttl": "5m" })
}

fn usage(model: &str, read: u64, write: u64) -> Value {
    let event = json!({ "type": "usage", "model": model, "cache_read": read, "cache_write": write, "output": 100 });
    json!({ "op": "observe", "event": event })
}

fn mode(mode: &str) -> Value {
    json!({ "op": "observe", "event": { "type": "session", "mode": mode } })
}

/// Standard output, then standard error.
fn stats(home: &Path, args: &[&str]) -> String {
    let places = ["HOME", "USERPROFILE", "TIERWISE_HOME"].map(|name| (name, home));
    let mut program = Command::new(env!("CARGO_BIN_EXE_tierwise"));
    let ended = program.current_dir(home).env_clear().envs(places).arg("stats").args(args).output().unwrap();
    assert!(ended.status.success());
    String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap()
}

fn summary(home: &Path) -> Value {
    serde_json::from_str(&stats(home, &["--json"])).unwrap()
}

const QUESTION: &str = "What does HTTP status 409 mean?";

#[test]
fn the_baselines_do_not_pay_for_the_routers_switch() {
    let home = home_at_equal_work();
    let risky = route("deploy the payment system");
    play(home.path(), "a", &[route(QUESTION), usage("haiku", 0, 20_000), risky, usage("opus", 0, 21_000)]);
    let summary = summary(home.path());
    let routed = &summary["routed"];
    assert_eq!(routed["models"], json!({ "haiku": 1, "opus": 1 }));
    assert_eq!(routed["spent"], 2_550 + 107_000);
    assert_eq!([&routed["always_opus"], &routed["always_sonnet"]], [102_000 + 11_000, 51_000 + 5_500]);
    assert_eq!(summary["reasons"]["floor.critical"], 1);
    let text = stats(home.path(), &[]);
    assert!(text.contains("$0.06; routing cost $0.05 (94%) more") && text.contains("in no baseline"), "{text}");
}

#[test]
fn side_requests_are_spent_and_the_model_that_ran_is_named() {
    let home = home_at_equal_work();
    let side = |purpose| {
        let event = json!({ "type": "side_usage", "purpose": purpose, "usage": { "model": "opus", "output": 100 } });
        json!({ "op": "observe", "event": event })
    };
    play(home.path(), "a", &[route(QUESTION), side("judge"), usage("sonnet", 0, 20_000), side("subagent")]);
    let summary = summary(home.path());
    assert_eq!(summary["side_costs"], json!({ "judge": 2_000, "subagent": 2_000 }));
    let routed = &summary["routed"];
    assert_eq!([&routed["spent"], &routed["always_sonnet"]], [51_000 + 4_000, 51_000 + 2_000]);
    assert_eq!(routed["models"], json!({ "sonnet": 1 }));
}

#[test]
fn turns_that_were_not_routed_claim_no_saving() {
    let home = home_at_equal_work();
    for name in ["shadow", "effort-only"] {
        play(home.path(), name, &[mode(name), route(QUESTION), usage("opus", 0, 20_000), usage("other-1", 0, 9)]);
    }
    let summary = summary(home.path());
    assert_eq!([&summary["sessions"], &summary["unpriced_requests"], &summary["routed"]["requests"]], [2, 2, 0]);
    assert_eq!([&summary["shadow"]["spent"], &summary["shadow"]["advised"]], [102_000, 2_550]);
    assert_eq!(summary["unrouted"]["spent"], 102_000);
    assert!(!stats(home.path(), &[]).contains("routing cost"));
}

#[test]
fn judges_guards_spawns_and_escalations_are_counted() {
    let home = home_at_equal_work();
    let judged = json!({ "op": "route", "prompt": "Add a --limit option to the list command", "judge_replies": {} });
    let guard = json!({ "op": "guard", "tool": "Bash", "input": { "command": "git push" }, "subagent": true });
    let spawn = |depth| json!({ "op": "spawn", "prompt": "drop the users table in production", "depth": depth });
    let complaint = route("that's wrong, it still doesn't work");
    play(home.path(), "a", &[judged, guard, spawn(0), spawn(5), complaint.clone(), complaint]);
    let summary = summary(home.path());
    assert_eq!([&summary["judge_calls"], &summary["subagents_denied"], &summary["guards"]["deny"]], [2, 1, 1]);
    assert_eq!(summary["subagents"], json!({ "opus": 1 }));
    assert_eq!(summary["signs"], json!({ "repeated_complaint": 1 }));
}

#[test]
fn an_empty_damaged_or_older_log_is_explained() {
    let home = home_at_equal_work();
    assert!(stats(home.path(), &[]).starts_with("Nothing is logged yet"));
    play(home.path(), "a", &[route(QUESTION)]);
    assert_eq!(stats(home.path(), &["--since", "2999-01-01"]), "Nothing is logged since 2999-01-01.\n");

    fs::write(home.path().join("data/log/decisions.1.jsonl"), "{\"v\":").unwrap();
    let text = stats(home.path(), &["--since", "1d"]);
    for expected in ["1 session, 1 prompt;", "no usage is logged", "1 line of the log could not be read"] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn the_cost_is_split_and_unknown_fields_are_passed_over() {
    let home = home_at_equal_work();
    let risky = route("deploy the payment system");
    play(home.path(), "a", &[route(QUESTION), usage("haiku", 0, 20_000), risky, usage("opus", 0, 21_000)]);
    let log = home.path().join("data/log/decisions.jsonl");
    fs::write(&log, fs::read_to_string(&log).unwrap().replace("{\"v\":", "{\"later\":[1],\"v\":")).unwrap();

    let summary = summary(home.path());
    let costs = |prompts, spent, sonnet| json!({ "prompts": prompts, "spent": spent, "routed": spent, "always_sonnet": sonnet });
    assert_eq!(summary["by_project"], json!({ home.path().to_str().unwrap(): costs(2, 109_550, 56_500) }));
    assert_eq!(summary["by_reason"]["floor.critical"], costs(1, 107_000, 5_500));
    assert_eq!([&summary["tokens"]["cache_write"], &summary["damaged_lines"]], [41_000, 0]);
    let text = stats(home.path(), &[]);
    assert!(["By reason", "critical risk", "$0.0026", "41,000"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn the_first_request_is_priced_at_the_cache_lifetime_that_it_shows() {
    let spent = |cache_ttl: &str| {
        let home = home_at_equal_work();
        let mut first = usage("sonnet", 0, 1_000_000);
        first["event"]["cache_ttl"] = cache_ttl.into();
        play(home.path(), "a", &[json!({ "op": "route", "prompt": "am:sonnet hi" }), first]);
        summary(home.path())["pinned"]["spent"].clone()
    };
    assert_eq!([spent("5m"), spent("1h")], [2_501_000, 4_001_000]);
}
