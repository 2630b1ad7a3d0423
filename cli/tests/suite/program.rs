//! `route`, `pipe`, `config` and `hook`, as a user runs them.

use crate::support::{Home, in_session};
use serde_json::{Value, json};

#[test]
fn route_prints_the_model_the_effort_and_why() {
    let home = Home::new();
    let text = home.text(&["route", "deploy the payment system"], "");
    assert!(text.starts_with("opus at high effort") && text.contains("critical risk"), "{text}");
    assert_eq!(home.text(&["route"], "deploy the payment system\r\n"), text);
    assert_eq!(home.json(&["route", "--json", "hello"], "")["model"], "haiku");
}

#[test]
fn route_names_the_work_in_a_users_words() {
    let home = Home::new();
    let work = |prompt| home.text(&["route", prompt], "").lines().nth(1).unwrap().to_owned();
    assert_eq!(work("What does HTTP status 409 mean?"), "quick work (question)");
    assert_eq!(
        work("deploy the payment system"),
        "the prompt does not show how large the work is (edit); critical risk"
    );
}

#[test]
fn route_says_when_the_plugin_would_ask_the_judges() {
    let home = Home::new();
    let mentions_judges = |prompt| home.text(&["route", prompt], "").contains("would ask the judges");
    assert!(mentions_judges("sort out the flaky sync thing"));
    assert!(!mentions_judges("What does HTTP status 409 mean?"));
    home.write("config.toml", "judges = 'never'");
    assert!(!mentions_judges("sort out the flaky sync thing"));
}

#[test]
fn route_points_out_a_misspelt_command() {
    let text = Home::new().text(&["route", "am:opsu hello"], "");
    assert!(text.contains("did you mean am:opus"), "{text}");
}

#[test]
fn explain_shows_every_stage_and_point() {
    let text = Home::new().text(&["route", "--explain", "search the codebase for all authentication patterns"], "");
    for part in ["\nread\n", "\nassess\n", "\nfloor\n", "\noptimize\n", "\nauthority\n", "\nswitch\n", "+3  "] {
        assert!(text.contains(part), "{part:?} in {text}");
    }
}

#[test]
fn a_prompt_cannot_drive_the_terminal() {
    let home = Home::new();
    let mut command =
        home.command(&["route", "--file", "auth/\u{1b}]0;owned\u{7}.rs", "\u{1b}[2Jdrop the users table"]);
    let output = String::from_utf8(command.env("CLICOLOR_FORCE", "1").output().unwrap().stdout).unwrap();
    assert!(output.contains("\u{1b}[1m") && output.contains("owned"), "{output}");
    assert!(!output.contains("\u{1b}]") && !output.contains("\u{1b}[2J") && !output.contains('\u{7}'));
}

#[test]
fn the_pipe_answers_a_bad_line_and_goes_on() {
    let oversized = format!(r#"{{"op": "route", "prompt": "{}"}}"#, "x".repeat(17 << 20));
    let input = format!(
        "\u{feff}{{\"op\": \"route\", \"prompt\": \"hello\"}}\r\n\r\nnonsense\n{oversized}\n{{\"op\": \"assess\", \"prompt\": \"hello\"}}"
    );
    let answers: Vec<Value> = Home::new().text(&["pipe"], &input).lines().map(|line| line.parse().unwrap()).collect();
    let outcomes: Vec<_> =
        answers.iter().map(|answer| answer.get("tier").unwrap_or(&answer["error"]["code"])).collect();
    assert_eq!(outcomes, ["T0", "invalid_json", "too_large", "T0"]);
}

#[test]
fn layers_apply_in_order() {
    let home = Home::new();
    home.write("config.toml", "\u{feff}max_depth = 5\r\njudges = 'never'\r\nbar = 'plain'\r\npreset = 'careful'\r\n");
    home.write("project/.tierwise.toml", "max_depth = 4\njudges = 'always'\nguard.enabled = false");
    let output = home.command(&["config", "--preset", "thrifty"]).env("TIERWISE_JUDGES", "unsure").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let expected = [
        ("bar = \"plain\"", "config.toml, line 3"),
        ("max_depth = 4", ".tierwise.toml, line 1"),
        ("judges = \"unsure\"", "TIERWISE_JUDGES"),
        ("preset = \"thrifty\"", "arguments"),
        ("guard.enabled = true", "default"),
    ];
    for (setting, origin) in expected {
        assert!(text.lines().any(|line| line.starts_with(setting) && line.ends_with(origin)), "{setting} in {text}");
    }
    assert!(String::from_utf8(output.stderr).unwrap().contains("`guard.enabled` is ignored"));
}

#[test]
fn a_typo_stops_the_program_and_not_a_hook() {
    let home = Home::new();
    home.write("project/.tierwise.toml", "presett = 'careful'");
    let output = home.run(&["route", "hello"], "");
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().starts_with("error[invalid_config]: "));

    let payload = |command| {
        let input = json!({ "command": command });
        json!({ "hook_event_name": "PreToolUse", "session_id": "s", "agent_id": "a", "tool_name": "Bash", "tool_input": input })
    };
    let first = home.json(&["hook"], &payload("ls").to_string());
    assert!(
        first["systemMessage"].as_str().unwrap().contains("`presett`") && first.get("hookSpecificOutput").is_none()
    );
    let second = home.json(&["hook"], &payload("git push").to_string());
    assert_eq!(
        (second.get("systemMessage"), &second["hookSpecificOutput"]["permissionDecision"]),
        (None, &json!("deny"))
    );
}

