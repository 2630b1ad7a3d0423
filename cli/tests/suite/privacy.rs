//! What was said stays off the disk, and what is written is its owner's alone.

use std::fs;

use serde_json::{Value, json};

use crate::storage::{ask, failing_task, observe};
use crate::support::Home;

/// No pattern tells these passwords from other words.
const SAID: [(&str, &str); 7] = [
    ("log in with admin@shop.example / Tr0ub4dor and fix the basket", "tr0ub4dor"),
    ("fix the basket, pw Hx7kQ2mz", "hx7kq2mz"),
    ("das Passwort ist Sonnenblume, bitte den Warenkorb reparieren", "sonnenblume"),
    ("rotate the zanzibar keys in production", "zanzibar"),
    ("use 48151623 to get in, then drop the users table", "48151623"),
    ("パスワードはたぬきねこです。カートを直して", "たぬきねこ"),
    ("open https://shop.example/reset/quokka and fix the login", "quokka"),
];

fn all_that_is_stored(home: &Home) -> String {
    home.files("data").iter().map(|file| fs::read_to_string(file).unwrap().to_lowercase()).collect()
}

#[test]
fn no_password_reaches_a_session_a_lesson_or_the_log() {
    for (prompt, password) in SAID {
        let home = Home::new();
        let test = json!({ "command": format!("pytest --login {password} -k {password}") });
        let test = observe(&json!({ "type": "tool", "tool": "Bash", "input": test, "output": "1 passed in 0.1s" }));
        let ends =
            [vec![], vec![test], vec![ask(&format!("that's wrong: {prompt}"))], vec![ask(&format!("am:run {prompt}"))]];
        for (number, end) in ends.into_iter().enumerate() {
            let start = vec![ask(prompt), ask("am:fable that's wrong"), ask("am:reset")];
            home.stored(&number.to_string(), &[start, failing_task(prompt), end].concat());
        }
        let stored = all_that_is_stored(&home);
        assert!(stored.contains("hash:") && !stored.contains(password), "{prompt}: {stored}");
    }
}

#[test]
fn a_lesson_is_met_by_its_words_though_it_has_none() {
    let home = Home::new();
    // Each request is a new process, as in a command hook.
    for id in ["a", "b", "c"] {
        for request in [ask("fix the carousel"), ask("am:opus that's wrong")] {
            home.stored(id, &[request]);
        }
    }
    assert!(!all_that_is_stored(&home).contains("carousel"));
    let models = ["widen the carousel", "widen the footer"].map(|it| home.stored(it, &[ask(it)])[0]["model"].clone());
    assert_eq!(models, ["opus", "sonnet"]);
    let salt = |home: &Home| fs::read_to_string(home.path("data/salt.json")).unwrap();
    let other = Home::new();
    other.stored("a", &[ask("x")]);
    assert_ne!(salt(&home), salt(&other));
}

#[test]
fn a_yes_in_a_new_process_still_has_the_risk_of_the_offer() {
    let home = Home::new();
    home.write("config.toml", "risk.critical_words = ['zorblat']");
    let offers =
        ["Shall I drop the orders_2019 table in production?", "Shall I change the Zorblat?", "Shall I fix the typo?"];
    let risks = offers.map(|offer| {
        home.stored(offer, &[ask("look around"), observe(&json!({ "type": "stop", "last_reply": offer }))]);
        home.stored(offer, &[json!({ "op": "route", "prompt": "yes" })])[0]["risk"].clone()
    });
    assert_eq!(risks, ["critical", "critical", "none"]);
}

/// The brief of the reviewer that a risky edit gets.
fn brief(home: &Home, id: &str, first: &[Value]) -> String {
    let edit = json!({ "file_path": "db/schema.sql", "old_string": "", "new_string": "DROP TABLE carts;" });
    let edit = observe(&json!({ "type": "tool", "tool": "Edit", "input": edit }));
    let answers = home.stored(id, &[first, &[edit, observe(&json!({ "type": "stop" }))]].concat());
    answers.last().unwrap()["actions"][0]["prompt"].as_str().unwrap().to_owned()
}

