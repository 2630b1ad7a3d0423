//! Reading and replacing one stored file.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use tierwise::Result;

use super::format::{self, Decode, Format};
use super::lock::{Lock, PATIENCE};
use super::own::DRAFT_PREFIX;
use super::{failed, read};

/// Reads a file that will not be changed. It needs no lock, unless the file is damaged and must be set aside.
pub(crate) fn load<T>(path: &Path, decode: Decode<T>, warnings: &mut Vec<String>) -> Result<Option<T>> {
    match read(path).and_then(|text| text.as_deref().map(decode).transpose()) {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => LockedFile::open(path)?.load(decode, warnings),
        other => other.map_err(failed(path)),
    }
}

/// A file that this process alone may change.
#[derive(Debug)]
pub(crate) struct LockedFile {
    path: PathBuf,
    locked_at: Instant,
    /// The text that [`Self::load`] found.
    loaded: Option<String>,
    _lock: Lock,
}

impl LockedFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        // The folder is what the user can mend, and it makes the message the same for every file in it.
        let lock = Lock::take(path).map_err(failed(path.parent().unwrap_or(path)))?;
        Ok(Self { path: path.to_owned(), locked_at: Instant::now(), loaded: None, _lock: lock })
    }

    /// A damaged file is renamed, reported, and treated as absent.
    pub(crate) fn load<T>(&mut self, decode: Decode<T>, warnings: &mut Vec<String>) -> Result<Option<T>> {
        let path = &self.path;
        let decoded = read(path).and_then(|text| {
            let data = text.as_deref().map(decode).transpose()?;
            self.loaded = text;
            Ok(data)
        });
        match decoded {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                let aside = path.with_extension("damaged");
                fs::rename(path, &aside).map_err(failed(path))?;
                warnings.push(format!("{}; it is now {}", failed(path)(error), aside.display()));
                Ok(None)
            }
            other => other.map_err(failed(path)),
        }
    }

    /// Readers see the old file or the new one, whole. Only its owner can read it.
    pub(crate) fn save(&self, data: &impl Format) -> Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let write = || {
            // These errors would name the temporary file, and a warning that differs each time is shown each time.
            let mut file = tempfile::NamedTempFile::with_prefix_in(DRAFT_PREFIX, folder)
                .map_err(|error| io::Error::from(error.kind()))?;
            file.as_file_mut().write_all(&format::encode(data)?)?;
            if self.is_overtaken()? {
                return Err(io::Error::other("a file changed while this process was suspended"));
            }
            // Unlike `persist`, `rename` can replace a file that a reader has open on Windows.
            let written = file.into_temp_path().keep()?;
            fs::rename(&written, &self.path).inspect_err(|_| drop(fs::remove_file(&written)))
        };
        write().map_err(failed(folder))
    }

    /// Whether another process lost patience, took the lock and saved something newer.
    fn is_overtaken(&self) -> io::Result<bool> {
        Ok(self.locked_at.elapsed() >= PATIENCE && read(&self.path)? != self.loaded)
    }

    pub(crate) fn delete(&self) -> Result<()> {
        if self.path.exists() { fs::remove_file(&self.path).map_err(failed(&self.path)) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Format for String {}
    impl Format for i32 {}

    #[test]
    fn a_holder_that_wakes_does_not_undo_the_work_of_the_one_that_took_over() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("session.json");
        let suspended = LockedFile::open(&path).unwrap();
        LockedFile::open(&path).unwrap().save(&"newer".to_owned()).unwrap();
        assert!(suspended.save(&"older".to_owned()).unwrap_err().message().contains("suspended"));
        assert_eq!(load::<String>(&path, format::decode, &mut Vec::new()).unwrap().unwrap(), "newer");
    }

    #[test]
    fn a_file_is_replaced_while_a_reader_has_it_open() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("everywhere.json");
        LockedFile::open(&path).unwrap().save(&"older".to_owned()).unwrap();
        let reader = fs::File::open(&path).unwrap();
        LockedFile::open(&path).unwrap().save(&"newer".to_owned()).unwrap();
        assert!(io::read_to_string(reader).unwrap().contains("older"));
        assert!(fs::read_to_string(&path).unwrap().contains("newer"));
    }

    #[test]
    fn a_save_that_fails_leaves_no_file_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("session.json");
        fs::create_dir_all(path.join("in the way")).unwrap();
        assert!(LockedFile::open(&path).unwrap().save(&1).is_err());
        // The folder that is in the way, and the lock.
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
