//! Finds the risky areas that a prompt asks to change, or approves changing.

mod clauses;
mod patterns;
mod scan;

use scan::{Finding, Scanner};

use super::offer::Offer;
use super::stance::Response;
use super::{Case, Rules};
use crate::read::lexicon::Tags;
use crate::read::prose::{Mood, Prose, Sentence, opening};
use crate::{Category, Reason, Risk};

/// Every word of a prompt this short is about its one ask.
const MAX_BRIEF_WORDS: usize = 48;
/// In a longer text, a risky word in an order in the middle is more often a passing mention than the ask.
const MAX_FOCUSED_WORDS: usize = 120;
/// A longer sentence of a long prompt reasons more than it asks.
const MAX_ASK_WORDS: usize = 28;
/// An answer in words that no list has is no longer than this.
const MAX_ANSWER_WORDS: usize = 4;
/// How many passing mentions of one area make it the subject.
const MIN_MENTIONS: usize = 3;

/// The risk of a prompt.
#[derive(Debug, Default)]
pub(super) struct Danger {
    pub(super) risk: Risk,
    pub(super) categories: Vec<Category>,
    /// Whether the work touches something that may be risky, though no rule is met.
    pub(super) is_near: bool,
}

pub(super) fn assess(case: &Case<'_>, rules: &Rules, reasons: &mut Vec<Reason>) -> Danger {
    let own = &case.reading.own;
    let is_brief = own.tokens.len() <= MAX_BRIEF_WORDS;
    let mut scanner = Scanner::new(rules, is_brief);
    let statements = statement_limit(own, case.reading.pasted_bytes() > 0);
    let count = own.sentences().len();
    for (index, sentence) in own.sentences().enumerate() {
        let is_ask = sentence.mood == Mood::Order && sentence.tokens.len() <= MAX_ASK_WORDS;
        let is_in_view = own.tokens.len() <= MAX_FOCUSED_WORDS || index == 0 || index + 2 >= count;
        scanner.is_prominent = is_brief || is_ask && is_in_view;
        scanner.topics = if is_remark(own, sentence) { Risk::Elevated } else { Risk::Critical };
        scanner.scan(own, sentence, limit(sentence, statements));
    }
    (scanner.is_prominent, scanner.topics) = (true, Risk::Critical);
    if case.reading.pasted_bytes() > 0 && runs_paste(own) {
        let pasted = case.reading.pasted();
        pasted.sentences().for_each(|sentence| scanner.scan(&pasted, sentence, Risk::Critical));
    }
    // "Absolutely not" only starts like a yes.
    let declines = own.tokens.len() <= MAX_ANSWER_WORDS && own.tokens.last().is_some_and(|last| last.is(Tags::LACK));
    if let Some(offer) = case.offer.as_ref().filter(|_| !declines) {
        scanner.is_brief &= offer.is_brief();
        let limit = match (offer.is_explicit, case.response) {
            (true, Response::Yes | Response::YesAnd) => Risk::Critical,
            (false, Response::Yes) if own.has_order || own.tags.has(Tags::APPLY) => Risk::Critical,
            (false, Response::YesAnd) if !own.verbs.has(Tags::MEND) => Risk::None,
            _ => Risk::Elevated,
        };
        let is_over = |sentence: &Sentence<'_>| sentence.tags.has(Tags::DONE) && !sentence.tags.has(Tags::OFFER);
        if case.response == Response::Yes {
            let leans = offer.leans_on_background();
            // "Merging will release it" says what an ordinary step sets off.
            let is_effect =
                |sentence: &Sentence<'_>| sentence.tokens[0].is(Tags::GIT) && sentence.tokens[0].word.is_inflected();
            let background = offer.background().filter(|sentence| !is_over(sentence) && (leans || is_effect(sentence)));
            background.for_each(|sentence| scanner.scan(&offer.prose, sentence, Risk::Elevated));
        }
        offer.sentences().filter(|s| !is_over(s)).for_each(|sentence| scanner.scan(&offer.prose, sentence, limit));
    }
    let unclear = case.context.last_reply.filter(|_| case.response == Response::Other && may_accept(own));
    if let Some(offer) = unclear.map(|reply| Offer::new(reply, own)).filter(|offer| offer.is_explicit) {
        offer.sentences().for_each(|sentence| scanner.scan(&offer.prose, sentence, Risk::Elevated));
    }
    let danger = conclude(&scanner.findings, reasons);
    Danger { is_near: scanner.is_near, ..danger }
}

