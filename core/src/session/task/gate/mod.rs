//! The gate: a code change must show a passing check before the turn ends.

mod question;
mod wishes;

use self::wishes::Wishes;
use super::work::{Review, Work};
use crate::base::text::wrap_in_tag;
use crate::base::{Reason, Rule};
use crate::pipeline::read::Reading;
use crate::session::event::{TaskStatus, TurnOutcome, TurnStatus};
use crate::session::notes::Notes;

/// Why the model is sent back, for the user and for the model.
pub(crate) struct Demand {
    /// Absent if the user has been told.
    pub reason: Option<Reason>,
    pub message: String,
    /// Whether something has failed, so that the output and the diff go with it.
    pub is_for_failure: bool,
}

pub(crate) fn hear_wishes(work: &mut Work, reading: &Reading<'_>) {
    let wishes = Wishes::of(reading);
    work.checks_declined = wishes.checks.map_or(work.checks_declined, |wanted| !wanted);
    work.red_test_wanted = wishes.red_test;
}

/// Why work that is not verified may end with this reply all the same.
pub(crate) fn excuse(work: &Work, reply: Option<&str>) -> Option<Reason> {
    let text = if !work.is_open() {
        return None;
    } else if work.checks_declined {
        "you said not to run checks"
    } else if work.red_test_wanted {
        "you asked for a test that fails"
    } else if reply.is_some_and(question::waits_for_answer) {
        "the turn ends on a question to you"
    } else {
        return None;
    };
    Some(Reason::new(Rule::GateExcused, text))
}

/// The demand to mend a failing check that the ladder has not answered yet.
pub(crate) fn demand_fix(work: &Work) -> Option<Demand> {
    let check = work.fresh_failure()?;
    let failure = wrap_in_tag("failure", &check.name_and_summary());
    Some(Demand {
        reason: Some(Reason::new(Rule::GateSendBack, "sent Claude back: a check still fails").quoting([&check.name])),
        message: format!("A check still fails. Find the cause, fix it and run it again.\n{failure}"),
        is_for_failure: true,
    })
}

/// The demand for a passing check, which is made once in a task.
pub(crate) fn demand_check(work: &mut Work, has_been_sent_back: bool) -> Option<Demand> {
    let is_said_by_ladder = has_been_sent_back && work.failing().is_some_and(|check| check.counted);
    // Tests may well run code in another language or folder. That is for the user to judge.
    let may_be_covered = work.has_passing_tests() && work.broken().is_none() && !work.silenced;
    if is_said_by_ladder || may_be_covered || !work.is_open() || work.could_not_run().is_some() || work.gate_used {
        return None;
    }
    work.gate_used = true;
    let message = match work.broken() {
        Some(check) => format!(
            "This check failed and has not passed since. Run it again, as widely as before and so that its result shows, \
             and fix what your change broke.\n{}",
            wrap_in_tag("check", &check.name)
        ),
        None if work.silenced => {
            "A test was skipped or removed while tests were failing. Put it back and fix the cause. If \
             it had to go, tell the user which test and why."
                .to_owned()
        }
        None => format!(
            "No test or build that covers these files has passed since your last edit. Run the project's checks so that \
             their result shows, and fix what your change broke. If none applies, say why.\n{}",
            wrap_in_tag("files", &work.unchecked_files().cloned().collect::<Vec<_>>().join("\n"))
        ),
    };
    let cause = state_of_checks(work);
    let reason =
        Reason { words: cause.words, ..Reason::new(Rule::GateSendBack, format!("sent Claude back: {}", cause.text)) };
    Some(Demand { reason: Some(reason), message, is_for_failure: work.broken().is_some() })
}

/// Tells the user where the edits stand.
pub(crate) fn report(work: &Work, notes: &mut Notes) {
    let cause = state_of_checks(work);
    if work.is_open() {
        notes.notify(Reason { text: format!("unverified: {}", cause.text).into(), ..cause });
    } else if work.status() == TaskStatus::Verified {
        notes.reasons.push(cause);
    }
}

/// How a turn ends if it ends now.
pub(crate) fn outcome(work: &Work, edited: bool) -> TurnOutcome {
    let (status, cause) = match (work.status(), work.review) {
        (TaskStatus::Failing, _) => (TurnStatus::Blocked, state_of_checks(work)),
        (_, Some(Review::Block)) => (TurnStatus::Blocked, Review::Block.reason()),
        (TaskStatus::Unverified, _) => (TurnStatus::Unverified, state_of_checks(work)),
        (_, Some(Review::Unclear)) => (TurnStatus::Unverified, Review::Unclear.reason()),
        (TaskStatus::Verified, _) => (TurnStatus::Verified, state_of_checks(work)),
        (TaskStatus::Clear, _) => (TurnStatus::Clear, state_of_checks(work)),
    };
    TurnOutcome { status, cause, edited }
}

fn state_of_checks(work: &Work) -> Reason {
    let (rule, text, check) = match (work.status(), work.failing(), work.could_not_run(), work.broken()) {
        (TaskStatus::Clear, ..) => (Rule::GateClear, "nothing has changed that needs a check", None),
        (TaskStatus::Verified, ..) => (Rule::GateVerified, "a check passed after the last edit", None),
        (_, check @ Some(_), ..) => (Rule::GateFailing, "a check still fails", check),
        (_, _, check @ Some(_), _) => (Rule::GateEnvironment, "a check could not run", check),
        (.., check @ Some(_)) => (Rule::GateUnverified, "a check failed and has not passed since", check),
        _ if work.silenced => (Rule::GateUnverified, "a test was skipped or removed while tests were failing", None),
        _ if work.has_current_pass() => {
            let text = "no check that passed is known to cover these files";
            return Reason::new(Rule::GateUnverified, text).quoting(work.unchecked_files());
        }
        _ => (Rule::GateUnverified, "no check has passed since the last edit", None),
    };
    Reason::new(rule, text).quoting(check.map(|check| &check.name))
}
