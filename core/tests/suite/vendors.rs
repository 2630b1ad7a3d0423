//! Other vendors' models, and other hosts' tools.

use serde_json::json;

use crate::support::{PASSED, WireSession, actions, rules};

const TOOLS: &str = "
    tools.run_shell = { like = 'Bash', fields.command = 'cmd' }
    tools.write_file = { like = 'Edit', fields = { file_path = 'path', new_string = 'text' } }
";

#[test]
fn usage_under_a_dated_id_counts_for_its_model() {
    let config = "catalogue.sonnet = 'gpt-5'\n[catalogue.models.gpt-5]\nwindow = 1000000\n\
                  prices = { input = 2, output = 10, cache_read = 0.1 }";
    let mut session = WireSession::editing(config);
    session.used("gpt-5-2025-08-07", 300_000);
    assert_eq!(session.route("What does HTTP status 409 mean?")["held"], true);
}

#[test]
fn a_pin_of_fable_stays_with_the_vendor_of_the_other_rungs() {
    let three = "[catalogue]\nhaiku = 'a'\nsonnet = 'b'\nopus = 'c'\n";
    let models = ["a", "b", "c", "d"]
        .map(|id| format!("models.{id} = {{ window = 9000, prices = {{ input = 1, output = 1 }} }}\n"));
    let pinned = |more| {
        WireSession::new(&format!("{three}{}{more}", models.concat())).route("am:fable hello")["model_id"].take()
    };
    assert_eq!([pinned(""), pinned("fable = 'd'")], ["c", "d"]);
}

#[test]
fn a_request_that_fits_no_model_says_so() {
    let route =
        |tokens: u64| WireSession::new("").call("route", json!({ "prompt": "hello", "context_tokens": tokens }));
    assert_eq!(route(2_000_000)["rule"], "optimize.too_large");
    assert!(!rules(&route(900_000)).contains(&"optimize.too_large"));
}

#[test]
fn the_guard_reads_a_hosts_own_shell_tool() {
    let rule = |config, input| {
        let fields = json!({ "tool": "run_shell", "input": input, "subagent": true });
        WireSession::new(config).call("guard", fields)["verdict"].take()
    };
    assert_eq!(rule("", json!({ "cmd": "git push --force origin main" })), "pass");
    assert_eq!(rule(TOOLS, json!({ "cmd": "git push --force origin main" })), "deny");
    assert_eq!(rule(TOOLS, json!({ "cmd": ["bash", "-c", "git push --force origin 'main'"] })), "deny");
    assert_eq!(rule(TOOLS, json!({ "cmd": ["echo", "a; git push --force origin main"] })), "pass");
    assert_eq!(rule(TOOLS, json!({ "command": "ls" })), "deny", "a call that cannot be read fails closed");
}

#[test]
fn the_gate_follows_a_hosts_own_tools() {
    let mut session = WireSession::editing(TOOLS);
    session.observe(json!({ "type": "tool", "tool": "write_file", "input": { "path": "src/list.rs", "text": "x" } }));
    assert!(actions(&session.clone().stop()).contains(&"send_back"));
    let check = json!({ "type": "tool", "tool": "run_shell", "input": { "cmd": "cargo test" }, "output": PASSED });
    assert_eq!(session.observe(check)["status"], "verified");
}
