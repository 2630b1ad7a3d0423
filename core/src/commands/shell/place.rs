//! Where a path lies, and what its name says about it. Nothing here looks at a disk.

use std::rc::Rc;

use super::{UNKNOWN, table};
use crate::base::paths::{self, in_home, within};

/// Stands for the directory that the command line starts in, wherever it has gone since.
pub(super) const START: &str = "$start";

/// A longer working directory counts as unknown, so that a run of `cd` stays linear.
const MAX_DIR_BYTES: usize = 256;

/// A path, normalised.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Place {
    /// `/dev/null`, a terminal or a standard stream.
    Stream,
    /// Inside a temporary directory, and not the project.
    Temporary,
    /// Relative to the project's directory, which itself is `.`.
    Project(String),
    /// Anywhere else, or starting with a variable that has no known value.
    Outside(String),
}

impl Place {
    pub fn of(path: &str, project: Option<&str>) -> Self {
        // A session in `/` or `/tmp` has no project to tell from the rest.
        let project = project.map(|dir| join(".", dir)).filter(|dir| !table::fits("/|/tmp|/private/tmp", dir));
        let path = project.as_ref().map_or_else(|| path.to_owned(), |project| join(project, path));
        if let Some(project) = &project {
            if let Some(inside) = within(&path, project) {
                return Self::Project(if inside.is_empty() { "." } else { inside }.to_owned());
            } else if within(project, &path).is_some()
                || path.split_once('*').is_some_and(|(start, _)| paths::key(project).starts_with(&*paths::key(start)))
            {
                return Self::Outside(path);
            }
        }
        if !is_rooted(&path) && !path.starts_with("..") {
            Self::Project(path)
        } else if table::listed("streams", &path) {
            Self::Stream
        } else if is_temporary(&path) && !path.ends_with("tmp/*") {
            Self::Temporary
        } else {
            Self::Outside(path)
        }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Stream | Self::Temporary => None,
            Self::Project(path) | Self::Outside(path) => Some(path),
        }
    }

    /// Its path below the user's home directory, if it lies there and not in the project.
    pub fn in_home(&self) -> Option<&str> {
        if let Self::Outside(path) = self { in_home(path) } else { None }
    }

    /// Whether it is, by its name, something that a rebuild brings back or nobody keeps.
    pub fn is_disposable(&self) -> bool {
        let Some(path) = self.path() else { return true };
        let names = || path.split('/').filter(|name| !matches!(*name, "" | "*" | "**" | ".*"));
        let Some(last) = names().next_back().filter(|last| *last != "~") else { return false };
        if names().rev().take(16).any(|name| table::listed("caches", name)) || table::listed("leftovers", last) {
            return true;
        }
        if names().any(|name| name.eq_ignore_ascii_case(".git")) {
            return table::fits("*.lock", last);
        }
        // `build` is output at the top of a package, and source code in `src/commands/build`.
        let is_output = |name: &str| table::listed("outputs", name.trim_end_matches('*'));
        match self {
            Self::Project(_) if names().nth(1).is_none() && table::listed("outputs_at_top", last) => true,
            Self::Project(_) => names().take(16).take_while(|name| !table::listed("sources", name)).any(is_output),
            _ if last.starts_with('$') => path == last && table::mentioned("output_variables", last),
            _ => is_output(last) && names().nth(1).is_some() && !table::listed("system", path),
        }
    }
}

/// A path that a tool was given, in any platform's spelling, joined to the working folder if that is known.
pub(crate) fn absolute(path: &str, cwd: Option<&str>) -> String {
    join(cwd.unwrap_or("."), path)
}

/// `path` as seen from `dir`, with forward slashes, without `.` and with `..` resolved as far as it can be.
pub(super) fn join(dir: &str, path: &str) -> String {
    let (dir, path) = (&*paths::with_slashes(dir), &*paths::with_slashes(path));
    let (start, path) = match path.strip_prefix(START) {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => (".", rest),
        _ => (if is_rooted(path) { "" } else { dir }, path),
    };
    let absolute = if start.is_empty() { path } else { start }.starts_with('/');
    let mut names: Vec<&str> = Vec::new();
    for name in start.split('/').chain(path.split('/')) {
        match (name, names.last()) {
            ("" | ".", _) => {}
            ("..", Some(last)) if *last != ".." && !is_rooted(last) => drop(names.pop()),
            ("..", None) if absolute => {}
            ("..", Some(drive)) if drive.len() == 2 && drive.ends_with(':') => {}
            _ => names.push(name),
        }
    }
    match (absolute, names.join("/")) {
        (true, joined) => format!("/{joined}"),
        (false, joined) if joined.is_empty() => ".".into(),
        (false, joined) => joined,
    }
}

pub(super) fn change_dir(dir: &str, to: &str) -> Rc<str> {
    let joined = join(dir, to);
    if joined.len() > MAX_DIR_BYTES { UNKNOWN.into() } else { joined.into() }
}

pub(super) fn is_rooted(path: &str) -> bool {
    path.starts_with(['/', '~', '$']) || path.as_bytes().get(1) == Some(&b':')
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The database that a path names: itself, its write-ahead log, or a pattern that takes in both, such as `app.db*`.
pub(crate) fn database(path: &str) -> Option<&str> {
    Some(path.trim_end_matches(['*', '?', '-']).trim_end_matches("-wal"))
        .filter(|path| table::listed("databases", path))
}

/// Whether a path with forward slashes lies inside one of the system's temporary folders.
pub(crate) fn is_temporary(path: &str) -> bool {
    table::listed("temporary", &paths::key(path))
        || in_home(path).is_some_and(|path| table::fits("AppData/Local/Temp/*", path))
}

/// Whether a path of the project is `dir` or lies below it. `.` is the whole project.
pub(crate) fn is_within(path: &str, dir: &str) -> bool {
    dir == "." || (!dir.is_empty() && within(path, dir).is_some())
}
