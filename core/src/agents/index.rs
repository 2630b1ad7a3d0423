//! An inverted index of agents, weighted by BM25 in integers.

use super::Map;
use super::agent::Agent;
use super::named::Names;
use super::vocabulary::{Keyword, Term, Vocabulary};
use super::words::excerpt;

/// Weights are in hundredths.
pub(super) const ONE: u64 = 100;

/// A term in the name counts as this many in the description.
const NAME_COUNT: u64 = 2 * ONE;
/// How far a long description is discounted: BM25's `b`.
const LENGTH_DISCOUNT: u64 = 75;

/// Agents, indexed once so that ranking them for a prompt is quick.
#[derive(Debug, Clone, Default)]
pub struct AgentIndex {
    pub(super) agents: Vec<Agent>,
    pub(super) names: Names,
    pub(super) vocabulary: Vocabulary,
    postings: Map<Term, Vec<Posting>>,
}

/// An agent that has a term. Each term's postings are in the order of the agents.
#[derive(Debug, Clone, Copy)]
pub(super) struct Posting {
    pub agent: usize,
    pub weight: u64,
    pub in_name: bool,
}

impl AgentIndex {
    /// Indexes agents by name and description. Ties go to the earlier one.
    pub fn new(agents: Vec<Agent>) -> Self {
        if agents.is_empty() {
            return Self::default();
        }
        let mut vocabulary = Vocabulary::new();
        let texts: Vec<_> = agents.iter().map(|agent| (excerpt(&agent.name), excerpt(&agent.description))).collect();
        let keywords: Vec<_> =
            texts.iter().map(|(name, text)| (vocabulary.learn(name), vocabulary.learn(text))).collect();
        let total_length: u64 = keywords.iter().map(|(_, description)| description.len() as u64).sum();

        let mut postings: Map<Term, Vec<Posting>> = Map::default();
        for (agent, (name, description)) in keywords.iter().enumerate() {
            let relative_length = ONE * description.len() as u64 * agents.len() as u64 / total_length.max(1);
            for (term, weight, in_name) in weigh(name, description, relative_length) {
                postings.entry(term).or_default().push(Posting { agent, weight, in_name });
            }
        }
        Self { names: Names::new(&agents), agents, vocabulary, postings }
    }

    /// The agents, in the order in which they were given.
    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    /// The first agent with exactly this name.
    pub fn get(&self, name: &str) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.name == name)
    }

    pub(super) fn postings(&self, term: Term) -> &[Posting] {
        self.postings.get(&term).map_or(&[], Vec::as_slice)
    }
}

/// Each distinct term of one agent, with its weight and whether the name has it.
fn weigh(name: &[Keyword<'_>], description: &[Keyword<'_>], relative_length: u64) -> Vec<(Term, u64, bool)> {
    let mut terms = Vec::new();
    for (keywords, in_name) in [(name, true), (description, false)] {
        terms.extend(keywords.iter().flat_map(|keyword| keyword.terms()).map(|term| (term, in_name)));
    }
    terms.sort_unstable();
    let length_factor = ONE - LENGTH_DISCOUNT + LENGTH_DISCOUNT * relative_length / ONE;
    let weigh_run = |run: &[(Term, bool)]| {
        let term = run[0].0;
        let in_description = run.iter().filter(|(_, in_name)| !in_name).count();
        let in_name = in_description < run.len();
        let count = in_description as u64 * ONE * ONE / length_factor + u64::from(in_name) * NAME_COUNT;
        // BM25's `k1`. Repeating a word says little, but many words of one topic mark a specialist.
        let saturation = if matches!(term, Term::Topic(_)) { 3 * ONE } else { 60 };
        (term, count * (saturation + ONE) / (count + saturation), in_name)
    };
    terms.chunk_by(|a, b| a.0 == b.0).map(weigh_run).collect()
}

/// BM25's inverse document frequency, in hundredths of a bit, of a term that `holders` of `agents` have.
pub(super) fn rarity(holders: usize, agents: usize) -> u64 {
    log2(2 * agents as u64 + 2) - log2(2 * holders as u64 + 1)
}

/// Linear between powers of two, which is close enough and the same on every platform.
fn log2(value: u64) -> u64 {
    let whole = value.ilog2();
    u64::from(whole) * ONE + (((value - (1 << whole)) * ONE) >> whole)
}
