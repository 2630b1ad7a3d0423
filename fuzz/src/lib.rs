//! The fuzz targets. `cargo test` runs each on its seeds, and `tools/fuzz` goes on from there with libFuzzer.

mod invariants;
mod seeds;
mod targets;

#[cfg(target_os = "linux")]
#[path = "../../core/tests/suite/oracles"]
mod oracles {
    pub mod bash;
    pub mod choices;
}

/// Invariants that hold for any input.
pub struct Target {
    pub name: &'static str,
    /// Panics if the input breaks one.
    pub check: fn(&[u8]),
    pub seeds: fn() -> Vec<String>,
}

/// Each name has a module in `targets/` and a function in `seeds.rs`. After it comes what the module's `check` takes.
macro_rules! targets {
    ($($(#[$only:meta])? $name:ident: $input:ident,)*) => {
        pub const TARGETS: &[Target] = &[$(
            $(#[$only])?
            Target {
                name: stringify!($name),
                check: |input| targets::$name::check($input(input)),
                seeds: seeds::$name,
            },
        )*];

        #[cfg(test)]
        mod holds_on_its_seeds {$(
            $(#[$only])?
            #[test]
            fn $name() {
                super::replay(stringify!($name));
            }
        )*}
    };
}

targets! {
    agent_file: text,
    #[cfg(target_os = "linux")]
    bash_oracle: bytes,
    c_abi: bytes,
    config: text,
    evidence: text,
    hook: bytes,
    judge: text,
    messages: bytes,
    prompt: text,
    response: bytes,
    session: bytes,
    shell: text,
    wire: bytes,
}

fn bytes(input: &[u8]) -> &[u8] {
    input
}

/// The input, up to its first byte that is not UTF-8.
fn text(input: &[u8]) -> &str {
    input.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

#[must_use]
pub fn find(name: &str) -> Option<&'static Target> {
    TARGETS.iter().find(|target| target.name == name)
}

#[cfg(test)]
fn replay(name: &str) {
    let target = find(name).unwrap();
    let seeds = std::collections::BTreeSet::from_iter((target.seeds)());
    assert!(!seeds.is_empty(), "no seeds");
    for seed in seeds {
        assert!(std::panic::catch_unwind(|| (target.check)(seed.as_bytes())).is_ok(), "on the seed {seed:?}");
    }
}
