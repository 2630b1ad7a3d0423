//! One task that needed a stronger model than it started on.

use serde::{Deserialize, Serialize};

use super::subject;
use crate::base::{Kind, Rung, Tier, Timestamp};
use crate::pipeline::file_risk::{self, Purpose};
use crate::pipeline::read::Reading;

/// How long a lesson counts.
pub const LESSON_DAYS: u64 = 14;
pub(super) const MAX_WORDS: usize = 12;
pub(super) const MAX_PATHS: usize = 4;

/// A task that needed a stronger model. Once kept, it has its words only as salted hashes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Lesson {
    /// The sort of task.
    pub kind: Kind,
    /// Its size.
    pub tier: Tier,
    /// The model that it moved to.
    pub model: Rung,
    /// The model of the same task's last lesson, if it had one.
    pub counted_for: Option<Rung>,
    /// Up to 12 telling words of its ask. A kept lesson with no words and no paths covers all work of its kind and tier.
    #[serde(default)]
    pub words: Vec<String>,
    /// Up to 4 files that it changed.
    #[serde(default)]
    pub paths: Vec<String>,
    /// When the project learned it.
    pub at: Option<Timestamp>,
}

impl Lesson {
    pub(crate) const fn of_all_work(kind: Kind, tier: Tier, model: Rung) -> Self {
        Self { kind, tier, model, counted_for: None, words: Vec::new(), paths: Vec::new(), at: None }
    }

    /// The same lesson for an ask's words and the code that it changed.
    pub(crate) fn narrowed_to(mut self, words: Vec<String>, files: &[String]) -> Self {
        self.words = words;
        let code = files.iter().rev().filter(|path| file_risk::purpose(path) == Purpose::Code);
        self.paths = code.take(MAX_PATHS).cloned().collect();
        self
    }

    pub(crate) const fn has_subject(&self) -> bool {
        !self.words.is_empty() || !self.paths.is_empty()
    }

    pub(super) fn is_fresh(&self, now: Option<Timestamp>) -> bool {
        self.at.zip(now).is_none_or(|(at, now)| now.seconds_since(at) < LESSON_DAYS * 86_400)
    }
}

/// The words of an ask that a lesson goes by.
pub(crate) fn telling_words(ask: &str) -> Vec<String> {
    subject::words(&Reading::plain(ask)).into_iter().take(MAX_WORDS).collect()
}
