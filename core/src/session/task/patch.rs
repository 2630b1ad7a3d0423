//! The text of the task's latest edits, for whoever reviews them or takes them over. It is bounded, and no file holds it.

use serde::{Deserialize, Serialize};

use crate::base::text::{redact_and_shorten, tail};

const MAX_BYTES: usize = 24_000;
const EDIT_BYTES: usize = 12_000;
const CUT: &str = "[earlier edits are left out]";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Patch(String);

/// The lines of an edit: those before the change, those removed, those added, and those after.
pub(crate) struct Hunk<'a>([Vec<&'a str>; 4]);

impl<'a> Hunk<'a> {
    pub(crate) fn new(before: &'a str, after: &'a str) -> Self {
        let [mut removed, mut added] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
        let same_start = removed.iter().zip(&added).take_while(|(old, new)| old == new).count();
        let opening = removed.drain(..same_start).collect();
        added.drain(..same_start);
        let same_end = removed.iter().rev().zip(added.iter().rev()).take_while(|(old, new)| old == new).count();
        let closing = removed.split_off(removed.len() - same_end);
        added.truncate(added.len() - same_end);
        Self([opening, removed, added, closing])
    }

    /// An edit whose text is not given has changed a line at least.
    pub(crate) fn changed_lines(&self) -> usize {
        self.0[1].len().max(self.0[2].len()).max(1)
    }
}

impl Patch {
    pub(crate) const fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn add_edit(&mut self, path: &str, Hunk(parts): &Hunk<'_>) {
        let lines = [" ", "-", "+", " "]
            .iter()
            .zip(parts)
            .flat_map(|(mark, lines)| lines.iter().map(move |line| ["\n", mark, line]));
        self.add(&["--- ", path].into_iter().chain(lines.flatten()).collect::<String>());
    }

    pub(crate) fn add_command(&mut self, command: &str) {
        self.add(&["$ ", command].concat());
    }

    fn add(&mut self, text: &str) {
        self.0 += &redact_and_shorten(text, EDIT_BYTES);
        self.0.push('\n');
        if self.0.len() > MAX_BYTES {
            self.0 = self.latest(MAX_BYTES);
        }
    }

    /// As much of the end as fits, in whole lines.
    pub(crate) fn latest(&self, max_bytes: usize) -> String {
        if self.0.len() <= max_bytes {
            return self.0.clone();
        }
        let end = tail(&self.0, max_bytes - CUT.len());
        [CUT, &end[end.find('\n').unwrap_or_default()..]].concat()
    }

    pub(crate) fn whole(&self) -> String {
        self.0.clone()
    }
}
