//! Leaves a mistake out and keeps the rest, so that a typo costs neither the other settings nor the guard.

use serde_json::Value;

use super::Layers;
use super::merge::{Merged, Mistake, accumulates};
use crate::base::{Error, Result};
use crate::config::source::Assignment;

/// Each mistake costs another merge. A layer with more is left out whole.
const MAX_MISTAKES: usize = 32;

impl Layers {
    /// Takes in a mistake that may hide anything, such as a file that cannot be read.
    ///
    /// # Errors
    ///
    /// That mistake, unless the layers are lenient.
    pub fn go_on_after(&mut self, error: Error) -> Result<()> {
        if !self.is_lenient {
            return Err(error);
        }
        self.values.note_unread_rules();
        self.warn(&format!("{error}; going on without it, and the guard asks until it is mended"));
        Ok(())
    }

    /// Merges the assignments. Lenient layers take the faulty ones out first, and give `None` if there are too many.
    pub(super) fn merge_sound(&mut self, assignments: &mut Vec<Assignment>) -> Result<Option<Merged>> {
        let mut mistakes_left = MAX_MISTAKES;
        loop {
            match self.values.merge(assignments) {
                Ok(merged) => return Ok(Some(merged)),
                Err(Mistake { error, at }) if self.is_lenient && mistakes_left > 0 && at < assignments.len() => {
                    let faulty = assignments.remove(at);
                    let items = faulty.value.as_array().filter(|_| accumulates(&faulty.path));
                    let items = items.map_or(&[][..], Vec::as_slice);
                    if items.len() > 1 && self.values.merge(&[faulty.with_items(&[])]).is_ok() {
                        let sound = self.sound_items(&faulty, items, &mut mistakes_left)?;
                        if sound.len() < items.len() {
                            assignments.insert(at, faulty.with_items(&sound));
                            continue;
                        }
                    }
                    mistakes_left = mistakes_left.saturating_sub(1);
                    self.leave_out(&faulty, error)?;
                }
                Err(Mistake { error, .. }) => return self.go_on_after(error).map(|()| None),
            }
        }
    }

    /// Finds the faulty items of a list by halves.
    fn sound_items(&mut self, list: &Assignment, items: &[Value], mistakes_left: &mut usize) -> Result<Vec<Value>> {
        let part = [list.with_items(items)];
        let Err(Mistake { error, .. }) = self.values.merge(&part) else { return Ok(items.to_vec()) };
        if items.len() == 1 || *mistakes_left == 0 {
            *mistakes_left = mistakes_left.saturating_sub(1);
            return self.leave_out(&part[0], error).map(|()| Vec::new());
        }
        let (first, second) = items.split_at(items.len() / 2);
        Ok([self.sound_items(list, first, mistakes_left)?, self.sound_items(list, second, mistakes_left)?].concat())
    }

    fn leave_out(&mut self, entry: &Assignment, error: Error) -> Result<()> {
        if may_be_rule(&entry.key(), &entry.value.to_string()) {
            return self.go_on_after(error);
        }
        self.warn(&format!("{error}; going on without that entry"));
        Ok(())
    }
}

/// Whether an entry that makes no sense may have been meant for the guard, by its key or by its value.
pub(super) fn may_be_rule(key: &str, value: &str) -> bool {
    let text = format!("{key} {value}");
    let mut words = text.split(|c: char| !c.is_alphabetic());
    words.any(|word| ["guard", "guards", "deny", "ask"].iter().any(|known| word.eq_ignore_ascii_case(known)))
}
