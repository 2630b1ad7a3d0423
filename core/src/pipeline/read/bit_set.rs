//! A set of small numbers. The build script sizes each use of it to fit the data, so no list can overflow one.

use std::ops::{BitAnd, BitOr, BitOrAssign};

/// Holds the numbers below `64 * BLOCKS`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct BitSet<const BLOCKS: usize>(pub(crate) [u64; BLOCKS]);

impl<const BLOCKS: usize> BitSet<BLOCKS> {
    pub(crate) const EMPTY: Self = Self([0; BLOCKS]);

    pub(crate) const fn single(member: usize) -> Self {
        let mut set = Self::EMPTY;
        set.0[member / 64] = 1 << (member % 64);
        set
    }

    /// The same as `|`, for constants.
    #[inline]
    pub(crate) const fn union(mut self, other: Self) -> Self {
        let mut block = 0;
        while block < BLOCKS {
            self.0[block] |= other.0[block];
            block += 1;
        }
        self
    }

    #[inline]
    pub(crate) fn contains(&self, member: usize) -> bool {
        self.0[member / 64] & (1 << (member % 64)) != 0
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0.iter().all(|&block| block == 0)
    }

    pub(crate) fn count(self) -> usize {
        self.0.iter().map(|block| block.count_ones() as usize).sum()
    }

    /// In rising order.
    #[inline]
    pub(crate) fn members(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let (index, block) = self.0.iter_mut().enumerate().find(|(_, block)| **block != 0)?;
            let lowest = block.trailing_zeros() as usize;
            *block &= *block - 1;
            Some(64 * index + lowest)
        })
    }
}

impl<const BLOCKS: usize> Default for BitSet<BLOCKS> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const BLOCKS: usize> BitOr for BitSet<BLOCKS> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl<const BLOCKS: usize> BitOrAssign for BitSet<BLOCKS> {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = self.union(other);
    }
}

impl<const BLOCKS: usize> BitAnd for BitSet<BLOCKS> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|block| self.0[block] & other.0[block]))
    }
}

#[cfg(test)]
mod tests {
    type Set = super::BitSet<3>;

    #[test]
    fn members_of_every_block_are_kept_apart() {
        let set = Set::single(191) | Set::single(0) | Set::single(64) | Set::single(63);
        assert_eq!(set.members().collect::<Vec<_>>(), [0, 63, 64, 191]);
        assert!(set.contains(64) && !set.contains(128));
        assert!((set & Set::single(127)).is_empty() && !(set & Set::single(191)).is_empty());
    }
}
