//! Finds what the last reply offered to do.

use std::ops::Range;

use crate::base::text::tail;
use crate::pipeline::read::prose::{Mood, Prose, Sentence, heads, verbs};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::Stop;

/// How much of the reply's end is read.
const TAIL_BYTES: usize = 640;
/// How many words before a bare "Shall I?" say what it means.
const LEAD_UP_WORDS: usize = 36;
/// Work that waits is announced within this many sentences of the end.
const CLOSING_SENTENCES: usize = 3;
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
            let prose = Prose::whole(option);
            return Self { sentences: 0..usize::MAX, prose, is_explicit: true };
        }
        let prose = closing_of(reply);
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

    /// The work that a reply has announced, and holds back only until the user answers or does something. A "no" to
    /// "Any objections?" starts it, and a "no" to "Is that all right?" does not.
    pub(super) fn waiting(reply: &'a str, is_no: bool) -> Option<Self> {
        let prose = closing_of(reply);
        let all: Vec<_> = prose.sentences().collect();
        let mut closing = all.iter().enumerate().rev().take(CLOSING_SENTENCES);
        let (at, is_certain) = closing.find_map(|(at, &sentence)| Some((at, announcement(&prose, sentence)?)))?;
        let question =
            all[at..].iter().rfind(|sentence| sentence.tokens.last().is_some_and(|last| last.stop == Stop::Query));
        let leave =
            if is_certain { Tags::YES } else { Tags::of(&[Tags::YES, Tags::OFFER, Tags::POINTER, Tags::CARRY_ON]) };
        let is_released = if is_no {
            question.is_some_and(|question| !question.tags.has(leave))
        } else {
            question.is_some() || all[at..].iter().any(|sentence| sentence.mood != Mood::Statement)
        };
        is_released.then(|| Self { sentences: at..at + 1, is_explicit: true, prose })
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

    /// Whether it asks for a decision on more than a commit or a push.
    pub(super) fn is_for_work(&self) -> bool {
        self.is_explicit && !self.tags().has(Tags::GIT)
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

/// As much of a reply's end as is read.
pub(super) fn closing_of(reply: &str) -> Prose<'_> {
    Prose::whole(tail(reply, TAIL_BYTES))
}

pub(super) fn claims_fix(reply: &str) -> bool {
    let prose = closing_of(reply);
    prose.tags.has(Tags::MEND) || prose.tokens.iter().any(|&token| prose.spells(token, "fixed"))
}

/// Whether a sentence says what the assistant will do, and if so, whether it will whatever the answer, as after "before I".
fn announcement(prose: &Prose<'_>, sentence: Sentence<'_>) -> Option<bool> {
    let has = |first: &str, second: &str| {
        sentence.tokens.windows(2).any(|pair| prose.spells(pair[0], first) && prose.spells(pair[1], second))
    };
    let is_certain = has("before", "i") || has("before", "we");
    let will = || sentence.tokens.iter().any(|&token| prose.spells(token, "i'll") || prose.spells(token, "i’ll"));
    (is_certain || has("about", "to") || has("going", "to") || has("i", "will") || will()).then_some(is_certain)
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
