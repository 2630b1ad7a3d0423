//! Makes output fit to keep.

use std::borrow::Cow;

use crate::base::secrets::redact;
use crate::base::text::tail;

/// Secrets are removed from a longer piece first, since a cut could leave one unrecognisable.
pub(crate) fn end_of_output(output: &str, max_bytes: usize) -> String {
    let lines: Vec<_> = tail(output.trim_end(), 4 * max_bytes).lines().map(plain).collect();
    tail(&redact(&lines.join("\n")), max_bytes).to_owned()
}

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
