//! What the user says of checks: not to run them, to run them, or to write a test that fails.

use std::borrow::Cow;

use crate::base::text::head;
use crate::pipeline::read::Reading;
use crate::pipeline::read::prose::Prose;
use crate::pipeline::read::spelling::word_hash;
use crate::pipeline::read::tokens::{Stop, Token};

/// Only this many words at each end of a long prompt are read, since that is where people say how to work.
const END_WORDS: usize = 400;
const MAX_CLAUSE_BYTES: usize = 512;

/// What may open a clause before its verb.
const LEAD_INS: &[&str] = &[
    "please", "pls", "plz", "just", "and", "but", "so", "ok", "okay", "also", "now", "then", "you", "u", "can",
    "could", "theres", "there", "is", "for", "lets", "we", "oh", "btw", "do",
];
const NEGATIONS: &[&str] = &["dont", "not", "never", "no", "neednt", "shouldnt", "mustnt"];
/// What may stand between a negation and the check that it is about.
const FILLERS: &[&str] = &[
    "to", "need", "have", "bother", "worry", "about", "with", "run", "running", "rerun", "re", "execute", "the", "any",
    "all", "a", "of", "for", "unit", "cargo", "npm", "pnpm", "yarn", "bun", "go", "make", "try", "even", "do",
];
/// To rule out one of these leaves the other checks wanted.
const SUITES: &[&str] = &["full", "whole", "entire", "e2e", "integration", "slow"];
const CHECKS: &[&str] = &[
    "test",
    "tests",
    "testing",
    "check",
    "checks",
    "build",
    "builds",
    "building",
    "compile",
    "verify",
    "verifying",
    "verification",
    "suite",
    "pytest",
    "jest",
    "vitest",
    "rspec",
    "specs",
    "lint",
    "typecheck",
    "anything",
];
/// What may follow the check, if it is checks as such that are meant, and not "the tests in this file".
const CLOSERS: &[&str] = &[
    "yet",
    "now",
    "it",
    "this",
    "them",
    "anything",
    "please",
    "they",
    "as",
    "since",
    "because",
    "cause",
    "and",
    "or",
    "i",
    "ill",
    "ci",
    "locally",
    "here",
    "after",
    "afterwards",
    "at",
    "needed",
    "necessary",
    "required",
    "suite",
    "yourself",
    "just",
    "though",
    "today",
    "again",
    "theyre",
    "its",
];
const TESTS: &[&str] = &["test", "tests", "spec", "specs", "testcase"];
const WRITING: &[&str] =
    &["write", "add", "create", "craft", "make", "need", "want", "give", "commit", "reproduce", "repro", "with"];
const FINISHING: &[&str] = &["fix", "implement", "green", "pass", "passes", "solve"];

/// The same refusal in other languages.
const REFUSALS: [&str; 24] = [
    "no ejecutes los test",
    "no ejecutes las prueba",
    "no corras los test",
    "no corras las prueba",
    "sin ejecutar",
    "keine tests ausführen",
    "tests nicht aus",
    "ohne tests",
    "ne lance pas les tests",
    "sans lancer les tests",
    "não rode os testes",
    "sem rodar os testes",
    "не запускай тест",
    "без тестов",
    "不要运行测试",
    "不要跑测试",
    "不用跑测试",
    "不用测试",
    "跳过测试",
    "不用測試",
    "不用跑測試",
    "テストは不要",
    "テストは実行しない",
    "테스트는 실행하지",
];

/// Each of those refusals has one of these words, or a letter outside ASCII.
const FOREIGN_WORDS: &[&str] = &["ejecutes", "corras", "ejecutar", "nicht", "ohne", "lance", "lancer", "rodar"];

/// The hashes of the words of which every wish in ASCII has one. They spare most clauses the reading.
const TELLING_WORDS: [u32; CHECKS.len() + TESTS.len() + FOREIGN_WORDS.len()] = hashes(&[CHECKS, TESTS, FOREIGN_WORDS]);

