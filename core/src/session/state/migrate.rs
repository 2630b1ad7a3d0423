//! Brings a state that an earlier release stored to today's format.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::commands::checks::CheckScope;

/// Where each value of format 1 lay, and where it lies in format 2. The rest have stayed.
const MOVES: &[(&str, &str)] = &[
    ("/prompts", "/host/clock/prompts"),
    ("/session/now", "/host/clock/now"),
    ("/session/abilities", "/host/abilities"),
    ("/session/setup", "/host/setup"),
    ("/session/available", "/host/available"),
    ("/session/answered", "/host/answered"),
    ("/rests", "/host/rests"),
    ("/judges", "/host/judges"),
    ("/session/model", "/choices/selected"),
    ("/session/restored", "/choices/restored"),
    ("/session/mode", "/choices/mode"),
    ("/session/plan_mode", "/choices/plan_mode"),
    ("/pins", "/choices/pins"),
    ("/turn/fixed", "/choices/turn_pins"),
    ("/turn/progress/pinned_model", "/choices/turn_model"),
    ("/session/cache_ttl", "/conversation/cache_ttl"),
    ("/conversation/last", "/conversation/last_model"),
    ("/ledger", "/conversation/ledger"),
    ("/task/story", "/task/brief"),
    ("/ended_floor", "/task/ended_floor"),
    ("/turn/issuer", "/turn/running_model"),
    ("/turn/progress/offer", "/turn/progress/gap"),
];

pub(super) fn from_format_1(mut memory: Value) -> Value {
    if memory["session"]["setup"]["fast"] == true {
        put(&mut memory, "/choices/host_pin", json!("fast_mode"));
    } else if memory["session"]["agent_has_model"] == true {
        put(&mut memory, "/choices/host_pin", json!("agent"));
    }
    for (from, to) in MOVES {
        if let Some(value) = memory.pointer_mut(from).map(Value::take) {
            put(&mut memory, to, value);
        }
    }
    // The first release stored a check's name, and not what it looked at. The second stored that in words.
    let checks = memory.pointer_mut("/task/work/checks").and_then(Value::as_array_mut);
    for check in checks.into_iter().flatten() {
        let scope = match CheckScope::deserialize(&check["scope"]) {
            Ok(scope) => scope.with_fingerprints(),
            Err(_) => CheckScope::of_name(check["name"].as_str().unwrap_or_default()),
        };
        put(check, "/scope", json!(scope));
    }
    memory
}

/// Makes the objects on the way. Anything else on the way is damage, which reading the state then reports.
fn put(root: &mut Value, path: &str, value: Value) {
    let mut keys = path.split('/').skip(1);
    if let Some(place) = keys.try_fold(root, |at, key| Some(at.as_object_mut()?.entry(key).or_insert(json!({})))) {
        *place = value;
    }
}
