//! `tierwise plugin-path`, which `plugin_path` of the Python and Node packages runs. It is not in the manual.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::process::{self, ExitCode};
use std::{env, fs};

use anyhow::Context;
use tierwise_store::Places;

use super::{bundle, files};
use crate::Outcome;

/// Prints a folder that holds the plugin, set up to run this program. It changes none of Claude Code's settings.
pub(crate) fn print_path() -> Outcome {
    let program = env::current_exe().context("cannot find this program's own path")?;
    // Each program and release has a folder of its own, so files never change under a running session.
    let mut hasher = DefaultHasher::new();
    (&program, bundle::FILES).hash(&mut hasher);
    let folder = std::path::absolute(Places::find(None)?.plugin_copies())?.join(format!("{:016x}", hasher.finish()));
    let plugin = folder.join("plugin");

    if !bundle::is_current(&plugin) {
        let draft = folder.with_extension(process::id().to_string());
        bundle::write(&draft, &program)?;
        // The move fails if the folder is there: damaged, or just written by another process.
        if fs::rename(&draft, &folder).is_err() && !bundle::is_current(&plugin) {
            bundle::write(&folder, &program)?;
        }
        files::remove(&draft)?;
    }
    writeln!(io::stdout(), "{}", plugin.display())?;
    Ok(ExitCode::SUCCESS)
}
