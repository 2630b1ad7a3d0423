//! How a prompt relates to the conversation: a yes, a no, a complaint, or other work.

use super::Case;
use super::model::Odds;
use crate::read::Reading;
use crate::read::lexicon::Tags;
use crate::read::prose::{Prose, heads, opening};
use crate::read::tokens::{Stop, Token};
use crate::{Reason, Stance};

/// Words that name no work of their own.
const EMPTY_WORDS: Tags = Tags::of(&[
    Tags::YES,
    Tags::LEAD,
    Tags::JOIN,
    Tags::REQUEST,
    Tags::CHAT,
    Tags::CHOICE,
    Tags::NUMBER,
    Tags::POINTER,
    Tags::ARTICLE,
    Tags::CARRY_ON,
    Tags::BULK,
    Tags::APPLY,
]);
/// How many words of its own a yes or a no may have and still be just that.
const MAX_OWN_WORDS: usize = 3;
/// A mere answer is never longer.
const MAX_ANSWER_WORDS: usize = 16;
/// How early a phrase such as "new task" must come.
const ANNOUNCEMENT_WORDS: usize = 6;
/// A shorter order may well be one more step of the task in progress.
const MIN_FRESH_WORDS: usize = 12;
const MAX_FRESH_FOLLOW_UP_PERCENT: u32 = 30;
const MIN_COMPLAINT_PERCENT: u32 = 50;

/// How a prompt answers the last reply, by its words alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Response {
    /// It accepts or picks, and no more.
    Yes,
    /// It accepts, and goes on to say more.
    YesAnd,
    No,
    CarryOn,
    /// It is no answer.
    Other,
}

impl Response {
    pub(super) fn of(reading: &Reading<'_>) -> Self {
        let own = &reading.own;
        let first = heads(&own.tokens).find(|token| token.is(Tags::YES | Tags::CARRY_ON) || !token.is(Tags::LEAD));
        let Some(first) = first.filter(|_| reading.slash_command.is_none() && !own.is_question()) else {
            return Self::Other;
        };
        let plain_yes = first.is(Tags::YES) && !first.is(Tags::LEAD | Tags::REQUEST);
        let longer = if plain_yes { Self::YesAnd } else { Self::Other };
        if own.tokens.len() > MAX_ANSWER_WORDS || reading.pasted_bytes() > 0 {
            return longer;
        }
        let content = || heads(&own.tokens).filter(|token| !token.is(EMPTY_WORDS | Tags::NO));
        let (count, verbs) = (content().count(), content().filter(|token| token.is_order(Tags::ACTION)).count());
        if own.tags.has(Tags::NO) && (first.is(Tags::NO) || count == 0) {
            let declines =
                verbs == 0 && count <= MAX_OWN_WORDS && !own.tags.has(Tags::CHOICE | Tags::FAULT | Tags::COMPLAINT);
            return if declines && (count == 0 || !own.has_order && first.stop >= Stop::Pause) {
                Self::No
            } else {
                Self::Other
            };
        }
        let picks = own.tags.has(Tags::CHOICE | Tags::NUMBER) || own.tokens.len() <= 2 && first.is(Tags::ARTICLE);
        // "Fix it" and "implement both" name no work but what was on offer.
        let only_a_verb = count == 1 && content().all(|token| token.is_order(Tags::MEND | Tags::BUILD | Tags::EDIT));
        let takes_findings = own.verbs.has(Tags::MEND) && own.tags.has(Tags::BULK | Tags::CHOICE | Tags::NUMBER);
        // A menu may offer any letter.
        let is_letter = own.tokens.len() == 1 && first.range().len() == 1;
        if count == 0 && own.tags.has(Tags::CARRY_ON) && !plain_yes {
            Self::CarryOn
        } else if count == 0 && (picks || own.tags.has(Tags::YES | Tags::APPLY))
            || is_letter
            || only_a_verb
            || (plain_yes || first.is(Tags::CHOICE)) && verbs == 0 && count <= MAX_OWN_WORDS
        {
            Self::Yes
        } else if takes_findings {
            Self::YesAnd
        } else {
            longer
        }
    }

    pub(super) fn accepts(self) -> bool {
        matches!(self, Self::Yes | Self::YesAnd | Self::CarryOn)
    }
}

pub(super) fn is_complaint(case: &Case<'_>, odds: Odds, reasons: &mut Vec<Reason>) -> bool {
    let own = &case.reading.own;
    let likely = odds.complaint >= MIN_COMPLAINT_PERCENT && case.response == Response::Other;
    let complaint = own.tags.has(Tags::COMPLAINT) || likely && announcement(own).is_none();
    if complaint {
        let reason = Reason::new("verdict.complaint", "says that the last work is wrong");
        reasons.push(reason.quoting(own.quotes(Tags::COMPLAINT)));
    }
    complaint
}

pub(super) fn of(case: &Case<'_>, odds: Odds, complaint: bool, reasons: &mut Vec<Reason>) -> Stance {
    let own = &case.reading.own;
    let (stance, reason) = match case.response {
        Response::Yes => (Stance::GoAhead, Reason::new("verdict.go_ahead", "accepts what the last reply offered")),
        Response::No => (Stance::Refusal, Reason::new("verdict.refusal", "declines what the last reply offered")),
        Response::CarryOn => (Stance::Continue, Reason::new("verdict.continue", "only says to carry on")),
        _ if complaint => return Stance::Ask,
        _ if announcement(own).is_some() => {
            let reason = Reason::new("verdict.new_task", "says that other work begins");
            (Stance::NewTask, reason.quoting(own.quotes(Tags::NEW_TASK).take(1)))
        }
        Response::Other if is_fresh(own, odds) => {
            (Stance::NewTask, Reason::new("verdict.new_task", "sets out a piece of work that stands by itself"))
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
    let Some(verb) = opening(first.tokens).filter(|_| own.has_order) else { return false };
    if first.tags.has(Tags::POINTER | Tags::ALSO | Tags::TESTS | Tags::DOCS | Tags::GIT) {
        return false;
    }
    let takes_ticket = verb.is_order(Tags::CHANGE) && !first.tags.has(Tags::CHOICE) && first.tags.has(Tags::TICKET);
    let sets_out_work = own.verbs.has(Tags::BUILD | Tags::EDIT | Tags::PLAN) && own.tokens.len() >= MIN_FRESH_WORDS;
    takes_ticket || sets_out_work && odds.follow_up <= MAX_FRESH_FOLLOW_UP_PERCENT
}
