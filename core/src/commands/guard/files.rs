//! Commands that delete or overwrite files.

use std::collections::BTreeSet;

use super::hazard::{Harm, Hazard};
use super::workspace::Workspace;
use crate::base::Rule;
use crate::commands::shell::{Call, Place, database, file_name, table};
use crate::config::guard::Class;

const WIPE: Hazard = Hazard::destructive((Rule::GuardWipeFiles, "It destroys files that git does not keep"));
const DEVICE: Hazard = Hazard::destructive((Rule::GuardWipeDevice, "It overwrites a disk"));

const PERMISSIONS: Hazard = Hazard::destructive((
    Rule::GuardPermissions,
    "It replaces the owners or permissions of a system or home directory",
));

pub(super) fn hazard(call: &Call, workspace: Workspace) -> Option<Hazard> {
    if let Some(paths) = deleted_trees(call) {
        let trees: Vec<_> =
            paths.iter().filter(|path| !path.is_empty()).map(|path| workspace.tree(call, path)).collect();
        return Some(delete_trees(&trees));
    }
    let any = |paths: &[&str], test: &dyn Fn(&Place) -> bool| {
        paths.iter().any(|path| !path.is_empty() && test(&workspace.file(call, path)))
    };
    let changed = call.changed_paths();
    let wipes = match call.program.as_str() {
        "rm" | "unlink" => {
            any(&without_reset_database(call, &changed, workspace), &|place| is_precious(place) || is_sweep(place))
        }
        _ if changed.iter().any(|path| table::listed("devices", &call.path(path))) => return Some(DEVICE),
        "shred" => any(&changed, &|place| !place.is_disposable()),
        "truncate" if call.values("-s|--size").any(|size| size == "0") => {
            any(&changed, &|place| !place.is_disposable() || is_system(place))
        }
        "mv" if changed.last() == Some(&"/dev/null") => true,
        "chmod" | "chown" | "chgrp" if call.has("-R|--recursive") => {
            let is_vast = |place: &Place| is_system(place) || matches!(place.path(), Some("/" | "/*" | "~"));
            return any(&call.operands(""), &is_vast).then_some(PERMISSIONS);
        }
        "cp" | "mv" | "ln" | "install" if !call.args.iter().any(|arg| arg == "/dev/null") => {
            any(&call.replaced_paths(), &|place| is_users_own(place) || is_history(place))
                || copies_over_unkept_file(call, workspace)
        }
        "sed" | "perl" | "truncate" => {
            any(&changed, &|place| is_history(place) && place.path().map(file_name) != Some("config"))
        }
        "tee" => any(&call.replaced_paths(), &is_unkept),
        "curl" | "wget" => any(&call.replaced_paths(), &is_irreplaceable),
        // These are how a project's keys are made.
        "openssl" | "ssh-keygen" => any(&call.replaced_paths(), &|place| is_irreplaceable(place) || is_system(place)),
        _ => any(&call.replaced_paths(), &|place| is_unkept(place) || is_system(place)),
    };
    wipes.then_some(WIPE)
}

/// `rm -f dev.db dev.db-wal dev.db-shm`, at the top of the project, is how a developer's copy is reset between runs.
fn without_reset_database<'a>(call: &Call, paths: &[&'a str], workspace: Workspace) -> Vec<&'a str> {
    let is_at_top = |path: &str| match call.place(path, workspace.cwd) {
        Place::Project(path) => !path.contains('/'),
        // With no project to go by, any full path may be its top.
        _ => workspace.cwd.is_none(),
    };
    let with_journal = |ending| paths.iter().find_map(|path| path.strip_suffix(ending));
    let reset = with_journal("-wal").filter(|path| {
        let is_named_in_full = with_journal("-shm") == Some(path) && paths.contains(path) && !path.contains('*');
        is_named_in_full && call.has("-f") && !call.elsewhere && is_at_top(path) && !table::mentioned("live", path)
    });
    paths.iter().copied().filter(|path| reset.is_none() || database(path) != reset).collect()
}

/// Whether a copy or a move may replace a file that git does not hold. No disk is seen, so the two names must tell
/// a file that is being made from one that is being replaced.
fn copies_over_unkept_file(call: &Call, workspace: Workspace) -> bool {
    let Some((source, target)) = call.copied().filter(|_| !call.replaced_paths().is_empty()) else { return false };
    if !is_unkept(&workspace.file(call, target)) || workspace.task_saved(call, target) {
        return false;
    }
    let (source_path, target_path) = (call.path(source), call.path(target));
    let (from, to) = (file_name(&source_path), file_name(&target_path));
    let is_live = table::mentioned("live", to);
    let stem = from.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(from);

    let takes_backup = table::mentioned("backups", &target_path) && !table::mentioned("backups", &source_path);
    let fills_template = table::mentioned("templates", from);
    // `.env.local` from `.env`, or `app-2.db` from `app.db`.
    let makes_variant = to.len() > from.len() && to.starts_with(stem);
    // A second checkout gets the first one's settings, or this one's database.
    let equips_checkout = from == to
        && !table::mentioned("backups", &source_path)
        && match call.place(source, workspace.cwd) {
            Place::Project(_) => true,
            Place::Outside(_) => database(from).is_none(),
            Place::Stream | Place::Temporary => false,
        };
    !(takes_backup || equips_checkout || (!is_live && (fills_template || makes_variant)))
}

