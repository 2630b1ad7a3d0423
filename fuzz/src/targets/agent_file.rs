//! A file gives an agent or a problem, whatever its line ends, and any agent can be linted and ranked.

use tierwise::internal::{AgentIndex, read_agent};

use crate::invariants::{ROUTER, check_answer};

pub fn check(text: &str) {
    let file = read_agent(text);
    assert!(file.agent.is_some() || !file.problems.is_empty());
    if !text.contains(['\r', '\u{feff}']) {
        assert_eq!(read_agent(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).agent, file.agent);
    }
    let lint = serde_json::json!({ "op": "lint_agents", "files": [{ "path": "a.md", "text": text }] });
    assert_eq!(check_answer(&ROUTER.call_json(lint.to_string().as_bytes())).get("error"), None);

    if let Some(agent) = file.agent {
        assert!(!agent.name.is_empty() && !agent.description.is_empty());
        let ranked = AgentIndex::new(vec![agent.clone()]).rank(text);
        assert!(ranked.pick.is_none_or(|pick| pick == agent.name));
    }
}
