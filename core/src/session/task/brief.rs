//! What a fresh agent must be told of a task: the asks, the corrections and what failed. It is bounded.
//!
//! A stored brief has a hash in place of each prompt, by which the host's own conversation gives the text back.

use serde::{Deserialize, Serialize};

use crate::base::salt::is_hash;
use crate::base::text::{self, redact_and_shorten, remember, wrap_in_tag};
use crate::base::{Kind, Rung, Salt, Tier};
use crate::commands::evidence::end_of_output;
use crate::pipeline::read::Reading;
use crate::pipeline::{Stance, Verdict};
use crate::session::learning::{Lesson, telling_words};
use crate::session::stored::is_default;

const ASK_BYTES: usize = 1_200;
const NOTE_BYTES: usize = 400;
const OUTLINE_BYTES: usize = 200;
const OUTPUT_BYTES: usize = 2_500;
const MAX_NOTES: usize = 3;
/// How much of an agent's answer is kept and passed on.
const ANSWER_BYTES: usize = 6_000;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Brief {
    /// The sort and size of the latest ask for work.
    pub work: Option<(Kind, Tier)>,
    asks: Vec<String>,
    /// The hashes of the latest ask's telling words, while its text is not at hand.
    #[serde(skip_serializing_if = "is_default")]
    subject: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    corrections: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    failures: Vec<String>,
    /// The end of what the latest failing check printed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub failing_output: String,
    /// The latest prompt if it was talk or a chore, in case its turn grows into work.
    #[serde(skip_serializing_if = "String::is_empty")]
    aside: String,
    #[serde(skip_serializing_if = "is_default")]
    latest: Latest,
    /// The strongest model that the latest ask has taught the project.
    #[serde(skip_serializing_if = "is_default")]
    taught: Option<Rung>,
}

/// What the latest prompt had to do with the latest ask.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Latest {
    /// It was that ask.
    #[default]
    Ask,
    Complaint,
    /// It was talk or a chore, or a complaint about one.
    Aside,
}

impl Brief {
    /// Keeps a prompt as an ask or a correction. Talk and quick chores are no part of the task's own work.
    pub(crate) fn record_prompt(&mut self, reading: &Reading<'_>, verdict: &Verdict, last_reply: Option<&str>) {
        if verdict.complaint && !self.asks.is_empty() {
            remember(&mut self.corrections, excerpt(reading, NOTE_BYTES), MAX_NOTES);
            if self.latest == Latest::Ask {
                self.latest = Latest::Complaint;
            }
            return;
        }
        if verdict.stance == Stance::Continue {
            return;
        }
        if verdict.is_aside() {
            self.latest = Latest::Aside;
            return;
        }
        self.latest = Latest::Ask;
        if !verdict.points_back {
            self.taught = None;
        }
        let ask = match last_reply {
            Some(reply) if verdict.stance == Stance::GoAhead => accepted_offer(reply, reading),
            _ => excerpt(reading, ASK_BYTES),
        };
        self.add_ask(ask, verdict.kind, verdict.tier);
    }

    pub(crate) fn note_aside(&mut self, reading: &Reading<'_>, verdict: &Verdict) {
        self.aside = if verdict.is_aside() { excerpt(reading, ASK_BYTES) } else { String::new() };
    }

    /// The turn of an aside has begun to change code.
    pub(crate) fn take_up_aside(&mut self) {
        if self.latest == Latest::Aside && !self.aside.is_empty() {
            let ask = std::mem::take(&mut self.aside);
            self.latest = Latest::Ask;
            self.add_ask(ask, Kind::Edit, Tier::T1);
        }
    }

    fn add_ask(&mut self, ask: String, kind: Kind, tier: Tier) {
        self.subject.clear();
        // The first ask names the task, and the latest ones say where it has got to.
        if self.asks.len() >= MAX_NOTES {
            self.asks.remove(1);
        }
        self.asks.push(ask);
        self.work = Some((kind, tier));
    }

    /// What it would hold, had the task begun with the latest prompt.
    pub(crate) fn of_latest_prompt(&self) -> Self {
        if self.latest != Latest::Ask {
            return Self { latest: Latest::Aside, aside: self.aside.clone(), ..Self::default() };
        }
        let asks = Vec::from_iter(self.asks.last().cloned());
        Self { work: self.work, asks, subject: self.subject.clone(), ..Self::default() }
    }

    /// Whether the latest prompt complained of the latest ask.
    pub(crate) fn ends_in_complaint(&self) -> bool {
        self.latest == Latest::Complaint
    }

