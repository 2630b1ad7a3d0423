//! After the route: the gate, review, the ladder, rescue, learning and the workflow.

use crate::support::{PASSED, WireSession, action, actions, failed, route_of, rules};
use serde_json::{Value, json};

/// At this price an everyday edit starts at medium effort, which leaves room for a step.
const MEDIUM: &str = "code_model = 'sonnet'\nfailure_cost = 0.5";
const NOTHING: [&str; 0] = [];

fn edited(config: &str) -> WireSession {
    let mut session = WireSession::editing(config);
    session.edit("src/list.rs", "let limit = 1;");
    session
}

#[test]
fn the_gate_sends_back_once_and_then_reports() {
    let mut session = edited("");
    assert_eq!(actions(&session.stop()), ["send_back", "notify"]);
    assert_eq!(rules(&session.stop()), ["gate.unverified"]);
    assert_eq!(actions(&session.stop()), NOTHING);
}

#[test]
fn only_a_pass_after_the_last_edit_verifies() {
    let mut session = edited("");
    assert_eq!(session.pass()["status"], "verified");
    assert_eq!(session.run("sed -i s/1/2/ src/list.rs", "", false)["status"], "unverified");
    assert_eq!(session.run("cargo --version", "cargo 1.95.0", false)["status"], "unverified");
    assert_eq!(session.run("cargo test && echo x >> src/list.rs", PASSED, false)["status"], "unverified");
    assert_eq!(session.run("cargo test 2>&1 | tail", &failed("a"), false)["status"], "failing");
    session.pass();
    assert_eq!(rules(&session.stop()), ["gate.verified"]);
}

#[test]
fn the_gate_lets_through_what_no_check_could_show() {
    let mut docs = WireSession::editing("");
    docs.edit("README.md", "words");
    let mut cosmetic = WireSession::new("");
    cosmetic.ask("make the button green", "T0", "edit");
    cosmetic.edit("src/button.css", "color: green");
    for mut session in [docs, cosmetic, edited("gate = false"), edited("mode = 'shadow'")] {
        assert_eq!(actions(&session.stop()), NOTHING);
    }
    assert_eq!(actions(&edited("").observe(json!({ "type": "stop", "has_checks": false }))), NOTHING);
    assert_eq!(rules(&edited("").observe(json!({ "type": "stop", "background": true }))), ["gate.waiting"]);
}

#[test]
fn a_projects_own_command_is_a_check() {
    assert_eq!(edited("checks = ['./go fish']").run("./go fish --all", "", false)["status"], "verified");
}

#[test]
fn a_failing_check_gets_a_second_try_then_opus_and_only_then_xhigh() {
    let mut session = edited("");
    let mut round = |test| {
        session.edit("src/list.rs", test);
        session.fail(test);
        let answer = session.stop();
        (route_of(&answer), actions(&answer).join(" "))
    };
    assert_eq!(round("a"), ("sonnet/high".into(), "send_back notify".into()));
    assert_eq!(round("b"), ("opus/high".into(), "escalation setback send_back notify".into()));
    assert_eq!(round("c"), ("opus/high".into(), "send_back notify".into()));
    assert_eq!(round("d"), ("opus/xhigh".into(), "escalation send_back notify".into()));
    assert_eq!(round("e").1, "notify");
}

#[test]
fn one_failing_run_counts_once() {
    let mut session = edited("gate = false");
    let call = json!({ "type": "tool", "tool": "Bash", "id": "t1", "input": { "command": "cargo test" }, "output": failed("a"), "failed": true });
    session.observe(call.clone());
    assert_eq!(route_of(&session.stop()), "sonnet/high");
    session.observe(call);
    let again = session.stop();
    assert_eq!((route_of(&again).as_str(), actions(&again)), ("sonnet/high", vec![]));
}

#[test]
fn what_is_no_failure_moves_nothing() {
    let before_the_work: fn(&mut WireSession) = |session| {
        session.fail("old");
        session.edit("src/list.rs", "x");
        session.fail("old");
    };
    let missing_program = |session: &mut WireSession| {
        session.edit("src/list.rs", "x");
        session.run("cargo test", "Exit code 127\nbash: cargo: command not found", true);
    };
    let red_then_green = |session: &mut WireSession| {
        session.edit("src/list.rs", "x");
        session.pass();
        session.edit("tests/list.rs", "new test");
        session.fail("new");
        session.edit("src/list.rs", "y");
        session.pass();
    };
    let deliberate_revert = |session: &mut WireSession| {
        session.edit("src/list.rs", "x");
        session.pass();
        session.run("git stash", "", false);
        session.fail("a");
        session.run("git stash pop", "", false);
    };
    let revert_in_one_line = |session: &mut WireSession| {
        session.edit("src/list.rs", "x");
        session.run("git stash && cargo test; git stash pop", &failed("a"), false);
        session.fail("a");
    };
    let nothing_found = |session: &mut WireSession| {
        session.edit("src/list.rs", "x");
        session.run("grep -r FAILED src", "Exit code 1", true);
    };
    let stories =
        [before_the_work, missing_program, red_then_green, deliberate_revert, revert_in_one_line, nothing_found];
    for (index, story) in stories.into_iter().enumerate() {
        let mut session = WireSession::editing(MEDIUM);
        story(&mut session);
        assert_eq!(route_of(&session.stop()), "sonnet/medium", "story {index}");
        assert_eq!(route_of(&session.ask("x", "T1", "edit")), "sonnet/medium", "story {index}");
    }
}

