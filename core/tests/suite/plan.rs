//! The plan: its evidence, its dial, its constraints, and how it explains itself.

use serde_json::{Value, json};
use tierwise::Config;

use crate::support::{WireSession, reason, route_of};

const FACT: &str = "What does HTTP status 409 mean?";
const EDIT: &str = "Add a --limit option to the list command and cover it with a test";
const CHEAP_SONNET: &str = "
    [catalogue.models.acme-mid]
    rung = 'sonnet'
    window = 400_000
    prices = { input = 1, output = 5, cache_read = 0.05 }
    efforts = ['low', 'medium', 'medium', 'high', 'high']
    effort_keeps_cache = true";

fn route(config: &str, tier: &str, kind: &str) -> String {
    route_of(&WireSession::new(config).ask("x", tier, kind))
}

#[test]
fn a_dearer_failure_buys_a_stronger_model() {
    let routes = ["0", "3", "30"].map(|dollars| route(&format!("failure_cost = {dollars}"), "T2", "edit"));
    assert_eq!(routes, ["haiku/medium", "sonnet/high", "opus/high"]);
    assert_eq!(route("preset = 'careful'\nfailure_cost = 0", "T2", "edit"), "haiku/medium");
}

#[test]
fn a_quick_fact_in_a_new_conversation_goes_to_haiku_under_every_preset() {
    for preset in ["thrifty", "balanced", "careful"] {
        assert_eq!(WireSession::new(&format!("preset = '{preset}'")).route(FACT)["model"], "haiku", "{preset}");
    }
}

#[test]
fn the_users_keys_are_constraints_at_any_price() {
    for (key, tier, kind, model) in [
        ("min_model = 'sonnet'", "T0", "question", "sonnet"),
        ("code_model = 'opus'", "T1", "edit", "opus"),
        ("code_model = 'opus'", "T0", "question", "haiku"),
        ("reach_haiku = false", "T1", "question", "sonnet"),
        ("reach_haiku = false", "T0", "question", "haiku"),
        ("opus_start = 'need'", "T3", "debug", "opus"),
        ("min_model = 'opus'\nmax_model = 'sonnet'", "T0", "question", "sonnet"),
    ] {
        let answer = WireSession::new(&format!("failure_cost = 0\n{key}")).ask("x", tier, kind);
        assert_eq!(answer["model"], model, "{key} {tier}");
    }
    assert_eq!(WireSession::new("unsure_model = 'opus'").route("sort out the sync thing")["model"], "opus");

    let suspected = "add a strength meter under the password input";
    assert_eq!(
        ["", "opus_start = 'need'"].map(|key| WireSession::new(key).route(suspected)["model"].clone()),
        ["sonnet", "opus"]
    );

    let mut session = WireSession::new("min_model = 'sonnet'");
    assert_eq!(session.route("am:haiku hello")["model"], "haiku", "a pin is final");
    let search = json!({ "prompt": "Find all callers of page()", "agent": "Explore", "model": "haiku" });
    assert_eq!(session.call("spawn", search)["model"], "sonnet");
}

#[test]
fn a_pin_of_opus_alone_keeps_code_work_off_low_effort() {
    let mut session = WireSession::new("preset = 'thrifty'");
    session.observe(json!({ "type": "pin", "model": "opus" }));
    for tier in ["T0", "T1", "T2"] {
        assert_eq!(route_of(&session.ask("x", tier, "edit")), "opus/medium", "{tier}");
    }
}

#[test]
fn a_pinned_effort_leaves_the_choice_of_model_alone() {
    let route = |pin| route_of(&WireSession::new("").route(&format!("am:{pin} {EDIT}")));
    assert_eq!([route("low"), route("max")], ["sonnet/low", "sonnet/max"]);
}

#[test]
fn the_guard_asks_a_user_who_is_there_where_bringing_in_opus_is_dear() {
    let verdict = |model, tokens, host: Value| {
        let mut session = WireSession::new(if model == "haiku" { "preset = 'thrifty'" } else { "" });
        session.observe(host);
        assert_eq!(session.ask("x", "T2", "edit")["model"], model);
        session.used(model, tokens);
        let request = json!({ "tool": "Bash", "input": { "command": "git push --force origin main" }, "model": model });
        session.call("guard", request)["verdict"].clone()
    };
    let user = || json!({ "type": "session", "model": "opus" });
    assert_eq!([verdict("sonnet", 60_000, user()), verdict("sonnet", 100_000, user())], ["deny", "ask"]);
    assert_eq!([verdict("haiku", 100_000, user()), verdict("haiku", 140_000, user())], ["deny", "ask"]);
    let script = json!({ "type": "session", "model": "opus", "setup": { "script": true } });
    for nobody in [script, json!({ "type": "session" })] {
        assert_eq!(verdict("sonnet", 500_000, nobody), "deny");
    }
}

