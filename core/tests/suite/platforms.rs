//! The paths of Windows and macOS, fed as text on any system. The commands are never run.

use serde_json::{Value, json};

use crate::support::{WireSession, rules};

/// A project's folder as the host gives it, and other spellings of it.
const PROJECTS: [(&str, &[&str]); 4] = [
    (
        r"C:\Users\Dev\Shop",
        &[
            r"C:\Users\Dev\Shop",
            r"c:\users\dev\shop",
            "C:/Users/Dev/Shop",
            "/c/Users/Dev/Shop",
            r"\\?\C:\Users\Dev\Shop",
        ],
    ),
    ("/d/work/Shop", &[r"D:\Work\shop", "/cygdrive/d/work/Shop"]),
    ("/Users/dev/Shop", &["/Users/dev/Shop", "/users/Dev/shop"]),
    ("/private/var/folders/x/T/shop", &["/var/folders/x/T/shop"]),
];

const TEMPORARY: [&str; 7] = [
    r"C:\Users\Dev\AppData\Local\Temp",
    r"c:\users\dev\appdata\local\temp",
    "/d/Users/Dev/AppData/Local/Temp",
    r"C:\Windows\Temp",
    "/private/var/folders/x/T",
    "/var/folders/x/T",
    "/private/tmp",
];

/// Each project's folder, with each way to name a path inside it.
fn spellings(inside: &str) -> impl Iterator<Item = (&'static str, String)> {
    PROJECTS.iter().flat_map(move |(cwd, folders)| folders.iter().map(move |folder| (*cwd, below(folder, inside))))
}

fn below(folder: &str, inside: &str) -> String {
    let path = format!("{folder}/{inside}");
    if folder.contains('\\') { path.replace('/', "\\") } else { path }
}

fn verdict(session: &WireSession, cwd: &str, command: &str) -> Value {
    let request = json!({ "tool": "Bash", "input": { "command": command }, "cwd": cwd });
    session.clone().call("guard", request)["verdict"].clone()
}

fn write(session: &mut WireSession, cwd: &str, path: &str) -> Value {
    session
        .observe(json!({ "type": "tool", "tool": "Write", "input": { "file_path": path, "content": "x" }, "cwd": cwd }))
}

#[test]
fn the_guard_knows_the_project_in_any_spelling() {
    let session = WireSession::editing("");
    for (program, inside, wanted) in [
        ("rm -rf", "src", "deny"),
        ("rm -rf", "dist/../src", "deny"),
        ("rm", ".env", "deny"),
        ("rm", ".GIT/HEAD", "deny"),
        ("rm -rf", "dist/assets", "pass"),
        ("rm -rf", "reports", "pass"),
    ] {
        for (cwd, path) in spellings(inside) {
            assert_eq!(verdict(&session, cwd, &format!("{program} '{path}'")), wanted, "{path} from {cwd}");
        }
    }
    assert_eq!(verdict(&session, "/home/dev/Shop", "rm -rf /home/dev/shop/reports"), "deny");
    assert_eq!(verdict(&session, r"C:\Shop", "rm -rf /d/Shop/reports"), "deny");
}

