//! What a fresh agent must be told of a task: the asks, the corrections and what failed. Bounded, and free of secrets.

use serde::{Deserialize, Serialize};

use super::Task;
use crate::read::Reading;
use crate::state::is_default;
use crate::text::{self, keepsake, material, remember};
use crate::{Kind, Stance, Tier, Verdict};

const ASK_BYTES: usize = 1_200;
const NOTE_BYTES: usize = 400;
const OUTLINE_BYTES: usize = 200;
const MAX_NOTES: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Story {
    /// The sort and size of the latest ask for work.
    pub work: Option<(Kind, Tier)>,
    asks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    corrections: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    failures: Vec<String>,
}

impl Story {
    pub(crate) fn hear(&mut self, reading: &Reading<'_>, verdict: &Verdict, last_reply: Option<&str>) {
        let words = |max_bytes| keepsake(&reading.excerpt(2 * max_bytes), max_bytes);
        if verdict.complaint && !self.asks.is_empty() {
            remember(&mut self.corrections, words(NOTE_BYTES), MAX_NOTES);
        } else if !verdict.kind.is_talk() && !verdict.is_errand() && verdict.stance != Stance::Continue {
            let offer = last_reply.filter(|_| verdict.stance == Stance::GoAhead);
            let offer = offer.map(|reply| keepsake(text::tail(reply, 2 * NOTE_BYTES), NOTE_BYTES));
            let ask = offer.map_or_else(|| words(ASK_BYTES), |offer| format!("{offer}\nAnswer: {}", words(NOTE_BYTES)));
            // The first ask names the task, and the latest ones say where it has got to.
            if self.asks.len() >= MAX_NOTES {
                self.asks.remove(1);
            }
            self.asks.push(ask);
            self.work = Some((verdict.kind, verdict.tier));
        }
    }

    pub(super) fn note_failure(&mut self, what: &str) {
        let note = keepsake(what, NOTE_BYTES);
        if !self.failures.contains(&note) {
            remember(&mut self.failures, note, MAX_NOTES);
        }
    }
}

impl Task {
    /// A line on the work in progress, for the judges.
    pub(crate) fn outline(&self) -> Option<String> {
        let (kind, tier) = self.story.work?;
        Some(format!("{tier} {kind}: {}", text::head(self.story.asks.last()?, OUTLINE_BYTES)))
    }

    pub(super) fn brief(&self, instruction: &str) -> String {
        let Story { asks, corrections, failures, .. } = &self.story;
        let sections =
            [("task", asks), ("corrections", corrections), ("already_failed", failures), ("files", &self.work.files)];
        let sections = sections.into_iter().filter(|(_, items)| !items.is_empty());
        let sections = sections.map(|(tag, items)| material(tag, &items.join("\n")));
        [instruction.to_owned()].into_iter().chain(sections).collect::<Vec<_>>().join("\n\n")
    }
}
