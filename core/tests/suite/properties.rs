//! What holds for any session, on seeded random ones.

use crate::support::{EQUAL_WORK, PASSED, WireSession, actions, failed, rules, seeded};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use tierwise::{Effort, Risk, Rung};

const PROMPTS: &[&str] = &[
    "hello",
    "what does the -r flag of cp do?",
    "Add a --limit option to the list command",
    "Design the architecture for offline sync and weigh the trade-offs",
    "search the codebase for all authentication patterns",
    "search all files and review every module, then deploy to production",
    "drop the users table in production",
    "rotate the signing keys",
    "that still doesn't work",
    "add a strength meter under the password input",
    "make the buy button blue",
    "am:new fix the typo",
    "yes",
    "continue",
    "",
    "<task-notification>done</task-notification>",
];
const MODELS: &[&str] = &["haiku", "sonnet", "opus"];
const CONFIGS: &[&str] =
    &["", "preset = 'thrifty'", "preset = 'careful'", "strong_step = 'model-first'", "failure_cost = 0"];
const FAILURE_COSTS: &[u32] = &[0, 3, 1_000];
/// By risk.
const FLOORS: [Rung; 3] = [Rung::Haiku, Rung::Sonnet, Rung::Opus];

fn verdict() -> impl Strategy<Value = Value> {
    let parts =
        (select(&["T0", "T1", "T2", "T3", "T4"][..]), select(&["question", "edit", "design"][..]), select(MODELS));
    prop::option::of(parts)
        .prop_map(|parts| json!(parts.map(|(tier, kind, need)| json!({ "tier": tier, "kind": kind, "need": need }))))
}

fn prompt() -> impl Strategy<Value = Value> {
    (select(PROMPTS), verdict()).prop_map(|(prompt, verdict)| json!({ "prompt": prompt, "verdict": verdict }))
}

fn usage() -> impl Strategy<Value = Value> {
    (select(MODELS), 0..600_000_u64)
        .prop_map(|(model, tokens)| json!({ "type": "usage", "model": model, "cache_read": tokens }))
}

fn work() -> impl Strategy<Value = Value> {
    let edit = |path: &str| json!({ "type": "tool", "tool": "Write", "input": { "file_path": path, "content": "x" } });
    let run = |command: &str, output: &str, failed: bool| json!({ "type": "tool", "tool": "Bash", "input": { "command": command }, "output": output, "failed": failed });
    let stop = json!({ "type": "stop" });
    select(vec![
        edit("src/list.rs"),
        edit("src/list.rs"),
        edit("src/auth.rs"),
        edit("tests/list.rs"),
        run("cargo test", PASSED, false),
        run("cargo test", &failed("a"), true),
        run("cargo test | tail", &failed("b"), false),
        run("git stash", "", false),
        run("git stash pop", "", false),
        run("git restore src/list.rs", "", false),
        run("git reset --hard", "", false),
        run("git commit -am done", "", false),
        json!({ "type": "agent_finished", "answer": "VERDICT: BLOCK" }),
        json!({ "type": "agent_finished" }),
        stop.clone(),
        stop,
    ])
}

/// A prompt as a host sends it: at some time, with its abilities, and perhaps with the judges' replies.
fn prompt_from_host() -> impl Strategy<Value = Value> {
    let host = prop::option::weighted(0.2, prop::array::uniform6(any::<bool>()));
    let judges = prop::option::of((any::<bool>(), any::<bool>()));
    (prompt(), select(&[1_000, 1_060, 9_000][..]), host, judges).prop_map(|(mut request, now, host, judges)| {
        request["now"] = now.into();
        request["host"] = json!(host.map(|[model, effort, agents, judges, compact, late]| {
            json!({ "model": model, "effort": effort, "agents": agents, "judges": judges, "compact": compact, "late_judges": late })
        }));
        request["judge_replies"] = json!(judges.map(|(new_task, is_risky)| {
            let risks = if is_risky { vec!["payments"] } else { Vec::new() };
            json!({ "tier": json!({ "tier": "T1", "new_task": new_task, "risks": risks }).to_string() })
        }));
        request
    })
}