#[test]
fn only_a_question_that_stands_alone_gets_low_effort() {
    let effort = |prompt| {
        let mut session = WireSession::editing("");
        session.used("sonnet", 300_000);
        session.call("route", json!({ "prompt": prompt, "verdict": { "tier": "T0", "kind": "question" } }))["effort"]
            .clone()
    };
    assert_eq!(effort("what does the -r flag of cp do?"), "low");
    assert_ne!(effort("why did you change that?"), "low");
}

#[test]
fn the_users_evidence_replaces_the_catalogues() {
    let flawless =
        "[catalogue.models.claude-haiku-5-5.evidence]\neasy = [99, 99, 99, 99, 99]\nhard = [99, 99, 99, 99, 99]";
    assert_eq!(route(flawless, "T2", "edit"), "haiku/medium");
    for (figures, problem) in [("easy = [1, 2, 3, 4, 500]", "percentages"), ("work = [0, 1, 1, 1, 1]", "above 0")] {
        let error = Config::from_toml(&format!("[catalogue.models.claude-haiku-5-5.evidence]\n{figures}")).unwrap_err();
        assert!(error.message().contains(problem), "{error}");
    }
}

#[test]
fn a_cheaper_model_on_the_same_rung_is_chosen_where_the_host_may_use_it() {
    let id = |available: Value| {
        let request = json!({ "prompt": EDIT, "available": available });
        let mut session = WireSession::new(CHEAP_SONNET);
        let [routed, staged] = ["route", "optimize"].map(|op| session.call(op, request.clone())["model_id"].clone());
        assert_eq!(routed, staged);
        routed
    };
    assert_eq!(id(Value::Null), "acme-mid");
    assert_eq!(id(json!(["claude-sonnet-5-6", "acme-mid"])), "acme-mid");
    assert_eq!(id(json!(["claude-sonnet-5-6", "opus"])), "claude-sonnet-5-6");
    assert_eq!(WireSession::new(CHEAP_SONNET).call("spawn", json!({ "prompt": EDIT }))["model_id"], "acme-mid");
}

#[test]
fn the_usual_model_takes_over_from_a_rival_that_fails_or_is_too_small() {
    let mut session = WireSession::new(CHEAP_SONNET);
    session.route(EDIT);
    assert_eq!(session.used("acme-mid", 50_000)["model_id"], "acme-mid");
    let too_large = json!({ "prompt": EDIT, "context_tokens": 390_000, "available": ["sonnet"] });
    assert_eq!(session.clone().call("route", too_large)["model_id"], "claude-sonnet-5-6");
    let failure = json!({ "type": "failed", "model": "acme-mid", "status": 529, "at": 1000 });
    assert_eq!(session.observe(failure)["model_id"], "claude-sonnet-5-6");
}

#[test]
fn a_decision_lists_its_best_candidates_and_their_terms_add_up() {
    let answer = WireSession::new("").route(EDIT);
    let candidates = answer["candidates"].as_array().unwrap();
    assert_eq!((candidates.len(), route_of(&candidates[0])), (3, route_of(&answer)));
    let sum =
        |it: &Value| ["turn", "failure", "risk", "later"].map(|term| it[term].as_u64().unwrap()).iter().sum::<u64>();
    assert!(candidates.iter().all(|candidate| candidate["total"] == sum(candidate)));
    assert!(candidates.is_sorted_by_key(sum));
}

#[test]
fn one_sentence_says_what_decided() {
    let sentence = |session: &mut WireSession, prompt| {
        let answer = session.route(prompt);
        reason(&answer, answer["rule"].as_str().unwrap())["text"].as_str().unwrap().to_owned()
    };
    let mut long = WireSession::editing("");
    long.used("sonnet", 300_000);
    assert!(sentence(&mut long, FACT).starts_with("held on sonnet: a move to haiku would not pay for $"));
    for (prompt, expected) in [
        (FACT, "haiku is enough for a quick question, and sonnet would not pay for itself"),
        (
            "the api key must be forty characters long",
            "the work is 50% likely to be risky, which is worth opus in place of sonnet",
        ),
        ("rotate the api key", "critical risk (credentials) needs opus at high effort"),
    ] {
        assert_eq!(sentence(&mut WireSession::new(""), prompt), expected);
    }
}