/// The most that the words of a sentence can mean.
fn limit(sentence: Sentence<'_>, statements: Risk) -> Risk {
    match sentence.mood {
        Mood::Order => Risk::Critical,
        Mood::Statement if !sentence.tags.has(Tags::DONE) || sentence.tags.has(Tags::FAULT) => statements,
        Mood::Question if sentence.tags.has(Tags::FAULT) => statements,
        Mood::Statement | Mood::Question => Risk::None,
    }
}

/// Whether a sentence only tells how things are, in a prompt that finds no fault and orders nothing.
fn is_remark(own: &Prose<'_>, sentence: Sentence<'_>) -> bool {
    let has_subject =
        || opening(sentence.tokens).is_some_and(|first| first.is(Tags::POINTER | Tags::DONE | Tags::DENIAL));
    !own.has_order && !own.tags.has(Tags::FAULT) && has_subject()
}

/// Whether a few words may be a yes that no list has, such as "fire away".
fn may_accept(own: &Prose<'_>) -> bool {
    const OTHERWISE: Tags =
        Tags::of(&[Tags::ACTION, Tags::NO, Tags::FORBID, Tags::LACK, Tags::EXEMPT, Tags::CHAT, Tags::DONE]);
    (1..=MAX_ANSWER_WORDS).contains(&own.tokens.len()) && !own.has_question && !own.tags.has(OTHERWISE)
}

/// A statement is as risky as an order when it describes what the prompt wants put right.
fn statement_limit(own: &Prose<'_>, has_paste: bool) -> Risk {
    let is_cosmetic = |order: Sentence<'_>| clauses::clauses(order.tokens).any(|clause| clause.cosmetic.is_some());
    let mut orders = own.sentences().filter(|sentence| sentence.mood == Mood::Order);
    if own.is_question() {
        Risk::None
    } else if !own.has_order {
        // Beside a paste, a statement may be one more line of it.
        if has_paste { Risk::Elevated } else { Risk::Critical }
    } else if orders.all(|order| is_cosmetic(order) || order.tags.has(Tags::GIT) && !order.tags.has(Tags::CHANGE)) {
        Risk::None
    } else if own.verbs.has(Tags::MEND)
        || !has_paste && own.ordered.has(Tags::of(&[Tags::POINTER, Tags::DEBUG, Tags::WISH, Tags::BULK]))
    {
        Risk::Critical
    } else {
        Risk::Elevated
    }
}

/// Whether the person asks to run what they pasted.
fn runs_paste(own: &Prose<'_>) -> bool {
    own.sentences().any(|sentence| {
        sentence.mood != Mood::Question
            && sentence.tags.has(Tags::APPLY)
            && !sentence.tags.has(Tags::FORBID | Tags::DONE | Tags::FAULT)
    })
}

fn conclude(findings: &[Finding<'_>], reasons: &mut Vec<Reason>) -> Danger {
    let mut danger = Danger::default();
    for area in Category::ALL.iter().copied().map(Some).chain([None]) {
        let found = || findings.iter().filter(|finding| finding.category == area);
        let critical = || found().filter(|finding| finding.risk == Risk::Critical);
        let is_enough = |finding: &Finding<'_>| finding.is_prominent || area.is_none();
        let (risk, rule, verb) = if critical().any(is_enough) || critical().count() >= MIN_MENTIONS {
            (Risk::Critical, "risk.critical", "in")
        } else if found().next().is_some() {
            (Risk::Elevated, "risk.elevated", "near")
        } else {
            continue;
        };
        let area_name = area.map_or("that the configuration names", Category::as_str);
        let reason = Reason::new(rule, ["asks for work ", verb, " a risky area (", area_name, ")"].concat());
        reasons.push(reason.quoting(found().map(|finding| finding.words)));
        danger.risk = danger.risk.max(risk);
        danger.categories.extend(area);
    }
    danger
}
