//! A second agent reads a risky change once it has passed its checks.

use super::work::{Review, Work};
use crate::base::{Reason, Risk, Role, Rule, Rung};
use crate::config::Config;

pub(crate) const INSTRUCTION: &str = "Review the change that was just made for this task, with `git diff` and the files \
    below. Report only real faults. End with the line `VERDICT: PASS` or `VERDICT: BLOCK`.";

impl Review {
    /// The last verdict line counts, since earlier ones may be quotations.
    pub(crate) fn read(answer: &str) -> Self {
        let verdict = answer.lines().rev().find_map(|line| {
            let mut words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
            words.next().filter(|word| word.eq_ignore_ascii_case("verdict")).and(words.next())
        });
        match verdict.map(str::to_ascii_lowercase).as_deref() {
            Some("pass" | "passed") => Self::Pass,
            Some("block" | "blocked" | "blocker") => Self::Block,
            _ => Self::Unclear,
        }
    }

    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::Pass => Reason::new(Rule::ReviewPass, "the reviewer found no blocker"),
            Self::Block => Reason::new(Rule::ReviewBlock, "the reviewer found a blocker"),
            Self::Unclear => Reason::new(Rule::ReviewUnclear, "unreviewed: the reviewer gave no verdict"),
        }
    }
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
