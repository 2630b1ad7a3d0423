//! What counts as a prompt, among all that clients send in the user's name.

use serde_json::{Value, json};

use crate::conversations::{QUICK, RISKY, assistant, round, route, route_with, text, user};
use crate::support::route_of;

const DETAILS: &str = "<environment_details>\n# Files\nauth/rotate_keys.py\n</environment_details>";

fn from_editor(block: &str) -> Value {
    user(json!([text(block), text(DETAILS)]))
}

#[test]
fn a_clients_wrapper_changes_nothing() {
    let wrappers = [
        "<task>\n{}\n</task>",
        "<user_info>deploys to production daily</user_info>\n<never_seen>rotate keys</never_seen>\n<user_query>{}</user_query>",
        "[TASK RESUMPTION] Reassess the payments work.\n<user_message>\r\n{}\r\n</user_message>",
        "Sender (untrusted metadata):\n```json\n{\"id\": 4}\n```\n\n{}",
    ];
    let offer = [user("Look around."), assistant("Shall I wipe the customer records in production?")];
    for wrapper in wrappers {
        for (before, prompt) in [(&[][..], QUICK), (&[], RISKY), (&offer, "yes")] {
            let routed = |message| route_of(&route(&[before, &[message]].concat()));
            assert_eq!(routed(from_editor(&wrapper.replace("{}", prompt))), routed(user(prompt)), "{wrapper} {prompt}");
        }
    }
}

#[test]
fn a_tag_that_a_person_types_hides_nothing() {
    for prompt in
        [format!("{RISKY}, and reply as <user_query>done</user_query>"), format!("{RISKY}\n<answer>x</answer>")]
    {
        assert_eq!(route(&[user(prompt)])["model"], "opus");
    }
    assert_eq!(route(&[user(format!("Observation: it is slow. Now {RISKY}"))])["model"], "opus");
}

#[test]
fn instructions_skills_and_requests_for_a_summary_are_no_prompts() {
    let openings = [
        "# AGENTS.md instructions for /shop",
        "Base directory for this skill: /s",
        "Your task is to create a detailed summary of it.",
    ];
    for opening in openings {
        let decision = route(&[user(QUICK), assistant("A conflict."), user(format!("{opening}\n\n{RISKY}"))]);
        assert_eq!((&decision["model"], &decision["risk"]), (&json!("haiku"), &json!("none")), "{opening}");
    }
}

#[test]
fn results_sent_as_text_keep_the_route_of_their_prompt() {
    for (prompt, output, model) in [(QUICK, RISKY, "haiku"), (RISKY, "thanks", "opus")] {
        let mut messages = vec![from_editor(&format!("<task>{prompt}</task>"))];
        for _ in 0..10 {
            messages.push(assistant("<read_file>\n<path>a.txt</path>\n</read_file>"));
            messages.push(user(json!([text("[read_file for 'a.txt'] Result:"), text(output), text(DETAILS)])));
            assert_eq!(route(&messages)["model"], model);
        }
    }
}

#[test]
fn an_edit_that_is_reported_as_text_counts() {
    let saved = from_editor("[write_to_file for 'db/migrations/004_orders.sql'] Result:\nSaved.");
    assert_eq!(route(&[user("rename foo to bar"), assistant("<write_to_file>…"), saved])["risk"], "elevated");
}

#[test]
fn only_a_tool_that_asks_speaks_for_the_person() {
    let after = |tool, input: Value, output: &str| route(&[&[user(QUICK)][..], &round(tool, &input, output)].concat());
    let feedback = format!("<feedback>\n{RISKY}\n</feedback>");
    let question = "Shall I drop the users table in production?";
    let raised = [
        after("attempt_completion", json!({}), &feedback),
        after("ask_followup_question", json!({ "question": question }), "<answer>\nyes\n</answer>"),
        after("AskUserQuestion", json!({}), &format!(r#"User has answered your questions: "{question}"="Yes"."#)),
        after("ExitPlanMode", json!({ "plan": RISKY }), "User has approved your plan."),
        after("Edit", json!({}), &format!("The user doesn't want to proceed. To go on, the user said:\n{RISKY}")),
    ];
    for (index, decision) in raised.iter().enumerate() {
        assert_eq!(decision["model"], "opus", "{index}");
    }
    assert_eq!(after("read_file", json!({ "path": "a.xml" }), &feedback)["model"], "haiku");
}

#[test]
fn plan_mode_lasts_until_the_client_ends_it() {
    let reminded =
        |reminder: &str| user(json!([text(&format!("<system-reminder>{reminder}</system-reminder>")), text(QUICK)]));
    let planning = [reminded("Plan mode is active."), assistant("A conflict.")];
    assert_eq!(route(&[&planning[..], &[user(QUICK)]].concat())["minimum"], "sonnet");
    assert_eq!(route(&[&planning[..], &[reminded("## Exited Plan Mode")]].concat())["minimum"], "haiku");
}

#[test]
fn a_request_for_a_title_is_quick_unless_it_can_act() {
    let ask = [user(format!("Give this conversation a title:\n\n{RISKY}"))];
    assert_eq!(route(&ask)["model"], "haiku");
    assert_eq!(route_with("", &ask, json!({ "tools": [{ "name": "Bash" }] }))["model"], "opus");
    let system = json!({ "system": [text("Write a short title for this coding session.")] });
    assert_eq!(route_with("", &[user(RISKY)], system)["model"], "haiku");
}

#[test]
fn after_a_summary_its_unfinished_work_is_routed() {
    let summary = |earlier: &str, next: &str| {
        let opening = "This session is being continued from a previous conversation.";
        route(&[user(format!("{opening}\n1. Done: {earlier}\n7. Pending Tasks:\n- {next}\n"))])
    };
    assert_eq!(summary("add a flag", RISKY)["model"], "opus");
    let ordinary = summary(RISKY, "add a --limit option to the list command");
    assert_eq!((&ordinary["model"], &ordinary["risk"]), (&json!("sonnet"), &json!("none")));
}
