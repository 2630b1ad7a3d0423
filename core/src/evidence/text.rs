//! Makes output fit to keep.

use std::borrow::Cow;

/// A line without escape sequences and control characters.
pub(super) fn plain(line: &str) -> Cow<'_, str> {
    if !line.contains(char::is_control) {
        return line.into();
    }
    let (mut text, mut chars) = (String::new(), line.chars());
    while let Some(c) = chars.next() {
        match c {
            '\x1b' => match chars.next() {
                Some('[') => drop(chars.find(|c| ('@'..='~').contains(c))),
                Some(']') => drop(chars.find(|c| matches!(c, '\x07' | '\\'))),
                _ => {}
            },
            '\t' => text.push(' '),
            _ => text.extend((!c.is_control()).then_some(c)),
        }
    }
    text.into()
}

/// At most so many bytes, cut between characters.
pub(super) fn clipped(text: &str, most: usize) -> &str {
    let end = (0..=most.min(text.len())).rev().find(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}
