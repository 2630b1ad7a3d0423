//! `tierwise agents`, run in a scratch home.
#![cfg(test)]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Home, in_session};

const TUNER: &str = "---\nname: tuner\ndescription: Use when a SQL query is slow. Give it the query. Returns an index.\n\
                     model: sonnet\ntools: Read\n---\n";
const VAGUE: &str = "---\nname: vague\ndescription: Helps with code review.\ntools: Read\n---\n";

/// The exit status, standard output and standard error, in a project with these agent files.
fn run(files: &[(&str, &str)], args: &[&str]) -> (i32, String, String) {
    let home = TempDir::new().unwrap();
    let project = home.path().join("project");
    fs::create_dir_all(project.join(".claude/agents")).unwrap();
    fs::write(project.join(".tierwise.toml"), "").unwrap();
    for (name, text) in files {
        fs::write(project.join(".claude/agents").join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_tierwise"));
    command.arg("agents").args(args).current_dir(project).env_clear();
    command.envs(["HOME", "TIERWISE_HOME", "CLAUDE_CONFIG_DIR"].map(|name| (name, home.path())));
    let output = command.env("CLAUDE_CODE_MANAGED_SETTINGS_PATH", home.path().join("managed")).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap().replace(".claude\\agents\\", ".claude/agents/");
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn list_shows_what_loads_and_warns_of_the_rest() {
    let files = [("tuner.md", TUNER), ("broken.md", "no frontmatter")];
    let (status, out, errors) = run(&files, &["list"]);
    assert_eq!(status, 0);
    assert!(out.contains("tuner  project  sonnet  Use when"), "{out}");
    assert!(errors.contains("broken.md:1: Claude Code skips this file"), "{errors}");
    let json: Value = serde_json::from_str(&run(&files, &["list", "--json"]).1).unwrap();
    assert_eq!([&json["agents"][0]["name"], &json["skipped"][0]["rule"]], ["tuner", "file.frontmatter"]);
}

#[test]
fn list_tells_an_agent_with_no_model_from_one_that_inherits() {
    let file = |name: &str, model: &str| format!("---\nname: {name}\ndescription: Looks around\n{model}---\n");
    let (_, out, _) = run(&[("a.md", &file("free", "")), ("b.md", &file("heir", "model: inherit\n"))], &["list"]);
    assert!(out.contains("project  not set") && out.contains("project  inherit"), "{out}");
}

#[test]
fn match_names_the_pick_or_says_there_is_none() {
    let files = [("tuner.md", TUNER), ("vague.md", VAGUE)];
    assert!(run(&files, &["match", "why is this SQL query slow?"]).1.starts_with("Pick: tuner\n"));
    assert!(run(&files, &["match", "why is this SQL query slow?"]).1.contains(" 100%  tuner"));
    assert!(run(&files, &["match", "thanks"]).1.starts_with("No pick"));
    assert!(run(&[], &["match", "thanks"]).1.starts_with("No agents"));
}

#[test]
fn lint_reads_like_a_compiler_and_sets_the_exit_status() {
    let files = [("vague.md", VAGUE)];
    let (status, out, _) = run(&files, &["lint"]);
    assert_eq!(status, 1);
    assert!(out.starts_with(".claude/agents/vague.md:3: warning[description.when]: "), "{out}");
    assert!(out.contains("\n  fix: ") && out.ends_with("1 file read: 0 errors, 3 warnings\n"), "{out}");

    let (status, out, _) = run(&files, &["lint", "--json", "--allow", "description.when"]);
    let json: Value = serde_json::from_str(&out).unwrap();
    assert_eq!((status, json["findings"][0]["rule"].as_str()), (1, Some("description.input")));

    assert_eq!(run(&files, &["lint", "--allow", "description"]).0, 0);
    assert_eq!(run(&[("tuner.md", TUNER)], &["lint"]).0, 0);
    assert_eq!(run(&[], &["lint", "absent.md"]).0, 2);
}

#[test]
fn agent_text_cannot_reach_the_terminal_as_escape_codes() {
    let noisy =
        "---\nname: tuner\u{7}\u{1b}[31m\ndescription: slow SQL \u{1b}[2J\nmodel: \u{1b}[5m\neffort: \u{1b}[1m\n---\n";
    for args in [&["list"][..], &["match", "slow SQL"], &["lint"]] {
        let (_, out, _) = run(&[("a.md", noisy)], args);
        // Piped output loses real codes, so their text surviving shows that they were escaped.
        assert!(out.contains("[31m") || out.contains("[1m"), "{out}");
        assert!(!out.contains(['\u{1b}', '\u{7}']), "{out:?}");
    }
}

#[test]
fn an_agents_model_stands_wherever_it_is_defined() {
    let home = Home::new();
    let file = |name: &str| format!("---\nname: {name}\ndescription: Looks around\nmodel: opus\n---\n");
    home.write("managed/.claude/agents/a.md", &file("managed"));
    home.write("other/.claude/agents/a.md", &file("added"));
    home.write("project/local/agents/a.md", &file("scout"));
    home.write("cache/kit/agents/a.md", &file("scout"));
    let installed = json!({ "plugins": { "kit@m": [{ "installPath": home.path("cache/kit") }] } });
    home.write("cache/installed_plugins.json", &installed.to_string());
    home.write(".claude/settings.json", r#"{"enabledPlugins": {"kit@m": true}}"#);

    let inline =
        json!({ "inline": { "description": "Looks around", "prompt": "Look.", "model": "opus", "effort": 3 } });
    let spawns = ["managed", "added", "local:scout", "kit:scout", "inline", "undefined"]
        .map(|agent| json!({ "op": "spawn", "agent": agent, "prompt": "What does HTTP status 409 mean?" }));
    for agents in [inline.to_string().into(), inline] {
        let stored = json!({ "id": "s", "add_dirs": [home.path("other")], "plugin_dirs": ["local"], "agents": agents });
        let mut pipe = home.command(&["pipe"]);
        let answers = in_session(pipe.env("CLAUDE_CODE_PLUGIN_CACHE_DIR", home.path("cache")), &stored, &spawns);
        let models: Vec<_> = answers.iter().map(|answer| &answer["model"]).collect();
        assert_eq!(models, ["opus", "opus", "opus", "opus", "opus", "haiku"]);
    }
}

#[test]
fn lint_tells_a_common_warning_once() {
    let subjects = ["Python", "Terraform", "CSS", "Kafka"];
    let text = |subject| format!("---\nname: {subject}\ndescription: Use when {subject} breaks. Returns a fix.\n---\n");
    let owned = subjects.map(|subject| (format!("{subject}.md"), text(subject)));
    let mut files: Vec<_> = owned.iter().map(|(name, text)| (&**name, &**text)).collect();
    files.push(("z.md", "no frontmatter"));
    let (status, out, _) = run(&files, &["lint"]);
    assert_eq!((status, out.matches("[description.input]").count()), (1, 1), "{out}");
    assert!(out.contains("z.md:1: error") && out.contains("4 files: warning[description.input]"), "{out}");
    assert_eq!(run(&files, &["lint", "--all"]).1.matches("[description.input]").count(), 4);
}
