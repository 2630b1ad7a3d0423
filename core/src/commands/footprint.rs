//! The folders and files that a task has itself made or changed. To remove or restore them loses nobody else's work.

use serde::{Deserialize, Serialize};

use super::unkept::is_precious;
use crate::base::paths::{self, within};
use crate::base::text::{self, remember};
use crate::commands::shell::{Call, Place, Status, absolute, database, file_name, table};

const MAX_FOLDERS: usize = 16;
const MAX_FILES: usize = 64;
const MAX_SAVED: usize = 16;
/// A longer path is not looked up, which keeps the search through its parents short.
const MAX_PATH_BYTES: usize = 512;

/// Stands for the user's crontab among the files.
pub(super) const CRONTAB: &str = "/crontab";

/// Each list holds fingerprints of paths, the newest last.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Footprint {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    folders: Vec<Fingerprint>,
    /// Files whose whole contents are the task's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    written: Vec<Fingerprint>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edited: Vec<Fingerprint>,
    /// Files that it has copied or moved, so that their contents are somewhere else too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saved: Vec<Fingerprint>,
    /// Where it has moved files that git does not hold. Whatever their names now say, there is no other copy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    only_copies: Vec<Fingerprint>,
    /// The folders that a command was about to make, and whether the host found each there already.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    found: Vec<(Fingerprint, bool)>,
}

impl Footprint {
    pub fn record_edit(&mut self, path: &str, cwd: Option<&str>) {
        add(&mut self.edited, path, cwd, MAX_FILES);
    }

    pub fn record_write(&mut self, path: &str, cwd: Option<&str>) {
        add(&mut self.written, path, cwd, MAX_FILES);
    }

    /// Notes what the host says of a folder before a command makes it.
    pub(crate) fn record_found(&mut self, path: &str, exists: bool) {
        let id = fingerprint(&paths::key(path));
        self.found.retain(|(known, _)| *known != id);
        remember(&mut self.found, (id, exists), MAX_FOLDERS);
    }

    pub(super) fn record_call(&mut self, call: &Call, cwd: Option<&str>) {
        if call.program == "crontab" && call.has("-l") {
            add(&mut self.saved, CRONTAB, None, MAX_SAVED);
        }
        let folders = made_folders(call);
        let writes = !folders.is_empty() || matches!(&*call.program, "git" | "ssh-keygen");
        if call.elsewhere || (!writes && call.changed_paths().is_empty()) || call.is_dry_run() {
            return;
        }
        if let Some((source, target)) = call.copied().filter(|_| call.program != "ln") {
            let path = call.path(source);
            let is_only_copy =
                || self.is_only_copy(&path, cwd) || (is_precious(&call.place(source, cwd)) && !self.made(&path, cwd));
            if call.program == "mv" && is_only_copy() {
                let gone = fingerprints(&path, cwd, false);
                self.only_copies.retain(|file| !gone.contains(file));
                add(&mut self.only_copies, &call.path(&target), cwd, MAX_SAVED);
            }
            add(&mut self.saved, &path, cwd, MAX_SAVED);
        }
        if let [sources @ .., target] = &moved_paths(call)[..]
            && !sources.iter().all(|source| self.made(&call.path(source), cwd))
        {
            // The folder now holds what was there before the task.
            let holders = fingerprints(&call.path(target), cwd, true);
            self.folders.retain(|folder| !holders.contains(folder));
            return;
        }
        let is_kept = |path: &&str| !call.place(path, cwd).is_disposable();
        for path in folders.into_iter().filter(is_kept) {
            if self.is_new_folder(call, path, cwd) {
                add(&mut self.folders, &call.path(path), cwd, MAX_FOLDERS);
            }
        }
        let written = written_files(call);
        for path in
            call.changed_paths().into_iter().take(MAX_FILES).filter(|path| !written.contains(path)).filter(is_kept)
        {
            self.record_edit(&call.path(path), cwd);
        }
        for path in written.into_iter().take(MAX_FILES).filter(is_kept) {
            self.record_write(&call.path(path), cwd);
        }
    }

    /// Where the call works on a folder that is there already, the host's word decides. For a host that never looks,
    /// only an unusual name at the top of the project counts as new.
    fn is_new_folder(&self, call: &Call, path: &str, cwd: Option<&str>) -> bool {
        if !may_find_folder(call) {
            return true;
        }
        let ids = fingerprints(&call.path(path), cwd, false);
        if let Some((_, exists)) = self.found.iter().find(|(id, _)| ids.contains(id)) {
            !exists
        } else {
            let is_unusual = |path: &str| !path.contains('/') && !table::listed("usual_folders", path);
            self.found.is_empty() && matches!(call.place(path, cwd), Place::Project(path) if is_unusual(&path))
        }
    }

