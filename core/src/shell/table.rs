//! Looks things up in the files of `data/commands`, whose README describes their rows and patterns.

use super::Call;

pub(super) static ALIASES: Table = Table::new(include_str!("../../data/commands/aliases.txt"));
pub(super) static REHEARSALS: Table = Table::new(include_str!("../../data/commands/rehearsals.txt"));
static WORDS: Table = Table::new(include_str!("../../data/commands/words.txt"));

const SLOTS: usize = 512;

/// A text file of rows, with a hash index of their keys that the compiler builds.
pub(crate) struct Table {
    text: &'static str,
    /// Where the first row of each key starts. Zero, where the file's heading is, marks an empty slot.
    starts: [usize; SLOTS],
}

impl Table {
    pub const fn new(text: &'static str) -> Self {
        let (mut table, bytes) = (Self { text, starts: [0; SLOTS] }, text.as_bytes());
        let (mut at, mut keys, mut latest) = (1, 0, SLOTS);
        while at < bytes.len() {
            if bytes[at - 1] == b'\n' && !matches!(bytes[at], b'#' | b'\r' | b'\n') {
                let slot = table.slot(first_word(bytes, at));
                if slot != latest {
                    assert!(table.starts[slot] == 0, "the rows of one key must stand together");
                    assert!(keys < SLOTS / 2, "the index needs more slots");
                    (table.starts[slot], keys, latest) = (at, keys + 1, slot);
                }
            }
            at += 1;
        }
        table
    }

    /// The slot that holds a key, or else the empty one where it would go.
    const fn slot(&self, key: &[u8]) -> usize {
        let (mut slot, mut at) = (0, 0);
        while at < key.len() {
            slot = (slot * 31 + key[at] as usize) % SLOTS;
            at += 1;
        }
        while self.starts[slot] != 0 && !first_word(self.text.as_bytes(), self.starts[slot]).eq_ignore_ascii_case(key) {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }

    /// What follows the key in each of its rows.
    pub fn rows(&self, key: &str) -> impl Iterator<Item = &'static str> {
        let start = self.starts[self.slot(key.as_bytes())];
        let lines = if start == 0 { "" } else { &self.text[start..] }.lines();
        let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        rows.map_while(move |line| line.strip_prefix(key)?.strip_prefix(' '))
    }

    /// The arguments that fit the program's first matching pattern.
    pub fn matches<'a>(&self, call: &'a Call) -> Option<Vec<&'a str>> {
        self.rows(&call.program).find_map(|pattern| match_pattern(pattern, call))
    }
}

const fn first_word(bytes: &[u8], start: usize) -> &[u8] {
    let (rest, mut length) = (bytes.split_at(start).1, 0);
    while length < rest.len() && rest[length] != b' ' {
        length += 1;
    }
    rest.split_at(length).0
}

/// Whether a list in `words.txt` has the word.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    WORDS.rows(list).any(|row| any_fits(row, b' ', word))
}

/// Whether a list in `words.txt` has any of the words in a name such as `test:e2e` or `BUILD_DIR`.
pub(crate) fn mentioned(list: &str, name: &str) -> bool {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.take(16).any(|word| listed(list, word))
}

/// Whether a word is one of the `|`-separated choices, in any letter case. A choice may start or end with `*`.
pub(crate) fn fits(choices: &str, word: &str) -> bool {
    any_fits(choices, b'|', word)
}

fn any_fits(choices: &str, separator: u8, word: &str) -> bool {
    let word = word.as_bytes();
    choices.as_bytes().split(|byte| *byte == separator).any(|choice| {
        let (part, text) = match choice {
            [b'*', end @ ..] => (word.len().checked_sub(end.len()).map(|at| &word[at..]), end),
            [start @ .., b'*'] => (word.get(..start.len()), start),
            whole => (Some(word), whole),
        };
        part.is_some_and(|part| part.eq_ignore_ascii_case(text))
    })
}

fn match_pattern<'a>(pattern: &'static str, call: &'a Call) -> Option<Vec<&'a str>> {
    // A long flag also counts after `--`, as in `cargo fmt -- --check`.
    let passed_on = |flags: &str| call.args.iter().any(|arg| arg.starts_with("--") && fits(flags, arg));
    let given = |choices: &str| {
        if choices.starts_with('-') {
            call.has(choices) || passed_on(choices)
        } else {
            call.args.iter().any(|arg| fits(choices, arg))
        }
    };
    let (mut args, mut matched, mut anywhere) = (call.args.iter().map(String::as_str), Vec::new(), false);
    for term in pattern.split_ascii_whitespace() {
        match term {
            "." => {}
            ".." => anywhere = true,
            _ if term.starts_with('!') => (!given(&term[1..])).then_some(())?,
            _ if term.starts_with('-') => matched.push(term.split('|').find(|flag| given(flag))?),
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
