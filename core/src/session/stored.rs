//! Keeps what is stored small.

use crate::base::text;

const MAX_MODEL_NAME_BYTES: usize = 256;
pub(super) const MAX_MODEL_NAMES: usize = 64;

/// Default values are not stored.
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
