//! Cuts prose into words.

use crate::base::text::{head, tail};

const HEAD_BYTES: usize = 2048;
const TAIL_BYTES: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub(super) struct WordInText<'a> {
    pub text: &'a str,
    /// The spaces and punctuation since the word before, or nothing for the first.
    pub gap: &'a str,
    pub opens_clause: bool,
}

/// The words of a text. `c++`, `c#` and `.net` are words, and so is each character of a script without spaces.
pub(super) fn words(text: &str) -> impl Iterator<Item = WordInText<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let is_first = rest.len() == text.len();
        let mut start = rest.find(char::is_alphanumeric)?;
        let end = start + word_length(&rest[start..]);
        if &rest[start..end] == "net" && rest[..start].ends_with('.') {
            start -= 1;
        }
        let (gap, text) = (&rest[..start], &rest[start..end]);
        rest = &rest[end..];
        Some(WordInText { text, gap, opens_clause: is_first || ends_clause(gap) })
    })
}

fn word_length(text: &str) -> usize {
    let is_unspaced = |c| matches!(c, '\u{3040}'..='\u{9fff}');
    match text.find(|c: char| !c.is_alphanumeric() || is_unspaced(c)) {
        Some(0) => text.chars().next().map_or(0, char::len_utf8),
        Some(1) if text[1..].starts_with("++") => 3,
        Some(1) if text[1..].starts_with('#') => 2,
        Some(length) => length,
        None => text.len(),
    }
}

fn ends_clause(gap: &str) -> bool {
    gap != " " && (gap.contains([',', ';', ':', '!', '?', '(', ')', '\n', '—']) || gap.contains(". ") || gap == " - ")
}

/// A text in lower case, without its middle if it is long.
pub(super) fn excerpt(text: &str) -> String {
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return text.to_lowercase();
    }
    [head(text, HEAD_BYTES), tail(text, TAIL_BYTES)].join("\n").to_lowercase()
}

/// The lines of a data file, without its comments.
pub(super) fn data_lines(data: &'static str) -> impl Iterator<Item = &'static str> {
    data.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
