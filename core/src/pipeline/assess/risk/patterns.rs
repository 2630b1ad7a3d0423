//! The rules of `data/words/risk-rules.toml`, and how they match a sentence.

use std::ops::Range;

use super::clauses::{Scope, suspected_if};
use crate::base::{Category, Risk};
use crate::pipeline::read::bit_set::BitSet;
use crate::pipeline::read::phrases::{PhraseMatch, Phrases};
use crate::pipeline::read::table::Table;
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::Token;

#[expect(clippy::unreadable_literal, reason = "generated")]
mod compiled {
    use super::{BitSet, Category, Pattern, Phrases, Risk, RuleSet, RuleSides, Shape, Table};
    include!(concat!(env!("OUT_DIR"), "/risk.rs"));
}

/// How many words may stand between an action and its object. Other languages get twice as many, in either order.
const REACH: usize = 6;
/// How many words may stand between two that count together.
const PAIR_REACH: usize = 20;
/// How many words of one topic count in a sentence.
const MAX_TOPIC_HITS: usize = 3;

/// A set of rules, by their place in `compiled::PATTERNS`.
pub(super) type RuleSet = BitSet<{ compiled::BLOCKS }>;

/// The rules whose first and second side some words meet.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct RuleSides {
    first: RuleSet,
    second: RuleSet,
    /// The rules that these words make doubtful.
    pub(super) doubts: RuleSet,
    /// Whether the words are near a risky area, whatever the rules say.
    pub(super) is_near: bool,
    /// Whether they put the conversation among data frames, or take it out again.
    pub(super) in_setting: Option<bool>,
}

impl RuleSides {
    pub(super) fn of(hits: &[Hit]) -> Self {
        hits.iter().fold(Self::default(), |all, hit| Self {
            first: all.first | hit.sides.first,
            second: all.second | hit.sides.second,
            doubts: all.doubts | hit.sides.doubts,
            is_near: all.is_near || hit.sides.is_near,
            in_setting: None,
        })
    }
}

/// How strongly some words say that work is risky, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// They meet an `elevated` rule.
    Near,
    /// They meet a `critical` rule, but the grammar around them leaves a doubt.
    Suspected,
    Plain,
}

impl Strength {
    /// What is left of a rule's risk under a limit.
    pub(super) fn of(rule: Risk, limit: Risk) -> Option<Self> {
        match (rule, rule.min(limit)) {
            (_, Risk::None) => None,
            (_, Risk::Critical) => Some(Self::Plain),
            (Risk::Critical, _) => Some(Self::Suspected),
            _ => Some(Self::Near),
        }
    }
}

/// A word of some rules' `unless` lists.
#[derive(Debug, Clone, Copy)]
pub(super) struct Doubt {
    pub(super) rules: RuleSet,
    /// The first token of the sentence that it bears on.
    pub(super) from: usize,
}

impl Doubt {
    /// What data frames put in doubt, wherever in the sentence it stands.
    pub(super) const OF_SETTING: Self = Self { rules: compiled::DOUBTED_IN_SETTING, from: 0 };
}

/// What bears on a sentence besides the phrases that it asks about.
#[derive(Debug, Clone, Copy)]
pub(super) struct Around<'a> {
    /// The sides that the sentence before meets.
    pub(super) before: RuleSides,
    pub(super) doubts: &'a [Doubt],
    /// Whether the sentence only tells how things are, so that one word by itself is no plain risk.
    pub(super) is_remark: bool,
    /// Whether the prompt is so short that all of its words are about one ask.
    pub(super) is_brief: bool,
}

#[derive(Debug)]
struct Pattern {
    category: Category,
    risk: Risk,
    shape: Shape,
}

#[derive(Debug)]
enum Shape {
    /// One word is enough.
    Topic,
    /// An action, and soon after it its object.
    Act,
    /// Two words in a sentence, or in two neighbouring ones.
    Both,
}

/// A listed phrase in a sentence.
#[derive(Debug, Clone)]
pub(super) struct Hit {
    pub(super) sides: &'static RuleSides,
    /// Its place among the sentence's tokens.
    pub(super) at: Range<usize>,
    pub(super) scope: Scope,
}

impl Hit {
    /// Whether any rule in force has a use for it.
    pub(super) fn counts(&self, is_brief: bool) -> bool {
        self.sides.is_near || !in_force(self.sides.first | self.sides.second, is_brief).is_empty()
    }
}

/// The words of the hinted rules are so common that they count only in a brief prompt.
fn in_force(rules: RuleSet, is_brief: bool) -> RuleSet {
    if is_brief { rules } else { rules & compiled::UNHINTED }
}

/// The longest listed phrases of a sentence. A longer phrase hides its words, which is how look-alikes are set aside.
pub(super) fn find_hits(tokens: &[Token], hits: &mut Vec<Hit>) {
    hits.reserve(tokens.len() / 2);
    let mut at = 0;
    while at < tokens.len() {
        let PhraseMatch { value, length } = compiled::PHRASES.longest(&tokens[at..]);
        if value != 0 {
            hits.push(Hit {
                sides: &compiled::RULE_SIDES[usize::from(value)],
                at: at..at + length,
                scope: Scope::default(),
            });
        }
        at += length.max(1);
    }
}

/// The rules that have both of their sides here, or one here and one in the sentence before.
fn candidates(here: RuleSides, before: RuleSides) -> RuleSet {
    here.first & (here.second | before.second) | here.second & before.first
}

