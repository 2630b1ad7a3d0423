//! Groups words into sentences, and tells orders from questions and statements.

use std::ops::Range;

use super::lexicon::{self, Tags};
use super::tokens::{Stop, Token, tokenise};

/// Text without punctuation is cut into sentences of this many words, so that rules on a sentence take bounded time.
const MAX_SENTENCE: usize = 96;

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

    fn add(&mut self, tokens: &mut [Token]) {
        let tags = lexicon::tag(tokens);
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

    /// The text of each phrase that has one of the tags.
    pub(crate) fn quotes(&self, any: Tags) -> impl Iterator<Item = &'a str> {
        let tokens = if self.tags.has(any) { self.tokens.as_slice() } else { &[] };
        let phrases = tokens.chunk_by(|_, next| next.continues).filter(move |phrase| phrase[0].is(any));
        phrases.map(|phrase| self.between(phrase[0], phrase[phrase.len() - 1]))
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
    let queried = tokens.last().is_some_and(|last| last.stop == Stop::Query);
    let inquires = first.is(Tags::INQUIRY | Tags::EXPLAIN | Tags::OPINION);
    if inquires || tags.has(Tags::EXPLAIN | Tags::ASKING) && (!first.is_order(Tags::ACTION) || first.word.is_foreign())
    {
        let asks_anyway = !inquires && !tags.has(Tags::EXPLAIN) && tags.has(Tags::REQUEST);
        // An order that follows a question is set off from it: "what does it actually block" has none.
        let has_second_clause =
            || tokens.iter().rev().skip(1).any(|token| token.stop == Stop::Pause || token.is(Tags::JOIN));
        let adds_order = !queried
            && (first.word.is_foreign() || !inquires || has_second_clause())
            && verbs(tokens).has(Tags::EDIT | Tags::MEND | Tags::BUILD | Tags::TWEAK);
        return if asks_anyway || adds_order { Mood::Order } else { Mood::Question };
    }
    if first.is_order(Tags::ACTION) || tags.has(Tags::REQUEST) {
        Mood::Order
    } else if queried {
        Mood::Question
    } else if tags.has(Tags::WISH) || verbs(tokens).has(Tags::ACTION) {
        Mood::Order
    } else {
        Mood::Statement
    }
}

/// The tags of the verbs that open a clause. In other languages than English a verb may stand anywhere.
pub(crate) fn verbs(tokens: &[Token]) -> Tags {
    const BEFORE_VERB: Tags =
        Tags::of(&[Tags::JOIN, Tags::LEAD, Tags::REQUEST, Tags::WISH, Tags::YES, Tags::NEW_TASK, Tags::OFFER]);
    let (mut verbs, mut opens) = (Tags::NONE, true);
    for token in tokens {
        if token.is_order(Tags::ACTION) && (opens || token.word.is_foreign()) {
            verbs |= token.tags();
        }
        opens = token.stop >= Stop::Pause || token.is(BEFORE_VERB) || opens && token.continues;
    }
    verbs
}
