//! The user's own words and slash commands, and where a sentence has them.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::base::{Risk, Tier};
use crate::config::{Config, WordRule};
use crate::pipeline::read::prose::Prose;
use crate::pipeline::read::spelling::letters;
use crate::pipeline::read::tokens::Token;

/// The user's own rules, built once.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    /// Every spelling of every phrase, with one space between its words. Sorted.
    phrases: Vec<(String, Meaning)>,
    pub(super) area_names: Vec<String>,
    pub(super) rule_list: Vec<WordRule>,
    slash_commands: BTreeMap<String, Tier>,
}

/// What the configuration says of a phrase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    /// It is risky. `area` is an index into `area_names`.
    Risky { risk: Risk, area: Option<usize> },
    /// It has no built-in risk.
    Ignored,
    /// It sets off the rule at this index of `rule_list`.
    Rule(usize),
}

/// One of the user's phrases in a sentence.
pub(super) struct OwnPhrase {
    pub(super) meaning: Meaning,
    /// Its place among the sentence's tokens.
    pub(super) at: Range<usize>,
}

/// A word in lower case, and the index of the token that it is, or is a part of.
type Word = (String, usize);

impl Rules {
    /// Indexes the configuration's words, risk areas, rules and slash commands.
    ///
    /// Words may be phrases, in any script. Each also matches in the plural and inside a name such as `LedgerService`.
    /// A risky one counts only where a built-in word would: not in a question, a negation or a paste. Slash commands
    /// are named with or without their `/`.
    pub fn new(config: &Config) -> Self {
        let mut phrases = Vec::new();
        let mut add = |list: &[String], meaning| {
            phrases.extend(list.iter().flat_map(|phrase| spellings(phrase)).map(|spelling| (spelling, meaning)));
        };
        add(&config.risk.critical_words, Meaning::Risky { risk: Risk::Critical, area: None });
        add(&config.risk.elevated_words, Meaning::Risky { risk: Risk::Elevated, area: None });
        add(&config.risk.ignore_words, Meaning::Ignored);
        for (index, area) in config.risk.areas.values().enumerate() {
            add(&area.words, Meaning::Risky { risk: area.level, area: Some(index) });
        }
        for (index, rule) in config.rules.iter().enumerate() {
            add(&rule.words, Meaning::Rule(index));
        }
        phrases.sort_unstable();
        phrases.dedup();
        Self {
            phrases,
            area_names: config.risk.areas.keys().cloned().collect(),
            rule_list: config.rules.clone(),
            slash_commands: config.slash.iter().map(|(name, &tier)| (key(name), tier)).collect(),
        }
    }

    pub(super) fn has_words(&self) -> bool {
        !self.phrases.is_empty()
    }

    /// The user's phrases in one sentence. Some may be listed twice.
    pub(super) fn find(&self, prose: &Prose<'_>, sentence: &[Token]) -> Vec<OwnPhrase> {
        let mut found = Vec::new();
        let parts = name_parts(prose, sentence);
        if parts.len() > sentence.len() {
            self.find_among(&parts, &mut found);
            // A part of a name is enough to raise a risk, and too little to lift one.
            found.retain(|phrase| phrase.meaning != Meaning::Ignored);
        }
        self.find_among(&whole_words(prose, sentence), &mut found);
        found
    }

    fn find_among(&self, words: &[Word], found: &mut Vec<OwnPhrase>) {
        let mut text = String::new();
        for (start, (_, first)) in words.iter().enumerate() {
            text.clear();
            for (word, last) in &words[start..] {
                text.push_str(word);
                let from_here = &self.phrases[self.phrases.partition_point(|(phrase, _)| *phrase < text)..];
                if !from_here.first().is_some_and(|(phrase, _)| phrase.starts_with(&text)) {
                    break;
                }
                let equal = from_here.iter().take_while(|(phrase, _)| *phrase == text);
                found.extend(equal.map(|&(_, meaning)| OwnPhrase { meaning, at: *first..last + 1 }));
                text.push(' ');
            }
        }
    }

    /// A plugin's command, `plugin:name`, also goes by its bare name.
    pub(super) fn slash_command(&self, name: &str) -> Option<Tier> {
        let name = key(name);
        self.slash_commands.get(&name).or_else(|| self.slash_commands.get(name.rsplit(':').next()?)).copied()
    }
}

fn key(name: &str) -> String {
    name.trim().trim_start_matches('/').to_lowercase()
}

/// A phrase with its names whole and in parts, each in the singular and the plural.
fn spellings(phrase: &str) -> Vec<String> {
    let prose = Prose::new(phrase, std::iter::once(0..phrase.len()));
    let mut all = Vec::new();
    for words in [whole_words(&prose, &prose.tokens), name_parts(&prose, &prose.tokens)] {
        let written = words.into_iter().map(|(word, _)| word).collect::<Vec<_>>().join(" ");
        if written.trim().is_empty() {
            continue;
        }
        if let Some(stem) = written.strip_suffix('y') {
            all.push(format!("{stem}ies"));
        }
        // "Sandbox keys" covers one key. A single word in "s" may be no plural, as "news" is not.
        if let Some(stem) = written.strip_suffix('s')
            && stem.contains(' ')
        {
            all.push(stem.to_owned());
        }
        let takes_es = ["s", "x", "ch", "sh"].iter().any(|ending| written.ends_with(ending));
        all.extend([format!("{written}{}", if takes_es { "es" } else { "s" }), written]);
    }
    all
}

fn whole_words(prose: &Prose<'_>, tokens: &[Token]) -> Vec<Word> {
    tokens.iter().enumerate().map(|(at, &token)| (letters(prose.between(token, token)).collect(), at)).collect()
}

/// The words, with each name cut where its capitals and digits divide it: `HTTPLedger2` is "http", "ledger" and "2".
fn name_parts(prose: &Prose<'_>, tokens: &[Token]) -> Vec<Word> {
    let mut parts = Vec::with_capacity(tokens.len());
    for (at, &token) in tokens.iter().enumerate() {
        let name = prose.between(token, token);
        let mut start = 0;
        for (offset, c) in name.char_indices().skip(1) {
            let (before, after) = (&name[..offset], &name[offset + c.len_utf8()..]);
            let opens_word = before.ends_with(char::is_lowercase) || after.starts_with(char::is_lowercase);
            if c.is_uppercase() && opens_word || c.is_numeric() != before.ends_with(char::is_numeric) {
                parts.push((letters(&name[start..offset]).collect(), at));
                start = offset;
            }
        }
        parts.push((letters(&name[start..]).collect(), at));
    }
    parts
}
