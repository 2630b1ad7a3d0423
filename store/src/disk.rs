//! Files that survive a kill in mid-write and many processes at once.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use const_fnv1a_hash::fnv1a_hash_64;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tierwise::{Error, ErrorCode, Result, Timestamp};

/// Fields may be added with a default. Any other change needs a new number and a migration.
pub(crate) const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
const LOCK_FILE: &str = ".lock";

/// The time.
pub fn now() -> Timestamp {
    Timestamp(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs()))
}

pub(crate) fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorCode::Storage, format!("{}: {error}", path.display()))
}

/// The text of a small file, or `None` if there is no such file.
pub(crate) fn read(path: &Path) -> io::Result<Option<String>> {
    let file = match File::open(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other?,
    };
    let text = io::read_to_string(file.take(MAX_FILE_BYTES + 1))?;
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "the file is larger than 1 MiB"));
    }
    Ok(Some(text))
}

/// A file name for any key: its readable end, and an FNV-1a hash that keeps different keys apart.
pub(crate) fn file_name(key: &str) -> String {
    let hash = fnv1a_hash_64(key.as_bytes(), None);
    let last = key.rsplit(['/', '\\']).next().unwrap_or_default();
    let readable: String = last.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '-').take(48).collect();
    format!("{readable}-{hash:016x}.json")
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u32,
    data: T,
}

/// A folder that this process alone may change, until the value is dropped or the process dies.
#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub(crate) fn lock(path: PathBuf) -> Result<Self> {
        let open = || File::options().create(true).append(true).read(true).open(path.join(LOCK_FILE));
        let lock = open().or_else(|_| fs::create_dir_all(&path).and_then(|()| open())).map_err(failed(&path))?;
        lock.lock().map_err(failed(&path))?;
        Ok(Self { path, _lock: lock })
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// A damaged file is renamed, reported, and treated as absent.
    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str, warnings: &mut Vec<String>) -> Result<Option<T>> {
        let path = self.file(name);
        match parse(&path) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                let aside = path.with_extension("damaged");
                fs::rename(&path, &aside).map_err(failed(&path))?;
                warnings.push(format!("{}; it is now {}", failed(&path)(error), aside.display()));
                Ok(None)
            }
            other => other.map_err(failed(&path)),
        }
    }

    /// Readers see the old file or the new one, whole. Only its owner can read it.
    pub(crate) fn save(&self, name: &str, data: &impl Serialize) -> Result<()> {
        let path = self.file(name);
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
            file.write_all(&serde_json::to_vec(&Versioned { v: FORMAT, data })?)?;
            file.persist(&path)?;
            Ok(())
        };
        write().map_err(failed(&path))
    }

    /// Deletes all but the newest files. What cannot be deleted now is tried again next time.
    pub(crate) fn keep_newest(&self, count: usize) {
        let entries = || fs::read_dir(&self.path).into_iter().flatten().flatten();
        // Counting needs no metadata, and the slack makes the sort rare.
        if entries().count() <= count + count / 4 {
            return;
        }
        let files = entries().filter(|entry| entry.file_name() != LOCK_FILE);
        let mut files: Vec<_> =
            files.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
        files.sort_unstable_by(|a, b| b.cmp(a));
        for (_, path) in files.iter().skip(count) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Reads a stored file. Damage is `InvalidData`; a later release's file is `Unsupported`, and must be left alone.
pub(crate) fn parse<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let Some(text) = read(path)? else { return Ok(None) };
    let damaged = |error| io::Error::new(io::ErrorKind::InvalidData, format!("the file is damaged ({error})"));
    let Versioned::<&RawValue> { v, data } = serde_json::from_str(&text).map_err(damaged)?;
    if v != FORMAT {
        let problem = format!("the file has format {v}, and this release reads format {FORMAT}");
        return Err(io::Error::new(io::ErrorKind::Unsupported, problem));
    }
    serde_json::from_str(data.get()).map(Some).map_err(damaged)
}