    /// What the project can learn from the latest ask's move to a model. It is given once for each model.
    pub(crate) fn take_lesson(&mut self, model: Rung, files: &[String]) -> Option<Lesson> {
        if self.latest == Latest::Aside || self.taught >= Some(model) {
            return None;
        }
        let (kind, tier) = self.work?;
        let mut lesson = Lesson::of_all_work(kind, tier, model).narrowed_to(self.subject()?, files);
        lesson.counted_for = self.taught.replace(model);
        Some(lesson)
    }

    fn subject(&self) -> Option<Vec<String>> {
        self.asks.last().map(|ask| if is_hash(ask) { self.subject.clone() } else { telling_words(ask) })
    }

    pub(super) fn forget_text(&mut self, salt: Salt) {
        self.subject = self.subject().unwrap_or_default();
        for texts in [&mut self.subject, &mut self.asks, &mut self.corrections] {
            salt.hash_all(texts);
        }
        self.failures.clear();
        self.failing_output.clear();
        self.aside.clear();
    }

    /// What it keeps of prompts, as text or as a hash.
    pub(super) fn prompts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.asks.iter_mut().chain(&mut self.corrections)
    }

    /// Each text that it could have kept of a prompt.
    pub(super) fn possible_texts(reading: &Reading<'_>, last_reply: &str) -> [String; 3] {
        [excerpt(reading, ASK_BYTES), excerpt(reading, NOTE_BYTES), accepted_offer(last_reply, reading)]
    }

    pub(crate) fn note_failure(&mut self, what: &str, output: &str) {
        self.failing_output = end_of_output(output, OUTPUT_BYTES);
        let note = redact_and_shorten(what, NOTE_BYTES);
        if !self.failures.contains(&note) {
            remember(&mut self.failures, note, MAX_NOTES);
        }
    }

    /// A line on the work in progress, for the judges.
    pub(crate) fn outline(&self) -> Option<String> {
        let (kind, tier) = self.work?;
        Some(match self.asks.last()? {
            ask if is_hash(ask) => format!("{tier} {kind}"),
            ask => format!("{tier} {kind}: {}", text::head(ask, OUTLINE_BYTES)),
        })
    }

    /// The prompt for an agent that takes the task over, or reviews it.
    pub(crate) fn to_prompt(&self, instruction: &str, files: &[String], diff: String) -> String {
        let sections = [
            ("task", at_hand(&self.asks)),
            ("corrections", at_hand(&self.corrections)),
            ("already_failed", self.failures.join("\n")),
            ("failing_output", self.failing_output.clone()),
            ("files", files.join("\n")),
            ("diff", diff),
        ];
        agent_prompt(instruction, &sections)
    }

    /// The prompt for a reader who sees what was asked and what was changed, and nothing else.
    pub(crate) fn with_diff(&self, instruction: &str, diff: String) -> String {
        let latest = at_hand(self.asks.last().map(std::slice::from_ref).unwrap_or_default());
        let earlier = at_hand(&self.asks[..self.asks.len().saturating_sub(1)]);
        let corrections = if self.ends_in_complaint() { at_hand(&self.corrections) } else { String::new() };
        agent_prompt(
            instruction,
            &[("done_earlier", earlier), ("task", latest), ("corrections", corrections), ("diff", diff)],
        )
    }
}

fn at_hand(texts: &[String]) -> String {
    texts.iter().filter(|text| !is_hash(text)).cloned().collect::<Vec<_>>().join("\n")
}

pub(super) fn excerpt(reading: &Reading<'_>, max_bytes: usize) -> String {
    redact_and_shorten(&reading.shortened(2 * max_bytes), max_bytes)
}

fn accepted_offer(reply: &str, answer: &Reading<'_>) -> String {
    let offer = redact_and_shorten(text::tail(reply, 2 * NOTE_BYTES), NOTE_BYTES);
    format!("{offer}\nAnswer: {}", excerpt(answer, NOTE_BYTES))
}

/// An instruction, followed by each section that is not empty, in its tag.
pub(crate) fn agent_prompt(instruction: &str, sections: &[(&str, String)]) -> String {
    let sections = sections.iter().filter(|(_, text)| !text.is_empty()).map(|(tag, text)| wrap_in_tag(tag, text));
    [instruction.to_owned()].into_iter().chain(sections).collect::<Vec<_>>().join("\n\n")
}

/// An agent's answer, fit to be kept and passed on.
pub(crate) fn agents_answer(answer: &str) -> String {
    redact_and_shorten(answer, ANSWER_BYTES)
}
