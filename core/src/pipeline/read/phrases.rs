//! Finds the listed phrases among words.

use super::spelling::{EMPTY, mix};
use super::table::Table;
use super::tags::Tags;
use super::tokens::{Stop, Token};

#[expect(clippy::unreadable_literal, reason = "generated")]
mod compiled {
    use super::{Phrases, Table};
    include!(concat!(env!("OUT_DIR"), "/tag_phrases.rs"));
}
use compiled::TAG_PHRASES;

/// A trie of phrases. A phrase also matches with its words inflected, and with an article between them.
#[derive(Debug)]
pub(crate) struct Phrases {
    /// For each node, its value or 0, and the bits of the words by which longer phrases go on. A word's id is its node.
    pub(crate) nodes: &'static [(u16, u32)],
    pub(crate) edges: Table<'static>,
}

/// The longest phrase at some place.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct PhraseMatch {
    /// An index into the sets of lists; 0 when nothing matched.
    pub(crate) value: u16,
    /// In tokens.
    pub(crate) length: usize,
}

impl Phrases {
    /// The longest phrase that starts at the first token.
    #[expect(clippy::inline_always, reason = "it runs for every word, and the call costs more than most words do")]
    #[inline(always)]
    pub(crate) fn longest(&self, tokens: &[Token]) -> PhraseMatch {
        let mut best = PhraseMatch::default();
        let word = tokens[0].word;
        self.visit(word.0, tokens, 1, &mut best);
        self.visit(word.general().0, tokens, 1, &mut best);
        best
    }

    #[expect(clippy::inline_always, reason = "as for `longest`")]
    #[inline(always)]
    fn visit(&self, node: u16, tokens: &[Token], length: usize, best: &mut PhraseMatch) {
        let (value, followers) = self.nodes[usize::from(node)];
        if value != 0 && length > best.length {
            *best = PhraseMatch { value, length };
        }
        if followers != 0 && followers & next_words(&tokens[length..]) != 0 {
            self.branch(node, tokens, length, best);
        }
    }

    /// Follows the next word, or the one after it if an article comes between.
    #[inline(never)]
    fn branch(&self, node: u16, tokens: &[Token], length: usize, best: &mut PhraseMatch) {
        let from = mix(EMPTY, node.into());
        for at in length..tokens.len().min(length + 2) {
            if tokens[at - 1].stop >= Stop::Pause {
                return;
            }
            for word in tokens[at].word.forms() {
                if let Some(next) = self.edges.get(mix(from, word.0.into())) {
                    self.visit(next, tokens, at + 1, best);
                }
            }
            if !tokens[at].word.is_article() {
                return;
            }
        }
    }
}

/// The bits of the words that [`Phrases::branch`] would try.
#[inline]
fn next_words(rest: &[Token]) -> u32 {
    match rest {
        [next, after, ..] if next.word.is_article() => next.word.follower_bits() | after.word.follower_bits(),
        [next, ..] => next.word.follower_bits(),
        [] => 0,
    }
}

/// Gives each token the tags of the longest phrase that covers it, and returns them all.
pub(super) fn tag(tokens: &mut [Token]) -> Tags {
    let (mut all, mut at) = (Tags::NONE, 0);
    while at < tokens.len() {
        let PhraseMatch { value, length } = TAG_PHRASES.longest(&tokens[at..]);
        tokens[at].tag_set = value;
        all |= Tags::at(value);
        for inner in tokens[at..at + length].iter_mut().skip(1) {
            inner.continues = true;
        }
        at += length.max(1);
    }
    all
}
