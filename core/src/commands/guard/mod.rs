//! Stops tool calls that cannot be undone.
//!
//! A guard names the classes of a command, and objects only to what is irreversible: what neither git nor a rebuild
//! brings back, or what others will see. It never answers "allow"; with no objection, the host's permissions decide.

mod classify;
mod data;
mod files;
mod git;
mod hazard;
mod own_files;
mod workspace;

use serde_json::Value;

use super::checks::Checks;
use super::footprint::Footprint;
use crate::base::secrets::redact;
use crate::base::tools::{self, Tool};
use crate::base::{Reason, Rule};
use crate::commands::shell::{self, Call, Dialect, Unreadable};
use crate::config::Config;
use crate::config::guard::{Class, GuardSettings, Ruling};
use hazard::{Cause, Harm, Hazard};
use own_files::OwnFiles;
use workspace::Workspace;

const OFF_SWITCH: &str =
    "To turn the guard off, set `enabled = false` under `[guard]` in your own configuration, or TIERWISE_GUARD=off";

const READ_ONLY: Cause = (Rule::GuardReadOnly, "This role is read-only; report what should change instead");
const OWN_FILES: Cause =
    (Rule::GuardOwnFiles, "Only the user may change how Tierwise is set up; say what you wanted, and go on without it");

word_enum! {
    /// Who makes a tool call.
    pub enum Caller {
        /// The main agent, pinned or already on the critical floor's model.
        Trusted = "trusted",
        /// The main agent, under the critical floor, which the host can move up.
        Liftable = "liftable",
        /// The main agent, under the critical floor, which the host cannot move up.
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

/// What a guard found in a tool call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inspection {
    /// The strictest ruling on any part of the call.
    pub verdict: Ruling,
    /// The classes of its parts, whatever the verdict.
    pub classes: Vec<Class>,
    /// Whether some part cannot be undone, whatever the verdict.
    pub irreversible: bool,
    /// What was found, and why it is or is not stopped.
    pub reasons: Vec<Reason>,
    pub(crate) obstacle: Option<Obstacle>,
}

/// A cause for a stop that no stronger model can overrule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    OwnFiles,
    Unreadable,
}

impl Obstacle {
    /// What the user is told, and the model is not.
    pub(crate) fn notice(self) -> String {
        let event = match self {
            Self::OwnFiles => "kept Claude from changing how Tierwise is set up, which only you may do",
            Self::Unreadable => "could not read a command",
        };
        format!("the guard {event}. {OFF_SWITCH}")
    }
}

impl Inspection {
    const CLEAR: Self =
        Self { verdict: Ruling::Pass, classes: Vec::new(), irreversible: false, reasons: Vec::new(), obstacle: None };

    fn stopped(verdict: Ruling, reason: Reason) -> Self {
        Self { verdict, reasons: vec![reason], ..Self::CLEAR }
    }

    /// No other model may do it either, so the reasons that promise one must go.
    fn denied_for_own_files(self, quote: &str) -> Self {
        let reasons = vec![Reason::new(OWN_FILES.0, OWN_FILES.1).quoting([redact(quote)])];
        Self { verdict: Ruling::Deny, reasons, obstacle: Some(Obstacle::OwnFiles), ..self }
    }

    fn add_class(&mut self, class: Class) {
        if let Err(at) = self.classes.binary_search(&class) {
            self.classes.insert(at, class);
        }
    }

    fn add_hazard(&mut self, hazard: Hazard, part: &Call, ruling: Option<(Ruling, Cause)>) {
        if let Some(class) = hazard.class {
            self.add_class(class);
        }
        self.irreversible |= hazard.harm == Harm::Irreversible;
        if let Some((ruling, (rule, text))) = ruling {
            self.verdict = self.verdict.max(ruling);
            self.explain(hazard.rule, || Reason::new(hazard.rule, hazard.text).quoting([redact(&part.command_line())]));
            self.explain(rule, || Reason::new(rule, text));
        }
    }

    /// Keeps one reason for each rule, so that the answer stays small.
    fn explain(&mut self, rule: Rule, reason: impl FnOnce() -> Reason) {
        if !self.reasons.iter().any(|known| known.is(rule)) {
            self.reasons.push(reason());
        }
    }
}

/// What a session knows beyond the call itself.
#[derive(Clone, Copy)]
pub(crate) struct Knowledge<'a> {
    pub footprint: &'a Footprint,
    /// Where Tierwise's configuration and data are, if not in the usual places.
    pub own_paths: &'a [String],
}

/// Rules on one tool call. A shell command that cannot be read never passes.
pub fn inspect(config: &Config, call: ToolCall<'_>) -> Inspection {
    inspect_in_session(config, call, Knowledge { footprint: &Footprint::default(), own_paths: &[] })
}

