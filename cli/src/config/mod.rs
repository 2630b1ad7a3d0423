//! `tierwise config`: what is in force, and where each value came from; and changing it.

pub(crate) mod edit;
pub(crate) mod file;

use std::fmt::{self, Write};

use tierwise::internal::{Layers, Setting, printable};
use tierwise_store::{Places, config};
use toml_edit::Value;

use self::file::Scope;
use crate::Outcome;
use crate::context::Context;
use crate::style::{self, BOLD, DIM};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    change: Option<Change>,
    /// Also list the built-in models and their prices
    #[arg(long)]
    all: bool,
    /// Print every setting as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Set a key, as in `config set preset careful`
    Set {
        #[command(flatten)]
        target: Target,
        /// A word, a number, true or false, or a list such as `["a", "b"]`
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Remove a key, so that its default applies
    Unset(Target),
    /// Add one item to a list, as in `config add checks "make test"`
    Add {
        #[command(flatten)]
        target: Target,
        item: String,
    },
    /// Remove one item from a list
    Remove {
        #[command(flatten)]
        target: Target,
        item: String,
    },
}

#[derive(clap::Args)]
struct Target {
    /// A key as `tierwise config` lists it
    key: String,
    /// Change the project's .tierwise.toml, not your own file
    #[arg(long)]
    project: bool,
    /// Change your own settings for this project alone
    #[arg(long, conflicts_with = "project")]
    here: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let places = Places::find(None)?;
    match &args.change {
        Some(change) => apply(change, &places, context),
        None => show(args, &places, context),
    }
}

fn apply(change: &Change, places: &Places, context: &Context) -> Outcome {
    let (Change::Set { target, .. }
    | Change::Unset(target)
    | Change::Add { target, .. }
    | Change::Remove { target, .. }) = change;
    let key = &target.key;
    let scope = match (target.project, target.here) {
        (true, _) => Scope::Project,
        (_, true) => Scope::UserHere,
        _ => Scope::User,
    };
    let saved = file::change(places, scope, |text| match change {
        Change::Set { value, .. } => edit::set(text, key, typed(key, value)),
        Change::Unset(_) => edit::unset(text, key),
        Change::Add { item, .. } => edit::add(text, key, item),
        Change::Remove { item, .. } => edit::remove(text, key, item),
    })?;
    let path = saved.path.to_string_lossy();

    let mut options = context.options();
    options.lenient = true;
    let settings = config::load(places, &options)?.layers.settings();
    let mut out = format!("{} {}\n", if saved.is_changed { "Saved" } else { "No change to" }, printable(&path));
    if let Some(setting) = settings.iter().find(|setting| setting.key.eq_ignore_ascii_case(key)) {
        write_setting(&mut out, setting)?;
        if matches!(change, Change::Set { .. }) && setting.origin != "default" && !setting.origin.contains(&*path) {
            style::warn(&[format!("{} also sets `{key}`, and overrides this file", setting.origin)]);
        }
    }
    style::print(&out)
}

/// Reads an argument as the type that its key has. What does not fit stays text, to be refused by name.
fn typed(key: &str, text: &str) -> Value {
    let defaults = Layers::default().settings();
    let default = defaults.iter().find(|setting| setting.key.eq_ignore_ascii_case(key));
    let takes_list = default.is_some_and(|setting| setting.value.is_array() || setting.key == "available");
    match text.trim().parse() {
        Ok(list @ Value::Array(_)) => list,
        _ if takes_list => Value::from_iter([text]),
        Ok(Value::Datetime(_)) | Err(_) => text.into(),
        Ok(value) => value,
    }
}

fn write_setting(out: &mut String, setting: &Setting) -> fmt::Result {
    let Setting { key, value, origin, .. } = setting;
    let line = if value.is_null() { format!("{key} is not set") } else { format!("{key} = {value}") };
    let weight = if origin == "default" { anstyle::Style::new() } else { BOLD };
    writeln!(out, "{weight}{:44}{weight:#} {DIM}# {}{DIM:#}", printable(&line), printable(origin))
}

fn show(args: &Args, places: &Places, context: &Context) -> Outcome {
    let loaded = config::load(places, &context.options())?;
    style::warn(&loaded.warnings);
    let settings = loaded.layers.settings();
    if args.json {
        return style::print_json(&serde_json::json!({ "settings": settings, "warnings": loaded.warnings }));
    }

    let mut out = String::new();
    for (name, path) in [("user file", &places.config_file), ("project", &places.project), ("data", &places.data)] {
        writeln!(out, "{DIM}# {name}: {}{DIM:#}", printable(&path.to_string_lossy()))?;
    }
    for setting in &settings {
        if args.all || setting.origin != "default" || !setting.key.starts_with("catalogue.models.") {
            write_setting(&mut out, setting)?;
        }
    }
    style::print(&out)
}
