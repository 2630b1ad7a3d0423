//! Files that survive a kill in mid-write and many processes at once.

pub(crate) mod format;
mod lock;
pub(crate) mod own;
pub mod private;
mod stored;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use tierwise::internal::without_bom;
use tierwise::{Error, ErrorCode};

pub use self::lock::Lock;
pub(crate) use self::lock::file_for as lock_file_for;
pub(crate) use self::own::{file_name, keep_newest};
pub(crate) use self::stored::{LockedFile, load};

/// Whether a path is named like a transcript or a log.
pub fn is_json_lines(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("jsonl"))
}

const MAX_FILE_BYTES: u64 = 1 << 20;

/// Turns an I/O error into a storage error that names the path.
pub(crate) fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorCode::Storage, format!("{}: {error}", path.display()))
}

/// The text of a small regular file, or `None` if there is no such file. A FIFO is refused, as it could block for ever.
pub(crate) fn read(path: &Path) -> io::Result<Option<String>> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_any(path)
}

/// As [`read`], for a path that the user typed and that may be a pipe.
pub(crate) fn read_any(path: &Path) -> io::Result<Option<String>> {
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
    Ok(Some(without_bom(text.as_str()).to_owned()))
}
