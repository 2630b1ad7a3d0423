//! How much of a task's risk carries over to the next prompt, and so when its floor ends.

use super::Task;
use super::floor::RiskyEdits;
use crate::base::{Kind, Reason, Risk, Rule};
use crate::pipeline::judge::{Hearing, LEFT_WHEN_CLEARED};
use crate::pipeline::{Stance, Verdict};
use crate::session::event::TaskStatus;
use crate::session::notes::Notes;

const BREAK_SECONDS: u64 = 3_600;
// How much of the risk so far is left at a prompt, in percent.
const LEFT_WHILE_OPEN: u32 = 60;
const LEFT_BY_DEFAULT: u32 = 50;
const LEFT_WHEN_FINISHED: u32 = 10;

impl Task {
    /// Starts other work where the prompt does, and otherwise lets the risk so far fade. Returns whether other work begins.
    pub(in crate::session) fn follow(
        &mut self,
        verdict: &Verdict,
        idle_seconds: u64,
        awaits_review: bool,
        notes: &mut Notes,
    ) -> bool {
        if self.floor.edits == RiskyEdits::Open && self.work.status() == TaskStatus::Verified {
            self.floor.edits = RiskyEdits::Checked;
        }
        self.floor.start_turn(verdict.carries_on());
        let is_after_break = idle_seconds >= BREAK_SECONDS && (!verdict.points_back || verdict.kind.is_talk());
        if verdict.stance == Stance::NewTask {
            return self.start_afresh("this prompt starts other work", notes);
        } else if verdict.carries_on() {
            return false;
        } else if is_after_break {
            return self.start_afresh("there was a long break", notes);
        }

        let edits = self.floor.edits;
        let is_finished = edits == RiskyEdits::Committed || edits == RiskyEdits::Checked && !awaits_review;
        let is_fault_in_last_edits = verdict.kind == Kind::Debug && self.attempts.awaits_answer();
        if edits != RiskyEdits::None && self.work.status() == TaskStatus::Failing {
            return false;
        } else if is_finished && !verdict.points_back && !is_fault_in_last_edits {
            self.fade(LEFT_WHEN_FINISHED, "its change was checked, or committed", notes);
        } else {
            let left = if edits == RiskyEdits::Open { LEFT_WHILE_OPEN } else { LEFT_BY_DEFAULT };
            self.fade(left, "several prompts have had nothing to do with it", notes);
        }
        // What failure has added, or has yet to, lasts until no check fails and the user asks for something else.
        if self.work.status() != TaskStatus::Failing && !verdict.stays_on_work() {
            let ended = std::mem::take(&mut self.ladder);
            if ended.has_climbed() {
                let text = "no check fails and the work has moved on, so failure no longer raises the route";
                notes.reasons.push(Reason::new(Rule::TaskEnded, text));
            }
        }
        false
    }

    /// Takes in what the judges see. They clear nothing while a risky edit is open, or the prompt carries the work on.
    /// Returns whether other work begins.
    pub(in crate::session) fn follow_judges(&mut self, hearing: Hearing, verdict: &Verdict, notes: &mut Notes) -> bool {
        if !self.can_be_cleared(verdict) {
            return false;
        } else if hearing.sees_new_task {
            return self.start_afresh("the judges see other work, and no risky edit is open", notes);
        } else if !hearing.sees_risk {
            self.fade(LEFT_WHEN_CLEARED, "the judges see no risk, and no risky edit is open", notes);
        }
        false
    }

    /// The caller's own word that other work begins counts only where that lowers no floor.
    pub(in crate::session) fn follow_caller(&mut self, verdict: &Verdict, notes: &mut Notes) -> bool {
        self.floor.risk == Risk::None && !verdict.complaint && self.start_afresh("the caller sees other work", notes)
    }

    pub(crate) fn can_be_cleared(&self, verdict: &Verdict) -> bool {
        let is_open = self.floor.edits == RiskyEdits::Open
            || self.floor.edits != RiskyEdits::None && self.work.status() == TaskStatus::Failing;
        !is_open && !verdict.carries_on()
    }

    fn fade(&mut self, percent_left: u32, why: &str, notes: &mut Notes) {
        if let Some(words) = self.floor.fade(percent_left) {
            self.work.reviewed = false;
            notes.reasons.push(floor_ended(why, &words));
        }
    }

    fn start_afresh(&mut self, why: &str, notes: &mut Notes) -> bool {
        let ended = std::mem::take(self);
        if ended.floor.least.model.is_some() || ended.ladder.has_climbed() {
            notes.reasons.push(floor_ended(why, &ended.floor.words));
        }
        true
    }
}

fn floor_ended(why: &str, words: &[String]) -> Reason {
    Reason::new(Rule::TaskEnded, format!("the last task's floor has ended: {why}")).quoting(words)
}
