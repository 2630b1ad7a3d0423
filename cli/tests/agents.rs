//! `tierwise agents`, run in a scratch home.
#![cfg(test)]

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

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
    let output = command.output().unwrap();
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
fn match_names_the_pick_or_says_there_is_none() {
    let files = [("tuner.md", TUNER), ("vague.md", VAGUE)];
    assert!(run(&files, &["match", "why is this SQL query slow?"]).1.starts_with("Pick: tuner\n"));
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
