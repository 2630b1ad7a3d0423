//! Compares paths that Windows or macOS spell in several ways. A path's own shape tells which system it is from.

use std::borrow::Cow;

/// Where Git Bash, Cygwin and WSL put the drives: `C:/a` is `/c/a`, `/cygdrive/c/a` and `/mnt/c/a`.
const DRIVE_MOUNTS: [&str; 3] = ["/", "/cygdrive/", "/mnt/"];
/// On macOS each is a link to the folder of that name in `/private`.
const LINKED_FOLDERS: [&str; 2] = ["/tmp/", "/var/"];
const MACOS_FOLDERS: [&str; 3] = ["/Users/", "/Volumes/", "/var/folders/"];

/// The path with forward slashes, and without the `\\?\` that Windows puts before a long one.
pub(crate) fn with_slashes(path: &str) -> Cow<'_, str> {
    let path = path.strip_prefix(r"\\?\").or(path.strip_prefix("//?/")).unwrap_or(path);
    if path.contains('\\') { path.replace('\\', "/").into() } else { path.into() }
}

/// The rest of `path`, if it is `dir` or lies below it. Both have forward slashes.
pub(crate) fn within<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir).or_else(|| {
        let (path, dir) = (Spelling::of(path), Spelling::of(dir));
        let (start, rest) = path.rest.split_at_checked(dir.rest.len())?;
        let is_same = start == dir.rest || (dir.ignores_case() && lower_case(start).eq(lower_case(dir.rest)));
        (path.drive == dir.drive && is_same).then_some(rest)
    })?;
    rest.strip_prefix('/').or(rest.is_empty().then_some(rest))
}

/// One text for all the spellings of a path with forward slashes. It is for comparing, not for showing.
pub(crate) fn key(path: &str) -> Cow<'_, str> {
    let spelling = Spelling::of(path);
    if spelling.ignores_case() {
        spelling.drive.into_iter().flat_map(|drive| [drive, ':']).chain(lower_case(spelling.rest)).collect()
    } else {
        spelling.rest.into()
    }
}

/// What follows the user's home folder in a path with forward slashes.
pub(crate) fn in_home(path: &str) -> Option<&str> {
    let from_root = Spelling::of(path).rest;
    match from_root.strip_prefix("/home/").or_else(|| strip_in_any_case(from_root, "/Users/")) {
        Some(rest) => Some(rest.split_once('/')?.1),
        None => path.strip_prefix("~/").or(path.strip_prefix("/root/")),
    }
}

struct Spelling<'a> {
    /// In lower case.
    drive: Option<char>,
    rest: &'a str,
}

impl<'a> Spelling<'a> {
    fn of(path: &'a str) -> Self {
        let on_drive = |path: &'a str, mark: &str| {
            let letter = path.chars().next().filter(char::is_ascii_alphabetic)?;
            let rest = path[1..].strip_prefix(mark).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(Self { drive: Some(letter.to_ascii_lowercase()), rest })
        };
        let mounted = || DRIVE_MOUNTS.iter().find_map(|mount| on_drive(path.strip_prefix(mount)?, ""));
        on_drive(path, ":").or_else(mounted).unwrap_or_else(|| {
            let is_linked = |rest: &&str| LINKED_FOLDERS.iter().any(|folder| rest.starts_with(folder));
            Self { drive: None, rest: path.strip_prefix("/private").filter(is_linked).unwrap_or(path) }
        })
    }

    fn ignores_case(&self) -> bool {
        self.drive.is_some() || MACOS_FOLDERS.iter().any(|folder| strip_in_any_case(self.rest, folder).is_some())
    }
}

fn lower_case(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

fn strip_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spellings_of_one_folder_are_equal_and_no_others() {
        let folders = [
            &[r"C:\Users\Émile", "c:/users/émile", "/c/Users/Émile", "/mnt/c/USERS/Émile", r"\\?\C:\Users\Émile"][..],
            &["D:/Users/Émile", "/cygdrive/d/Users/Émile"],
            &["/Users/Émile", "/users/émile"],
            &["/private/var/folders/x/T", "/var/folders/x/t"],
            &["/private/tmp/shop", "/tmp/shop"],
            &["/home/shop"],
            &["/home/Shop"],
            &["/private/home/shop"],
        ];
        let spellings =
            || folders.iter().enumerate().flat_map(|(id, all)| all.iter().map(move |path| (id, with_slashes(path))));
        for (id, path) in spellings() {
            for (other_id, dir) in spellings() {
                let is_same = id == other_id;
                assert_eq!(key(&path) == key(&dir), is_same, "{path} {dir}");
                assert_eq!(within(&format!("{path}/A.rs"), &dir), is_same.then_some("A.rs"), "{path} {dir}");
                assert_eq!(within(&format!("{path}2/A.rs"), &dir), None, "{path} {dir}");
            }
        }
    }
}
