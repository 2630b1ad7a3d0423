//! Starts a review or a second look at the end of a turn, and acts on what it finds.

use super::Supervisor;
use crate::base::text::wrap_in_tag;
use crate::base::{Reason, Role, Rule, Tier};
use crate::session::event::{Action, SecondLook, Sign, TaskStatus};
use crate::session::task::Handoff;
use crate::session::task::brief::agents_answer;
use crate::session::task::gate::Demand;
use crate::session::task::review::{self, Findings, Reader};
use crate::session::task::work::Review;

const SECOND_LOOK_DEADLINE_MS: u32 = 90_000;

impl Supervisor<'_> {
    pub(super) fn awaits_review(&self) -> bool {
        review::is_owed(self.control.config, &self.task.work) && self.control.allowed_changes().agents
    }

    pub(super) fn review(&mut self, has_checks: bool) -> bool {
        let work = &self.task.work;
        let is_due = self.awaits_review()
            && work.has_code_changes()
            && (work.has_current_pass() && work.broken().is_none() || !has_checks)
            && self.turn.as_ref().is_some_and(|turn| !turn.progress.reviewed);
        if is_due {
            self.task.handoff = Some(Handoff::Reviewing);
            self.start_reviewer();
        }
        is_due
    }

    pub(super) fn start_reviewer(&mut self) {
        if let Some(turn) = &mut self.turn {
            turn.progress.reviewed = true;
        }
        let model = review::start(self.control.config, &mut self.task.work);
        let prompt = self.task.brief.to_prompt(review::INSTRUCTION, &self.task.work.files, String::new());
        self.assign(Role::Reviewer, model, Role::Reviewer.tier(), prompt);
    }

    /// Has a stronger model read the ask and the diff of a turn that was more than a quick edit. A check that fails says
    /// more than it could.
    pub(super) fn take_second_look(&mut self) -> bool {
        let (control, work) = (self.control, &self.task.work);
        let Some(turn) = self.turn.as_mut().filter(|turn| !turn.progress.reviewed && turn.job.tier > Tier::T0) else {
            return false;
        };
        let reader = turn
            .progress
            .weakest_author
            .and_then(|author| review::second_reader(control.config, author, &turn.eligible));
        let is_worth_it =
            control.allowed_changes().second_look && work.status() != TaskStatus::Failing && !work.is_reverted();
        let Some(model) = reader.filter(|_| is_worth_it) else { return false };
        turn.progress.reviewed = true;
        self.task.handoff = Some(Handoff::SecondLook);
        let effort = control.serving(model).and_then(|known| known.model.effort(Role::Reviewer.tier()));
        self.notes
            .reasons
            .push(Reason::new(Rule::ReviewSecondLook, format!("{model} takes a second look at the change")));
        self.notes.actions.push(Action::SecondLook(SecondLook {
            model,
            model_id: control.model_id(model).to_owned(),
            effort: effort.map(|asked| control.effort_sent(Some(model), asked)),
            deadline_ms: SECOND_LOOK_DEADLINE_MS,
            prompt: self.task.brief.with_diff(review::SECOND_LOOK.trim_end(), self.task.patch.whole()),
        }));
        true
    }

    pub(super) fn on_reviewed(&mut self, answer: &str, reader: Reader) {
        let findings = Findings::read(answer, reader);
        self.notes.notify(findings.reason());
        // A second look is an extra, so one that fails leaves the turn as it stood.
        if (reader, findings.verdict) != (Reader::SecondLook, Review::Unclear) {
            self.task.work.review = Some(findings.verdict);
        }
        if findings.verdict != Review::Block {
            return self.report();
        }
        let answer = agents_answer(answer);
        self.task.work.findings = findings.lines;
        self.task.brief.note_failure(&format!("review: {answer}"), "");
        if !self.control.allowed_changes().send_back {
            return;
        }
        let findings = wrap_in_tag("review", &answer);
        let message = format!("A reviewer found a blocker. Fix it, or say why it is none.\n{findings}");
        let step = self.climb(Sign::Blocker);
        self.send_back_or_rescue(step, Demand { reason: None, message, is_for_failure: true });
    }
}
