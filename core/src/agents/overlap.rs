//! Finds descriptions so alike that either agent could be chosen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::index::{ONE, rarity};
use super::vocabulary::{Term, Vocabulary};
use super::words::excerpt;

/// The share of two descriptions, in hundredths of their weight, that must be common to both.
const MIN_SHARED: u64 = 60;
/// Each word is compared with this many earlier users at most, which keeps the work linear.
const MAX_HOLDERS: usize = 64;
const MAX_WORDS: usize = 5;

/// An earlier description that another resembles.
#[derive(Debug)]
pub(super) struct Overlap {
    pub earlier: usize,
    /// The most telling of the shared words.
    pub words: Vec<String>,
}

/// For each description, the earlier one that it most resembles, if any does enough.
pub(super) fn overlaps(descriptions: &[&str]) -> Vec<Option<Overlap>> {
    let mut vocabulary = Vocabulary::new();
    let texts: Vec<String> = descriptions.iter().map(|text| excerpt(text)).collect();
    let words: Vec<BTreeMap<Term, &str>> = texts
        .iter()
        .map(|text| vocabulary.learn(text).iter().filter_map(|token| Some((token.word()?, token.text))).collect())
        .collect();
    let mut holders: BTreeMap<Term, Vec<usize>> = BTreeMap::new();
    for (agent, words) in words.iter().enumerate() {
        for &term in words.keys() {
            holders.entry(term).or_default().push(agent);
        }
    }
    // A word that only the pair has is no commoner, for the pair, than one that only one of them has.
    let weight = |term: &Term| rarity(holders[term].len().max(2), texts.len().max(2));
    let totals: Vec<u64> = words.iter().map(|words| words.keys().map(weight).sum()).collect();

    let closest = |agent: usize| {
        let mut shared: BTreeMap<usize, u64> = BTreeMap::new();
        for term in words[agent].keys() {
            for &earlier in holders[term].iter().take(MAX_HOLDERS).take_while(|&&other| other < agent) {
                *shared.entry(earlier).or_default() += weight(term);
            }
        }
        let share =
            |(earlier, sum): (usize, u64)| (2 * ONE * sum / (totals[agent] + totals[earlier]).max(1), Reverse(earlier));
        let (_, Reverse(earlier)) = shared.into_iter().map(share).max().filter(|best| best.0 >= MIN_SHARED)?;
        let mut common: Vec<_> = words[agent].iter().filter(|(term, _)| words[earlier].contains_key(term)).collect();
        common.sort_by_key(|(term, _)| Reverse(weight(term)));
        Some(Overlap { earlier, words: common.iter().take(MAX_WORDS).map(|(_, word)| (**word).to_owned()).collect() })
    };
    (0..texts.len()).map(closest).collect()
}
