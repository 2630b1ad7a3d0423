//! Whether a reply ends by asking the user something that the work waits for.

use crate::base::text::tail;

/// A question may be followed by this much: its options, or a closing sentence.
const CLOSING_BYTES: usize = 400;

/// These make a question of yes or no an offer of more work.
const OFFERS: &str = "i me like want any anything ready";
/// These make any question the courtesy that follows finished work.
const COURTESIES: &str =
    "else also too additionally commit push pr ship merge test tests verify run good sense help next";
/// A yes does not answer a question that starts with one of these.
const OPENINGS: &str = "what how where when who";
/// These show that a question in mid-reply is put to the user, and is not one that the reply goes on to answer.
const ADDRESSES: &str = "you your should shall which want prefer";

pub(super) fn waits_for_answer(reply: &str) -> bool {
    let closing = tail(reply.trim_end(), 2 * CLOSING_BYTES);
    let mut marks = closing.rmatch_indices(['?', '？']);
    marks.any(|(at, mark)| {
        let after = closing[at + mark.len()..].trim_start_matches(['*', '_', ')']);
        let ends_sentence = mark == "？" || after.is_empty() || after.starts_with(char::is_whitespace);
        let is_in_code = after.matches('`').count() % 2 == 1;
        ends_sentence
            && !is_in_code
            && after.len() <= CLOSING_BYTES
            && is_real_question(last_sentence(&closing[..at]), after)
    })
}

fn last_sentence(text: &str) -> &str {
    let line = text.rsplit('\n').next().unwrap_or(text);
    [". ", "! ", "? ", "。"].iter().fold(line, |rest, end| rest.rsplit(end).next().unwrap_or(rest))
}

fn is_real_question(question: &str, after: &str) -> bool {
    let words: Vec<_> = question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| word.eq_ignore_ascii_case(known));
    let has = |list: &str| words.iter().any(|word| is_in(list, word));
    let is_request = matches!(words[..], [verb, "you", ..] if is_in("can could", verb));
    let is_open = words.first().is_some_and(|first| is_in(OPENINGS, first)) || has("or");
    let is_put_to_user = after.trim().is_empty() || has(ADDRESSES);
    let is_awaited = after.split(|c: char| !c.is_alphanumeric()).any(|word| is_in("once until", word));
    is_put_to_user && (has("which") || !has(COURTESIES) && (!has(OFFERS) || is_open || is_request || is_awaited))
}
