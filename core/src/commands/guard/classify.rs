//! Finds the hazard in one call.

use super::disk::FileState;
use super::hazard::Hazard;
use super::workspace::Workspace;
use super::{data, files, git, tools};
use crate::base::Rule;
use crate::base::text::words_of_name;
use crate::commands::footprint::CRONTAB;
use crate::commands::shell::table::{self, DESTRUCTIVE, REBUILDABLE, WRITERS};
use crate::commands::shell::{Call, OPAQUE, Place, is_local_url};

const DESTROY: Hazard =
    Hazard::destructive((Rule::GuardDestroy, "It destroys data or infrastructure, or publishes for good"));
const HIDDEN: Hazard = Hazard::destructive((
    Rule::GuardHiddenScript,
    "It runs a script that is downloaded or decoded first, and so cannot be read",
));

const SCAFFOLD: Hazard = Hazard::destructive((Rule::GuardWipeFiles, "It writes a new project over an existing one"));

/// Writes of no class are looked for only if `every_write` is set.
pub(super) fn hazard(call: &Call, workspace: Workspace, every_write: bool) -> Option<Hazard> {
    if call.is_dry_run() {
        return None;
    }
    git::hazard(call, workspace)
        .or_else(|| files::hazard(call, workspace))
        .or_else(|| listed(call, workspace))
        .or_else(|| scaffolds_over_project(call, workspace).then_some(SCAFFOLD))
        .or_else(|| data::hazard(call, workspace))
        .or_else(|| tools::hazard(call))
        .or_else(|| (every_write && writes(call, workspace.cwd)).then_some(Hazard::WRITE))
}

fn listed(call: &Call, workspace: Workspace) -> Option<Hazard> {
    if call.program == OPAQUE {
        return Some(HIDDEN);
    }
    let tasks = call.tasks();
    let destroys = call.matches(&DESTRUCTIVE).is_some()
        || (call.program.starts_with("remove-") && table::listed("destructive_cmdlets", &call.program))
        || tasks.iter().any(|task| is_wiping_task(task))
        || (call.program == "crontab" && replaces_crontab(call, workspace))
        // `make release` is mostly a build, but a package's `release` script publishes it.
        || (tasks == ["release"] && table::fits("npm|pnpm|yarn|bun", &call.program));
    destroys.then(|| if is_rebuildable(call, workspace) { Hazard::WRITE } else { DESTROY })
}

/// Such as `db:reset`, `dropDatabase` or `resetdb`.
fn is_wiping_task(task: &str) -> bool {
    let words = words_of_name(task);
    let has = |list| words.iter().any(|word| table::listed(list, word));
    let has_joined = words.iter().filter_map(|word| word.strip_suffix("db").or(word.strip_prefix("db")));
    let wipes_data = (has("wiping_tasks") && has("wiped_things"))
        || has_joined.into_iter().any(|verb| table::listed("wiping_tasks", verb));
    table::fits("destroy|nuke", task) || (wipes_data && !has("test_names"))
}

/// A new table takes the place of the whole old one, which is lost unless the task has listed it.
fn replaces_crontab(call: &Call, workspace: Workspace) -> bool {
    let installs = !call.has("-l|-e|-T") && (!call.operands("-u").is_empty() || !call.input.is_empty());
    installs && !workspace.footprint.saved(CRONTAB, None)
}

/// Whether a scaffolder is told to overwrite, and is aimed at the project or at a folder that is there.
fn scaffolds_over_project(call: &Call, workspace: Workspace) -> bool {
    if !call.args.iter().any(|arg| table::listed("overwrite_flags", arg)) {
        return false;
    }
    let operands = call.operands("");
    let names = match operands[..] {
        _ if table::listed("scaffolders", &call.program) => &operands[..],
        [verb, ref names @ ..]
            if table::fits("new|create|init", verb) && table::listed("with_scaffolder", &call.program) =>
        {
            names
        }
        _ => return false,
    };
    // These take a template's name, and write to the working folder.
    let here = table::fits("dotnet|degit", &call.program) && names.len() == 1;
    names.iter().chain(here.then_some(&".")).any(|path| match workspace.tree(call, path) {
        place if place.is_disposable() => false,
        Place::Project(inside) if inside == "." => true,
        _ => workspace.look_at(call, path) == Some(FileState::Present),
    })
}

/// Whether a call that destroys or publishes is aimed at something made for the purpose.
fn is_rebuildable(call: &Call, workspace: Workspace) -> bool {
    let on_image_file =
        call.program == "mkfs" && call.args.last().is_some_and(|path| workspace.file(call, path).is_disposable());
    let publishes = call.args.iter().any(|arg| table::fits("*publish|deprecate|release", arg));
    let on_test_data = call.in_test_environment && table::listed("follow_environment", &call.program) && !publishes;
    let mut services = call.values("--registry|--repository-url|--publish-url|--index|--source|--host|--endpoint-url");
    let on_local_stand_in =
        services.any(|url| url.starts_with("./") || (table::fits("http*|sparse+*", url) && is_local_url(url)));
    on_image_file || on_test_data || on_local_stand_in || call.matches(&REBUILDABLE).is_some()
}

fn writes(call: &Call, project: Option<&str>) -> bool {
    let paths = match call.program.as_str() {
        "touch" | "mkdir" | "rmdir" => call.operands("-m|-d|-t|-r"),
        "chmod" | "chown" | "chgrp" => call.args.last().map(String::as_str).into_iter().collect(),
        "tar" if call.has("-x|--extract") || call.args.first().is_some_and(|mode| mode.starts_with('x')) => {
            vec![call.values("-C|--directory").next().unwrap_or(".")]
        }
        "unzip" if !call.has("-l|-p|-t") => vec![call.values("-d").next().unwrap_or(".")],
        "git" if call.options().any(|arg| arg == "clone" || arg == "init") => {
            call.operands("").pop().into_iter().collect()
        }
        _ => call.changed_paths(),
    };
    let is_writing_task = |task: &&str| {
        table::mentioned("writing_tasks", task) && !table::mentioned("check_tasks", task) || task.ends_with("fix")
    };
    paths.iter().any(|path| call.place(path, project).path().is_some())
        || (call.matches(&WRITERS).is_some() && !call.args.iter().any(|arg| arg == "--check"))
        || call.tasks().iter().any(is_writing_task)
}
