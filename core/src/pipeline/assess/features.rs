//! What the model sees of a prompt. A feature's name is its labels, as `weights.tsv` spells them.

use super::Case;
use super::offer::ReplyOffer;
use super::response::Response;
use crate::pipeline::read::prose::{Prose, opening};
use crate::pipeline::read::spelling::{EMPTY, letter, mix, short, word_hash};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::{Stop, Token};

/// How many words the model reads at each end of a long text.
const END_WORDS: usize = 40;
/// How many words it reads of an offer, from the end.
const OFFER_WORDS: usize = 24;
/// How much of a word it reads.
const WORD_BYTES: usize = 5;

/// One part of a feature's name.
#[derive(Debug, Clone, Copy)]
pub(super) struct Label<'a> {
    pub(super) text: &'a str,
    pub(super) hash: u32,
}

impl<'a> Label<'a> {
    const fn new(text: &'a str) -> Self {
        Self { text, hash: word_hash(text) }
    }

    const fn each<const N: usize>(texts: [&'a str; N]) -> [Self; N] {
        let (mut labels, mut at) = ([Self::new(""); N], 0);
        while at < N {
            labels[at] = Self::new(texts[at]);
            at += 1;
        }
        labels
    }

    /// A word by its first letters, which its inflections share.
    #[inline]
    fn of(prose: &Prose<'a>, token: Token) -> Self {
        let text = prose.between(token, token);
        match text.as_bytes().first_chunk::<WORD_BYTES>().filter(|start| start.is_ascii()) {
            Some(start) => {
                let letters = start.iter().filter_map(|&byte| letter(byte.into()));
                Self { text: &text[..WORD_BYTES], hash: short(letters.fold(EMPTY, |hash, c| mix(hash, c.into()))) }
            }
            None => Self { text, hash: token.hash },
        }
    }
}

macro_rules! label {
    ($text:literal) => {
        const { Label::new($text) }
    };
}

static TAGS: [Label<'_>; Tags::NAMES.len()] = Label::each(Tags::NAMES);
static STEPS: [Label<'_>; 12] = Label::each(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"]);

/// The value of a feature that counts in full.
pub(super) const FULL: i32 = 256;

/// Kinds of work, weightiest first. The first that a prompt names says more than the sum of the rest.
const WEIGHTIEST: [Tags; 17] = [
    Tags::BUILD,
    Tags::DEBUG,
    Tags::REVIEW,
    Tags::RESEARCH,
    Tags::PLAN,
    Tags::DESIGN,
    Tags::FAULT,
    Tags::MEND,
    Tags::EDIT,
    Tags::OPERATE,
    Tags::TWEAK,
    Tags::SEARCH,
    Tags::EXPLAIN,
    Tags::LOOKUP,
    Tags::ROUTINE,
    Tags::GIT,
    Tags::CHAT,
];

/// Calls `add` with the labels and value of each feature.
pub(super) fn extract(case: &Case<'_>, add: &mut impl FnMut(&[Label<'_>], i32)) {
    let own = &case.reading.own;
    let (form, work) = (form(case), weightiest(own.tags));
    let start = &own.tokens[..own.tokens.len().min(4 * END_WORDS)];
    let bytes: usize = start.iter().map(|token| token.range().len() + 1).sum();
    let length = STEPS[[30, 80, 250].partition_point(|&limit| limit <= bytes)];
    add(&[label!("bias")], FULL);
    add(&[label!("form"), form], FULL);
    add(&[label!("form"), form, length], FULL);
    add(&[label!("work"), work], FULL);
    add(&[label!("work"), work, length], FULL);
    add(&[label!("work"), work, form], FULL);
    let offered = match &case.offer {
        Some(offer) if case.response == Response::Yes => offer.verbs(),
        _ => Tags::NONE,
    };
    let verb = weightiest(own.verbs | offered);
    add(&[label!("verb"), verb], FULL);
    add(&[label!("verb"), verb, form], FULL);
    at_least(label!("pasted"), case.reading.pasted_bytes() / 64, add);
    let clauses = start.iter().filter(|token| token.stop >= Stop::Pause || token.is(Tags::JOIN)).count();
    add(&[label!("length")], logarithm(bytes + case.reading.pasted_bytes() + 4) - 6 * FULL);
    add(&[label!("clauses")], logarithm(clauses));
    tags(label!("tag"), own.tags, add);
    if let Some(first) = opening(&own.tokens) {
        add(&[label!("first"), Label::of(own, first)], FULL);
        add(&[label!("opens"), weightiest(first.tags())], FULL);
    }
    words(own, add);
    if let Some(offer) = &case.offer {
        add(&[label!("offered"), weightiest(offer.tags())], FULL);
        tags(label!("offer"), offer.tags(), add);
        offered_words(offer, add);
    }
}

fn weightiest(tags: Tags) -> Label<'static> {
    let first = WEIGHTIEST.iter().find(|&&work| tags.has(work)).and_then(|work| work.indices().next());
    first.map_or(label!("none"), |index| TAGS[index])
}

