//! The agents that Claude Code's `--agents` defines for one session.

use std::path::Path;

use serde_json::Value;
use tierwise::internal::{Agent, Finding, parse_object};

use super::{Found, Scope, files};
use crate::Places;

/// What stands in place of a file's path.
const ORIGIN: &str = "--agents";

pub(super) fn agents(places: &Places, skipped: &mut Vec<Finding>) -> Vec<Found> {
    let by_name = match &places.flags.agents {
        None => return Vec::new(),
        Some(Value::String(json)) => parse_object(json.as_bytes()).ok(),
        Some(other) => other.as_object().cloned(),
    };
    let Some(by_name) = by_name else {
        skipped.push(files::finding(Path::new(ORIGIN), "it is not a JSON object"));
        return Vec::new();
    };
    let found = |(name, fields)| Found { agent: agent(name, &fields), scope: Scope::Session, path: ORIGIN.to_owned() };
    by_name.into_iter().map(found).collect()
}

/// A field of an unexpected type counts as absent, so that it cannot cost the agent its model.
fn agent(name: String, fields: &Value) -> Agent {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let list = |value: &Value| value.as_array().map(|items| items.iter().filter_map(text).collect());
    let mut agent = Agent::new(name, text(&fields["description"]).unwrap_or_default());
    agent.model = text(&fields["model"]);
    agent.effort = fields["effort"].as_str().and_then(|effort| effort.parse().ok());
    agent.tools = list(&fields["tools"]);
    agent.disallowed_tools = list(&fields["disallowedTools"]);
    agent.skills = list(&fields["skills"]);
    agent
}
