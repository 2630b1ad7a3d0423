//! Finds the risky areas that a prompt asks to change, or approves changing.

mod antecedent;
mod clauses;
mod patterns;
mod scan;

pub(crate) use antecedent::subject_of;
pub(super) use clauses::is_negated;
use clauses::suspected_if;
use patterns::Strength;
use scan::{RiskyWords, Scanner, Weight};

use super::offer::ReplyOffer;
use super::response::{Response, only_answers};
use super::{Case, Rules, kind};
use crate::base::{Category, Reason, Risk, Rule};
use crate::pipeline::read::prose::{Mood, Prose, Sentence, opening};
use crate::pipeline::read::tags::Tags;
use crate::pipeline::read::tokens::Token;
use crate::pipeline::{CERTAIN, LIKELY, SUSPECTED, either};

/// Every word of a prompt this short is about its one ask.
const MAX_BRIEF_WORDS: usize = 48;
/// In a longer text, a risky word in an order in the middle is more often a passing mention than the ask.
const MAX_FOCUSED_WORDS: usize = 120;
/// A longer sentence of a long prompt reasons more than it asks.
const MAX_ASK_WORDS: usize = 28;
/// An answer in words that no list has is no longer than this.
const MAX_ANSWER_WORDS: usize = 4;
const MAX_SHORT_QUESTION_WORDS: usize = 12;
/// How many passing mentions of one area make it the subject.
const MIN_MENTIONS: usize = 3;
/// A longer text, such as a plan or a skill, mentions many areas that often.
const MAX_ONE_SUBJECT_WORDS: usize = 300;

/// The chance of risk, in percent, where words are only near one.
const CHANCE_WHEN_NEAR: u32 = 5;

/// The risk of a prompt.
#[derive(Debug, Default)]
pub(super) struct PromptRisk {
    pub(super) risk: Risk,
    pub(super) categories: Vec<Category>,
    pub(super) words: Vec<String>,
    /// In percent.
    pub(super) chance: u32,
    /// Whether the words may mean a critical risk, and do not say so plainly.
    pub(super) is_suspected: bool,
    /// Whether any of the words are the user's own.
    pub(super) is_own: bool,
    /// Whether the work touches something that may be risky, though no rule is met.
    pub(super) is_near: bool,
    /// Whether the conversation is about data frames after this prompt.
    pub(super) is_among_frames: bool,
    /// The areas whose risk only the user's ignored words would have had.
    pub(super) cleared: Vec<Category>,
}

pub(super) fn assess(case: &Case<'_>, rules: &Rules, reasons: &mut Vec<Reason>) -> PromptRisk {
    let own = &case.reading.own;
    let has_paste = case.reading.pasted_bytes() > 0;
    let spelt_out = antecedent::spelt_out(case);
    let mut scanner = Scanner::new(rules, own.tokens.len() <= MAX_BRIEF_WORDS);
    scanner.is_among_frames = case.context.is_among_frames;
    scan_own_words(&mut scanner, own, has_paste);
    if !has_paste && is_exercise(own) {
        scanner.found.retain_mut(RiskyWords::weaken);
    }
    if has_paste && runs_paste(own) {
        let pasted = case.reading.pasted();
        pasted.sentences().for_each(|sentence| scanner.scan(&pasted, sentence, Weight::up_to(Risk::Critical)));
    }
    // The object is a guess, so this is no plain order. A reply names more things than the user means.
    for (order, limit) in spelt_out.iter().zip([Risk::Critical, Risk::Elevated]) {
        let Some(order) = order else { continue };
        let order = Prose::whole(order);
        order.sentences().for_each(|all| scanner.scan(&order, all, Weight { is_order: false, ..Weight::up_to(limit) }));
    }
    scanner.is_near |= spelt_out[0].is_some();
    if let Some(offer) = &case.offer {
        scan_accepted_offer(&mut scanner, offer, own, case.response);
    } else if let Some(reply) = case.context.last_reply
        && case.response == Response::Other
        && only_answers(case.reading)
    {
        // A few words may be a yes that no list has, such as "fire away" or "thanks".
        let offer = ReplyOffer::new(reply, own);
        if offer.is_explicit {
            offer.sentences().for_each(|sentence| scanner.scan(&offer.prose, sentence, Weight::up_to(Risk::Elevated)));
        }
    }
    let risk = conclude(&scanner.found, own.tokens.len() <= MAX_ONE_SUBJECT_WORDS, reasons);
    for (&area, words) in &scanner.areas {
        reasons.push(Reason::of_area(&rules.area_names[area]).quoting([words]));
    }
    if let Some(words) = scanner.ignored {
        reasons.push(Reason::new(Rule::RiskIgnored, "the configuration calls these words harmless").quoting([words]));
    }
    scanner.cleared.retain(|area| !risk.categories.contains(area));
    PromptRisk { is_near: scanner.is_near, is_among_frames: scanner.is_among_frames, cleared: scanner.cleared, ..risk }
}

