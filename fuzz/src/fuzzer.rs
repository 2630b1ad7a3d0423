//! Gives libFuzzer the target that `FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

use tierwise_fuzz::{Target, find};

static TARGET: LazyLock<&Target> =
    LazyLock::new(|| find(&std::env::var("FUZZ_TARGET").unwrap_or_default()).expect("FUZZ_TARGET names no target"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| (TARGET.check)(input));
