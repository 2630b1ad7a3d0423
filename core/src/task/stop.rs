//! What happens when the main agent wants to end its turn: escalation, the gate, then review.

use super::{Handoff, Tracker};
use crate::event::{Sign, Step, Stop, TaskStatus};
use crate::text::{self, keepsake, material};
use crate::{Reason, Risk};

/// How often the gate, review and escalation together may continue one turn.
pub(super) const MAX_CONTINUATIONS: u8 = 4;
const LAST_REPLY_BYTES: usize = 800;

impl Tracker<'_> {
    pub(crate) fn on_stop(&mut self, stop: &Stop) {
        let reply =
            stop.last_reply.as_deref().map(|reply| keepsake(text::tail(reply, 2 * LAST_REPLY_BYTES), usize::MAX));
        self.memory.conversation.last_reply = reply.map(|reply| text::tail(&reply, LAST_REPLY_BYTES).to_owned());
        if stop.background {
            self.reasons.push(Reason::new("gate.waiting", "background agents are still running"));
            return;
        }
        self.log_gap();
        if !self.memory.reach(self.config).intervene {
            return;
        }
        if self.memory.task.handoff.as_ref().is_some_and(Handoff::is_due) {
            self.start_handoff();
            return;
        }
        self.interrupt_handoff();

        let Some(progress) = self.memory.turn.as_ref().map(|turn| &turn.progress).filter(|turn| turn.edited) else {
            return;
        };
        let has_checks =
            stop.has_checks.unwrap_or(true) || !self.config.checks.is_empty() || self.memory.task.work.has_run_checks();
        let goes_on = progress.continuations < MAX_CONTINUATIONS
            && (self.escalate() || has_checks && self.gate() || self.review(has_checks));
        if !goes_on {
            self.report(has_checks);
        } else if let Some(turn) = &mut self.memory.turn {
            turn.progress.continuations += 1;
        }
    }

    fn escalate(&mut self) -> bool {
        let work = &self.memory.task.work;
        let Some(check) = work.failing().filter(|_| work.has_fresh_failure()) else { return false };
        let failure = material("failure", &format!("{}: {}", check.name, check.summary));
        let Some(step) = self.climb(Sign::FailingCheck) else { return false };
        self.go_on(Some(step), &format!("A check still fails. Find the cause, fix it and run it again.\n{failure}"));
        true
    }

    fn gate(&mut self) -> bool {
        let work = &mut self.memory.task.work;
        let is_open =
            matches!(work.status(), TaskStatus::Unverified | TaskStatus::Failing) && work.could_not_run().is_none();
        if !self.config.gate || !is_open || work.gate_used {
            return false;
        }
        work.gate_used = true;
        self.reasons.push(Reason::new("gate.send_back", "no check has passed since the last edit"));
        let step = self.memory.task.ladder.waiting.and_then(|sign| self.climb(sign));
        let message = "No test or build has passed since your last edit. Run the project's checks so that their \
                       result shows, and fix what your change broke. If none applies, say why.";
        self.go_on(step, message);
        true
    }

    /// Continues with the main agent, unless the ladder has just called for a rescue.
    pub(super) fn go_on(&mut self, step: Option<Step>, message: &str) {
        if step == Some(Step::Rescue) {
            self.start_handoff();
        } else {
            self.send_back(format!("Tierwise: {message}"));
        }
    }

    fn review(&mut self, has_checks: bool) -> bool {
        let (task, turn) = (&self.memory.task, self.memory.turn.as_ref());
        let is_risky = task.work.unreviewed > Risk::None || task.floor.risk > Risk::None && !task.work.reviewed;
        let is_due = self.config.review
            && self.memory.reach(self.config).agents
            && is_risky
            && task.work.has_code_changes()
            && (task.work.status() == TaskStatus::Verified || !has_checks)
            && turn.is_some_and(|turn| !turn.progress.reviewed);
        if is_due {
            self.memory.task.handoff = Some(Handoff::Reviewing);
            self.start_reviewer();
        }
        is_due
    }

    fn report(&mut self, has_checks: bool) {
        let (work, turn) = (&self.memory.task.work, self.memory.turn.as_mut());
        let is_news = turn.is_some_and(|turn| !std::mem::replace(&mut turn.progress.reported, true));
        if !is_news || !has_checks || !self.config.gate {
            return;
        }
        match (work.status(), work.failing(), work.could_not_run()) {
            (TaskStatus::Verified, ..) => {
                self.reasons.push(Reason::new("gate.verified", "a check passed after the last edit"));
            }
            (TaskStatus::Clear, ..) => {}
            (_, Some(check), _) => {
                self.notify(Reason::new("gate.failing", "unverified: a check still fails").quoting([&check.name]));
            }
            (_, _, Some(check)) => {
                self.notify(
                    Reason::new("gate.environment", "unverified: a check could not run").quoting([&check.name]),
                );
            }
            _ => self.notify(Reason::new("gate.unverified", "unverified: no check has passed since the last edit")),
        }
    }
}
