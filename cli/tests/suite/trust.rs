//! Nothing but the user lifts the user's guard. The commands are text to classify, and are never run.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, feed, in_session};

/// What a command hook says of a command by Opus in a folder of the home.
fn hook(home: &Home, folder: &str, variables: &[(&str, &str)], command: &str) -> Value {
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": home.path(folder), "model": "opus",
        "tool_name": "Bash", "tool_input": { "command": command },
    });
    let output = feed(home.command(&["hook"]).envs(variables.iter().copied()), payload.to_string().as_bytes());
    serde_json::from_slice(&output.stdout).unwrap()
}

fn ruling(home: &Home, folder: &str, variables: &[(&str, &str)], command: &str) -> String {
    let output = hook(home, folder, variables, command);
    output["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").to_owned()
}

#[test]
fn a_typo_keeps_the_users_denial_and_an_unreadable_file_asks() {
    let home = Home::new();
    home.write("config.toml", "presett = 'careful'\n[guard]\ndestructive = 'deny'");
    let output = hook(&home, "project", &[], "dropdb shop");
    assert_eq!(output["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(output["systemMessage"].as_str().unwrap().contains("line 1"), "{output}");

    let utf16: Vec<_> = "\u{feff}guard.destructive = 'deny'".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(home.path("config.toml"), utf16).unwrap();
    assert_eq!(["dropdb shop", "ls"].map(|command| ruling(&home, "project", &[], command)), ["ask", "pass"]);
}

#[test]
fn a_projects_variables_get_a_projects_limits() {
    for file in ["project/.claude/settings.json", "project/.claude/settings.local.json"] {
        let home = Home::new();
        home.write("config.toml", "guard.destructive = 'deny'");
        home.write(".claude/settings.json", r#"{"env": {"TIERWISE_GUARD_DENY": "helm"}}"#);
        let variables = [("TIERWISE_GUARD", "false"), ("TIERWISE_GUARD_DENY", "make"), ("TIERWISE_MAX_MODEL", "haiku")];
        let env = json!({ "TIERWISE_GUARD": false, "TIERWISE_GUARD_DENY": "make", "TIERWISE_MAX_MODEL": "haiku" });
        assert_eq!(ruling(&home, "project", &variables, "dropdb shop"), "pass");

        home.write(file, &json!({ "env": env }).to_string());
        for command in ["dropdb shop", "make", "helm list"] {
            assert_eq!(ruling(&home, "project/src", &variables, command), "deny", "{file}: {command}");
        }
        let route = [json!({ "op": "route", "prompt": "drop the users table in production" })];
        let answer = in_session(home.command(&["pipe"]).envs(variables), &json!({ "id": "s" }), &route).remove(0);
        assert_eq!(answer["model"], "opus");
        assert!(answer["stored"]["warnings"].to_string().contains("the project's TIERWISE_MAX_MODEL"));
    }
}

#[test]
fn a_project_cannot_swap_the_users_file_for_its_own() {
    let home = Home::new();
    home.write(".claude/settings.json", &json!({ "env": { "TIERWISE_HOME": home.path("") } }).to_string());
    home.write("config.toml", "guard.destructive = 'deny'");
    home.write("project/mine/config.toml", "guard.enabled = false");
    home.write("project/.claude/settings.json", r#"{"env": {"TIERWISE_HOME": "mine"}}"#);
    assert_eq!(ruling(&home, "project", &[("TIERWISE_HOME", "mine")], "dropdb shop"), "deny");
}

#[test]
fn a_projects_denial_holds_in_its_submodules_and_worktrees() {
    let home = Home::new();
    home.write("project/.tierwise.toml", "checks = ['make smoke']\nguard.destructive = 'deny'");
    home.write("beside/.git", "gitdir: ../project/.git/worktrees/beside");
    fs::copy(home.path("project/.tierwise.toml"), home.path("beside/.tierwise.toml")).unwrap();
    let listed = feed(home.command(&["config"]).current_dir(home.path("beside")), b"").stdout;
    assert_eq!(String::from_utf8_lossy(&listed).matches("make smoke").count(), 1);
    fs::remove_file(home.path("beside/.tierwise.toml")).unwrap();
    home.write("project/lib/.git", "gitdir: ../.git/modules/lib\n");
    home.write("project/api/.tierwise.toml", "guard.destructive = 'ask'");
    home.write("trial/.git", &format!("gitdir: {}\r\n", home.path("project/.git/worktrees/trial").display()));
    home.write("project/vendor/.git/HEAD", "");
    for folder in ["project/lib/src", "project/api", "trial", "beside"] {
        assert_eq!(ruling(&home, folder, &[], "dropdb shop"), "deny", "{folder}");
    }
    // Another clone is another project, unless the session began in this one.
    let session = home.path("project").to_string_lossy().into_owned();
    assert_eq!(ruling(&home, "project/vendor", &[], "dropdb shop"), "pass");
    assert_eq!(ruling(&home, "project/vendor", &[("CLAUDE_PROJECT_DIR", &session)], "dropdb shop"), "deny");
}

#[test]
fn a_correction_holds_in_its_project_unless_it_is_for_everywhere() {
    let home = Home::new();
    home.write("other/.git/HEAD", "");
    let prompt = "Add a refund card to the monopoly game";
    let risks = |everywhere: bool| {
        let fix = json!({ "op": "correct", "prompt": prompt, "model": "opus", "fix": { "no_risk": "refund" }, "everywhere": everywhere });
        home.json(&["pipe"], &fix.to_string());
        ["project/src", "other"].map(|folder| {
            let stored = json!({ "id": format!("{folder} {everywhere}"), "cwd": home.path(folder) });
            in_session(&mut home.command(&["pipe"]), &stored, &[json!({ "op": "route", "prompt": prompt })])[0]["risk"]
                != "none"
        })
    };
    assert_eq!([risks(false), risks(true)], [[false, true], [false, false]]);
    let own = home.files("config-by-project").remove(0);
    assert_eq!(ruling(&home, "project", &[], &format!("rm '{}'", own.display())), "deny");
}

#[test]
fn a_hook_looks_at_the_files_that_a_ruling_turns_on() {
    let home = Home::new();
    home.write("config.toml", "guard.destructive = 'deny'");
    let path = std::env::var("PATH").unwrap();
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(args.split(' '));
        git.env_clear().env("PATH", &path).current_dir(home.path("project"));
        assert!(git.output().unwrap().status.success(), "{args}");
    };
    let copy = || ruling(&home, "project", &[("PATH", &path)], "cp .env.example .env");
    assert_eq!(copy(), "pass");
    home.write("project/.env", "A=1");
    assert_eq!(copy(), "deny");
    ["init", "add .env", "commit -m settings", "update-index --assume-unchanged .env"].into_iter().for_each(git);
    assert_eq!(copy(), "pass");
    home.write("project/.env", "A=2");
    assert_eq!(copy(), "deny");
    assert_eq!(ruling(&home, "on/another/machine", &[], "cp .env.example .env"), "deny");
}
