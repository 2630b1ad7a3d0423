//! Sets of bytes, for tests that run on every byte of a text.

/// A table that says of each byte whether it is one of these.
pub(crate) const fn byte_set(mut members: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [byte, rest @ ..] = members {
        table[*byte as usize] = true;
        members = rest;
    }
    table
}
