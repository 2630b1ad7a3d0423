//! `install`, `uninstall` and `doctor` where something is wrong. A script stands in for Claude Code here;
//! `tests/plugin` runs them with the real one.

#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Home;

const CLAUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/claude.sh");
const PLUGIN: &str = ".claude/tierwise-marketplace/plugin";
const COPIES: &str = ".claude/tierwise-programs";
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

    fn recorded_program(&self) -> PathBuf {
        fs::read_to_string(self.path(PLUGIN).join("program.txt")).unwrap().into()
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
fn install_promises_routing_only_where_the_mode_applies_it() {
    let home = Home::with_claude();
    assert!(home.manage(&["install"], &[]).1.contains("session is routed."));
    let (_, said) = home.manage(&["install"], &[("TIERWISE_MODE", "shadow")]);
    assert!(said.contains("with the mode set to shadow.") && !said.contains("is routed"), "{said}");
}

#[test]
fn install_keeps_one_copy_of_the_program_and_never_writes_over_it() {
    let home = Home::installed();
    let first = home.recorded_program();
    assert!(first.starts_with(home.path(COPIES)));
    assert!(Command::new(&first).arg("--version").output().unwrap().status.success());
    home.manage(&["install"], &[]);
    assert_eq!(home.recorded_program(), first);

    fs::write(&first, "an earlier release").unwrap();
    home.write(&format!("{COPIES}/left-while-it-ran/tierwise.exe"), "");
    home.write(&format!("{PLUGIN}/agents/retired.md"), "");
    let open = fs::File::open(&first).unwrap();
    home.manage(&["install"], &[]);
    assert_eq!(std::io::read_to_string(open).unwrap(), "an earlier release");
    assert_ne!(home.recorded_program(), first);
    assert_eq!(fs::read_dir(home.path(COPIES)).unwrap().count(), 1);
    assert!(!home.path(PLUGIN).join("agents/retired.md").exists());
    assert_eq!(home.manage(&["doctor"], &[]).0, 0);

    home.manage(&["uninstall"], &[]);
    assert!(!home.path(COPIES).exists());
}

#[test]
fn the_home_folder_is_no_project() {
    let home = Home::with_claude();
    let output =
        home.command(&["install", "--project", "--claude", CLAUDE]).current_dir(home.path("")).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains("not a project"), "{said}");
    assert!(!home.path(".claude").exists());
}

#[test]
fn a_relative_path_to_claude_code_starts_at_the_working_folder() {
    let home = Home::with_claude();
    let below = home.path("project/below");
    fs::create_dir(&below).unwrap();
    std::os::unix::fs::symlink(CLAUDE, below.join("claude")).unwrap();
    let output = home.command(&["install", "--project", "--claude", "./claude"]).current_dir(below).output().unwrap();
    assert!(output.status.success(), "{output:?}");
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
    let (status, said) = home.manage(&["doctor"], &[]);
    assert!(status == 0 && said.contains("2.10.0-beta, newer than"), "{said}");
}

#[test]
fn a_preset_given_to_install_lasts_or_is_refused() {
    let home = Home::with_claude();
    for _ in 0..2 {
        assert_eq!(home.manage(&["install", "--preset", "thrifty"], &[]).0, 0);
    }
    assert!(home.text(&["config"], "").contains("preset = \"thrifty\""));
    for flags in [["--preset", "careful"], ["--config", "other.toml"]] {
        let (status, said) = home.manage(&["install", flags[0], flags[1]], &[]);
        assert!(status == 2 && said.contains(flags[0]) && said.contains("config.toml"), "{said}");
    }
    assert_eq!(fs::read_to_string(home.path("config.toml")).unwrap(), "preset = \"thrifty\"\n");
}

#[test]
fn doctor_names_the_choices_that_the_plugin_cannot_see() {
    let home = Home::installed();
    let without_ps = home.manage(&["doctor"], &[]).1;
    assert!(without_ps.contains("set_model") && without_ps.contains("--model"), "{without_ps}");
    fs::create_dir(home.path("empty")).unwrap();
    std::os::unix::fs::symlink(CLAUDE, home.path("empty/ps")).unwrap();
    assert!(!home.manage(&["doctor"], &[]).1.contains("--model"));
}

#[test]
fn only_an_organisation_can_limit_hooks_to_its_own() {
    let home = Home::installed();
    home.write(SETTINGS, r#"{"allowManagedHooksOnly": true}"#);
    assert_eq!(home.manage(&["doctor"], &[]).0, 0);
    home.write("managed/managed-settings.json", r#"{"allowManagedHooksOnly": true}"#);
    assert!(home.problem(&[]).contains("allowManagedHooksOnly"));
    home.write("managed/managed-settings.d/10-tools.json", r#"{"enabledPlugins": {"tierwise@tierwise": true}}"#);
    assert_eq!(home.manage(&["doctor"], &[]).0, 0);
}

#[test]
fn doctor_names_each_fault_and_the_next_step() {
    let faults = [
        (format!("{PLUGIN}/hooks/bar.js"), "// of an earlier release", "tierwise install"),
        (format!("{PLUGIN}/program.txt"), "/moved/tierwise", "cannot start /moved/tierwise or tierwise"),
        (SETTINGS.to_owned(), "\u{feff}{\"disableAllHooks\": true}", "disableAllHooks"),
        ("managed/managed-settings.json".to_owned(), "{\"disableAllHooks\": true}", "administrator"),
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
    home.stored("s", &[serde_json::json!({ "op": "route", "prompt": "fix the footer" })]);
    home.text(&["config", "set", "gate", "off"], "");
    home.text(&["plugin-path"], "");
    let others =
        ["sessions/a.json", "sessions/take-1.wav", "learned/notes.txt", "log/app.log", "plugins/mine/a.js", "a.txt"];
    for file in others {
        home.write(&format!("data/{file}"), "");
    }
    assert_eq!(home.manage(&["uninstall", "--purge"], &[]).0, 0);
    assert_eq!(home.files("data").len(), others.len());
    assert!(others.iter().all(|file| home.path("data").join(file).exists()) && home.path("config.toml").exists());

    for file in others {
        fs::remove_file(home.path("data").join(file)).unwrap();
    }
    fs::remove_dir(home.path("data/plugins/mine")).unwrap();
    assert_eq!(home.manage(&["uninstall", "--purge"], &[]).0, 0);
    assert!(!home.path("data").exists());
}
