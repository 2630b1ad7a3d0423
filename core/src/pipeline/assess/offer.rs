//! Finds what the last reply offered to do.

use std::ops::Range;

use crate::base::text::tail;
use crate::pipeline::read::prose::{Prose, Sentence, heads, verbs};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::Stop;

/// How much of the reply's end is read.
const TAIL_BYTES: usize = 640;
/// How many words before a bare "Shall I?" say what it means.
const LEAD_UP_WORDS: usize = 36;
/// A reply this short is all about its offer.
const MAX_BRIEF_WORDS: usize = 60;

/// The sentences of a reply that a yes accepts.
pub(super) struct ReplyOffer<'a> {
    pub(super) prose: Prose<'a>,
    sentences: Range<usize>,
    /// Whether the reply asked for a decision at all.
    pub(super) is_explicit: bool,
}

impl<'a> ReplyOffer<'a> {
    pub(super) fn new(reply: &'a str, answer: &Prose<'_>) -> Self {
        let reply = tail(reply, TAIL_BYTES);
        if let Some(option) = picked_option(reply, answer) {
            let prose = Prose::new(option, std::iter::once(0..option.len()));
            return Self { sentences: 0..usize::MAX, prose, is_explicit: true };
        }
        let prose = Prose::new(reply, std::iter::once(0..reply.len()));
        let all: Vec<_> = prose.sentences().collect();
        let asked = all.iter().rposition(|sentence| is_offer(*sentence));
        let mut start = asked.unwrap_or(all.len());
        if asked.is_none_or(|at| !stands_alone(all[at])) {
            let mut words = 0;
            while start > 0 && words < LEAD_UP_WORDS {
                start -= 1;
                words += all[start].tokens.len();
                if is_offer(all[start]) && stands_alone(all[start]) {
                    break;
                }
            }
        }
        Self { sentences: start..all.len(), is_explicit: asked.is_some(), prose }
    }

    pub(super) fn sentences(&self) -> impl Iterator<Item = Sentence<'_>> {
        self.prose.sentences().take(self.sentences.end).skip(self.sentences.start)
    }

    /// The sentences before the offer, which may be what it is about.
    pub(super) fn background(&self) -> impl Iterator<Item = Sentence<'_>> {
        self.prose.sentences().take(self.sentences.start)
    }

    /// The tags of the verbs that say what would be done.
    pub(super) fn verbs(&self) -> Tags {
        let offers = self.sentences().filter(|sentence| is_offer(*sentence));
        offers.fold(Tags::NONE, |all, sentence| all | verbs(sentence.tokens))
    }

    /// Whether the offer leaves the work to be read from the sentences before it.
    pub(super) fn is_vague(&self) -> bool {
        self.sentences().next().is_some_and(|first| !is_offer(first))
    }

    /// Whether the whole reply is a few sentences about one matter.
    pub(super) fn is_brief(&self) -> bool {
        self.prose.tokens.len() <= MAX_BRIEF_WORDS
    }

    /// Whether the sentences before the offer may hold its risk: they name the work, or the fault that it answers.
    pub(super) fn leans_on_background(&self) -> bool {
        let is_light = || self.tags().has(Tags::GIT | Tags::DOCS | Tags::TESTS | Tags::COSMETIC);
        self.is_vague() || self.is_brief() && !is_light()
    }

    pub(super) fn tags(&self) -> Tags {
        self.sentences().fold(Tags::NONE, |all, sentence| all | sentence.tags)
    }
}

fn is_offer(sentence: Sentence<'_>) -> bool {
    sentence.tags.has(Tags::OFFER) || sentence.tokens.last().is_some_and(|last| last.stop == Stop::Query)
}

/// Whether an offer names its own work: "Shall I commit it?" does, and "Shall I fix it?" does not.
fn stands_alone(offer: Sentence<'_>) -> bool {
    let mut words = heads(offer.tokens).skip_while(|token| !token.is_order(Tags::ACTION));
    let names_object = |verb| !offer.tags.has(Tags::POINTER | Tags::MEND) && words.clone().count() > verb;
    names_object(2) || words.next().is_some_and(|verb| verb.is(Tags::GIT))
}

/// The line of the reply that starts with the letter or number that the answer names.
fn picked_option<'a>(reply: &'a str, answer: &Prose<'_>) -> Option<&'a str> {
    let mut labels =
        answer.tokens.iter().take(6).map(|&token| answer.between(token, token)).filter(|word| word.len() == 1);
    let (Some(label), None) = (labels.next(), labels.next()) else { return None };
    reply.lines().rev().find(|line| {
        let mut words = line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let first = words.find(|word| !word.eq_ignore_ascii_case("option"));
        let is_marked = || {
            [")", ".", ":", "*", " -", " —"].iter().any(|mark| line.contains(&[first.unwrap_or(label), mark].concat()))
        };
        first.is_some_and(|word| word.eq_ignore_ascii_case(label)) && is_marked()
    })
}
