//! An order such as "delete the second one" has the risk of what was listed before it.

use super::{Case, patterns};
use crate::base::text::{redact_and_shorten, tail};
use crate::pipeline::read::prose::{Prose, heads, opening};
use crate::pipeline::read::tags::Tags;

const MAX_ORDER_WORDS: usize = 8;
const MAX_LOOKUP_WORDS: usize = 24;
const SUBJECT_BYTES: usize = 200;

/// What a short lookup is about, such as "the databases on prod", if any of it could be risky to change.
pub(crate) fn subject_of(own: &Prose<'_>) -> Option<String> {
    let tokens = own.tokens.get(..).filter(|tokens| tokens.len() <= MAX_LOOKUP_WORDS)?;
    let mut hits = Vec::new();
    patterns::find_hits(tokens, &mut hits);
    let verb = opening(tokens).filter(|_| !hits.is_empty())?;
    let first = heads(tokens).find(|token| token.range().start > verb.range().start)?;
    Some(redact_and_shorten(own.between(first, *tokens.last()?), SUBJECT_BYTES))
}

/// The order with its object spelt out as one clause: once from the lookup before it, and once from the reply.
pub(super) fn spelt_out(case: &Case<'_>) -> [Option<String>; 2] {
    let own = &case.reading.own;
    let (Some(&first), Some(&last)) = (own.tokens.first(), own.tokens.last()) else { return [None, None] };
    if !case.context.follows_talk || own.tokens.len() > MAX_ORDER_WORDS || !leaves_object_open(own) {
        return [None, None];
    }
    let reply = case.context.last_reply.map(|reply| tail(reply, SUBJECT_BYTES));
    [case.context.last_subject, reply].map(|object| {
        let text = [own.between(first, last), " ", object?].concat();
        Some(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    })
}

/// Whether it orders something done to a thing, and does not say what sort of thing that is.
fn leaves_object_open(own: &Prose<'_>) -> bool {
    const ON_CODE: Tags = Tags::of(&[Tags::BUILD, Tags::MEND, Tags::GIT, Tags::REVIEW, Tags::SEARCH, Tags::PLAN]);
    let points = own.tags.has(Tags::of(&[Tags::POINTER, Tags::CHOICE, Tags::ALSO, Tags::BULK]));
    let only_names =
        !own.tags.has(Tags::ARTICLE) && own.verbs.has(Tags::of(&[Tags::TWEAK, Tags::OPERATE, Tags::ROUTINE]));
    own.has_order && !own.verbs.has(ON_CODE) && !own.tags.has(Tags::COSMETIC | Tags::DOCS) && (points || only_names)
}
