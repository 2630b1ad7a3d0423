//! Writes the library's bit sets, each with as many blocks as its data needs.

/// How many blocks a set needs to hold the numbers below `count`.
pub fn blocks(count: usize) -> usize {
    count.div_ceil(64)
}

/// A `BitSet` expression that has room for the numbers below `count`.
pub fn source(count: usize, members: impl IntoIterator<Item = usize>) -> String {
    let mut set = vec![0_u64; blocks(count)];
    for member in members {
        set[member / 64] |= 1 << (member % 64);
    }
    format!("BitSet({set:?})")
}
