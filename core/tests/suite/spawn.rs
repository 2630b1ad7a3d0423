//! Delegation directives, gaps and the routing of subagents.

use crate::support::{WireSession, action, actions, route_of};
use serde_json::{Value, json};
use tierwise::internal::read_agent;

const SEARCH: &str = "search the codebase for all authentication patterns";

fn with_agents(config: &str) -> WireSession {
    let files = [
        "name: lead\ndescription: Leads a release.\nmodel: opus",
        "name: runner\ndescription: Runs long jobs.\nmodel: sonnet\neffort: low",
        "name: summariser\ndescription: Summarises logs.\nmodel: haiku\ndisallowedTools: Agent",
        "name: heir\ndescription: Takes after its parent.\nmodel: inherit",
        "name: auth-pattern-finder\ndescription: Use to search the codebase for authentication patterns.",
    ];
    let agents = files.iter().filter_map(|file| read_agent(&format!("---\n{file}\n---\n")).agent).collect();
    let session = WireSession::new(config);
    WireSession { router: session.router.with_agents(agents), ..session }
}

fn spawn(fields: Value) -> Value {
    with_agents("").call("spawn", fields)
}

#[test]
fn a_chain_keeps_the_models_that_its_files_name() {
    let chain = [("lead", None), ("runner", Some("lead")), ("summariser", Some("runner"))];
    let models = [0, 1, 2].map(|depth| {
        let (agent, parent) = chain[depth];
        let brief = "rotate the signing keys";
        spawn(json!({ "prompt": brief, "agent": agent, "parent": parent, "depth": depth, "model": "haiku" }))["model"]
            .clone()
    });
    assert_eq!(models, ["opus", "sonnet", "haiku"]);
    assert_eq!(spawn(json!({ "prompt": "rotate the signing keys", "agent": "runner" }))["effort"], "low");
}

#[test]
fn a_call_may_raise_what_the_file_says() {
    let raised = spawn(json!({ "prompt": "hello", "agent": "runner", "model": "opus", "effort": "max" }));
    assert_eq!([&raised["model"], &raised["effort"]], ["opus", "max"]);
}

#[test]
fn the_users_model_for_subagents_stands_where_no_file_names_one() {
    let model = |agent| {
        let call = json!({ "prompt": "rotate the signing keys", "agent": agent, "user_model": "claude-haiku-4-5" });
        spawn(call)["model_id"].clone()
    };
    assert_eq!([model("general-purpose"), model("lead")], ["claude-haiku-4-5", "claude-opus-5-6"]);
}

#[test]
fn inherit_follows_the_parents_route_and_has_a_floor() {
    assert_eq!(spawn(json!({ "prompt": "hello", "agent": "heir" }))["model"], Value::Null);
    let mut session = with_agents("");
    session.call("route", json!({ "prompt": "am:sonnet hello", "session_model": "opus" }));
    let mut model = |prompt, parent: Option<&str>| {
        session.call("spawn", json!({ "prompt": prompt, "agent": "heir", "parent_model": parent }))["model"].clone()
    };
    let models = [model("hello", None), model("hello", Some("haiku")), model("rotate the signing keys", None)];
    assert_eq!(models, ["sonnet", "haiku", "opus"]);
}

#[test]
fn the_model_of_the_agent_that_a_session_runs_as_is_a_pin() {
    let model = |agent| {
        let request = json!({ "prompt": "hello", "session_model": "opus", "setup": { "agent": agent } });
        with_agents("").call("route", request)["model"].clone()
    };
    assert_eq!([model("lead"), model("heir"), model("auth-pattern-finder")], ["opus", "haiku", "haiku"]);
}

#[test]
fn floors_lift_a_model_that_another_model_chose() {
    let model = |prompt, agent| spawn(json!({ "prompt": prompt, "agent": agent, "model": "haiku" }))["model"].clone();
    assert_eq!(model("List the files in src", "general-purpose"), "haiku");
    assert_ne!(model("Do a security review of the login handler", "general-purpose"), "haiku");
    assert_ne!(model("Look at this diff", "kit:security-reviewer"), "haiku");
}

#[test]
fn a_bland_brief_does_not_take_a_risky_tasks_edits_to_a_weak_model() {
    let mut session = with_agents("");
    session.route("Write the migration that splits the orders table");
    let mut model = |prompt| session.call("spawn", json!({ "prompt": prompt, "model": "haiku" }))["model"].clone();
    assert_eq!(
        [model("Update src/orders.rs to use the new struct"), model("Where is Order defined?")],
        ["opus", "haiku"]
    );
}

