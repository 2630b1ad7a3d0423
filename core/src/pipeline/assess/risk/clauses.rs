//! What the grammar around a risky word leaves of it: a negation, a cosmetic edit or a mere look leaves nothing.

use std::ops::Range;

use crate::base::Risk;
use crate::pipeline::read::prose::{heads, opening};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::{Stop, Token};

/// A clause this short, with no verb, is one more item of the clause before it.
const MAX_ITEM_WORDS: usize = 4;
/// How many words a "no" or an "instead of" covers in the middle of a clause.
const LACK_WORDS: usize = 2;
/// How far a word reaches back to make a risky one its mere label, as in "the password field's placeholder".
const LABEL_WORDS: usize = 4;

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
    /// Whether it only says where something else goes: "add a search box above the users table".
    pub(super) is_location: bool,
    /// Whether a verb that changes something governs it, or is part of it.
    pub(super) has_verb: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Clause {
    pub(super) at: Range<usize>,
    /// The tags of the verb that opens it, or else the clause before it.
    verb: Tags,
    /// Whether that verb is its own.
    pub(super) has_own_verb: bool,
    /// The tokens that a negation covers.
    negated: Range<usize>,
    /// Where a word shows that it is about looks, docs or tests.
    pub(super) cosmetic: Option<usize>,
    is_wanted: bool,
    /// Whether its negation may go on into a list, which an "instead of" does not.
    is_ban: bool,
    /// Whether it reports what is over: "we already rotated the keys".
    is_over: bool,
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

/// Whether a negation covers the phrase at `at` of a sentence.
pub(in crate::pipeline::assess) fn is_negated(tokens: &[Token], at: &Range<usize>) -> bool {
    clauses(tokens).any(|clause| clause.negated.contains(&at.start))
}

fn starts_clause(tokens: &[Token], at: usize) -> bool {
    let joins_verb = || {
        let next = heads(&tokens[at + 1..]).take(3).find(|token| !token.is(Tags::LEAD | Tags::REQUEST));
        next.is_some_and(|next| next.is_order(Tags::ACTION | Tags::FORBID | Tags::LACK | Tags::YES))
    };
    tokens[at - 1].stop >= Stop::Pause || tokens[at].is(Tags::CONTRAST) || tokens[at].is(Tags::JOIN) && joins_verb()
}

impl Clause {
    fn new(tokens: &[Token], start: usize, before: &Self) -> Self {
        let first = opening(tokens).filter(|first| first.is_order(Tags::ACTION));
        // "Read it from there instead" changes something, though its verb only looks.
        let swaps =
            tokens.iter().skip(1).any(|token| token.is(Tags::LACK)) && first.is_some_and(|verb| verb.is(Tags::LOOKUP));
        let verb = first.map(|verb| if swaps { Tags::EDIT } else { verb.tags() });
        // In "sanitise it" the first word is a verb, though no list has it.
        let has_object = tokens.len() == 2 && tokens[1].is(Tags::POINTER) && !tokens[0].is(Tags::JOIN);
        let is_item = verb.is_none()
            && !has_object
            && tokens.len() <= MAX_ITEM_WORDS
            && !tokens[0].is(Tags::CONTRAST | Tags::LEAD | Tags::POINTER);
        let all = tokens.iter().fold(Tags::NONE, |all, token| all | token.tags());
        // "No, billing too" answers no, whereas "don't touch auth, billing or payments" goes on with its list.
        let continues_ban = is_item && before.is_ban && before.negated.len() > 1 && before.negated.end == before.at.end;
        let negated = if all.has(Tags::EXEMPT) || continues_ban { 0..tokens.len() } else { negated(tokens, all) };
        let is_weighty = first.is_some_and(|verb| verb.is(Tags::BUILD | Tags::OPERATE) && !verb.word.is_non_english());
        // "When two people edit the doc" tells what happens, and asks for no edit to docs.
        let is_condition = verb.is_none() && tokens[0].is(Tags::ASIDE);
        let cosmetic = if is_item && before.cosmetic.is_some() { Some(0) } else { cosmetic(tokens, all) };
        Self {
            at: start..start + tokens.len(),
            verb: verb.unwrap_or(if is_item { before.verb } else { Tags::NONE }),
            has_own_verb: verb.is_some(),
            negated: start + negated.start..start + negated.end,
            cosmetic: if is_weighty || is_condition { None } else { cosmetic.map(|at| start + at) },
            is_wanted: all.has(Tags::WISH | Tags::REQUEST),
            is_ban: continues_ban || all.has(Tags::FORBID | Tags::EXEMPT) || tokens[0].is(Tags::LACK),
            is_over: verb.is_none()
                && !all.has(Tags::WISH | Tags::FAULT)
                && tokens.iter().take(2).any(|token| token.is(Tags::DONE)),
        }
    }

    /// How the phrase at `at` is used, or `None` if it asks for nothing.
    pub(super) fn scope(&self, tokens: &[Token], at: &Range<usize>) -> Option<Scope> {
        if self.negated.contains(&at.start) || self.cosmetic.is_some_and(|word| word < at.start) {
            return None;
        }
        let previous = at.start.checked_sub(1).map(|previous| tokens[previous]);
        let is_noun = previous.is_some_and(|token| token.is(Tags::ARTICLE));
        let in_name = tokens[at.end - 1].stop == Stop::Glue || previous.is_some_and(|token| token.stop == Stop::Glue);
        // Other languages are listed by stems, which a name easily starts with.
        let is_loose = in_name && tokens[at.start].word.is_non_english();
        let object_limit = self.label_limit(tokens, at).min(suspected_if(self.is_over || is_loose));
        // A phrase that brings its own verb, such as "push --force", does not depend on the clause's.
        let is_command = at.len() > 1 && !is_noun && tokens[at.start].is_order(Tags::ACTION);
        let may_change = self.verb == Tags::NONE || self.verb.has(Tags::CHANGE | Tags::DEBUG | Tags::PLAN);
        let by_verb = if is_command || may_change {
            suspected_if(in_name && at.len() == 1)
        } else if self.verb.has(Tags::ROUTINE | Tags::REVIEW) {
            Risk::Elevated
        } else {
            Risk::None
        };
        let by_subject = suspected_if(self.cosmetic.is_some_and(|word| !(at.start + 1..at.end).contains(&word)));
        let topic_limit = by_verb.min(by_subject).min(object_limit);
        let is_location = !is_command && self.is_location(tokens, at.start);
        Some(Scope {
            clause: self.at.start,
            topic_limit,
            object_limit,
            is_noun,
            is_wanted: self.is_wanted,
            is_location,
            has_verb: is_command || self.verb.has(Tags::CHANGE | Tags::DEBUG),
        })
    }

    /// Whether a preposition sets the word at `at` off from the object of an ordinary edit: a new thing, or a part of
    /// the screen.
    fn is_location(&self, tokens: &[Token], at: usize) -> bool {
        if !self.verb.has(Tags::EDIT | Tags::TWEAK | Tags::ADDING) {
            return false;
        }
        let before = &tokens[self.at.start..at];
        let Some(preposition) = before.iter().rposition(|token| token.is(Tags::PREPOSITION)) else { return false };
        // In "a script to delete the accounts" it opens a purpose.
        if tokens[self.at.start + preposition + 1].is_order(Tags::CHANGE) {
            return false;
        }
        let object = &before[..preposition];
        let has_object = object.last().is_some_and(|last| !last.is(Tags::ADDING));
        has_object && self.verb.has(Tags::ADDING) || object.iter().any(|token| token.is(Tags::SURFACE))
    }

    /// What is left of a phrase that only names something else: "the billing icon", "the login page".
    fn label_limit(&self, tokens: &[Token], at: &Range<usize>) -> Risk {
        let between = self.cosmetic.and_then(|word| tokens.get(at.end..word));
        if between.is_some_and(|words| words.len() <= LABEL_WORDS) {
            Risk::None
        } else {
            suspected_if(tokens[..self.at.end].get(at.end).is_some_and(|next| next.is(Tags::SURFACE)))
        }
    }
}

/// The limit on a risk that is plain unless there is a doubt.
pub(super) fn suspected_if(is_doubtful: bool) -> Risk {
    if is_doubtful { Risk::Elevated } else { Risk::Critical }
}

fn negated(tokens: &[Token], all: Tags) -> Range<usize> {
    let negators = Tags::FORBID | Tags::LACK;
    let Some(at) = all.has(negators).then(|| tokens.iter().position(|token| token.is(negators))).flatten() else {
        return 0..0;
    };
    let is_aside = tokens[at].is(Tags::LACK)
        && heads(&tokens[..at]).any(|token| !token.is(Tags::LEAD | Tags::JOIN | Tags::CONTRAST));
    let after = at + 1 + tokens[at + 1..].iter().take_while(|token| token.continues || token.is(Tags::ARTICLE)).count();
    at + 1..if is_aside { tokens.len().min(after + LACK_WORDS) } else { tokens.len() }
}

/// The first word for looks, docs or tests, unless it only comes along: "add refunds with tests".
fn cosmetic(tokens: &[Token], all: Tags) -> Option<usize> {
    const LIGHT: Tags = Tags::of(&[Tags::COSMETIC, Tags::DOCS, Tags::TESTS]);
    let tokens = if all.has(LIGHT) { tokens } else { &[] };
    let mut main = tokens.iter().enumerate().take_while(|&(at, token)| at < 2 || !token.is(Tags::ASIDE | Tags::JOIN));
    main.position(|(_, token)| token.is(LIGHT))
}
