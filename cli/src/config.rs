//! `tierwise config`: what is in force, and where each value came from.

use std::fmt::Write;

use tierwise::config::Setting;
use tierwise::printable;
use tierwise_store::{Places, config};

use crate::context::{Context, Outcome};
use crate::style::{self, BOLD, DIM};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also list the built-in models and their prices
    #[arg(long)]
    all: bool,
    /// Print every setting as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let places = Places::find(None)?;
    let loaded = config::load(&places, &context.options())?;
    style::warn(&loaded.warnings);
    let settings = loaded.layers.settings();
    if args.json {
        return style::print_json(&serde_json::json!({ "settings": settings, "warnings": loaded.warnings }));
    }

    let mut out = String::new();
    for (name, path) in [("user file", &places.config_file), ("project", &places.project), ("data", &places.data)] {
        writeln!(out, "{DIM}# {name}: {}{DIM:#}", printable(&path.to_string_lossy()))?;
    }
    for Setting { key, value, origin, .. } in &settings {
        let is_default = origin == "default";
        if args.all || !is_default || !key.starts_with("catalogue.models.") {
            let line = if value.is_null() { format!("{key} is not set") } else { format!("{key} = {value}") };
            let weight = if is_default { anstyle::Style::new() } else { BOLD };
            writeln!(out, "{weight}{:44}{weight:#} {DIM}# {}{DIM:#}", printable(&line), printable(origin))?;
        }
    }
    style::print(&out)
}
