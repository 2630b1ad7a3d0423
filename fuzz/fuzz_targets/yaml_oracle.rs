//! The frontmatter reader and `saphyr-parser` agree on generated headers that are strict YAML.

#![no_main]

#[path = "../../core/tests/suite/oracles/choices.rs"]
mod choices;
#[path = "../../core/tests/suite/oracles/yaml.rs"]
mod yaml;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    yaml::assert_agreement(&yaml::header(&mut choices::Choices(bytes)));
});
