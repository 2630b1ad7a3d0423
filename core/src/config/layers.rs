//! Merges the layers of configuration, and remembers where each value came from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::source::{self, Assignment};
use super::{Config, project};
use crate::error::{nearest, with_nearest_name};
use crate::{Error, ErrorCode, Result};

const VARIABLE_PREFIX: &str = "TIERWISE_";

/// The defaults with layers on top, weakest first. A layer that has a mistake changes nothing.
///
/// ```
/// let mut layers = tierwise::config::Layers::default();
/// layers.add_toml("config.toml", "preset = 'careful'")?;
/// layers.add_variable("TIERWISE_MAX_MODEL", "sonnet")?;
/// assert_eq!(layers.config().max_model, Some(tierwise::Rung::Sonnet));
/// # Ok::<(), tierwise::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Layers {
    config: Config,
    origins: BTreeMap<String, String>,
    warnings: Vec<String>,
}

/// One value in force.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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
        assignments.iter_mut().for_each(project::confine_ask);
        let proposed = self.merged(&assignments)?;
        assignments.retain(|assignment| {
            let key = assignment.key();
            let refused = project::loosens(&key, &self.config, &proposed);
            if refused {
                self.warn(&format!("{}: `{key}` is ignored: a project may only tighten it", assignment.origin));
            }
            !refused
        });
        self.add(assignments)
    }

    /// Adds an object that has the shape of the TOML file.
    pub fn add_json(&mut self, origin: &str, object: Map<String, Value>) -> Result<()> {
        self.add(source::from_json(origin, object))
    }

    /// Adds a variable such as `TIERWISE_SWITCH_REQUESTS`. One that names no key is left out, with a warning.
    pub fn add_variable(&mut self, name: &str, text: &str) -> Result<()> {
        let variable_for = |key: &str| {
            let key = key.strip_suffix(".enabled").filter(|_| !name.ends_with("_ENABLED")).unwrap_or(key);
            format!("{VARIABLE_PREFIX}{}", key.replace('.', "_").to_ascii_uppercase())
        };
        let settings = self.settings();
        let names: Vec<String> = settings.iter().map(|setting| variable_for(&setting.key)).collect();
        let Some((setting, _)) = settings.iter().zip(&names).find(|(_, known)| *known == name) else {
            let nearest = nearest(name, names.iter().map(String::as_str)).unwrap_or_default();
            self.warn(&format!("{name} is ignored: the nearest valid variable is {nearest}"));
            return Ok(());
        };
        let path = setting.key.split('.').map(str::to_owned).collect();
        let value = source::from_variable(text, &setting.key, &setting.value);
        self.add(vec![Assignment { path, value, origin: name.to_owned() }])
    }

    /// The configuration in force.
    pub const fn config(&self) -> &Config {
        &self.config
    }

    /// The configuration in force, without its history.
    pub fn into_config(self) -> Config {
        self.config
    }

    /// What was left out, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every value in force, by key, with its origin.
    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::new();
        self.list("", tree(&self.config), &mut settings);
        let policy = tree(&self.config.policy());
        for setting in settings.iter_mut().filter(|setting| setting.value.is_null()) {
            if let Some(value) = policy.get(&setting.key) {
                setting.value = value.clone();
                setting.origin = format!("preset {}", self.config.preset);
            }
        }
        settings
    }

    fn list(&self, key: &str, value: Value, settings: &mut Vec<Setting>) {
        match value {
            Value::Object(object) if !object.is_empty() => {
                for (name, value) in object {
                    self.list(format!("{key}.{name}").trim_start_matches('.'), value, settings);
                }
            }
            value => {
                let origin = self.origins.get(key).map_or("default", String::as_str).to_owned();
                settings.push(Setting { key: key.to_owned(), value, origin });
            }
        }
    }

    fn warn(&mut self, warning: &str) {
        self.warnings.push(crate::printable(warning).into_owned());
    }

    fn add(&mut self, assignments: Vec<Assignment>) -> Result<()> {
        if assignments.is_empty() {
            return Ok(());
        }
        self.config = self.merged(&assignments)?;
        for assignment in assignments {
            let key = assignment.key();
            let earlier = self.origins.remove(&key).filter(|_| accumulates(&assignment.path));
            let origin = earlier.into_iter().chain([assignment.origin]).collect::<Vec<_>>().join(" and ");
            self.origins.insert(key, origin);
        }
        Ok(())
    }

    fn merged(&self, assignments: &[Assignment]) -> Result<Config> {
        let mut root = tree(&self.config);
        for assignment in assignments {
            // Serde would read a list into a section by position, past the rules on what a project may set.
            let current = assignment.path.iter().fold(&root, |node, key| &node[key]);
            if current.is_object() && !assignment.value.is_object() {
                let message = format!("{}: `{}` is a section, and takes no value", assignment.origin, assignment.key());
                return Err(Error::new(ErrorCode::InvalidConfig, message));
            }
            assign(&mut root, assignment);
        }
        let mistake = |key: &str, problem: &str| {
            let related = |other: &String| other.starts_with(key) || key.starts_with(other.as_str());
            let culprit = (assignments.iter().find(|assignment| assignment.key() == key))
                .or_else(|| assignments.iter().find(|assignment| related(&assignment.key())))
                .or(assignments.first());
            let origin = culprit.map_or("", |assignment| &assignment.origin);
            let problem = with_nearest_name(problem, "key").unwrap_or_else(|| format!("{key}: {problem}"));
            Error::new(ErrorCode::InvalidConfig, format!("{origin}: {problem}"))
        };
        let mut track = serde_path_to_error::Track::new();
        let config = Config::deserialize(serde_path_to_error::Deserializer::new(root, &mut track))
            .map_err(|error| mistake(&track.path().to_string(), &error.to_string()))?;
        config.first_mistake().map_or(Ok(config), |(key, problem)| Err(mistake(&key, &problem)))
    }
}

fn tree(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

fn accumulates(path: &[String]) -> bool {
    path.first().is_some_and(|section| section == "risk" || section == "checks")
}

fn assign(root: &mut Value, Assignment { path, value, .. }: &Assignment) {
    let slot = path.iter().fold(root, |node, key| {
        if !node.is_object() {
            *node = Value::Object(Map::new());
        }
        &mut node[key]
    });
    let is_switch = slot.is_boolean() || *path == ["reach_haiku"];
    match (slot, value) {
        (Value::Array(list), Value::Array(more)) if accumulates(path) => list.extend(more.iter().cloned()),
        (Value::Object(_), Value::Object(_)) => {}
        (slot, _) => *slot = source::as_switch(value).filter(|_| is_switch).map_or_else(|| value.clone(), Value::Bool),
    }
}
