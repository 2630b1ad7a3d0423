//! Collects the risky phrases of one sentence after another.

use std::ops::Range;

use super::clauses::clauses;
use super::patterns::{self, Around, Cues, Hit};
use crate::assess::Rules;
use crate::read::prose::{Prose, Sentence};
use crate::read::tokens::Token;
use crate::{Category, Risk};

/// How many findings of one area and level are kept.
const MAX_ALIKE: usize = 3;

/// Words that make a prompt risky.
#[derive(Debug)]
pub(super) struct Finding<'a> {
    /// `None` for the user's own words.
    pub(super) category: Option<Category>,
    pub(super) risk: Risk,
    pub(super) words: &'a str,
    /// Whether the words stand where an ask would.
    pub(super) is_prominent: bool,
}

pub(super) struct Scanner<'a> {
    rules: &'a Rules,
    hits: Vec<Hit>,
    /// The cues of the sentence before.
    before: Cues,
    pub(super) findings: Vec<Finding<'a>>,
    pub(super) is_near: bool,
    /// Whether the sentence being scanned stands where an ask would.
    pub(super) is_prominent: bool,
    /// The most that one word of the sentence being scanned can mean by itself.
    pub(super) topics: Risk,
    /// Whether the text is so short that all of its words are about one ask.
    pub(super) is_brief: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(rules: &'a Rules, is_brief: bool) -> Self {
        Self {
            rules,
            hits: Vec::new(),
            before: Cues::default(),
            findings: Vec::new(),
            is_near: false,
            is_prominent: false,
            topics: Risk::Critical,
            is_brief,
        }
    }

    /// Adds what a sentence holds, at no more than `limit`.
    pub(super) fn scan(&mut self, prose: &Prose<'a>, sentence: Sentence<'_>, limit: Risk) {
        let (tokens, before) = (sentence.tokens, std::mem::take(&mut self.before));
        if limit == Risk::None {
            return;
        }
        let mut keep = |category, risk: Risk, at: Range<usize>| {
            let words = prose.between(tokens[at.start], tokens[at.end - 1]);
            add(
                &mut self.findings,
                Finding { category, risk: risk.min(limit), words, is_prominent: self.is_prominent },
            );
        };
        if self.rules.has_words() {
            own_words(self.rules, tokens, |risk, at| keep(None, risk, at));
        }
        self.hits.clear();
        patterns::find_hits(tokens, &mut self.hits);
        let doubts = Cues::of(&self.hits).doubts;
        self.hits.retain(|hit| hit.counts(self.is_brief));
        if !self.hits.is_empty() {
            let around = Around { before, doubts, topics: self.topics, is_brief: self.is_brief };
            keep_asked(tokens, &mut self.hits);
            patterns::matches(tokens, &self.hits, around, |category, risk, at| keep(Some(category), risk, at));
            self.before = Cues::of(&self.hits);
            self.is_near |= self.before.is_near;
        }
    }
}

/// Drops the hits that ask for nothing, and gives the rest their scope.
fn keep_asked(tokens: &[Token], hits: &mut Vec<Hit>) {
    let mut clauses = clauses(tokens).peekable();
    hits.retain_mut(|hit| {
        while clauses.next_if(|clause| clause.at.end <= hit.at.start).is_some() {}
        let scope = clauses.peek().and_then(|clause| clause.scope(tokens, &hit.at));
        scope.map(|scope| hit.scope = scope).is_some()
    });
}

/// The user chose these words, so they count in full under any verb but one that only looks.
fn own_words(rules: &Rules, tokens: &[Token], mut found: impl FnMut(Risk, Range<usize>)) {
    for clause in clauses(tokens) {
        for start in clause.at.clone() {
            let Some((risk, length)) = rules.phrase_at(&tokens[start..]) else { continue };
            let at = start..start + length;
            if clause.scope(tokens, &at).is_some_and(|scope| scope.topic_limit > Risk::None) {
                found(risk, at);
            }
        }
    }
}

fn add<'a>(findings: &mut Vec<Finding<'a>>, new: Finding<'a>) {
    let mut alike = 0;
    for old in findings.iter_mut().filter(|old| old.category == new.category && old.risk == new.risk) {
        if old.words.eq_ignore_ascii_case(new.words) {
            old.is_prominent |= new.is_prominent;
            return;
        }
        alike += 1;
    }
    if new.risk > Risk::None && alike < MAX_ALIKE {
        findings.push(new);
    }
}