#[test]
fn a_prompt_past_the_limit_is_refused_and_not_cut() {
    for command in [&["route"][..], &["agents", "match"]] {
        let output = Home::new().run(command, &"a".repeat((16 << 20) + 1));
        assert!(String::from_utf8(output.stderr).unwrap().contains("error[too_large]"), "{command:?}");
    }
}

#[test]
fn a_missing_config_file_is_named() {
    let output = Home::new().run(&["--config", "nowhere.toml", "route", "hello"], "");
    assert!(String::from_utf8(output.stderr).unwrap().contains("nowhere.toml: there is no such file"));
}

#[test]
fn a_mode_for_everywhere_yields_to_the_file_once_it_is_undone() {
    let home = Home::new();
    let mode = || home.json(&["route", "--json", "hello"], "")["mode"].clone();
    home.text(&["pipe"], r#"{"op": "set_everywhere", "mode": "off"}"#);
    assert_eq!(mode(), "off");
    home.text(&["pipe"], r#"{"op": "set_everywhere", "mode": "on"}"#);
    home.write("config.toml", "mode = 'shadow'");
    assert_eq!(mode(), "shadow");
}

#[test]
fn the_pipe_refuses_what_it_would_have_to_drop() {
    let message = |request| Home::new().json(&["pipe"], request)["error"]["message"].as_str().unwrap().to_owned();
    assert!(message(r#"{"op": "set_everywhere", "review": false}"#).contains("unknown field `review`"));
    let both = r#"{"op": "route", "prompt": "hi", "stored": {"id": "a"}, "state": "{\"v\":1,\"memory\":{}}"}"#;
    assert!(message(both).contains("not both"));
}

#[test]
fn payloads_with_no_session_share_no_floor() {
    let home = Home::new();
    let advice =
        |prompt| home.text(&["hook"], &json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }).to_string());
    assert!(advice("drop the users table in production").contains("opus") && advice("hello").contains("haiku"));
}

#[test]
fn an_answer_on_compaction_lasts_beyond_the_session() {
    let home = Home::new();
    assert_eq!(home.json(&["pipe"], r#"{"op": "set_everywhere", "compact": "auto"}"#), json!({}));
    assert!(home.text(&["config"], "").contains("compact = \"auto\""));
}

#[test]
fn the_guard_protects_a_home_that_has_been_moved() {
    let home = Home::new();
    let verdict = |path: &str| {
        let write = json!({ "op": "guard", "tool": "Write", "input": { "file_path": home.path(path), "content": "" } });
        let mut pipe = home.command(&["pipe"]);
        pipe.env("TIERWISE_HOME", home.path("moved"));
        in_session(&mut pipe, &json!({ "id": "s" }), &[write])[0]["verdict"].clone()
    };
    assert_eq!(
        ["moved/config.toml", "moved/data/everywhere.json", "project/a.toml"].map(verdict),
        ["deny", "deny", "pass"]
    );
}

#[test]
fn rules_explains_the_ids_of_a_route() {
    let home = Home::new();
    assert_eq!(home.text(&["rules", "Floor.Critical"], ""), "floor.critical  Critical risk sets a floor\n");
    let all = home.text(&["rules"], "");
    for reason in home.json(&["route", "--json", "deploy the payment system"], "")["reasons"].as_array().unwrap() {
        assert!(all.lines().any(|line| line.split(' ').next() == reason["rule"].as_str()), "{reason}");
    }
    let unknown = home.run(&["rules", "flor"], "");
    assert_eq!(unknown.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&unknown.stderr).contains("no rule id has \"flor\""));
}
