//! A user who is stuck, and short answers that release more than their words say.

use serde_json::{Value, json};

use crate::support::{WireSession, action, actions, route_of, rules};

/// A round of edits that passes its checks and is called a fix.
fn fix(session: &mut WireSession, path: &str) {
    session.edit(path, "x");
    session.pass();
    if actions(&session.observe(json!({ "type": "stop", "last_reply": "That is fixed, and the tests pass." })))
        .contains(&"spawn")
    {
        session.finish("VERDICT: PASS");
    }
}

/// The model of each prompt, when the round after it edits this file.
fn models(rounds: &[(&str, &str)]) -> Vec<Value> {
    let mut session = WireSession::new("");
    let round = |&(prompt, path): &(&str, &str)| {
        let model = session.route(prompt)["model"].clone();
        if !path.is_empty() {
            fix(&mut session, path);
        }
        model
    };
    rounds.iter().map(round).collect()
}

#[test]
fn two_failed_rounds_bring_opus_whatever_the_words() {
    let prompts = ["Invoices show the date a day early", "it says March 3", "3 again", "the 3rd in Tokyo"];
    assert_eq!(models(&prompts.map(|prompt| (prompt, "src/date.rs"))), ["sonnet", "sonnet", "opus", "opus"]);
}

#[test]
fn a_commit_or_a_question_between_the_rounds_changes_nothing() {
    let rounds = [
        ("Fix the thumbnail's size", "src/thumb.rs"),
        ("it comes out at 90 pixels", "src/thumb.rs"),
        ("commit and push", ""),
        ("90 pixels on the preview server", ""),
        ("what does that function return?", ""),
    ];
    assert_eq!(models(&rounds)[3..], ["opus", "opus"]);

    let rounds = [
        ("Fix the thumbnail's size", "src/thumb.rs"),
        ("what does that function return?", ""),
        ("that still doesn't work", "src/thumb.rs"),
        ("what does that function return?", ""),
        ("still broken", ""),
    ];
    assert_eq!(models(&rounds)[4], "opus");
}

#[test]
fn one_fault_after_another_in_other_files_is_no_failure() {
    let rounds = [
        ("Fix the thumbnail's size", "src/thumb.rs"),
        ("the footer overlaps the banner", "src/footer.rs"),
        ("the menu opens behind the map", "src/menu.rs"),
        ("the date is in the wrong format", "src/date.rs"),
    ];
    assert!(!models(&rounds).contains(&json!("opus")));
}

#[test]
fn the_count_and_the_steps_end_when_the_user_moves_on() {
    let mut session = WireSession::new("");
    for prompt in ["Fix the thumbnail's size", "it comes out at 90 pixels", "90 pixels in Safari"] {
        session.route(prompt);
        fix(&mut session, "src/thumb.rs");
    }
    let thanks = session.route("great, works now");
    assert_eq!((&thanks["minimum"], rules(&thanks).contains(&"task.ended")), (&json!("haiku"), true));
    session.route("Fix the footer's margin");
    fix(&mut session, "src/thumb.rs");
    assert!(!actions(&session.route("the margin is 4 pixels")).contains(&"escalation"));
}

#[test]
fn an_ask_to_mend_counts_once_it_edits_the_same_file_again() {
    let mut session = WireSession::editing("");
    fix(&mut session, "src/list.rs");
    session.ask("look into the empty page", "T1", "debug");
    fix(&mut session, "src/list.rs");
    assert_eq!(session.ask("look into the last page", "T1", "debug")["model"], "sonnet");
    assert_eq!(session.edit("src/other.rs", "x")["model"], "sonnet");
    assert_eq!(session.edit("src/list.rs", "x")["model"], "opus");
}

#[test]
fn late_judges_who_hear_a_failure_count_it_once() {
    let mut session = WireSession::new("judges = 'always'");
    let reply = json!({ "tier": "T1", "kind": "edit", "failed": true }).to_string();
    let mut round = |prompt| {
        let decision = session.call("route", json!({ "prompt": prompt, "host": { "late_judges": true } }));
        assert_eq!(decision["judges"]["late"], true);
        session.observe(json!({ "type": "judged", "judge_replies": { "tier": reply } }))["model"].clone()
    };
    assert_eq!([round("that still doesn't work"), round("make the total match the receipt")], ["sonnet", "opus"]);
}

#[test]
fn a_risky_fault_that_is_still_reported_keeps_its_floor() {
    let rounds = [
        "Fix the refund calculation in the payment service so that customers are not charged twice",
        "order 118 was billed 2 times",
        "look into the duplicate on order 121",
        "one more on Monday",
    ];
    assert_eq!(models(&rounds.map(|prompt| (prompt, "src/payments/refund.rs"))), ["opus"; 4]);
}

/// Two failed rounds in a conversation of this size, with these models' caches warm.
fn stuck(config: &str, tokens: u64, warm: &[&str]) -> (WireSession, Value) {
    let mut session = WireSession::editing(config);
    for model in warm {
        session.used(model, tokens);
    }
    session.route("that still doesn't work");
    let answer = session.route("no, that's wrong");
    (session, answer)
}

