//! The first stage: finds what the person wrote in a prompt, and the commands that open it.

pub(crate) mod bit_set;
mod commands;
mod excerpt;
mod injected;
mod lexicon;
mod pastes;
pub(crate) mod phrases;
mod plain_command;
pub(crate) mod prose;
pub(crate) mod spelling;
pub(crate) mod table;
pub(crate) mod tags;
pub(crate) mod tokens;

use std::borrow::Cow;
use std::ops::Range;

pub use commands::Commands;
use pastes::Part;
use prose::Prose;

use crate::base::text::without_bom;
use crate::config::Config;

/// A prompt, taken apart. Its words are found once, here, for all later stages.
#[derive(Debug, Clone)]
pub struct Reading<'a> {
    prompt: &'a str,
    commands: Commands,
    command_text: Range<usize>,
    has_injected: bool,
    /// The person's text, without blank ends.
    parts: Vec<Part>,
    pub(crate) slash_command: Option<&'a str>,
    /// The person's own words, without what they pasted.
    pub(crate) own: Prose<'a>,
}

/// Reads a prompt, in time and memory linear in its length.
///
/// ```
/// use tierwise::{Config, Rung, read::read};
///
/// let reading = read(&Config::default(), "am:opus why is this slow?");
/// assert_eq!(reading.commands().model, Some(Rung::Opus));
/// assert_eq!(reading.without_commands().as_deref(), Some("why is this slow?"));
/// ```
pub fn read<'a>(config: &Config, prompt: &'a str) -> Reading<'a> {
    take_apart(prompt, config.commands)
}

pub(crate) fn take_apart(prompt: &str, accept_commands: bool) -> Reading<'_> {
    let mut commands = Commands::default();
    let mut command_text = 0..0;
    let mut slash_command = None;
    let mut parts = Vec::new();
    let mut is_first = true;
    let has_injected = injected::split(prompt, |mut range| {
        let mut text = without_bom(prompt[range.clone()].trim_start()).trim_start();
        if text.is_empty() {
            return;
        }
        if is_first {
            is_first = false;
            let text_start = range.end - text.len();
            if accept_commands {
                text = commands.take(text);
                commands.fill_from(plain_command::choice(text));
            }
            range.start = range.end - text.len();
            command_text = text_start..range.start;
            slash_command = commands::slash_command(text);
        }
        pastes::split(prompt, range, &mut parts);
    });
    let own_ranges = parts.iter().filter(|part| !part.pasted).map(|part| part.range.clone());
    let own = match slash_command {
        // The name is a clause by itself, so that a verb after it opens one.
        Some(name) => Prose::new(prompt, own_ranges.flat_map(|range| cut_at(range, command_text.end + 1 + name.len()))),
        None => Prose::new(prompt, own_ranges),
    };
    Reading { prompt, commands, command_text, has_injected, parts, slash_command, own }
}

/// Whether Claude Code wrote all that the text says.
pub(crate) fn is_hosts(text: &str) -> bool {
    let mut is_blank = true;
    injected::split(text, |own| is_blank &= text[own].trim().is_empty());
    is_blank
}

/// The parts of a range before and after a position. Either may be empty.
fn cut_at(range: Range<usize>, position: usize) -> [Range<usize>; 2] {
    let position = position.clamp(range.start, range.end);
    [range.start..position, position..range.end]
}

impl<'a> Reading<'a> {
    /// Reads text that may give no `am:` command, such as a brief that a model wrote.
    pub fn plain(text: &'a str) -> Self {
        take_apart(text, false)
    }

    /// The `am:` commands at the very start of what the person wrote, and plain words there such as "use opus:".
    pub fn commands(&self) -> Commands {
        self.commands
    }

    /// The whole prompt with its `am:` commands removed, or `None` if it had none.
    pub fn without_commands(&self) -> Option<String> {
        let Range { start, end } = self.command_text;
        (start < end).then(|| [&self.prompt[..start], &self.prompt[end..]].concat())
    }

    /// The prompt from the first thing that the person wrote after their commands.
    pub(crate) fn after_commands(&self) -> &'a str {
        &self.prompt[self.command_text.end..]
    }

    /// Whether the prompt holds only text that the host wrote in the person's name.
    pub fn is_injected(&self) -> bool {
        self.has_injected && self.is_blank() && self.command_text.is_empty()
    }

    /// Whether nothing is left once commands and injected blocks are gone.
    pub fn is_blank(&self) -> bool {
        self.parts.is_empty()
    }

    /// The person's text without commands and injected blocks, in at most `max_bytes`.
    ///
    /// Longer text loses the middle of its pastes first, then the middle of the whole. An ellipsis marks each cut.
    pub fn excerpt(&self, max_bytes: usize) -> String {
        self.shortened(max_bytes).into_owned()
    }

    /// [`Self::excerpt`], without a copy where all of the text fits.
    pub(crate) fn shortened(&self, max_bytes: usize) -> Cow<'a, str> {
        excerpt::excerpt(self.prompt, &self.parts, max_bytes)
    }

    /// Whether the text has the marker that the host leaves where an image was pasted.
    pub(crate) fn marks_image(&self) -> bool {
        self.prompt.contains("[Image #")
    }

    fn pastes(&self) -> impl Iterator<Item = Range<usize>> {
        self.parts.iter().filter(|part| part.pasted).map(|part| part.range.clone())
    }

    pub(crate) fn pasted_bytes(&self) -> usize {
        self.pastes().map(|range| range.len()).sum()
    }

    /// The words of the pastes, which are read only when the person asks to run them.
    pub(crate) fn pasted(&self) -> Prose<'a> {
        Prose::new(self.prompt, self.pastes())
    }
}
