//! What the model sees of a prompt. A feature's name is its labels, as `weights.tsv` spells them.

use super::Case;
use super::stance::Response;
use crate::read::lexicon::Tags;
use crate::read::prose::{Prose, opening};
use crate::read::spelling::{EMPTY, mix, short};
use crate::read::tokens::Token;

/// How many words the model reads at each end of a long text.
const END_WORDS: usize = 40;

/// One part of a feature's name.
#[derive(Debug, Clone, Copy)]
pub(super) struct Label<'a> {
    pub(super) text: &'a str,
    pub(super) hash: u32,
}

impl<'a> Label<'a> {
    /// For lower-case ASCII. An underscore is skipped, as in any word.
    const fn new(text: &'a str) -> Self {
        let (mut hash, mut rest) = (EMPTY, text.as_bytes());
        while let [byte, after @ ..] = rest {
            hash = if *byte == b'_' { hash } else { mix(hash, *byte as u64) };
            rest = after;
        }
        Self { text, hash: short(hash) }
    }

    const fn each<const N: usize>(texts: [&'a str; N]) -> [Self; N] {
        let (mut labels, mut at) = ([Self::new(""); N], 0);
        while at < N {
            labels[at] = Self::new(texts[at]);
            at += 1;
        }
        labels
    }

    fn of(prose: &Prose<'a>, token: Token) -> Self {
        Self { text: prose.between(token, token), hash: token.hash }
    }
}

macro_rules! label {
    ($text:literal) => {
        const { Label::new($text) }
    };
}

static TAGS: [Label<'_>; Tags::NAMES.len()] = Label::each(Tags::NAMES);
static STEPS: [Label<'_>; 12] = Label::each(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"]);

/// Receives features.
pub(super) trait Sink {
    /// A feature that counts in full.
    fn fact(&mut self, labels: &[Label<'_>]);
    /// A feature of the bag of words, which counts for less the more there are.
    fn word(&mut self, labels: &[Label<'_>]);
}

pub(super) fn extract(case: &Case<'_>, sink: &mut impl Sink) {
    let own = &case.reading.own;
    let form = form(case);
    sink.fact(&[label!("bias")]);
    sink.fact(&[label!("form"), form]);
    at_least(label!("words"), own.tokens.len(), sink);
    at_least(label!("sentences"), own.sentences().len(), sink);
    at_least(label!("pasted"), case.reading.pasted_bytes() / 64, sink);
    tags(label!("tag"), own.tags, sink);
    tags(label!("order"), own.ordered, sink);
    if let Some(first) = opening(&own.tokens) {
        sink.fact(&[label!("first"), Label::of(own, first)]);
        tags(label!("opens"), first.tags(), sink);
    }
    words(own, sink);
    if let Some(offer) = &case.offer {
        tags(label!("offer"), offer.tags(), sink);
    }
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

/// One feature for each power of two that `count` reaches, so that like sizes share their weights.
fn at_least(name: Label<'_>, count: usize, sink: &mut impl Sink) {
    let doublings = count.checked_ilog2().map_or(0, |log| log as usize + 1);
    STEPS.iter().take(doublings).for_each(|&step| sink.fact(&[name, step]));
}

fn tags(name: Label<'_>, tags: Tags, sink: &mut impl Sink) {
    tags.indices().for_each(|index| sink.fact(&[name, TAGS[index]]));
}

fn words(prose: &Prose<'_>, sink: &mut impl Sink) {
    let (head, rest) = prose.tokens.split_at(prose.tokens.len().min(END_WORDS));
    for end in [head, &rest[rest.len().saturating_sub(END_WORDS)..]] {
        let mut last = None;
        for &token in end {
            let word = Label::of(prose, token);
            sink.word(&[label!("word"), word]);
            if let Some(last) = last.replace(word) {
                sink.word(&[label!("pair"), last, word]);
            }
        }
    }
}
