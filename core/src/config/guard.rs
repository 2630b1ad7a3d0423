//! The `[guard]` section, and the words that it is written in.

use serde::{Deserialize, Serialize};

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

/// The user's rules for the guard. A class's ruling covers all of its commands, reversible or not.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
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
    pub(crate) fn ruling(&self, class: Class) -> Option<Ruling> {
        match class {
            Class::GitWrite => self.git_write,
            Class::RecursiveDelete => self.recursive_delete,
            Class::Destructive => self.destructive,
            Class::Check => None,
        }
    }
}