/// The value of each of `count` features, so that a long prompt weighs no more than a short one.
fn share(count: usize) -> i32 {
    i32::try_from((4 * 256 * 256 / (count + 1)).isqrt()).unwrap_or(0)
}

fn form(case: &Case<'_>) -> Label<'static> {
    let own = &case.reading.own;
    match case.response {
        Response::Yes => label!("yes"),
        Response::No => label!("no"),
        Response::CarryOn => label!("continue"),
        _ if own.is_question() => label!("question"),
        _ if own.has_question => label!("mixed"),
        _ if own.has_order => label!("order"),
        _ => label!("statement"),
    }
}

/// The logarithm to base 2, in 256ths, drawn straight between powers of two.
fn logarithm(count: usize) -> i32 {
    let count = i32::from(u16::try_from(count.max(1)).unwrap_or(u16::MAX));
    let whole = count.ilog2();
    (whole.cast_signed() - 1) * FULL + ((count * FULL) >> whole)
}

/// One feature for each power of two that `count` reaches, so that like sizes share their weights.
fn at_least(name: Label<'_>, count: usize, add: &mut impl FnMut(&[Label<'_>], i32)) {
    let doublings = count.checked_ilog2().map_or(0, |log| log as usize + 1);
    STEPS.iter().take(doublings).for_each(|&step| add(&[name, step], FULL));
}

fn tags(name: Label<'_>, tags: Tags, add: &mut impl FnMut(&[Label<'_>], i32)) {
    let value = share(tags.count());
    tags.indices().for_each(|index| add(&[name, TAGS[index]], value));
}

fn words(prose: &Prose<'_>, add: &mut impl FnMut(&[Label<'_>], i32)) {
    let (head, rest) = prose.tokens.split_at(prose.tokens.len().min(END_WORDS));
    let tail = &rest[rest.len().saturating_sub(END_WORDS)..];
    let value = share(head.len() + tail.len());
    for end in [head, tail] {
        let mut last = None;
        for &token in end {
            let word = Label::of(prose, token);
            add(&[label!("word"), word], value);
            if let Some(last) = last.replace(word) {
                add(&[label!("pair"), last, word], value);
            }
        }
    }
}

/// To accept an offer is to ask for it, so its words weigh as the prompt's own do.
fn offered_words(offer: &ReplyOffer<'_>, add: &mut impl FnMut(&[Label<'_>], i32)) {
    let tokens = || offer.sentences().flat_map(|sentence| sentence.tokens);
    let count = tokens().count();
    let value = share(count.min(OFFER_WORDS));
    for &token in tokens().skip(count.saturating_sub(OFFER_WORDS)) {
        add(&[label!("word"), Label::of(&offer.prose, token)], value);
    }
}

#[cfg(test)]
mod tests {
    use super::logarithm;

    #[test]
    fn the_logarithm_is_exact_at_powers_of_two_and_bounded() {
        assert_eq!([0, 1, 2, 3, 1024, usize::MAX].map(logarithm), [0, 0, 256, 384, 2560, 4095]);
    }
}
