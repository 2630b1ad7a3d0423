//! Collects the risky phrases of one sentence after another.

use std::collections::BTreeMap;
use std::ops::Range;

use super::clauses::{clauses, is_negated};
use super::patterns::{self, Around, Doubt, Hit, RuleSides, Strength};
use crate::base::{Category, Risk};
use crate::pipeline::assess::rules::{Meaning, OwnPhrase, Rules};
use crate::pipeline::floor;
use crate::pipeline::read::prose::{Prose, Sentence};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::Token;

/// In a longer prompt, one risky phrase by itself need not be what the order is about.
const MAX_ONE_ASK_WORDS: usize = 12;

/// How many phrases of one area and strength are kept.
const MAX_ALIKE: usize = 3;

/// Words that make a prompt risky.
#[derive(Debug)]
pub(super) struct RiskyWords<'a> {
    /// `None` for the user's own words.
    pub(super) category: Option<Category>,
    pub(super) strength: Strength,
    pub(super) words: &'a str,
    /// Whether the words stand where an ask would.
    pub(super) is_prominent: bool,
    /// Whether they stand in an order, and not in a statement that only implies one.
    pub(super) is_ordered: bool,
}

impl RiskyWords<'_> {
    /// Takes built-in words one strength down, and returns whether any is left.
    pub(super) fn weaken(&mut self) -> bool {
        if self.category.is_none() {
            return true;
        }
        std::mem::replace(&mut self.strength, Strength::Suspected) == Strength::Plain
    }
}

/// How much a sentence counts, by its mood and its place in the text.
#[derive(Debug, Clone, Copy)]
pub(super) struct Weight {
    /// The most that its words can mean.
    pub(super) limit: Risk,
    /// Whether it stands where an ask would.
    pub(super) is_prominent: bool,
    pub(super) is_order: bool,
    /// Whether it is a fault that the prompt says to fix, which needs no verb of its own.
    pub(super) implies_verb: bool,
    /// Whether it only tells how things are.
    pub(super) is_remark: bool,
    /// Whether no sentence follows that could complete a rule with it.
    pub(super) is_last: bool,
}

impl Weight {
    pub(super) const fn up_to(limit: Risk) -> Self {
        Self { limit, is_prominent: true, is_order: true, implies_verb: false, is_remark: false, is_last: false }
    }
}

/// How outright some matched words say their risk.
#[derive(Clone, Copy, Default)]
struct Grammar {
    /// Whether two listed phrases say it together. "API key" is two words, and still only names a thing.
    is_pair: bool,
    has_verb: bool,
}

impl Grammar {
    fn of(tokens: &[Token], hits: &[Hit], at: &Range<usize>) -> Self {
        let is_governed = |hit: &Hit| at.contains(&hit.at.start) && hit.scope.has_verb;
        Self {
            is_pair: hits.iter().all(|hit| hit.at != *at),
            has_verb: tokens[at.start].is_order(Tags::ACTION) || hits.iter().any(is_governed),
        }
    }
}

