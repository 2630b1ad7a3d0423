//! Why a decision came out as it did.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Rule;

const MAX_QUOTES: usize = 8;
const MAX_QUOTE_CHARS: usize = 80;

/// One step of an explanation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reason {
    /// A stable id, such as `floor.critical`.
    pub rule: Cow<'static, str>,
    /// What the rule found. It never holds text of a prompt, and its wording may change.
    pub text: Cow<'static, str>,
    /// The user's words that caused it, if any did.
    pub words: Vec<String>,
}

impl Reason {
    pub(crate) fn new(rule: Rule, text: impl Into<Cow<'static, str>>) -> Self {
        Self { rule: rule.id().into(), text: text.into(), words: Vec::new() }
    }

    /// Names one of the user's own risk areas.
    pub(crate) fn of_area(name: &str) -> Self {
        let name: String = name.chars().take(MAX_QUOTE_CHARS).collect();
        Self::new(Rule::RiskArea, format!("belongs to a risk area of the configuration ({})", name.escape_debug()))
    }

    #[doc(hidden)]
    pub fn is(&self, rule: Rule) -> bool {
        self.rule == rule.id()
    }

    /// Adds the first few distinct quotes, each cut short, so that an answer stays small whatever the input.
    pub(crate) fn quoting(mut self, quotes: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for quote in quotes {
            if self.words.len() == MAX_QUOTES {
                break;
            }
            let quote: String = quote.as_ref().chars().take(MAX_QUOTE_CHARS).collect();
            if !self.words.contains(&quote) {
                self.words.push(quote);
            }
        }
        self
    }
}

/// The reason as prose. Control characters in quotes are escaped, so it is safe to print.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        for (index, word) in self.words.iter().enumerate() {
            write!(f, "{}{word:?}", if index == 0 { ": " } else { ", " })?;
        }
        Ok(())
    }
}