#[test]
fn nesting_stops_at_the_limit() {
    let denied =
        |config, depth| with_agents(config).call("spawn", json!({ "prompt": "x", "depth": depth }))["denied"].clone();
    assert_eq!(
        [denied("", 2), denied("", 3), denied("max_depth = 5", 4), denied("max_depth = 5", 5)],
        [false, true, false, true]
    );
    assert_eq!(spawn(json!({ "prompt": "x", "parent": "summariser" }))["denied"], true);
}

#[test]
fn depth_is_followed_for_a_host_that_does_not_know_it() {
    let (mut session, mut parent) = (with_agents(""), Value::Null);
    let denials = ["a", "b", "c", "d"].map(|id| {
        let answer = session.call("spawn", json!({ "prompt": "x", "agent": "lead", "parent_id": parent }));
        session.observe(json!({ "type": "agent_started", "id": id, "agent": "lead" }));
        parent = id.into();
        answer["denied"].clone()
    });
    assert_eq!(denials, [false, false, false, true]);
}

fn told_to_delegate() -> (WireSession, Value) {
    let mut session = with_agents("preset = 'careful'");
    let answer = session.ask(SEARCH, "T2", "search");
    (session, answer)
}

#[test]
fn a_delegating_decision_names_the_agent_and_its_model() {
    let (_, answer) = told_to_delegate();
    assert_eq!([&answer["delegation"]["agent"], &answer["delegation"]["model"]], ["auth-pattern-finder", "sonnet"]);
    assert!(answer["directive"].as_str().unwrap().contains(r#""auth-pattern-finder" and model "sonnet""#));
}

#[test]
fn a_directive_does_not_override_the_users_model_for_subagents() {
    let (mut session, _) = told_to_delegate();
    let call = json!({ "prompt": SEARCH, "model": "sonnet", "user_model": "haiku" });
    assert_eq!(session.call("spawn", call)["model"], "haiku");
}

#[test]
fn no_directive_goes_to_a_cheaper_main_agent_or_over_the_users_own_choice() {
    assert_eq!(with_agents("").route(&format!("am:haiku {SEARCH}")).get("directive"), None);
    let named = with_agents("").route(&format!("am:opus {SEARCH}. Use the runner agent."));
    assert_eq!((&named["delegation"]["agent"], named.get("directive")), (&json!("runner"), None));
}

#[test]
fn a_turn_that_ignores_the_directive_is_one_gap() {
    let (mut session, _) = told_to_delegate();
    for tokens in [500_000, 502_000, 504_000, 506_000] {
        session.used("sonnet", tokens);
    }
    let answer = session.stop();
    // Three requests of $0.0552, $0.0554 and $0.0556, against $0.0425, $0.0115, $0.0117 and $0.0119 in a subagent.
    assert_eq!(action(&answer, "gap")["missed"], 88_600);
    assert!(actions(&session.stop()).is_empty());

    let (mut session, _) = told_to_delegate();
    session.call("spawn", json!({ "prompt": SEARCH }));
    assert!(actions(&session.stop()).is_empty());
}

#[test]
fn a_fork_keeps_its_parents_route_whatever_its_brief() {
    let mut session = WireSession::editing("");
    let fork = json!({ "prompt": "rotate the signing keys", "fork": true });
    assert_eq!(route_of(&session.call("spawn", fork.clone())), "sonnet/high");

    let mut named = fork;
    named["parent_model"] = "claude-opus-5-6[1m]".into();
    named["parent_effort"] = "max".into();
    let decision = session.call("spawn", named);
    assert_eq!((route_of(&decision), &decision["model_id"]), ("opus/max".to_owned(), &json!("claude-opus-5-6[1m]")));
}

#[test]
fn only_a_model_that_tierwise_chose_falls_back_to_the_users_own() {
    let spawned = |agent, model| {
        let decision = spawn(json!({ "prompt": "tidy up", "agent": agent, "model": model, "session_model": "opus" }));
        json!([decision["model"], decision["pinned"], decision["fallback_id"]])
    };
    assert_eq!(spawned("general-purpose", "haiku"), json!(["haiku", false, "opus"]));
    assert_eq!(spawned("general-purpose", "opus"), json!(["opus", false, null]));
    assert_eq!(spawned("summariser", "haiku"), json!(["haiku", true, null]));
}
