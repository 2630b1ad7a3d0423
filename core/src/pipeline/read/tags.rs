//! The lists that a word or phrase can be in, such as `Tags::GIT` or `Tags::FAULT`.

use std::ops::{BitOr, BitOrAssign};

use super::bit_set::BitSet;

#[expect(clippy::unreadable_literal, reason = "generated")]
mod compiled {
    use super::{BitSet, Tags};
    include!(concat!(env!("OUT_DIR"), "/tags.rs"));
}
use compiled::{BLOCKS, TAG_SETS};

/// A set of the lists in `grammar.toml` and `work.toml`, each of which is a constant of this type.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tags(BitSet<BLOCKS>);

impl Tags {
    pub(crate) const NONE: Self = Self(BitSet::EMPTY);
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
            [first, rest @ ..] => Self(first.0.union(Self::of(rest).0)),
        }
    }

    /// One of the distinct sets that the listed phrases have.
    pub(super) fn at(index: u16) -> Self {
        Self(TAG_SETS[usize::from(index)])
    }

    /// Whether the two sets share a tag.
    pub(crate) fn has(self, any: Self) -> bool {
        !(self.0 & any.0).is_empty()
    }

    pub(crate) fn count(self) -> usize {
        self.0.count()
    }

    /// The place of each tag in [`Self::NAMES`].
    pub(crate) fn indices(self) -> impl Iterator<Item = usize> {
        self.0.members()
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
