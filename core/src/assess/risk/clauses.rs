//! What the grammar around a risky word leaves of it: a negation, a cosmetic edit or a mere look leaves nothing.

use std::ops::Range;

use crate::Risk;
use crate::read::lexicon::Tags;
use crate::read::prose::{heads, opening};
use crate::read::tokens::{Stop, Token};

/// A clause this short, with no verb, is one more item of the clause before it.
const MAX_ITEM_WORDS: usize = 4;

/// How a word is used.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Scope {
    /// Where its clause starts.
    pub(super) clause: usize,
    /// The most that it can mean by itself.
    pub(super) topic_limit: Risk,
    /// The most that it can mean as the object of a risky action.
    pub(super) object_limit: Risk,
    /// Whether an article comes before it.
    pub(super) is_noun: bool,
    /// Whether its clause says what should be.
    pub(super) is_wanted: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Clause {
    pub(super) at: Range<usize>,
    /// The tags of the verb that opens it, or else the clause before it.
    verb: Tags,
    /// Where a negation starts to apply.
    negated_from: Option<usize>,
    /// Whether it is about looks, docs or tests.
    pub(super) is_cosmetic: bool,
    is_wanted: bool,
}

/// The clauses of a sentence. One ends at a pause, or at an "and" before a verb.
pub(super) fn clauses(tokens: &[Token]) -> impl Iterator<Item = Clause> {
    let mut last = Clause::default();
    std::iter::from_fn(move || {
        let start = Some(last.at.end).filter(|&start| start < tokens.len())?;
        let end = (start + 1..tokens.len()).find(|&at| starts_clause(tokens, at)).unwrap_or(tokens.len());
        last = Clause::new(&tokens[start..end], start, &last);
        Some(last.clone())
    })
}

fn starts_clause(tokens: &[Token], at: usize) -> bool {
    let joins_verb = || {
        let next = heads(&tokens[at + 1..]).take(3).find(|token| !token.is(Tags::LEAD | Tags::REQUEST));
        next.is_some_and(|next| next.is_order(Tags::ACTION | Tags::FORBID | Tags::YES))
    };
    tokens[at - 1].stop >= Stop::Pause || tokens[at].is(Tags::CONTRAST) || tokens[at].is(Tags::JOIN) && joins_verb()
}

impl Clause {
    fn new(tokens: &[Token], start: usize, before: &Self) -> Self {
        let verb = opening(tokens).filter(|first| first.is_order(Tags::ACTION)).map(Token::tags);
        let is_item = verb.is_none() && tokens.len() <= MAX_ITEM_WORDS && !tokens[0].is(Tags::CONTRAST | Tags::LEAD);
        let all = tokens.iter().fold(Tags::NONE, |all, token| all | token.tags());
        let main = tokens.iter().enumerate().take_while(|&(at, token)| at < 2 || !token.is(Tags::ASIDE | Tags::JOIN));
        let main = main.fold(Tags::NONE, |all, (_, token)| all | token.tags());
        // "No, billing too" answers no, whereas "don't touch auth, billing or payments" goes on with its list.
        let continues_ban = is_item && before.negated_from.is_some_and(|from| from + 1 < before.at.end);
        let negated_from = if all.has(Tags::EXEMPT) || continues_ban {
            Some(start)
        } else {
            tokens.iter().position(|token| token.is(Tags::FORBID)).map(|at| start + at + 1)
        };
        let is_weighty = verb.is_some_and(|verb| verb.has(Tags::BUILD | Tags::OPERATE));
        Self {
            at: start..start + tokens.len(),
            verb: verb.unwrap_or(if is_item { before.verb } else { Tags::NONE }),
            negated_from,
            is_cosmetic: main.has(Tags::COSMETIC | Tags::DOCS | Tags::TESTS) && !is_weighty
                || is_item && before.is_cosmetic,
            is_wanted: all.has(Tags::WISH | Tags::REQUEST),
        }
    }

    /// How the phrase at `at` is used, or `None` if it asks for nothing.
    pub(super) fn scope(&self, tokens: &[Token], at: &Range<usize>) -> Option<Scope> {
        if self.is_cosmetic || self.negated_from.is_some_and(|from| from <= at.start) {
            return None;
        }
        let previous = at.start.checked_sub(1).map(|previous| tokens[previous]);
        let next = tokens[..self.at.end].get(at.end);
        let in_name = tokens[at.end - 1].stop == Stop::Glue || previous.is_some_and(|token| token.stop == Stop::Glue);
        let names_surface = next.is_some_and(|next| next.is(Tags::SURFACE));
        let object_limit = if names_surface { Risk::Elevated } else { Risk::Critical };
        let topic_limit =
            if self.verb.has(Tags::CHANGE) || self.verb == Tags::NONE || self.verb.has(Tags::DEBUG | Tags::PLAN) {
                if in_name { Risk::Elevated } else { object_limit }
            } else if self.verb.has(Tags::ROUTINE | Tags::REVIEW) {
                Risk::Elevated
            } else {
                Risk::None
            };
        let is_noun = previous.is_some_and(|token| token.is(Tags::ARTICLE));
        Some(Scope { clause: self.at.start, topic_limit, object_limit, is_noun, is_wanted: self.is_wanted })
    }
}
