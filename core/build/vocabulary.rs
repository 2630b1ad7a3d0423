//! Numbers every listed word, and adds its inflections and likely typos.

use std::collections::{BTreeMap, BTreeSet};

use crate::lists::Lists;
use crate::spelling::{MAX_STEM, MIN_STEM, STEM, STEM_START};
use crate::{Result, hash, table_source};

/// A slip in a shorter word too often spells another word.
const MIN_TYPO_LETTERS: usize = 7;

/// Every spelling that the lexicon knows.
pub struct Vocabulary {
    /// Word 0 is the unknown word.
    ids: BTreeMap<String, u16>,
    /// The plain form of each inflected word.
    bases: BTreeMap<String, String>,
    typos: BTreeMap<String, String>,
    articles: BTreeSet<String>,
    english: BTreeSet<String>,
}

impl Vocabulary {
    pub fn new(grammar: &Lists, tags: &Lists, risk_lists: &Lists) -> Result<Self> {
        let entries = || tags.entries().chain(risk_lists.entries());
        let mut words: BTreeSet<String> = entries().flat_map(|entry| entry.words.clone()).collect();
        let mut english: BTreeSet<_> = entries().filter(|e| e.english).flat_map(|e| e.words.clone()).collect();
        let fixed: BTreeSet<_> = grammar.entries().filter(|e| e.words.len() == 1).map(|e| &e.words[0]).collect();
        let stem_size = |word: &String| word.strip_suffix(STEM).map(|stem| stem.chars().count());
        if let Some(stem) = words.iter().find(|w| stem_size(w).is_some_and(|n| !(MIN_STEM..=MAX_STEM).contains(&n))) {
            return Err(format!("the stem {stem} must have {MIN_STEM} to {MAX_STEM} letters").into());
        }

        let mut bases = BTreeMap::new();
        for word in english.iter().filter(|word| !fixed.contains(word)) {
            if !bases.contains_key(word) {
                bases.extend(inflections(word).into_iter().filter(|f| !fixed.contains(f)).map(|f| (f, word.clone())));
            }
        }
        words.extend(bases.keys().cloned());
        english.extend(bases.keys().cloned());

        let risky =
            risk_lists.entries().filter(|entry| entry.english && entry.words.len() == 1).map(|entry| &entry.words[0]);
        let risky: BTreeSet<_> = risky.collect();
        let plurals = bases.iter().filter(|(form, base)| form.ends_with('s') && risky.contains(base));
        let risky = risky.iter().copied().chain(plurals.map(|(form, _)| form));
        let typos = risky.flat_map(|word| typos(word).into_iter().map(move |typo| (typo, word.clone())));
        let typos = typos.filter(|(typo, _)| !words.contains(typo)).collect();

        let articles = grammar.0["article"].iter().map(|entry| entry.words.concat()).collect();
        u16::try_from(words.len() + 1)?;
        Ok(Self { ids: words.into_iter().zip(1..).collect(), bases, typos, articles, english })
    }

    pub fn id(&self, word: &str) -> u16 {
        self.ids[word]
    }

    /// How many ids there are, the unknown word included.
    pub fn len(&self) -> usize {
        self.ids.len() + 1
    }

    /// The more general word that `word` also matches: any number, its plain form, or its longest listed stem.
    fn general(&self, word: &str) -> Option<u16> {
        if word != "0" && word.starts_with(|first: char| first.is_ascii_digit()) {
            return self.ids.get("0").copied();
        }
        if self.english.contains(word) {
            return self.bases.get(word).map(|base| self.id(base));
        }
        let ends = word.char_indices().map(|(start, c)| start + c.len_utf8()).rev();
        let mut stems = ends.map(|end| format!("{}{STEM}", &word[..end]));
        stems.find_map(|stem| self.ids.get(&stem).copied().filter(|_| stem != word))
    }

    pub fn source(&self) -> Result<String> {
        let exact = self.ids.iter().map(|(word, &id)| (hash(word), id));
        let stems = self.ids.keys().filter(|word| word.ends_with(STEM));
        let starts = stems.map(|stem| (hash(&stem.chars().take(MIN_STEM).chain([STEM_START]).collect::<String>()), 0));
        let exact = exact.chain(starts);
        let spellings: Vec<_> =
            exact.chain(self.typos.iter().map(|(typo, word)| (hash(typo), self.id(word)))).collect();
        let info = |word: &str| {
            format!(
                "WordInfo {{ general: {}, is_inflected: {}, is_article: {}, is_english: {} }},\n",
                self.general(word).unwrap_or(0),
                self.bases.contains_key(word),
                self.articles.contains(word),
                self.english.contains(word)
            )
        };
        // The empty word stands for the unknown one.
        let infos: String = [""].into_iter().chain(self.ids.keys().map(String::as_str)).map(info).collect();
        let number = self.ids.get("0").ok_or("no list has the word 0, which stands for every number")?;
        Ok(format!(
            "pub(super) static SPELLINGS: Table<'_> = {};\n\
             pub(super) static WORDS: &[WordInfo] = &[{infos}];\npub(super) const NUMBER: u16 = {number};\n",
            table_source(&spellings)
        ))
    }
}

/// The regular -s, -ed and -ing forms of an English word.
fn inflections(word: &str) -> Vec<String> {
    let vowel = |letter: u8| b"aeiou".contains(&letter);
    let &[.., third, second, last] = word.as_bytes() else { return Vec::new() };
    if !word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return Vec::new();
    }
    let cut = &word[..word.len() - 1];
    let plural = if matches!(last, b's' | b'x' | b'h') { format!("{word}es") } else { format!("{word}s") };
    let doubled = format!("{word}{}", char::from(last));
    let short = !vowel(third) && vowel(second) && !vowel(last) && !b"wxy".contains(&last);
    let roots = match last {
        b'y' if !vowel(second) => return vec![format!("{cut}ies"), format!("{cut}ied"), format!("{word}ing")],
        b'e' => vec![cut],
        _ if short && word.bytes().filter(|&letter| vowel(letter)).count() == 1 => vec![doubled.as_str()],
        _ if short => vec![word, doubled.as_str()],
        _ => vec![word],
    };
    let endings = roots.into_iter().flat_map(|root| [format!("{root}ed"), format!("{root}ing")]);
    endings.chain([plural]).chain((last == b'h').then(|| format!("{word}s"))).collect()
}

/// The word with one inner letter dropped, or swapped with the next.
fn typos(word: &str) -> Vec<String> {
    if word.len() < MIN_TYPO_LETTERS || !word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return Vec::new();
    }
    let slips = (1..word.len() - 1).flat_map(|at| {
        let (before, letter, next, after) = (&word[..at], &word[at..=at], &word[at + 1..at + 2], &word[at + 2..]);
        [format!("{before}{next}{after}"), format!("{before}{next}{letter}{after}")]
    });
    slips.collect()
}
