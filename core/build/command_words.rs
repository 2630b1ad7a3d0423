//! Compiles the lists of `data/commands/words.txt`, so that a look-up does not read through a list.

use std::fmt::Write;

use crate::spelling::list_key;
use crate::{Result, table_source};

/// A table of the whole words, and rows of the few that start or end with `*`.
pub fn source(text: &str) -> Result<String> {
    let (mut keys, mut rows) = (Vec::new(), String::new());
    for (list, words) in text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' ')) {
        let (patterns, whole): (Vec<_>, Vec<_>) =
            words.split(' ').partition(|word| word.starts_with('*') || word.ends_with('*'));
        keys.extend(whole.iter().map(|word| (list_key(list, word), 1)));
        if !patterns.is_empty() {
            writeln!(rows, "{list} {}", patterns.join(" "))?;
        }
    }
    Ok(format!(
        "pub(super) static WHOLE_WORDS: Table<'_> = {};\npub(super) static PATTERNS: RowFile = RowFile::new({rows:?});\n",
        table_source(&keys)
    ))
}