pub(super) struct Scanner<'a> {
    rules: &'a Rules,
    /// Buffers for the sentence being scanned.
    hits: Vec<Hit>,
    doubts: Vec<Doubt>,
    /// The sides that the sentence before meets.
    before: RuleSides,
    pub(super) found: Vec<RiskyWords<'a>>,
    /// The first words found of each of the user's areas, by its index.
    pub(super) areas: BTreeMap<usize, &'a str>,
    /// The first ignored words.
    pub(super) ignored: Option<&'a str>,
    /// The areas of the risks that ignored words have cleared.
    pub(super) cleared: Vec<Category>,
    pub(super) is_near: bool,
    /// Whether the text is so short that all of its words are about one ask.
    pub(super) is_brief: bool,
    /// Whether the conversation is about data frames, as of the latest sentence.
    pub(super) is_among_frames: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(rules: &'a Rules, is_brief: bool) -> Self {
        let (hits, doubts, found) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            rules,
            hits,
            doubts,
            before: RuleSides::default(),
            found,
            areas: BTreeMap::new(),
            ignored: None,
            cleared: Vec::new(),
            is_near: false,
            is_brief,
            is_among_frames: false,
        }
    }

    /// Adds what a sentence holds.
    pub(super) fn scan(&mut self, prose: &Prose<'a>, sentence: Sentence<'_>, weight: Weight) {
        let before = std::mem::take(&mut self.before);
        if weight.limit == Risk::None {
            return;
        }
        let tokens = sentence.tokens;
        let strongest = if weight.limit == Risk::Critical { Strength::Plain } else { Strength::Suspected };
        let mut keep = |category, strength: Strength, at: Range<usize>, grammar: Grammar| {
            let words = prose.between(tokens[at.start], tokens[at.end - 1]);
            let strength = strength.min(strongest);
            let is_asked = weight.implies_verb || weight.is_order && grammar.has_verb;
            let is_ordered = is_asked && (grammar.is_pair || prose.tokens.len() <= MAX_ONE_ASK_WORDS);
            add(
                &mut self.found,
                RiskyWords { category, strength, words, is_prominent: weight.is_prominent, is_ordered },
            );
        };
        let mut ignored = Vec::new();
        if self.rules.has_words() {
            for OwnPhrase { meaning, at } in self.rules.find(prose, tokens) {
                let words = prose.between(tokens[at.start], tokens[at.end - 1]);
                match meaning {
                    Meaning::Risky { risk, area } if asks_for(tokens, &at) => {
                        let strength = if risk == Risk::Critical { Strength::Plain } else { Strength::Near };
                        keep(None, strength, at, Grammar::default());
                        if let Some(area) = area {
                            self.areas.entry(area).or_insert(words);
                        }
                    }
                    // "To production, not to the demo" is no less risky for naming the demo.
                    Meaning::Ignored if !is_negated(tokens, &at) => {
                        self.ignored.get_or_insert(words);
                        ignored.push(at);
                    }
                    _ => {}
                }
            }
        }
        self.hits.clear();
        patterns::find_hits(tokens, &mut self.hits);
        let in_setting = self.hits.iter().filter_map(|hit| hit.sides.in_setting).min();
        self.is_among_frames = in_setting.unwrap_or(self.is_among_frames);
        // Most sentences have no use for the grammar, which is the costly part.
        let matters = if weight.is_last {
            patterns::may_match(&self.hits, before)
        } else {
            self.hits.iter().any(|hit| hit.counts(self.is_brief))
        };
        if !matters {
            return;
        }
        self.doubts.clear();
        self.doubts.extend(self.is_among_frames.then_some(Doubt::OF_SETTING));
        apply_grammar(tokens, self.is_brief, &mut self.hits, &mut self.doubts);
        let around = Around { before, doubts: &self.doubts, is_remark: weight.is_remark, is_brief: self.is_brief };
        if !ignored.is_empty() {
            patterns::matches(tokens, &self.hits, around, |category, _, _| {
                floor::merge(&mut self.cleared, &[category]);
            });
            self.hits.retain(|hit| !ignored.iter().any(|at| at.start <= hit.at.start && hit.at.end <= at.end));
        }
        patterns::matches(tokens, &self.hits, around, |category, strength, at| {
            if category == Category::Production && ignored.iter().any(|place| is_sent_to(tokens, &at, place)) {
                return;
            }
            let grammar = Grammar::of(tokens, &self.hits, &at);
            keep(Some(category), strength, at, grammar);
        });
        self.before = RuleSides::of(&self.hits);
        self.is_near |= self.before.is_near;
    }
}

/// Drops the hits that ask for nothing, gives the rest their scope, and collects the doubts that any of them raise.
fn apply_grammar(tokens: &[Token], is_brief: bool, hits: &mut Vec<Hit>, doubts: &mut Vec<Doubt>) {
    let mut clauses = clauses(tokens).peekable();
    hits.retain_mut(|hit| {
        while clauses.next_if(|clause| clause.at.end <= hit.at.start).is_some() {}
        let Some(clause) = clauses.peek() else { return false };
        if !hit.sides.doubts.is_empty() {
            // A harmless second order does not excuse the first: "force push, and drop the merged branches".
            let from = if clause.has_own_verb { clause.at.start } else { 0 };
            doubts.push(Doubt { rules: hit.sides.doubts, from });
        }
        if !hit.counts(is_brief) {
            return false;
        }
        let Some(scope) = clause.scope(tokens, &hit.at) else { return false };
        hit.scope = scope;
        true
    });
}

/// Whether the word at `verb` says what is done, and `place` where: "deploy it to the demo".
fn is_sent_to(tokens: &[Token], verb: &Range<usize>, place: &Range<usize>) -> bool {
    let between = tokens.get(verb.end..place.start).unwrap_or_default();
    let link = between.iter().rfind(|token| !token.is(Tags::ARTICLE));
    let is_one_clause =
        || clauses(tokens).any(|clause| clause.at.contains(&verb.start) && clause.at.contains(&place.start));
    verb.len() == 1
        && tokens[verb.start].is(Tags::ACTION)
        && link.is_some_and(|link| link.is(Tags::PREPOSITION))
        && is_one_clause()
}

/// The user chose these words, so they count in full under any verb but one that only looks.
fn asks_for(tokens: &[Token], at: &Range<usize>) -> bool {
    let clause = clauses(tokens).find(|clause| clause.at.contains(&at.start));
    clause.and_then(|clause| clause.scope(tokens, at)).is_some_and(|scope| scope.topic_limit > Risk::None)
}

fn add<'a>(found: &mut Vec<RiskyWords<'a>>, new: RiskyWords<'a>) {
    let mut alike = 0;
    for old in found.iter_mut().filter(|old| old.category == new.category && old.strength == new.strength) {
        if old.words.eq_ignore_ascii_case(new.words) {
            old.is_prominent |= new.is_prominent;
            old.is_ordered |= new.is_ordered;
            return;
        }
        alike += 1;
    }
    if alike < MAX_ALIKE {
        found.push(new);
    }
}
