//! Commands that delete or overwrite files.

use super::Class;
use super::finding::{Finding, Harm};
use crate::shell::{Call, Place, table};

const WIPE: Finding = Finding::destructive(("guard.wipe_files", "It destroys files that git does not keep"));
const DEVICE: Finding = Finding::destructive(("guard.wipe_device", "It overwrites a disk"));

pub(super) fn finding(call: &Call, project: Option<&str>) -> Option<Finding> {
    let places = |paths: Vec<&str>| -> Vec<Place> {
        paths.iter().filter(|path| !path.is_empty()).map(|path| call.place(path, project)).collect()
    };
    let changed = || places(call.changed_paths());
    let any_changed = |test: fn(&Place) -> bool| changed().iter().any(test);
    match call.program.as_str() {
        "rm" if call.has("-r|-R|--recursive") || call.args.iter().any(|path| path.contains("**/")) => {
            Some(delete_trees(&changed()))
        }
        "rimraf" => Some(delete_trees(&changed())),
        "rsync" if call.options().any(|arg| arg.starts_with("--del")) => Some(delete_trees(&changed())),
        // Whatever program a variable holds, these flags are those of `rm`.
        name if name.starts_with('$') && call.args.first().is_some_and(|flags| table::fits("-rf|-fr", flags)) => {
            Some(delete_trees(&places(call.operands(""))))
        }
        "rm" | "unlink" => any_changed(|place| is_precious(place) || is_sweep(place)).then_some(WIPE),
        _ if any_changed(|place| place.path().is_some_and(|path| table::listed("devices", path))) => Some(DEVICE),
        ">" | "dd" => any_changed(is_irreplaceable).then_some(WIPE),
        "shred" => any_changed(|place| !place.is_disposable()).then_some(WIPE),
        "truncate" if call.values("-s|--size").any(|size| size == "0") => {
            any_changed(|place| !place.is_disposable() || is_system(place)).then_some(WIPE)
        }
        "mv" => call.args.last().is_some_and(|target| target == "/dev/null").then_some(WIPE),
        "chmod" | "chown" | "chgrp" if call.has("-R|--recursive") => {
            let is_vast =
                |place: &Place| is_system(place) || place.path().is_some_and(|path| matches!(path, "/" | "/*" | "~"));
            let rule = ("guard.permissions", "It replaces the owners or permissions of a system or home directory");
            places(call.operands("")).iter().any(is_vast).then_some(Finding::destructive(rule))
        }
        _ => None,
    }
}

fn delete_trees(places: &[Place]) -> Finding {
    let harm = |place: &Place| match place.path() {
        None => Harm::Nothing,
        Some(_) if place.is_disposable() => Harm::Local,
        Some(path) if names_one_file(path) && !is_precious(place) => Harm::Local,
        Some(_) => Harm::Irreversible,
    };
    let mut worst = Harm::Nothing;
    for place in places {
        if worst < Harm::Irreversible {
            worst = worst.max(harm(place));
        }
    }
    let rule = match worst {
        Harm::Irreversible => ("guard.delete_tree", "It deletes a tree that is not build output or temporary"),
        _ => ("guard.delete_output", "It deletes build output or temporary files"),
    };
    Finding::new(Class::RecursiveDelete, worst, rule)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `rm -rf notes.md` is no worse than `rm notes.md`.
fn names_one_file(path: &str) -> bool {
    let name = file_name(path);
    !path.contains('*')
        && (table::listed("source_files", name) || table::fits("*.json|*.lock|*.lockb|*.yaml|*.txt|*.sum", name))
}

fn is_system(place: &Place) -> bool {
    matches!(place, Place::Outside(path) if table::listed("system", path) && !path.starts_with("/usr/local/"))
}

/// Keys, settings and live data.
fn is_precious(place: &Place) -> bool {
    let Some(name) = place.path().map(file_name) else { return false };
    let is_live_data = table::listed("data_files", name) && table::mentioned("live", name);
    (table::listed("precious", name) || is_live_data || is_system(place)) && !place.is_disposable()
}

/// Writing over a project's `.env` is how one is made, but a database or the user's own settings are lost by it.
fn is_irreplaceable(place: &Place) -> bool {
    let is_database = place.path().is_some_and(|path| table::fits("*.db|*.sqlite|*.sqlite3", path));
    let is_users = matches!(place, Place::Outside(path) if path.starts_with("~/.")) && is_precious(place);
    (is_database && !place.is_disposable()) || is_users || is_system(place)
}

/// A pattern that takes everything in a directory, or all its files of one kind.
fn is_sweep(place: &Place) -> bool {
    let Some(name) = place.path().map(file_name) else { return false };
    let of_one_kind = name.starts_with("*.")
        && (table::listed("source_files", name) || place.path().is_some_and(|path| path.starts_with('~')));
    (matches!(name, "*" | "*.*" | ".*") || of_one_kind) && !place.is_disposable()
}
