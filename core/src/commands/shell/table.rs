//! Looks things up in the files of `data/commands`, whose README describes their rows.

use crate::pipeline::read::spelling::{list_key, word_hash};

#[expect(clippy::unreadable_literal, reason = "generated")]
mod compiled {
    use super::RowFile;
    use crate::pipeline::read::table::Table;
    include!(concat!(env!("OUT_DIR"), "/command_words.rs"));
}

pub(super) static ALIASES: RowFile = RowFile::new(include_str!("../../../data/commands/aliases.txt"));
pub(crate) static CHECKS: RowFile = RowFile::new(include_str!("../../../data/commands/checks.txt"));
pub(crate) static CODEMODS: RowFile = RowFile::new(include_str!("../../../data/commands/codemods.txt"));
pub(crate) static DEPENDENCIES: RowFile = RowFile::new(include_str!("../../../data/commands/dependencies.txt"));
pub(crate) static DESTRUCTIVE: RowFile = RowFile::new(include_str!("../../../data/commands/destructive.txt"));
pub(super) static DRY_RUNS: RowFile = RowFile::new(include_str!("../../../data/commands/dry-runs.txt"));
pub(crate) static REBUILDABLE: RowFile = RowFile::new(include_str!("../../../data/commands/rebuildable.txt"));
static WORDS: RowFile = RowFile::new(include_str!("../../../data/commands/words.txt"));
pub(super) static WRAPPERS: RowFile = RowFile::new(include_str!("../../../data/commands/wrappers.txt"));
pub(crate) static WRITERS: RowFile = RowFile::new(include_str!("../../../data/commands/writers.txt"));

const MAX_ROWS: usize = 512;

/// A text file of rows, which the compiler sorts by the hash of their keys for a binary search.
pub(crate) struct RowFile {
    text: &'static str,
    rows: [Row; MAX_ROWS],
    count: usize,
}

#[derive(Clone, Copy)]
struct Row {
    key_hash: u32,
    start: u16,
    key_end: u16,
    end: u16,
}

impl RowFile {
    /// An insertion sort, since a constant cannot call the library's. The rows of one key keep their order.
    #[expect(clippy::cast_possible_truncation, reason = "the length is checked")]
    const fn new(text: &'static str) -> Self {
        assert!(text.len() <= u16::MAX as usize);
        let bytes = text.as_bytes();
        let mut file = Self { text, rows: [Row { key_hash: 0, start: 0, key_end: 0, end: 0 }; MAX_ROWS], count: 0 };
        let mut start = 0;
        while start < bytes.len() {
            let end = find(bytes, start, b'\n');
            if end > start && bytes[start] != b'#' {
                let key_end = find(bytes, start, b' ');
                let key_hash = word_hash(text.split_at(key_end).0.split_at(start).1);
                let mut at = file.count;
                while at > 0 && key_hash < file.rows[at - 1].key_hash {
                    file.rows[at] = file.rows[at - 1];
                    at -= 1;
                }
                file.rows[at] = Row { key_hash, start: start as u16, key_end: key_end as u16, end: end as u16 };
                file.count += 1;
            }
            start = end + 1;
        }
        file
    }

    /// What follows the key in each of its rows.
    #[inline]
    pub fn rows(&self, key: &str) -> impl Iterator<Item = &'static str> {
        let (rows, key_hash) = (&self.rows[..self.count], word_hash(key));
        let first = rows.partition_point(|row| row.key_hash < key_hash);
        let alike = rows[first..].iter().take_while(move |row| row.key_hash == key_hash);
        let own = alike.filter(move |row| &self.text[row.start.into()..row.key_end.into()] == key);
        own.map(|row| &self.text[usize::from(row.key_end) + 1..row.end.into()])
    }
}

/// The position of the next `byte`, or of the line's end.
const fn find(bytes: &[u8], mut at: usize, byte: u8) -> usize {
    while at < bytes.len() && bytes[at] != byte && bytes[at] != b'\n' && bytes[at] != b'\r' {
        at += 1;
    }
    at
}

/// Whether a list in `words.txt` has the word.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    compiled::WHOLE_WORDS.get(list_key(list, word)).is_some()
        || compiled::PATTERNS.rows(list).any(|row| any_fits(row, b' ', word))
}

/// Whether a list has the word in this very letter case, as options need.
pub(crate) fn has_exactly(list: &str, word: &str) -> bool {
    WORDS.rows(list).any(|row| row.split(' ').any(|known| known == word))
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

#[cfg(test)]
mod tests {
    use super::{RowFile, listed};

    #[test]
    fn a_compiled_list_has_its_own_words_and_patterns_in_any_case() {
        assert!(listed("runners_of_many", "MAKE") && listed("databases", "App.DB"));
        assert!(!listed("runners_of_many", "mak") && !listed("databases", "make") && !listed("databases", ""));
    }

    #[test]
    fn rows_are_found_by_their_whole_key_in_the_order_of_the_file() {
        let file = RowFile::new("# go no\r\ngo-vet c\r\ngo b\r\n\r\nant d\r\ngo a");
        assert_eq!(file.rows("go").collect::<Vec<_>>(), ["b", "a"]);
        assert_eq!(["g", "#", "", "zig", "go b"].map(|key| file.rows(key).count()), [0; 5]);
    }
}
