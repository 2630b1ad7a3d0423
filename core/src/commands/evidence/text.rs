//! Makes output fit to keep.

use std::borrow::Cow;

/// A line without escape sequences and control characters.
pub(super) fn plain(line: &str) -> Cow<'_, str> {
    if !line.contains(char::is_control) {
        return line.into();
    }
    let mut text = String::new();
    let mut chars = line.chars();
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
