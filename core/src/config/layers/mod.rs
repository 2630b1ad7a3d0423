//! Merges the layers of configuration, and remembers where each value came from.

mod merge;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value};

use self::merge::{Merged, Values, accumulates, to_json};
use super::source::{self, Assignment};
use super::{Config, glob, project};
use crate::base::error::nearest;
use crate::base::{Result, text};

const VARIABLE_PREFIX: &str = "TIERWISE_";

/// The defaults with layers on top, weakest first. A layer that has a mistake changes nothing.
#[derive(Debug, Clone, Default)]
pub struct Layers {
    values: Values,
    origins: BTreeMap<String, String>,
    warnings: Vec<String>,
}

/// One value in force.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Setting {
    /// The dotted key.
    pub key: String,
    /// The value; null where none is set.
    pub value: Value,
    /// Where it came from: `default`, a preset, a file and line, a variable or a flag.
    pub origin: String,
}

#[expect(clippy::missing_errors_doc, reason = "each fails alike: `InvalidConfig`, naming the origin and the key")]
impl Layers {
    /// Adds the text of a TOML file that the user controls. `origin` names it in messages.
    pub fn add_toml(&mut self, origin: &str, text: &str) -> Result<()> {
        self.add(source::from_toml(origin, text)?)
    }

    /// Adds a project's file. A value that would loosen a floor or a guard is left out, with a warning.
    pub fn add_project_toml(&mut self, origin: &str, text: &str) -> Result<()> {
        let mut assignments = source::from_toml(origin, text)?;
        for assignment in &mut assignments {
            project::confine_ask(assignment);
            // The last glob that matches decides, and so does the last of equal rules.
            assignment.goes_first = assignment.path[0] != "checks";
        }
        let proposed = self.values.merge(&assignments)?;
        let proposed_count = assignments.len();
        assignments.retain(|assignment| {
            let objection = project::objection(assignment, self.config(), &proposed.config);
            if let Some(why) = objection {
                self.warn(&format!("{}: `{}` is ignored: {why}", assignment.origin, assignment.key()));
            }
            objection.is_none()
        });
        if assignments.len() < proposed_count {
            return self.add(assignments);
        }
        self.accept(proposed, assignments);
        Ok(())
    }

    /// Adds an object that has the shape of the TOML file.
    pub fn add_json(&mut self, origin: &str, object: Map<String, Value>) -> Result<()> {
        self.add(source::from_json(origin, object))
    }

    /// Adds a variable such as `TIERWISE_SWITCH_REQUESTS`. One that names no key is left out, with a warning.
    pub fn add_variable(&mut self, name: &str, text: &str) -> Result<()> {
        let Some((key, current)) = self.named_by(name) else {
            let known: Vec<_> = self.settings().iter().map(|setting| variable_for(&setting.key, name)).collect();
            self.warn(&match nearest(name, known.iter().map(String::as_str)) {
                Some(nearest) => format!("{name} is ignored: the nearest valid variable is {nearest}"),
                None => format!("{name} is ignored: it names no key"),
            });
            return Ok(());
        };
        let path = key.split('.').map(str::to_owned).collect();
        let value = source::from_variable(text, &key, &current);
        self.add(vec![Assignment::new(path, value, name.to_owned())])
    }

    /// The configuration in force.
    pub const fn config(&self) -> &Config {
        self.values.config()
    }

    /// The configuration in force, without its history.
    pub fn into_config(self) -> Config {
        self.values.into_config()
    }

    /// What was left out, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every value in force, by key, with its origin.
    pub fn settings(&self) -> Vec<Setting> {
        let config = self.config();
        let of_preset = to_json(&config.policy());
        let setting = |(key, value): (String, Value)| match of_preset.get(&key) {
            Some(preset_value) if value.is_null() => {
                Setting { key, value: preset_value.clone(), origin: format!("preset {}", config.preset) }
            }
            _ => {
                let origin = self.origins.get(&key).map_or("default", String::as_str).to_owned();
                Setting { key, value, origin }
            }
        };
        dotted("", to_json(config)).into_iter().map(setting).collect()
    }

    /// The dotted key that a variable names, and its present value.
    fn named_by(&mut self, variable: &str) -> Option<(String, Value)> {
        let name = variable.strip_prefix(VARIABLE_PREFIX)?.to_ascii_lowercase();
        let candidates = self.values.matching(|key| name.starts_with(key));
        dotted("", Value::Object(candidates)).into_iter().find(|(key, _)| variable_for(key, variable) == variable)
    }

    fn warn(&mut self, warning: &str) {
        self.warnings.push(text::printable(warning).into_owned());
    }

    fn add(&mut self, assignments: Vec<Assignment>) -> Result<()> {
        if !assignments.is_empty() {
            let merged = self.values.merge(&assignments)?;
            self.accept(merged, assignments);
        }
        Ok(())
    }

    /// An error would drop the whole file, and with it the globs that do work.
    fn warn_of_idle_globs(&mut self, merged: &Config, assignments: &[Assignment]) {
        let of_risk = assignments.iter().filter(|assignment| assignment.path[0] == "risk");
        let by_key: BTreeMap<_, _> = of_risk.map(|assignment| (assignment.key(), assignment)).collect();
        for (key, globs) in merged.risk.glob_lists() {
            let Some(Assignment { value: Value::Array(added), origin, .. }) = by_key.get(&key) else { continue };
            let added: BTreeSet<_> = added.iter().filter_map(Value::as_str).collect();
            for (glob, why) in glob::never_matching(globs).filter(|(glob, _)| added.contains(glob)) {
                self.warn(&format!("{origin}: {key}: `{glob}` can never match: {why}"));
            }
        }
    }

    fn accept(&mut self, merged: Merged, assignments: Vec<Assignment>) {
        self.warn_of_idle_globs(&merged.config, &assignments);
        self.values.accept(merged);
        for assignment in assignments {
            let key = assignment.key();
            let origin = match self.origins.get(&key) {
                Some(earlier) if accumulates(&assignment.path) => format!("{earlier} and {}", assignment.origin),
                _ => assignment.origin,
            };
            self.origins.insert(key, origin);
        }
    }
}

/// Every value at or below `key`, with its dotted key. An empty table counts as one value.
fn dotted(key: &str, value: Value) -> Vec<(String, Value)> {
    match value {
        Value::Object(table) if !table.is_empty() => {
            let below = |(name, value)| dotted(format!("{key}.{name}").trim_start_matches('.'), value);
            table.into_iter().flat_map(below).collect()
        }
        value => vec![(key.to_owned(), value)],
    }
}

/// The variable for a key. `guard.enabled` has two, with and without `_ENABLED`; this gives the one spelt like `typed`.
fn variable_for(key: &str, typed: &str) -> String {
    let key = if typed.ends_with("_ENABLED") { key } else { key.strip_suffix(".enabled").unwrap_or(key) };
    format!("{VARIABLE_PREFIX}{}", key.replace('.', "_").to_ascii_uppercase())
}
