//! Tells a prompt that leans on the work before it from one that stands alone.

use super::Case;
use super::model::Odds;
use super::response::Response;
use crate::pipeline::read::prose::{Prose, opening};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::Stop;

/// How many phrases at the start are searched for a link to earlier work.
const LINK_PHRASES: usize = 18;
/// How early an "also" must come, unless it ends its clause.
const ALSO_WORDS: usize = 3;
const MIN_FOLLOW_UP_PERCENT: u32 = 60;
/// With no verb, no question and no fault, so few words cannot say what the work is.
const MAX_FRAGMENT_WORDS: usize = 8;

/// Whether the prompt leans on the work before it.
pub(super) fn points_back(case: &Case<'_>, odds: Odds) -> bool {
    let own = &case.reading.own;
    let is_fragment = own.tokens.len() <= MAX_FRAGMENT_WORDS
        && !own.has_order
        && !own.has_question
        && !own.tags.has(Tags::FAULT | Tags::COSMETIC);
    // A commit, a review or a test is of something.
    let is_next_step = own.verbs.has(Tags::GIT | Tags::REVIEW) || own.ordered.has(Tags::TESTS);
    case.response != Response::Other
        || is_fragment
        || is_next_step
        || adds_to_earlier_work(own)
        || has_unexplained_pointer(own)
        || odds.follow_up >= MIN_FOLLOW_UP_PERCENT && !names_its_subject(own)
}

/// "And the other one", "also …", "… too" and "what about …". "Too small" adds nothing, and "the helper you added" does.
fn adds_to_earlier_work(own: &Prose<'_>) -> bool {
    let starts = own.tokens.first().is_some_and(|first| first.is(Tags::JOIN));
    let mut phrases = own.tokens.chunk_by(|_, next| next.continues).enumerate().take(LINK_PHRASES);
    starts
        || opening(&own.tokens).is_some_and(|first| first.is(Tags::OPINION))
        || phrases.any(|(index, phrase)| {
            let is_also =
                phrase[0].is(Tags::ALSO) && (index < ALSO_WORDS || phrase[phrase.len() - 1].stop >= Stop::Pause);
            is_also || phrase[0].is(Tags::POINTER) && phrase.len() > 1
        })
}

/// Whether an "it" or a "that" comes before the prompt has named anything that it could stand for.
fn has_unexplained_pointer(own: &Prose<'_>) -> bool {
    let mut words = own.tokens.iter().enumerate().take(MAX_FRAGMENT_WORDS);
    let first =
        words.find(|&(at, token)| token.is(Tags::POINTER | Tags::ARTICLE) || token.continues && is_pronoun(own, at));
    first.is_some_and(|(at, token)| {
        // "The same" and "the other" name nothing.
        !token.is(Tags::ARTICLE) || own.tokens.get(at + 1).is_some_and(|next| next.is(Tags::POINTER))
    })
}

/// A pronoun inside a listed phrase, such as "handle that", has no tags of its own.
fn is_pronoun(own: &Prose<'_>, at: usize) -> bool {
    ["it", "that", "this", "them"].iter().any(|pronoun| own.spells(own.tokens[at], pronoun))
}

/// Whether the prompt is about looks or docs, or reports a fault in something that it names first.
fn names_its_subject(own: &Prose<'_>) -> bool {
    own.tags.has(Tags::COSMETIC | Tags::DOCS)
        || own.has_order && own.tokens.first().is_some_and(|first| first.is(Tags::ARTICLE))
}

#[cfg(test)]
mod tests {
    use crate::pipeline::assess::{Context, Rules, assess};
    use crate::pipeline::read::Reading;

    fn points_back(prompt: &str) -> bool {
        assess(&Rules::default(), &Reading::plain(prompt), Context::default()).points_back
    }

    #[test]
    fn a_follow_up_points_back() {
        for prompt in [
            "what about whitespace only? handle that too",
            "ok now the down step",
            "also reject tabs",
            "and for admins?",
            "yes",
            "that's wrong",
            "do the same in the other handler",
            "rename the helper you added",
            "make it configurable",
            "commit",
        ] {
            assert!(points_back(prompt), "{prompt}");
        }
    }

    #[test]
    fn other_work_stands_alone() {
        for prompt in [
            "make the buy button blue",
            "the footer overlaps the cookie banner on phones, fix that",
            "the logo is too small, make it bigger",
            "now make the navbar sticky",
            "what port does redis use?",
            "new task: do it for the shop",
        ] {
            assert!(!points_back(prompt), "{prompt}");
        }
    }
}
