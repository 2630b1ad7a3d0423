//! Routing a whole conversation, with no state.

use serde_json::{Value, json};

use crate::conversations::{QUICK, RISKY, assistant, calls, openai_calls, result, round, route, text, user};
use crate::support::{WireSession, route_of, rules};

#[test]
fn a_floor_and_an_offer_come_from_earlier_turns() {
    assert_eq!(route(&[user(QUICK)])["model"], "haiku");
    assert_eq!(route(&[user(RISKY), assistant("Done."), user(QUICK)])["model"], "opus");
    let offer = assistant(json!([text("Shall I drop the users table in production?")]));
    assert_eq!(route(&[user(QUICK), offer, user("yes")])["risk"], "critical");
}

#[test]
fn a_floor_outlasts_any_number_of_prompts_that_carry_on() {
    let mut messages = vec![user(RISKY)];
    for _ in 0..200 {
        messages.extend([assistant("Working."), user("continue")]);
    }
    assert_eq!(route(&messages)["model"], "opus");
}

#[test]
fn the_route_stays_through_a_tool_loop_of_either_shape() {
    let output = format!("{RISKY}\n").repeat(20_000);
    let edit = json!({ "file_path": "notes.md", "new_string": "password" });
    let reminder = text("<system-reminder>deploy to production</system-reminder>");
    let anthropic = [calls("Edit", &edit), user(json!([result(&output), reminder, text("design it all anew")]))];
    let openai = [openai_calls("Edit", &edit), json!({ "role": "tool", "content": output })];
    let start = [json!({ "role": "system", "content": RISKY }), user(QUICK)];
    for round in [anthropic, openai] {
        assert_eq!(route(&[&start[..], &round, &round].concat())["reasons"], route(&start)["reasons"]);
    }
}

#[test]
fn a_person_can_still_raise_the_route_beside_a_tools_result() {
    let after = |blocks: Value| route(&[user(QUICK), calls("Read", &json!({})), user(blocks)]);
    assert_eq!(route_of(&after(json!([result(""), text(RISKY)]))), "opus/high");
    let stopped = text("[Request interrupted by user for tool use]");
    let edit = text("Add a --limit option to the list command and cover it with a test");
    assert_eq!(after(json!([result(""), stopped, edit]))["model"], "sonnet");
}

#[test]
fn an_earlier_edit_of_a_sensitive_file_sets_a_floor_under_any_tools_name() {
    let config = "risk.critical_paths = ['ledger/**']\n[tools.put]\nlike = 'Edit'\nfields.file_path = 'path'";
    let risk_after = |call: Value| {
        let done = json!({ "role": "tool", "content": "ok" });
        let messages = [user("tidy this"), call, done, assistant("Done."), user("and the rest of it")];
        WireSession::new(config).call("route", json!({ "messages": messages }))["risk"].clone()
    };
    assert_eq!(risk_after(calls("Edit", &json!({ "file_path": "ledger/a.py" }))), "critical");
    assert_eq!(risk_after(openai_calls("put", &json!({ "path": "ledger/a.py" }))), "critical");
    assert_eq!(risk_after(calls("Read", &json!({ "file_path": "ledger/a.py" }))), "none");
}

#[test]
fn a_commit_ends_a_floor_only_if_its_own_result_shows_that_it_was_made() {
    let risk_after = |results: Value| {
        let call =
            |id, command| json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
        let edit = calls("Edit", &json!({ "file_path": "db/migrations/1.sql", "new_string": "DROP TABLE users;" }));
        let both = assistant(json!([call("a", "git commit -am drop"), call("b", "ls gone")]));
        route(&[user(RISKY), edit, user(json!([result("ok")])), both, user(results), assistant("Done."), user(QUICK)])
            ["risk"]
            .clone()
    };
    let of =
        |id, failed| json!({ "type": "tool_result", "tool_use_id": id, "content": [text("")], "is_error": failed });
    assert_eq!(risk_after(json!([of("b", true), of("a", false)])), "none");
    assert_eq!(risk_after(json!([of("b", false), of("a", true)])), "critical");
    assert_eq!(risk_after(json!([of("b", false)])), "critical");
}

