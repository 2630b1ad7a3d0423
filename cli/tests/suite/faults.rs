//! A disk that is full or read-only, a lock whose holder is suspended, and files that are not what they should be.

#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, feed, in_session};

const RISK: &str = "Write the migration that drops the users table in production";
const QUICK: &str = "What does HTTP status 409 mean?";

/// A shell line that breaks the data folder for the program that follows it, also for root.
#[derive(Debug, Clone, Copy)]
struct Fault {
    script: &'static str,
    needs_mounts: bool,
}

const NO_ROOM: Fault = Fault { script: "trap '' XFSZ; ulimit -f 0", needs_mounts: false };
const NOT_A_FOLDER: Fault = Fault { script: "rm -rf ~/data; echo > ~/data", needs_mounts: false };
const READ_ONLY: Fault = Fault {
    script: "mkdir -p ~/data; mount --bind ~/data ~/data; mount -o remount,bind,ro ~/data",
    needs_mounts: true,
};
const FULL: Fault = Fault {
    script: "mkdir -p ~/data; cp -R ~/data ~/kept; mount -t tmpfs -o size=64k tmpfs ~/data; cp -R ~/kept/. ~/data; \
             rm -r ~/kept; cat /dev/zero > ~/data/filler 2> /dev/null || true",
    needs_mounts: true,
};

impl Fault {
    /// Those that this system can stage. Mounts need a namespace of their own, which not every system grants.
    fn all() -> Vec<Self> {
        let mut faults = vec![NO_ROOM, NOT_A_FOLDER, READ_ONLY, FULL];
        if !Command::new("unshare").args(["-rm", "true"]).output().is_ok_and(|output| output.status.success()) {
            assert!(std::env::var_os("NO_SKIPS").is_none(), "NO_SKIPS is set, and this needs a mount namespace");
            faults.retain(|fault| !fault.needs_mounts);
        }
        faults
    }

    fn command(self, home: &Home, args: &[&str]) -> Command {
        let script = format!("set -e; {}; exec \"$@\"", self.script);
        let namespace: &[&str] = if self.needs_mounts { &["unshare", "-rm"] } else { &[] };
        let mut command = home.command_through(&[namespace, &["sh", "-c", &script, "sh"]].concat(), args);
        command.env("PATH", "/usr/bin:/bin");
        command
    }

    fn stored(self, home: &Home, requests: &[Value]) -> Vec<Value> {
        in_session(&mut self.command(home, &["pipe"]), &json!({ "id": "s" }), requests)
    }

