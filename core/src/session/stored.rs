//! Keeps what is stored small.

use crate::base::text;

const MAX_MODEL_NAME_BYTES: usize = 256;
pub(super) const MAX_MODEL_NAMES: usize = 64;

/// Default values are not stored.
///
/// Text and lists of plain numbers should use `is_empty` instead. They are compared by `memcmp`, which takes over 100 ns
/// on some processors when both are empty, since it loads from their dangling addresses.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A model's name from outside, cut to a length that is safe to store.
pub(super) fn model_name(name: &str) -> String {
    text::head(name, MAX_MODEL_NAME_BYTES).to_owned()
}

pub(super) fn model_names(names: &[String]) -> Vec<String> {
    names.iter().take(MAX_MODEL_NAMES).map(|name| model_name(name)).collect()
}
