//! What most answers have in common, kept as Python values from one call to the next.

use std::vec::Drain;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt, PyString};
use tierwise::judge::INSTRUCTIONS;

const SLOTS: usize = 1 << 10;
const MAX_WORD_BYTES: usize = 24;

/// A field of a struct, or without a name an item of a list.
pub(super) type Field<'py> = (&'static str, Bound<'py, PyAny>);

/// Each string has one slot, until another takes it.
#[derive(Default)]
struct Slots<Text>(Vec<Option<(Text, Py<PyString>)>>);

impl<Text> Slots<Text> {
    fn at(&mut self, hash: usize) -> &mut Option<(Text, Py<PyString>)> {
        if self.0.is_empty() {
            self.0.resize_with(SLOTS, || None);
        }
        &mut self.0[hash % SLOTS]
    }
}

#[derive(Default)]
pub(super) struct Kept {
    /// The values of enums and the judges' instructions, by their address.
    fixed: Slots<&'static str>,
    /// Other short values, by a hash.
    words: Slots<Box<str>>,
    /// One for each set of fields that a struct has come with.
    patterns: Vec<Pattern>,
}

/// A dict to copy, which is several times quicker than to fill a new one.
struct Pattern {
    dict: Py<PyDict>,
    entries: Vec<Entry>,
}

struct Entry {
    name: &'static str,
    key: Py<PyString>,
    /// What the dict has there. Copies share it, so it is never a value that can change.
    value: Py<PyAny>,
}

impl Kept {
    pub(super) fn fixed<'py>(&mut self, py: Python<'py>, text: &'static str) -> Bound<'py, PyString> {
        let slot = self.fixed.at(text.as_ptr().addr());
        slot.take_if(|(kept, _)| !std::ptr::eq(*kept, text));
        slot.get_or_insert_with(|| (text, PyString::intern(py, text).unbind())).1.bind(py).clone()
    }

    pub(super) fn text<'py>(&mut self, py: Python<'py>, text: &str) -> Bound<'py, PyString> {
        let bytes = text.as_bytes();
        if let Some(fixed) = INSTRUCTIONS.iter().find(|fixed| std::ptr::eq(**fixed, text)) {
            return self.fixed(py, fixed);
        } else if bytes.is_empty() || bytes.len() > MAX_WORD_BYTES {
            return PyString::new(py, text);
        }
        let samples = [bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1]];
        let hash = samples.into_iter().fold(bytes.len(), |hash, byte| hash * 37 + usize::from(byte));
        let slot = self.words.at(hash);
        slot.take_if(|(kept, _)| **kept != *text);
        slot.get_or_insert_with(|| (text.into(), PyString::new(py, text).unbind())).1.bind(py).clone()
    }

    pub(super) fn dict<'py>(&mut self, py: Python<'py>, fields: Drain<'_, Field<'py>>) -> PyResult<Bound<'py, PyDict>> {
        let at =
            self.patterns.iter().position(|pattern| pattern.fits(fields.as_slice())).unwrap_or(self.patterns.len());
        if at == self.patterns.len() {
            self.patterns.push(Pattern::new(py, fields.as_slice())?);
        }
        let Pattern { dict, entries } = &self.patterns[at];
        let dict = dict.bind(py).copy()?;
        for (entry, (_, value)) in entries.iter().zip(fields) {
            if !value.is(&entry.value) {
                dict.set_item(&entry.key, value)?;
            }
        }
        Ok(dict)
    }
}

impl Pattern {
    fn new(py: Python<'_>, fields: &[Field<'_>]) -> PyResult<Self> {
        let dict = PyDict::new(py);
        let entries = fields.iter().map(|(name, value)| {
            let is_word =
                value.extract::<&str>().is_ok_and(|text| text.len() <= MAX_WORD_BYTES || INSTRUCTIONS.contains(&text));
            let is_shared = is_word || value.is_instance_of::<PyBool>() || value.is_instance_of::<PyInt>();
            let value = if is_shared { value.clone().unbind() } else { py.None() };
            let key = PyString::intern(py, name).unbind();
            dict.set_item(&key, &value)?;
            Ok(Entry { name, key, value })
        });
        Ok(Self { entries: entries.collect::<PyResult<_>>()?, dict: dict.unbind() })
    }

    /// Names are told apart by their addresses. Equal ones at two addresses only make one pattern more.
    fn fits(&self, fields: &[Field<'_>]) -> bool {
        self.entries.len() == fields.len()
            && self.entries.iter().zip(fields).all(|(entry, (name, _))| std::ptr::eq(entry.name, *name))
    }
}
