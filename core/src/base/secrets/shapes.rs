//! Secrets that are known by their own shape: keys, private-key blocks and card numbers.

use super::scan::{clip, is_word, run};

/// What opens a private key's block. It is shorter than any other key.
pub(super) const BEGIN: &str = "-----BEGIN";

/// How providers start their keys. Twelve or more characters must follow.
const KEY_PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxa-",
    "xoxb-",
    "xoxp-",
    "xoxs-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "GOCSPX-",
    "npm_",
    "pypi-",
    "hf_",
    "gsk_",
    "xai-",
    "SG.",
    "dop_v1_",
    "shpat_",
    "lin_api_",
    "sbp_",
    "hvs.",
    "dckr_pat_",
    "AGE-SECRET-KEY-",
    "eyJ",
];

/// The length of the key that starts with a word. Base64 goes on through `/` and `+`.
pub(super) fn key_length(before: &str, word: &str, rest: &str) -> Option<usize> {
    let is_base64 = |byte| is_word(byte) || matches!(byte, b'/' | b'+' | b'=');
    let goes_on = rest.starts_with(['/', '+']) && !before.ends_with(['/', '+']);
    if word.len() < 12 && !goes_on {
        return None;
    }
    let ahead = if goes_on { rest[..run(clip(rest), 0, is_base64)].trim_end_matches('.') } else { "" };
    let is_key = has_key_prefix(word)
        || word.split('.').any(is_random)
        || (goes_on && !ahead.contains('.') && is_random(&[word, ahead].concat()));
    is_key.then(|| match run(rest.as_bytes(), 0, is_base64) {
        0 => word.trim_end_matches('.').len(),
        more => word.len() + rest[..more].trim_end_matches('.').len(),
    })
}

fn has_key_prefix(word: &str) -> bool {
    let is_key =
        |body: &str| body.len() >= 12 && body.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    KEY_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(is_key))
}

/// Random text changes between capitals, small letters and digits far more often than names do. Hex is left alone,
/// since it is nearly always a commit or a digest.
fn is_random(word: &str) -> bool {
    let kind = |byte: u8| {
        u8::from(byte.is_ascii_digit())
            | u8::from(byte.is_ascii_uppercase()) << 1
            | u8::from(byte.is_ascii_lowercase()) << 2
    };
    if word.len() < 24 || word.bytes().fold(0, |kinds, byte| kinds | kind(byte)) != 0b111 {
        return false;
    }
    // A capital that starts a word, and a separator, are no sign of chance.
    let is_change = |pair: &&[u8]| {
        !matches!((kind(pair[0]), kind(pair[1])), (0b010, 0b100) | (0, _) | (_, 0)) && kind(pair[0]) != kind(pair[1])
    };
    let changes = word.as_bytes().windows(2).filter(is_change).count();
    let in_words: usize =
        word.split(|c: char| !c.is_ascii_lowercase()).map(str::len).filter(|length| *length >= 3).sum();
    changes * 4 >= word.len() && in_words * 2 < word.len()
}

/// A block that is cut short is masked to the end of the text.
pub(super) fn private_key_end(rest: &str) -> Option<usize> {
    let is_label = |byte: u8| byte == b' ' || byte.is_ascii_uppercase();
    let label = &rest[..run(clip(rest), 0, is_label)];
    label.contains("PRIVATE KEY").then(|| {
        let footer = rest.find("-----END").map(|at| at + "-----END".len());
        footer.map_or(rest.len(), |at| run(rest.as_bytes(), run(rest.as_bytes(), at, is_label), |byte| byte == b'-'))
    })
}

/// The length of the card number that starts `text`: 13 to 19 digits, whole or in groups, with a right check digit.
pub(super) fn card_length(text: &str) -> Option<usize> {
    if !matches!(text.as_bytes(), [b'3'..=b'6', b'0'..=b'9', ..] | [b'2', b'2'..=b'7', ..]) {
        return None;
    }
    let bytes = clip(text);
    let mut digits = Vec::new();
    let mut start = 0;
    loop {
        let end = run(bytes, start, |byte| byte.is_ascii_digit());
        digits.extend(bytes[start..end].iter().map(|digit| u32::from(digit - b'0')));
        if end - start < 3 || digits.len() > 19 {
            return None;
        }
        let goes_on = match bytes[end..] {
            [b'.', next, ..] => next.is_ascii_alphanumeric(),
            [next, ..] => next != b'.' && is_word(next),
            [] => false,
        };
        if digits.len() >= 13 && !goes_on && has_check_digit(&digits) {
            return Some(end);
        } else if !matches!(bytes.get(end), Some(b' ' | b'-')) || (start == 0 && end != 4) {
            return None;
        }
        start = end + 1;
    }
}

/// Luhn's formula.
fn has_check_digit(digits: &[u32]) -> bool {
    let weighted = digits.iter().rev().enumerate().map(|(at, digit)| if at % 2 == 1 { digit * 2 } else { *digit });
    weighted.map(|value| value / 10 + value % 10).sum::<u32>() % 10 == 0
}
