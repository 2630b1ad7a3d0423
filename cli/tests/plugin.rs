//! `install`, `uninstall` and `doctor` where something is wrong. A script stands in for Claude Code here;
//! `tests/plugin` runs them with the real one.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod support;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::Home;

const CLAUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/claude.sh");
const PLUGIN: &str = ".claude/tierwise-marketplace/plugin";
const SETTINGS: &str = ".claude/settings.json";

impl Home {
    fn with_claude() -> Self {
        let home = Self::new();
        let listed =
            json!({ "id": "tierwise@tierwise", "scope": "user", "enabled": true, "installPath": home.path(PLUGIN) });
        home.write("plugins", &json!([listed]).to_string());
        home.write("version", "2.1.358 (Claude Code)");
        home
    }

    fn installed() -> Self {
        let home = Self::with_claude();
        assert_eq!(home.manage(&["install"], &[]).0, 0);
        home
    }

    /// The exit status, and both streams.
    fn manage(&self, args: &[&str], variables: &[(&str, &str)]) -> (i32, String) {
        let mut command = self.command(args);
        command.args(["--claude", CLAUDE]).env("PATH", self.path("empty")).envs(variables.iter().copied());
        let output = command.output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    /// The only problem that the doctor finds, with its next step.
    fn problem(&self, variables: &[(&str, &str)]) -> String {
        let (status, report) = self.manage(&["doctor", "--json"], variables);
        let report: Value = serde_json::from_str(&report).unwrap();
        let mut problems = report["checks"].as_array().unwrap().clone();
        problems.retain(|check| check["next_step"].is_string());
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
    let manifest: Value =
        serde_json::from_slice(&fs::read(home.path(PLUGIN).join(".claude-plugin/plugin.json")).unwrap()).unwrap();
    assert_eq!(manifest["version"], tierwise::VERSION);
    assert_eq!(home.manage(&["doctor"], &[]).0, 0);
}

#[test]
fn install_without_claude_code_says_so_and_writes_nothing() {
    let home = Home::new();
    let output = home.command(&["install"]).env("PATH", home.path("empty")).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains("install Claude Code"), "{said}");
    assert!(!home.path(".claude").exists());
}

#[test]
fn a_refusal_by_claude_code_is_passed_on() {
    let home = Home::with_claude();
    let (status, said) = home.manage(&["install"], &[("REFUSAL", "blocked by policy")]);
    assert!(status == 2 && said.contains("blocked by policy"), "{said}");
}

#[test]
fn an_old_claude_code_is_named() {
    let home = Home::with_claude();
    home.write("version", "2.1.99 (Claude Code)");
    assert!(home.manage(&["install"], &[]).1.contains("2.1.99 is older"));
    assert!(home.problem(&[]).contains("claude update"));
    home.write("version", "2.10.0-beta (Claude Code)");
    assert_eq!(home.manage(&["doctor"], &[]).0, 0);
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
    let home = Home::with_claude();
    home.write(SETTINGS, r#"{"theme": "dark"}"#);
    home.manage(&["install"], &[]);
    home.write(SETTINGS, r#"{"theme": "light"}"#);
    assert_eq!(home.manage(&["uninstall"], &[]).0, 0);
    assert_eq!(fs::read_to_string(home.path(SETTINGS)).unwrap(), r#"{"theme": "light"}"#);
}

#[test]
fn uninstall_removes_a_settings_file_that_only_the_install_made() {
    let home = Home::installed();
    home.write(SETTINGS, r#"{"enabledPlugins": {}}"#);
    home.manage(&["uninstall"], &[]);
    assert!(!home.path(SETTINGS).exists() && !home.path(PLUGIN).exists());
}

#[test]
fn purge_deletes_only_the_data_of_tierwise() {
    let home = Home::installed();
    let files = ["data/sessions/a.json", "data/thesis.txt", "config.toml"];
    for file in files {
        home.write(file, "");
    }
    assert_eq!(home.manage(&["uninstall", "--purge"], &[]).0, 0);
    assert_eq!(files.map(|file| home.path(file).exists()), [false, true, true]);
}
