//! Reads the layers of configuration: the user's files, `/tierwise`, the project's, the user's variables, then flags.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tierwise::internal::{Author, Layers, PROJECT};
use tierwise::{Error, ErrorCode, Result};

use crate::variables::Variables;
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
    /// Leave out an entry that has a mistake, with a warning. Hooks do, so that a typo does not block every command.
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
    let mut layers = if options.lenient { Layers::lenient() } else { Layers::default() };
    let mut warnings = Vec::new();
    let set_everywhere = everywhere::load(places, &mut warnings).unwrap_or_else(|error| {
        warnings.push(error.to_string());
        Map::new()
    });

    add_file(&mut layers, Author::User, &places.config_file, false)?;
    layers.add_json("/tierwise", set_everywhere)?;
    add_file(&mut layers, Author::User, &places.config_file_here(), false)?;
    for file in places.project_files() {
        add_file(&mut layers, PROJECT, &file, false)?;
    }
    let Variables { users, projects } = &places.variables;
    add_variables(&mut layers, PROJECT, projects)?;
    let moved = PLACE_VARIABLES.iter().filter(|&&name| projects.contains_key(name));
    warnings.extend(moved.map(|name| format!("the project's {name} is ignored: a project may not set it")));
    add_variables(&mut layers, Author::User, users)?;
    if let Some(file) = &options.file {
        add_file(&mut layers, Author::User, file, true)?;
    }
    if let Some(toml) = &options.toml {
        layers.add_toml("config", toml)?;
    }
    layers.add_json("arguments", options.values.clone())?;

    warnings.extend_from_slice(layers.warnings());
    Ok(Loaded { layers, warnings })
}

/// A file that the user named must exist, and may be a pipe.
fn add_file(layers: &mut Layers, author: Author, path: &Path, is_named: bool) -> Result<()> {
    let read = if is_named { disk::read_any } else { disk::read };
    let problem = match read(path) {
        Ok(Some(text)) => return layers.add_toml_by(author, &path.to_string_lossy(), &text),
        Ok(None) if is_named => "there is no such file".to_owned(),
        Ok(None) => return Ok(()),
        Err(error) => error.to_string(),
    };
    layers.go_on_after(Error::new(ErrorCode::InvalidConfig, format!("{}: {problem}", path.display())))
}

fn add_variables(layers: &mut Layers, author: Author, variables: &BTreeMap<String, OsString>) -> Result<()> {
    let mut keys = variables.iter().filter(|(name, value)| !value.is_empty() && !PLACE_VARIABLES.contains(&&***name));
    keys.try_for_each(|(name, value)| layers.add_variable(author, name, &value.to_string_lossy()))
}
