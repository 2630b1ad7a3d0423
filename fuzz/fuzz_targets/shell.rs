//! Stricter callers get stricter rulings, and nothing that follows a destructive command lets it through.

#![no_main]

use serde_json::json;
use tierwise::guard::{Caller, GuardSettings, Ruling, inspect};

libfuzzer_sys::fuzz_target!(|command: &str| {
    let rule = |command: &str, caller| {
        inspect("Bash", &json!({ "command": command }), caller, Some("/home/me/app"), &GuardSettings::default(), &[])
    };
    let callers = [Caller::Trusted, Caller::Stranded, Caller::Subagent, Caller::ReadOnly];
    let found = callers.map(|caller| rule(command, caller));
    assert!(found.is_sorted_by_key(|found| found.verdict));
    assert!(!found[2].irreversible || found[2].verdict == Ruling::Deny);
    assert!(found.iter().all(|found| found.verdict == Ruling::Pass || !found.reasons.is_empty()));
    assert_eq!(rule(&format!("dropdb shop\n{command}"), Caller::Subagent).verdict, Ruling::Deny);
});
