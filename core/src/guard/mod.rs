//! Stops tool calls that cannot be undone.
//!
//! A guard names the classes of a command, and objects only to what is irreversible: what neither git nor a rebuild
//! brings back, or what others will see. It never answers "allow"; with no objection, the host's permissions decide.
//!
//! ```
//! use serde_json::json;
//! use tierwise::Config;
//! use tierwise::guard::{Caller, Ruling, ToolCall, inspect};
//!
//! let config = Config::default();
//! let verdict = |command| {
//!     inspect(&config, ToolCall::new("Bash", &json!({ "command": command }), Caller::Subagent)).verdict
//! };
//! assert_eq!(verdict("rm -rf node_modules && git commit -am 'Tidy up'"), Ruling::Pass);
//! assert_eq!(verdict("sudo sh -c 'dropdb shop'"), Ruling::Deny);
//! ```

mod data;
mod files;
mod finding;
mod git;
mod powershell;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::evidence::Checks;
use crate::secrets::redact;
use crate::shell::{self, Unreadable};
use crate::{Config, Reason};
use finding::{Finding, Harm};

const OFF_SWITCH: &str =
    "To turn the guard off, set `enabled = false` under `[guard]` in the user's configuration, or TIERWISE_GUARD=off";

word_enum! {
    /// A sort of shell command.
    #[non_exhaustive]
    pub enum Class {
        /// Changes a repository, its working tree or its remote.
        GitWrite = "git_write",
        /// Deletes a tree of files.
        RecursiveDelete = "recursive_delete",
        /// Destroys data or infrastructure, or publishes for good.
        Destructive = "destructive",
        /// Runs tests, a build or a linter.
        Check = "check",
    }
}

word_enum! {
    /// What a guard answers, mildest first.
    pub enum Ruling {
        /// No objection: the host's permissions decide.
        Pass = "pass",
        /// The user has to agree.
        Ask = "ask",
        /// The call must not run.
        Deny = "deny",
    }
}

word_enum! {
    /// Who makes a tool call.
    #[non_exhaustive]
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
#[non_exhaustive]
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

impl<'a> ToolCall<'a> {
    /// A call from an unknown directory.
    pub const fn new(tool: &'a str, input: &'a Value, caller: Caller) -> Self {
        Self { tool, input, caller, cwd: None }
    }
}

/// The user's rules for the guard. A class's ruling covers all of its commands, reversible or not.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GuardSettings {
    /// When false, every call passes unread.
    pub enabled: bool,
    /// The ruling on git writes, in place of the built-in policy.
    pub git_write: Option<Ruling>,
    /// The ruling on recursive deletes, in place of the built-in policy.
    pub recursive_delete: Option<Ruling>,
    /// The ruling on destructive commands, in place of the built-in policy.
    pub destructive: Option<Ruling>,
}

impl Default for GuardSettings {
    fn default() -> Self {
        Self { enabled: true, git_write: None, recursive_delete: None, destructive: None }
    }
}

impl GuardSettings {
    fn ruling(&self, class: Class) -> Option<Ruling> {
        match class {
            Class::GitWrite => self.git_write,
            Class::RecursiveDelete => self.recursive_delete,
            Class::Destructive => self.destructive,
            Class::Check => None,
        }
    }
}

/// What a guard found in a tool call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Inspection {
    /// The strictest ruling on any part of the call.
    pub verdict: Ruling,
    /// The classes of its parts, whatever the verdict.
    pub classes: Vec<Class>,
    /// Whether some part cannot be undone, whatever the verdict.
    pub irreversible: bool,
    /// What was found, and why it is or is not stopped.
    pub reasons: Vec<Reason>,
}

impl Inspection {
    const CLEAR: Self = Self { verdict: Ruling::Pass, classes: Vec::new(), irreversible: false, reasons: Vec::new() };

    fn stopped(verdict: Ruling, reason: Reason) -> Self {
        Self { verdict, reasons: vec![reason], ..Self::CLEAR }
    }

    /// Keeps one reason for each rule, so that the answer stays small.
    fn explain(&mut self, rule: &str, reason: impl FnOnce() -> Reason) {
        if !self.reasons.iter().any(|known| known.rule == rule) {
            self.reasons.push(reason());
        }
    }
}

