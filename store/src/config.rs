//! Reads the layers of configuration: the user's file, `/tierwise`, the project's file, variables, then flags.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tierwise::internal::Layers;
use tierwise::{Error, ErrorCode, Result};

use crate::places::PROJECT_FILE;
use crate::{Places, disk, everywhere};

/// Variables that say where things are, and set no key.
const PLACE_VARIABLES: [&str; 2] = ["TIERWISE_BIN", "TIERWISE_HOME"];

/// The strongest layers, which the caller gives.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// A further file, as `--config` gives.
    pub file: Option<PathBuf>,
    /// TOML text, on top of that file.
    pub toml: Option<String>,
    /// Values in the shape of the TOML file, as `--preset` gives.
    pub values: Map<String, Value>,
    /// Leave out a layer that has a mistake, with a warning. Hooks do, so that a typo does not block every command.
    pub lenient: bool,
}

/// The configuration in force.
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct Loaded {
    /// The values and their origins.
    pub layers: Layers,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

/// Reads every layer.
///
/// # Errors
///
/// [`ErrorCode::InvalidConfig`] for a mistake or an unreadable file, unless [`Options::lenient`] is set.
#[doc(hidden)]
pub fn load(places: &Places, options: &Options) -> Result<Loaded> {
    let (mut layers, mut warnings) = (Layers::default(), Vec::new());
    let set_everywhere = everywhere::load(places, &mut warnings).unwrap_or_else(|error| {
        warnings.push(error.to_string());
        Map::new()
    });
    let mut check = |result: Result<()>| match result {
        Err(error) if options.lenient => {
            warnings.push(format!("{error}; going on without it"));
            Ok(())
        }
        other => other,
    };

    check(add_file(&places.config_file, false, |origin, text| layers.add_toml(origin, text)))?;
    check(layers.add_json("/tierwise", set_everywhere))?;
    check(add_file(&places.project.join(PROJECT_FILE), false, |origin, text| layers.add_project_toml(origin, text)))?;
    for (name, value) in variables() {
        check(layers.add_variable(&name, &value))?;
    }
    if let Some(file) = &options.file {
        check(add_file(file, true, |origin, text| layers.add_toml(origin, text)))?;
    }
    if let Some(toml) = &options.toml {
        check(layers.add_toml("config", toml))?;
    }
    check(layers.add_json("arguments", options.values.clone()))?;

    warnings.extend_from_slice(layers.warnings());
    Ok(Loaded { layers, warnings })
}

/// A file that the user named must exist, and may be a pipe.
fn add_file(path: &Path, is_named: bool, add: impl FnOnce(&str, &str) -> Result<()>) -> Result<()> {
    let unreadable = |problem: &str| Error::new(ErrorCode::InvalidConfig, format!("{}: {problem}", path.display()));
    let read = if is_named { disk::read_any } else { disk::read };
    match read(path).map_err(|error| unreadable(&error.to_string()))? {
        Some(text) => add(&path.to_string_lossy(), &text),
        None if is_named => Err(unreadable("there is no such file")),
        None => Ok(()),
    }
}

fn variables() -> Vec<(String, String)> {
    let ours =
        env::vars_os().filter(|(name, value)| name.as_encoded_bytes().starts_with(b"TIERWISE_") && !value.is_empty());
    let texts = ours.map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
    let mut variables: Vec<_> = texts.filter(|(name, _)| !PLACE_VARIABLES.contains(&name.as_str())).collect();
    variables.sort_unstable();
    variables
}
