//! What a task is about: its telling words, and the files that it names.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::base::text;
use crate::pipeline::read::Reading;
use crate::pipeline::read::spelling::letters;
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::Token;

const WORD_BYTES: std::ops::RangeInclusive<usize> = 3..=40;
/// Only this much of a prompt is read.
const EXCERPT_BYTES: usize = 2_400;

static COMMON_WORDS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let lists = [
        include_str!("../../../data/agents/stop-words.txt"),
        include_str!("../../../data/agents/common-words.txt"),
        include_str!("../../../data/lesson-words.txt"),
    ];
    lists
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
        .collect()
});

/// The words that set a prompt apart from other work, in order, in lower case and in the singular. A short prompt that
/// has none stands for itself.
pub(super) fn words(reading: &Reading<'_>) -> Vec<String> {
    const GRAMMAR: Tags = Tags::of(&[Tags::ACTION, Tags::ARTICLE, Tags::PREPOSITION, Tags::JOIN, Tags::POINTER]);
    let own = &reading.own;
    let spelt = |token: &Token| letters(own.between(*token, *token)).collect::<String>();
    let in_view = own.tokens.iter().take(EXCERPT_BYTES / WORD_BYTES.start());
    let mut seen = BTreeSet::new();
    let mut words: Vec<_> = in_view
        // A character of a script without spaces is too little to go by.
        .filter(|token| !token.is(GRAMMAR | Tags::NUMBER) && own.between(**token, **token).chars().nth(1).is_some())
        .map(spelt)
        .filter(|word| !COMMON_WORDS.contains(word.as_str()))
        .map(singular)
        .filter(|word| WORD_BYTES.contains(&word.len()) && !COMMON_WORDS.contains(word.as_str()))
        .filter(|word| seen.insert(word.clone()))
        .collect();
    if words.is_empty() && !own.tokens.is_empty() {
        let whole = reading.excerpt(EXCERPT_BYTES).to_lowercase();
        words.push(text::head(whole.trim(), 2 * WORD_BYTES.end()).to_owned());
    }
    words
}

fn singular(mut word: String) -> String {
    if word.ends_with('s') && !["ss", "us", "is", "ies"].iter().any(|ending| word.ends_with(ending)) {
        word.pop();
    }
    word
}

/// What looks like a file's name or path in a prompt.
pub(super) fn named_files(reading: &Reading<'_>) -> Vec<String> {
    let excerpt = reading.excerpt(EXCERPT_BYTES).replace('\\', "/");
    let names = excerpt.split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c));
    let names = names.map(|name| name.trim_start_matches("./").trim_end_matches('.'));
    names.filter(|name| name.contains(['.', '/'])).map(str::to_owned).collect()
}

/// Whether one path is the other, or its end.
pub(super) fn is_same_file(one: &str, other: &str) -> bool {
    one.rsplit('/').zip(other.rsplit('/')).all(|(one, other)| one.eq_ignore_ascii_case(other))
}