/// Rules on one tool call. A shell command that cannot be read never passes.
pub fn inspect(config: &Config, call: ToolCall<'_>) -> Inspection {
    let ToolCall { tool, input, caller, cwd } = call;
    if !config.guard.enabled {
        return Inspection::CLEAR;
    }
    let command = input.get("command");
    let calls = match (tool.to_ascii_lowercase().as_str(), command.and_then(Value::as_str)) {
        ("edit" | "multiedit" | "write" | "notebookedit", _) if caller == Caller::ReadOnly => {
            return Inspection::stopped(Ruling::Deny, Reason::new(READ_ONLY.0, READ_ONLY.1).quoting([tool]));
        }
        ("bash" | "monitor", Some(command)) => shell::read(command),
        ("powershell", Some(command)) => powershell::read(command),
        ("monitor", None) if command.is_none() => return Inspection::CLEAR,
        ("bash" | "monitor" | "powershell", None) => Err(Unreadable::Syntax("no text in its `command` field")),
        _ => return Inspection::CLEAR,
    };
    match calls {
        Ok(calls) => judge(config, &powershell::with_cmdlets_translated(calls), caller, cwd),
        Err(cause) => unreadable(cause, caller),
    }
}

fn judge(config: &Config, calls: &[shell::Call], caller: Caller, cwd: Option<&str>) -> Inspection {
    let (mut inspection, checks) = (Inspection::CLEAR, Checks::new(&config.checks));
    for call in calls {
        let check = checks.name(call).map(|_| Class::Check);
        let finding = finding::of(call, cwd, caller == Caller::ReadOnly);
        for class in [check, finding.and_then(|finding| finding.class)].into_iter().flatten() {
            if let Err(at) = inspection.classes.binary_search(&class) {
                inspection.classes.insert(at, class);
            }
        }
        let Some(finding) = finding else { continue };
        inspection.irreversible |= finding.harm == Harm::Irreversible;
        if let Some((ruling, (rule, text))) = policy(finding, caller, &config.guard) {
            inspection.verdict = inspection.verdict.max(ruling);
            inspection
                .explain(finding.rule, || Reason::new(finding.rule, finding.text).quoting([redact(&call.spelt())]));
            inspection.explain(rule, || Reason::new(rule, text));
        }
    }
    let least = inspection.classes.iter().filter_map(|class| config.guard_floor.get(class)).max();
    if let Some(&least) = least.filter(|&&least| least > inspection.verdict) {
        inspection.verdict = least;
        inspection.reasons.push(Reason::new("guard.floor", "The configuration is stricter with this class of command"));
    }
    inspection
}

/// A rule's id and its text.
type Rule = (&'static str, &'static str);

const READ_ONLY: Rule = ("guard.read_only", "This role is read-only; report what should change instead");

/// The ruling on a finding, unless there is nothing to say.
fn policy(finding: Finding, caller: Caller, settings: &GuardSettings) -> Option<(Ruling, Rule)> {
    let configured = finding.class.and_then(|class| settings.ruling(class));
    Some(match (caller, configured, finding.harm) {
        (Caller::ReadOnly, _, Harm::Local | Harm::Shared | Harm::Irreversible) => (Ruling::Deny, READ_ONLY),
        (_, Some(ruling), _) => {
            (ruling, ("guard.setting", "The configuration sets the ruling on this class of command"))
        }
        (Caller::Subagent, _, Harm::Shared | Harm::Irreversible) => {
            (Ruling::Deny, ("guard.subagent", "A subagent may not do this; report it, and leave it to the main agent"))
        }
        (Caller::Liftable, _, Harm::Irreversible) => {
            (Ruling::Deny, ("guard.lift", "A stronger model takes over to decide; run it again only if it is right"))
        }
        (Caller::Stranded, _, Harm::Irreversible) => {
            (Ruling::Ask, ("guard.ask", "The model is under the floor for this, and cannot be moved up"))
        }
        (Caller::Trusted, _, Harm::Irreversible) => {
            (Ruling::Pass, ("guard.trusted", "The model is pinned, or strong enough to decide this"))
        }
        _ => return None,
    })
}

fn unreadable(cause: Unreadable, caller: Caller) -> Inspection {
    let verdict = if matches!(caller, Caller::Subagent | Caller::ReadOnly) { Ruling::Deny } else { Ruling::Ask };
    let rule = match cause {
        Unreadable::TooLarge => "guard.too_large",
        Unreadable::TooDeep => "guard.too_deep",
        Unreadable::Syntax(_) => "guard.unreadable",
    };
    Inspection::stopped(verdict, Reason::new(rule, format!("The guard cannot read this call: {cause}. {OFF_SWITCH}")))
}