/// Whether a question names anything that would be risky in an order. In a short one, being near a risk is enough.
pub(super) fn is_named_in(own: &Prose<'_>, question: Sentence<'_>, rules: &Rules) -> bool {
    let mut scanner = Scanner::new(rules, false);
    scanner.scan(own, question, Weight::up_to(Risk::Critical));
    scanner.is_near && question.tokens.len() <= MAX_SHORT_QUESTION_WORDS || !scanner.found.is_empty()
}

/// Whether it is one sentence such as "write a Python function that …", which changes no code that is in use.
fn is_exercise(own: &Prose<'_>) -> bool {
    let is_any = |token: Token, words: &[&str]| words.iter().any(|word| own.spells(token, word));
    let [verb, article, rest @ ..] = &own.tokens[..] else { return false };
    own.spells(*verb, "write")
        && is_any(*article, &["a", "an"])
        && rest.iter().take(3).any(|&token| is_any(token, &["function", "program"]))
        && own.sentences().len() == 1
}

fn scan_own_words<'a>(scanner: &mut Scanner<'a>, own: &Prose<'a>, has_paste: bool) {
    let only_orders = own.sentences().all(|sentence| sentence.mood == Mood::Order);
    let statements = if only_orders { Risk::None } else { statement_limit(own, has_paste) };
    let count = own.sentences().len();
    for (index, sentence) in own.sentences().enumerate() {
        let is_ask = sentence.mood == Mood::Order && sentence.tokens.len() <= MAX_ASK_WORDS;
        let is_in_view = own.tokens.len() <= MAX_FOCUSED_WORDS || index == 0 || index + 2 >= count;
        let is_bug_report = scanner.is_brief && own.verbs.has(Tags::MEND);
        let weight = Weight {
            limit: limit(sentence, statements, is_bug_report),
            is_order: sentence.mood == Mood::Order,
            implies_verb: is_bug_report,
            is_prominent: scanner.is_brief || is_ask && is_in_view,
            is_remark: is_remark(own, sentence),
            is_last: index + 1 == count,
        };
        scanner.scan(own, sentence, weight);
    }
}

fn scan_accepted_offer<'a>(scanner: &mut Scanner<'a>, offer: &ReplyOffer<'a>, own: &Prose<'_>, response: Response) {
    // "Absolutely not" only starts like a yes.
    if (2..=MAX_ANSWER_WORDS).contains(&own.tokens.len()) && own.tokens.last().is_some_and(|last| last.is(Tags::LACK)) {
        return;
    }
    scanner.is_brief &= offer.is_brief();
    let limit = match (offer.is_explicit, response) {
        (true, Response::Yes) => Risk::Critical,
        // A long reply offers many things, and the rest of the prompt says which of them it takes.
        (true, Response::YesAnd) => suspected_if(!offer.is_brief() && !own.verbs.has(Tags::MEND)),
        (false, Response::Yes) if own.has_order || own.tags.has(Tags::APPLY) => Risk::Critical,
        (false, Response::YesAnd) if !own.verbs.has(Tags::MEND) => Risk::None,
        _ => Risk::Elevated,
    };
    let is_open = |sentence: &Sentence<'_>| !sentence.tags.has(Tags::DONE) || sentence.tags.has(Tags::OFFER);
    if response == Response::Yes {
        let leans = offer.leans_on_background();
        // "Merging will release it" says what an ordinary step sets off.
        let is_effect =
            |sentence: &Sentence<'_>| sentence.tokens[0].is(Tags::GIT) && sentence.tokens[0].word.is_inflected();
        for sentence in offer.background().filter(|sentence| is_open(sentence) && (leans || is_effect(sentence))) {
            scanner.scan(&offer.prose, sentence, Weight::up_to(Risk::Elevated));
        }
    }
    for sentence in offer.sentences().filter(is_open) {
        let is_prominent = offer.is_brief() || sentence.mood != Mood::Statement || sentence.tags.has(Tags::OFFER);
        scanner.scan(&offer.prose, sentence, Weight { is_prominent, ..Weight::up_to(limit) });
    }
}

