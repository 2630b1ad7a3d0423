//! Gathers the rulings on the parts of a call into one.

use super::hazard::{Cause, Harm, Hazard};
use crate::base::secrets::redact;
use crate::base::{Reason, Rule};
use crate::commands::shell::Call;
use crate::config::guard::{Class, Ruling};

const OFF_SWITCH: &str =
    "To turn the guard off, set `enabled = false` under `[guard]` in your own configuration, or TIERWISE_GUARD=off";

const OWN_FILES: Cause =
    (Rule::GuardOwnFiles, "Only the user may change how Tierwise is set up; say what you wanted, and go on without it");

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
    /// Whether something is denied that would be denied to a stronger model too.
    pub(crate) is_denied_for_good: bool,
}

/// A cause for a stop that no stronger model can overrule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    OwnFiles,
    Unreadable,
    UnreadRules,
}

impl Obstacle {
    /// What the user is told, and the model is not.
    pub(crate) fn notice(self) -> String {
        let event = match self {
            Self::OwnFiles => "kept Claude from changing how Tierwise is set up, which only you may do",
            Self::Unreadable => "could not read a command",
            Self::UnreadRules => {
                return "the guard asks until your configuration is mended; see `tierwise config`".into();
            }
        };
        format!("the guard {event}. {OFF_SWITCH}")
    }
}

impl Inspection {
    pub(super) const CLEAR: Self = Self {
        verdict: Ruling::Pass,
        classes: Vec::new(),
        irreversible: false,
        reasons: Vec::new(),
        obstacle: None,
        is_denied_for_good: false,
    };

    pub(super) fn stopped(verdict: Ruling, reason: Reason) -> Self {
        Self { verdict, reasons: vec![reason], is_denied_for_good: verdict == Ruling::Deny, ..Self::CLEAR }
    }

    /// No other model may do it either, so the reasons that promise one must go.
    pub(super) fn denied_for_own_files(self, quote: &str) -> Self {
        let reasons = vec![Reason::new(OWN_FILES.0, OWN_FILES.1).quoting([redact(quote)])];
        Self { verdict: Ruling::Deny, reasons, obstacle: Some(Obstacle::OwnFiles), is_denied_for_good: true, ..self }
    }

    pub(super) fn add_class(&mut self, class: Class) {
        if let Err(at) = self.classes.binary_search(&class) {
            self.classes.insert(at, class);
        }
    }

    pub(super) fn add_hazard(&mut self, hazard: Hazard, part: &Call, ruling: Option<(Ruling, Cause)>) {
        if let Some(class) = hazard.class {
            self.add_class(class);
        }
        self.irreversible |= hazard.harm == Harm::Irreversible;
        if let Some((ruling, (rule, text))) = ruling {
            self.raise(ruling, rule);
            self.explain(hazard.rule, || Reason::new(hazard.rule, hazard.text).quoting([redact(&part.command_line())]));
            self.explain(rule, || Reason::new(rule, text));
        }
    }

    /// Applies a ruling that holds whoever calls, if it is stricter than what has been found.
    pub(super) fn tighten(&mut self, ruling: Ruling, (rule, text): Cause, quote: Option<&str>) {
        if ruling > self.verdict || (ruling == Ruling::Deny && !self.is_denied_for_good) {
            self.raise(ruling, rule);
            self.reasons.push(Reason::new(rule, text).quoting(quote));
        }
    }

    fn raise(&mut self, ruling: Ruling, rule: Rule) {
        self.verdict = self.verdict.max(ruling);
        self.is_denied_for_good |= ruling == Ruling::Deny && rule != Rule::GuardLift;
    }

    /// Keeps one reason for each rule, so that the answer stays small.
    fn explain(&mut self, rule: Rule, reason: impl FnOnce() -> Reason) {
        if !self.reasons.iter().any(|known| known.is(rule)) {
            self.reasons.push(reason());
        }
    }
}
