//! Deletes what Tierwise has stored. `TIERWISE_HOME` may name a folder that has other things too.

use std::fs;
use std::path::{Path, PathBuf};

use tierwise::Result;

use crate::disk::{self, own};
use crate::{Places, everywhere, learned, log, salt, session};

/// Returns whether the data folder is gone, as it is unless others' files are in it.
///
/// # Errors
///
/// `Storage` if a file cannot be deleted.
pub fn purge(places: &Places) -> Result<bool> {
    let [sessions, learned] = [session::folder(places), learned::folder(places)];
    let mut files: Vec<PathBuf> = own::stored_files(&sessions).chain(own::stored_files(&learned)).collect();
    files.extend(log::files(places));
    for file in [everywhere::path(places), salt::path(places)] {
        files.extend([disk::lock_file_for(&file), file.with_extension("damaged"), file]);
    }
    // The first release had one lock for the whole folder. A lock is empty.
    let locks = [disk::lock_file_for(&places.config_lock()), places.data.join(".lock")];
    files.extend(locks.into_iter().filter(|lock| lock.metadata().is_ok_and(|lock| lock.len() == 0)));
    files.extend(own::entries(&places.data).filter(|path| own::is_draft(path)));
    for file in files.iter().filter(|file| file.is_file()) {
        fs::remove_file(file).map_err(disk::failed(file))?;
    }

    let plugins = places.plugin_copies();
    for copy in own::entries(&plugins).filter(|copy| is_plugin_copy(copy)) {
        fs::remove_dir_all(&copy).map_err(disk::failed(&copy))?;
    }
    // The system removes only a folder that is empty.
    for folder in [sessions, learned, log::folder(places), plugins] {
        let _ = fs::remove_dir(folder);
    }
    Ok(fs::remove_dir(&places.data).is_ok())
}

fn is_plugin_copy(folder: &Path) -> bool {
    let name = folder.file_stem().and_then(|name| name.to_str()).unwrap_or_default();
    own::is_hash(name) && folder.join("plugin/program.txt").is_file()
}