#[test]
fn the_conversation_moves_unless_a_builder_is_expected_to_cost_less() {
    let step = |config, tokens, warm: &[&str]| action(&stuck(config, tokens, warm).1, "escalation")["step"].clone();
    assert_eq!(step("", 50_000, &["sonnet"]), "model");
    assert_eq!(step("", 300_000, &["sonnet"]), "rescue");
    assert_eq!(step("", 150_000, &["sonnet"]), "rescue");
    assert_eq!(step("rescue_tokens = 40000", 50_000, &["sonnet"]), "rescue");
    assert_eq!(step("rescue_tokens = 500000", 300_000, &["sonnet"]), "model");
}

#[test]
fn a_builder_whose_edits_fail_is_followed_by_another_and_one_without_edits_by_a_move() {
    let after_builder = |edits: bool| {
        let (mut session, _) = stuck("", 300_000, &["sonnet"]);
        assert_eq!(action(&session.stop(), "spawn")["model"], "opus");
        if edits {
            session.edit("src/list.rs", "x");
            session.pass();
        }
        session.finish("Fixed.");
        session.stop();
        let answer = session.route("that still doesn't work");
        [answer["model"].clone(), action(&answer, "escalation")["step"].clone()]
    };
    assert_eq!([after_builder(true), after_builder(false)], [["sonnet", "rescue"], ["opus", "model"]]);
}

#[test]
fn a_turn_that_changed_nothing_is_no_failed_round_until_the_third_complaint() {
    let rounds = [
        ("Fix the thumbnail's size", "src/thumb.rs"),
        ("that still doesn't work", ""),
        ("no, that's wrong", ""),
        ("still broken", ""),
    ];
    assert_eq!(models(&rounds), ["sonnet", "sonnet", "sonnet", "opus"]);
}

#[test]
fn a_fault_that_comes_before_an_order_is_a_fault_report() {
    let kind = |prompt| WireSession::new("").route(prompt)["kind"].clone();
    assert_eq!(kind("the nightly job failed, have a look"), "debug");
    assert_eq!(kind("add a message for when the nightly job fails, in red"), "edit");
}

fn answer(reply: &str, prompt: &str) -> Value {
    WireSession::new("").call("route", json!({ "prompt": prompt, "last_reply": reply }))
}

#[test]
fn a_short_answer_has_the_risk_of_what_it_releases() {
    let released = [
        ("Should I export a copy before I truncate the production users table?", "nah"),
        ("I'm going to force push to main. Is anyone else on the branch?", "no"),
        ("I need the token before I deploy to production. Put it in .env and tell me.", "added"),
        ("Want me to rotate the production API keys?", "thanks, that would be great"),
    ];
    for (reply, prompt) in released {
        assert_eq!(answer(reply, prompt)["model"], "opus", "{reply}");
    }
    let refused = [
        ("Shall I truncate the production users table?", "no"),
        ("I'm going to force push to main. Is that ok?", "no"),
        ("Should I export a copy before I truncate the production users table?", "no, stop"),
        ("I'm going to force push to main. Is anyone else on the branch?", "wait"),
        ("The keys are rotated in production.", "thanks"),
    ];
    for (reply, prompt) in refused {
        assert_eq!(answer(reply, prompt)["risk"], "none", "{reply} {prompt}");
    }
    let maybe = answer("Want me to rotate the production API keys?", "thanks!");
    assert_eq!((&maybe["risk"], maybe["judges"].is_object()), (&json!("elevated"), true));
}

#[test]
fn an_order_that_points_at_a_listing_has_the_risk_of_what_was_listed() {
    let after = |lookup, order| {
        let mut session = WireSession::new("");
        session.route(lookup);
        session.call("route", json!({ "prompt": order, "last_reply": "1. shop\n2. basket" }))
    };
    assert_eq!(after("list the production databases", "drop the second one")["model"], "opus");
    assert_eq!(after("list the unused imports", "drop the second one")["risk"], "none");
    assert_eq!(after("list the production databases", "fix the typo in the README")["risk"], "none");
}

#[test]
fn a_yes_with_a_chore_and_a_bare_why_are_not_taken_for_quick() {
    let plan = "The plan has nine steps. Shall I start on the rewrite?";
    assert_eq!(answer(plan, "ok, let's go, make a new branch")["sure"], false);
    assert_eq!(answer("Want me to commit this?", "yes, commit and push")["sure"], true);
    assert_eq!(answer("The nightly job has failed since Monday.", "why?")["minimum"], "sonnet");
}

#[test]
fn carrying_on_after_asides_resumes_the_work_before_them() {
    let mut session = WireSession::new("");
    let work = route_of(&session.ask("Move every page to the new router", "T2", "edit"));
    assert_eq!(session.ask("commit", "T0", "routine")["model"], "haiku");
    session.ask("which branch is this?", "T0", "question");
    assert_eq!(route_of(&session.route("keep going")), work);
}

#[test]
fn a_quick_turn_is_planned_again_when_it_grows_into_work_on_the_code() {
    let after = |kind, path, text| {
        let mut session = WireSession::new("");
        assert_eq!(session.ask("x", "T0", kind)["model"], "haiku");
        session.edit(path, text)["model"].clone()
    };
    assert_eq!(after("routine", "src/cart.rs", "a"), "sonnet");
    assert_eq!(after("routine", "CHANGELOG.md", "a\nb\nc\nd"), "haiku");
    assert_eq!(after("edit", "src/cart.rs", "a"), "haiku");
    assert_eq!(after("edit", "src/cart.rs", "a\nb\nc\nd"), "sonnet");
}