    fn hook(self, home: &Home, payload: &Value) -> Value {
        let output = feed(&mut self.command(home, &["hook"]), payload.to_string().as_bytes());
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// With no judges to wait for, every route is stored.
fn route(prompt: &str) -> Value {
    json!({ "op": "route", "prompt": prompt, "judge_replies": {} })
}

fn observe(event: Value) -> Value {
    Value::from_iter([("op", "observe".into()), ("event", event)])
}

fn payload(event: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = event.into();
    fields["session_id"] = "s".into();
    fields
}

/// Leaves a hook's session with an edit that no check has passed.
fn edit_by_hooks(home: &Home) {
    home.write("project/Cargo.toml", "");
    let edit = json!({ "tool_name": "Edit", "tool_input": { "file_path": "src/list.rs" } });
    for payload in [payload("UserPromptSubmit", json!({ "prompt": "paginate the list" })), payload("PostToolUse", edit)]
    {
        home.text(&["hook"], &payload.to_string());
    }
}

fn only_file(home: &Home, folder: &str, extension: &str) -> PathBuf {
    let mut paths: Vec<_> = fs::read_dir(home.path(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    assert_eq!(paths.len(), 1, "{paths:?}");
    paths.remove(0)
}

#[test]
fn a_pipe_that_cannot_save_keeps_the_floor_the_pin_and_the_off_switch() {
    for fault in Fault::all() {
        let home = Home::new();
        home.stored("s", &[route(QUICK)]);
        let mut after_clear = route(QUICK);
        after_clear["stored"] = json!({ "id": "next", "continues": "s" });
        let requests = [
            route(RISK),
            route("go on"),
            observe(json!({ "type": "pin", "model": "sonnet" })),
            route(QUICK),
            after_clear,
            observe(json!({ "type": "session", "mode": "off" })),
            route(RISK),
        ];
        let answers = fault.stored(&home, &requests);
        let models = [0, 1, 3, 4, 6].map(|index| answers[index]["model"].as_str());
        assert_eq!(models, [Some("opus"), Some("opus"), Some("sonnet"), Some("sonnet"), None], "{fault:?}");

        let warnings: Vec<_> =
            answers.iter().flat_map(|answer| answer["stored"]["warnings"].as_array().unwrap()).collect();
        let distinct: BTreeSet<_> = warnings.iter().map(|warning| warning.as_str()).collect();
        // At most the session, the log and the lessons.
        assert!((1..=3).contains(&warnings.len()) && distinct.len() == warnings.len(), "{fault:?}: {warnings:?}");
    }
}

#[test]
fn a_pipe_that_cannot_save_sends_the_model_back_once() {
    for fault in Fault::all() {
        let home = Home::new();
        let edit = observe(json!({ "type": "tool", "tool": "Edit", "input": { "file_path": "src/list.rs" } }));
        home.stored("s", &[route("paginate the list")]);
        let stop = observe(json!({ "type": "stop", "has_checks": true }));
        let answers = fault.stored(&home, &[route("paginate the list"), edit, stop.clone(), stop.clone(), stop]);
        let sent_back: Vec<_> = answers[2..].iter().map(|answer| answer["actions"][0]["type"] == "send_back").collect();
        assert_eq!(sent_back, [true, false, false], "{fault:?}");
    }
}

#[test]
fn what_was_stored_before_the_fault_still_counts() {
    for fault in Fault::all().into_iter().filter(|fault| fault.script != NOT_A_FOLDER.script) {
        let home = Home::new();
        home.stored("s", &[observe(json!({ "type": "pin", "model": "opus" }))]);
        assert_eq!(fault.stored(&home, &[route(QUICK)])[0]["model"], "opus", "{fault:?}");
    }
}

#[test]
fn a_hook_that_cannot_save_never_sends_the_model_back_and_warns_once() {
    let stop = |is_again: bool| payload("Stop", json!({ "stop_hook_active": is_again }));
    for fault in Fault::all() {
        let home = Home::new();
        edit_by_hooks(&home);
        let outputs = [false, true, true].map(|is_again| fault.hook(&home, &stop(is_again)));
        assert!(outputs[0]["systemMessage"].is_string() && outputs[0].get("decision").is_none(), "{fault:?}");
        assert_eq!(outputs[1..], [json!({}), json!({})], "{fault:?}");
    }
    let healthy = Home::new();
    edit_by_hooks(&healthy);
    assert_eq!(healthy.json(&["hook"], &stop(false).to_string())["decision"], "block");
}

#[test]
fn doctor_sees_that_nothing_can_be_saved() {
    for fault in Fault::all() {
        let home = Home::new();
        let output = feed(&mut fault.command(&home, &["doctor", "--json", "--claude", "absent"]), b"");
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let data = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == "data").unwrap();
        assert!(data["next_step"].is_string(), "{fault:?}: {data}");
    }
}

#[test]
fn a_suspended_holder_of_a_lock_keeps_no_session_from_its_state() {
    let home = Home::new();
    home.stored("s", &[route(QUICK)]);
    let lock = only_file(&home, "data/sessions", "lock");
    let suspended = File::open(&lock).unwrap();
    suspended.lock().unwrap();
    let is_free = || File::open(&lock).unwrap().try_lock().is_ok();

    assert_eq!(home.stored("other", &[route(QUICK)])[0]["stored"]["warnings"], json!([]));
    assert!(!is_free(), "another session has no business with this lock");
    home.stored("s", &[route(RISK)]);
    assert!(is_free(), "only one request should have to wait");
    assert_eq!(home.stored("s", &[route("go on")])[0]["model"], "opus");
}

#[test]
fn a_fifo_in_place_of_the_projects_file_is_named_and_not_opened() {
    let home = Home::new();
    assert!(Command::new("mkfifo").arg(home.path("project/.tierwise.toml")).status().unwrap().success());
    let output = home.json(&["hook"], &payload("UserPromptSubmit", json!({ "prompt": QUICK })).to_string());
    assert!(output["systemMessage"].as_str().unwrap().contains(".tierwise.toml: it is not a regular file"), "{output}");
}

#[test]
fn a_file_that_the_user_names_may_be_a_pipe() {
    let settings = Home::new().text(&["config", "--config", "/dev/stdin"], "preset = 'careful'");
    assert!(settings.contains("preset = \"careful\""), "{settings}");
}

#[test]
fn a_later_releases_state_in_todays_file_is_left_alone() {
    let home = Home::new();
    home.stored("s", &[route(QUICK)]);
    let file = only_file(&home, "data/sessions", "json");
    let later = json!({ "v": 1, "data": { "state": r#"{"v":99,"memory":[]}"# } }).to_string();
    fs::write(&file, &later).unwrap();
    let answers = home.stored("s", &[route(RISK), route("go on")]);
    assert!(answers[0]["stored"]["warnings"][0].as_str().unwrap().contains("format 99"));
    assert_eq!((&answers[1]["model"], &answers[1]["stored"]["warnings"]), (&json!("opus"), &json!([])));
    assert_eq!(fs::read_to_string(file).unwrap(), later);
}

#[test]
fn a_damaged_file_of_settings_for_everywhere_is_set_aside() {
    let home = Home::new();
    home.write("data/everywhere.json", "{\"v\":1,\"da");
    let warnings = || home.json(&["config", "--json"], "")["warnings"].as_array().unwrap().len();
    assert_eq!([warnings(), warnings()], [1, 0]);
    assert_eq!(fs::read_to_string(home.path("data/everywhere.damaged")).unwrap(), "{\"v\":1,\"da");
}

#[test]
fn a_tilde_that_no_shell_expanded_means_home() {
    let home = Home::new();
    in_session(home.command(&["pipe"]).env("TIERWISE_HOME", "~/own"), &json!({ "id": "s" }), &[route(QUICK)]);
    assert!(home.path("own/data/sessions").is_dir() && !home.path("project/~").exists());
}

#[test]
fn a_prompt_that_is_not_utf_8_is_refused() {
    let output = feed(&mut Home::new().command(&["route"]), b"\xff\xfed\0r\0o\0p\0");
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &b""[..]));
    assert!(String::from_utf8(output.stderr).unwrap().contains("not UTF-8"));
}
