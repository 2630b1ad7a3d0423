//! What is wrong with an agent file.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::printable;

const MAX_QUOTE_CHARS: usize = 60;

word_enum! {
    /// How much a problem matters, least first.
    pub enum Severity {
        /// The agent loads, but may be chosen badly or not run as its author meant.
        Warning = "warning",
        /// The agent does not load.
        Error = "error",
    }
}

/// One thing to change in an agent file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("line {line}: {message}")]
pub struct Problem {
    /// A stable id, such as `description.when`.
    pub rule: Cow<'static, str>,
    /// How much it matters.
    pub severity: Severity,
    /// Where it is, counted from 1.
    pub line: usize,
    /// What is wrong. Control characters from the file are escaped, and the wording may change.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

impl Problem {
    /// A file that exists but whose text could not be had, for callers that read from disk.
    pub fn unreadable(cause: impl std::fmt::Display) -> Self {
        let fix = "make it a readable text file in UTF-8, or remove it";
        Self::error("file.unreadable", 1, format!("cannot be read: {cause}"), fix)
    }

    pub(super) fn error(rule: &'static str, line: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { rule: rule.into(), severity: Severity::Error, line, message: message.into(), fix: fix.into() }
    }

    pub(super) fn warning(rule: &'static str, line: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, line, message, fix) }
    }
}

/// Text from a file, cut short and made safe to print, between backticks.
pub(super) fn quote(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTE_CHARS) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}
