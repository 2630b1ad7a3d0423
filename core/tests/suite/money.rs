//! What a session spends, its budget, and the user's corrections between prompts. Money is in millionths of a dollar.

use serde_json::{Value, json};
use tierwise::State;
use tierwise::internal::SessionStatus;

use crate::support::{EQUAL_WORK, WireSession, action, actions, reason, route_of, rules};

const RISKY: &str = "Write the database migration that drops the users table in production";

fn status(session: &WireSession) -> SessionStatus {
    SessionStatus::new(session.router.config(), &session.state.as_str().unwrap().parse::<State>().unwrap())
}

/// Spent, always on Sonnet, and always on the user's own model.
fn figures(session: &WireSession) -> [u64; 3] {
    let status = status(session);
    [status.spent, status.always_sonnet, status.always_own_model].map(tierwise::Money::micro_dollars)
}

fn usage(model: &str, cache_write: u64) -> Value {
    json!({ "type": "usage", "model": model, "cache_write": cache_write, "output": 100, "cache_ttl": "5m" })
}

fn meter(session: &mut WireSession, meter: Value) {
    session.observe(Value::from_iter([("type", "session".into()), ("meter", meter)]));
}

fn spend_up_to(session: &mut WireSession, dollars: u64) -> Value {
    session.observe(json!({ "type": "usage", "model": "sonnet", "meter": { "spent": dollars * 1_000_000 } }))
}

fn edit(session: &mut WireSession) -> Value {
    session.ask("am:new Add a --limit option to the list command", "T1", "edit")
}

#[test]
fn the_baselines_pay_for_no_switch_and_no_overhead() {
    let mut session = WireSession::new(EQUAL_WORK);
    session.observe(json!({ "type": "session", "model": "opus" }));
    session.observe(usage("haiku", 20_000));
    session.observe(usage("opus", 21_000));
    let [spent, sonnet, own] = [2_550 + 107_000, 51_000 + 5_500, 102_000 + 11_000];
    assert_eq!(figures(&session), [spent, sonnet, own]);

    let side =
        |purpose| json!({ "type": "side_usage", "purpose": purpose, "usage": { "model": "opus", "output": 100 } });
    assert_eq!(action(&session.observe(side("assignment")), "charge")["cost"], 2_000);
    session.observe(side("subagent"));
    assert_eq!(figures(&session), [spent + 4_000, sonnet + 2_000, own + 2_000]);

    meter(&mut session, json!({ "spent": spent + 4_007 }));
    meter(&mut session, json!({ "spent": spent }));
    assert_eq!(figures(&session), [spent + 4_007, sonnet + 2_007, own + 2_007]);
    meter(&mut session, json!({ "spent": 0 }));
    assert_eq!(figures(&session), [0; 3]);
}

#[test]
fn a_baseline_takes_the_work_of_the_users_own_effort() {
    let own = |effort| {
        let mut session = WireSession::new("");
        session.observe(json!({ "type": "session", "model": "opus", "setup": { "effort": effort } }));
        assert_eq!(route_of(&session.ask("x", "T2", "edit")), "sonnet/high");
        session.observe(json!({ "type": "usage", "model": "sonnet", "output": 1000 }));
        figures(&session)[2]
    };
    // 1,000 tokens at $20, times Opus's work at that effort where Sonnet's at high is 1.
    assert_eq!([own("medium"), own("xhigh")], [15_600, 37_000]);
}

#[test]
fn past_the_budget_routing_is_thrifty_and_floors_hold() {
    let mut session = WireSession::new("budget = 2\npreset = 'careful'");
    meter(&mut session, json!({ "spent": 1_999_999 }));
    assert_eq!(edit(&mut session)["model"], "opus");
    meter(&mut session, json!({ "spent": 2_000_000 }));
    let (first, second) = (edit(&mut session), edit(&mut session));
    assert_eq!(route_of(&first), route_of(&edit(&mut WireSession::new("preset = 'thrifty'"))));
    assert!(action(&first, "notify")["message"].as_str().unwrap().contains("budget of $2.00"));
    assert!(actions(&second).is_empty() && rules(&second).contains(&"budget.reached"));
    assert_eq!(route_of(&session.route(RISKY)), "opus/high");
}

#[test]
fn near_a_plans_limit_routing_is_thrifty_until_it_resets() {
    let mut session = WireSession::new("");
    for (percent, model, notices) in [(89, "sonnet", 0), (90, "haiku", 1), (95, "haiku", 0), (3, "sonnet", 0)] {
        meter(&mut session, json!({ "plan_percent": percent }));
        let answer = edit(&mut session);
        assert_eq!((answer["model"].as_str(), actions(&answer).len()), (Some(model), notices), "{percent}");
    }
}

#[test]
fn a_runaway_turn_is_told_of_once() {
    let mut session = WireSession::editing("");
    let warns = |session: &mut WireSession, dollars| actions(&spend_up_to(session, dollars)) == ["notify"];
    assert_eq!([4, 5, 6].map(|dollars| warns(&mut session, dollars)), [false, true, false]);
    edit(&mut session);
    assert_eq!([35, 36].map(|dollars| warns(&mut session, dollars)), [false, true]);
}

#[test]
fn a_forced_switch_names_its_price() {
    for (tokens, price, is_told) in [(20_000, "$0.16", false), (300_000, "$2.34", true)] {
        let mut session = WireSession::editing("");
        session.used("sonnet", tokens);
        let answer = session.route(RISKY);
        assert!(reason(&answer, "switch.forced")["text"].as_str().unwrap().contains(price), "{answer}");
        assert_eq!(actions(&answer) == ["notify"], is_told);
    }
}

#[test]
fn the_user_can_see_a_floor_and_end_its_task() {
    let mut session = WireSession::new("");
    session.route(RISKY);
    assert!(status(&session).floor_reason.unwrap().words.iter().any(|words| words.contains("migration")));
    assert_eq!(session.clone().route("continue")["model"], "opus");
    session.observe(json!({ "type": "task_ended" }));
    assert_eq!(status(&session).floor_reason, None);
    assert_eq!(session.ask("Add a --limit option", "T1", "edit")["model"], "sonnet");
}

#[test]
fn a_misspelt_command_gets_a_hint() {
    let hint = |config, prompt| {
        let answer = WireSession::new(config).route(prompt);
        answer["actions"][0]["message"].as_str().unwrap_or_default().to_owned()
    };
    for prompt in ["am:opsu why?", "AM: opus why?", "am:low am:opus. why?"] {
        assert!(hint("", prompt).contains("did you mean am:opus"), "{prompt}");
    }
    assert!(hint("", "am:strongest why?").contains("no command"));
    for prompt in ["am:opus why?", "AM: call the bank", "I am:opsu", "am:"] {
        assert_eq!(hint("", prompt), "", "{prompt}");
    }
    assert_eq!(hint("commands = false", "am:opsu why?"), "");
}
