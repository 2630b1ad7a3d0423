//! The frontmatter reader and `saphyr-parser` agree on generated headers that are strict YAML.

use crate::oracles::{choices, yaml};

pub fn check(bytes: &[u8]) {
    yaml::assert_agreement(&yaml::header(&mut choices::Choices(bytes)));
}