/// Whether any of those hashes ends in a byte.
const HAS_LAST_BYTE: [bool; 256] = {
    let (mut has, mut at) = ([false; 256], 0);
    while at < TELLING_WORDS.len() {
        has[TELLING_WORDS[at] as usize % 256] = true;
        at += 1;
    }
    has
};

fn is_telling(hash: u32) -> bool {
    HAS_LAST_BYTE[hash as usize % 256] && TELLING_WORDS.contains(&hash)
}

const fn hashes<const N: usize>(mut lists: &[&[&str]]) -> [u32; N] {
    let (mut hashes, mut at) = ([0; N], 0);
    while let [list, later_lists @ ..] = lists {
        let mut words = *list;
        while let [word, later_words @ ..] = words {
            hashes[at] = word_hash(word);
            at += 1;
            words = later_words;
        }
        lists = later_lists;
    }
    hashes
}

#[derive(Default)]
pub(super) struct Wishes {
    /// Whether checks are wanted, if the prompt says.
    pub checks: Option<bool>,
    pub red_test: bool,
}

impl Wishes {
    pub fn of(reading: &Reading<'_>) -> Self {
        let prose = &reading.own;
        let (opening, rest) = prose.tokens.split_at(prose.tokens.len().min(END_WORDS));
        let ends = match rest.len().checked_sub(END_WORDS) {
            Some(skipped) => [opening, &rest[skipped..]],
            None => [&prose.tokens[..], &[]],
        };
        let clauses = ends.into_iter().flat_map(|end| end.split_inclusive(|token| token.stop >= Stop::Pause));
        let is_about_checks =
            |clause: &&[Token]| clause.iter().any(|token| is_telling(token.hash)) || !text_of(prose, clause).is_ascii();

        // The other clauses matter only to say what becomes of a test that is to be written.
        match Self::in_clauses(prose, clauses.clone().filter(is_about_checks)) {
            (_, true) => Self::in_clauses(prose, clauses).0,
            (wishes, false) => wishes,
        }
    }

    /// The wishes in these clauses, and whether any of them asks for a test.
    fn in_clauses<'a>(prose: &Prose<'_>, clauses: impl Iterator<Item = &'a [Token]>) -> (Self, bool) {
        let mut wishes = Self::default();
        let mut writes_test = false;
        let mut holds_back = false;
        let mut asks_for_test = false;
        for clause in clauses {
            let text = plainly_spelt(text_of(prose, clause));
            let mut words = Vec::with_capacity(clause.len());
            words.extend(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
            if has_foreign_refusal(&text, &words) {
                wishes.checks = Some(false);
            }
            for part in words.split(|word| matches!(*word, "and" | "but" | "then")) {
                let is_negated = part.iter().any(|word| is_in(NEGATIONS, word) || *word == "without");
                let finishes = || part.iter().any(|word| is_in(FINISHING, word) || word.starts_with("implement"));
                wishes.checks = wants_checks(part).or(wishes.checks);
                writes_test |= !is_negated && writes_tests(part);
                holds_back |= is_negated && finishes();
                wishes.red_test = asks_for_red_test(part) || (wishes.red_test && (is_negated || !finishes()));
                asks_for_test |= writes_test || wishes.red_test;
            }
        }
        wishes.red_test |= writes_test && holds_back;
        (wishes, asks_for_test)
    }
}

fn text_of<'a>(prose: &Prose<'a>, clause: &[Token]) -> &'a str {
    head(prose.between(clause[0], clause[clause.len() - 1]), MAX_CLAUSE_BYTES)
}

/// In lower case, and without apostrophes.
fn plainly_spelt(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ') {
        return text.into();
    }
    text.to_lowercase().replace(['\'', '’'], "").into()
}

fn has_foreign_refusal(text: &str, words: &[&str]) -> bool {
    let may_refuse = !text.is_ascii() || words.iter().any(|word| is_in(FOREIGN_WORDS, word));
    may_refuse && REFUSALS.iter().any(|refusal| text.contains(refusal))
}

fn is_in(list: &[&str], word: &str) -> bool {
    list.contains(&word)
}

