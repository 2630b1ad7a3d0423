//! The rules of `data/words/risk-rules.toml`, and how they match a sentence.

use std::ops::Range;

use super::clauses::Scope;
use crate::read::lexicon::{Match, Phrases, Tags};
use crate::read::table::Table;
use crate::read::tokens::Token;
use crate::{Category, Risk};

#[expect(clippy::unreadable_literal, reason = "generated")]
mod compiled {
    use super::{Category, Cues, Pattern, Phrases, Risk, Shape, Table};
    include!(concat!(env!("OUT_DIR"), "/risk.rs"));
}

/// How many words may stand between an action and its object. Other languages get twice as many, in either order.
const REACH: usize = 6;
/// How many words may stand between two that count together.
const PAIR_REACH: usize = 20;

/// The rules whose first and second side some words meet, one bit a rule.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cues {
    first: u128,
    second: u128,
    /// The rules that these words make doubtful.
    pub(super) doubts: u128,
    /// Whether the words are near a risky area, whatever the rules say.
    pub(super) is_near: bool,
}

impl Cues {
    pub(super) fn of(hits: &[Hit]) -> Self {
        hits.iter().fold(Self::default(), |all, hit| Self {
            first: all.first | hit.cues.first,
            second: all.second | hit.cues.second,
            doubts: all.doubts | hit.cues.doubts,
            is_near: all.is_near || hit.cues.is_near,
        })
    }
}

/// What bears on a sentence besides the phrases that it asks about.
#[derive(Debug, Clone, Copy)]
pub(super) struct Around {
    /// The cues of the sentence before.
    pub(super) before: Cues,
    /// The rules that some word of the sentence makes doubtful.
    pub(super) doubts: u128,
    /// The most that one word can mean by itself.
    pub(super) topics: Risk,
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
    cues: &'static Cues,
    /// Its place among the sentence's tokens.
    pub(super) at: Range<usize>,
    pub(super) scope: Scope,
}

impl Hit {
    /// Whether any rule in force has a use for it.
    pub(super) fn counts(&self, is_brief: bool) -> bool {
        self.cues.is_near || (self.cues.first | self.cues.second) & in_force(is_brief) != 0
    }
}

/// The words of the hinted rules are so common that they count only in a brief prompt.
fn in_force(is_brief: bool) -> u128 {
    if is_brief { u128::MAX } else { !compiled::HINTS }
}

/// The longest listed phrases of a sentence. A longer phrase hides its words, which is how look-alikes are set aside.
pub(super) fn find_hits(tokens: &[Token], hits: &mut Vec<Hit>) {
    let mut at = 0;
    while at < tokens.len() {
        let Match { value, length } = compiled::PHRASES.longest(&tokens[at..]);
        if value != 0 {
            hits.push(Hit { cues: &compiled::CUES[usize::from(value)], at: at..at + length, scope: Scope::default() });
        }
        at += length.max(1);
    }
}

/// The rules that have both of their sides here, or one here and one in the sentence before.
fn candidates(here: Cues, before: Cues) -> u128 {
    here.first & (here.second | before.second) | here.second & before.first
}

/// Calls `found` for each rule that matches, with the risk that its context leaves and the tokens that matched.
pub(super) fn matches(
    tokens: &[Token],
    hits: &[Hit],
    around: Around,
    mut found: impl FnMut(Category, Risk, Range<usize>),
) {
    let Around { before, doubts, is_brief, .. } = around;
    let mut rules = candidates(Cues::of(hits), before) & in_force(is_brief);
    while rules != 0 {
        let Pattern { category, risk, shape } = &compiled::PATTERNS[rules.trailing_zeros() as usize];
        let bit = 1 << rules.trailing_zeros();
        rules ^= bit;
        let firsts = || hits.iter().filter(move |hit| hit.cues.first & bit != 0);
        let seconds = || hits.iter().filter(move |hit| hit.cues.second & bit != 0);
        let pair = |fit: fn(&[Token], &Hit, &Hit) -> bool| {
            firsts().find_map(|one| Some((one, seconds().find(|other| fit(tokens, one, other))?)))
        };
        // The hits whose partner is in the sentence before.
        let late_firsts = || firsts().filter(|_| before.second & bit != 0);
        let late_seconds = || seconds().filter(|_| before.first & bit != 0);
        let risk = if doubts & bit == 0 { *risk } else { Risk::Elevated };
        let mut report = |limit: Risk, at| found(*category, limit.min(risk), at);
        match shape {
            Shape::Topic => {
                firsts().take(3).for_each(|hit| report(hit.scope.topic_limit.min(around.topics), hit.at.clone()));
            }
            Shape::Act => {
                if let Some((action, object)) = pair(governs) {
                    report(object.scope.object_limit, span(action, object));
                } else if let Some(action) = late_firsts().find(|action| points_back(tokens, action)) {
                    report(action.scope.topic_limit, action.at.start..action.at.end + 1);
                }
            }
            Shape::Both => {
                let late = || late_firsts().chain(late_seconds()).next().map(|hit| (hit, hit));
                if let Some((one, other)) = pair(are_close).or_else(late) {
                    let as_label = one.scope.object_limit.min(other.scope.object_limit).max(Risk::Elevated);
                    let by_distance = if is_brief || one.at != other.at { Risk::Critical } else { Risk::Elevated };
                    let limit = one.scope.topic_limit.max(other.scope.topic_limit);
                    report(limit.min(as_label).min(by_distance), span(one, other));
                }
            }
        }
    }
}

/// Whether an action's object is an "it" or a "them".
fn points_back(tokens: &[Token], action: &Hit) -> bool {
    tokens.get(action.at.end).is_some_and(|next| next.is(Tags::POINTER))
}

/// Whether two hits are different words, near enough to be about one thing.
fn are_close(tokens: &[Token], one: &Hit, other: &Hit) -> bool {
    let word = |hit: &Hit| (tokens[hit.at.start].hash, hit.at.len());
    word(one) != word(other) && one.at.start.abs_diff(other.at.start) <= PAIR_REACH
}

fn governs(tokens: &[Token], action: &Hit, object: &Hit) -> bool {
    let is_foreign = tokens[action.at.start].word.is_foreign() || tokens[object.at.start].word.is_foreign();
    let gap = object.at.start.checked_sub(action.at.end);
    if is_foreign {
        return gap.or(action.at.start.checked_sub(object.at.end)).is_some_and(|gap| gap <= 2 * REACH);
    }
    if object.at.end <= action.at.start && points_back(tokens, action) {
        return object.scope.clause < action.scope.clause && action.at.start - object.at.end <= PAIR_REACH;
    }
    // "The keys need rotating" and "should be rotated" put the object first.
    let is_passive = action.scope.is_wanted && tokens[action.at.start].word.is_inflected();
    let gap = gap.or(action.at.start.checked_sub(object.at.end).filter(|_| is_passive));
    action.scope.clause == object.scope.clause && !action.scope.is_noun && gap.is_some_and(|gap| gap <= REACH)
}

fn span(one: &Hit, other: &Hit) -> Range<usize> {
    one.at.start.min(other.at.start)..one.at.end.max(other.at.end)
}