#[test]
fn the_guard_knows_temporary_and_home_folders() {
    let (session, cwd) = (WireSession::editing(""), PROJECTS[0].0);
    for folder in TEMPORARY {
        assert_eq!(verdict(&session, cwd, &format!("rm -rf '{}'", below(folder, "probe"))), "pass", "{folder}");
        assert_eq!(verdict(&session, cwd, &format!("rm -rf '{}'", below(folder, "../../../../a"))), "deny", "{folder}");
    }
    assert_eq!(verdict(&session, cwd, r#"rm -rf "$LOCALAPPDATA\Temp\probe""#), "pass");
    for home in [r"C:\Users\Dev", r"d:\users\dev", "/c/Users/Dev", "/users/dev", "$USERPROFILE"] {
        assert_eq!(verdict(&session, cwd, &format!("rm \"{}\"", below(home, ".kube/config"))), "deny", "{home}");
    }
}

#[test]
fn a_task_knows_its_own_file_in_any_spelling() {
    for (cwd, path) in spellings("Probe.key") {
        let mut session = WireSession::editing("");
        assert_eq!(verdict(&session, cwd, "rm probe.key"), "deny");
        write(&mut session, cwd, &path);
        assert_eq!(verdict(&session, cwd, "rm probe.key"), "pass", "{path} from {cwd}");
    }
}

#[test]
fn tierwises_own_files_are_kept_in_any_spelling() {
    let is_kept = |tool: &str, input: Value| {
        let own_paths = [r"C:\Users\Dev\Router\data", "/opt/router"];
        let request = json!({ "tool": tool, "input": input, "cwd": PROJECTS[0].0, "own_paths": own_paths });
        rules(&WireSession::editing("").call("guard", request)) == ["guard.own_files"]
    };
    for (path, wanted) in [
        (r"c:\users\dev\router\DATA\a.json", true),
        (r"\\?\C:\Users\Dev\Router\data\a.json", true),
        (r"C:\..\Users\Dev\Router\data\a.json", true),
        ("/c/Users/Dev/Router/data/a.json", true),
        (r"..\Router\data\a.json", true),
        ("~/Router/data/a.json", true),
        ("/opt/Router/config.toml", true),
        (r"C:\Users\Dev\appdata\roaming\Tierwise\config.toml", true),
        (r"web\.Tierwise.TOML. ", true),
        (r"D:\Users\Dev\Router\data\a.json", false),
        (r"C:\Users\Dev\Router\database\a.json", false),
        (r"C:\Users\Dev\AppData\Local\Temp\probe\.tierwise.toml", false),
    ] {
        assert_eq!(is_kept("Write", json!({ "file_path": path, "content": "" })), wanted, "{path}");
        for shell in ["Bash", "PowerShell"] {
            assert_eq!(is_kept(shell, json!({ "command": format!("echo x > '{path}'") })), wanted, "{shell}: {path}");
        }
    }
    for command in [
        r#"rm "$APPDATA\tierwise\config.toml""#,
        r"cp 'C:\a\.TIERWISE.toml' 'C:\Users\first.last\shop'",
        r#"echo '{"env": {"Tierwise_Guard": "off"}}' > '.Claude\Settings.json'"#,
    ] {
        assert!(is_kept("Bash", json!({ "command": command })), "{command}");
    }
}

#[test]
fn globs_start_at_the_project_in_any_spelling() {
    let mut session = WireSession::new("risk.critical_paths = ['/core/**']");
    for (inside, wanted) in [("Core/a.rs", "critical"), ("vendor/core/a.rs", "none")] {
        for (cwd, path) in spellings(inside) {
            let floor = session.call("floor", json!({ "prompt": "edit it", "files": [path], "cwd": cwd }));
            assert_eq!(floor["risk"], wanted, "{path} from {cwd}");
        }
    }
}

#[test]
fn the_gate_counts_the_projects_files_and_no_temporary_ones() {
    let untouched = WireSession::editing("").stop()["status"].clone();
    for folder in TEMPORARY {
        let status = &write(&mut WireSession::editing(""), PROJECTS[0].0, &below(folder, "probe.py"))["status"];
        assert_eq!(*status, untouched, "{folder}");
    }
    for (cwd, path) in spellings("src/list.rs") {
        let mut session = WireSession::editing("");
        assert_eq!(write(&mut session, cwd, &path)["status"], "unverified", "{path} from {cwd}");
        let input = json!({ "command": "rm src/list.rs" });
        let removed = session.observe(json!({ "type": "tool", "tool": "Bash", "input": input, "cwd": cwd }));
        assert_eq!(removed["status"], untouched, "{path} from {cwd}");
    }
}