/// Whether the hits could meet a rule, or be near a risk, if the grammar left them all.
pub(super) fn may_match(hits: &[Hit], before: RuleSides) -> bool {
    let here = RuleSides::of(hits);
    here.is_near || !candidates(here, before).is_empty()
}

/// Calls `found` with the category and strength of each rule that matches, and the tokens that matched.
pub(super) fn matches(
    tokens: &[Token],
    hits: &[Hit],
    around: Around<'_>,
    mut found: impl FnMut(Category, Strength, Range<usize>),
) {
    for rule in in_force(candidates(RuleSides::of(hits), around.before), around.is_brief).members() {
        let Pattern { category, risk, shape } = &compiled::PATTERNS[rule];
        let mut report = |(limit, at): (Risk, Range<usize>)| {
            let is_doubted = around.doubts.iter().any(|doubt| doubt.rules.contains(rule) && doubt.from < at.end);
            if let Some(strength) = Strength::of(*risk, limit.min(suspected_if(is_doubted))) {
                found(*category, strength, at);
            }
        };
        let matcher = Matcher { tokens, hits, around: &around, rule };
        match shape {
            Shape::Topic => matcher.firsts().take(MAX_TOPIC_HITS).map(|hit| matcher.topic(hit)).for_each(report),
            Shape::Act => matcher.act().into_iter().for_each(&mut report),
            Shape::Both => matcher.both().into_iter().for_each(&mut report),
        }
    }
}

/// Tries one rule on one sentence. A match is the most that its grammar lets it mean, and its tokens.
struct Matcher<'a> {
    tokens: &'a [Token],
    hits: &'a [Hit],
    around: &'a Around<'a>,
    rule: usize,
}

impl Matcher<'_> {
    fn firsts(&self) -> impl Iterator<Item = &Hit> {
        self.hits.iter().filter(|hit| hit.sides.first.contains(self.rule))
    }

    fn seconds(&self) -> impl Iterator<Item = &Hit> {
        self.hits.iter().filter(|hit| hit.sides.second.contains(self.rule))
    }

    fn pair(&self, fit: fn(&[Token], &Hit, &Hit) -> bool) -> Option<(&Hit, &Hit)> {
        self.firsts().find_map(|one| Some((one, self.seconds().find(|other| fit(self.tokens, one, other))?)))
    }

    fn topic(&self, hit: &Hit) -> (Risk, Range<usize>) {
        (hit.scope.topic_limit.min(suspected_if(self.around.is_remark || hit.scope.is_location)), hit.at.clone())
    }

    fn act(&self) -> Option<(Risk, Range<usize>)> {
        if let Some((action, object)) = self.pair(governs) {
            return Some((object.scope.object_limit.min(suspected_if(object.scope.is_location)), span(action, object)));
        }
        if !self.around.before.second.contains(self.rule) {
            return None;
        }
        let action = self.firsts().find(|action| has_pronoun_object(self.tokens, action))?;
        Some((action.scope.topic_limit, action.at.start..action.at.end + 1))
    }

    fn both(&self) -> Option<(Risk, Range<usize>)> {
        let (one, other) = self.pair(are_close).or_else(|| self.partner_of_last_sentence().map(|hit| (hit, hit)))?;
        let is_label = one.scope.object_limit.min(other.scope.object_limit) < Risk::Critical;
        let is_location = one.scope.is_location && other.scope.is_location;
        let is_far = !self.around.is_brief && one.at == other.at;
        let limit = one.scope.topic_limit.max(other.scope.topic_limit);
        Some((limit.min(suspected_if(is_label || is_location || is_far)), span(one, other)))
    }

    /// A hit whose other side is in the sentence before.
    fn partner_of_last_sentence(&self) -> Option<&Hit> {
        let before = &self.around.before;
        if before.second.contains(self.rule)
            && let Some(hit) = self.firsts().next()
        {
            Some(hit)
        } else if before.first.contains(self.rule) {
            self.seconds().next()
        } else {
            None
        }
    }
}

/// Whether an action's object is an "it" or a "them".
fn has_pronoun_object(tokens: &[Token], action: &Hit) -> bool {
    tokens.get(action.at.end).is_some_and(|next| next.is(Tags::POINTER))
}

/// Whether two hits are different words, near enough to be about one thing.
fn are_close(tokens: &[Token], one: &Hit, other: &Hit) -> bool {
    let word = |hit: &Hit| (tokens[hit.at.start].hash, hit.at.len());
    word(one) != word(other) && one.at.start.abs_diff(other.at.start) <= PAIR_REACH
}

fn governs(tokens: &[Token], action: &Hit, object: &Hit) -> bool {
    let is_non_english = tokens[action.at.start].word.is_non_english() || tokens[object.at.start].word.is_non_english();
    let gap = object.at.start.checked_sub(action.at.end);
    if is_non_english {
        return gap.or(action.at.start.checked_sub(object.at.end)).is_some_and(|gap| gap <= 2 * REACH);
    }
    if object.at.end <= action.at.start && has_pronoun_object(tokens, action) {
        return object.scope.clause < action.scope.clause && action.at.start - object.at.end <= PAIR_REACH;
    }
    // "The keys need rotating" and "should be rotated" put the object first.
    let is_passive = action.scope.is_wanted && tokens[action.at.start].word.is_inflected();
    let gap = if is_passive { gap.or(action.at.start.checked_sub(object.at.end)) } else { gap };
    action.scope.clause == object.scope.clause && !action.scope.is_noun && gap.is_some_and(|gap| gap <= REACH)
}

fn span(one: &Hit, other: &Hit) -> Range<usize> {
    one.at.start.min(other.at.start)..one.at.end.max(other.at.end)
}
