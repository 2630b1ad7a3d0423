//! Tells a yes, a no and a "carry on" from other prompts.

use crate::pipeline::read::Reading;
use crate::pipeline::read::prose::{Prose, heads};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::{Stop, Token};

/// Words that name no work of their own.
pub(super) const EMPTY_WORDS: Tags = Tags::of(&[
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
        let Some(first) = first else { return Self::Other };
        if reading.slash_command.is_some() || own.is_question() {
            return Self::Other;
        }
        let is_short = own.tokens.len() <= MAX_ANSWER_WORDS && reading.pasted_bytes() == 0;
        if is_short && let Some(response) = Self::of_short_prompt(own, first) {
            response
        } else if is_plain_yes(first) || has_yes_for_a_clause(own) {
            Self::YesAnd
        } else {
            Self::Other
        }
    }

    fn of_short_prompt(own: &Prose<'_>, first: Token) -> Option<Self> {
        let content = || heads(&own.tokens).filter(|token| !token.is(EMPTY_WORDS | Tags::NO));
        let count = content().count();
        let says_little = count <= MAX_OWN_WORDS && !content().any(|token| token.is_order(Tags::ACTION));
        if own.tags.has(Tags::NO) && (first.is(Tags::NO) || count == 0) {
            let declines = says_little && !own.tags.has(Tags::CHOICE | Tags::FAULT | Tags::COMPLAINT);
            let stands_apart = count == 0 || !own.has_order && first.stop >= Stop::Pause;
            return Some(if declines && stands_apart { Self::No } else { Self::Other });
        }
        let picks = own.tags.has(Tags::CHOICE | Tags::NUMBER) || own.tokens.len() <= 2 && first.is(Tags::ARTICLE);
        // "Fix it" and "implement both" name no work but what was on offer.
        let only_a_verb = count == 1 && content().all(|token| token.is_order(Tags::MEND | Tags::BUILD | Tags::EDIT));
        let takes_findings = own.verbs.has(Tags::MEND) && own.tags.has(Tags::BULK | Tags::CHOICE | Tags::NUMBER);
        // A menu may offer any letter.
        let is_letter = own.tokens.len() == 1 && first.range().len() == 1;
        if count == 0 && own.tags.has(Tags::CARRY_ON) && !is_plain_yes(first) {
            Some(Self::CarryOn)
        } else if count == 0 && (picks || own.tags.has(Tags::YES | Tags::APPLY))
            || is_letter
            || only_a_verb
            || (is_plain_yes(first) || first.is(Tags::CHOICE)) && says_little
        {
            Some(Self::Yes)
        } else {
            takes_findings.then_some(Self::YesAnd)
        }
    }

    pub(super) fn accepts(self) -> bool {
        matches!(self, Self::Yes | Self::YesAnd | Self::CarryOn)
    }
}

/// "Ok, let's go, …" accepts before it says more.
fn has_yes_for_a_clause(own: &Prose<'_>) -> bool {
    let phrases = own.tokens.chunk_by(|_, next| next.continues);
    let mut opening =
        phrases.take_while(|phrase| phrase[0].is(Tags::of(&[Tags::YES, Tags::LEAD, Tags::REQUEST, Tags::CHAT])));
    opening.any(|phrase| is_plain_yes(phrase[0]) && phrase[phrase.len() - 1].stop >= Stop::Pause)
}

/// Whether a few words only answer the last reply: they ask for nothing, find no fault and call nothing off. A bare "no"
/// calls nothing off by itself, since that depends on the question.
pub(super) fn only_answers(reading: &Reading<'_>) -> bool {
    const OTHERWISE: Tags = Tags::of(&[Tags::EXEMPT, Tags::FAULT, Tags::COMPLAINT, Tags::NEW_TASK]);
    let own = &reading.own;
    let is_short = (1..=MAX_ANSWER_WORDS).contains(&own.tokens.len());
    // "Just did" only starts like a question.
    let asks = || {
        own.has_order
            || own.has_question && (own.tokens.len() > 2 || own.tokens[own.tokens.len() - 1].stop == Stop::Query)
    };
    if !is_short || own.tags.has(OTHERWISE) || asks() {
        return false;
    }
    let is_bare_no = |token| ["no", "nope", "nah", "n"].iter().any(|no| own.spells(token, no));
    let calls_off = |token: Token| {
        own.spells(token, "wait")
            || token.is(Tags::NO | Tags::FORBID | Tags::LACK) && !is_bare_no(token) && !token.word.is_non_english()
    };
    heads(&own.tokens).filter(|token| !token.is(EMPTY_WORDS)).count() <= MAX_OWN_WORDS + 1
        && !heads(&own.tokens).any(calls_off)
        && reading.slash_command.is_none()
}

/// Whether it asks why, and no more.
pub(super) fn only_asks_why(own: &Prose<'_>) -> bool {
    own.tokens.len() <= MAX_OWN_WORDS
        && own.tokens.iter().any(|&token| own.spells(token, "why") || own.spells(token, "come"))
        && own.is_question()
}

/// Whether the answer to a question of yes or no is yes. There, even "ok, …" is.
pub(crate) fn opens_with_yes(reading: &Reading<'_>) -> bool {
    let mut words = heads(&reading.own.tokens);
    let Some(first) = words.next().filter(|first| first.is(Tags::YES)) else { return false };
    !reading.own.is_question() && (is_plain_yes(first) || !words.next().is_some_and(|next| next.is(Tags::NO)))
}

/// "Ok" and "please" open many prompts that accept nothing.
fn is_plain_yes(first: Token) -> bool {
    first.is(Tags::YES) && !first.is(Tags::LEAD | Tags::REQUEST)
}
