//! Recognises what a description or a body says, from the patterns in `cues.txt`.

use super::Map;
use super::words::{WordInText, data_lines, words};

const CUES: &str = include_str!("../../data/agents/cues.txt");

/// How many words `..` may skip.
const MAX_SKIP: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(super) enum Cue {
    When,
    Input,
    Output,
    OtherLanguage,
    Explores,
    ReadsOnly,
    Reviews,
    Reasons,
    Leaf,
    Delegates,
    UsesSkill,
}

impl Cue {
    fn heading(self) -> &'static str {
        match self {
            Self::When => "when",
            Self::Input => "input",
            Self::Output => "output",
            Self::OtherLanguage => "other-language",
            Self::Explores => "explores",
            Self::ReadsOnly => "reads-only",
            Self::Reviews => "reviews",
            Self::Reasons => "reasons",
            Self::Leaf => "leaf",
            Self::Delegates => "delegates",
            Self::UsesSkill => "uses-skill",
        }
    }
}

#[derive(Debug)]
enum PatternPart {
    ClauseStart,
    Skip,
    AnyOf(Vec<&'static str>),
    NoneOf(Vec<&'static str>),
}

#[derive(Debug)]
pub(super) struct Cues(Map<&'static str, Vec<Vec<PatternPart>>>);

impl Cues {
    pub fn new() -> Self {
        let mut sections: Map<_, Vec<_>> = Map::default();
        let mut classes = Map::default();
        let mut heading = "";
        for line in data_lines(CUES) {
            if let Some((class, members)) = line.split_once(" = ") {
                classes.insert(class, members);
            } else if let Some(name) = line.strip_prefix('[') {
                heading = name.trim_end_matches(']');
            } else {
                sections
                    .entry(heading)
                    .or_default()
                    .push(line.split(' ').map(|text| pattern_part(text, &classes)).collect());
            }
        }
        Self(sections)
    }

    pub fn found(&self, cue: Cue, text: &str) -> bool {
        let text = text.to_lowercase();
        let words: Vec<_> = words(&text).collect();
        let patterns = self.0.get(cue.heading()).map_or(&[][..], Vec::as_slice);
        (0..words.len()).any(|at| patterns.iter().any(|pattern| starts_with(&words[at..], pattern)))
    }
}

fn pattern_part(text: &'static str, classes: &Map<&str, &'static str>) -> PatternPart {
    let choices = |text: &'static str| text.split('|').flat_map(|word| classes.get(word).unwrap_or(&word).split('|'));
    match (text, text.strip_prefix('!')) {
        ("^", _) => PatternPart::ClauseStart,
        ("..", _) => PatternPart::Skip,
        (_, Some(excluded)) => PatternPart::NoneOf(choices(excluded).collect()),
        (_, None) => PatternPart::AnyOf(choices(text).collect()),
    }
}

fn starts_with(words: &[WordInText<'_>], pattern: &[PatternPart]) -> bool {
    let Some((pattern_part, later)) = pattern.split_first() else { return true };
    let is_next = |choices: &[&str]| {
        let is = |word: &str, choice: &str| choice.strip_suffix('*').map_or(word == choice, |it| word.starts_with(it));
        words.first().is_some_and(|word| choices.iter().any(|choice| is(word.text, choice)))
    };
    match pattern_part {
        PatternPart::ClauseStart => words.first().is_some_and(|word| word.opens_clause) && starts_with(words, later),
        PatternPart::Skip => (0..=MAX_SKIP.min(words.len())).any(|skipped| starts_with(&words[skipped..], later)),
        PatternPart::AnyOf(choices) => is_next(choices) && starts_with(&words[1..], later),
        PatternPart::NoneOf(choices) => !is_next(choices) && starts_with(words, later),
    }
}
