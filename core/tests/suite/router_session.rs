//! The session object, and the responses that it records.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde_json::{Value, json};
use tierwise::event::{Pin, Stop, TaskStatus, ToolUse};
use tierwise::judge::JudgeReplies;
use tierwise::{Action, Config, Effort, Event, Router, Rung};

const EDIT: &str = "Add a --limit option to the list command and cover it with a test";

/// Both responses offer to drop a production table, and have 300,000 tokens cached on Sonnet.
fn anthropic() -> Value {
    serde_json::from_str(include_str!("../fixtures/responses/anthropic.json")).unwrap()
}

fn openai() -> Value {
    serde_json::from_str(include_str!("../fixtures/responses/openai.json")).unwrap()
}

fn with(mut response: Value, pointer: &str, value: Value) -> Value {
    *response.pointer_mut(pointer).unwrap() = value;
    response
}

fn large() -> JudgeReplies {
    JudgeReplies::new(None, Some(r#"{"tier": "T4", "kind": "design"}"#.to_owned()))
}

fn tool(name: &str, input: serde_json::Value) -> ToolUse {
    ToolUse { tool: name.to_owned(), input, ..ToolUse::default() }
}

#[test]
fn a_response_of_either_shape_leaves_its_reply_and_its_cache() {
    let router = Router::default();
    let states = [anthropic(), openai()].map(|response| {
        let mut session = router.session();
        session.route(EDIT);
        session.record(&response).unwrap().state
    });
    assert_eq!(states[0], states[1]);
    let next = |prompt| router.session().with_state(states[0].clone()).route(prompt);
    assert_eq!(next("yes").model, Some(Rung::Opus));
    assert!(next("What does HTTP status 409 mean?").held);
}

#[test]
fn only_a_response_that_ends_the_turn_meets_the_gate() {
    let router = Router::default();
    let mut session = router.session();
    session.route(EDIT);
    session.observe(Event::Tool(tool("Edit", json!({ "file_path": "src/list.rs", "new_string": "x" }))));
    let call = with(anthropic(), "/content/1", json!({ "type": "tool_use", "name": "Read", "input": {} }));
    assert_eq!(session.record(&call).unwrap().actions, []);
    let done = with(openai(), "/choices/0/message/content", json!("Done."));
    assert!(matches!(session.record(&done).unwrap().actions[..], [Action::SendBack { .. }, ..]));
}

#[test]
fn a_whole_turn_is_told_through_typed_events() {
    let router = Router::default();
    let mut session = router.session();
    session.observe(Event::Pin(Pin { effort: Some(Effort::Max), ..Pin::default() }));
    assert_eq!(session.route(EDIT).effort, Some(Effort::Max));
    let edited = session.observe(Event::Tool(tool("Bash", json!({ "command": "sed -i s/10/20/ src/list.rs" }))));
    assert_eq!(edited.status, TaskStatus::Unverified);
    session.observe(Event::Stop(Stop {
        last_reply: Some("Shall I drop the users table in production?".to_owned()),
        ..Stop::default()
    }));
    assert_eq!(session.route("yes").model, Some(Rung::Opus));
}

#[test]
fn a_malformed_response_is_refused_with_the_place_and_the_cause() {
    let negative = with(anthropic(), "/usage/output_tokens", json!(-1));
    let chunk = with(openai(), "/choices/0", json!({ "delta": {} }));
    let cases = [
        (json!([]), "response: expected an object, found a list"),
        (json!({ "type": "error", "error": {} }), "response: this is an error from the API, and has no usage"),
        (json!({ "model": "opus" }), "response.usage: expected an object, found nothing"),
        (negative, "response.usage.output_tokens: expected a count, found `-1`"),
        (with(anthropic(), "/content/1/text", json!(1)), "response.content[1].text: expected a string, found `1`"),
        (chunk, "response.choices[0].message: expected an object, found nothing"),
    ];
    let router = Router::default();
    let mut session = router.session();
    for (response, message) in cases {
        assert_eq!(session.record(&response).unwrap_err().message(), message);
    }
    assert_eq!(session.state(), router.session().state());
}

#[test]
fn the_judges_round_trip_counts_as_one_prompt_sync_or_async() {
    let router = Router::new(Config::from_toml("judges = 'always'").unwrap()).unwrap();
    let mut request = tierwise::RouteRequest::new(EDIT);
    request.judge_replies = Some(large());
    request.host = Some(tierwise::Abilities { direct: true, ..tierwise::Abilities::default() });
    let expected = router.route(request);
    assert_eq!(expected.model, Some(Rung::Opus));

    assert_eq!(router.session().route_with_judges(EDIT, |_| large()), expected);
    let mut session = router.session();
    let future = pin!(session.route_with_judges_async(EDIT, |_| async { large() }));
    assert_eq!(future.poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(expected));

    let alone = router.session().route(EDIT);
    assert_eq!((alone.model, alone.judges), (Some(Rung::Sonnet), None));
}
