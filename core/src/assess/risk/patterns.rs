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

pub(super) use compiled::NEAR;

/// How many words may stand between an action and its object. Other languages get twice as many, in either order.
const REACH: usize = 6;

/// A set of the lists in `data/words/risk`.
pub(super) type Cues = u128;

#[derive(Debug)]
pub(super) struct Pattern {
    pub(super) category: Category,
    pub(super) risk: Risk,
    shape: Shape,
}

#[derive(Debug)]
enum Shape {
    /// One word is enough.
    Topic(Cues),
    /// An action, and soon after it its object.
    Act(Cues, Cues),
    /// Two words anywhere in a sentence, or in two neighbouring ones.
    Both(Cues, Cues),
}

/// A listed phrase in a sentence.
#[derive(Debug, Clone)]
pub(super) struct Hit {
    pub(super) cues: Cues,
    /// Its place among the sentence's tokens.
    pub(super) at: Range<usize>,
    pub(super) scope: Scope,
}

/// The longest listed phrases of a sentence. A longer phrase hides its words, which is how look-alikes are set aside.
pub(super) fn find_hits(tokens: &[Token], hits: &mut Vec<Hit>) {
    let mut at = 0;
    while at < tokens.len() {
        let Match { value, length } = compiled::CUE_PHRASES.longest(&tokens[at..]);
        if value != 0 {
            let cues = compiled::CUE_SETS[usize::from(value)];
            hits.push(Hit { cues, at: at..at + length, scope: Scope::default() });
        }
        at += length.max(1);
    }
}

/// Calls `found` for each rule that matches, with the risk that its context leaves and the tokens that matched.
pub(super) fn matches(
    tokens: &[Token],
    hits: &[Hit],
    before: Cues,
    mut found: impl FnMut(Category, Risk, Range<usize>),
) {
    let present = hits.iter().fold(0, |all, hit| all | hit.cues);
    let with = |cues: Cues| hits.iter().filter(move |hit| hit.cues & cues != 0);
    for &Pattern { category, risk, ref shape } in compiled::PATTERNS {
        match *shape {
            Shape::Topic(topic) if present & topic != 0 => {
                with(topic).take(3).for_each(|hit| found(category, risk.min(hit.scope.topic_limit), hit.at.clone()));
            }
            Shape::Act(actions, objects) if present & actions != 0 && present & objects != 0 => {
                let pair = with(actions)
                    .find_map(|action| Some(action).zip(with(objects).find(|o| governs(tokens, action, o))));
                if let Some((action, object)) = pair {
                    found(category, risk.min(object.scope.object_limit), span(action, object));
                }
            }
            Shape::Act(actions, objects) if present & actions != 0 && before & objects != 0 => {
                // "Remove it" acts on what the sentence before named.
                let points_back = |action: &&Hit| tokens.get(action.at.end).is_some_and(|next| next.is(Tags::POINTER));
                if let Some(action) = with(actions).find(points_back) {
                    found(category, risk.min(action.scope.topic_limit), action.at.start..action.at.end + 1);
                }
            }
            Shape::Both(one, other) if (present | before) & one != 0 && (present | before) & other != 0 => {
                let pair = with(one).find_map(|a| Some(a).zip(with(other).find(|b| a.at != b.at)));
                let earlier = |here, there| with(here).next().filter(|_| before & there != 0).map(|hit| (hit, hit));
                if let Some((a, b)) = pair.or_else(|| earlier(one, other)).or_else(|| earlier(other, one)) {
                    let labelled = a.scope.object_limit.min(b.scope.object_limit).max(Risk::Elevated);
                    found(category, risk.min(a.scope.topic_limit.max(b.scope.topic_limit).min(labelled)), span(a, b));
                }
            }
            _ => {}
        }
    }
}

fn governs(tokens: &[Token], action: &Hit, object: &Hit) -> bool {
    let is_foreign = tokens[action.at.start].word.is_foreign() || tokens[object.at.start].word.is_foreign();
    let gap = object.at.start.checked_sub(action.at.end);
    if is_foreign {
        return gap.or(action.at.start.checked_sub(object.at.end)).is_some_and(|gap| gap <= 2 * REACH);
    }
    if object.at.end <= action.at.start && tokens.get(action.at.end).is_some_and(|next| next.is(Tags::POINTER)) {
        return object.scope.clause < action.scope.clause;
    }
    // "The keys need rotating" and "should be rotated" put the object first.
    let is_passive = action.scope.is_wanted && tokens[action.at.start].word.is_inflected();
    let gap = gap.or(action.at.start.checked_sub(object.at.end).filter(|_| is_passive));
    action.scope.clause == object.scope.clause && !action.scope.is_noun && gap.is_some_and(|gap| gap <= REACH)
}

fn span(one: &Hit, other: &Hit) -> Range<usize> {
    one.at.start.min(other.at.start)..one.at.end.max(other.at.end)
}