#[test]
fn end_users_pick_no_model_unless_the_request_and_the_configuration_allow_it() {
    for prompt in [format!("am:fable am:max {QUICK}"), format!("use opus for this: {QUICK}")] {
        let is_pinned = |config, commands: bool| {
            let answer =
                WireSession::new(config).call("route", json!({ "messages": [user(&*prompt)], "commands": commands }));
            rules(&answer).contains(&"authority.command")
        };
        assert_eq!(
            [is_pinned("", false), is_pinned("", true), is_pinned("commands = false", true)],
            [false, true, false]
        );
        assert_ne!(route(&[user(&*prompt)])["model"], "opus");
    }
}

#[test]
fn a_large_conversation_holds_the_model_that_has_it_cached() {
    let edit = user("Add a --limit option to the list command and cover it with a test");
    let after = |bytes: usize| {
        let [call, result] = round("Read", &json!({}), &"x ".repeat(bytes / 2));
        route(&[edit.clone(), call, result, assistant("Done."), user(QUICK)])
    };
    assert_eq!((&after(100)["model"], &after(1_200_000)["model"]), (&json!("haiku"), &json!("sonnet")));
    assert_eq!(after(1_200_000)["held"], true);
}

#[test]
fn a_tool_loop_leaves_a_model_whose_window_it_fills() {
    let messages = [user(QUICK), calls("Read", &json!({})), user(json!([result(&"x ".repeat(400_000))]))];
    let mut small = WireSession::new("catalogue.haiku = 'claude-haiku-4-5'");
    assert_eq!(small.call("route", json!({ "messages": messages }))["model"], "sonnet");
}

#[test]
fn a_tool_loop_stays_on_a_model_whose_id_has_the_large_window() {
    let messages = [user(QUICK), calls("Read", &json!({})), user(json!([result(&"x ".repeat(400_000))]))];
    let model = |id| {
        let request = json!({ "messages": messages, "session_model": id, "available": ["sonnet", "opus"] });
        WireSession::new("").call("route", request)["model"].clone()
    };
    assert_eq!([model("claude-sonnet-4-6"), model("claude-sonnet-4-6[1m]")], ["opus", "sonnet"]);
}

#[test]
fn an_image_is_an_attachment_and_its_encoding_has_no_size() {
    let data = "A".repeat(5_000_000);
    let images = [
        json!({ "type": "image", "source": { "type": "base64", "data": data } }),
        json!({ "type": "image_url", "image_url": { "url": data } }),
    ];
    let expected = WireSession::new("").call("route", json!({ "prompt": "fix this", "attachments": 1 }));
    for image in images {
        assert_eq!(route(&[user(json!([image, text("fix this")]))])["reasons"], expected["reasons"]);
    }
}

#[test]
fn a_summary_does_not_hide_the_prompt_after_it() {
    let summary = text("This session is being continued from a previous conversation. All went well.");
    assert_eq!(route(&[user(json!([summary, text(RISKY)]))])["model"], "opus");
}

#[test]
fn a_malformed_conversation_is_refused_with_the_place_and_the_cause() {
    let cases = [
        (json!("hi"), "messages: expected a list, found a string"),
        (json!([]), "messages: expected at least one message with the role `user`"),
        (json!([user("a"), 7]), "messages[1]: expected an object, found `7`"),
        (json!([{ "content": "a" }]), "messages[0].role: expected a string, found nothing"),
        (json!([{ "role": "usr", "content": "a" }]), "messages[0].role: unknown value \"usr\""),
        (json!([{ "role": "user" }]), "messages[0].content: expected a string or a list of blocks"),
        (json!([user(json!([text("a"), { "type": "text" }]))]), "messages[0].content[1].text: expected a string"),
        (
            json!([user("a"), { "role": "assistant", "tool_calls": [{ "function": {} }] }]),
            "messages[1].tool_calls[0].function.name",
        ),
    ];
    for (messages, start) in cases {
        let error = WireSession::new("").try_call("route", json!({ "messages": messages }))["error"].take();
        assert!(error["code"] == "invalid_request" && error["message"].as_str().unwrap().starts_with(start), "{error}");
    }
    let both = WireSession::new("").try_call("route", json!({ "messages": [user("a")], "prompt": "a" }));
    assert_eq!(both["error"]["message"], "give `prompt` or `messages`, not both");
}