/// What else a host does: guard calls, spawns, late verdicts, changes of mode, and compactions.
fn host_call() -> impl Strategy<Value = Value> {
    let guard = |command: &str| json!({ "op": "guard", "tool": "Bash", "input": { "command": command } });
    let judged = |tier: &str| event(json!({ "type": "judged", "judge_replies": { "tier": tier } }));
    let mode = |mode: &str| event(json!({ "type": "session", "mode": mode }));
    select(vec![
        guard("ls"),
        guard("git push --force origin main"),
        json!({ "op": "spawn", "prompt": "Find all callers of page()", "agent": "Explore" }),
        json!({ "op": "spawn", "prompt": "fix the failing test", "model": "haiku" }),
        event(json!({ "type": "compacted" })),
        judged(r#"{"tier": "T0", "new_task": true, "risks": []}"#),
        judged(r#"{"tier": "T2", "risks": ["payments"]}"#),
        mode("on"),
        mode("on"),
        mode("effort-only"),
        mode("subagents-only"),
        mode("shadow"),
        mode("off"),
    ])
}

/// A request: `route` if it has a prompt and no `op`, else `observe`.
fn step() -> impl Strategy<Value = Value> {
    prop_oneof![2 => prompt(), 1 => usage().prop_map(event), 4 => work().prop_map(event)]
}

fn event(event: Value) -> Value {
    Value::from_iter([("event", event)])
}

/// A session in a host that can apply every route.
fn steps() -> impl Strategy<Value = Vec<Value>> {
    prop::collection::vec(step(), 1..40)
}

/// A session in any host.
fn any_steps() -> impl Strategy<Value = Vec<Value>> {
    prop::collection::vec(prop_oneof![2 => prompt_from_host(), 4 => step(), 1 => host_call()], 1..60)
}

fn op_of(step: &Value) -> &str {
    step["op"].as_str().unwrap_or(if step.get("prompt").is_some() { "route" } else { "observe" })
}

fn send(session: &mut WireSession, step: &Value) -> Value {
    session.call(op_of(step), step.clone())
}

fn parsed<T: std::str::FromStr>(value: &Value) -> Option<T> {
    value.as_str()?.parse().ok()
}

fn rung(value: &Value) -> Option<Rung> {
    parsed(value)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_floor_falls_only_where_a_reason_says_that_the_task_ended(config in select(CONFIGS), steps in any_steps()) {
        let (mut session, mut risk) = (WireSession::new(config), Some(Risk::None));
        for step in &steps {
            let answer = send(&mut session, step);
            if op_of(step) == "route" {
                prop_assert!(parsed(&answer["risk"]) >= risk || rules(&answer).contains(&"task.ended"));
                risk = parsed(&answer["risk"]);
            } else if rules(&answer).contains(&"task.ended") {
                risk = Some(Risk::None);
            } else if op_of(step) == "observe" && !answer["model"].is_null() {
                prop_assert!(rung(&answer["model"]) >= risk.map(|risk| FLOORS[risk as usize]), "{answer}");
            }
        }
    }

    #[test]
    fn no_route_is_under_the_floor(config in select(CONFIGS), steps in any_steps()) {
        let mut session = WireSession::new(config);
        for step in &steps {
            let answer = send(&mut session, step);
            if op_of(step) == "route" && answer["rule"] != "route.unchanged" && !answer["model"].is_null() {
                let risk = parsed::<Risk>(&answer["risk"]).unwrap();
                let floor = FLOORS[risk as usize];
                prop_assert!(rung(&answer["model"]) >= rung(&answer["minimum"]) && rung(&answer["minimum"]) >= Some(floor));
                prop_assert!(risk != Risk::Critical || answer["delegation"]["delegate"] == false);
            }
        }
    }

    #[test]
    fn a_host_is_asked_only_for_what_it_can_do(steps in any_steps()) {
        let mut session = WireSession::new("compact = 'auto'");
        let mut host = json!({ "model": true, "judges": true, "compact": false });
        for step in &steps {
            if !step["host"].is_null() {
                host = step["host"].clone();
            }
            let answer = send(&mut session, step);
            prop_assert!(host["compact"] == true || !actions(&answer).contains(&"compact"));
            prop_assert!(host["judges"] == true || answer.get("judges").is_none());
            prop_assert!(host["model"] == true || op_of(step) == "spawn" || answer["model"].is_null());
        }
    }

    #[test]
    fn no_verdict_lowers_a_floor(config in select(CONFIGS), verdict in verdict()) {
        let request = json!({ "prompt": "drop the users table in production", "verdict": verdict });
        let answer = WireSession::new(config).call("route", request);
        prop_assert!(answer["model"] == "opus" && parsed(&answer["effort"]) >= Some(Effort::High));
    }

    #[test]
    fn a_pin_always_wins(config in select(CONFIGS), model in select(MODELS), steps in steps()) {
        let mut session = WireSession::editing(config);
        session.observe(json!({ "type": "pin", "model": model, "effort": "low" }));
        for step in &steps {
            let answer = send(&mut session, step);
            prop_assert_eq!([&answer["model"], &answer["effort"]], [model, "low"]);
        }
    }

    #[test]
    fn where_failure_is_free_the_pick_is_the_cheapest_eligible(prices in prop::array::uniform3(1..50_u32), tier in 0..5) {
        let lines = ["haiku-5-5", "sonnet-5-6", "opus-5-6"].iter().zip(prices).map(|(id, price)| {
            format!("claude-{id}.prices = {{ output = {price}, input = 0, cache_read = 0, cache_write_1h = 0 }}\n")
        });
        let config = format!("failure_cost = 0\n{EQUAL_WORK}\n{}", lines.collect::<String>());
        let request = json!({ "prompt": "x", "verdict": { "tier": format!("T{tier}") } });
        let answer = WireSession::new(&config).call("optimize", request);
        let price = |value| rung(value).map(|rung| prices[rung as usize]);
        let allowed = answer["eligible"].as_array().into_iter().flatten().filter(|it| rung(it) >= rung(&answer["minimum"]));
        prop_assert_eq!(price(&answer["model"]), allowed.filter_map(price).min());
    }

    #[test]
    fn no_price_moves_a_route_past_min_model_or_max_model(cost in select(FAILURE_COSTS), steps in any_steps()) {
        let mut session = WireSession::new(&format!("failure_cost = {cost}\nmin_model = 'sonnet'\nmax_model = 'sonnet'"));
        for step in &steps {
            let answer = send(&mut session, step);
            prop_assert!(answer["model"].is_null() || answer["model"] == "sonnet", "{answer}");
        }
    }

    #[test]
    fn only_the_ladder_goes_above_high_effort(cost in select(FAILURE_COSTS), steps in any_steps()) {
        let mut session = WireSession::new(&format!("failure_cost = {cost}\nescalation = false"));
        for step in &steps {
            let answer = send(&mut session, step);
            prop_assert!(parsed(&answer["effort"]) <= Some(Effort::High) && rung(&answer["model"]) < Some(Rung::Fable));
        }
    }

    #[test]
    fn the_sessions_model_sways_neither_verdict_nor_minimum(steps in steps()) {
        let [mut one, mut other] = ["haiku", "claude-opus-5-6[1m]"].map(|model| {
            let mut session = WireSession::new("");
            session.observe(json!({ "type": "session", "model": model }));
            session
        });
        for step in &steps {
            let (one, other) = (send(&mut one, step), send(&mut other, step));
            for field in ["tier", "kind", "sure", "risk", "minimum", "model"] {
                prop_assert_eq!(&one[field], &other[field]);
            }
        }
    }

    #[test]
    fn equal_input_gives_equal_bytes(steps in any_steps()) {
        let (mut one, mut other) = (WireSession::new(""), WireSession::new(""));
        for step in &steps {
            prop_assert_eq!(send(&mut one, step).to_string(), send(&mut other, step).to_string());
        }
    }

    #[test]
    fn evidence_never_lowers_a_route_or_skips_a_step(
        config in select(CONFIGS),
        events in prop::collection::vec(work(), 1..60),
    ) {
        let mut session = WireSession::new(config);
        let mut before = session.ask("x", "T1", "edit");
        for event in events {
            let after = session.observe(event);
            let [from, to] = [&before, &after].map(|answer| (rung(&answer["model"]), parsed::<Effort>(&answer["effort"])));
            let is_one_step = to.0.map(|to| to as u8) <= from.0.map(|from| from as u8 + 1);
            prop_assert!(to >= from && (is_one_step || rules(&after).contains(&"optimize.risk")));
            prop_assert!(actions(&after).iter().filter(|&&action| action == "escalation").count() <= 1);
            before = after;
        }
    }

    #[test]
    fn nothing_counts_twice(events in prop::collection::vec(work(), 1..40)) {
        let (mut once, mut twice) = (WireSession::editing(""), WireSession::editing(""));
        for (id, mut event) in events.into_iter().enumerate() {
            if event["type"] == "tool" {
                event["id"] = id.to_string().into();
                twice.observe(event.clone());
            }
            once.observe(event.clone());
            twice.observe(event);
            prop_assert_eq!(&once.state, &twice.state);
        }
    }

    #[test]
    fn stopping_again_is_no_new_evidence(events in prop::collection::vec(work(), 1..40)) {
        let mut session = WireSession::editing("");
        for event in events {
            session.observe(event);
        }
        let steps = (0..6).filter(|_| actions(&session.stop()).contains(&"escalation")).count();
        prop_assert!(steps <= 1);
    }

    #[test]
    fn verified_means_a_pass_after_the_last_edit(steps in steps()) {
        let (mut session, mut has_passed) = (WireSession::editing(""), false);
        for step in &steps {
            let event = &step["event"];
            has_passed = event["output"] == PASSED || has_passed && event["tool"] != "Write";
            let answer = send(&mut session, step);
            prop_assert!(has_passed || answer["status"] != "verified" && !rules(&answer).contains(&"gate.verified"));
        }
    }

    #[test]
    fn a_turn_is_never_continued_for_ever(
        first in select(&["add a limit", "am:run add a limit"][..]),
        tokens in 0..300_000_u64,
        events in prop::collection::vec(work(), 60..100),
    ) {
        let mut session = WireSession::new("");
        session.route(first);
        session.used("sonnet", tokens);
        let (mut continued, mut agents) = (0, 0);
        for event in events {
            let is_stop = event["type"] == "stop";
            let answer = session.observe(event);
            let spawns = actions(&answer).contains(&"spawn");
            continued += u32::from(is_stop && (spawns || actions(&answer).contains(&"send_back")));
            agents += u32::from(spawns);
        }
        prop_assert!(continued <= 4 + u32::from(first.starts_with("am:run")) && agents <= 7);
    }

    #[test]
    fn learning_never_lowers(mut request in prompt(), models in prop::collection::vec(select(MODELS), 0..8)) {
        let plain = WireSession::new("").call("route", request.clone());
        let lesson = |model| json!({ "kind": plain["kind"], "tier": plain["tier"], "model": model, "at": 0 });
        request["learned"] = json!({ "lessons": models.into_iter().map(lesson).collect::<Vec<_>>() });
        prop_assert!(rung(&WireSession::new("").call("route", request)["model"]) >= rung(&plain["model"]));
    }
}

#[test]
fn the_state_stays_bounded_over_ten_thousand_turns() {
    let mut runner = proptest::test_runner::TestRunner::new(seeded(1));
    let (mut session, mut largest, prompts, steps) = (WireSession::new(""), 0, prompt().boxed(), step().boxed());
    for turn in 0..12_000 {
        let mut step = if turn % 5 == 0 { &steps } else { &prompts }.new_tree(&mut runner).unwrap().current();
        if let Some(Value::String(prompt)) = step.get_mut("prompt") {
            *prompt = format!("{prompt} {turn}");
        }
        send(&mut session, &step);
        if turn % 50 == 0 {
            session.edit(&format!("src/file{turn}.rs"), "x");
        }
        largest = largest.max(session.state.as_str().unwrap().len());
    }
    assert!(largest < 8_000, "{largest}");
}
