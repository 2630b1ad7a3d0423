//! Turns prose into the terms that prompts and descriptions are compared by.

use rust_stemmers::{Algorithm, Stemmer};

use super::Map;
use super::words::{data_lines, words};
use crate::pipeline::read::bit_set::BitSet;

const STOP_WORDS: &str = include_str!("../../data/agents/stop-words.txt");
const COMMON_WORDS: &str = include_str!("../../data/agents/common-words.txt");
const TOPICS: &str = include_str!("../../data/agents/topics.txt");

/// Anything longer is a hash or a blob.
const MAX_WORD_BYTES: usize = 40;
const MAX_FILE_TYPE_BYTES: usize = 4;

/// A stem, numbered in the order in which the descriptions use it.
type Stem = usize;

/// A set of topics, by their place in `topics.txt`.
type Topics = BitSet<TOPIC_BLOCKS>;
const TOPIC_BLOCKS: usize = include!(concat!(env!("OUT_DIR"), "/topic_blocks.rs"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Term {
    Word(Stem),
    /// Two words side by side.
    Phrase(Stem, Stem),
    Topic(usize),
}

/// A word that carries meaning, where it stands in a text.
#[derive(Debug, Clone, Copy)]
pub(super) struct Keyword<'a> {
    pub text: &'a str,
    /// Whether any task might use the word, as it might a number or a letter.
    pub is_common: bool,
    /// Whether it is the ending of a file's name, which tells the language as surely as its name does.
    pub is_file_type: bool,
    stem: Option<Stem>,
    previous: Option<Stem>,
    topics: Topics,
}

impl Keyword<'_> {
    pub fn word(self) -> Option<Term> {
        self.stem.map(Term::Word)
    }

    pub fn phrase(self) -> Option<Term> {
        self.previous.zip(self.stem).map(|(first, second)| Term::Phrase(first, second))
    }

    pub fn topics(self) -> impl Iterator<Item = Term> {
        self.topics.members().map(Term::Topic)
    }

    pub fn terms(self) -> impl Iterator<Item = Term> {
        self.word().into_iter().chain(self.phrase()).chain(self.topics())
    }
}

/// What the word lists say of a word.
#[derive(Debug, Clone, Copy, Default)]
struct Listed {
    is_stop: bool,
    is_common: bool,
    starts_pair: bool,
    topics: Topics,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Vocabulary {
    listed: Map<&'static str, Listed>,
    pairs: Map<(&'static str, &'static str), Topics>,
    stems: Map<String, Stem>,
    /// The words of the descriptions, so that each is stemmed once.
    learned: Map<String, (Stem, Listed)>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let mut this = Self::default();
        this.listed.reserve(TOPICS.len() / 8);
        for word in data_lines(STOP_WORDS).flat_map(str::split_ascii_whitespace) {
            this.listed.entry(word).or_default().is_stop = true;
        }
        for word in data_lines(COMMON_WORDS).flat_map(str::split_ascii_whitespace) {
            this.listed.entry(word).or_default().is_common = true;
        }
        for (topic, entry) in topic_entries() {
            if let Some(pair) = entry.split_once(' ') {
                this.listed.entry(pair.0).or_default().starts_pair = true;
                *this.pairs.entry(pair).or_default() |= Topics::single(topic);
            } else {
                this.listed.entry(entry).or_default().topics |= Topics::single(topic);
            }
        }
        this
    }

    /// Numbers the stems of a lower-case text, and returns its keywords.
    pub fn learn<'a>(&mut self, text: &'a str) -> Vec<Keyword<'a>> {
        for word in words(text).map(|word| word.text).filter(|word| word.len() <= MAX_WORD_BYTES) {
            if !self.learned.contains_key(word) {
                let (stem, listed) = self.analyse(word);
                let next = self.stems.len();
                let stem = *self.stems.entry(stem.into_owned()).or_insert(next);
                self.learned.insert(word.to_owned(), (stem, listed));
            }
        }
        self.keywords(text)
    }

    /// The keywords of a lower-case text.
    pub fn keywords<'a>(&self, text: &'a str) -> Vec<Keyword<'a>> {
        let mut keywords: Vec<Keyword<'_>> = Vec::new();
        let (mut previous, mut pair_start) = (None, None);
        let mut last_word = "";
        for word in words(text).filter(|word| word.text.len() <= MAX_WORD_BYTES) {
            if word.opens_clause {
                previous = None;
                pair_start = None;
            }
            let (stem, listed) = self.look_up(word.text);
            let topics = listed.topics | pair_start.map_or(Topics::EMPTY, |first| self.pair_topics(first, word.text));
            let stem = if listed.is_stop { None } else { stem };
            if !listed.is_stop || !topics.is_empty() {
                let is_label = word.text.len() == 1 || word.text.bytes().all(|byte| byte.is_ascii_digit());
                let is_common = listed.is_common || is_label;
                let is_file_type = word.gap == "." && word.text.len() <= MAX_FILE_TYPE_BYTES && !topics.is_empty();
                if is_file_type && let Some(file_name) = keywords.last_mut().filter(|last| last.text == last_word) {
                    // A file may have any name.
                    file_name.is_common = true;
                }
                keywords.push(Keyword { text: word.text, is_common, is_file_type, stem, previous, topics });
            }
            previous = stem;
            last_word = word.text;
            pair_start = listed.starts_pair.then_some(word.text);
        }
        keywords
    }

    fn look_up(&self, word: &str) -> (Option<Stem>, Listed) {
        if let Some(&(stem, listed)) = self.learned.get(word) {
            return (Some(stem), listed);
        }
        let (stem, listed) = self.analyse(word);
        (self.stems.get(stem.as_ref()).copied(), listed)
    }

    /// The lists hold plain words, which spares stemming them all whenever an index is built.
    fn analyse<'a>(&self, word: &'a str) -> (std::borrow::Cow<'a, str>, Listed) {
        let exact = self.listed.get(word).copied().unwrap_or_default();
        if exact.is_stop {
            return (word.into(), exact);
        }
        let stem = Stemmer::create(Algorithm::English).stem(word);
        if !exact.topics.is_empty() {
            return (stem, exact);
        }
        let singular = word.strip_suffix("ies").map_or_else(|| singular(word).to_owned(), |root| format!("{root}y"));
        let base = self.listed.get(singular.as_str()).or_else(|| self.listed.get(stem.as_ref()));
        let base = base.copied().unwrap_or_default();
        (stem, Listed { topics: base.topics, is_common: base.is_common, ..exact })
    }

    fn pair_topics(&self, first: &str, second: &str) -> Topics {
        [second, singular(second)]
            .iter()
            .find_map(|&second| self.pairs.get(&(first, second)).copied())
            .unwrap_or_default()
    }
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

/// Every entry of the topic list, with the number of its topic.
fn topic_entries() -> impl Iterator<Item = (usize, &'static str)> {
    let mut topics = 0;
    data_lines(TOPICS).flat_map(move |line| {
        let named = line.split_once(':');
        topics += usize::from(named.is_some());
        let entries = named.map_or(line, |(_, entries)| entries).split(',').map(str::trim);
        entries.filter(|entry| !entry.is_empty()).map(move |entry| (topics - 1, entry))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_of_a_topic_can_be_found() {
        let vocabulary = Vocabulary::new();
        for (topic, entry) in topic_entries() {
            let found =
                vocabulary.keywords(entry).into_iter().flat_map(Keyword::topics).any(|t| t == Term::Topic(topic));
            assert!(found, "{entry}");
        }
    }
}
