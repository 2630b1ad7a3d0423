//! Stops tool calls that cannot be undone.
//!
//! A guard names the classes of a command, and objects only to what is irreversible: what neither git nor a rebuild
//! brings back, or what others will see. It never answers "allow"; with no objection, the host's permissions decide.

mod classify;
mod data;
mod disk;
mod files;
mod git;
mod hazard;
mod inspection;
mod own_files;
mod own_rules;
mod policy;
mod tools;
mod workspace;

use std::collections::BTreeMap;

use serde_json::Value;

use super::checks::Checks;
use super::footprint::{self, Footprint};
use crate::base::tools::{MCP_PREFIX, Tool, changed_text, edited_paths};
use crate::base::{Reason, Rule};
use crate::commands::shell::{Call, Unreadable, Walk, absolute};
use crate::config::Config;
use crate::config::guard::{Class, Ruling};
pub(crate) use disk::Disk;
pub use disk::FileState;
use hazard::Harm;
pub use inspection::Inspection;
pub(crate) use inspection::Obstacle;
use own_files::OwnFiles;
use policy::READ_ONLY;
use workspace::Workspace;

word_enum! {
    /// Who makes a tool call.
    pub enum Caller {
        /// The main agent, on the critical floor's model.
        Trusted = "trusted",
        /// The main agent, under the critical floor, which the host can move up.
        Liftable = "liftable",
        /// The main agent, under the critical floor, which a pin or the host keeps there.
        Stranded = "stranded",
        /// A subagent.
        Subagent = "subagent",
        /// A subagent that may write nothing but temporary files.
        ReadOnly = "read_only",
    }
}

/// A tool call to rule on.
#[derive(Debug, Clone, Copy)]
pub struct ToolCall<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// The tool's own input.
    pub input: &'a Value,
    /// Who makes the call.
    pub caller: Caller,
    /// The absolute directory that it starts in.
    pub cwd: Option<&'a str>,
}

/// What is known beyond the call itself.
pub(crate) struct Knowledge<'a> {
    /// It learns here which of the folders that the call makes are new.
    pub footprint: &'a mut Footprint,
    pub disk: &'a Disk<'a>,
    /// Where Tierwise's configuration and data are, if not in the usual places.
    pub own_paths: &'a [String],
}

/// Rules on one tool call. A shell command that cannot be read never passes.
pub fn inspect(config: &Config, call: ToolCall<'_>) -> Inspection {
    let (footprint, answers) = (&mut Footprint::default(), BTreeMap::new());
    inspect_in_session(config, call, Knowledge { footprint, disk: &Disk::new(&answers), own_paths: &[] })
}

pub(crate) fn inspect_in_session(config: &Config, call: ToolCall<'_>, knowledge: Knowledge<'_>) -> Inspection {
    if !config.guard.enabled {
        return Inspection::CLEAR;
    }
    let Knowledge { footprint, disk, own_paths } = knowledge;
    let own_files = OwnFiles { cwd: call.cwd, paths: own_paths };
    let is_edit = Tool::of(call.tool, call.input) == Some(Tool::Edit);
    if is_edit && let Some(stopped) = stop_edit(call, own_files) {
        return stopped;
    }
    // A wrapper that the configuration names could hide its own command, so the call is read without those too.
    let wrappers = &config.guard.wrappers[..];
    let readings = [&[][..]].into_iter().chain((!wrappers.is_empty()).then_some(wrappers));
    let inspections = readings.map(|wrappers| {
        let walk = match tools::read(call.tool, call.input, wrappers) {
            Ok(walk) => walk,
            Err(cause) => return unreadable(cause, call.caller),
        };
        note_folders(&walk.calls, call.cwd, disk, footprint);
        let inspection = judge(config, &walk, call, Workspace { cwd: call.cwd, footprint, disk }, is_edit);
        match own_files.first_change(&walk.calls, call.input["command"].as_str().unwrap_or_default()) {
            Some(part) => inspection.denied_for_own_files(&part.command_line()),
            None => inspection,
        }
    });
    inspections.max_by_key(|found| (found.verdict, found.is_denied_for_good)).unwrap_or(Inspection::CLEAR)
}

