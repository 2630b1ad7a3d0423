//! A second agent reads a risky change once it has passed its checks.

use super::ANSWER_BYTES;
use crate::base::text::{redact_and_shorten, wrap_in_tag};
use crate::base::{Reason, Risk, Role, Rule};
use crate::session::Session;
use crate::session::event::{Sign, TaskStatus};
use crate::session::state::task::Handoff;

/// What a reviewer concluded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Review {
    Pass,
    Block,
    Unclear,
}

impl Review {
    /// The last verdict line counts, since earlier ones may be quotations.
    pub(super) fn read(answer: &str) -> Self {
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
}

impl Session<'_> {
    /// Risky lines are always read. Any other change to a sensitive file is read once, unless the strongest model
    /// made it.
    pub(super) fn awaits_review(&self) -> bool {
        let task = &self.memory.task;
        let is_risky = match task.work.unreviewed {
            Risk::Critical => true,
            Risk::Elevated => !task.work.reviewed && self.next_model() < Some(self.config.floors.critical_model),
            Risk::None => false,
        };
        is_risky && self.config.review && self.allowed_changes().agents
    }

    /// Starts a reviewer if one is due, and returns whether it did.
    pub(super) fn review(&mut self, has_checks: bool) -> bool {
        let task = &self.memory.task;
        let is_due = self.awaits_review()
            && task.work.has_code_changes()
            && (task.work.status() == TaskStatus::Verified || !has_checks)
            && self.turn().is_some_and(|turn| !turn.progress.reviewed);
        if is_due {
            self.memory.task.handoff = Some(Handoff::Reviewing);
            self.start_reviewer();
        }
        is_due
    }

    pub(super) fn start_reviewer(&mut self) {
        let work = &mut self.memory.task.work;
        let risk = std::mem::take(&mut work.unreviewed);
        work.reviewed = true;
        if let Some(turn) = &mut self.memory.turn {
            turn.progress.reviewed = true;
        }
        let model = if risk == Risk::Critical { self.config.floors.critical_model } else { Role::Reviewer.model() };
        let instruction = "Review the change that was just made for this task, with `git diff` and the files below. \
                           Report only real faults. End with the line `VERDICT: PASS` or `VERDICT: BLOCK`.";
        self.assign(Role::Reviewer, model, self.task_prompt(instruction));
    }

    pub(super) fn on_reviewed(&mut self, answer: &str) {
        match Review::read(answer) {
            Review::Pass => self.notify(Reason::new(Rule::ReviewPass, "the reviewer found no blocker")),
            Review::Unclear => {
                self.notify(Reason::new(Rule::ReviewUnclear, "unreviewed: the reviewer gave no verdict"));
            }
            Review::Block => {
                let reason = Reason::new(Rule::ReviewBlock, "the reviewer found a blocker");
                let answer = redact_and_shorten(answer, ANSWER_BYTES);
                self.memory.task.brief.note_failure(&format!("review: {answer}"));
                let findings = wrap_in_tag("review", &answer);
                let step = self.climb(Sign::Blocker);
                self.send_back_or_rescue(
                    step,
                    &format!("A reviewer found a blocker. Fix it, or say why it is none.\n{findings}"),
                    reason,
                );
            }
        }
    }
}
