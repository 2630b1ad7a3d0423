//! Files and folders that only their owner can open. On Windows, the user's profile sees to that.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Makes a folder, and those above it that are missing.
///
/// # Errors
///
/// Those of the system.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Options under which a new file is private.
pub fn options() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has a mode"))]
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(0o600);
    options
}

/// Gives a file this text in place of any that it had, and makes it private.
///
/// # Errors
///
/// Those of the system.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    open(path, |how| how.write(true).truncate(true))?.write_all(text.as_bytes())
}

/// Opens a file, and makes it private even if it was there before. A device or a pipe stays as it is.
pub(crate) fn open(path: &Path, how: impl FnOnce(&mut OpenOptions) -> &mut OpenOptions) -> io::Result<File> {
    let file = how(options().create(true)).open(path)?;
    #[cfg(unix)]
    if file.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o077 != 0) {
        // Some file systems have no modes, and refuse this.
        let _ = file.set_permissions(PermissionsExt::from_mode(0o600));
    }
    Ok(file)
}