    /// Some site generators write to `public`, which in other projects holds sources. Running one shows which it is.
    pub(super) fn record_site_build(&mut self, call: &Call, cwd: Option<&str>) {
        let outputs: &[&str] = match call.program.as_str() {
            "hugo" => &["public", "resources"],
            "gatsby" | "zola" if !call.args.is_empty() => &["public"],
            _ => return,
        };
        let builds = matches!(call.operands("-s|--source|-r|--root|-e|-b")[..], [] | ["build"]);
        if builds && !call.elsewhere && !call.is_dry_run() && !call.has("-d|--destination|-o|--output-dir") {
            let site = call.values("-s|--source|-r|--root").next().unwrap_or(".");
            for output in outputs {
                add(&mut self.folders, &call.path(&format!("{site}/{output}")), cwd, MAX_FOLDERS);
            }
        }
    }

    /// Whether the task wrote this file, or made this folder or one above it.
    pub fn made(&self, path: &str, cwd: Option<&str>) -> bool {
        self.made_folder(path, cwd) || has(&self.written, database(path).unwrap_or(path), cwd, false)
    }

    pub fn made_folder(&self, path: &str, cwd: Option<&str>) -> bool {
        has(&self.folders, path, cwd, true)
    }

    pub fn saved(&self, path: &str, cwd: Option<&str>) -> bool {
        has(&self.saved, path, cwd, false)
    }

    pub fn is_only_copy(&self, path: &str, cwd: Option<&str>) -> bool {
        has(&self.only_copies, path, cwd, false)
    }

    pub fn changed(&self, path: &str, cwd: Option<&str>) -> bool {
        self.made(path, cwd) || has(&self.edited, path, cwd, false)
    }
}

fn add(list: &mut Vec<Fingerprint>, path: &str, cwd: Option<&str>, limit: usize) {
    let is_exact = !path.is_empty() && !paths::with_slashes(path).contains(['$', '*', '?']);
    let id = fingerprint(&paths::key(&absolute(path, cwd)));
    if is_exact && !list.contains(&id) {
        remember(list, id, limit);
    }
}

fn has(list: &[Fingerprint], path: &str, cwd: Option<&str>, or_parent: bool) -> bool {
    !list.is_empty() && fingerprints(path, cwd, or_parent).iter().any(|id| list.contains(id))
}

/// A host may give its folder with one call and not with another, so the path within that folder counts too.
fn fingerprints(path: &str, cwd: Option<&str>, with_parents: bool) -> Vec<Fingerprint> {
    let (path, root) = (absolute(path, cwd), absolute(".", cwd));
    let mut ids = Vec::new();
    let key = paths::key(&path);
    for spelling in [&*key].into_iter().chain(within(&path, &root)).filter(|path| path.len() <= MAX_PATH_BYTES) {
        ids.push(fingerprint(spelling));
        if with_parents {
            ids.extend(spelling.match_indices('/').map(|(end, _)| fingerprint(&spelling[..end])));
        }
    }
    ids
}

/// Stands for a path or a name in the state. Half of the hash is ample for a few dozen items.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprint(pub u32);

pub(crate) fn fingerprint(text: &str) -> Fingerprint {
    Fingerprint((text::fingerprint(text.as_bytes()) >> 32) as u32)
}

/// The sources of a move, and then its target.
fn moved_paths(call: &Call) -> Vec<&str> {
    match (call.program.as_str(), &call.operands("-t|--target-directory")[..]) {
        ("mv", paths) | ("git", ["mv", paths @ ..]) => {
            paths.iter().copied().chain(call.values("-t|--target-directory")).collect()
        }
        _ => Vec::new(),
    }
}

fn written_files(call: &Call) -> Vec<&str> {
    match call.program.as_str() {
        // Whatever takes a removed database's place is the task's.
        "rm" => {
            let paths = call.changed_paths().into_iter().map(|path| path.trim_end_matches('*'));
            paths.filter(|path| table::listed("databases", path)).collect()
        }
        "ssh-keygen" if call.has("-t") => call.values("-f").collect(),
        _ => call.replaced_paths(),
    }
}

/// With `-p`, or when its failure would not show, a call may find the folder that it is to make.
pub(super) fn may_find_folder(call: &Call) -> bool {
    call.has("-p|--parents") || call.status == Status::Hidden || table::fits("venv|virtualenv", &call.program)
}

pub(super) fn made_folders(call: &Call) -> Vec<&str> {
    if !matches!(&*call.program, "mkdir" | "git" | "gh" | "cargo" | "poetry" | "rails" | "venv" | "virtualenv") {
        return Vec::new();
    }
    let operands = call.operands("-m|-b|-B|-o|-c|--branch|--depth|--origin|--name|--vcs|--edition");
    match (call.program.as_str(), &operands[..]) {
        ("mkdir", paths) => paths.iter().copied().take(MAX_FOLDERS).collect(),
        ("git", ["clone", url]) | ("gh", ["repo", "clone", url]) => {
            vec![file_name(url.trim_end_matches('/')).trim_end_matches(".git")]
        }
        ("git", ["clone", _, path] | ["worktree", "add", path, ..])
        | ("gh", ["repo", "clone", _, path, ..])
        | ("cargo" | "poetry" | "rails", ["new", path, ..])
        | ("venv" | "virtualenv", [path]) => vec![*path],
        _ => Vec::new(),
    }
}
