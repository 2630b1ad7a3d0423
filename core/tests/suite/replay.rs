//! Repricing, against sums worked out from the list prices. Money is in millionths of a dollar.

#![expect(clippy::unwrap_used, reason = "a helper fails its test by panicking")]

use serde_json::{Value, json};
use tierwise::event::Stop;
use tierwise::internal::{RecordedCall, RecordedRequest, Replay, Repriced};
use tierwise::{Config, RouteRequest, Router, Rung, SpawnRequest, Timestamp, Tokens};

use crate::support::EQUAL_WORK;

/// Code work goes to Sonnet, and takes the same tokens on any model.
fn at_equal_work() -> Router {
    Router::new(Config::from_toml(&format!("failure_cost = 1\ncode_model = 'sonnet'\n{EQUAL_WORK}")).unwrap()).unwrap()
}

/// A request with 100 tokens of output, whose cache write lasts an hour.
fn request(at: u64, cache_read: u64, cache_write: u64) -> RecordedRequest {
    let mut request = RecordedRequest::from(Tokens { input: 0, cache_read, cache_write, output: 100 });
    (request.at, request.cache_write_1h) = (Some(Timestamp(at)), cache_write);
    request
}

fn listed(model: &str, request: &RecordedRequest) -> u64 {
    request.cost(Router::default().config().catalogue.find(model).unwrap().model).micro_dollars()
}

/// The cost of the last of some requests, each with the model that it ran on and the one that it is replayed on.
fn last_cost(steps: &[(&str, Rung, RecordedRequest)]) -> u64 {
    let router = at_equal_work();
    let (mut replay, mut cost) = (Replay::new(&router), 0);
    for (ran_on, model, request) in steps {
        replay.move_to(*model);
        cost = replay.request(router.config().catalogue.find(ran_on).unwrap(), request).cost.micro_dollars();
    }
    cost
}

/// Opus, then Sonnet for some requests, then Opus again. All of it ran on Opus.
fn cost_of_return(requests_away: usize, back: RecordedRequest) -> u64 {
    let mut steps = vec![("opus", Rung::Opus, request(0, 0, 50_000))];
    steps.extend(vec![("opus", Rung::Sonnet, request(10, 50_000, 0)); requests_away]);
    steps.push(("opus", Rung::Opus, back));
    last_cost(&steps)
}

#[test]
fn each_part_of_a_cache_write_has_its_own_price() {
    let mut mixed = request(0, 0, 3_000);
    mixed.cache_write_1h = 1_000;
    assert_eq!(listed("opus", &mixed), 1_000 * 8 + 2_000 * 5 + 2_000);
}

#[test]
fn the_price_step_applies_to_the_long_lived_part_too() {
    assert_eq!(listed("haiku", &request(0, 200_000, 1_000)), 10_000 + 1_000 + 250);
}

#[test]
fn a_second_record_costs_only_its_further_output() {
    let mut repeat = request(0, 50_000, 1_000);
    repeat.counted_output = Some(40);
    assert_eq!(listed("opus", &repeat), 60 * 20);
    repeat.counted_output = Some(400);
    assert_eq!(listed("opus", &repeat), 0);
}

#[test]
fn a_recorded_miss_stands_while_the_model_stays() {
    let steps = [("opus", Rung::Sonnet, request(0, 0, 50_000)), ("opus", Rung::Sonnet, request(5, 10_000, 41_000))];
    assert_eq!(last_cost(&steps), 1_000 + 41_000 * 4 + 1_000);
}

#[test]
fn a_switch_writes_the_conversation_again() {
    let steps = [("opus", Rung::Opus, request(0, 0, 50_000)), ("opus", Rung::Sonnet, request(5, 50_000, 1_000))];
    assert_eq!(last_cost(&steps), 51_000 * 4 + 1_000);
}

#[test]
fn a_fixed_model_does_not_pay_for_a_recorded_switch() {
    let steps = [("haiku", Rung::Opus, request(0, 0, 50_000)), ("sonnet", Rung::Opus, request(5, 0, 51_000))];
    assert_eq!(last_cost(&steps), 10_000 + 1_000 * 8 + 2_000);
}

#[test]
fn a_return_finds_what_is_left_of_the_cache() {
    assert_eq!(cost_of_return(1, request(20, 50_000, 1_000)), 10_000 + 1_000 * 8 + 2_000);
    assert_eq!(cost_of_return(10, request(20, 50_000, 1_000)), 4_000 + 31_000 * 8 + 2_000, "out of reach");
    assert_eq!(cost_of_return(1, request(3_600, 50_000, 1_000)), 51_000 * 8 + 2_000, "expired");
    assert_eq!(cost_of_return(1, request(20, 30_000, 0)), 4_000 + 10_000 * 8 + 2_000, "compacted");
}

#[test]
fn a_five_minute_cache_expires_sooner_and_costs_less_to_write() {
    let mut back = request(400, 50_000, 1_000);
    back.cache_write_1h = 0;
    assert_eq!(cost_of_return(1, back), 51_000 * 5 + 2_000);
}

#[test]
fn the_router_hears_of_usage_and_of_clearing() {
    let router = Router::default();
    let opus = router.config().catalogue.find("opus").unwrap();
    let mut replay = Replay::new(&router);
    replay.prompt("am:sonnet add a --limit option".into());
    assert_eq!(replay.request(opus, &request(0, 0, 400_000)).model, Rung::Sonnet);
    assert!(replay.prompt("am:new What does HTTP status 409 mean?".into()).held);

    replay.prompt("deploy the payment system".into());
    let charge = replay.request(opus, &request(10, 400_000, 0));
    assert_eq!((charge.model, charge.switched), (Rung::Opus, true));
    replay.clear();
    assert_eq!(replay.prompt("hello".into()).minimum, Rung::Haiku);
}

