//! The sort of work that a prompt asks for.

use crate::base::Kind;
use crate::pipeline::read::prose::{Mood, Prose, Sentence, heads, opening, verb_places, verbs};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::{Stop, Token};

/// How many words after "find" say what is looked for.
const MAX_OBJECT_WORDS: usize = 12;
/// "The", two words that describe, and the noun.
const NOUN_PHRASE_WORDS: usize = 4;

pub(super) fn of(own: &Prose<'_>, complaint: bool) -> Kind {
    let is_small_talk = Tags::of(&[Tags::CHAT, Tags::LEAD, Tags::YES, Tags::POINTER, Tags::DONE]);
    if is_design(own) {
        Kind::Design
    } else if complaint || hunts_defect(own) {
        Kind::Debug
    } else if is_plain_search(own) {
        Kind::Search
    } else if own.tags.has(Tags::DEBUG) || opens_with_fault(own) {
        Kind::Debug
    } else if own.is_question() {
        if own.tags.has(Tags::FAULT) { Kind::Debug } else { Kind::Question }
    } else if own.verbs.has(Tags::ROUTINE) && !own.verbs.has(Tags::GIT) && own.ordered.has(Tags::REVIEW) {
        // "Run a review" is as much work as the review.
        named(own.verbs | Tags::REVIEW)
    } else if own.verbs.has(Tags::MEND) && own.ordered.has(Tags::COSMETIC | Tags::DOCS) {
        Kind::Edit
    } else if own.has_order {
        named(own.verbs)
    } else if own.tags.has(Tags::FAULT) {
        Kind::Debug
    } else if own.tags.has(Tags::CHAT) && heads(&own.tokens).filter(|token| !token.is(is_small_talk)).nth(1).is_none() {
        Kind::Chat
    } else {
        Kind::Edit
    }
}

/// The kind of the work that `tags` name, weightiest first.
pub(super) fn named(tags: Tags) -> Kind {
    if tags.has(Tags::DEBUG | Tags::MEND) {
        Kind::Debug
    } else if tags.has(Tags::CHANGE | Tags::PLAN) {
        Kind::Edit
    } else if tags.has(Tags::REVIEW) {
        Kind::Review
    } else if tags.has(Tags::GIT | Tags::ROUTINE) {
        Kind::Routine
    } else if tags.has(Tags::SEARCH | Tags::RESEARCH | Tags::LOOKUP) {
        Kind::Search
    } else {
        Kind::Edit
    }
}

/// Whether it reports a fault before it says what to do, as in "the build failed, have a look".
fn opens_with_fault(own: &Prose<'_>) -> bool {
    if !own.tags.has(Tags::FAULT) {
        return false;
    }
    let first = own.tokens.split_inclusive(|token| token.stop >= Stop::Pause).next().unwrap_or_default();
    first.len() < own.tokens.len() && first.iter().any(|token| token.is(Tags::FAULT)) && !verbs(first).has(Tags::ACTION)
}

/// Whether it asks to look for something that is wrong: "find the deadlock", "see why it hangs".
pub(super) fn hunts_defect(own: &Prose<'_>) -> bool {
    if !own.tags.has(Tags::of(&[Tags::DEFECT, Tags::FAULT, Tags::INQUIRY])) {
        return false;
    }
    // With a verb that no list has, or none, a short prompt is about the defect that it names.
    let has_no_verb = !own.verbs.has(Tags::ACTION) && !own.tags.has(Tags::of(&[Tags::CHAT, Tags::DONE, Tags::EXPLAIN]));
    if has_no_verb && own.tokens.len() <= MAX_OBJECT_WORDS {
        let after_the = own.tokens.iter().skip_while(|&&token| !own.spells(token, "the"));
        if after_the.take(NOUN_PHRASE_WORDS).any(|token| token.is(Tags::DEFECT)) {
            return true;
        }
    }
    let may_search =
        |sentence: &Sentence<'_>| sentence.mood != Mood::Statement && sentence.tags.has(Tags::SEARCH | Tags::LOOKUP);
    own.sentences().filter(may_search).any(|sentence| {
        let verb = sentence.tokens.iter().position(|token| token.is_order(Tags::SEARCH | Tags::LOOKUP));
        verb.is_some_and(|verb| looks_for_defect(own, &sentence.tokens[verb..]))
    })
}

