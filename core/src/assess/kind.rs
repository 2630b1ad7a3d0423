//! The sort of work that a prompt asks for.

use crate::Kind;
use crate::read::lexicon::Tags;
use crate::read::prose::{Prose, heads, opening};

pub(super) fn of(own: &Prose<'_>, complaint: bool) -> Kind {
    let is_small_talk = Tags::of(&[Tags::CHAT, Tags::LEAD, Tags::YES, Tags::POINTER, Tags::DONE]);
    if is_design(own) {
        Kind::Design
    } else if complaint || own.tags.has(Tags::DEBUG) {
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
