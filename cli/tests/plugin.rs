//! `install`, `uninstall` and `doctor` where something is wrong. A script stands in for Claude Code here;
//! `tests/plugin` runs them with the real one.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const PLUGIN: &str = ".claude/tierwise-marketplace/plugin";
const SETTINGS: &str = ".claude/settings.json";

/// A scratch home whose `claude` is `claude.sh`.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        fs::create_dir(home.path("bin")).unwrap();
        symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/claude.sh"), home.path("bin/claude")).unwrap();
        home.write("version", "2.1.358 (Claude Code)");
        let listed = json!({ "id": "tierwise@tierwise", "scope": "user", "enabled": true, "installPath": home.path(PLUGIN) });
        home.write("plugins", &json!([listed]).to_string());
        home
    }

    fn installed() -> Self {
        let home = Self::new();
        assert_eq!(home.run(&["install"], &[]).0, 0);
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// The exit status, and both streams.
    fn run(&self, args: &[&str], variables: &[(&str, &str)]) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tierwise"));
        command.env_clear().env("HOME", self.0.path()).env("TIERWISE_HOME", self.0.path()).env("PATH", self.path("bin"));
        let output = command.envs(variables.iter().copied()).current_dir(self.0.path()).args(args).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    /// The only problem that the doctor finds, with its next step.
    fn problem(&self, variables: &[(&str, &str)]) -> String {
        let (status, report) = self.run(&["doctor", "--json"], variables);
        let report: Value = serde_json::from_str(&report).unwrap();
        let problems: Vec<_> = report["checks"].as_array().unwrap().iter().filter(|c| c["next_step"].is_string()).collect();
        assert_eq!((status, problems.len()), (1, 1), "{report:#}");
        problems[0].to_string()
    }
}

#[test]
fn the_program_carries_every_file_of_the_plugin() {
    let home = Home::installed();
    for folder in ["agents", "hooks"] {
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../plugin").join(folder)).unwrap() {
            let file = file.unwrap();
            let written = fs::read(home.path(PLUGIN).join(folder).join(file.file_name())).ok();
            assert_eq!(written, fs::read(file.path()).ok(), "{}", file.path().display());
        }
    }
    let manifest: Value = serde_json::from_slice(&fs::read(home.path(PLUGIN).join(".claude-plugin/plugin.json")).unwrap()).unwrap();
    assert_eq!(manifest["version"], tierwise::VERSION);
    assert_eq!(home.run(&["doctor"], &[]).0, 0);
}

#[test]
fn install_without_claude_code_says_so_and_writes_nothing() {
    let home = Home::new();
    let (status, said) = home.run(&["install", "--claude", "absent"], &[]);
    assert!(status == 2 && said.contains("install Claude Code"), "{said}");
    assert!(!home.path(".claude").exists());
}

#[test]
fn a_refusal_by_claude_code_is_passed_on() {
    let home = Home::new();
    let (status, said) = home.run(&["install"], &[("REFUSAL", "blocked by policy")]);
    assert!(status == 2 && said.contains("blocked by policy"), "{said}");
}

#[test]
fn an_old_claude_code_is_named() {
    let home = Home::new();
    home.write("version", "2.1.99 (Claude Code)");
    assert!(home.run(&["install"], &[]).1.contains("2.1.99 is older"));
    assert!(home.problem(&[]).contains("claude update"));
    home.write("version", "2.10.0-beta (Claude Code)");
    assert_eq!(home.run(&["doctor"], &[]).0, 0);
}

#[test]
fn doctor_names_each_fault_and_the_next_step() {
    let faults = [
        (format!("{PLUGIN}/hooks/bar.js"), "// of an earlier release", "tierwise install"),
        (format!("{PLUGIN}/program.txt"), "/moved/tierwise", "cannot start /moved/tierwise or tierwise"),
        (SETTINGS.to_owned(), "\u{feff}{\"disableAllHooks\": true}", "disableAllHooks"),
        (SETTINGS.to_owned(), "{,}", "not a JSON object"),
        ("config.toml".to_owned(), "prest = 'careful'", "prest"),
        ("config.toml".to_owned(), "mode = 'off'", "/tierwise on everywhere"),
    ];
    for (file, text, expected) in faults {
        let home = Home::installed();
        home.write(&file, text);
        let problem = home.problem(&[]);
        assert!(problem.contains(expected), "{problem}");
    }
    assert!(Home::installed().problem(&[("TIERWISE_BIN", "/absent")]).contains("unset TIERWISE_BIN"));
}

#[test]
fn uninstall_keeps_settings_that_changed_meanwhile() {
    let home = Home::new();
    home.write(SETTINGS, r#"{"theme": "dark"}"#);
    home.run(&["install"], &[]);
    home.write(SETTINGS, r#"{"theme": "light"}"#);
    assert_eq!(home.run(&["uninstall"], &[]).0, 0);
    assert_eq!(fs::read_to_string(home.path(SETTINGS)).unwrap(), r#"{"theme": "light"}"#);
}

#[test]
fn uninstall_removes_a_settings_file_that_only_the_install_made() {
    let home = Home::installed();
    home.write(SETTINGS, r#"{"enabledPlugins": {}}"#);
    home.run(&["uninstall"], &[]);
    assert!(!home.path(SETTINGS).exists() && !home.path(PLUGIN).exists());
}

#[test]
fn purge_deletes_only_the_data_of_tierwise() {
    let home = Home::installed();
    let files = ["data/sessions/a.json", "data/thesis.txt", "config.toml"];
    for file in files {
        home.write(file, "");
    }
    assert_eq!(home.run(&["uninstall", "--purge"], &[]).0, 0);
    assert_eq!(files.map(|file| home.path(file).exists()), [false, true, true]);
}
