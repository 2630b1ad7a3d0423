//! Merges the layers of configuration, and remembers where each value came from.

mod lenient;
mod merge;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value};

use self::lenient::may_be_rule;
use self::merge::{Merged, Values, accumulates, to_json};
use super::source::{self, Assignment};
use super::{Config, glob, project};
use crate::base::error::nearest;
use crate::base::{Result, text};

const VARIABLE_PREFIX: &str = "TIERWISE_";

/// The defaults with layers on top, weakest first. A layer that has a mistake changes nothing, unless they are lenient.
#[derive(Debug, Clone, Default)]
pub struct Layers {
    values: Values,
    origins: BTreeMap<String, String>,
    warnings: Vec<String>,
    is_lenient: bool,
}

/// Whose a layer is.
#[derive(Debug, Clone, Copy)]
pub enum Author {
    /// The user's own.
    User,
    /// It comes with a clone. A value that would loosen a floor or a guard is left out, with a warning.
    Project {
        /// Tells whether a command could be a check, which takes the shell reader.
        can_be_check: fn(&str) -> bool,
    },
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
    /// Layers that leave out a faulty entry with a warning, and keep the rest.
    pub fn lenient() -> Self {
        Self { is_lenient: true, ..Self::default() }
    }

    /// The same values, without the warnings so far. From here on, a mistake is an error.
    #[must_use]
    pub fn into_strict(self) -> Self {
        Self { is_lenient: false, warnings: Vec::new(), ..self }
    }

    /// Adds the text of a TOML file that the user controls. `origin` names it in messages.
    pub fn add_toml(&mut self, origin: &str, text: &str) -> Result<()> {
        self.add_toml_by(Author::User, origin, text)
    }

    /// Adds the text of anyone's TOML file.
    pub fn add_toml_by(&mut self, author: Author, origin: &str, text: &str) -> Result<()> {
        let (mut assignments, slip) = source::from_toml(origin, text);
        if let Some(error) = slip {
            self.go_on_after(error)?;
            // Below a broken heading, another section's `enabled` would count as the guard's.
            assignments.retain(|assignment| assignment.path != ["guard", "enabled"]);
        }
        self.add(author, assignments)
    }

    /// Adds an object that has the shape of the TOML file.
    pub fn add_json(&mut self, origin: &str, object: Map<String, Value>) -> Result<()> {
        self.add(Author::User, source::from_json(origin, object))
    }

    /// Adds a variable such as `TIERWISE_SWITCH_REQUESTS`. One that names no key is left out, with a warning.
    pub fn add_variable(&mut self, author: Author, name: &str, text: &str) -> Result<()> {
        let Some((key, current)) = self.named_by(name) else {
            let known: Vec<_> = self.settings().iter().map(|setting| variable_for(&setting.key, name)).collect();
            self.warn(&match nearest(name, known.iter().map(String::as_str)) {
                Some(nearest) => format!("{name} is ignored: the nearest valid variable is {nearest}"),
                None => format!("{name} is ignored: it names no key"),
            });
            if may_be_rule(name, text) {
                self.values.note_unread_rules();
            }
            return Ok(());
        };
        let path = key.split('.').map(str::to_owned).collect();
        let value = source::from_variable(text, &key, &current);
        let origin = if matches!(author, Author::User) { name.to_owned() } else { format!("the project's {name}") };
        self.add(author, vec![Assignment::new(path, value, origin)])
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
        let setting = |(key, value): (String, Value)| {
            if key == "failure_cost" && value.is_null() {
                return Setting {
                    key,
                    value: to_json(&config.failure_cost()),
                    origin: format!("preset {}", config.preset),
                };
            }
            let origin = self.origins.get(&key).map_or("default", String::as_str).to_owned();
            Setting { key, value, origin }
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

    fn add(&mut self, author: Author, mut assignments: Vec<Assignment>) -> Result<()> {
        if assignments.is_empty() {
            return Ok(());
        }
        if matches!(author, Author::Project { .. }) {
            assignments.iter_mut().for_each(project::confine);
        }
        let Some(merged) = self.merge_sound(&mut assignments)? else { return Ok(()) };
        if let Author::Project { can_be_check } = author {
            let objections =
                project::leave_out_loosening(&mut assignments, self.config(), &merged.config, can_be_check);
            if !objections.is_empty() {
                for objection in objections {
                    self.warn(&objection);
                }
                return self.add(Author::User, assignments);
            }
        }
        self.accept(merged, assignments);
        Ok(())
    }

    /// Such a glob does no harm, so it is no error.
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
