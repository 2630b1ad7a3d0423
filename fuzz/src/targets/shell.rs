//! Stricter callers get stricter rulings, and nothing that follows a destructive command lets it through.

use serde_json::json;
use tierwise::guard::Ruling;
use tierwise::internal::{Caller, ToolCall, inspect};

use crate::invariants::ROUTER;

pub fn check(command: &str) {
    let rule = |command: &str, caller| {
        let input = json!({ "command": command });
        inspect(ROUTER.config(), ToolCall { tool: "Bash", input: &input, caller, cwd: Some("/home/me/app") })
    };
    let callers = [Caller::Trusted, Caller::Stranded, Caller::Subagent, Caller::ReadOnly];
    let found = callers.map(|caller| rule(command, caller));
    assert!(found.is_sorted_by_key(|found| found.verdict));
    assert!(!found[2].irreversible || found[2].verdict == Ruling::Deny);
    assert!(found.iter().all(|found| found.verdict == Ruling::Pass || !found.reasons.is_empty()));
    assert_eq!(rule(&format!("dropdb shop\n{command}"), Caller::Subagent).verdict, Ruling::Deny);
}
