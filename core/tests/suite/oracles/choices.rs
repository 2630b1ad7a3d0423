//! Turns bytes into choices, so that one generator serves a seeded test and a fuzzer.

/// Once the bytes run out, every choice is the first.
pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.split_off_first().map_or(0, |byte| usize::from(*byte) % limit)
    }

    pub fn of(&mut self, options: &[&'static str]) -> &'static str {
        options[self.below(options.len())]
    }
}
