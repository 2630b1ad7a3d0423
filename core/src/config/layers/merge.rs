//! Puts a layer's assignments on top of a configuration.
//!
//! Serde checks the types, so values pass through JSON and a new key needs no code here. A hook does this each time it
//! starts, so only the keys that some layer has set make that trip. The rest take their defaults.

use std::mem;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::error::with_nearest_name;
use crate::base::{Error, ErrorCode};
use crate::config::Config;
use crate::config::source::{self, Assignment};

/// This section is larger than all others together, so it becomes JSON only for a layer that changes it.
const CATALOGUE: &str = "catalogue";

/// A configuration, and the JSON that the next layer starts from.
#[derive(Debug, Clone, Default)]
pub(super) struct Values {
    config: Config,
    /// Each top-level key's default, with no models in the catalogue. It is empty until the first layer.
    defaults: Map<String, Value>,
    /// The whole value of each top-level key that a layer has set, apart from the catalogue.
    changed: Map<String, Value>,
}

/// A valid configuration that is not yet in force.
pub(super) struct Merged {
    pub config: Config,
    changed: Map<String, Value>,
}

/// Why some assignments make no configuration.
pub(super) struct Mistake {
    pub error: Error,
    /// The index of the assignment that is to blame.
    pub at: usize,
}

impl Values {
    pub(super) const fn config(&self) -> &Config {
        &self.config
    }

    pub(super) fn into_config(self) -> Config {
        self.config
    }

    /// The top-level keys that `is_wanted` picks, with their present values.
    pub(super) fn matching(&mut self, is_wanted: impl Fn(&str) -> bool) -> Map<String, Value> {
        self.prepare_defaults();
        let wanted = self.defaults.iter().filter(|(key, _)| is_wanted(key));
        let present = |(key, default): (&String, &Value)| match key.as_str() {
            CATALOGUE => (key.clone(), to_json(&self.config.catalogue)),
            _ => (key.clone(), self.changed.get(key).unwrap_or(default).clone()),
        };
        wanted.map(present).collect()
    }

    /// What the assignments would make of the configuration. Nothing changes until [`Self::accept`].
    pub(super) fn merge(&mut self, assignments: &[Assignment]) -> Result<Merged, Mistake> {
        let is_assigned = |key: &str| assignments.iter().any(|assignment| assignment.path[0] == key);
        let mut table = self.changed.clone();
        table.extend(self.matching(is_assigned));
        let keeps_catalogue = !table.contains_key(CATALOGUE);
        if keeps_catalogue {
            // Without this stand-in, serde would build the built-in models again.
            table.insert(CATALOGUE.to_owned(), self.defaults[CATALOGUE].clone());
        }
        let mut root = Value::Object(table);
        for (at, assignment) in assignments.iter().enumerate() {
            assign(&mut root, assignment).map_err(|error| Mistake { error, at })?;
        }

        let mut track = serde_path_to_error::Track::new();
        let mut config = Config::deserialize(serde_path_to_error::Deserializer::new(&root, &mut track))
            .map_err(|error| mistake(assignments, &track.path().to_string(), &error.to_string()))?;
        if keeps_catalogue {
            config.catalogue.clone_from(&self.config.catalogue);
        }
        if let Some((key, problem)) = config.first_mistake() {
            return Err(mistake(assignments, &key, &problem));
        }
        let mut changed = into_table(root);
        changed.remove(CATALOGUE);
        Ok(Merged { config, changed })
    }

    pub(super) fn accept(&mut self, merged: Merged) {
        let has_unread_rules = self.config.guard.has_unread_rules;
        self.config = merged.config;
        self.config.guard.has_unread_rules = has_unread_rules;
        self.changed = merged.changed;
    }

    pub(super) const fn note_unread_rules(&mut self) {
        self.config.guard.has_unread_rules = true;
    }

    fn prepare_defaults(&mut self) {
        if self.defaults.is_empty() {
            let models = mem::take(&mut self.config.catalogue.models);
            self.defaults = into_table(to_json(&self.config));
            self.config.catalogue.models = models;
        }
    }
}

pub(super) fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

fn into_table(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(table) => table,
        _ => Map::new(),
    }
}

/// Whether each layer adds to the list at this path, where other values are replaced.
pub(super) fn accumulates(path: &[String]) -> bool {
    match path {
        [section, key] if section == "guard" => matches!(key.as_str(), "deny" | "ask" | "pass" | "wrappers"),
        [section, ..] => matches!(section.as_str(), "risk" | "rules" | "checks") && path[path.len() - 1] != "level",
        [] => false,
    }
}

fn assign(root: &mut Value, assignment: &Assignment) -> Result<(), Error> {
    let Assignment { path, value, origin, goes_first } = assignment;
    let slot = path.iter().fold(root, |node, key| {
        if !node.is_object() {
            *node = Value::Object(Map::new());
        }
        &mut node[key]
    });
    let takes_boolean = slot.is_boolean() || *path == ["reach_haiku"];
    match (slot, value) {
        (Value::Object(_), Value::Object(_)) => {}
        // Serde would read a list into a section by position, past the rules on what a project may set.
        (Value::Object(_), _) => {
            let message = format!("{origin}: `{}` is a section, and takes no value", assignment.key());
            return Err(Error::new(ErrorCode::InvalidConfig, message));
        }
        (Value::Array(list), Value::Array(more)) if accumulates(path) => {
            let at = if *goes_first { 0 } else { list.len() };
            list.splice(at..at, more.iter().cloned());
        }
        (slot, _) if takes_boolean => *slot = source::as_boolean(value).map_or_else(|| value.clone(), Value::Bool),
        (slot, _) => *slot = value.clone(),
    }
    Ok(())
}

/// Blames a problem at `key` on the assignment that is nearest to that key.
fn mistake(assignments: &[Assignment], key: &str, problem: &str) -> Mistake {
    let is_below =
        |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']));
    let is_related = |other: &str| is_below(other, key) || is_below(key, other);
    let exact = assignments.iter().position(|assignment| assignment.key() == key);
    let at = exact.or_else(|| assignments.iter().position(|assignment| is_related(&assignment.key()))).unwrap_or(0);
    let origin = assignments.get(at).map_or("", |assignment| &assignment.origin);
    let problem = with_nearest_name(problem, "key").unwrap_or_else(|| format!("{key}: {problem}"));
    Mistake { error: Error::new(ErrorCode::InvalidConfig, format!("{origin}: {problem}")), at }
}
