//! The words of `data/words`, as the build script compiled them.

use std::ops::Range;

use super::spelling::{EMPTY, MAX_STEM, MIN_STEM, STEM, STEM_START, follower_bit, letters, mix};
use super::table::Table;

#[expect(clippy::unreadable_literal, reason = "generated")]
mod compiled {
    use super::{Table, WordInfo};
    include!(concat!(env!("OUT_DIR"), "/lexicon.rs"));
}
use compiled::{NUMBER, SPELLINGS, WORDS};

/// What the lexicon knows of a word.
#[derive(Debug, Clone, Copy)]
struct WordInfo {
    /// The id of its plain form or stem, or 0.
    general: u16,
    is_inflected: bool,
    is_article: bool,
    is_english: bool,
}

/// A word of the lexicon, or the unknown word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct WordId(pub(super) u16);

impl WordId {
    const UNKNOWN: Self = Self(0);

    /// Finds the word at `text[place]`, whose letters hash to `hash`.
    #[inline]
    pub(super) fn find(text: &str, place: Range<usize>, hash: u64) -> Self {
        SPELLINGS.get(hash).map_or_else(|| Self::unlisted(&text[place]), Self)
    }

    fn of(text: &str) -> Self {
        Self::find(text, 0..text.len(), letters(text).fold(EMPTY, |hash, letter| mix(hash, letter.into())))
    }

    /// A word that no list spells out may still be a number, or start with a listed stem.
    fn unlisted(text: &str) -> Self {
        if text.as_bytes().first().is_some_and(u8::is_ascii_digit) {
            return Self(NUMBER);
        }
        // French joins an article to its noun: "l'interblocage".
        if let Some(noun) = text.strip_prefix(['l', 'd', 'L', 'D']).and_then(|rest| rest.strip_prefix(['\'', '’']))
            && !noun.contains(['\'', '’'])
        {
            return Self::of(noun);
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

    /// The start of a word that makes it this one: all of a listed word, and the stem of one that has a listed stem.
    pub(crate) fn listed_part(self, text: &str) -> Option<&str> {
        let mut starts = text.char_indices().map(|(at, c)| &text[..at + c.len_utf8()]);
        match self {
            Self::UNKNOWN => None,
            Self(NUMBER) if text.len() > 1 && text.starts_with(|c: char| c.is_ascii_digit()) => Some("00"),
            _ => starts.find(|start| Self::of(start) == self),
        }
    }

    fn info(self) -> WordInfo {
        WORDS[usize::from(self.0)]
    }

    /// Its plain form or stem, or else the unknown word.
    pub(super) fn general(self) -> Self {
        Self(self.info().general)
    }

    /// The word itself, then its plain form or stem.
    pub(super) fn forms(self) -> impl Iterator<Item = Self> {
        [self, self.general()].into_iter().take_while(|&word| word != Self::UNKNOWN)
    }

    /// The bits of its forms. A phrase goes on by it only if its followers have one of them.
    pub(super) fn follower_bits(self) -> u32 {
        follower_bit(self.0) | follower_bit(self.general().0)
    }

    /// Whether it ends in an English -s, -ed or -ing, and so gives no order.
    pub(crate) fn is_inflected(self) -> bool {
        self.info().is_inflected
    }

    pub(super) fn is_article(self) -> bool {
        self.info().is_article
    }

    /// Whether only the lists of languages other than English have it.
    pub(crate) fn is_non_english(self) -> bool {
        self != Self::UNKNOWN && !self.info().is_english
    }
}
