//! Small steps through text, and the test of whether a value is a secret itself.

use crate::base::bytes::byte_set;

/// Lookahead past a word is bounded, unless what it finds is masked, which keeps the whole pass linear.
pub(super) const MAX_LOOKAHEAD: usize = 256;

pub(super) fn is_word(byte: u8) -> bool {
    static IS_WORD: [bool; 256] = byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
    IS_WORD[usize::from(byte)]
}

/// The end of the run of bytes that pass a test.
pub(super) fn run(bytes: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + bytes.get(from..).unwrap_or_default().iter().take_while(|byte| test(**byte)).count()
}

pub(super) fn clip(text: &str) -> &[u8] {
    &text.as_bytes()[..text.len().min(MAX_LOOKAHEAD)]
}

/// Whether a value is the secret itself, and not a variable, a placeholder, code or prose.
pub(super) fn is_literal(value: &str, certain: bool) -> bool {
    if value.trim_matches('.').is_empty()
        || value.starts_with(['$', '<', '{', '[', '*', '-', '%'])
        || matches!(value, "true" | "false" | "None" | "null")
    {
        return false;
    }
    let word = value.trim_end_matches(['.', '?', '!', ':', ')']);
    let is_code = word.contains(['(', '[', '<', '{']) || word.starts_with(['/', '.', '~']);
    let is_unlike_a_word = word.contains(|c: char| c.is_ascii_digit() || "!@#$%^*+".contains(c));
    certain || (word.len() >= 6 && is_unlike_a_word && !is_code)
}

/// The end of the text before a word, as far back as the start of its line.
pub(super) fn line_before(before: &str) -> &str {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_LOOKAHEAD))..];
    near.rsplit('\n').next().unwrap_or(near)
}
