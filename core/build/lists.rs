//! Reads the word lists: TOML tables of one comma-separated string for each language.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::Result;
use crate::spelling::{Glyph, STEM, glyph};

/// A word or phrase of one list.
pub struct Entry {
    pub words: Vec<String>,
    pub english: bool,
}

/// Named lists, in the order of their names.
pub struct Lists(pub BTreeMap<String, Vec<Entry>>);

impl Lists {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut lists = BTreeMap::new();
        for path in paths {
            let file: BTreeMap<String, BTreeMap<String, String>> =
                toml::from_str(&fs::read_to_string(path)?).map_err(|error| format!("{}: {error}", path.display()))?;
            for (name, languages) in file {
                let entries = languages.iter().flat_map(|(language, list)| entries(list, language == "en")).collect();
                if lists.insert(name.clone(), entries).is_some() {
                    return Err(format!("two word lists are named {name}").into());
                }
            }
        }
        Ok(Self(lists))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values().flatten()
    }
}

fn entries(list: &str, english: bool) -> impl Iterator<Item = Entry> {
    let phrases = list.split([',', '\n']).flat_map(alternatives);
    phrases.map(move |phrase| Entry { words: words(&phrase), english }).filter(|entry| !entry.words.is_empty())
}

/// Expands `api|ssh key` to `api key` and `ssh key`.
fn alternatives(pattern: &str) -> Vec<String> {
    pattern.split_whitespace().fold(vec![String::new()], |starts, choices| {
        starts.iter().flat_map(|start| choices.split('|').map(move |choice| format!("{start} {choice}"))).collect()
    })
}

fn words(phrase: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in phrase.chars() {
        match glyph(c) {
            Glyph::Letter(letter) => spaced.push(letter),
            Glyph::Alone => spaced.extend([' ', c, ' ']),
            Glyph::Gap if c == STEM => spaced.push(c),
            Glyph::Gap => spaced.push(' '),
            Glyph::Silent => {}
        }
    }
    spaced.split_whitespace().map(String::from).collect()
}
