//! The one error type, with the codes that every language shares.

use serde::{Deserialize, Serialize};

use crate::base::text;

const MAX_MESSAGE_BYTES: usize = 600;
/// On the Jaro-Winkler scale, where a slip of one or two letters scores about 0.9.
const MIN_SIMILARITY: f64 = 0.8;

word_enum! {
    /// What went wrong, as a stable code.
    #[non_exhaustive]
    pub enum ErrorCode {
        /// The text is not JSON, or nests too deeply.
        InvalidJson = "invalid_json",
        /// A field is missing, unknown or of the wrong type.
        InvalidRequest = "invalid_request",
        /// No operation has this name.
        UnknownOp = "unknown_op",
        /// The state is damaged, or comes from a later release.
        InvalidState = "invalid_state",
        /// The configuration has a mistake.
        InvalidConfig = "invalid_config",
        /// The input is past its size limit.
        TooLarge = "too_large",
        /// A file could not be read or written.
        Storage = "storage",
        /// A fault in Tierwise itself.
        Internal = "internal",
    }
}

/// A failure, with a stable code and one line that names the cause.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Error {
    /// What went wrong.
    code: ErrorCode,
    /// The cause. Its wording may change.
    message: String,
}

/// The result of anything that can fail in Tierwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Makes an error. Messages often quote input, so the text is cut short and made safe to print.
    #[cold]
    pub fn new(code: ErrorCode, message: impl AsRef<str>) -> Self {
        Self { code, message: text::printable(&text::abridge(message.as_ref(), MAX_MESSAGE_BYTES)).into_owned() }
    }

    /// What went wrong.
    pub const fn code(&self) -> ErrorCode {
        self.code
    }

    /// The cause. Its wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// Rewrites serde's "unknown field" message, which lists every valid name, to give the nearest one.
pub(crate) fn with_nearest_name(message: &str, noun: &str) -> Option<String> {
    let mut names = message.strip_prefix("unknown field ")?.split('`').skip(1).step_by(2);
    Some(unknown_name(noun, names.next()?, names))
}

/// Says that a name is unknown, with the valid one that it may be a misspelling of.
pub(crate) fn unknown_name<'a>(noun: &str, found: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let found = text::head(found, 60);
    match nearest(found, names) {
        Some(name) => format!("unknown {noun} `{found}`; the nearest valid one is `{name}`"),
        None => format!("unknown {noun} `{found}`"),
    }
}

/// The most similar name, if any is similar.
pub(crate) fn nearest<'a>(found: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let found = text::head(found, 60).to_lowercase();
    let similarity = |name: &str| {
        let name = name.to_lowercase();
        // A word of a longer name, as `model` is of `session_model`, is near it too.
        let least = if name.split(['_', '-']).any(|word| word == found) { MIN_SIMILARITY } else { 0.0 };
        strsim::jaro_winkler(&found, &name).max(least)
    };
    let scored = names.into_iter().map(|name| (similarity(name), name));
    scored.filter(|(score, _)| *score >= MIN_SIMILARITY).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
