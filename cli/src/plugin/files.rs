//! Writing and deleting files, with errors that name them.

use std::path::Path;
use std::{fs, io, process};

use anyhow::{Context, Result};
use tierwise_store::private;

/// Replaces a file in one step, unless it has this text already, and makes its folder if that is missing.
pub(super) fn write(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|found| found == text.as_bytes()) {
        return Ok(());
    }
    let draft = path.with_added_extension(process::id().to_string());
    let written = path.parent().map_or(Ok(()), private::create_folder).and_then(|()| private::write(&draft, text));
    written.and_then(|()| fs::rename(&draft, path)).with_context(|| format!("cannot write {}", path.display()))
}

/// Removes a file or a folder, if it is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot delete {}", path.display())),
    }
}
