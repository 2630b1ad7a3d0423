//! How a prompt relates to the conversation: a yes, a no, a complaint, or other work.

use super::Case;
use super::model::Odds;
use super::response::{EMPTY_WORDS, Response};
use crate::base::{Reason, Rule};
use crate::pipeline::Stance;
use crate::pipeline::read::prose::{Prose, opening};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::{Stop, Token};

/// How early a phrase such as "new task" must come.
const ANNOUNCEMENT_WORDS: usize = 6;
/// A shorter order may well be one more step of the task in progress.
const MIN_FRESH_WORDS: usize = 12;
const MAX_FRESH_FOLLOW_UP_PERCENT: u32 = 30;
const MIN_COMPLAINT_PERCENT: u32 = 50;

pub(super) fn is_complaint(case: &Case<'_>, odds: Odds, reasons: &mut Vec<Reason>) -> bool {
    let own = &case.reading.own;
    let likely = odds.complaint >= MIN_COMPLAINT_PERCENT && case.response == Response::Other;
    let complaint = own.tags.has(Tags::COMPLAINT) || likely && announcement(own).is_none();
    if complaint {
        let reason = Reason::new(Rule::VerdictComplaint, "says that the last work is wrong");
        reasons.push(reason.quoting(own.quotes(Tags::COMPLAINT)));
    }
    complaint
}

/// Whether the prompt answers a claimed fix with a bare statement, as "I get 9 rows" does. Whoever is content says
/// so, or asks for the next thing.
pub(super) fn answers_fix_with_a_fact(case: &Case<'_>, reasons: &mut Vec<Reason>) -> bool {
    const OTHERWISE: Tags =
        Tags::of(&[Tags::CHAT, Tags::DONE, Tags::YES, Tags::NEW_TASK, Tags::ALSO, Tags::GIT, Tags::CARRY_ON]);
    let own = &case.reading.own;
    // One word, such as "merged", tells what the user did.
    let says_something = own.tokens.len() > 1 || case.reading.pasted_bytes() > 0 || case.context.attachments > 0;
    let is_fact = case.context.follows_edits
        && case.asks_nothing()
        && (own.tags.has(Tags::FAULT) || !own.tags.has(OTHERWISE) && says_something && case.context.follows_fix())
        && announcement(own).is_none();
    if is_fact {
        reasons.push(Reason::new(
            Rule::VerdictComplaint,
            "answers the last change with a bare fact, so that may have failed",
        ));
    }
    is_fact
}

pub(super) fn of(case: &Case<'_>, odds: Odds, complaint: bool, reasons: &mut Vec<Reason>) -> Stance {
    let own = &case.reading.own;
    let (stance, reason) = match case.response {
        Response::Yes => (Stance::GoAhead, Reason::new(Rule::VerdictGoAhead, "accepts what the last reply offered")),
        Response::No => (Stance::Refusal, Reason::new(Rule::VerdictRefusal, "declines what the last reply offered")),
        Response::CarryOn => (Stance::Continue, Reason::new(Rule::VerdictContinue, "only says to carry on")),
        _ if complaint => return Stance::Ask,
        _ if announcement(own).is_some() => {
            let reason = Reason::new(Rule::VerdictNewTask, "says that other work begins");
            (Stance::NewTask, reason.quoting(own.quotes(Tags::NEW_TASK).take(1)))
        }
        Response::Other if is_fresh(own, odds) => {
            (Stance::NewTask, Reason::new(Rule::VerdictNewTask, "sets out a piece of work that stands by itself"))
        }
        Response::YesAnd | Response::Other => return Stance::Ask,
    };
    reasons.push(reason);
    stance
}

/// The phrase, near the start and opening its clause, that announces other work. A side question announces none.
fn announcement(own: &Prose<'_>) -> Option<Token> {
    if !own.tags.has(Tags::NEW_TASK) || own.is_question() && own.tags.has(Tags::DIGRESSION) {
        return None;
    }
    let mut opens_clause = true;
    for phrase in own.tokens.chunk_by(|_, next| next.continues).take(ANNOUNCEMENT_WORDS) {
        if opens_clause && phrase[0].is(Tags::NEW_TASK) {
            return Some(phrase[0]);
        }
        opens_clause = opens_clause && phrase[0].is(EMPTY_WORDS) || phrase[phrase.len() - 1].stop >= Stop::Pause;
    }
    None
}

/// Whether the prompt takes up a ticket or states a whole piece of work, without leaning on what came before.
fn is_fresh(own: &Prose<'_>, odds: Odds) -> bool {
    let Some(first) = own.sentences().next() else { return false };
    let Some(verb) = opening(first.tokens) else { return false };
    if !own.has_order || first.tags.has(Tags::POINTER | Tags::ALSO | Tags::TESTS | Tags::DOCS | Tags::GIT) {
        return false;
    }
    let takes_ticket = verb.is_order(Tags::CHANGE) && !first.tags.has(Tags::CHOICE) && first.tags.has(Tags::TICKET);
    let sets_out_work = own.verbs.has(Tags::BUILD | Tags::EDIT | Tags::PLAN) && own.tokens.len() >= MIN_FRESH_WORDS;
    takes_ticket || sets_out_work && odds.follow_up <= MAX_FRESH_FOLLOW_UP_PERCENT
}
