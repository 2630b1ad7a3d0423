//! Asks that need a capable model however small they look, since no check catches a wrong answer to them.

use super::offer::closing_of;
use super::response::only_asks_why;
use super::{Case, Rules, kind, risk};
use crate::base::{Choice, Effort, Kind, Reason, Rule, Rung};
use crate::pipeline::read::prose::{Mood, Prose, Sentence, opening};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::{Stop, Token};

/// How many questions of a prompt are searched for risky words.
const MAX_QUESTIONS: usize = 8;
/// A prompt this short is all one question.
const MAX_QUESTION_WORDS: usize = 30;

/// The weakest model and least effort that the prompt may get. It is empty for an ordinary prompt.
pub(super) fn least(case: &Case<'_>, rules: &Rules, kind: Kind, reasons: &mut Vec<Reason>) -> Choice {
    let own = &case.reading.own;
    let reasons_before = reasons.len();
    let mut least = Choice::default();
    if wants_deep_thought(own) {
        least.effort = Some(Effort::High);
        reasons.push(Reason::new(Rule::VerdictDeep, "asks for deep thought").quoting(own.quotes(Tags::DEEP)));
    }
    if asks_for_ruling(own, rules, kind) {
        reasons.push(Reason::new(Rule::VerdictRuling, "asks for a ruling on safety").quoting(own.quotes(Tags::SAFETY)));
    }
    if case.reading.slash_command.is_none() {
        reasons.extend(hard_work(own, kind));
    }
    if only_asks_why(own) && case.context.last_reply.is_some_and(reports_fault) {
        reasons.push(Reason::new(Rule::VerdictHard, "asks for the cause of the fault that the last reply reports"));
    }
    if reasons.len() > reasons_before {
        least.model = Some(Rung::Sonnet);
    }
    least
}

/// Whether a reply ends on a fault, in words or as a server's status.
fn reports_fault(reply: &str) -> bool {
    let prose = closing_of(reply);
    let is_status = |&token: &Token| matches!(prose.between(token, token).parse(), Ok(500..=504));
    prose.tags.has(Tags::FAULT) || prose.tokens.iter().any(is_status)
}

fn wants_deep_thought(own: &Prose<'_>) -> bool {
    own.tags.has(Tags::DEEP)
        && own.tokens.split_inclusive(|token| token.stop >= Stop::Pause).any(|clause| {
            let first = clause.iter().find(|token| token.is(Tags::DEEP | Tags::FORBID | Tags::NO));
            first.is_some_and(|token| token.is(Tags::DEEP))
        })
}

fn asks_for_ruling(own: &Prose<'_>, rules: &Rules, kind: Kind) -> bool {
    // A search only reports what it finds, even "all unsafe blocks".
    if kind == Kind::Search && own.verbs.has(Tags::SEARCH) {
        return false;
    }
    // This also covers "check that it is safe", and a question with no question mark.
    if own.tags.has(Tags::SAFETY) && !own.verbs.has(Tags::CHANGE) && own.tokens.len() <= MAX_QUESTION_WORDS {
        return true;
    }
    let questions = own.sentences().filter(|&sentence| sentence.mood == Mood::Question || asks_whether(own, sentence));
    questions.take(MAX_QUESTIONS).any(|question| {
        question.tags.has(Tags::SAFETY) || wants_judgement(own, question) && risk::is_named_in(own, question, rules)
    })
}

/// Whether a sentence that changes nothing wants a yes or a no: "check whether …", "tell me if …".
fn asks_whether(own: &Prose<'_>, sentence: Sentence<'_>) -> bool {
    let is_whether = |&token: &Token| own.spells(token, "whether") || own.spells(token, "if");
    sentence.mood != Mood::Statement && !own.verbs.has(Tags::CHANGE) && sentence.tokens.iter().take(6).any(is_whether)
}

/// Whether a question wants a yes, a no or advice, and not a fact as "what is a JWT?" does.
fn wants_judgement(own: &Prose<'_>, question: Sentence<'_>) -> bool {
    if question.tags.has(Tags::of(&[Tags::OPINION, Tags::WISH, Tags::RESEARCH])) || asks_whether(own, question) {
        return true;
    }
    let Some(first) = opening(question.tokens) else { return false };
    let word = own.between(first, first).as_bytes();
    let is_open = word.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(b"wh")) || own.spells(first, "how");
    if is_open {
        // "How do I …" and "where should we …" ask for advice.
        question.tokens.iter().take(4).any(|&token| own.spells(token, "i") || own.spells(token, "should"))
    } else {
        !first.is(Tags::EXPLAIN) && !first.word.is_non_english()
    }
}

fn hard_work(own: &Prose<'_>, kind: Kind) -> Option<Reason> {
    // Beside another verb, a word such as "profile" is a noun.
    let debugs = own.verbs.has(Tags::DEBUG) || own.tags.has(Tags::DEBUG) && !own.verbs.has(Tags::ACTION);
    let (text, quoted) = match kind {
        Kind::Design => ("design is never surely ordinary", Tags::DESIGN),
        Kind::Debug if debugs || kind::hunts_defect(own) => {
            ("hunts a bug whose cause is unknown", Tags::DEBUG | Tags::DEFECT)
        }
        Kind::Debug if own.tags.has(Tags::HARD) => ("names a hard problem", Tags::HARD),
        Kind::Edit | Kind::Question if own.tags.has(Tags::HARD) && own.tags.has(Tags::PLAN | Tags::OPINION) => {
            ("names a hard problem", Tags::HARD)
        }
        _ => return None,
    };
    Some(Reason::new(Rule::VerdictHard, text).quoting(own.quotes(quoted).take(3)))
}
