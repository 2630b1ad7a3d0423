//! How text becomes hashed words. The build script shares this file, so word lists and prompts are spelt alike.

/// The hash of no letters.
pub const EMPTY: u64 = 0x243f_6a88_85a3_08d3;
/// Ends a stem in a word list, which then matches every word that starts with it.
pub const STEM: char = '*';
/// Marks the first letters of a stem, so that most unlisted words are dismissed after one look.
pub const STEM_START: char = '?';
/// The fewest letters in a stem.
pub const MIN_STEM: usize = 4;
/// The most letters in a stem.
pub const MAX_STEM: usize = 16;

/// What a character contributes to a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Glyph {
    /// Part of a word, in lower case and without its accent.
    Letter(char),
    /// A word by itself: a character of a script without spaces, a currency sign or an emoji.
    Alone,
    /// Ignored inside a word, so that "don't" is "dont".
    Silent,
    /// Ends a word.
    Gap,
}

/// Extends a hash by a letter or by another hash.
pub const fn mix(hash: u64, next: u64) -> u64 {
    (hash.rotate_left(23) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The 32 best bits of a hash.
pub const fn short(hash: u64) -> u32 {
    (hash >> 32) as u32
}

/// The hash that a token of this word has. For lower-case ASCII; an underscore is skipped, as in any word.
pub const fn word_hash(word: &str) -> u32 {
    let (mut hash, mut rest) = (EMPTY, word.as_bytes());
    while let [byte, after @ ..] = rest {
        hash = if *byte == b'_' { hash } else { mix(hash, *byte as u64) };
        rest = after;
    }
    short(hash)
}

/// The key of a word, in any ASCII letter case, in one of the lists on shell commands.
#[inline]
pub fn list_key(list: &str, word: &str) -> u64 {
    let start = list.bytes().fold(EMPTY, |hash, byte| mix(hash, byte.into()));
    word.bytes().fold(mix(start, b' '.into()), |hash, byte| mix(hash, byte.to_ascii_lowercase().into()))
}

/// Where a word of the lexicon is in a set of the words that may follow another. Many words share each bit.
pub const fn follower_bit(word: u16) -> u32 {
    1 << (word % 32)
}

/// Classifies a character.
#[inline]
pub fn glyph(c: char) -> Glyph {
    match c {
        'a'..='z' | '0'..='9' => Glyph::Letter(c),
        'A'..='Z' => Glyph::Letter(c.to_ascii_lowercase()),
        '\'' => Glyph::Silent,
        '$' | '%' => Glyph::Alone,
        '\0'..='\x7f' => Glyph::Gap,
        _ => wide_glyph(c),
    }
}

fn wide_glyph(c: char) -> Glyph {
    let shifted = |from: char, to: char| Glyph::Letter(char::from_u32(c as u32 - from as u32 + to as u32).unwrap_or(c));
    match c {
        'а'..='я' => Glyph::Letter(c),
        'А'..='Я' => shifted('А', 'а'),
        'Ａ'..='Ｚ' => shifted('Ａ', 'a'),
        'ａ'..='ｚ' => shifted('ａ', 'a'),
        '０'..='９' => shifted('０', '0'),
        '’' | '\u{300}'..='\u{36f}' | '\u{ad}' => Glyph::Silent,
        '€' | '£' | '¥' | '✅' | '\u{1f300}'..='\u{1faff}' => Glyph::Alone,
        '\u{3041}'..='\u{30fa}' | 'ー' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{e01}'..='\u{e4e}' => {
            Glyph::Alone
        }
        '\u{2000}'..='\u{303f}' | '\u{ff00}'..='\u{ff65}' | '\u{fffd}' => Glyph::Gap,
        _ if c.is_alphanumeric() => Glyph::Letter(unaccented(c.to_lowercase().next().unwrap_or(c))),
        _ => Glyph::Gap,
    }
}

/// People often leave accents out, so they never tell two words apart.
const fn unaccented(c: char) -> char {
    match c {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        'ё' => 'е',
        _ => c,
    }
}

/// What a character of a word counts as, if it counts.
#[inline]
pub fn letter(c: char) -> Option<char> {
    match glyph(c) {
        Glyph::Letter(letter) => Some(letter),
        Glyph::Alone => Some(c),
        Glyph::Silent | Glyph::Gap => None,
    }
}

/// The characters of one word that count.
pub fn letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter_map(letter)
}
