//! Keeps secret-shaped text out of whatever is stored.

mod labels;
mod logins;
mod scan;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

use scan::{is_word, run};

const MASK: &str = "[redacted]";

/// Replaces keys, tokens, passwords, card numbers and private-key blocks with `[redacted]`, in one pass.
///
/// It goes by shape, so a secret that looks like an ordinary word and has no telling name beside it is missed.
pub fn redact(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut redacted = String::new();
    let mut copied = 0;
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at] == b' ' {
            at += 1;
            continue;
        }
        let end = run(bytes, at, is_word);
        let found = match end - at {
            0 => text
                .get(at..)
                .filter(|_| !bytes[at].is_ascii())
                .and_then(labels::after_chinese_name)
                .map(|found| at + found.start..at + found.end),
            1 => None,
            _ if is_ordinary(text, at..end) => None,
            _ => secret(text, at..end),
        };
        match found {
            Some(secret) => {
                redacted.extend([&text[copied..secret.start], MASK]);
                (copied, at) = (secret.end, secret.end);
            }
            // The `n` of an escaped line feed is no part of the next word.
            None if end == at && bytes[at..].starts_with(b"\\n") => at += 2,
            None => at = end.max(at + 1),
        }
    }
    if copied == 0 { text.into() } else { (redacted + &text[copied..]).into() }
}

/// Whether a word is too short for a key, and announces nothing. Most words are dismissed by this alone.
fn is_ordinary(text: &str, word: Range<usize>) -> bool {
    let bytes = text.as_bytes();
    word.len() < shapes::BEGIN.len()
        && bytes[word.start].is_ascii_alphabetic()
        && !matches!(bytes.get(word.end), Some(b'/' | b'+' | b':'))
        && !labels::is_label(&bytes[word.clone()], &bytes[..word.start])
}

/// The secret that a word is, starts or announces.
fn secret(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (before, rest) = text.split_at(word.start);
    let (name, rest) = rest.split_at(word.len());
    let shifted = |found: Range<usize>| word.end + found.start..word.end + found.end;
    let own_length = || shapes::key_length(before, name, rest).or_else(|| shapes::card_length(&text[word.start..]));
    if name.ends_with(shapes::BEGIN) {
        shapes::private_key_end(rest).map(|end| word.start..word.end + end)
    } else if let Some(length) = own_length() {
        Some(word.start..word.start + length)
    } else if rest.starts_with("://") {
        logins::in_url(rest).map(shifted)
    } else if labels::is_label(name.as_bytes(), before.as_bytes()) {
        labels::value(before, name, rest).map(shifted)
    } else if name.starts_with('-') {
        logins::after_option(text, &word)
    } else {
        None
    }
}