fn stop_edit(call: ToolCall<'_>, own_files: OwnFiles<'_>) -> Option<Inspection> {
    let text = changed_text(call.input);
    if let Some(path) = edited_paths(call.input).find(|path| own_files.changed_by_edit(path, &text)) {
        return Some(Inspection::CLEAR.denied_for_own_files(path));
    }
    let denial = || Inspection::stopped(Ruling::Deny, Reason::new(READ_ONLY.0, READ_ONLY.1).quoting([call.tool]));
    (call.caller == Caller::ReadOnly).then(denial)
}

/// Only now can the host tell whether a folder is new. Once the command has run, it is there either way.
fn note_folders(parts: &[Call], cwd: Option<&str>, disk: &Disk<'_>, footprint: &mut Footprint) {
    for part in parts.iter().filter(|part| !part.elsewhere) {
        for path in footprint::made_folders(part) {
            if footprint::may_find_folder(part)
                && !part.place(path, cwd).is_disposable()
                && let path = absolute(&part.path(path), cwd)
                && let Some(state) = disk.look_at(&path)
            {
                footprint.record_found(&path, state != FileState::Absent);
            }
        }
    }
}

fn judge(config: &Config, walk: &Walk, call: ToolCall<'_>, workspace: Workspace, is_edit: bool) -> Inspection {
    let (ToolCall { caller, cwd, .. }, settings, parts) = (call, &config.guard, &walk.calls);
    let is_read_only = caller == Caller::ReadOnly;
    let mut footprint = if is_read_only { Footprint::default() } else { workspace.footprint.clone() };
    // A build counts wherever it stands in the line, since its output is often cleared just before it.
    for part in parts.iter().filter(|_| !is_read_only) {
        footprint.record_site_build(part, cwd);
    }
    let all_calls = || walk.outer_calls.iter().chain(parts);
    // To pass an MCP tool is to pass what it carries.
    let is_tool_passed = call.tool.starts_with(MCP_PREFIX)
        && all_calls().any(|part| part.program == call.tool && own_rules::is_passed(&settings.pass, part));
    let every_write = is_read_only || (settings.has_unread_rules && !is_edit);

    let mut inspection = Inspection::CLEAR;
    let mut changes_something = false;
    let checks = Checks::new(&config.checks);
    for (index, part) in parts.iter().enumerate() {
        if let Some(earlier) = index.checked_sub(1) {
            footprint.record_call(&parts[earlier], cwd);
        }
        if checks.name(part).is_some() {
            inspection.add_class(Class::Check);
        }
        if let Some(hazard) = classify::hazard(part, Workspace { footprint: &footprint, ..workspace }, every_write) {
            let is_passed = is_tool_passed || own_rules::is_passed(&settings.pass, part);
            inspection.add_hazard(hazard, part, policy::ruling_on(hazard, caller, settings, is_passed));
            changes_something |= hazard.harm > Harm::Nothing;
        }
    }

    for (ruling, rules) in [(Ruling::Deny, &settings.deny), (Ruling::Ask, &settings.ask)] {
        if let Some(rule) = all_calls().find_map(|part| own_rules::first_naming(rules, part)) {
            inspection.tighten(ruling, policy::own_rule(ruling), Some(rule));
        }
    }
    if let Some(&least) = inspection.classes.iter().filter_map(|class| config.guard_floor.get(class)).max() {
        inspection.tighten(least, policy::FLOOR, None);
    }
    if settings.has_unread_rules && changes_something && inspection.verdict == Ruling::Pass {
        inspection.tighten(Ruling::Ask, policy::UNREAD_RULES, None);
        inspection.obstacle = Some(Obstacle::UnreadRules);
    }
    if inspection.is_denied_for_good {
        inspection.reasons.retain(|reason| !reason.is(Rule::GuardLift) && !reason.is(Rule::GuardTrusted));
    }
    inspection
}

fn unreadable(cause: Unreadable, caller: Caller) -> Inspection {
    let verdict = if matches!(caller, Caller::Subagent | Caller::ReadOnly) { Ruling::Deny } else { Ruling::Ask };
    let rule = match cause {
        Unreadable::TooLarge => Rule::GuardTooLarge,
        Unreadable::TooDeep => Rule::GuardTooDeep,
        Unreadable::Syntax(_) => Rule::GuardUnreadable,
    };
    let reason = Reason::new(rule, format!("The guard cannot read this call: {cause}"));
    Inspection { obstacle: Some(Obstacle::Unreadable), ..Inspection::stopped(verdict, reason) }
}
