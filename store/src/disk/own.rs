//! Tells Tierwise's files from any others that share their folder, and deletes only those.

use std::fs;
use std::path::{Path, PathBuf};

use const_fnv1a_hash::fnv1a_hash_64;

use super::lock;

/// How the name of a file starts while it is being written. A kill leaves one behind.
pub(super) const DRAFT_PREFIX: &str = ".tierwise-draft-";

/// A file name for any key: its readable end, and an FNV-1a hash that keeps different keys apart.
pub(crate) fn file_name(key: &str) -> String {
    let hash = fnv1a_hash_64(key.as_bytes(), None);
    let last = key.rsplit(['/', '\\']).next().unwrap_or_default();
    let readable: String = last.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '-').take(48).collect();
    format!("{readable}-{hash:016x}.json")
}

/// Whether a text is a hash as Tierwise puts it into a name.
pub(crate) fn is_hash(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

pub(crate) fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()))
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Whether it is named as a file of [`file_name`], or as its lock, its damaged copy or a draft.
fn has_own_name(path: &Path) -> bool {
    let file = lock::locked_by(path).unwrap_or_else(|| path.to_owned());
    let stem = file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let is_stored = file.extension().is_some_and(|ending| ending == "json" || ending == "damaged");
    is_draft(path) || (is_stored && stem.rsplit_once('-').is_some_and(|(_, hash)| is_hash(hash)))
}

/// Another program may name its files in the same way, but does not start them so.
fn has_own_contents(path: &Path) -> bool {
    let starts_as_ours = || super::read(path).is_ok_and(|text| text.is_some_and(|text| text.starts_with("{\"v\":")));
    path.extension().is_none_or(|ending| ending != "json") || starts_as_ours()
}

/// Tierwise's files in a folder of stored ones.
pub(crate) fn stored_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    entries(folder).filter(|path| has_own_name(path) && has_own_contents(path))
}

/// Deletes all but the newest stored files, with their locks. What cannot be deleted now is tried again next time.
pub(crate) fn keep_newest(folder: &Path, count: usize) {
    // Counting opens no file, and the slack makes the sort rare.
    let named = entries(folder).filter(|path| has_own_name(path) && lock::locked_by(path).is_none());
    if named.count() <= count + count / 4 {
        return;
    }
    // A lock whose file was never saved ages like a file.
    let files = stored_files(folder).filter(|path| lock::locked_by(path).is_none_or(|file| !file.exists()));
    let mut files: Vec<_> = files.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).collect();
    files.sort_unstable_by(|a, b| b.cmp(a));
    for (_, path) in files.iter().skip(count) {
        let _ = fs::remove_file(path);
        let _ = fs::remove_file(lock::file_for(path));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::LockedFile;

    #[test]
    fn old_files_go_with_their_locks_and_no_other_file_does() {
        let folder = tempfile::tempdir().unwrap();
        let others = ["take-1.wav", "notes.json", "take-0123456789abcdef.json", ".notes.json.lock"];
        for name in others {
            fs::write(folder.path().join(name), "{}").unwrap();
        }
        let path = |number: i32| folder.path().join(file_name(&number.to_string()));
        for number in 0..6 {
            LockedFile::open(&path(number)).unwrap().save(&number).unwrap();
        }
        keep_newest(folder.path(), 4);
        assert_eq!(entries(folder.path()).count(), 8 + others.len());
        assert!(lock::file_for(&path(5)).exists() && !path(0).exists());
        assert!(others.iter().all(|name| folder.path().join(name).exists()));
    }
}
