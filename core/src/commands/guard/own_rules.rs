//! Matches calls against the user's own `deny`, `ask` and `pass` rules.

use std::cell::LazyCell;

use crate::commands::shell::{Call, table};

/// The first rule whose program the call runs, with all of the rule's other words among its arguments.
pub(super) fn first_naming<'a>(rules: &'a [String], call: &Call) -> Option<&'a str> {
    first_match(rules, call, |_, _| true)
}

/// Whether a rule names the call and accounts for each of its arguments, so that nothing else slips through with it.
pub(super) fn is_passed(rules: &[String], call: &Call) -> bool {
    let covers = |words: &[&str], args: &[String]| {
        args.iter().all(|arg| {
            // `data/*` must not reach `data/../src`.
            let leaves_folder = arg.split('/').any(|name| name == "..");
            words.iter().any(|word| *word == "*" || word == arg || (fits(word, arg) && !leaves_folder))
        })
    };
    !call.elsewhere && first_match(rules, call, covers).is_some()
}

/// Of git, a rule's second word is the subcommand, so that `git push` is not `git stash push`.
fn first_match<'a>(rules: &'a [String], call: &Call, also: impl Fn(&[&str], &[String]) -> bool) -> Option<&'a str> {
    let spelt = |call: &Call| call.args.iter().flat_map(|arg| single_words(arg)).collect::<Vec<_>>();
    let all_args = LazyCell::new(|| spelt(call));
    let git = LazyCell::new(|| call.git_subcommand().map(|git| (spelt(&git), git.program)));
    rules.iter().map(String::as_str).find(|rule| {
        let mut words = rule.split_whitespace().peekable();
        if !words.next().is_some_and(|program| call.runs(program)) {
            return false;
        }
        let args = match words.next_if(|word| call.program == "git" && !word.starts_with(['-', '*'])) {
            None => &*all_args,
            Some(wanted) => match &*git {
                Some((args, subcommand)) if table::fits(wanted, subcommand) => args,
                _ => return false,
            },
        };
        let words: Vec<_> = words.collect();
        words.iter().all(|word| *word == "*" || is_given(word, args)) && also(&words, args)
    })
}

fn is_given(word: &str, args: &[String]) -> bool {
    let has = |part: &String| args.iter().any(|arg| fits_one(part, arg));
    word.split('|').any(|choice| single_words(choice).iter().all(has))
}

fn fits(word: &str, arg: &str) -> bool {
    word.split('|').flat_map(single_words).any(|part| fits_one(&part, arg))
}

/// Letter case tells one flag from another, and no other words.
fn fits_one(word: &str, arg: &str) -> bool {
    if word.len() == 2 && word.starts_with('-') && word != "-*" { word == arg } else { table::fits(word, arg) }
}

/// One spelling for all: `-rf` is `-r` and `-f`, `--env=prod` is `--env` and `prod`, and `./data/` is `data`.
fn single_words(word: &str) -> Vec<String> {
    match (word.strip_prefix('-'), word.split_once('=')) {
        (Some(_), Some((flag, value))) => vec![flag.to_owned(), value.to_owned()],
        (Some(letters), None) if letters.len() > 1 && letters.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            letters.chars().map(|letter| format!("-{letter}")).collect()
        }
        _ => {
            let plain = word.trim_start_matches("./").trim_end_matches('/');
            vec![if plain.is_empty() { word } else { plain }.to_owned()]
        }
    }
}
