//! A prompt from the command line or from standard input.

use std::io::{self, IsTerminal};

use anyhow::Context as _;
use tierwise::internal::{MAX_REQUEST_BYTES, too_large};
use tierwise_store::boundary::read_input;

#[derive(clap::Args)]
pub(crate) struct Prompt {
    /// The prompt. Without one, or with `-`, it is read from standard input
    #[arg(value_name = "PROMPT")]
    words: Vec<String>,
}

impl Prompt {
    pub(crate) fn text(&self) -> anyhow::Result<String> {
        if !self.words.is_empty() && self.words != ["-"] {
            return Ok(self.words.join(" "));
        }
        anyhow::ensure!(!self.words.is_empty() || !io::stdin().is_terminal(), "give a prompt, or pipe one in");
        let input = read_input().context("cannot read the prompt")?;
        anyhow::ensure!(input.len() <= MAX_REQUEST_BYTES, too_large());
        String::from_utf8(input).context("the prompt is not UTF-8")
    }
}