fn skip<'a>(list: &[&str], words: &'a [&'a str]) -> &'a [&'a str] {
    &words[words.iter().take_while(|word| is_in(list, word)).count()..]
}

/// Whether the words name checks in general: "the tests", "running any tests yet".
fn names_checks(words: &[&str]) -> bool {
    match skip(FILLERS, words) {
        ["anything", ..] => words.first().is_some_and(|verb| verb.starts_with("run")),
        [check, "for", "now" | "this", ..] | [check] => is_in(CHECKS, check),
        [check, next, ..] => is_in(CHECKS, check) && is_in(CLOSERS, next),
        [] => false,
    }
}

fn wants_checks(words: &[&str]) -> Option<bool> {
    let is_negated = |words: &[&str]| words.iter().any(|word| is_in(NEGATIONS, word));
    match skip(LEAD_INS, words) {
        // "There are no tests" refuses nothing.
        ["no", next, ..] if *next != "need" && words.first() == Some(&"there") => None,
        [first, rest @ ..]
            if (is_in(NEGATIONS, first) || is_in(&["skip", "avoid", "stop"], first)) && names_checks(rest) =>
        {
            Some(false)
        }
        ["ill", rest @ ..] | ["i" | "ci", "will" | "can", rest @ ..] | ["let", "me" | "ci", rest @ ..]
            if names_checks(rest) =>
        {
            Some(false)
        }
        ["leave", rest @ .., "to", "me" | "ci"] if names_checks(rest) => Some(false),
        ["tests" | "testing", .., "not" | "arent" | "isnt", "needed" | "necessary" | "required"] => Some(false),
        ["run" | "rerun", rest @ ..]
            if skip(SUITES, skip(FILLERS, rest)).first().is_some_and(|check| is_in(CHECKS, check)) =>
        {
            Some(true)
        }
        ["test" | "verify", "it" | "this" | "that", ..] => Some(true),
        // "Never push without testing" asks for checks.
        _ => {
            let at = words.iter().position(|word| *word == "without")?;
            names_checks(&words[at + 1..]).then(|| is_negated(&words[..at]))
        }
    }
}

fn is_test(word: &str) -> bool {
    is_in(TESTS, word)
}

fn writes_tests(words: &[&str]) -> bool {
    matches!(skip(LEAD_INS, words), ["write" | "add" | "create" | "only", rest @ ..] if rest.iter().take(4).any(|word| is_test(word)))
}

fn asks_for_red_test(words: &[&str]) -> bool {
    let Some(at) = words.iter().position(|word| is_test(word)) else { return false };
    let (before, after) = words.split_at(at);
    let is_called_red = before.iter().rev().take(2).any(|word| matches!(*word, "failing" | "red"));
    let is_meant_to_fail = after.windows(2).any(|pair| {
        matches!(
            pair,
            ["that" | "which" | "should" | "must" | "to" | "currently" | "it", "fail" | "fails" | "failing"]
                | ["that" | "which", "reproduces"]
        )
    });
    let reproduces = before.iter().any(|word| is_in(&["reproduce", "repro"], word));
    if !is_called_red && !is_meant_to_fail && !reproduces {
        return false;
    }
    let is_written = before.iter().any(|word| is_in(WRITING, word));
    // "Make the failing test pass" and "fix the crash with the failing test" are about one that exists.
    let mends = before.iter().any(|word| is_in(FINISHING, word) || is_in(NEGATIONS, word))
        || (before.contains(&"make") && after.iter().any(|word| is_in(&["pass", "green"], word)))
        || (before.contains(&"the")
            && is_called_red
            && !is_in(&["write", "add", "create"], skip(LEAD_INS, before).first().unwrap_or(&"")));
    is_written && !mends
}

#[cfg(test)]
mod tests {
    use super::{REFUSALS, Reading, Wishes};

    #[test]
    fn no_refusal_is_lost_to_the_quick_tests() {
        for refusal in REFUSALS {
            assert_eq!(Wishes::of(&Reading::plain(refusal)).checks, Some(false), "{refusal}");
        }
    }
}
