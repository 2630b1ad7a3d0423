//! `tierwise config set`, `unset`, `add` and `remove`.

use std::fs;

use serde_json::json;

use crate::support::Home;

fn read(home: &Home, file: &str) -> String {
    fs::read_to_string(home.path(file)).unwrap()
}

fn refusal(home: &Home, args: &[&str]) -> String {
    let output = home.run(args, "");
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_change_keeps_comments_line_ends_and_the_bom() {
    let home = Home::new();
    let text = "\u{feff}# Mine\r\nPreset  = 'thrifty' # for now\r\n\r\n[guard]\r\nenabled = true\r\n";
    home.write("config.toml", text);
    home.text(&["config", "set", "preset", "careful"], "");
    assert_eq!(read(&home, "config.toml"), text.replace("'thrifty'", "\"careful\""));
    home.text(&["config", "unset", "preset"], "");
    assert_eq!(read(&home, "config.toml"), "\u{feff}# Mine\r\n\r\n[guard]\r\nenabled = true\r\n");

    home.write("config.toml", "# Only a comment");
    home.text(&["config", "set", "max_depth", "2"], "");
    home.text(&["config", "set", "guard.enabled", "false"], "");
    assert_eq!(read(&home, "config.toml"), "# Only a comment\nmax_depth = 2\n\n[guard]\nenabled = false\n");
}

#[test]
fn words_stay_text() {
    let home = Home::new();
    let words = ["true", "x\"]\ngate = false # '''", "gone"];
    for word in words {
        home.text(&["config", "add", "checks", word], "");
    }
    home.text(&["config", "remove", "checks", "gone"], "");
    let config = tierwise::Config::from_toml(&read(&home, "config.toml")).unwrap();
    assert_eq!(json!([json!(config)["checks"], config.gate]), json!([words[..2], true]));
}

#[test]
fn a_mistake_changes_nothing() {
    let home = Home::new();
    assert!(refusal(&home, &["config", "set", "presett", "careful"]).contains("`preset`"));
    assert!(!home.path("config.toml").exists());
    home.write("config.toml", "gate = false\n");
    assert!(refusal(&home, &["config", "set", "preset", "cheap"]).contains("thrifty"));
    assert!(refusal(&home, &["config", "add", "gate", "x"]).contains("not a list"));
    assert!(refusal(&home, &["config", "remove", "checks", "x"]).contains("no item"));
    assert!(refusal(&home, &["config", "unset", "review"]).contains("not set"));
    assert_eq!(read(&home, "config.toml"), "gate = false\n");
}

#[test]
fn a_project_may_only_tighten() {
    let home = Home::new();
    home.write("project/.tierwise.toml", "bar = 'plain'\n");
    assert!(refusal(&home, &["config", "set", "--project", "gate", "false"]).contains("only tighten"));
    assert!(refusal(&home, &["config", "set", "--project", "bar", "hidden"]).contains("may not set"));
    home.text(&["config", "set", "--project", "preset", "careful"], "");
    assert_eq!(read(&home, "project/.tierwise.toml"), "bar = 'plain'\npreset = \"careful\"\n");

    home.write("project/.tierwise.toml", "preset = 'careful'\n[delegation]\nenabled = false\n");
    assert!(refusal(&home, &["config", "set", "--project", "guard.enabled", "false"]).contains("only tighten"));

    let overridden = home.run(&["config", "set", "preset", "thrifty"], "");
    assert!(String::from_utf8(overridden.stderr).unwrap().contains("overrides this file"));
}

#[test]
fn changes_at_once_all_count() {
    let home = Home::new();
    let start = |n: u8| home.command(&["config", "add", "checks", &format!("make {n}")]).spawn().unwrap();
    for child in (0..8).map(start).collect::<Vec<_>>() {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert_eq!(
        json!(tierwise::Config::from_toml(&read(&home, "config.toml")).unwrap())["checks"].as_array().unwrap().len(),
        8
    );
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked() {
    let home = Home::new();
    home.write("dotfiles/tierwise.toml", "");
    for link in ["config.toml", "project/.tierwise.toml"] {
        std::os::unix::fs::symlink(home.path("dotfiles/tierwise.toml"), home.path(link)).unwrap();
    }
    home.text(&["config", "set", "preset", "careful"], "");
    assert!(refusal(&home, &["config", "set", "--project", "preset", "thrifty"]).contains("link"));
    assert_eq!(read(&home, "dotfiles/tierwise.toml"), "preset = \"careful\"\n");
}
