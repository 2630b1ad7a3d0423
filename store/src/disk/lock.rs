//! A lock on one stored file, which no process can keep from the others for long.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::private;

/// How long to wait for a lock. Work under one takes milliseconds, so a holder that takes longer is suspended.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(1);

/// It is released when it is dropped, or when the process dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Waits for the lock on `path`. Past [`PATIENCE`] it replaces the lock's file, so that nobody has to wait again.
    pub(super) fn take(path: &Path) -> io::Result<Self> {
        match Self::wait_for(path) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                fs::remove_file(file_for(path))?;
                Self::try_take(path)?.ok_or(error)
            }
            other => other,
        }
    }

    /// Waits for the lock on `path`, for two seconds at most.
    ///
    /// # Errors
    ///
    /// `TimedOut` if another process still holds it, and those of the system.
    pub fn wait_for(path: &Path) -> io::Result<Self> {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            if let Some(lock) = Self::try_take(path)? {
                return Ok(lock);
            }
            thread::sleep(RETRY_AFTER);
        }
        Err(io::Error::new(io::ErrorKind::TimedOut, "another process has locked it"))
    }

    /// The lock on `path`, if it is free. The folder is made if it is missing.
    pub(crate) fn try_take(path: &Path) -> io::Result<Option<Self>> {
        let open = || private::options().create(true).append(true).read(true).open(file_for(path));
        let file = open().or_else(|_| {
            private::create_folder(path.parent().unwrap_or(path))?;
            open()
        })?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that was forked meanwhile shares the open file, and would keep it locked.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// The hidden file that stands for `path`. The stored file itself cannot, since each save replaces it.
pub(crate) fn file_for(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.lock", path.file_name().unwrap_or_default().display()))
}

/// The file that a lock's file stands for, if this is one.
pub(super) fn locked_by(lock: &Path) -> Option<PathBuf> {
    Some(lock.with_file_name(lock.file_name()?.to_str()?.strip_prefix('.')?.strip_suffix(".lock")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forked_child_does_not_keep_the_lock() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("session.json");
        let lock = Lock::take(&path).unwrap();
        // `fork` copies a descriptor just as this does.
        let _childs_copy = lock.0.try_clone().unwrap();
        assert!(Lock::try_take(&path).unwrap().is_none());
        drop(lock);
        assert!(Lock::try_take(&path).unwrap().is_some());
    }
}
