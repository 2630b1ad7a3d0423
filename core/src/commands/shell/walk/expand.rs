//! Turns words into the text that a program would receive.

use super::{Frame, MAX_VARIABLES, Walker};
use crate::commands::shell::parse::Parser;
use crate::commands::shell::syntax::{Heredoc, Segment, ShellWord};
use crate::commands::shell::{OPAQUE, UNKNOWN, Unreadable, output, table};

/// The name under which a program reads a `<(…)`.
const PROCESS_FILE: &str = "/dev/fd/63";

/// A piece of a word: one text, or one for each round of a loop or member of an array.
struct Piece {
    texts: Vec<String>,
    splits: bool,
}

impl Walker<'_> {
    /// The arguments that a word becomes.
    pub(super) fn fields(&mut self, word: &ShellWord, frame: Frame) -> Result<Vec<String>, Unreadable> {
        self.expand(word, frame, true)
    }

    /// The values of a word where the shell does not split it.
    pub(super) fn values(&mut self, word: &ShellWord, frame: Frame) -> Result<Vec<String>, Unreadable> {
        self.expand(word, frame, false)
    }

    pub(super) fn heredoc(&mut self, heredoc: &Heredoc, frame: Frame) -> Result<String, Unreadable> {
        if heredoc.expands { self.interpolate(heredoc.body, frame) } else { Ok(heredoc.body.to_owned()) }
    }

    pub(super) fn lookup(&mut self, name: &str) -> Option<&mut Vec<String>> {
        self.variables.iter_mut().rev().take(MAX_VARIABLES).find(|(known, _)| known == name).map(|(_, values)| values)
    }

    fn interpolate(&mut self, text: &str, frame: Frame) -> Result<String, Unreadable> {
        self.spend(text.len())?;
        let frame = frame.deeper()?;
        let mut parser = Parser::new(text, frame.depth);
        let word = parser.text(None)?;
        Ok(self.values(&word, Frame { heredocs: &parser.heredocs, ..frame })?.join("\n"))
    }

    fn expand(&mut self, word: &ShellWord, frame: Frame, split: bool) -> Result<Vec<String>, Unreadable> {
        if let [Segment::Bare(text)] = word.0[..] {
            return Ok(if split { self.braces(text)? } else { vec![text.to_owned()] });
        }
        let pieces = word.0.iter().map(|part| self.piece(part, frame)).collect::<Result<Vec<_>, _>>()?;
        let mut fields = Vec::new();
        for round in 0..pieces.iter().map(|piece| piece.texts.len()).max().unwrap_or(0).max(1) {
            let mut field = String::new();
            for piece in &pieces {
                let text = piece.texts.get(round).or(piece.texts.last()).map_or("", String::as_str);
                self.spend(text.len() + 1)?;
                if split && piece.splits {
                    let mut words = text.split_ascii_whitespace();
                    field += words.next().unwrap_or_default();
                    fields.extend(words.map(|word| std::mem::replace(&mut field, word.to_owned())));
                } else {
                    field += text;
                }
            }
            if !(field.is_empty() && split && pieces.iter().all(|piece| piece.splits)) {
                fields.push(field);
            }
        }
        self.spend_words(fields.len())?;
        Ok(fields)
    }

    /// Expands the first `{a,b}` in a bare word.
    fn braces(&mut self, text: &str) -> Result<Vec<String>, Unreadable> {
        let group = text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
        let Some((before, (choices, after))) = group.filter(|(_, (choices, _))| choices.contains(',')) else {
            return Ok(vec![text.to_owned()]);
        };
        let expand =
            |choice: &str| self.spend(before.len() + after.len() + 32).map(|()| [before, choice, after].concat());
        choices.split(',').map(expand).collect()
    }

    fn piece(&mut self, part: &Segment, frame: Frame) -> Result<Piece, Unreadable> {
        let one = |text: &str| vec![text.to_owned()];
        let (texts, splits) = match part {
            Segment::Bare(text) => (one(text), false),
            Segment::Literal(text) => (one(text), false),
            Segment::Quoted(word) => (self.values(word, frame)?, false),
            Segment::Variable(name, modifier) => (self.variable(name, modifier, frame)?, true),
            Segment::Substitution(commands) => (one(self.subshell(commands, frame.captured())?.trim_end()), true),
            Segment::Backticks(source) => (one(self.script(source, frame.captured())?.trim_end()), true),
            Segment::Process(commands) => {
                let output = self.subshell(commands, frame.captured())?;
                let path = if output == OPAQUE { OPAQUE } else { PROCESS_FILE };
                self.variables.push((self.file_variable(path), vec![output]));
                (one(path), false)
            }
            Segment::Arithmetic(text) => (self.interpolate(text, frame).map(|_| one("0"))?, false),
            Segment::List(words) => {
                let members = words.iter().map(|word| self.fields(word, frame)).collect::<Result<Vec<_>, _>>()?;
                (members.concat(), false)
            }
        };
        Ok(Piece { texts, splits })
    }

    fn variable(&mut self, name: &str, modifier: &ShellWord, frame: Frame) -> Result<Vec<String>, Unreadable> {
        let modifier =
            if modifier.0.is_empty() { String::new() } else { self.values(modifier, frame.deeper()?)?.concat() };
        let fallback = [":-", ":=", "-"].iter().find_map(|operator| modifier.strip_prefix(operator));
        let keeps_value = modifier.is_empty() || fallback.is_some() || table::fits(":?*|[*|%/", &modifier);
        let value = match (self.lookup(name).cloned(), name) {
            _ if !keeps_value || name.is_empty() => UNKNOWN.to_owned(),
            (Some(values), _) => {
                self.spend(values.iter().map(|value| value.len() + 32).sum())?;
                return Ok(values);
            }
            (None, "HOME" | "USERPROFILE") => "~".to_owned(),
            (None, "APPDATA") => "~/AppData/Roaming".to_owned(),
            (None, "LOCALAPPDATA") => "~/AppData/Local".to_owned(),
            (None, "PWD") => output::working_dir(&self.dir),
            (None, "CLAUDE_PROJECT_DIR") => output::working_dir("."),
            (None, "TMPDIR" | "TMP" | "TEMP" | "RUNNER_TEMP") => "/tmp/".to_owned(),
            (None, "$" | "RANDOM") => "0".to_owned(),
            (None, _) => fallback.filter(|text| !text.is_empty()).map_or_else(|| format!("${name}"), str::to_owned),
        };
        Ok(vec![value])
    }
}
