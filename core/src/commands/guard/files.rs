//! Commands that delete or overwrite files.

use std::collections::BTreeSet;

use super::hazard::{Harm, Hazard};
use super::workspace::Workspace;
use crate::base::Rule;
use crate::commands::shell::{Call, Place, file_name, table};
use crate::commands::unkept::{is_history, is_irreplaceable, is_precious, is_system, is_unkept, is_users_own};
use crate::config::guard::Class;

const WIPE: Hazard = Hazard::destructive((Rule::GuardWipeFiles, "It destroys files that git does not keep"));
const OWN_INPUT: Hazard =
    Hazard::destructive((Rule::GuardOwnInput, "The shell empties this file before the command can read it"));
const DEVICE: Hazard = Hazard::destructive((Rule::GuardWipeDevice, "It overwrites a disk"));

const PERMISSIONS: Hazard = Hazard::destructive((
    Rule::GuardPermissions,
    "It replaces the owners or permissions of a system or home directory",
));

pub(super) fn hazard(call: &Call, workspace: Workspace) -> Option<Hazard> {
    let here = where_it_runs(call, workspace);
    let astray = without_cd(call, workspace).and_then(|call| where_it_runs(&call, workspace));
    here.into_iter().chain(astray).max_by_key(|hazard| hazard.harm)
}

/// After a `cd` that has failed, `rm *` takes all of the folder that the shell was in.
fn without_cd(call: &Call, workspace: Workspace) -> Option<Call> {
    let dir = call.dir_without_cd.clone()?;
    let takes_all = call.program == "rm" && call.args.iter().any(|arg| matches!(&**arg, "*" | "./*" | ".*" | "*.*"));
    (takes_all && !workspace.has_folder(call, ".")).then(|| Call { dir, ..call.clone() })
}

fn where_it_runs(call: &Call, workspace: Workspace) -> Option<Hazard> {
    if let Some(paths) = deleted_trees(call) {
        if paths.iter().any(|path| workspace.is_only_copy(call, path)) {
            return Some(WIPE);
        }
        let trees: Vec<_> =
            paths.iter().filter(|path| !path.is_empty()).map(|path| workspace.tree(call, path)).collect();
        return Some(delete_trees(&trees));
    }
    // Every path is tried, so that the host is asked about all of them at once.
    let any = |paths: &[&str], test: &dyn Fn(&Place) -> bool| {
        paths.iter().filter(|path| !path.is_empty() && workspace.would_lose(call, path, test)).count() > 0
    };
    let changed = call.changed_paths();
    let wipes = match call.program.as_str() {
        "rm" | "unlink" => any(&changed, &|place| is_precious(place) || is_sweep(place)),
        _ if changed.iter().any(|path| table::listed("devices", &call.path(path))) => return Some(DEVICE),
        _ if call.empties_own_input && !workspace.tree(call, changed[0]).is_disposable() => return Some(OWN_INPUT),
        "shred" => any(&changed, &|place| !place.is_disposable()),
        "truncate" if call.values("-s|--size").any(|size| size == "0") => {
            any(&changed, &|place| !place.is_disposable() || is_system(place))
        }
        "mv" if changed.last() == Some(&"/dev/null") => true,
        "chmod" | "chown" | "chgrp" if call.has("-R|--recursive") => {
            let is_vast = |place: Place| is_system(&place) || matches!(place.path(), Some("/" | "/*" | "~"));
            return call.operands("").iter().any(|path| is_vast(workspace.file(call, path))).then_some(PERMISSIONS);
        }
        "cp" | "mv" | "ln" | "install" if !call.args.iter().any(|arg| arg == "/dev/null") => {
            let is_vital = |place: Place| is_users_own(&place) || is_history(&place);
            call.replaced_paths().iter().any(|path| is_vital(workspace.file(call, path)))
                || copies_over_unkept_file(call, workspace)
        }
        "sed" | "perl" | "truncate" => changed.iter().any(|path| {
            let place = workspace.file(call, path);
            is_history(&place) && place.path().map(file_name) != Some("config")
        }),
        "tee" => any(&call.replaced_paths(), &is_unkept),
        "curl" | "wget" => any(&call.replaced_paths(), &is_irreplaceable),
        // These are how a project's keys are made.
        "openssl" | "ssh-keygen" => any(&call.replaced_paths(), &|place| is_irreplaceable(place) || is_system(place)),
        _ => any(&call.replaced_paths(), &|place| is_unkept(place) || is_system(place)),
    };
    wipes.then_some(WIPE)
}

/// Whether a copy or a move replaces a file that git does not hold, other than a backup or one that the task has saved.
fn copies_over_unkept_file(call: &Call, workspace: Workspace) -> bool {
    let Some((source, target)) = call.copied().filter(|_| !call.replaced_paths().is_empty()) else { return false };
    let is_backup = |path: &str| {
        // A name with a `$(date)` in it is a new one.
        table::mentioned("backups", &call.path(path)) || file_name(path).find('$').is_some_and(|at| at > 0)
    };
    let takes_backup = is_backup(&target) && !is_backup(source);
    let is_replaceable =
        (takes_backup || workspace.task_saved(call, &target)) && !workspace.is_only_copy(call, &target);
    !is_replaceable && workspace.would_lose(call, &target, &is_unkept)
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

/// A pattern that takes everything in a directory, or all its files of one kind.
fn is_sweep(place: &Place) -> bool {
    let Some(path) = place.path() else { return false };
    let name = file_name(path);
    let of_one_kind = name.starts_with("*.") && (table::listed("source_files", name) || path.starts_with('~'));
    (matches!(name, "*" | "*.*" | ".*") || of_one_kind) && !place.is_disposable()
}
