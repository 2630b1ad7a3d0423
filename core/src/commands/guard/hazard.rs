//! What one call does, and how much of it can be taken back.

use crate::base::Rule;
use crate::config::guard::Class;

/// A rule, and the text of its reason.
pub(super) type Cause = (Rule, &'static str);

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
pub(super) struct Hazard {
    pub class: Option<Class>,
    pub harm: Harm,
    pub rule: Rule,
    pub text: &'static str,
}

impl Hazard {
    pub const WRITE: Self =
        Self { class: None, harm: Harm::Local, rule: Rule::GuardWrite, text: "It changes something" };

    pub const fn new(class: Class, harm: Harm, (rule, text): Cause) -> Self {
        Self { class: Some(class), harm, rule, text }
    }

    pub const fn destructive(rule: Cause) -> Self {
        Self::new(Class::Destructive, Harm::Irreversible, rule)
    }
}
