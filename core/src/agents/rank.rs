//! Ranks agents for a prompt, and picks one only if it fits.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::agent::Agent;
use super::index::{AgentIndex, ONE, Posting, rarity};
use super::vocabulary::{Keyword, Term};
use crate::base::Kind;
use crate::pipeline::assess::{Context, Rules, assess};
use crate::pipeline::read::{Reading, take_apart};

/// How much of a prompt is read. More would be mostly pasted text, which drowns the request.
const PROMPT_BYTES: usize = 1024;
const SHORTLIST: usize = 5;
const MAX_WORDS: usize = 8;

/// A term that the prompt repeats gains this much each time, twice at most.
const REPEAT_GAIN: u64 = 70;
/// The best agent must score this many hundredths of the next.
const MIN_LEAD: u64 = 120;

/// As much as two terms of art in a description give.
const MIN_EVIDENCE: usize = 4;
/// How many telling words a short prompt may have that are no concern of the agent's.
const MAX_UNEXPLAINED_WORDS: usize = 1;

/// The agents that fit a prompt.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Matches {
    /// Up to five agents, best first.
    pub matches: Vec<Match>,
    /// The agent that the prompt asks for by name, or else the best if it fits well and clearly leads.
    pub pick: Option<String>,
}

/// An agent that has something in common with a prompt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Match {
    /// The agent's name.
    pub name: String,
    /// Higher is better. Scores compare only within one answer.
    pub score: u64,
    /// The score as a percentage of all the scores in the answer.
    pub share: u64,
    /// The prompt's words that matched, in lower case, strongest first.
    pub words: Vec<String>,
}

impl AgentIndex {
    /// The agent that a prompt asks for by name, as in `@agent-reviewer` or "use the reviewer agent".
    pub fn named_in(&self, prompt: &str) -> Option<&Agent> {
        if self.agents.is_empty() {
            return None;
        }
        self.agents.get(self.names.asked_for(&request(&take_apart(prompt, true)))?)
    }

    /// Ranks the agents for a prompt. Of a long one, 1 KiB is used: its start and end, own words before pastes.
    pub fn rank(&self, prompt: &str) -> Matches {
        if self.agents.is_empty() {
            return Matches::default();
        }
        let reading = take_apart(prompt, true);
        let text = request(&reading);
        let mut keywords = self.vocabulary.keywords(&text);
        let mut scores = self.scores(&keywords);
        let named = self.names.asked_for(&text);
        if let Some(agent) = named {
            scores[agent] += scores.iter().max().unwrap_or(&0) + 1;
        }
        keywords.sort_by_key(|keyword| keyword.text);
        keywords.dedup_by_key(|keyword| keyword.text);

        let best = shortlist(&scores);
        let pick = named.or_else(|| {
            let winner = self.clear_winner(&best, &scores, &keywords)?;
            is_work(&reading).then_some(winner)
        });
        let total: u64 = best.iter().map(|&agent| scores[agent]).sum();
        let describe = |&agent: &usize| Match {
            name: self.agents[agent].name.clone(),
            score: scores[agent],
            share: (100 * scores[agent] + total / 2) / total,
            words: self.matched_words(agent, &keywords),
        };
        Matches {
            matches: best.iter().map(describe).collect(),
            pick: pick.map(|agent| self.agents[agent].name.clone()),
        }
    }

