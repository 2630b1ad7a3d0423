//! The `[guard]` section, and the words that it is written in.

use serde::{Deserialize, Serialize};

/// Each rule is tried on each call, so these keep a ruling quick.
const MAX_RULES: usize = 256;
const MAX_RULE_WORDS: usize = 16;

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
    /// Commands to deny to every model, each given by its words, such as `git push --force`.
    pub deny: Vec<String>,
    /// Commands to ask the user about.
    pub ask: Vec<String>,
    /// Commands that the guard leaves alone. A rule has to account for every argument, and `*` stands for any.
    pub pass: Vec<String>,
    /// Further programs that run the command after them, each given by its first words.
    pub wrappers: Vec<String>,
    /// Whether something was left out of the configuration that may have been a rule.
    #[serde(skip)]
    pub(crate) has_unread_rules: bool,
}

impl Default for GuardSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            git_write: None,
            recursive_delete: None,
            destructive: None,
            deny: Vec::new(),
            ask: Vec::new(),
            pass: Vec::new(),
            wrappers: Vec::new(),
            has_unread_rules: false,
        }
    }
}

impl GuardSettings {
    /// The key and the problem of the first rule that could never match.
    pub(super) fn first_mistake(&self) -> Option<(String, String)> {
        let lists = [("deny", &self.deny), ("ask", &self.ask), ("pass", &self.pass), ("wrappers", &self.wrappers)];
        lists.into_iter().find_map(|(key, rules)| {
            let problem = if rules.len() > MAX_RULES {
                format!("expected {MAX_RULES} entries at most")
            } else {
                rules.iter().find_map(|rule| Some(format!("`{rule}`: {}", problem_of(rule)?)))?
            };
            Some((format!("guard.{key}"), problem))
        })
    }

    pub(crate) fn ruling(&self, class: Class) -> Option<Ruling> {
        match class {
            Class::GitWrite => self.git_write,
            Class::RecursiveDelete => self.recursive_delete,
            Class::Destructive => self.destructive,
            Class::Check => None,
        }
    }
}

fn problem_of(rule: &str) -> Option<String> {
    let words = || rule.split_whitespace();
    let is_syntax = |word: &str| word.contains(['(', ')', ';', '&', '<', '>', '"', '\'']) || word == "|";
    let has_inner_star =
        |choice: &str| choice.strip_prefix('*').or(choice.strip_suffix('*')).unwrap_or(choice).contains('*');
    if words().next().is_none_or(|program| program.starts_with('-')) || words().any(is_syntax) {
        Some("expected the plain words of one command, such as `git push --force`".to_owned())
    } else if words().flat_map(|word| word.split('|')).any(has_inner_star) {
        Some("a word can have one `*`, at its start or its end".to_owned())
    } else {
        (words().count() > MAX_RULE_WORDS).then(|| format!("expected {MAX_RULE_WORDS} words at most"))
    }
}