#[test]
fn a_subagent_keeps_its_rung_unless_a_brief_moves_it() {
    let router = Router::default();
    let haiku = router.config().catalogue.find("claude-haiku-4-5").unwrap();
    let mut replay = Replay::new(&router);
    assert_eq!(replay.clone().request(haiku, &request(0, 0, 1_000)).model, Rung::Haiku);
    replay.brief(SpawnRequest::new("drop the users table in production"));
    assert_eq!(replay.request(haiku, &request(0, 0, 1_000)).model, Rung::Opus);
}

/// A replay on Sonnet, after one request of this size.
fn at_work(router: &Router, context: u64) -> Replay<'_> {
    let mut replay = Replay::new(router);
    replay.prompt(everyday_edit(0, false));
    assert_eq!(next_request(&mut replay, router, &request(0, 0, context)).model, Rung::Sonnet);
    replay
}

fn everyday_edit(now: u64, can_compact: bool) -> RouteRequest {
    let verdict = json!({ "tier": "T2", "kind": "edit" });
    let host = json!({ "compact": can_compact });
    parsed(json!({ "prompt": "add a --limit option", "verdict": verdict, "now": now, "host": host }))
}

fn parsed<T: serde::de::DeserializeOwned>(fields: Value) -> T {
    serde_json::from_value(fields).unwrap()
}

fn next_request<'a>(replay: &mut Replay<'a>, router: &'a Router, recorded: &RecordedRequest) -> Repriced {
    replay.request(router.config().catalogue.find("opus").unwrap(), recorded)
}

fn edit(path: &str, text: &str) -> RecordedCall {
    let call = json!({ "tool": "Edit", "input": { "file_path": path, "new_string": text } });
    RecordedCall::read(&Config::default(), parsed(call)).unwrap()
}

fn command(line: &str) -> Option<RecordedCall> {
    let call = json!({ "tool": "Bash", "input": { "command": line }, "output": "test result: ok. 3 passed; 0 failed" });
    RecordedCall::read(&Config::default(), parsed(call))
}

/// The cost, then the send-backs, agents and compactions.
fn overhead(replay: &mut Replay<'_>) -> [u64; 4] {
    let overhead = replay.take_overhead();
    [overhead.cost.micro_dollars(), overhead.send_backs, overhead.agents, overhead.compactions]
}

#[test]
fn only_calls_that_look_around_are_left_out() {
    for line in ["ls -la", "grep -rn limit src | head", "git status"] {
        assert_eq!(command(line), None, "{line}");
    }
    for line in ["cargo test", "git commit -m x", "git stash", "sed -i s/a/b/ src/list.rs", "dropdb shop"] {
        assert!(command(line).is_some(), "{line}");
    }
}

#[test]
fn an_unchecked_edit_costs_a_send_back() {
    let router = Router::default();
    let mut unchecked = at_work(&router, 50_000);
    unchecked.call(&edit("src/list.rs", "let limit = 10;"));
    let mut checked = unchecked.clone();
    unchecked.stop(&Stop::default());
    assert_eq!(overhead(&mut unchecked), [2 * (5_000 + 5_000), 1, 0, 0]);
    assert_eq!(overhead(&mut unchecked), [0; 4], "it is taken once");

    checked.call(&command("cargo test").unwrap());
    checked.stop(&Stop::default());
    assert_eq!(overhead(&mut checked), [0; 4]);
}

#[test]
fn a_risky_change_costs_a_review() {
    let router = Router::default();
    let mut replay = Replay::new(&router);
    replay.prompt("Write the migration that drops the users table in production".into());
    next_request(&mut replay, &router, &request(0, 0, 50_000));
    replay.call(&edit("migrations/0002.sql", "DROP TABLE users;"));
    replay.call(&command("cargo test").unwrap());
    replay.stop(&Stop::default());
    assert_eq!(overhead(&mut replay), [35_000 * 8 + 8 * (7_000 + 10_000), 0, 1, 0]);
}

#[test]
fn the_guard_brings_in_opus_for_the_next_request() {
    let router = at_equal_work();
    let mut replay = at_work(&router, 50_000);
    replay.call(&command("dropdb shop").unwrap());
    let charge = next_request(&mut replay, &router, &request(5, 50_000, 0));
    assert_eq!((charge.model, charge.cost.micro_dollars()), (Rung::Opus, 50_000 * 8 + 2_000));
}

#[test]
fn a_summary_is_paid_for_and_shortens_what_follows() {
    let router = at_equal_work();
    let mut accepted = at_work(&router, 400_000);
    let mut declined = accepted.clone();
    let later = request(20, 400_000, 1_000);

    accepted.prompt(everyday_edit(10, true));
    let (summary, first, others) = (40_000 + 50_000, 2_000 + 25_000 * 4 + 5_000, 2 * (4_500 + 5_000));
    let hosts_pass_on_opus = 25_000 * 4 + 1_000 * 20;
    assert_eq!(overhead(&mut accepted), [summary + hosts_pass_on_opus + first + others, 0, 0, 1]);
    assert_eq!(next_request(&mut accepted, &router, &later).cost.micro_dollars(), 4_500 + 1_000 * 4 + 1_000);
    // The record's own compaction leaves nothing that the summary stood for.
    let shrunk = next_request(&mut accepted, &router, &request(30, 20_000, 60_000));
    assert_eq!(shrunk.cost.micro_dollars(), 2_000 + 60_000 * 4 + 1_000);

    declined.prompt(everyday_edit(10, false));
    assert_eq!(overhead(&mut declined), [0; 4]);
    assert_eq!(next_request(&mut declined, &router, &later).cost.micro_dollars(), 40_000 + 1_000 * 4 + 1_000);
}
