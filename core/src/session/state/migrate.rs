//! Brings a state that an earlier release stored to today's format.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::{Choice, Rung, Tier};
use crate::commands::checks::CheckScope;
use crate::pipeline::plan::Job;
use crate::pipeline::{CERTAIN, SUSPECTED};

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
    ("/task/floor/last_turn/asked", "/task/floor/is_asked_for"),
    ("/task/ladder/complaints_in_a_row", "/task/attempts/failed"),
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
    put_chance_of_risk(&mut memory);
    // A floor ended at the third calm prompt, as it does from these shares.
    if let Some(calm @ 1..) = memory["task"]["floor"]["calm_prompts"].as_u64() {
        put(&mut memory, "/task/floor/faded", json!(if calm == 1 { 40 } else { 64 }));
    }
    if let Ok(tier) = Tier::deserialize(&memory["turn"]["tier"]) {
        let needs = [&memory["task"]["needed"], &memory["turn"]["wanted"]].map(|model| Rung::deserialize(model).ok());
        let least = Choice { model: needs[0].max(needs[1]), effort: None };
        put(&mut memory, "/turn/job", json!(Job { least, ..Job::of_size(tier) }));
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

/// Format 1 told a critical floor, a suspicion and an ended floor apart, and each is a chance now.
fn put_chance_of_risk(memory: &mut Value) {
    let floor = &memory["task"]["floor"];
    let chance = if floor["risk"] == "critical" {
        CERTAIN
    } else if floor["suspected"] == true || memory["ended_floor"].is_object() {
        SUSPECTED
    } else {
        return;
    };
    put(memory, "/task/floor/latest_chance", json!(chance));
}

/// Makes the objects on the way. Anything else on the way is damage, which reading the state then reports.
fn put(root: &mut Value, path: &str, value: Value) {
    let mut keys = path.split('/').skip(1);
    if let Some(place) = keys.try_fold(root, |at, key| Some(at.as_object_mut()?.entry(key).or_insert(json!({})))) {
        *place = value;
    }
}