#[test]
fn an_effort_step_waits_for_the_next_prompt() {
    let mut session = edited(MEDIUM);
    session.fail("a");
    session.edit("src/list.rs", "again");
    let answer = session.fail("a");
    assert_eq!((route_of(&answer).as_str(), rules(&answer).last()), ("sonnet/medium", Some(&"ladder.waiting")));
    assert_eq!(route_of(&session.ask("x", "T1", "edit")), "sonnet/high");
    assert_eq!(route_of(&session.ask("x", "T1", "edit")), "sonnet/high");
}

#[test]
fn a_regression_can_move_the_model_between_tool_calls() {
    let mut session = edited("strong_step = 'model-first'");
    session.pass();
    session.edit("src/list.rs", "again");
    assert_eq!(route_of(&session.fail("a")), "opus/high");
}

#[test]
fn complaints_raise_the_effort_to_high_and_then_the_model() {
    let mut session = WireSession::editing(MEDIUM);
    let routes = [(); 3].map(|()| route_of(&session.route("that still doesn't work")));
    assert_eq!(routes, ["sonnet/high", "opus/high", "opus/high"]);
}

#[test]
fn a_pin_keeps_its_model_whatever_fails() {
    let mut session = WireSession::new("strong_step = 'model-first'");
    session.ask("am:haiku add a limit", "T1", "edit");
    session.edit("src/auth.rs", "x");
    session.fail("a");
    assert_eq!(session.stop()["model"], "haiku");
}

#[test]
fn a_large_conversation_gets_a_rescue_with_a_brief_free_of_secrets() {
    let mut session = WireSession::new("");
    session.ask("Add a limit. The key is sk-ant-api03-Zx81kQ0pLm4Rt7Vw2Yb5Nc8Hd3Jf6Ag9", "T1", "edit");
    session.used("sonnet", 400_000);
    session.route("no, that's wrong, it still lists everything");
    for test in ["lists::first", "lists::second"] {
        session.edit("src/list.rs", test);
        session.fail(test);
        if test == "lists::first" {
            session.stop();
        }
    }
    let answer = session.stop();
    let builder = action(&answer, "spawn");
    assert_eq!([&answer["model"], &builder["model"], &builder["role"]], ["sonnet", "opus", "builder"]);
    let brief = builder["prompt"].as_str().unwrap();
    assert!(
        ["Add a limit", "still lists everything", "lists::second", "src/list.rs"]
            .iter()
            .all(|part| brief.contains(part))
    );
    assert!(!brief.contains("Zx81kQ0p") && !session.state.to_string().contains("Zx81kQ0p"));
    session.pass();
    assert_eq!(actions(&session.finish("Fixed.")), ["send_back"]);
    assert_eq!(rules(&session.stop()), ["gate.verified"]);
}

fn reviewed(text: &str) -> (WireSession, Value) {
    let mut session = WireSession::editing("");
    session.edit("src/auth/session.rs", text);
    session.pass();
    let answer = session.stop();
    (session, answer)
}

#[test]
fn a_risky_change_gets_one_reviewer_by_its_diff() {
    assert_eq!(action(&reviewed("let width = 2;").1, "spawn")["model"], "sonnet");
    let (mut session, answer) = reviewed("if verify(password) {");
    assert_eq!(action(&answer, "spawn")["model"], "opus");
    assert_eq!(
        rules(&session.finish("It once said VERDICT: BLOCK.\n**Verdict: pass**")),
        ["review.pass", "gate.verified"]
    );
    assert_eq!(actions(&session.stop()), NOTHING);
}

#[test]
fn harmless_lines_are_reviewed_once_and_not_when_opus_wrote_them() {
    let change = |session: &mut WireSession| {
        session.edit("src/auth/session.rs", "let width = 3;");
        session.pass();
        actions(&session.stop()).contains(&"spawn")
    };
    let (mut session, _) = reviewed("let width = 2;");
    session.finish("VERDICT: PASS");
    session.route("continue");
    assert!(!change(&mut session));

    let mut session = WireSession::new("");
    session.route("rotate the signing keys");
    assert!(!change(&mut session));
}

