//! Finds the agent that a prompt asks for by name.

use super::Map;
use super::agent::Agent;
use super::words::{WordInText, words};

const MAX_NAME_WORDS: usize = 10;

const SUMMONS: [&str; 13] =
    ["use", "using", "ask", "have", "let", "run", "spawn", "launch", "call", "invoke", "dispatch", "via", "tell"];
/// These summon only through a later "to", as in "hand this to".
const HANDOVERS: [&str; 5] = ["delegate", "hand", "give", "send", "pass"];
const ARTICLES: [&str; 6] = ["the", "a", "an", "my", "our", "your"];
/// `t` is the end of "don't".
const NEGATIONS: [&str; 8] = ["not", "t", "dont", "never", "without", "stop", "avoid", "instead"];
const AGENT_WORDS: [&str; 4] = ["agent", "agents", "subagent", "subagents"];

/// Agents by the words of their names, so that `Code Reviewer` finds `code-reviewer`.
#[derive(Debug, Clone, Default)]
pub(super) struct Names(Map<String, usize>);

impl Names {
    pub fn new(agents: &[Agent]) -> Self {
        let full = agents.iter().map(|agent| agent.name.as_str()).enumerate();
        let without_plugin = full.clone().filter_map(|(agent, name)| Some((agent, name.rsplit_once(':')?.1)));
        let mut names = Map::default();
        for (agent, name) in full.chain(without_plugin) {
            let key: String = words(&name.to_lowercase()).flat_map(|word| [word.text, " "]).collect();
            names.entry(key).or_insert(agent);
        }
        Self(names)
    }

    /// The first agent that a lower-case prompt summons. Talk about an agent ("fix the x agent") summons nothing.
    pub fn asked_for(&self, prompt: &str) -> Option<usize> {
        let words: Vec<WordInText<'_>> = words(prompt).collect();
        (0..words.len()).find_map(|at| {
            let (before, rest) = words.split_at(at);
            let agent = self.mentioned(rest).or_else(|| summons(before).then(|| self.described(rest))?)?;
            (!clause(before, rest[0]).take(5).any(|word| NEGATIONS.contains(&word))).then_some(agent)
        })
    }

    /// `@agent-name`, or `@"name (agent)"` as the host's menu writes it.
    fn mentioned(&self, words: &[WordInText<'_>]) -> Option<usize> {
        let (first, rest) = words.split_first()?;
        if first.gap.ends_with('@') && first.text == "agent" {
            self.name_at(rest).map(|(agent, _)| agent)
        } else if first.gap.ends_with("@\"") {
            self.described(words)
        } else {
            None
        }
    }

    /// "the name agent", "agent name", or a hyphenated name before "to".
    fn described(&self, words: &[WordInText<'_>]) -> Option<usize> {
        let is = |word: Option<&WordInText<'_>>, any: &[&str]| word.is_some_and(|word| any.contains(&word.text));
        let words = &words[usize::from(is(words.first(), &ARTICLES))..];
        if let Some((agent, length)) = self.name_at(words) {
            let is_hyphenated = length > 1 && words[length - 1].gap == "-";
            let is_called_agent = is(words.get(length), &AGENT_WORDS) || is(words.get(length), &["sub"]);
            let is_plainly_a_name = is(words.get(length - 1), &AGENT_WORDS) || is(words.get(length), &["to"]);
            return (is_called_agent || (is_hyphenated && is_plainly_a_name)).then_some(agent);
        }
        let (agent, _) = is(words.first(), &AGENT_WORDS).then(|| self.name_at(&words[1..]))??;
        Some(agent)
    }

    /// The agent with the longest name that the words start with, and that length.
    fn name_at(&self, words: &[WordInText<'_>]) -> Option<(usize, usize)> {
        let mut name = String::new();
        let mut longest = None;
        for (word, length) in words.iter().zip(1..=MAX_NAME_WORDS) {
            name.extend([word.text, " "]);
            if words.get(length).is_none_or(|next| next.gap != "-") {
                longest = self.0.get(&name).map(|&agent| (agent, length)).or(longest);
            }
        }
        longest
    }
}

fn summons(before: &[WordInText<'_>]) -> bool {
    let Some((&last, earlier)) = before.split_last() else { return false };
    SUMMONS.contains(&last.text)
        || (last.text == "to" && clause(earlier, last).take(4).any(|word| HANDOVERS.contains(&word)))
}

/// The words that precede `word` in its clause, nearest first.
fn clause<'a>(before: &[WordInText<'a>], word: WordInText<'a>) -> impl Iterator<Item = &'a str> {
    let mut ended = word.opens_clause;
    before.iter().rev().take_while(move |word| !std::mem::replace(&mut ended, word.opens_clause)).map(|word| word.text)
}
