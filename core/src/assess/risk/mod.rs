//! Finds the risky areas that a prompt asks to change, or approves changing.

mod clauses;
mod patterns;
mod scan;

use scan::{Finding, Scanner};

use super::stance::Response;
use super::{Case, Rules};
use crate::read::lexicon::Tags;
use crate::read::prose::{Mood, Prose, Sentence};
use crate::{Category, Reason, Risk};

/// In a longer text, one risky word in the middle is more often a passing mention than the ask.
const MAX_FOCUSED_WORDS: usize = 120;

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
    let mut scanner = Scanner::new(rules);
    let statements = statement_limit(own, case.reading.pasted_bytes() > 0);
    let count = own.sentences().len();
    for (index, sentence) in own.sentences().enumerate() {
        scanner.is_prominent = sentence.mood == Mood::Order && (index == 0 || index + 2 >= count);
        scanner.scan(own, sentence, limit(sentence, statements));
    }
    scanner.is_prominent = true;
    if case.reading.pasted_bytes() > 0 && runs_paste(own) {
        let pasted = case.reading.pasted();
        pasted.sentences().for_each(|sentence| scanner.scan(&pasted, sentence, Risk::Critical));
    }
    if let Some(offer) = &case.offer {
        let limit = match (offer.is_explicit, case.response) {
            (true, Response::Yes | Response::YesAnd) => Risk::Critical,
            (false, Response::Yes) if own.has_order || own.tags.has(Tags::APPLY) => Risk::Critical,
            (false, Response::YesAnd) if !own.verbs.has(Tags::MEND) => Risk::None,
            _ => Risk::Elevated,
        };
        let is_over = |sentence: &Sentence<'_>| sentence.tags.has(Tags::DONE) && !sentence.tags.has(Tags::OFFER);
        if case.response == Response::Yes && offer.is_vague() {
            let background = offer.background().filter(|sentence| !is_over(sentence));
            background.for_each(|sentence| scanner.scan(&offer.prose, sentence, Risk::Elevated));
        }
        offer.sentences().filter(|s| !is_over(s)).for_each(|sentence| scanner.scan(&offer.prose, sentence, limit));
    }
    let danger = conclude(&scanner.findings, own.tokens.len() <= MAX_FOCUSED_WORDS, reasons);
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

fn conclude(findings: &[Finding<'_>], is_focused: bool, reasons: &mut Vec<Reason>) -> Danger {
    let mut danger = Danger::default();
    for area in Category::ALL.iter().copied().map(Some).chain([None]) {
        let found = || findings.iter().filter(|finding| finding.category == area);
        let critical = || found().filter(|finding| finding.risk == Risk::Critical);
        let is_enough = |finding: &Finding<'_>| is_focused || finding.is_prominent || area.is_none();
        let (risk, rule, verb) = if critical().any(is_enough) || critical().count() > 1 {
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
