//! Looks things up in the files of `data/commands`, in place.
//!
//! A row is a line that starts with its key and a space. `data/commands/README.md` describes the patterns.

use memchr::memmem;

use super::Call;

pub(super) const ALIASES: &str = include_str!("../../data/commands/aliases.txt");
pub(super) const REHEARSALS: &str = include_str!("../../data/commands/rehearsals.txt");
const WORDS: &str = include_str!("../../data/commands/words.txt");

const MAX_KEY_BYTES: usize = 32;

/// What follows the key in each of its rows.
pub(crate) fn rows(table: &'static str, key: &str) -> impl Iterator<Item = &'static str> + use<> {
    let usable = (1..=MAX_KEY_BYTES).contains(&key.len()) && key != "#" && !key.contains(' ');
    let first = usable.then(|| memmem::find(table.as_bytes(), ["\n", key, " "].concat().as_bytes())).flatten();
    // The rows of one key stand together.
    let (start, length) = first.map_or((table.len(), 0), |at| (at + 1, key.len() + 1));
    let (key, lines) = (&table[start..start + length], table[start..].lines());
    lines.map_while(move |line| line.strip_prefix(key)).map(str::trim)
}

/// Whether a list in `words.txt` has the word.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    rows(WORDS, list).flat_map(str::split_ascii_whitespace).any(|entry| fits(entry, word))
}

/// Whether a list in `words.txt` has any of the words in a name such as `test:e2e` or `BUILD_DIR`.
pub(crate) fn mentioned(list: &str, name: &str) -> bool {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.take(16).any(|word| listed(list, word))
}

/// The arguments that fit the words of the program's first matching pattern.
pub(crate) fn matches<'a>(table: &'static str, call: &'a Call) -> Option<Vec<&'a str>> {
    rows(table, &call.program).find_map(|pattern| match_pattern(pattern, call))
}

/// Whether a word is one of the `|`-separated choices, in any letter case. A choice may start or end with `*`.
pub(crate) fn fits(choices: &str, word: &str) -> bool {
    let word = word.as_bytes();
    choices.split('|').any(|choice| {
        let (part, text) = match choice.as_bytes() {
            [b'*', end @ ..] => (word.len().checked_sub(end.len()).map(|at| &word[at..]), end),
            [start @ .., b'*'] => (word.get(..start.len()), start),
            whole => (Some(word), whole),
        };
        part.is_some_and(|part| part.eq_ignore_ascii_case(text))
    })
}

fn match_pattern<'a>(pattern: &'static str, call: &'a Call) -> Option<Vec<&'a str>> {
    let given = |choices: &str| {
        if choices.starts_with('-') { call.has(choices) } else { call.args.iter().any(|arg| fits(choices, arg)) }
    };
    let (mut args, mut matched, mut anywhere) = (call.args.iter().map(String::as_str), Vec::new(), false);
    for term in pattern.split_ascii_whitespace() {
        match term {
            "." => {}
            ".." => anywhere = true,
            _ if term.starts_with('!') => (!given(&term[1..])).then_some(())?,
            _ if term.starts_with('-') => matched.push(term.split('|').find(|flag| call.has(flag))?),
            _ => matched.push(next_operand(&mut args, term, std::mem::take(&mut anywhere))?),
        }
    }
    Some(matched)
}

/// The next operand, if it fits. One that follows a flag may be that flag's value, and so may be passed over.
fn next_operand<'a>(args: &mut impl Iterator<Item = &'a str>, choices: &str, anywhere: bool) -> Option<&'a str> {
    let mut after_flag = false;
    while let Some(arg) = args.next() {
        if arg.starts_with("--") && listed("valued_flags", arg) {
            args.next();
        } else if arg.starts_with(['-', '+']) {
            after_flag = arg.starts_with('-') && !arg.contains('=');
        } else if fits(choices, arg) {
            return Some(arg);
        } else if !std::mem::take(&mut after_flag) && !anywhere {
            break;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_rows_of_each_key_stand_together_after_a_heading() {
        let tables = [
            super::ALIASES,
            super::REHEARSALS,
            super::WORDS,
            include_str!("../../data/commands/checks.txt"),
            include_str!("../../data/commands/destructive.txt"),
            include_str!("../../data/commands/wrappers.txt"),
            include_str!("../../data/commands/writers.txt"),
        ];
        for table in tables {
            let lines = || table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
            let keys: BTreeSet<_> = lines().map(|line| line.split(' ').next().unwrap()).collect();
            for key in keys {
                let written = lines().filter(|line| line.split(' ').next() == Some(key)).count();
                assert_eq!(super::rows(table, key).count(), written, "{key}");
            }
        }
    }
}
