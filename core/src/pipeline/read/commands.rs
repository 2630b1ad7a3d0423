//! The `am:` commands and the slash command at the start of a prompt.

use serde::Serialize;

use crate::base::{Choice, Effort, Rung};

/// The `am:` commands that open a prompt. Of two models or two efforts, the later wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Commands {
    /// The model for this prompt: `am:haiku` to `am:fable`.
    pub model: Option<Rung>,
    /// The effort for this prompt: `am:low` to `am:max`.
    pub effort: Option<Effort>,
    /// `am:run` starts the workflow.
    pub run: bool,
    /// `am:direct` keeps the work with the main agent.
    pub direct: bool,
    /// `am:new` ends the task in progress.
    pub new: bool,
    /// `am:reset` lifts the session's pins.
    pub reset: bool,
}

impl Commands {
    /// The model and effort that they pin.
    pub const fn choice(self) -> Choice {
        Choice { model: self.model, effort: self.effort }
    }

    /// Takes the model and effort that no `am:` command has given.
    pub(super) fn fill_from(&mut self, choice: Choice) {
        self.model = self.model.or(choice.model);
        self.effort = self.effort.or(choice.effort);
    }

    /// Takes the commands off the start of `text`, with the space after them, and returns the rest.
    pub(super) fn take<'a>(&mut self, mut text: &'a str) -> &'a str {
        while let Some(rest) = self.take_one(text) {
            text = rest.trim_start();
        }
        text
    }

    fn take_one<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (_, text) = text.split_at_checked(3).filter(|(prefix, _)| prefix.eq_ignore_ascii_case("am:"))?;
        let (name, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphanumeric).count());
        let rest = rest.strip_prefix([',', ':']).unwrap_or(rest);
        if rest.starts_with(|next: char| next.is_ascii_punctuation()) {
            return None;
        }
        match name.to_ascii_lowercase().as_str() {
            "run" => self.run = true,
            "direct" => self.direct = true,
            "new" => self.new = true,
            "reset" => self.reset = true,
            other => match other.parse() {
                Ok(model) => self.model = Some(model),
                Err(_) => self.effort = Some(other.parse().ok()?),
            },
        }
        Some(rest)
    }
}

/// The name in a leading `/name`. A path such as `/usr/bin` or `/notes.md` is none.
pub(super) fn slash_command(text: &str) -> Option<&str> {
    let text = text.strip_prefix('/')?;
    let length = text.find(|c: char| !c.is_alphanumeric() && !"-_:".contains(c)).unwrap_or(text.len());
    let (name, rest) = text.split_at(length);
    (!name.is_empty() && rest.chars().next().is_none_or(char::is_whitespace)).then_some(name)
}
