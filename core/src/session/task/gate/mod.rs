//! What happens when the main agent wants to end its turn: escalation, the gate, then review.

mod question;
mod wishes;

use self::wishes::Wishes;
use super::MAX_CONTINUATIONS;
use crate::base::text::{self, redact_and_shorten, wrap_in_tag};
use crate::base::tools::is_agent_task;
use crate::base::{Reason, Rule};
use crate::pipeline::read::Reading;
use crate::session::Session;
use crate::session::event::{Sign, Step, Stop, TaskStatus};

const LAST_REPLY_BYTES: usize = 800;

impl Session<'_> {
    pub(crate) fn on_prompt_for_gate(&mut self, reading: &Reading<'_>) {
        let wishes = Wishes::of(reading);
        let work = &mut self.memory.task.work;
        work.checks_declined = wishes.checks.map_or(work.checks_declined, |wanted| !wanted);
        work.red_test_wanted = wishes.red_test;
    }

    pub(crate) fn on_stop(&mut self, stop: &Stop) {
        self.memory.conversation.last_reply = stop.last_reply.as_deref().map(end_of_reply);
        let has_agents = stop.background || stop.background_tasks.iter().any(|task| is_agent_task(&task.r#type));
        self.memory.conversation.has_background_agents = has_agents;
        if has_agents {
            self.reasons.push(Reason::new(Rule::GateWaiting, "background agents are still running"));
            return;
        }
        self.log_gap();
        if !self.allowed_changes().intervene {
            return;
        }
        if self.is_handoff_due() {
            self.start_handoff();
            return;
        }
        self.interrupt_handoff();

        let Some(progress) = self.memory.turn.as_ref().map(|turn| &turn.progress).filter(|turn| turn.edited) else {
            return;
        };
        let has_checks =
            stop.has_checks.unwrap_or(true) || !self.config.checks.is_empty() || self.memory.task.work.has_run_checks();
        let may_go_on = progress.continuations < MAX_CONTINUATIONS;
        if let Some(excuse) = self.excuse(stop) {
            self.reasons.push(Reason::new(Rule::GateExcused, excuse));
            return;
        }
        let goes_on = may_go_on && (self.escalate() || has_checks && self.gate() || self.review(has_checks));
        if !goes_on {
            self.report(has_checks);
        } else if let Some(turn) = &mut self.memory.turn {
            turn.progress.continuations += 1;
        }
    }

    /// Why work that is not verified may end here all the same.
    fn excuse(&self, stop: &Stop) -> Option<&'static str> {
        let work = &self.memory.task.work;
        if !matches!(work.status(), TaskStatus::Unverified | TaskStatus::Failing) {
            None
        } else if work.checks_declined {
            Some("you said not to run checks")
        } else if work.red_test_wanted {
            Some("you asked for a test that fails")
        } else if stop.last_reply.as_deref().is_some_and(question::waits_for_answer) {
            Some("the turn ends on a question to you")
        } else {
            None
        }
    }

    fn escalate(&mut self) -> bool {
        let work = &self.memory.task.work;
        let Some(check) = work.failing().filter(|_| work.has_fresh_failure()) else { return false };
        let failure = wrap_in_tag("failure", &check.name_and_summary());
        let reason = Reason::new(Rule::GateSendBack, "sent Claude back: a check still fails").quoting([&check.name]);
        let Some(step) = self.climb(Sign::FailingCheck) else { return false };
        self.send_back_or_rescue(
            Some(step),
            &format!("A check still fails. Find the cause, fix it and run it again.\n{failure}"),
            reason,
        );
        true
    }

    fn gate(&mut self) -> bool {
        let has_been_sent_back = self.turn().is_some_and(|turn| turn.progress.continuations > 0);
        let work = &mut self.memory.task.work;
        if has_been_sent_back && work.failing().is_some_and(|check| check.counted) {
            // The ladder has just said the same of this very run.
            return false;
        }
        let is_open =
            matches!(work.status(), TaskStatus::Unverified | TaskStatus::Failing) && work.could_not_run().is_none();
        if !self.config.gate || !is_open || work.gate_used {
            return false;
        }
        work.gate_used = true;
        let (reason, message) = match work.broken() {
            Some(check) => (
                Reason::new(Rule::GateSendBack, "sent Claude back: a check failed and has not passed since")
                    .quoting([&check.name]),
                format!(
                    "This check failed and has not passed since. Run it again, as widely as before and so that its \
                     result shows, and fix what your change broke.\n{}",
                    wrap_in_tag("check", &check.name)
                ),
            ),
            None => (
                Reason::new(Rule::GateSendBack, "sent Claude back: no check has passed since the last edit"),
                "No test or build has passed since your last edit. Run the project's checks so that their result \
                 shows, and fix what your change broke. If none applies, say why."
                    .to_owned(),
            ),
        };
        let step = self.memory.task.ladder.waiting.and_then(|sign| self.climb(sign));
        self.send_back_or_rescue(step, &message, reason);
        true
    }

    /// Continues with the main agent and tells the user why, unless the ladder has just called for a rescue.
    pub(super) fn send_back_or_rescue(&mut self, step: Option<Step>, message: &str, reason: Reason) {
        if step == Some(Step::Rescue) {
            self.reasons.push(reason);
            self.start_handoff();
        } else {
            self.send_back(format!("Tierwise: {message}"));
            self.notify(reason);
        }
    }

    fn report(&mut self, has_checks: bool) {
        let work = &self.memory.task.work;
        let turn = self.memory.turn.as_mut();
        let is_news = turn.is_some_and(|turn| !std::mem::replace(&mut turn.progress.reported, true));
        if !is_news || !has_checks || !self.config.gate {
            return;
        }
        match (work.status(), work.failing(), work.could_not_run()) {
            (TaskStatus::Verified, ..) => {
                self.reasons.push(Reason::new(Rule::GateVerified, "a check passed after the last edit"));
            }
            (TaskStatus::Clear, ..) => {}
            (_, Some(check), _) => {
                self.notify(Reason::new(Rule::GateFailing, "unverified: a check still fails").quoting([&check.name]));
            }
            (_, _, Some(check)) => {
                self.notify(
                    Reason::new(Rule::GateEnvironment, "unverified: a check could not run").quoting([&check.name]),
                );
            }
            _ => self.notify(match work.broken() {
                Some(check) => Reason::new(Rule::GateUnverified, "unverified: a check failed and has not passed since")
                    .quoting([&check.name]),
                None => Reason::new(Rule::GateUnverified, "unverified: no check has passed since the last edit"),
            }),
        }
    }
}

/// Secrets are removed from a longer piece first, since a cut could leave one unrecognisable.
fn end_of_reply(reply: &str) -> String {
    let redacted = redact_and_shorten(text::tail(reply, 2 * LAST_REPLY_BYTES), usize::MAX);
    text::tail(&redacted, LAST_REPLY_BYTES).to_owned()
}
