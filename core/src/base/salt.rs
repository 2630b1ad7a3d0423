//! Salted hashes, by which a text can be known again without being kept.

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

const MARK: &str = "hash:";
/// A hash is short on purpose. It tells a few thousand texts apart, and a search for a password finds many that fit.
const HEX_DIGITS: usize = 6;

/// What makes one owner's hashes differ from another's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Salt(pub u64);

impl Salt {
    /// A text's hash. That of a hash is itself.
    pub(crate) fn hash(self, text: &str) -> String {
        if is_hash(text) {
            return text.to_owned();
        }
        let hash = SipHasher13::new_with_keys(self.0, 0).hash(text.as_bytes());
        format!("{MARK}{:0HEX_DIGITS$x}", hash >> (64 - 4 * HEX_DIGITS))
    }

    pub(crate) fn hash_all(self, texts: &mut [String]) {
        for text in texts {
            *text = self.hash(text);
        }
    }
}

pub(crate) fn is_hash(text: &str) -> bool {
    let digits = text.strip_prefix(MARK).unwrap_or_default();
    digits.len() == HEX_DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}
