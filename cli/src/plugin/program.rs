//! The plugin's own copy of the program. The one that the user ran may be in a folder that `npx` or `uvx` deletes.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use tierwise::VERSION;
use tierwise_store::{Places, private};

use super::files;

/// Holds a folder for each copy.
pub(super) fn copies(places: &Places) -> PathBuf {
    places.claude.join("tierwise-programs")
}

/// Returns a copy of this program: `in_use` if that is one, or else a new one.
///
/// No copy is ever written over, since sessions may be running it.
pub(super) fn keep_copy(copies: &Path, in_use: Option<PathBuf>) -> Result<PathBuf> {
    let running = env::current_exe().context("cannot find this program's own path")?;
    let bytes = fs::read(&running).with_context(|| format!("cannot read {}", running.display()))?;
    if let Some(copy) = in_use
        && copy.starts_with(copies)
        && fs::read(&copy).is_ok_and(|found| found == bytes)
    {
        return Ok(copy);
    }
    copy_to_new_folder(&running, copies).with_context(|| format!("cannot copy the program to {}", copies.display()))
}

fn copy_to_new_folder(program: &Path, copies: &Path) -> io::Result<PathBuf> {
    private::create_folder(copies)?;
    let folder = tempfile::Builder::new().prefix(&format!("{VERSION}-")).tempdir_in(copies)?;
    let name = format!("tierwise{}", env::consts::EXE_SUFFIX);
    fs::copy(program, folder.path().join(&name))?;
    Ok(folder.keep().join(name))
}

/// Windows refuses to delete a program that is running. Such a copy stays until the next install.
pub(super) fn remove_other_copies(copies: &Path, kept: &Path) {
    for entry in fs::read_dir(copies).into_iter().flatten().flatten() {
        if !kept.starts_with(entry.path()) {
            files::remove(&entry.path()).ok();
        }
    }
}

/// What the user types to run this program again. `npx` and `uvx` leave no `tierwise` on the `PATH`.
pub(super) fn command() -> &'static str {
    let path = env::current_exe().unwrap_or_default();
    let is_under = |prefix: &str| path.iter().any(|folder| folder.to_string_lossy().starts_with(prefix));
    if is_under("node_modules") {
        "npx tierwise"
    } else if is_under("archive-v") {
        // The folder of uv's cache in which `uvx` makes its environments.
        "uvx tierwise"
    } else {
        "tierwise"
    }
}
