//! A loop of one's own, on a session that is given its messages.

use serde_json::{Value, json};
use tierwise::guard::Ruling;
use tierwise::{Action, Decision, Effort, GuardRequest, Messages, Router, RouterSession, Rung};

use crate::conversations::{QUICK, RISKY, assistant, round, text, user};

fn next(session: &mut RouterSession<'_>, messages: &[Value]) -> Decision {
    session.route_messages(Messages::try_from(json!(messages)).unwrap())
}

fn response(model: &str, cached: u64) -> Value {
    let usage = json!({ "input_tokens": 9, "cache_read_input_tokens": cached, "output_tokens": 9 });
    json!({ "model": model, "content": [text("Done.")], "usage": usage })
}

#[test]
fn a_session_routes_each_request_as_a_gateway_does() {
    let edit = json!({ "file_path": "db/migrations/004.sql", "new_string": "DROP TABLE orders;" });
    let [call, result] = round("Edit", &edit, "ok");
    let done = assistant("Done.");
    let all = [
        user(QUICK),
        done.clone(),
        user("rename foo to bar"),
        call,
        result,
        done.clone(),
        user("still wrong"),
        done,
        user(QUICK),
    ];
    let router = Router::default();
    let mut session = router.session();
    for end in (1..=all.len()).step_by(2) {
        let alone = router.route_messages(Messages::try_from(json!(all[..end])).unwrap());
        for _retry in 0..3 {
            assert_eq!(next(&mut session, &all[..end]).recommended, alone.recommended, "{end}");
        }
    }
}

#[test]
fn real_usage_takes_the_place_of_the_estimate() {
    let router = Router::default();
    let messages = [user("Add a --limit option to the list command"), assistant("Done."), user(QUICK)];
    let after = |cached| {
        let mut session = router.session();
        next(&mut session, &messages[..1]);
        session.record(&response("claude-sonnet-5-6", cached)).unwrap();
        next(&mut session, &messages).model
    };
    assert_eq!((after(0), after(300_000)), (Some(Rung::Haiku), Some(Rung::Sonnet)));
}

#[test]
fn a_shortened_history_keeps_its_floor_and_a_rewritten_one_is_read_again() {
    let router = Router::default();
    let then = |later: &[Value]| {
        let mut session = router.session();
        next(&mut session, &[user(QUICK), assistant("A conflict."), user(RISKY)]);
        next(&mut session, later).model
    };
    assert_eq!(then(&[user("go on"), assistant("Half done."), user("continue")]), Some(Rung::Opus));
    assert_eq!(then(&[user(QUICK), assistant("A conflict."), user("thanks")]), Some(Rung::Haiku));
}

#[test]
fn a_failed_model_is_replaced_until_none_is_left_but_not_for_a_bad_request() {
    let router = Router::default();
    let mut session = router.session();
    next(&mut session, &[user(QUICK)]);
    assert!(session.fall_back(Some(400)).is_none());
    let models: Vec<_> = std::iter::from_fn(|| session.fall_back(Some(529))).take(9).map(|it| it.model).collect();
    assert_eq!(models, [Some(Rung::Sonnet), Some(Rung::Opus), None]);
}

#[test]
fn the_guard_names_the_effort_and_a_send_back_is_no_prompt() {
    let router = Router::default();
    let mut session = router.session();
    let mut messages = vec![user("rename foo to bar")];
    next(&mut session, &messages);
    let denied = session.guard(GuardRequest::command("git push --force origin main"));
    assert_eq!((denied.verdict, denied.model, denied.effort), (Ruling::Deny, Some(Rung::Opus), Some(Effort::High)));

    messages.extend(round("Edit", &json!({ "file_path": "src/a.py", "new_string": "bar" }), "ok"));
    next(&mut session, &messages);
    let actions = session.record(&response("claude-opus-5-6", 0)).unwrap().actions;
    let Some(Action::SendBack { message }) = actions.first() else { panic!("{actions:?}") };
    messages.extend([assistant("Done."), user(&**message)]);
    let again = next(&mut session, &messages);
    assert!(again.unchanged && again.model == Some(Rung::Opus));
}
