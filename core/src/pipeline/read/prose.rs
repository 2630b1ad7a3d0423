//! Groups words into sentences, and tells orders from questions and statements.

use std::ops::Range;

use super::phrases;
use super::tags::Tags;
use super::tokens::{Stop, Token, tokenise};

/// Text without punctuation is cut into sentences of this many words, so that rules on a sentence take bounded time.
const MAX_SENTENCE: usize = 96;
/// A reason quotes only a few, so a long text is not searched to its end.
const MAX_QUOTED_PHRASES: usize = 32;

/// What a sentence does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mood {
    /// It asks for work.
    Order,
    /// It wants only an answer.
    Question,
    /// It says how things are.
    Statement,
}

/// One sentence or line.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sentence<'a> {
    pub(crate) tokens: &'a [Token],
    pub(crate) tags: Tags,
    pub(crate) mood: Mood,
}

/// Tagged words, in sentences.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prose<'a> {
    text: &'a str,
    pub(crate) tokens: Vec<Token>,
    /// The length, mood and tags of each sentence.
    sentences: Vec<(u8, Mood, Tags)>,
    /// The tags of every word.
    pub(crate) tags: Tags,
    /// The tags of the sentences that give orders.
    pub(crate) ordered: Tags,
    /// The tags of the verbs that open the clauses of those sentences.
    pub(crate) verbs: Tags,
    pub(crate) has_order: bool,
    pub(crate) has_question: bool,
}

impl<'a> Prose<'a> {
    /// Reads the given parts of `text`. The gap between two parts ends a clause.
    pub(crate) fn new(text: &'a str, parts: impl Iterator<Item = Range<usize>>) -> Self {
        let mut tokens = Vec::with_capacity((text.len() / 4).min(1 << 18));
        for part in parts {
            tokenise(text, part, &mut tokens);
            if let Some(last) = tokens.last_mut() {
                last.stop = last.stop.max(Stop::Pause);
            }
        }
        let mut prose = Self { text, ..Self::default() };
        for whole in tokens.split_inclusive_mut(|token| token.stop >= Stop::Full) {
            whole.chunks_mut(MAX_SENTENCE).for_each(|sentence| prose.add(sentence));
        }
        Self { tokens, ..prose }
    }

    pub(crate) fn whole(text: &'a str) -> Self {
        Self::new(text, std::iter::once(0..text.len()))
    }

    fn add(&mut self, tokens: &mut [Token]) {
        let tags = phrases::tag(tokens);
        let mood = mood(tokens, tags);
        self.sentences.push((u8::try_from(tokens.len()).unwrap_or(u8::MAX), mood, tags));
        self.tags |= tags;
        self.has_question |= mood == Mood::Question;
        if mood == Mood::Order {
            self.has_order = true;
            self.ordered |= tags;
            self.verbs |= verbs(tokens);
        }
    }

    pub(crate) fn sentences(&self) -> impl ExactSizeIterator<Item = Sentence<'_>> {
        let mut rest = self.tokens.as_slice();
        self.sentences.iter().map(move |&(length, mood, tags)| {
            let (tokens, after) = rest.split_at(length.into());
            rest = after;
            Sentence { tokens, tags, mood }
        })
    }

    /// Whether it asks something and orders nothing.
    pub(crate) fn is_question(&self) -> bool {
        self.has_question && !self.has_order
    }

    /// The text from one token to a later one.
    pub(crate) fn between(&self, first: Token, last: Token) -> &'a str {
        &self.text[first.range().start..last.range().end]
    }

    /// Whether a token is this English word, for the few words whose grammar no list shares.
    pub(crate) fn spells(&self, token: Token, word: &str) -> bool {
        self.text.as_bytes()[token.range()].eq_ignore_ascii_case(word.as_bytes())
    }

    /// The text of the first phrases that have one of the tags.
    pub(crate) fn quotes(&self, any: Tags) -> impl Iterator<Item = &'a str> {
        let tokens = if self.tags.has(any) { self.tokens.as_slice() } else { &[] };
        let phrases = tokens.chunk_by(|_, next| next.continues).filter(move |phrase| phrase[0].is(any));
        phrases.take(MAX_QUOTED_PHRASES).map(|phrase| self.between(phrase[0], phrase[phrase.len() - 1]))
    }
}

/// The first token of each phrase.
pub(crate) fn heads(tokens: &[Token]) -> impl Iterator<Item = Token> + Clone {
    tokens.iter().copied().filter(|token| !token.continues)
}

/// The first phrase that is not a mere "ok", "so" or "please".
pub(crate) fn opening(tokens: &[Token]) -> Option<Token> {
    const SKIPPED: Tags = Tags::of(&[Tags::LEAD, Tags::JOIN, Tags::YES, Tags::NO, Tags::CHAT, Tags::NUMBER]);
    heads(tokens).find(|token| token.is(Tags::ACTION) || !token.is(SKIPPED | Tags::REQUEST | Tags::NEW_TASK))
}

fn mood(tokens: &[Token], tags: Tags) -> Mood {
    let Some(first) = opening(tokens) else { return Mood::Statement };
    let has_question_mark = tokens.last().is_some_and(|last| last.stop == Stop::Query);
    let opens_question = first.is(Tags::INQUIRY | Tags::EXPLAIN | Tags::OPINION);
    let opens_order = first.is_order(Tags::ACTION) && !first.word.is_non_english();
    if opens_question || tags.has(Tags::EXPLAIN | Tags::ASKING) && !opens_order {
        let is_request = !opens_question && !tags.has(Tags::EXPLAIN) && tags.has(Tags::REQUEST);
        let adds_order = !has_question_mark && has_order_after_question(tokens, first, opens_question);
        return if is_request || adds_order { Mood::Order } else { Mood::Question };
    }
    if first.is_order(Tags::ACTION) || tags.has(Tags::REQUEST) {
        Mood::Order
    } else if has_question_mark {
        Mood::Question
    } else if tags.has(Tags::WISH) || verbs(tokens).has(Tags::ACTION) {
        Mood::Order
    } else {
        Mood::Statement
    }
}

/// An order that follows an English question is set off from it: "what does it actually block" has none.
fn has_order_after_question(tokens: &[Token], first: Token, opens_question: bool) -> bool {
    let has_second_clause =
        || tokens.iter().rev().skip(1).any(|token| token.stop == Stop::Pause || token.is(Tags::JOIN));
    (first.word.is_non_english() || !opens_question || has_second_clause())
        && verbs(tokens).has(Tags::EDIT | Tags::MEND | Tags::BUILD | Tags::TWEAK)
}

/// The tags of the verbs that open a clause.
pub(crate) fn verbs(tokens: &[Token]) -> Tags {
    verb_places(tokens).fold(Tags::NONE, |all, at| all | tokens[at].tags())
}

/// Where the verbs are that open a clause. In other languages than English a verb may stand anywhere.
pub(crate) fn verb_places(tokens: &[Token]) -> impl Iterator<Item = usize> {
    const BEFORE_VERB: Tags =
        Tags::of(&[Tags::JOIN, Tags::LEAD, Tags::REQUEST, Tags::WISH, Tags::YES, Tags::NEW_TASK, Tags::OFFER]);
    let mut opens_clause = true;
    tokens.iter().enumerate().filter_map(move |(at, token)| {
        let is_verb = token.is_order(Tags::ACTION) && (opens_clause || token.word.is_non_english());
        opens_clause = token.stop >= Stop::Pause || token.is(BEFORE_VERB) || opens_clause && token.continues;
        is_verb.then_some(at)
    })
}
