//! A hash table that the build script fills, shared with it so that both sides probe alike.

const VALUE_BITS: u32 = 16;

/// Maps hashes to 16-bit values, by linear probing. A slot holds the top 48 bits of its key and the value; 0 is empty.
#[derive(Debug, Clone, Copy)]
pub struct Table<'a>(pub &'a [u64]);

impl Table<'_> {
    /// The slot that holds `key`, or the empty one where it belongs. The length is a power of two, and never full.
    #[inline]
    pub fn position(self, key: u64) -> usize {
        let mask = self.0.len() - 1;
        let mut position = (key >> 40) as usize & mask;
        while self.0[position] != 0 && (self.0[position] ^ key) >> VALUE_BITS != 0 {
            position = (position + 1) & mask;
        }
        position
    }

    /// The value of `key`.
    #[inline]
    pub fn get(self, key: u64) -> Option<u16> {
        let slot = self.0[self.position(key)];
        (slot != 0).then_some((slot & 0xffff) as u16)
    }
}
