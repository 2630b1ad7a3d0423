//! Other readers of a change: a reviewer agent for a risky one, and a second look at cheap work.

use super::work::{Review, Work};
use crate::base::text::redact_and_shorten;
use crate::base::{Reason, Risk, Role, Rule, Rung};
use crate::config::{Config, SecondLooks};

pub(crate) const INSTRUCTION: &str = "Review the change that was just made for this task, with `git diff` and the files \
    below. Report only real faults. End with the line `VERDICT: PASS` or `VERDICT: BLOCK`.";
pub(crate) const SECOND_LOOK: &str = include_str!("../../../data/judges/second-look.txt");

// How much of an answer the user is shown.
const MAX_FINDINGS: usize = 8;
const FINDING_BYTES: usize = 320;

/// Who has read the change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reader {
    Reviewer,
    SecondLook,
}

/// What a reader has answered.
pub(crate) struct Findings {
    pub verdict: Review,
    /// What it found, a line each.
    pub lines: Vec<String>,
    reader: Reader,
}

impl Findings {
    /// The last verdict line counts, since earlier ones may be quotations. A second look has to name its fault.
    pub(crate) fn read(answer: &str, reader: Reader) -> Self {
        let found = answer.lines().filter(|line| verdict_in(line).is_none() && line.contains(char::is_alphanumeric));
        let lines: Vec<_> = found.take(MAX_FINDINGS).map(|line| redact_and_shorten(line, FINDING_BYTES)).collect();
        let last = answer.lines().rev().find_map(verdict_in).map(str::to_ascii_lowercase);
        let verdict = match last.as_deref() {
            Some("pass" | "passed") => Review::Pass,
            Some("block" | "blocked" | "blocker") if reader == Reader::Reviewer || !lines.is_empty() => Review::Block,
            _ => Review::Unclear,
        };
        Self { verdict, lines, reader }
    }

    pub(crate) fn reason(&self) -> Reason {
        let (rule, text) = match (self.verdict, self.reader) {
            (verdict, Reader::Reviewer) => return Reason { words: self.lines.clone(), ..verdict.reason() },
            (Review::Pass, Reader::SecondLook) => (Rule::ReviewPass, "a second look found no fault"),
            (Review::Block, Reader::SecondLook) => (Rule::ReviewBlock, "a second look found a fault"),
            (Review::Unclear, Reader::SecondLook) => (Rule::ReviewUnclear, "a second look gave no verdict"),
        };
        Reason { words: self.lines.clone(), ..Reason::new(rule, text) }
    }
}

fn verdict_in(line: &str) -> Option<&str> {
    let mut words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.next().filter(|word| word.eq_ignore_ascii_case("verdict")).and(words.next())
}

impl Review {
    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::Pass => Reason::new(Rule::ReviewPass, "the reviewer found no blocker"),
            Self::Block => Reason::new(Rule::ReviewBlock, "the reviewer found a blocker"),
            Self::Unclear => Reason::new(Rule::ReviewUnclear, "unreviewed: the reviewer gave no verdict"),
        }
    }
}

/// Says that nothing has been edited since a blocker was found, if that is so.
pub(crate) fn unmended(work: &Work) -> Option<Reason> {
    let reason = || Reason::new(Rule::ReviewUnmended, "Claude changed nothing after this blocker, so read its answer");
    (work.review == Some(Review::Block)).then(|| Reason { words: work.findings.clone(), ..reason() })
}

/// Risky lines are always read. Any other change to a sensitive file is read once.
pub(crate) fn is_owed(config: &Config, work: &Work) -> bool {
    let is_risky = match work.unreviewed {
        Risk::Critical => true,
        Risk::Elevated => !work.reviewed,
        Risk::None => false,
    };
    is_risky && config.review
}

/// Counts the work as reviewed, and names the reviewer's model.
pub(crate) fn start(config: &Config, work: &mut Work) -> Rung {
    work.reviewed = true;
    match std::mem::take(&mut work.unreviewed) {
        Risk::Critical => config.floors.critical_model,
        Risk::Elevated | Risk::None => Role::Reviewer.model(),
    }
}

/// The model that takes a second look at this one's code, if any does: the next stronger, or else the strongest itself.
pub(crate) fn second_reader(config: &Config, author: Rung, eligible: &[Rung]) -> Option<Rung> {
    let stronger = eligible.iter().copied().find(|&model| model > author);
    match config.second_look {
        SecondLooks::Haiku if author == Rung::Haiku => stronger,
        SecondLooks::All => stronger.or(eligible.last().copied()),
        SecondLooks::Haiku | SecondLooks::Off => None,
    }
}