    fn scores(&self, keywords: &[Keyword<'_>]) -> Vec<u64> {
        let mut terms: Vec<Term> = keywords.iter().flat_map(|keyword| keyword.terms()).collect();
        terms.sort_unstable();
        let mut scores = vec![0; self.agents.len()];
        for run in terms.chunk_by(Term::eq) {
            let postings = self.postings(run[0]);
            let repeats = ONE + REPEAT_GAIN * (run.len().min(3) as u64 - 1);
            let weight = rarity(postings.len(), self.agents.len()) * worth(run[0]) * repeats / (ONE * ONE);
            for posting in postings {
                scores[posting.agent] += (weight * posting.weight).div_ceil(ONE);
            }
        }
        scores
    }

    /// Scores depend on the other agents, so the fit is judged apart: by how much of the prompt the best explains.
    fn clear_winner(&self, best: &[usize], scores: &[u64], keywords: &[Keyword<'_>]) -> Option<usize> {
        let &winner = best.first()?;
        let leads = best.get(1).is_none_or(|&next| scores[winner] * ONE >= scores[next] * MIN_LEAD);
        let telling = keywords.iter().filter(|keyword| !keyword.is_common);
        let evidence: usize = telling.clone().map(|keyword| self.evidence(winner, keyword)).sum();
        let explains_enough = evidence >= MIN_EVIDENCE && 3 * evidence >= 2 * telling.count();
        // One word alone may be meant in another sense, as "support" usually is.
        let witnesses = keywords.iter().filter(|keyword| self.speaks_for(winner, keyword));
        let fits = explains_enough && witnesses.count() > 1 || self.has_subject_and_task(winner, keywords);
        (leads && fits).then_some(winner)
    }

    /// A short prompt has too few words to add up. It fits an agent that has its subject, such as SQL, and its task,
    /// such as checking, if little else is asked.
    fn has_subject_and_task(&self, agent: usize, keywords: &[Keyword<'_>]) -> bool {
        let (shared, unexplained): (Vec<&Keyword<'_>>, Vec<_>) =
            keywords.iter().partition(|keyword| self.evidence(agent, keyword) > 0);
        let is_subject =
            |keyword: &&Keyword<'_>| !keyword.is_common && (keyword.is_file_type || self.evidence(agent, keyword) > 1);
        let others = unexplained.iter().filter(|keyword| !keyword.is_common).count();
        shared.iter().any(is_subject) && shared.len() > 1 && others <= MAX_UNEXPLAINED_WORDS
    }

    /// A common word speaks only for an agent that is named with it, as "code" does for `code-reviewer`.
    fn speaks_for(&self, agent: usize, keyword: &Keyword<'_>) -> bool {
        if keyword.is_common {
            keyword.word().and_then(|term| self.posting(term, agent)).is_some_and(|posting| posting.in_name)
        } else {
            self.evidence(agent, keyword) > 0
        }
    }

    /// How strongly one word speaks for an agent. A term of art counts double.
    fn evidence(&self, agent: usize, keyword: &Keyword<'_>) -> usize {
        match keyword.word().and_then(|term| self.posting(term, agent)) {
            Some(posting) => (1 + usize::from(posting.in_name)) * (1 + keyword.topics().take(1).count()),
            None => usize::from(keyword.topics().any(|term| self.posting(term, agent).is_some())),
        }
    }

    fn matched_words(&self, agent: usize, keywords: &[Keyword<'_>]) -> Vec<String> {
        let mut words: Vec<_> = keywords.iter().map(|keyword| (self.evidence(agent, keyword), keyword)).collect();
        words.retain(|&(evidence, _)| evidence > 0);
        words.sort_by_key(|&(evidence, keyword)| (keyword.is_common, Reverse(evidence)));
        words.iter().take(MAX_WORDS).map(|(_, keyword)| keyword.text.to_owned()).collect()
    }

    fn posting(&self, term: Term, agent: usize) -> Option<&Posting> {
        let postings = self.postings(term);
        postings.get(postings.binary_search_by_key(&agent, |posting| posting.agent).ok()?)
    }
}

fn request(reading: &Reading<'_>) -> String {
    reading.excerpt(PROMPT_BYTES).to_lowercase()
}

/// Chat and routine actions are quicker done than handed over, whatever words they share with an agent.
fn is_work(reading: &Reading<'_>) -> bool {
    !matches!(assess(&Rules::default(), reading, Context::default()).kind, Kind::Chat | Kind::Routine)
}

/// What a shared term is worth, in hundredths of a shared word.
fn worth(term: Term) -> u64 {
    match term {
        Term::Word(_) => ONE,
        Term::Phrase(..) => 30,
        Term::Topic(_) => 55,
    }
}

/// The agents with the highest scores, best first.
fn shortlist(scores: &[u64]) -> Vec<usize> {
    let mut best: Vec<usize> = Vec::with_capacity(SHORTLIST + 1);
    let mut to_beat = 0;
    for (agent, &score) in scores.iter().enumerate() {
        if score > to_beat {
            best.insert(best.partition_point(|&earlier| scores[earlier] >= score), agent);
            best.truncate(SHORTLIST);
            to_beat = best.get(SHORTLIST - 1).map_or(0, |&last| scores[last]);
        }
    }
    best
}
