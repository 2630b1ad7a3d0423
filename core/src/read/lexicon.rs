//! The words and phrases of `data/words`, as the build script compiled them.

use std::ops::{BitOr, BitOrAssign};

use super::spelling::{EMPTY, MAX_STEM, MIN_STEM, STEM, STEM_START, letters, mix};
use super::table::Table;
use super::tokens::{Stop, Token};

/// A word's more general form or 0, and whether it is inflected, an article, and English.
type Entry = (u16, bool, bool, bool);

#[expect(clippy::unreadable_literal, reason = "generated")]
mod compiled {
    use super::{Entry, Phrases, Table, Tags};
    include!(concat!(env!("OUT_DIR"), "/lexicon.rs"));
}
use compiled::{ENTRIES, NUMBER, SPELLINGS, TAG_PHRASES, TAG_SETS};

/// A word of the lexicon, or the unknown word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Word(u16);

impl Word {
    const UNKNOWN: Self = Self(0);

    /// Finds the word spelt `text`, whose letters hash to `hash`.
    #[inline]
    pub(super) fn find(text: &str, hash: u64) -> Self {
        SPELLINGS.get(hash).map_or_else(|| Self::unlisted(text), Self)
    }

    fn unlisted(text: &str) -> Self {
        if text.as_bytes().first().is_some_and(u8::is_ascii_digit) {
            return Self(NUMBER);
        }
        // French joins an article to its noun: "l'interblocage".
        if let Some(noun) = text.strip_prefix(['l', 'd', 'L', 'D']).and_then(|rest| rest.strip_prefix(['\'', '’']))
            && !noun.contains(['\'', '’'])
        {
            return Self::find(noun, letters(noun).fold(EMPTY, |hash, letter| mix(hash, letter.into())));
        }
        let (mut hash, mut found) = (EMPTY, Self::UNKNOWN);
        for (count, letter) in (1..=MAX_STEM).zip(letters(text)) {
            hash = mix(hash, letter.into());
            if count == MIN_STEM && SPELLINGS.get(mix(hash, STEM_START.into())).is_none() {
                break;
            }
            if count >= MIN_STEM {
                found = SPELLINGS.get(mix(hash, STEM.into())).map_or(found, Self);
            }
        }
        found
    }

    fn entry(self) -> Entry {
        ENTRIES[usize::from(self.0)]
    }

    /// The word itself, then its plain form or stem.
    fn forms(self) -> impl Iterator<Item = u16> {
        [self.0, self.entry().0].into_iter().take_while(|&id| id != 0)
    }

    /// Whether it ends in an English -s, -ed or -ing, and so gives no order.
    pub(crate) fn is_inflected(self) -> bool {
        self.entry().1
    }

    fn is_article(self) -> bool {
        self.entry().2
    }

    /// Whether only the lists of other languages have it.
    pub(crate) fn is_foreign(self) -> bool {
        self != Self::UNKNOWN && !self.entry().3
    }
}

/// A trie of phrases. A phrase also matches with its words inflected, and with an article between them.
#[derive(Debug)]
pub(crate) struct Phrases {
    /// For each node, its value or 0, and whether a longer phrase goes on from it. A word's id is its node.
    pub(crate) nodes: &'static [(u16, bool)],
    pub(crate) edges: Table<'static>,
}

/// The longest phrase at some place.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Match {
    /// An index into the sets of lists; 0 when nothing matched.
    pub(crate) value: u16,
    /// In tokens.
    pub(crate) length: usize,
}

impl Phrases {
    /// The longest phrase that starts at the first token.
    #[inline]
    pub(crate) fn longest(&self, tokens: &[Token]) -> Match {
        let mut best = Match::default();
        let word = tokens[0].word;
        self.visit(word.0, tokens, 1, &mut best);
        self.visit(word.entry().0, tokens, 1, &mut best);
        best
    }

    #[inline]
    fn visit(&self, node: u16, tokens: &[Token], length: usize, best: &mut Match) {
        let (value, branches) = self.nodes[usize::from(node)];
        if value != 0 && length > best.length {
            *best = Match { value, length };
        }
        if branches {
            self.branch(node, tokens, length, best);
        }
    }

    fn branch(&self, node: u16, tokens: &[Token], length: usize, best: &mut Match) {
        let from = mix(EMPTY, node.into());
        for at in length..tokens.len().min(length + 2) {
            if tokens[at - 1].stop >= Stop::Pause {
                return;
            }
            for word in tokens[at].word.forms() {
                if let Some(next) = self.edges.get(mix(from, word.into())) {
                    self.visit(next, tokens, at + 1, best);
                }
            }
            if !tokens[at].word.is_article() {
                return;
            }
        }
    }
}

/// A set of the lists in `grammar.toml` and `work.toml`, each of which is a constant of this type.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tags(u64);

impl Tags {
    pub(crate) const NONE: Self = Self(0);
    /// Verbs that change something.
    pub(crate) const CHANGE: Self = Self::of(&[Self::EDIT, Self::TWEAK, Self::MEND, Self::BUILD, Self::OPERATE]);
    /// Verbs that ask for work of any kind.
    pub(crate) const ACTION: Self = Self::of(&[
        Self::CHANGE,
        Self::GIT,
        Self::ROUTINE,
        Self::LOOKUP,
        Self::SEARCH,
        Self::DEBUG,
        Self::REVIEW,
        Self::RESEARCH,
        Self::PLAN,
    ]);

    pub(crate) const fn of(sets: &[Self]) -> Self {
        match sets {
            [] => Self::NONE,
            [first, rest @ ..] => Self(first.0 | Self::of(rest).0),
        }
    }

    pub(super) fn at(index: u16) -> Self {
        Self(TAG_SETS[usize::from(index)])
    }

    /// Whether the two sets share a tag.
    pub(crate) const fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    /// The place of each tag in [`Self::NAMES`].
    pub(crate) fn indices(self) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rests.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }
}

impl BitOr for Tags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Tags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Gives each token the tags of the longest phrase that covers it, and returns them all.
pub(super) fn tag(tokens: &mut [Token]) -> Tags {
    let (mut all, mut at) = (Tags::NONE, 0);
    while at < tokens.len() {
        let Match { value, length } = TAG_PHRASES.longest(&tokens[at..]);
        tokens[at].tag_set = value;
        all |= Tags::at(value);
        for inner in tokens[at..at + length].iter_mut().skip(1) {
            inner.continues = true;
        }
        at += length.max(1);
    }
    all
}
