//! Groups setbacks by what they share.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{LESSONS_NEEDED, MAX_LESSONS};
use crate::base::{Kind, Rung, Tier, text};
use crate::session::event::Setback;

/// How many words, and how many files, are named to the user.
const MAX_SHOWN: usize = 4;

/// Work that has needed a stronger model. The program shows it as a lesson.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Habit {
    /// What [`Learned::forget`](super::Learned::forget) takes.
    pub id: String,
    /// The sort of the latest such task.
    pub kind: Kind,
    /// Its size.
    pub tier: Tier,
    /// How often such work has needed a stronger model.
    pub failures: usize,
    /// The model that it starts on, once that is often enough.
    pub starts_on: Option<Rung>,
    /// The words that all of those tasks had. With no words and no paths, it covers all work of its kind and tier.
    pub words: Vec<String>,
    /// The files that all of them changed.
    pub paths: Vec<String>,
}

impl Habit {
    pub(super) fn of_all_work(kind: Kind, tier: Tier, failures: usize, starts_on: Option<Rung>) -> Self {
        let id = id(&format!("{tier} {kind}"));
        Self { id, kind, tier, failures, starts_on, words: Vec::new(), paths: Vec::new() }
    }

    /// Its first few words and files, quoted and safe to print.
    pub fn subject(&self) -> String {
        let shown = self.words.iter().take(MAX_SHOWN).chain(self.paths.iter().take(MAX_SHOWN));
        shown.map(|term| format!("{term:?}")).collect::<Vec<_>>().join(" or ")
    }
}

fn id(name: &str) -> String {
    format!("{:06x}", text::fingerprint(name.as_bytes()) % (1 << 24))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term<'a> {
    Word(&'a str),
    Path(&'a str),
}

/// One habit for each set of the newest setbacks that share a word or a file. A set that is still too small to count
/// is left out where a larger one includes it.
pub(super) fn among(setbacks: &[&Setback]) -> Vec<Habit> {
    let setbacks = &setbacks[setbacks.len().saturating_sub(MAX_LESSONS)..];
    // A set of setbacks has one bit for each.
    let mut sets: BTreeMap<Term<'_>, u64> = BTreeMap::new();
    for (index, setback) in setbacks.iter().enumerate() {
        let words = setback.words.iter().take(Setback::MAX_WORDS).map(|word| Term::Word(word));
        for term in words.chain(setback.paths.iter().take(Setback::MAX_PATHS).map(|path| Term::Path(path))) {
            *sets.entry(term).or_default() |= 1 << index;
        }
    }
    let mut groups: BTreeMap<u64, Vec<Term<'_>>> = BTreeMap::new();
    for (term, set) in sets {
        groups.entry(set).or_default().push(term);
    }
    let is_included = |set: u64| groups.keys().any(|&other| other != set && other & set == set);
    let habits = groups.iter().filter_map(|(&set, terms)| {
        let members = setbacks.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
        let habit = habit(&members.map(|(_, setback)| *setback).collect::<Vec<_>>(), terms)?;
        (habit.starts_on.is_some() || !is_included(set)).then_some(habit)
    });
    habits.collect()
}

fn habit(setbacks: &[&Setback], terms: &[Term<'_>]) -> Option<Habit> {
    let Setback { kind, tier, .. } = **setbacks.last()?;
    let (Term::Word(first) | Term::Path(first)) = terms.first()?;
    // A task that climbs twice counts once for each model.
    let needed = |rung| setbacks.iter().filter(|it| it.model >= rung && it.counted_for < Some(rung)).count();
    let mut habit = Habit {
        id: id(first),
        kind,
        tier,
        failures: needed(Rung::Sonnet).max(needed(Rung::Opus)),
        starts_on: [Rung::Opus, Rung::Sonnet].into_iter().find(|&rung| needed(rung) >= LESSONS_NEEDED),
        words: Vec::new(),
        paths: Vec::new(),
    };
    for term in terms {
        match *term {
            Term::Word(word) => habit.words.push(word.to_owned()),
            Term::Path(path) => habit.paths.push(path.to_owned()),
        }
    }
    Some(habit)
}
