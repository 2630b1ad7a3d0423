//! What is stored: across processes, kills, damage and releases.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use crate::support::Home;
use serde_json::{Value, json};

pub fn ask(prompt: &str) -> Value {
    json!({ "op": "route", "prompt": prompt, "verdict": { "tier": "T1", "kind": "edit" } })
}

pub fn observe(event: &Value) -> Value {
    json!({ "op": "observe", "event": event })
}

/// A task that fails until its model moves.
pub fn failing_task(prompt: &str) -> Vec<Value> {
    let edit = observe(&json!({ "type": "tool", "tool": "Edit", "input": { "file_path": "src/list.rs" } }));
    let output = format!("test lists ... FAILED\n{prompt}\ntest result: FAILED. 0 passed; 1 failed");
    let fail = observe(
        &json!({ "type": "tool", "tool": "Bash", "input": { "command": "cargo test" }, "output": output, "failed": true }),
    );
    let stop = observe(&json!({ "type": "stop", "last_reply": prompt }));
    vec![ask(prompt), edit, fail.clone(), stop.clone(), fail, stop]
}

fn files(home: &Home, folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(home.path(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| !path.file_name().unwrap().to_string_lossy().starts_with('.')).collect()
}

fn log(home: &Home) -> String {
    fs::read_to_string(home.path("data/log/decisions.jsonl")).unwrap()
}

#[test]
fn sixteen_processes_at_once_lose_nothing() {
    let home = Home::new();
    home.write("config.toml", "gate = false");
    std::thread::scope(|scope| {
        for process in 0..16 {
            let home = &home;
            scope.spawn(move || {
                home.stored("shared", &vec![ask("x"); 5]);
                // Tasks that share no word or file do not lift one another before they fail.
                let mut task = failing_task(&format!("widget{process}"));
                task[1]["event"]["input"]["file_path"] = format!("src/widget{process}.rs").into();
                home.stored(&format!("own-{process}"), &task);
            });
        }
    });
    let last = &home.stored("shared", &[ask("x"), ask("x")])[1];
    assert!(last["state"].as_str().unwrap().contains(r#""prompts":82}"#), "{last}");
    assert_eq!(log(&home).matches(r#""type":"route""#).count(), 16 * 6 + 2);
    let learned = home.json(&["learned", "--json"], "");
    assert_eq!(
        learned["learned"].as_array().unwrap().iter().map(|row| row["failures"].as_u64().unwrap()).sum::<u64>(),
        16
    );
}

#[test]
fn a_kill_at_any_moment_leaves_every_file_whole() {
    let home = Home::new();
    home.stored("s", &[ask("drop the users table in production")]);
    let mut request = ask("x");
    request["stored"] = json!({ "id": "s" });
    for answers_read in 1..=20 {
        let mut child = home.command(&["pipe"]).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(format!("{request}\n").repeat(200).as_bytes()).unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(answers.by_ref().take(answers_read).count(), answers_read);
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let answer = &home.stored("s", &[ask("x")])[0];
    assert_eq!((&answer["model"], &answer["stored"]["warnings"]), (&json!("opus"), &json!([])));
}

#[test]
fn half_a_log_line_does_not_swallow_the_next() {
    let home = Home::new();
    home.write("data/log/decisions.jsonl", r#"{"v":1,"at":"#);
    home.stored("s", &[ask("x")]);
    assert!(log(&home).lines().nth(1).unwrap().parse::<Value>().unwrap()["decision"].is_object());
}

#[test]
fn a_damaged_file_is_set_aside_and_reported_once() {
    let home = Home::new();
    home.stored("s", &failing_task("x"));
    for folder in ["data/sessions", "data/learned"] {
        fs::write(&files(&home, folder)[0], "{\"v\":1,\"da").unwrap();
    }
    let answers = home.stored("s", &[ask("x"), ask("x")]);
    assert_eq!(
        answers.iter().map(|answer| answer["stored"]["warnings"].as_array().unwrap().len()).collect::<Vec<_>>(),
        [2, 0]
    );
    assert_eq!(answers[0]["model"], "sonnet");
    assert_eq!(fs::read_to_string(&files(&home, "data/learned")[0]).unwrap(), "{\"v\":1,\"da");
}

#[test]
fn a_later_releases_file_is_left_alone() {
    let home = Home::new();
    home.stored("s", &[ask("x")]);
    let file = &files(&home, "data/sessions")[0];
    fs::write(file, r#"{"v":2,"data":[]}"#).unwrap();
    assert!(home.stored("s", &[ask("x")])[0]["stored"]["warnings"][0].as_str().unwrap().contains("format 2"));
    assert_eq!(fs::read_to_string(file).unwrap(), r#"{"v":2,"data":[]}"#);
}

#[test]
fn routing_and_guards_go_on_when_nothing_can_be_stored() {
    let home = Home::new();
    home.write("data", "a file where the folder should be");
    let guard = json!({ "op": "guard", "tool": "Bash", "input": { "command": "dropdb shop" } });
    let answers = home.stored("s", &[ask("x"), guard]);
    assert_eq!([&answers[0]["model"], &answers[1]["verdict"]], ["sonnet", "deny"]);
    assert!(answers[0]["stored"]["warnings"][0].is_string());
}

#[test]
fn a_sessions_id_cannot_lead_out_of_its_folder() {
    let home = Home::new();
    home.stored("../../s", &[ask("x")]);
    assert_eq!(files(&home, "data/sessions").len(), 1);
}

#[test]
fn a_project_learns_lists_and_forgets() {
    let home = Home::new();
    let notices = ["a", "b", "c", "c2"].map(|id| {
        let answers = json!(home.stored(id, &failing_task("x")));
        answers.to_string().matches("tierwise learned --forget").count()
    });
    assert_eq!(notices, [0, 0, 1, 0]);
    assert_eq!(home.stored("other", &[ask("add a footer")])[0]["model"], "sonnet");
    assert!(home.text(&["learned"], "").contains("starts on opus"));
    assert_eq!(home.stored("d", &[ask("x")])[0]["rule"], "floor.learned");
    home.text(&["learned", "--clear"], "");
    assert_eq!(home.stored("e", &[ask("x")])[0]["model"], "sonnet");
}

#[test]
fn one_lesson_is_forgotten_alone() {
    let home = Home::new();
    let complaint = json!({ "op": "route", "prompt": "am:opus that's wrong", "verdict": { "tier": "T1" } });
    for (number, prompt) in ["fix the carousel", "fix the sitemap"].repeat(3).into_iter().enumerate() {
        home.stored(&number.to_string(), &[ask(prompt), complaint.clone()]);
    }
    let listed = home.json(&["learned", "--json", "Carousels"], "");
    assert_eq!(listed["learned"].as_array().unwrap().len(), 1);
    assert_eq!(listed["learned"][0]["words"], json!(["carousel"]));
    home.text(&["learned", "--forget", listed["learned"][0]["id"].as_str().unwrap()], "");
    let models = ["fix the carousel", "fix the sitemap"].map(|prompt| home.stored(prompt, &[ask(prompt)]).remove(0));
    assert_eq!(models.map(|answer| answer["model"].clone()), ["sonnet", "opus"]);
    assert!(!home.run(&["learned", "--forget", "nothing"], "").status.success());
}

#[test]
fn gaps_are_summarised_by_kind() {
    let home = Home::new();
    let search = json!({ "op": "route", "prompt": "am:opus search the codebase for all authentication patterns" });
    let stop = observe(&json!({ "type": "stop" }));
    home.stored("s", &[search.clone(), stop.clone(), search, stop]);
    let gaps = home.json(&["gaps", "--json"], "");
    assert!(gaps["kinds"]["search"]["turns"] == 2 && gaps["missed"].as_u64() > Some(0), "{gaps}");
    assert!(home.text(&["gaps"], "").contains("search"));
}

/// The fixtures are what format 1 wrote. They never change: a later format must migrate them.
#[test]
fn what_format_1_stored_still_opens() {
    let home = Home::new();
    home.stored("s", &failing_task("x"));
    let places = [
        ("session.json", files(&home, "data/sessions").remove(0)),
        ("learned.json", files(&home, "data/learned").remove(0)),
        ("decisions.jsonl", home.path("data/log/decisions.jsonl")),
        ("everywhere.json", home.path("data/everywhere.json")),
    ];
    for (name, path) in places {
        fs::copy(format!("{}/tests/fixtures/format-1/{name}", env!("CARGO_MANIFEST_DIR")), path).unwrap();
    }
    let gaps = home.run(&["gaps", "--json"], "");
    assert!(gaps.stderr.is_empty() && String::from_utf8(gaps.stdout).unwrap().contains(r#""turns":1"#));

    let answer = &home.stored("s", &[observe(&json!({ "type": "agent_finished", "answer": "A plan." }))])[0];
    let found = ["model", "effort", "status", "workflow"].map(|field| &answer[field]);
    assert_eq!(found, ["opus", "max", "failing", "build"]);
    assert_eq!((&answer["stored"]["bar"], &answer["stored"]["warnings"]), (&json!("plain"), &json!([])));

    let mut on_that_day = ask("x");
    on_that_day["now"] = 1_798_230_000.into();
    assert_eq!(home.stored("new", &[on_that_day])[0]["rule"], "floor.learned");
}

#[test]
fn nothing_that_is_said_while_the_mode_is_off_is_stored() {
    let off_for_the_session = observe(&json!({ "type": "session", "mode": "off" }));
    for (config, first) in [("mode = 'off'", vec![]), ("", vec![off_for_the_session])] {
        let home = Home::new();
        home.write("config.toml", config);
        let mut requests = [first, failing_task("paginate and drop the users table in production")].concat();
        requests.push(observe(&json!({ "type": "interjection", "prompt": "paginate" })));
        requests.push(json!({ "op": "route", "prompt": "yes", "last_reply": "Shall I paginate?" }));
        home.stored("s", &requests);
        let session = fs::read_to_string(&files(&home, "data/sessions")[0]).unwrap();
        assert!(!session.contains("paginate") && !session.contains("users"), "{session}");
    }
}
