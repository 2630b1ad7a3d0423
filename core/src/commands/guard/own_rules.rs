//! Matches calls against the user's own `deny`, `ask` and `pass` rules.

use crate::commands::shell::{Call, table};

/// The first rule whose program the call runs, with all of the rule's other words among its arguments.
pub(super) fn first_naming<'a>(rules: &'a [String], call: &Call) -> Option<&'a str> {
    let names = |rule: &&str| {
        arguments_for(rule, call)
            .is_some_and(|(words, args)| words.iter().all(|word| *word == "*" || is_given(word, &args)))
    };
    rules.iter().map(String::as_str).find(names)
}

/// Whether a rule names the call and accounts for each of its arguments, so that nothing else slips through with it.
pub(super) fn is_passed(rules: &[String], call: &Call) -> bool {
    let covers = |rule: &String| {
        let Some((words, args)) = arguments_for(rule, call) else { return false };
        let is_named = |arg: &String| {
            // `data/*` must not reach `data/../src`.
            let leaves_folder = arg.split('/').any(|name| name == "..");
            words.iter().any(|word| *word == "*" || word == arg || (fits(word, arg) && !leaves_folder))
        };
        words.iter().all(|word| *word == "*" || is_given(word, &args)) && args.iter().all(is_named)
    };
    !call.elsewhere && rules.iter().any(covers)
}

/// The rule's words after its program and the call's arguments, if the call is of that program. Of git, the second
/// word is the subcommand, so that `git push` is not `git stash push`.
fn arguments_for<'a>(rule: &'a str, call: &Call) -> Option<(Vec<&'a str>, Vec<String>)> {
    let mut words = rule.split_whitespace().peekable();
    if !call.runs(words.next()?) {
        return None;
    }
    let args = match words.next_if(|word| call.program == "git" && !word.starts_with(['-', '*'])) {
        Some(subcommand) => call.git_subcommand().filter(|git| table::fits(subcommand, &git.program))?.args,
        None => call.args.clone(),
    };
    Some((words.collect(), args.iter().flat_map(|arg| single_words(arg)).collect()))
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
