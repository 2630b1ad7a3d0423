//! On Windows, npm installs Claude Code as `claude.cmd`. The program looks for that name on every system.

use crate::support::Home;

#[test]
fn claude_cmd_is_found_on_the_path() {
    let home = Home::new();
    #[cfg(windows)]
    home.write("npm/claude.cmd", "@echo 2.1.358 (Claude Code)\r\n");
    #[cfg(unix)]
    {
        home.write("version", "2.1.358 (Claude Code)");
        std::fs::create_dir(home.path("npm")).unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/claude.sh");
        std::os::unix::fs::symlink(script, home.path("npm/claude.cmd")).unwrap();
    }
    let output = home.command(&["doctor", "--json"]).env("PATH", home.path("npm")).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["checks"][0]["found"], "2.1.358", "{report:#}");
}
