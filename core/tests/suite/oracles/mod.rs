//! The hand-written shell reader against Bash. A fuzz target shares these files.

// The Bash of macOS is too old to parse inside `$( )`, and Windows has none.
#![cfg(target_os = "linux")]

mod bash;
mod choices;

use proptest::prelude::*;

use crate::support::seeded;
use choices::Choices;

fn any_bytes() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 160)
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn the_shell_reader_and_bash_agree_on_which_scripts_are_valid(bytes in any_bytes()) {
        bash::assert_agreement(&bash::script(&mut Choices(&bytes)));
    }
}

#[test]
fn a_counting_loop_needs_its_three_parts() {
    for (header, is_valid) in [("i = 1", false), ("i = 0; i < 3", false), (";;", true), ("i = $(a; b); i; i--", true)] {
        assert_eq!(bash::assert_agreement(&format!("for (({header})) do a; done")), is_valid, "{header}");
    }
}

#[test]
fn the_generator_makes_both_valid_and_invalid_input() {
    let seeds: Vec<Vec<u8>> =
        (1..=100_u32).map(|seed| (1..160).map(|at| (seed * at * at * 654 / 97).to_le_bytes()[0]).collect()).collect();
    let scripts = seeds.iter().filter(|seed| bash::assert_agreement(&bash::script(&mut Choices(seed)))).count();
    assert!((20..=80).contains(&scripts), "{scripts}");
}
