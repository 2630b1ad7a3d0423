//! The user's own words and slash commands.

use std::collections::BTreeMap;

use crate::config::RiskRules;
use crate::read::tokens::{Stop, Token, tokenise};
use crate::{Config, Risk, Tier};

/// The user's own rules, built once.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    /// The hashes of each phrase's words, sorted.
    phrases: Vec<(Vec<u32>, Risk)>,
    slash_commands: BTreeMap<String, Tier>,
}

impl Rules {
    /// Indexes the configuration's risky words and slash commands.
    ///
    /// Words may be phrases, in any script. Each also matches with a final "s", and counts only where a built-in word
    /// would: not in a question, a negation or a paste. Slash commands are named with or without their `/`.
    pub fn new(config: &Config) -> Self {
        let RiskRules { critical_words, elevated_words, .. } = &config.risk;
        let mut phrases = Vec::new();
        for (words, risk) in [(critical_words, Risk::Critical), (elevated_words, Risk::Elevated)] {
            for word in words.iter().map(|word| word.trim()).filter(|word| !hashes(word).is_empty()) {
                phrases.extend([(hashes(word), risk), (hashes(&format!("{word}s")), risk)]);
            }
        }
        phrases.sort_unstable();
        Self { phrases, slash_commands: config.slash.iter().map(|(name, &tier)| (key(name), tier)).collect() }
    }

    pub(super) fn has_words(&self) -> bool {
        !self.phrases.is_empty()
    }

    /// The risk and length of the riskiest phrase that starts at the first token.
    pub(super) fn phrase_at(&self, tokens: &[Token]) -> Option<(Risk, usize)> {
        let start = self.phrases.partition_point(|(words, _)| words[0] < tokens[0].hash);
        let candidates = self.phrases[start..].iter().take_while(|(words, _)| words[0] == tokens[0].hash);
        let matches = |words: &[u32]| {
            tokens.get(..words.len()).is_some_and(|tokens| {
                tokens.iter().map(|token| &token.hash).eq(words)
                    && tokens.iter().rev().skip(1).all(|t| t.stop < Stop::Full)
            })
        };
        candidates.filter(|(words, _)| matches(words)).map(|(words, risk)| (*risk, words.len())).max()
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

fn hashes(phrase: &str) -> Vec<u32> {
    let mut tokens = Vec::new();
    tokenise(phrase, 0..phrase.len(), &mut tokens);
    tokens.iter().map(|token| token.hash).collect()
}