#[test]
fn a_brief_comes_from_memory_or_from_the_hosts_conversation() {
    let home = Home::new();
    let (task, offer) = ("tidy the wombat schema", "Shall I also split the numbat module in two?");
    let start = [ask(task), observe(&json!({ "type": "stop", "last_reply": offer })), ask("yes, do it")];
    assert!(brief(&home, "running", &start).contains(task));

    let messages = [
        ("user", "an older task"),
        ("assistant", "Done."),
        ("user", task),
        ("assistant", offer),
        ("user", "yes, do it"),
    ];
    let recall =
        json!({ "type": "recall", "messages": messages.map(|(role, text)| json!({ "role": role, "text": text })) });
    for id in ["recalled", "bare"] {
        assert_eq!(home.stored(id, &start)[2]["stored"]["needs_recall"], false);
        assert_eq!(home.stored(id, &[observe(&json!({ "type": "session" }))])[0]["stored"]["needs_recall"], true);
    }
    let recalled = brief(&home, "recalled", &[observe(&recall)]);
    assert!(recalled.contains(task) && recalled.contains(offer) && !recalled.contains("older"), "{recalled}");
    assert!(!brief(&home, "bare", &[]).contains("hash:"));
    assert!(!all_that_is_stored(&home).contains("wombat"));
}

#[test]
fn a_workflow_whose_task_is_gone_starts_no_agent() {
    let home = Home::new();
    home.stored("s", &[ask("am:run tidy the wombat schema")]);
    let answer = home.stored("s", &[observe(&json!({ "type": "stop" }))]).remove(0);
    assert_eq!([&answer["workflow"], &answer["actions"][0]["type"]], ["exhausted", "notify"]);
}

#[test]
fn the_report_quotes_prompts_only_when_asked() {
    let home = Home::new();
    let transcript = include_str!("../fixtures/transcripts/shop.jsonl");
    home.write("shop.jsonl", &transcript.replace("deploy the payment system", "deploy the Tr0ub4dor payment system"));
    let outputs = |flags: &[&str]| {
        let report = |format: &[&str]| home.text(&[&["replay", "../shop.jsonl"], format, flags].concat(), "");
        let (text, json) = (report(&["--html", "page.html"]), report(&["--json"]));
        [text, json, fs::read_to_string(home.path("project/page.html")).unwrap()].map(|it| it.contains("Tr0ub4dor"))
    };
    assert_eq!((outputs(&[]), outputs(&["--quote-prompts"])), ([false; 3], [true; 3]));
}

#[cfg(unix)]
#[test]
fn all_that_is_written_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let run = |args: &[&str], input: &str| {
        let mut command = home.command_through(&["/bin/sh", "-c", r#"umask 0; exec "$0" "$@""#], args);
        assert!(
            crate::support::feed(command.env("TIERWISE_HOME", home.path("own")), input.as_bytes()).status.success()
        );
    };
    let requests = failing_task("fix the carousel").into_iter().map(|mut request| {
        request["stored"] = json!({ "id": "s" });
        request.to_string()
    });
    run(&["pipe"], &requests.collect::<Vec<_>>().join("\n"));
    run(&["config", "set", "gate", "off"], "");
    run(&["config", "set", "--here", "review", "off"], "");
    run(&["plugin-path"], "");
    run(&["replay", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/transcripts"), "--html", "../own/a.html"], "");
    for entry in walkdir::WalkDir::new(home.path("own")).into_iter().map(Result::unwrap) {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", entry.path().display());
    }
}

#[test]
fn a_change_to_the_configuration_does_not_wait_for_ever() {
    let home = Home::new();
    home.write("data/.config.lock", "");
    let holder = fs::File::open(home.path("data/.config.lock")).unwrap();
    holder.lock().unwrap();
    let refused = home.run(&["config", "set", "gate", "off"], "");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("another process has locked it"));
    assert!(!refused.status.success() && !home.path("config.toml").exists());
}
