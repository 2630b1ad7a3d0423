//! Finds descriptions so alike that either agent could be chosen.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::agent::Agent;
use super::index::{ONE, rarity};
use super::vocabulary::{Keyword, Term, Vocabulary};
use super::words::excerpt;

/// The share of two descriptions, in hundredths of their weight, that must be common to both.
const MIN_SHARED: u64 = 55;
/// Each word is compared with this many earlier users at most, which keeps the work linear.
const MAX_HOLDERS: usize = 64;
const MAX_WORDS: usize = 5;

/// An earlier agent that another resembles.
#[derive(Debug)]
pub(super) struct Overlap {
    pub earlier: usize,
    /// The most telling of the shared words.
    pub words: Vec<String>,
}

/// For each agent, the earlier one that it most resembles, if any does enough.
pub(super) fn overlaps<'a>(agents: impl Iterator<Item = &'a Agent>) -> Vec<Option<Overlap>> {
    let mut vocabulary = Vocabulary::new();
    let profiles: Vec<Profile> = agents.map(|agent| Profile::new(agent, &mut vocabulary)).collect();
    let mut holders: BTreeMap<Term, Vec<usize>> = BTreeMap::new();
    for (agent, profile) in profiles.iter().enumerate() {
        for &term in profile.words.keys() {
            holders.entry(term).or_default().push(agent);
        }
    }
    // A word that only the pair has is no commoner, for the pair, than one that only one of them has.
    let weight = |term: &Term| rarity(holders[term].len().max(2), profiles.len().max(2));
    let totals: Vec<u64> = profiles.iter().map(|profile| profile.words.keys().map(weight).sum()).collect();

    let closest = |(agent, profile): (usize, &Profile)| {
        let mut shared: BTreeMap<usize, u64> = BTreeMap::new();
        for term in profile.words.keys() {
            for &earlier in holders[term].iter().take(MAX_HOLDERS).take_while(|&&other| other < agent) {
                *shared.entry(earlier).or_default() += weight(term);
            }
        }
        let likeness =
            shared.into_iter().map(|(other, sum)| (2 * ONE * sum / (totals[agent] + totals[other]).max(1), other));
        let alike = likeness.filter(|&(share, other)| share >= MIN_SHARED && !profile.is_told_from(&profiles[other]));
        let (_, earlier) = alike.max_by_key(|&(share, other)| (share, Reverse(other)))?;
        let mut common: Vec<_> =
            profile.words.iter().filter(|(term, _)| profiles[earlier].words.contains_key(term)).collect();
        common.sort_by_key(|(term, _)| Reverse(weight(term)));
        Some(Overlap { earlier, words: common.iter().take(MAX_WORDS).map(|&(_, word)| word.clone()).collect() })
    };
    profiles.iter().enumerate().map(closest).collect()
}

struct Profile {
    /// The telling words of the description, each as it was written.
    words: BTreeMap<Term, String>,
    /// The topics that both the name and the description have.
    speciality: BTreeSet<Term>,
    /// Every topic of the description.
    subjects: BTreeSet<Term>,
}

impl Profile {
    fn new(agent: &Agent, vocabulary: &mut Vocabulary) -> Self {
        let (name, description) = (excerpt(&agent.name), excerpt(&agent.description));
        let (name, description) = (vocabulary.learn(&name), vocabulary.learn(&description));
        let topics =
            |keywords: &[Keyword<'_>]| keywords.iter().flat_map(|keyword| keyword.topics()).collect::<BTreeSet<_>>();
        let telling = description.iter().filter(|keyword| !keyword.is_common);
        let words = telling.filter_map(|keyword| Some((keyword.word()?, keyword.text.to_owned()))).collect();
        let subjects = topics(&description);
        Self { words, speciality: &topics(&name) & &subjects, subjects }
    }

    /// Agents made from one template, one for Rails and one for Django, share most words and are never confused.
    fn is_told_from(&self, other: &Self) -> bool {
        !self.speciality.is_subset(&other.subjects) && !other.speciality.is_subset(&self.subjects)
    }
}