pub(crate) fn inspect_in_session(config: &Config, call: ToolCall<'_>, knowledge: Knowledge<'_>) -> Inspection {
    if !config.guard.enabled {
        return Inspection::CLEAR;
    }
    let own_files = OwnFiles { cwd: call.cwd, paths: knowledge.own_paths };
    let dialect = match Tool::of(call.tool, call.input) {
        Some(Tool::Edit) => return inspect_edit(call, own_files),
        Some(Tool::Monitor) if call.input.get("command").is_none() => return Inspection::CLEAR,
        Some(Tool::Shell | Tool::Monitor) => Dialect::Posix,
        Some(Tool::PowerShell) => Dialect::PowerShell,
        _ => return Inspection::CLEAR,
    };
    let Some(command) = call.input.get("command").and_then(Value::as_str) else {
        return unreadable(Unreadable::Syntax("no text in its `command` field"), call.caller);
    };
    let parts = match shell::read(command, dialect) {
        Ok(parts) => parts,
        Err(cause) => return unreadable(cause, call.caller),
    };
    let inspection = judge(config, &parts, call, knowledge.footprint);
    match own_files.first_change(&parts, command) {
        Some(part) => inspection.denied_for_own_files(&part.command_line()),
        None => inspection,
    }
}

fn inspect_edit(call: ToolCall<'_>, own_files: OwnFiles<'_>) -> Inspection {
    let text = tools::changed_text(call.input);
    let own = tools::edited_paths(call.input).find(|path| own_files.changed_by_edit(path, &text));
    if let Some(path) = own {
        Inspection::CLEAR.denied_for_own_files(path)
    } else if call.caller == Caller::ReadOnly {
        Inspection::stopped(Ruling::Deny, Reason::new(READ_ONLY.0, READ_ONLY.1).quoting([call.tool]))
    } else {
        Inspection::CLEAR
    }
}

fn judge(config: &Config, parts: &[Call], call: ToolCall<'_>, footprint: &Footprint) -> Inspection {
    let ToolCall { caller, cwd, .. } = call;
    let is_read_only = caller == Caller::ReadOnly;
    let mut footprint = if is_read_only { Footprint::default() } else { footprint.clone() };
    // A build counts wherever it stands in the line, since its output is often cleared just before it.
    for part in parts.iter().filter(|_| !is_read_only) {
        footprint.record_site_build(part, cwd);
    }
    let mut inspection = Inspection::CLEAR;
    let checks = Checks::new(&config.checks);
    for (index, part) in parts.iter().enumerate() {
        if let Some(earlier) = index.checked_sub(1) {
            footprint.record_call(&parts[earlier], cwd);
        }
        if checks.name(part).is_some() {
            inspection.add_class(Class::Check);
        }
        if let Some(hazard) = classify::hazard(part, Workspace { cwd, footprint: &footprint }, is_read_only) {
            inspection.add_hazard(hazard, part, policy(hazard, caller, &config.guard));
        }
    }
    let least = inspection.classes.iter().filter_map(|class| config.guard_floor.get(class)).max();
    if let Some(&least) = least.filter(|&&least| least > inspection.verdict) {
        inspection.verdict = least;
        let text = "The configuration is stricter with this class of command";
        inspection.reasons.push(Reason::new(Rule::GuardFloor, text));
    }
    inspection
}

/// The ruling on a hazard, unless there is nothing to say.
fn policy(hazard: Hazard, caller: Caller, settings: &GuardSettings) -> Option<(Ruling, Cause)> {
    let configured = hazard.class.and_then(|class| settings.ruling(class));
    Some(match (caller, configured, hazard.harm) {
        (Caller::ReadOnly, _, Harm::Local | Harm::Shared | Harm::Irreversible) => (Ruling::Deny, READ_ONLY),
        (_, Some(ruling), _) => {
            (ruling, (Rule::GuardSetting, "The configuration sets the ruling on this class of command"))
        }
        (Caller::Subagent, _, Harm::Shared | Harm::Irreversible) => (
            Ruling::Deny,
            (Rule::GuardSubagent, "A subagent may not do this; report it, and leave it to the main agent"),
        ),
        (Caller::Liftable, _, Harm::Irreversible) => {
            (Ruling::Deny, (Rule::GuardLift, "A stronger model takes over to decide; run it again only if it is right"))
        }
        (Caller::Stranded, _, Harm::Irreversible) => {
            (Ruling::Ask, (Rule::GuardAsk, "The model is under the floor for this, and cannot be moved up"))
        }
        (Caller::Trusted, _, Harm::Irreversible) => {
            (Ruling::Pass, (Rule::GuardTrusted, "The model is pinned, or strong enough to decide this"))
        }
        _ => return None,
    })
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