/// `search` starts with a verb that looks for something.
fn looks_for_defect(own: &Prose<'_>, search: &[Token]) -> bool {
    let search = &search[..search.len().min(MAX_OBJECT_WORDS)];
    // The `leak` of `leak_detector` names code.
    let mut words = search.chunk_by(|token, _| token.stop == Stop::Glue).filter(|name| name.len() == 1);
    if words.any(|word| word[0].is(Tags::DEFECT) || own.spells(word[0], "why")) {
        return true;
    }
    // "The logic error" is a defect, and "the error handler" is not.
    let object = search.split(|token| token.is(Tags::PREPOSITION)).next().unwrap_or(search);
    search[0].is(Tags::SEARCH)
        && matches!(object, [_, article, .., noun] if article.is(Tags::ARTICLE) && noun.is(Tags::FAULT))
}

/// Whether the first thing that it asks for is a search, and it asks for nothing more than a report.
pub(super) fn is_plain_search(own: &Prose<'_>) -> bool {
    if !own.tags.has(Tags::SEARCH) || own.verbs.has(Tags::of(&[Tags::DEBUG, Tags::MEND, Tags::RESEARCH])) {
        return false;
    }
    if own.is_question() {
        let first = heads(&own.tokens).find(|token| !token.is(Tags::of(&[Tags::LEAD, Tags::REQUEST, Tags::EXPLAIN])));
        return !own.tags.has(Tags::FAULT) && first.is_some_and(|first| first.is(Tags::SEARCH));
    }
    let orders = || own.sentences().filter(|sentence| sentence.mood == Mood::Order);
    let searches = match orders().map(|order| verbs(order.tokens)).find(|verbs| verbs.has(Tags::ACTION)) {
        Some(first) => first.has(Tags::SEARCH) || first.has(Tags::LOOKUP) && own.verbs.has(Tags::SEARCH),
        // "I need to find …" has no verb that opens a clause.
        None => own.ordered.has(Tags::SEARCH) && !own.ordered.has(Tags::CHANGE),
    };
    searches && !orders().any(asks_for_more_than_a_report)
}

/// The items of a brief often start with a noun that could be a verb ("Import paths"), so only a verb that plainly has
/// an object counts, or one after an "and".
fn asks_for_more_than_a_report(order: Sentence<'_>) -> bool {
    const WORK: Tags = Tags::of(&[Tags::CHANGE, Tags::GIT, Tags::ROUTINE, Tags::REVIEW, Tags::PLAN]);
    const OBJECT: Tags = Tags::of(&[Tags::ARTICLE, Tags::POINTER, Tags::BULK, Tags::FILES, Tags::CHOICE]);
    let tokens = order.tokens;
    verb_places(tokens).filter(|&at| tokens[at].is(WORK) && !tokens[at].is(Tags::REPORTING)).any(|at| {
        let follows_and = at > 0 && heads(&tokens[..at]).last().is_some_and(|last| last.is(Tags::JOIN));
        follows_and
            || tokens[at].word.is_non_english()
            || heads(&tokens[at..]).nth(1).is_none_or(|next| next.is(OBJECT))
    })
}

/// Whether design is ordered or weighed, and not only named as in "the design doc".
fn is_design(own: &Prose<'_>) -> bool {
    if !own.tags.has(Tags::DESIGN | Tags::HARD) || own.tags.has(Tags::COSMETIC) {
        return false;
    }
    let is_ordered = opening(&own.tokens).is_some_and(|first| first.is_order(Tags::DESIGN));
    let is_hard = || own.quotes(Tags::HARD).nth(if own.tags.has(Tags::DESIGN) { 0 } else { 2 }).is_some();
    is_ordered && !own.tags.has(Tags::SURFACE)
        || own.tags.has(Tags::DESIGN) && own.verbs.has(Tags::PLAN)
        || !own.verbs.has(Tags::CHANGE | Tags::GIT) && !own.tags.has(Tags::FAULT) && is_hard()
}
