//! A task's floor, with the evidence by which its risky work is later seen to be over, or taken up again.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::base::text::{redact_and_shorten, remember};
use crate::base::{Category, Choice, Risk};

const MAX_WORDS: usize = 4;
const MAX_FILES: usize = 12;
const NAME_BYTES: usize = 120;

/// The highest floor that anything in the task has set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TaskFloor {
    pub least: Choice,
    pub risk: Risk,
    pub risks: Vec<Category>,
    /// The number of the prompt that last raised it.
    pub prompt: u32,
    /// The words or paths that raised it.
    #[serde(skip_serializing_if = "is_default")]
    pub words: Vec<String>,
    /// Words only hinted at the risk, and nothing has confirmed it yet.
    #[serde(skip_serializing_if = "is_default")]
    pub suspected: bool,
    /// The files that the risky work changed.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub edits: RiskyEdits,
    #[serde(skip_serializing_if = "is_default")]
    pub last_turn: LastTurn,
    /// How many prompts in a row had no risk of their own and led to no edit of those files.
    #[serde(skip_serializing_if = "is_default")]
    pub calm_prompts: u8,
}

/// How far the latest edit to the risky files has got.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RiskyEdits {
    #[default]
    None,
    Open,
    Checked,
    Committed,
}

/// What the latest turn had to do with the risky work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LastTurn {
    /// Its prompt asked for risky work, or told the model to go on with it.
    pub asked: bool,
    pub edited: bool,
}

impl TaskFloor {
    pub(crate) fn set_cause<'a>(&mut self, prompt: u32, words: impl Iterator<Item = &'a String>) {
        self.prompt = prompt;
        self.words = words.take(MAX_WORDS).map(|word| redact_and_shorten(word, NAME_BYTES)).collect();
    }

    pub(crate) fn shares_area(&self, areas: &[Category]) -> bool {
        areas.iter().any(|area| self.risks.contains(area))
    }

    pub(crate) fn has_file(&self, path: &str) -> bool {
        !self.files.is_empty() && self.files.contains(&redact_and_shorten(path, NAME_BYTES))
    }

    pub(crate) fn record_edit(&mut self, path: &str) {
        if !path.is_empty() && !self.has_file(path) {
            remember(&mut self.files, redact_and_shorten(path, NAME_BYTES), MAX_FILES);
        }
        self.edits = RiskyEdits::Open;
        self.last_turn.edited = true;
        self.calm_prompts = 0;
    }
}

/// A critical floor whose task has ended. It is kept for a while, in case that work is taken up again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct EndedFloor {
    pub floor: TaskFloor,
    /// The number of the prompt at which it ended.
    pub prompt: u32,
    /// Other code has changed since, so a complaint may be about that.
    pub other_work: bool,
}
