//! The shell reader and `bash -n` agree on which generated scripts are valid.

#![no_main]

#[path = "../../core/tests/suite/oracles/bash.rs"]
mod bash;
#[path = "../../core/tests/suite/oracles/choices.rs"]
mod choices;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    bash::assert_agreement(&bash::script(&mut choices::Choices(bytes)));
});
