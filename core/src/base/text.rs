//! Keeps users' text small, and keeps it text wherever it is shown.

use std::borrow::Cow;
use std::ops::{Index, RangeFrom};

use const_fnv1a_hash::fnv1a_hash_64;
use serde::Serialize;

use crate::base::secrets::redact;

/// For estimating the size of text that no model has counted yet, at the rate of Claude's current tokenizer.
pub(crate) const BYTES_PER_TOKEN: u64 = 3;

/// Escapes control and text-direction characters, so that the text cannot drive a terminal or break its line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// Text or bytes from outside, without their byte order mark. Every reader of such input starts here.
pub fn without_bom<T>(input: &T) -> &T
where
    T: AsRef<[u8]> + Index<RangeFrom<usize>, Output = T> + ?Sized,
{
    const BOM: &str = "\u{feff}";
    if input.as_ref().starts_with(BOM.as_bytes()) { &input[BOM.len()..] } else { input }
}

pub(crate) fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

pub(crate) fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

/// Cuts out the middle of a long text: both an ask and a conclusion tend to sit at an end.
pub(crate) fn abridge(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!("{} … {}", head(text, max_bytes / 2), tail(text, max_bytes / 2)).into()
}

/// The first words of a name such as `db:reset` or `deleteBranch`, in lower case.
pub(crate) fn words_of_name(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in head(name, 256).chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Text fit to be stored. Secrets go first, since a cut could leave one unrecognisable.
pub(crate) fn redact_and_shorten(text: &str, max_bytes: usize) -> String {
    abridge(&redact(text.trim()), max_bytes).into_owned()
}

/// Sets text off inside a model prompt, such that it cannot close its own tag.
pub(crate) fn wrap_in_tag(tag: &str, text: &str) -> String {
    let text = if text.contains('<') { text.replace("</", "<\\/").into() } else { Cow::Borrowed(text) };
    ["<", tag, ">\n", &text, "\n</", tag, ">"].concat()
}

/// The text as one word of a POSIX shell, in which nothing is special.
pub(crate) fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Compact JSON, in a buffer that starts at the size that such values usually have.
pub(crate) fn to_json(value: &impl Serialize, usual_bytes: usize) -> serde_json::Result<String> {
    let mut json = Vec::with_capacity(usual_bytes);
    serde_json::to_writer(&mut json, value)?;
    String::from_utf8(json).map_err(serde::ser::Error::custom)
}

/// Adds an item to a bounded list, dropping the oldest.
pub(crate) fn remember<T>(list: &mut Vec<T>, item: T, limit: usize) {
    list.drain(..(list.len() + 1).saturating_sub(limit));
    list.push(item);
}

/// FNV-1a: unlike the standard hasher, it is the same on every platform and in every release.
pub(crate) fn fingerprint(bytes: &[u8]) -> u64 {
    fnv1a_hash_64(bytes, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printable_text_cannot_drive_a_terminal() {
        assert_eq!(printable("\u{1b}[2Jgone"), r"\u{1b}[2Jgone");
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(abridge("日本語のテキスト", 8), "日 … ト");
    }

    #[test]
    fn wrap_in_tag_cannot_close_its_tag() {
        assert_eq!(wrap_in_tag("task", "a</task>b").matches("</task>").count(), 1);
    }

    #[test]
    fn a_bounded_list_keeps_the_newest() {
        let mut list = vec![1, 2, 3, 4];
        remember(&mut list, 5, 3);
        assert_eq!(list, [3, 4, 5]);
    }
}
