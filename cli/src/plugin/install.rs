//! `tierwise install` and `tierwise uninstall`. Either can be run twice.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

use anyhow::{Context as _, Result};
use tierwise::{VERSION, printable};
use tierwise_store::Places;

use super::claude::{self, Claude};
use super::{bundle, settings};
use crate::context::{Context, Outcome};
use crate::style::{self, BOLD};

/// What Tierwise keeps in its data folder. `TIERWISE_HOME` may name a folder that has other things too.
const DATA: [&str; 5] = ["sessions", "learned", "log", "everywhere.json", ".lock"];

#[derive(clap::Args)]
pub(crate) struct InstallArgs {
    #[command(flatten)]
    claude: Claude,
}

#[derive(clap::Args)]
pub(crate) struct UninstallArgs {
    /// Also delete the stored sessions, the learned floors and the log
    #[arg(long)]
    purge: bool,
    #[command(flatten)]
    claude: Claude,
}

pub(crate) fn install(args: &InstallArgs, _: &Context) -> Outcome {
    let places = Places::find(None)?;
    let marketplace = std::path::absolute(bundle::marketplace(&places))?;
    style::warn(claude::too_old(&args.claude.version()?).as_slice());
    settings::keep_copy(&places).with_context(|| format!("cannot write {}", marketplace.display()))?;
    bundle::write(&marketplace, &env::current_exe()?)?;
    args.claude.install(&marketplace)?;
    style::print(&format!(
        "Installed the plugin of Tierwise {VERSION}. Your next Claude Code session is routed.\n\
         There, {BOLD}/tierwise why{BOLD:#} explains a route and {BOLD}/tierwise off{BOLD:#} stops routing.\n"
    ))
}

pub(crate) fn uninstall(args: &UninstallArgs, _: &Context) -> Outcome {
    let places = Places::find(None)?;
    let was_installed = args.claude.uninstall()?;
    settings::restore(&places).with_context(|| format!("cannot restore {}", settings::file(&places).display()))?;
    remove(&bundle::marketplace(&places))?;

    let mut out = String::from(if was_installed { "Removed the plugin.\n" } else { "The plugin is not installed.\n" });
    let data = places.data.to_string_lossy();
    if places.data.exists() && args.purge {
        DATA.iter().try_for_each(|name| remove(&places.data.join(name)))?;
        let rest = if fs::remove_dir(&places.data).is_ok() { "" } else { ", and left the other files there" };
        writeln!(out, "Deleted Tierwise's data in {}{rest}.", printable(&data))?;
    } else if places.data.exists() {
        writeln!(out, "Its data stays in {}; `tierwise uninstall --purge` deletes it.", printable(&data))?;
    }
    style::print(&out)
}

/// Removes a file or a folder, if it is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot delete {}", path.display())),
    }
}
