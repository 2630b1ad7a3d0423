//! What one call does, and how much of it can be taken back.

use super::{Class, Rule, data, files, git};
use crate::shell::{
    Call, OPAQUE,
    table::{self, Table},
};

static DESTRUCTIVE: Table = Table::new(include_str!("../../data/commands/destructive.txt"));
static WRITERS: Table = Table::new(include_str!("../../data/commands/writers.txt"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    /// Touches temporary files only.
    Nothing,
    /// A change that can be undone.
    Local,
    /// A change that can be undone, but not before others may see it.
    Shared,
    Irreversible,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Finding {
    pub class: Option<Class>,
    pub harm: Harm,
    pub rule: &'static str,
    pub text: &'static str,
}

impl Finding {
    pub const WRITE: Self = Self { class: None, harm: Harm::Local, rule: "guard.write", text: "It changes something" };

    pub const fn new(class: Class, harm: Harm, (rule, text): Rule) -> Self {
        Self { class: Some(class), harm, rule, text }
    }

    pub const fn destructive(rule: Rule) -> Self {
        Self::new(Class::Destructive, Harm::Irreversible, rule)
    }
}

/// Writes of no class are looked for only if `every_write` is set.
pub(super) fn of(call: &Call, project: Option<&str>, every_write: bool) -> Option<Finding> {
    if call.is_rehearsal() {
        return None;
    }
    git::finding(call, project)
        .or_else(|| files::finding(call, project))
        .or_else(|| listed(call, project))
        .or_else(|| data::finding(call, project))
        .or_else(|| (every_write && writes(call, project)).then_some(Finding::WRITE))
}

fn listed(call: &Call, project: Option<&str>) -> Option<Finding> {
    if call.program == OPAQUE {
        let text = "It runs a script that is downloaded or decoded first, and so cannot be read";
        return Some(Finding::destructive(("guard.hidden_script", text)));
    }
    let on_image_file =
        call.program == "mkfs" && call.args.last().is_some_and(|path| call.place(path, project).is_disposable());
    let wipes = |task: &&str| {
        table::fits("destroy|nuke", task)
            || (table::mentioned("wiping_tasks", task)
                && table::mentioned("wiped_things", task)
                && !table::mentioned("test_names", task))
    };
    let destroys = DESTRUCTIVE.matches(call).is_some() || call.tasks().iter().any(wipes);
    let rule = ("guard.destroy", "It destroys data or infrastructure, or publishes for good");
    (destroys && !on_image_file).then_some(Finding::destructive(rule))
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
        || (WRITERS.matches(call).is_some() && !call.args.iter().any(|arg| arg == "--check"))
        || call.tasks().iter().any(is_writing_task)
}