#[test]
fn a_blocker_is_strong_evidence_and_brings_no_second_reviewer() {
    let (mut session, _) = reviewed("let width = 2;");
    let answer = session.finish("The check is inverted.\nVERDICT: BLOCK");
    assert!(action(&answer, "send_back")["message"].as_str().unwrap().contains("inverted"));
    assert_eq!(route_of(&answer), "opus/high");
    session.edit("src/auth/session.rs", "fixed");
    session.pass();
    assert_eq!(actions(&session.stop()), NOTHING);
}

fn started_workflow() -> (WireSession, Vec<String>) {
    let mut session = WireSession::new("");
    assert!(session.route("am:run add CSV export")["directive"].is_string());
    assert_eq!(session.guard("touch early.rs")["verdict"], "deny");
    let answers = [session.stop(), session.finish("It is in export.rs."), session.finish("1. Write it.")];
    session.edit("src/export.rs", "x");
    (session, answers.iter().map(agent_of).collect())
}

fn agent_of(answer: &Value) -> String {
    ["role", "model"].map(|field| action(answer, "spawn")[field].as_str().unwrap_or_default()).join(" ")
}

#[test]
fn the_workflow_runs_each_role_on_its_model() {
    let (mut session, mut agents) = started_workflow();
    agents.push(agent_of(&session.finish("Built.")));
    session.pass();
    agents.push(agent_of(&session.finish("Green.")));
    assert_eq!(agents, ["explorer haiku", "planner opus", "builder sonnet", "verifier sonnet", "reviewer sonnet"]);
    assert_eq!(session.finish("VERDICT: PASS")["workflow"], "done");
    assert_eq!(actions(&session.stop()), NOTHING);
}

#[test]
fn a_verifiers_word_does_not_verify() {
    let (mut session, _) = started_workflow();
    let answers = [(); 4].map(|()| session.finish("All tests pass!"));
    assert_eq!(answers.each_ref().map(|answer| &answer["workflow"]), ["verify", "build", "verify", "exhausted"]);
    assert!(!actions(&session.stop()).contains(&"send_back"));
}

#[test]
fn three_rescues_teach_a_project_and_age_out() {
    let mut session = WireSession::new("");
    let escalation = json!({ "step": "rescue", "sign": "blocker", "model": "opus", "kind": "debug", "tier": "T2" });
    let (mut learned, mut models) = (Value::Null, Vec::new());
    for _ in 0..3 {
        learned = session.call("learn", json!({ "escalation": escalation, "now": 1000, "learned": learned }));
        models.push(start(&learned, "x", 2000));
    }
    assert_eq!(models, ["sonnet", "sonnet", "opus"]);
    assert_eq!([start(&learned, "am:haiku x", 2000), start(&learned, "x", 2_000_000)], ["haiku", "sonnet"]);
}

fn start(learned: &Value, prompt: &str, now: u64) -> Value {
    let request =
        json!({ "prompt": prompt, "verdict": { "tier": "T2", "kind": "debug" }, "learned": learned, "now": now });
    WireSession::new("").call("route", request)["model"].clone()
}

#[test]
fn an_irreversible_command_waits_until_opus_issues_it() {
    let mut session = WireSession::editing("");
    let denied = session.guard("git push --force origin main");
    assert_eq!([&denied["verdict"], &denied["model"]], ["deny", "opus"]);
    assert_eq!(session.guard("dropdb shop")["verdict"], "deny", "the same reply's next call");
    session.used("opus", 20_000);
    assert_eq!(session.guard("git push --force origin main")["verdict"], "pass");
    assert_eq!(session.ask("x", "T1", "edit")["minimum"], "haiku", "the lift was for that turn");
}

#[test]
fn where_opus_cannot_be_reached_the_guard_asks() {
    for config in ["max_model = 'sonnet'", "mode = 'effort-only'", "available = ['sonnet']"] {
        assert_eq!(WireSession::editing(config).guard("dropdb shop")["verdict"], "ask", "{config}");
    }
    assert_eq!(WireSession::new("").guard("dropdb shop")["verdict"], "ask");
    assert_eq!(WireSession::editing("mode = 'shadow'").guard("dropdb shop")["verdict"], "pass");
}

#[test]
fn a_project_in_a_temporary_folder_has_edits_too() {
    let status = |command| {
        let call = json!({ "type": "tool", "tool": "Bash", "input": { "command": command }, "cwd": "/tmp/app" });
        WireSession::editing("").observe(call)["status"].clone()
    };
    assert_eq!([status("cd /tmp/app && sed -i s/a/b/ x.py"), status("echo a > /tmp/x.py")], ["unverified", "clear"]);
}
