//! `tierwise install` and `tierwise uninstall`. Either can be run twice.

use std::fmt::Write;
use std::fs;
use std::path::{self, Path};

use anyhow::Context as _;
use tierwise::internal::printable;
use tierwise::{Config, Mode, VERSION};
use tierwise_store::Places;
use tierwise_store::config::{self, Options};

use super::claude::{self, Claude};
use super::files::remove;
use super::{bundle, program, settings};
use crate::Outcome;
use crate::config::file::{self, Scope};
use crate::context::Context;
use crate::style::{self, BOLD};

#[derive(clap::Args)]
pub(crate) struct InstallArgs {
    /// Enable it for this project alone, in a .claude/settings.json that a team can commit
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    claude: Claude,
}

#[derive(clap::Args)]
pub(crate) struct UninstallArgs {
    /// Also delete the stored sessions, the learned floors and the log
    #[arg(long)]
    purge: bool,
    /// Only take it out of this project's .claude/settings.json
    #[arg(long, conflicts_with = "purge")]
    project: bool,
    #[command(flatten)]
    claude: Claude,
}

pub(crate) fn install(args: &InstallArgs, context: &Context) -> Outcome {
    let places = Places::find(None)?;
    let project = args.project.then_some(places.project.as_path());
    anyhow::ensure!(
        !(args.project && settings::project_is_home(&places)),
        "{} is your home, not a project; run this in a project, or leave out --project",
        places.project.display()
    );
    let config_file = project.map_or_else(|| places.config_file.clone(), |project| project.join(".tierwise.toml"));
    let new_config = config_to_write(&config_file, context)?;
    let marketplace = path::absolute(bundle::marketplace(&places))?;
    let copies = path::absolute(program::copies(&places))?;
    style::warn(claude::too_old(&args.claude.version()?).as_slice());

    settings::keep_copy(&places).with_context(|| format!("cannot write {}", marketplace.display()))?;
    let copy = program::keep_copy(&copies, bundle::recorded_program(&marketplace.join("plugin")))?;
    bundle::write(&marketplace, &copy)?;
    program::remove_other_copies(&copies, &copy);
    args.claude.install(&marketplace, project)?;
    if let Some(line) = new_config {
        let scope = if args.project { Scope::Project } else { Scope::User };
        file::change(&places, scope, |_| Ok(format!("{line}\n")))?;
        style::print(&format!("Wrote {line} to {}.\n", printable(&config_file.to_string_lossy())))?;
    }
    let mode = config::load(&places, &Options { lenient: true, ..context.options() })?.layers.config().mode;
    style::print(&what_next(project, mode)?)
}

fn what_next(project: Option<&Path>, mode: Mode) -> anyhow::Result<String> {
    let tierwise = program::command();
    let mut out = format!("Installed the plugin of Tierwise {VERSION}. Your next Claude Code session ");
    if let Some(project) = project {
        write!(out, "in {} ", printable(&project.to_string_lossy()))?;
    }
    match mode {
        Mode::On => writeln!(out, "is routed.")?,
        mode => writeln!(out, "loads it, with the mode set to {mode}.")?,
    }
    if project.is_some() {
        writeln!(
            out,
            "For a team, commit .claude/settings.json. Each teammate runs `{tierwise} install --project` once."
        )?;
    }
    writeln!(out, "\nTry next:")?;
    for (command, effect) in [
        ("claude", "ask anything; the bar above the prompt shows the model"),
        ("/tierwise why", "in that session, explains the route"),
        ("/tierwise off", "in that session, stops routing"),
        (&format!("{tierwise} replay"), "shows what routing would have done with your past sessions"),
        (&format!("{tierwise} doctor"), "checks this install"),
    ] {
        writeln!(out, "  {BOLD}{command:19}{BOLD:#}  {effect}")?;
    }
    Ok(out)
}

/// The line that makes `--preset` last. A configuration file that exists is the user's, and is never rewritten.
fn config_to_write(file: &Path, context: &Context) -> anyhow::Result<Option<String>> {
    let name = file.display();
    anyhow::ensure!(context.config.is_none(), "the plugin would not read --config; put those settings in {name}");
    let Some(preset) = context.preset else { return Ok(None) };
    let line = format!("preset = \"{preset}\"");
    if !file.exists() {
        return Ok(Some(line));
    }
    let in_file = fs::read_to_string(file).ok().and_then(|text| Config::from_toml(&text).ok());
    anyhow::ensure!(
        in_file.is_some_and(|config| config.preset == preset),
        "--preset does not change your configuration file; put {line} at the top of {name}, and run this again"
    );
    Ok(None)
}

pub(crate) fn uninstall(args: &UninstallArgs, _: &Context) -> Outcome {
    let places = Places::find(None)?;
    if args.project {
        return uninstall_from_project(&args.claude, &places);
    }
    let was_installed = args.claude.uninstall()?;
    settings::restore(&places).with_context(|| format!("cannot restore {}", settings::file(&places).display()))?;
    remove(&bundle::marketplace(&places))?;
    // Windows refuses to delete a program that is running.
    if let Err(error) = remove(&program::copies(&places)) {
        style::warn(&[format!("{error:#}; close Claude Code, and run this again")]);
    }

    let mut out = String::from(if was_installed { "Removed the plugin.\n" } else { "The plugin is not installed.\n" });
    let data = places.data.to_string_lossy();
    if places.data.exists() && args.purge {
        let rest = if tierwise_store::purge(&places)? { "" } else { ", and left the other files there" };
        writeln!(out, "Deleted Tierwise's data in {}{rest}.", printable(&data))?;
    } else if places.data.exists() {
        writeln!(
            out,
            "Its data stays in {}; `{} uninstall --purge` deletes it.",
            printable(&data),
            program::command()
        )?;
    }
    style::print(&out)
}

fn uninstall_from_project(claude: &Claude, places: &Places) -> Outcome {
    let file = settings::project_file(places);
    let name = file.to_string_lossy();
    let name = printable(&name);
    if !settings::project_has_plugin(places) {
        return style::print("The plugin is not installed for this project.\n");
    }
    claude.uninstall_from(&places.project).with_context(|| format!("delete {} from {name} by hand", claude::PLUGIN))?;
    style::print(&format!(
        "Removed the plugin from {name}. `{} uninstall` removes it everywhere.\n",
        program::command()
    ))
}