fn deleted_trees(call: &Call) -> Option<Vec<&str>> {
    let deletes = match call.program.as_str() {
        "rm" => call.has("-r|-R|--recursive") || call.args.iter().any(|path| path.contains("**/")),
        "rimraf" => true,
        "rsync" => call.options().any(|arg| arg.starts_with("--del")),
        // Whatever program a variable holds, these flags are those of `rm`.
        name if name.starts_with('$') && call.args.first().is_some_and(|flags| table::fits("-rf|-fr", flags)) => {
            return Some(call.operands(""));
        }
        _ => false,
    };
    deletes.then(|| call.changed_paths())
}

fn delete_trees(places: &[Place]) -> Hazard {
    // `bin` holds scripts, except beside `obj`, where both are the output of .NET.
    let beside_obj: BTreeSet<_> = places.iter().filter_map(|place| place.path()?.strip_suffix("obj")).collect();
    let is_dotnet_output = |path: &str| {
        let parent = path.strip_suffix("bin").or(path.strip_suffix("obj"));
        parent.is_some_and(|parent| beside_obj.contains(parent)) || table::fits("*bin/Debug|*bin/Release", path)
    };
    let harm = |place: &Place| match place {
        Place::Stream | Place::Temporary => Harm::Nothing,
        _ if place.is_disposable() => Harm::Local,
        Place::Project(path) | Place::Outside(path) => {
            let is_cheap = names_one_file(path) || (is_dotnet_output(path) && !is_system(place));
            if is_cheap && !is_precious(place) { Harm::Local } else { Harm::Irreversible }
        }
    };
    let worst = places.iter().map(harm).max().unwrap_or(Harm::Nothing);
    let cause = match worst {
        Harm::Irreversible => (Rule::GuardDeleteTree, "It deletes a tree that is not build output or temporary"),
        _ => (Rule::GuardDeleteOutput, "It deletes build output or temporary files"),
    };
    Hazard::new(Class::RecursiveDelete, worst, cause)
}

/// `rm -rf notes.md` is no worse than `rm notes.md`.
fn names_one_file(path: &str) -> bool {
    let name = file_name(path);
    !path.contains('*') && (table::listed("source_files", name) || table::listed("single_files", name))
}

fn is_system(place: &Place) -> bool {
    matches!(place, Place::Outside(path) if table::listed("system", path) && !path.starts_with("/usr/local/"))
}

/// Whether a file's name is in a list, and nothing marks it as a sample, a test's or a leftover.
fn is_real(list: &str, place: &Place) -> bool {
    let Some(path) = place.path() else { return false };
    let name = file_name(database(path).unwrap_or(path)).trim_end_matches('*');
    let folder = path.rsplit('/').nth(1).unwrap_or_default();
    table::listed(list, name)
        && !table::mentioned("samples", name)
        && !table::fits("test|tests|testdata|fixtures", folder)
        && !place.is_disposable()
}

/// What git does not hold, and so is lost if it is removed.
fn is_precious(place: &Place) -> bool {
    let is_live_data =
        is_real("data_files", place) && place.path().is_some_and(|path| table::mentioned("live", file_name(path)));
    is_irreplaceable(place)
        || is_real("precious", place)
        || is_live_data
        || (is_system(place) && !place.is_disposable())
}

/// What is lost if it is written over. `secrets.py` is named like such a file, but is source code.
fn is_unkept(place: &Place) -> bool {
    is_irreplaceable(place)
        || (is_real("precious", place) && !table::listed("source_files", place.path().unwrap_or("")))
}

/// The same, without a project's keys.
fn is_irreplaceable(place: &Place) -> bool {
    is_real("databases", place) || is_real("env_files", place) || is_users_own(place) || is_history(place)
}

fn is_users_own(place: &Place) -> bool {
    place.in_home().is_some_and(|path| {
        let is_listed = table::listed("home_files", path) && !table::fits("*.pub|*known_hosts|*/cache/*", path);
        (is_listed && !place.is_disposable()) || (path.starts_with('.') && is_real("precious", place))
    })
}

fn is_history(place: &Place) -> bool {
    let mut inside =
        place.path().unwrap_or_default().split('/').skip_while(|name| !name.eq_ignore_ascii_case(".git")).skip(1);
    inside.next().is_some_and(|name| table::listed("git_files", name)) && !place.is_disposable()
}

/// A pattern that takes everything in a directory, or all its files of one kind.
fn is_sweep(place: &Place) -> bool {
    let Some(path) = place.path() else { return false };
    let name = file_name(path);
    let of_one_kind = name.starts_with("*.") && (table::listed("source_files", name) || path.starts_with('~'));
    (matches!(name, "*" | "*.*" | ".*") || of_one_kind) && !place.is_disposable()
}
