//! Groups lessons by what they share.

use std::collections::BTreeMap;

use serde::Serialize;

use super::lesson::{Lesson, MAX_PATHS, MAX_WORDS};
use crate::base::salt::is_hash;
use crate::base::{Kind, Rung, Salt, Tier, text};

/// How many failures of like work it takes.
pub const LESSONS_NEEDED: usize = 3;
/// A set of lessons has one bit for each.
pub(super) const MAX_LESSONS: usize = u128::BITS as usize;
/// How many words, and how many files, are named to the user.
const MAX_SHOWN: usize = 4;

/// Work that has needed a stronger model. The program shows it as a lesson.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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
    /// The hashes of the words that all of those tasks had. With no words and no paths, it covers all work of its kind
    /// and tier.
    pub words: Vec<String>,
    /// The files that all of them changed.
    pub paths: Vec<String>,
}

impl Habit {
    /// Its first few files, and its words by name or by count, safe to print. Absent if it covers all work of its kind
    /// and tier.
    pub fn subject(&self) -> Option<String> {
        let (hashes, words): (Vec<_>, Vec<_>) = self.words.iter().partition(|word| is_hash(word));
        let shown = words.into_iter().take(MAX_SHOWN).chain(self.paths.iter().take(MAX_SHOWN));
        let counted = match hashes.len() {
            0 => None,
            1 => Some("one word of its prompts".to_owned()),
            count => Some(format!("{count} words of its prompts")),
        };
        shown.map(|term| format!("{term:?}")).chain(counted).reduce(|all, term| format!("{all} or {term}"))
    }

    /// Puts each of these words in the place of its hash. Returns whether it has any of them.
    pub(super) fn name_words(&mut self, words: &[String], salt: Salt) -> bool {
        for kept in &mut self.words {
            if let Some(word) = words.iter().find(|word| salt.hash(word) == *kept) {
                kept.clone_from(word);
            }
        }
        self.words.sort_unstable();
        self.words.iter().any(|kept| words.contains(kept))
    }

    pub(super) fn is_of_all(&self, kind: Kind, tier: Tier) -> bool {
        self.words.is_empty() && self.paths.is_empty() && (self.kind, self.tier) == (kind, tier)
    }
}

/// What lessons can have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term<'a> {
    AllWork(Kind, Tier),
    Word(&'a str),
    Path(&'a str),
}

fn terms(lesson: &Lesson) -> impl Iterator<Item = Term<'_>> {
    let words = lesson.words.iter().take(MAX_WORDS).map(|word| Term::Word(word));
    let paths = lesson.paths.iter().take(MAX_PATHS).map(|path| Term::Path(path));
    words.chain(paths).chain((!lesson.has_subject()).then_some(Term::AllWork(lesson.kind, lesson.tier)))
}

/// One habit for each set of the newest lessons that share a term, those on all work first. A set that is still too
/// small to count is left out where a larger one includes it.
pub(super) fn among(lessons: &[&Lesson]) -> Vec<Habit> {
    let lessons = &lessons[lessons.len().saturating_sub(MAX_LESSONS)..];
    let mut sets: BTreeMap<Term<'_>, u128> = BTreeMap::new();
    for (index, lesson) in lessons.iter().enumerate() {
        terms(lesson).for_each(|term| *sets.entry(term).or_default() |= 1 << index);
    }
    let mut groups: BTreeMap<u128, Vec<Term<'_>>> = BTreeMap::new();
    for (term, set) in sets {
        groups.entry(set).or_default().push(term);
    }
    let is_included = |set: u128| groups.keys().any(|&other| other != set && other & set == set);
    let habits = groups.iter().filter_map(|(&set, terms)| {
        let members = lessons.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
        let habit = habit(&members.map(|(_, lesson)| *lesson).collect::<Vec<_>>(), terms)?;
        (habit.starts_on.is_some() || !is_included(set)).then_some(habit)
    });
    let mut habits: Vec<_> = habits.collect();
    habits.sort_by_key(|habit| !habit.is_of_all(habit.kind, habit.tier));
    habits
}

fn habit(lessons: &[&Lesson], terms: &[Term<'_>]) -> Option<Habit> {
    let Lesson { kind, tier, .. } = **lessons.last()?;
    let name = match *terms.first()? {
        Term::AllWork(kind, tier) => &format!("{tier} {kind}"),
        Term::Word(name) | Term::Path(name) => name,
    };
    // A task that climbs twice counts once for each model.
    let needed = |rung| lessons.iter().filter(|it| it.model >= rung && it.counted_for < Some(rung)).count();
    let mut habit = Habit {
        id: format!("{:06x}", text::fingerprint(name.as_bytes()) % (1 << 24)),
        kind,
        tier,
        failures: needed(Rung::Sonnet).max(needed(Rung::Opus)),
        starts_on: [Rung::Opus, Rung::Sonnet].into_iter().find(|&rung| needed(rung) >= LESSONS_NEEDED),
        words: Vec::new(),
        paths: Vec::new(),
    };
    for term in terms {
        match *term {
            Term::AllWork(..) => {}
            Term::Word(word) => habit.words.push(word.to_owned()),
            Term::Path(path) => habit.paths.push(path.to_owned()),
        }
    }
    Some(habit)
}