/// The most that the words of a sentence can mean.
fn limit(sentence: Sentence<'_>, statements: Risk, is_bug_report: bool) -> Risk {
    match sentence.mood {
        Mood::Order => Risk::Critical,
        Mood::Statement if !sentence.tags.has(Tags::DONE) || sentence.tags.has(Tags::FAULT) => statements,
        // "It takes any password?? fix" only sounds like a question.
        Mood::Question if sentence.tags.has(Tags::FAULT) || is_bug_report => statements,
        Mood::Statement | Mood::Question => Risk::None,
    }
}

/// Whether a sentence only tells how things are, in a prompt that finds no fault and orders nothing.
fn is_remark(own: &Prose<'_>, sentence: Sentence<'_>) -> bool {
    let has_subject =
        || opening(sentence.tokens).is_some_and(|first| first.is(Tags::POINTER | Tags::DONE | Tags::DENIAL));
    !own.has_order && !own.tags.has(Tags::FAULT) && has_subject()
}

/// A statement is as risky as an order when it describes what the prompt wants put right.
fn statement_limit(own: &Prose<'_>, has_paste: bool) -> Risk {
    let is_cosmetic = |order: Sentence<'_>| clauses::clauses(order.tokens).any(|clause| clause.cosmetic.is_some());
    let mut orders = own.sentences().filter(|sentence| sentence.mood == Mood::Order);
    if own.is_question() {
        Risk::None
    } else if kind::is_plain_search(own) {
        // A search puts nothing right. In a long brief the statements are only background.
        if own.tokens.len() <= MAX_ASK_WORDS { Risk::Elevated } else { Risk::None }
    } else if !own.has_order {
        // Beside a paste, a statement may be one more line of it.
        suspected_if(has_paste)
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

/// Whether the person asks to run what they pasted, or goes on from it with an "and then".
fn runs_paste(own: &Prose<'_>) -> bool {
    let goes_on = own.tokens.first().is_some_and(|first| first.is(Tags::JOIN) && !first.is(Tags::CONTRAST));
    goes_on && !own.tags.has(Tags::FAULT) && !own.tags.has(Tags::INQUIRY)
        || own.sentences().any(|sentence| {
            sentence.mood != Mood::Question
                && sentence.tags.has(Tags::APPLY)
                && !sentence.tags.has(Tags::FORBID | Tags::DONE | Tags::FAULT)
        })
}

/// Gives each area the strength of its strongest words, and a reason that quotes them.
fn conclude(found: &[RiskyWords<'_>], has_one_subject: bool, reasons: &mut Vec<Reason>) -> PromptRisk {
    let mut all = PromptRisk::default();
    if found.is_empty() {
        return all;
    }
    for area in Category::ALL.iter().copied().map(Some).chain([None]) {
        let in_area = || found.iter().filter(|words| words.category == area);
        let plain = || in_area().filter(|words| words.strength == Strength::Plain);
        let Some(strongest) = in_area().map(|words| words.strength).max() else { continue };
        let is_asked = plain().any(|words| words.is_prominent || area.is_none());
        let is_ordered = plain().any(|words| words.is_prominent && words.is_ordered || area.is_none());
        let (risk, chance, rule, text) = if is_asked || has_one_subject && plain().count() >= MIN_MENTIONS {
            (
                Risk::Critical,
                if is_ordered { CERTAIN } else { LIKELY },
                Rule::RiskCritical,
                "asks for work in a risky area (",
            )
        } else if strongest >= Strength::Suspected {
            all.is_suspected = true;
            (Risk::Elevated, SUSPECTED, Rule::RiskSuspected, "may ask for work in a risky area (")
        } else {
            (Risk::Elevated, CHANCE_WHEN_NEAR, Rule::RiskElevated, "asks for work near a risky area (")
        };
        let area_name = area.map_or("that the configuration names", Category::as_str);
        let reason = Reason::new(rule, [text, area_name, ")"].concat()).quoting(in_area().map(|words| words.words));
        all.words.extend_from_slice(&reason.words);
        reasons.push(reason);
        all.risk = all.risk.max(risk);
        all.chance = either(all.chance, chance);
        all.is_own |= area.is_none();
        all.categories.extend(area);
    }
    all.is_suspected &= all.risk < Risk::Critical;
    all
}
