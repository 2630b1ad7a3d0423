//! The `[risk]` section and `[[rules]]`: what the user knows of their work, and the router cannot.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::{Kind, Risk, Tier};

/// The user's own risky words and paths. Every layer adds to these lists.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct RiskRules {
    /// Words and phrases that make a change critical.
    pub critical_words: Vec<String>,
    /// Words and phrases that make a change elevated.
    pub elevated_words: Vec<String>,
    /// Globs of files whose change is critical.
    pub critical_paths: Vec<String>,
    /// Globs of files whose change is elevated.
    pub elevated_paths: Vec<String>,
    /// Words and phrases that have no built-in risk. Other risks in their sentence still count.
    pub ignore_words: Vec<String>,
    /// Risky areas, by the name that reasons and the judges are given.
    pub areas: BTreeMap<String, RiskArea>,
}

/// A risky area of the user's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct RiskArea {
    /// Words and phrases that belong to it.
    pub words: Vec<String>,
    /// Globs of the files that belong to it.
    pub paths: Vec<String>,
    /// The risk of a change in it: elevated or critical.
    pub level: Risk,
}

impl Default for RiskArea {
    fn default() -> Self {
        Self { words: Vec::new(), paths: Vec::new(), level: Risk::Critical }
    }
}

/// What a prompt with one of these words is taken for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WordRule {
    /// Words and phrases, of which one is enough.
    pub words: Vec<String>,
    /// The size of the work.
    pub tier: Option<Tier>,
    /// The sort of work.
    pub kind: Option<Kind>,
    /// What it adds to the delegation score.
    pub points: i32,
}

impl RiskRules {
    /// Each list of globs, with its key.
    pub(super) fn glob_lists(&self) -> impl Iterator<Item = (String, &[String])> {
        let plain = [("risk.critical_paths", &self.critical_paths), ("risk.elevated_paths", &self.elevated_paths)];
        let plain = plain.into_iter().map(|(key, globs)| (key.to_owned(), globs.as_slice()));
        plain.chain(self.areas.iter().map(|(name, area)| (format!("risk.areas.{name}.paths"), area.paths.as_slice())))
    }
}

/// The key and the problem of the first area or rule that makes no sense.
pub(super) fn first_mistake(risk: &RiskRules, rules: &[WordRule]) -> Option<(String, String)> {
    if let Some((name, _)) = risk.areas.iter().find(|(_, area)| area.level == Risk::None) {
        let problem = "expected elevated or critical; harmless words go in risk.ignore_words";
        return Some((format!("risk.areas.{name}.level"), problem.to_owned()));
    }
    let problem = rules.iter().find_map(|rule| match rule.words.first() {
        None => Some("a rule needs `words`".to_owned()),
        Some(word) if rule.tier.is_none() && rule.kind.is_none() && rule.points == 0 => {
            Some(format!("the rule for `{word}` needs a `tier`, a `kind` or `points`"))
        }
        Some(_) => None,
    });
    problem.map(|problem| ("rules".to_owned(), problem))
}
