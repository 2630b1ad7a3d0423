//! Cuts text into words, each with the punctuation that follows it.

use std::ops::Range;

use super::lexicon::WordId;
use super::spelling::{EMPTY, Glyph, glyph, mix, short};
use super::tags::Tags;

const MAX_AGENT_BYTES: usize = 128;
const WE: u64 = mix(mix(EMPTY, b'w' as u64), b'e' as u64);

/// What separates a word from the next, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stop {
    /// A space or a hyphen.
    Space,
    /// The `_`, `/` or `.` inside a name or path.
    Glue,
    /// A comma, colon, dash or bracket.
    Pause,
    /// The end of a sentence or line.
    Full,
    /// A question mark.
    Query,
}

/// One word.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Token {
    start: u32,
    /// The same for every way of capitalising or accenting the word.
    pub(crate) hash: u32,
    pub(crate) word: WordId,
    pub(super) tag_set: u16,
    length: u8,
    pub(crate) stop: Stop,
    /// Whether it is a later word of a phrase, whose first word has the tags.
    pub(crate) continues: bool,
}

impl Token {
    pub(crate) fn tags(self) -> Tags {
        Tags::at(self.tag_set)
    }

    pub(crate) fn is(self, any: Tags) -> bool {
        self.tags().has(any)
    }

    /// Whether it is a verb in the form that gives an order.
    pub(crate) fn is_order(self, verbs: Tags) -> bool {
        self.is(verbs) && !self.word.is_inflected()
    }

    /// Where it is in the text. An overlong word is empty.
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.length)
    }
}

/// Appends the words of `text[part]`.
pub(crate) fn tokenise(text: &str, part: Range<usize>, tokens: &mut Vec<Token>) {
    let (text, mut at) = (&text[..part.end], part.start);
    let bytes = text.as_bytes();
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        // Spaces and lower-case letters are most of any prompt, and need no decoding.
        let hash = if byte == b' ' {
            at += 1;
            continue;
        } else if byte.is_ascii_lowercase() {
            finish_word(text, &mut at, EMPTY)
        } else {
            let Some(c) = text[at..].chars().next() else { return };
            at += c.len_utf8();
            match glyph(c) {
                Glyph::Letter(first) => finish_word(text, &mut at, mix(EMPTY, first.into())),
                Glyph::Alone => mix(EMPTY, c.into()),
                Glyph::Silent | Glyph::Gap => {
                    if let Some(last) = tokens.last_mut() {
                        last.stop = last.stop.max(stop(c, &bytes[..start], &bytes[at..]));
                    }
                    continue;
                }
            }
        };
        let Ok(offset) = u32::try_from(start) else { return };
        tokens.push(Token {
            start: offset,
            hash: short(hash),
            word: WordId::find(text, start..at, hash),
            tag_set: 0,
            length: u8::try_from(at - start).unwrap_or(0),
            stop: Stop::Space,
            continues: false,
        });
        // An address is one word, its scheme: the rest names things and asks for nothing.
        if bytes[at..].starts_with(b"://") {
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_graphic()).count();
        } else if bytes[..start].ends_with(b"@\"") {
            // So is an agent, as the host's menu writes it: `@"product-manager (agent)"` says who works, not on what.
            at += past_agent(&bytes[at..]);
        }
    }
}

/// How far it is to the end of an agent's name, if one ends soon.
fn past_agent(rest: &[u8]) -> usize {
    let quote = rest.iter().take(MAX_AGENT_BYTES).position(|&byte| byte == b'"');
    quote.filter(|&end| rest[..end].ends_with(b" (agent)")).unwrap_or(0)
}

#[expect(clippy::inline_always, reason = "it runs for every word, and the call costs more than most words do")]
#[inline(always)]
fn finish_word(text: &str, at: &mut usize, mut hash: u64) -> u64 {
    for &byte in &text.as_bytes()[*at..] {
        match byte {
            b'a'..=b'z' => hash = mix(hash, byte.into()),
            b' ' => break,
            _ => return finish_any_word(text, at, hash),
        }
        *at += 1;
    }
    hash
}

fn finish_any_word(text: &str, at: &mut usize, mut hash: u64) -> u64 {
    for c in text[*at..].chars() {
        match glyph(c) {
            Glyph::Letter(letter) => hash = mix(hash, letter.into()),
            // "We're" is read as "we", since "were" would open a question.
            Glyph::Silent if hash == WE && text[*at + c.len_utf8()..].starts_with("re") => {
                *at += c.len_utf8() + "re".len();
                break;
            }
            Glyph::Silent => {}
            Glyph::Alone | Glyph::Gap => break,
        }
        *at += c.len_utf8();
    }
    hash
}

fn stop(c: char, before: &[u8], after: &[u8]) -> Stop {
    let touches_next = after.first().is_some_and(|next| next.is_ascii_alphanumeric() || b"/_*".contains(next));
    let touches_last = before.last().is_some_and(u8::is_ascii_alphanumeric);
    match c {
        '_' | '/' | '.' | ':' | '?' if touches_next && touches_last => Stop::Glue,
        '.' | '!' if touches_next || after.starts_with(b"./") => Stop::Space,
        '?' | '？' => Stop::Query,
        '.' if before.ends_with(b"e.g") || before.ends_with(b"i.e") || before.ends_with(b" vs") => Stop::Space,
        '.' | '!' | ';' | '\n' | '\r' | '。' | '！' | '；' => Stop::Full,
        '(' if touches_last => Stop::Space,
        ',' | ':' | '(' | ')' | '—' | '–' | '，' | '、' | '：' | '（' | '）' => Stop::Pause,
        '-' if before.ends_with(b" ") && after.starts_with(b" ") => Stop::Pause,
        _ => Stop::Space,
    }
}
