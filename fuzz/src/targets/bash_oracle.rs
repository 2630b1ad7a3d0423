//! The shell reader and `bash -n` agree on which generated scripts are valid.

use crate::oracles::{bash, choices};

pub fn check(bytes: &[u8]) {
    bash::assert_agreement(&bash::script(&mut choices::Choices(bytes)));
}
