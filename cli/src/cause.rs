//! Why a prompt got its route, in a user's words, for the reports that list prompts.

use std::fmt;

use serde::Serialize;
use tierwise::internal::{Rule, printable, redact, rule_in_words};
use tierwise::read::Reading;
use tierwise::{Decision, Reason, RouteRequest, Router};

use crate::words::size_of_work;

const EXCERPT_BYTES: usize = 240;
const MAX_WORDS: usize = 6;
/// In a longer prompt, no one word decides.
const MAX_WEIGHED_WORDS: usize = 40;
/// To leave out "the" or "it" changes the length and the grammar more than the meaning.
const MIN_WEIGHED_BYTES: usize = 4;

#[derive(Serialize)]
pub(crate) struct Cause {
    rule: String,
    reason: String,
    /// Without secrets.
    pub words: Vec<String>,
}

impl Cause {
    pub(crate) fn of(router: &Router, request: &RouteRequest, decision: &Decision) -> Self {
        let prompt = redact(&request.prompt);
        let reply = request.last_reply.as_deref().unwrap_or_default();
        let texts = [(&*request.prompt, &*prompt), (reply, &*redact(reply))];
        let is_about_prompt = |reason: &&Reason| {
            reason.rule == decision.rule || ["risk.", "verdict."].iter().any(|family| reason.rule.starts_with(family))
        };
        let mut words = Vec::new();
        for word in decision.reasons.iter().filter(is_about_prompt).flat_map(|reason| &reason.words) {
            // A quote may be part of a secret, which it would no longer show by itself.
            let is_secret = texts.iter().any(|(whole, redacted)| whole.contains(word) && !redacted.contains(word));
            let word = redact(word).into_owned();
            if !is_secret && !words.iter().any(|known: &String| word.contains(known)) {
                words.push(word);
            }
        }
        let is_by_size = decision.rule == Rule::OptimizeWork.id();
        if is_by_size && words.is_empty() {
            words = deciding_words(router, &prompt, request.last_reply.as_deref());
        }
        words.truncate(MAX_WORDS);
        let reason = if is_by_size {
            format!("reads as {} work ({})", size_of_work(decision.tier), decision.kind)
        } else {
            rule_in_words(&decision.rule).to_owned()
        };
        Self { rule: decision.rule.to_string(), reason, words }
    }
}

/// Safe to print, as quotes are escaped.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.reason, for_words(&self.words))
    }
}

/// The end of a sentence that names the words behind it, if there are any.
pub(crate) fn for_words(words: &[String]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| format!("{word:?}")).collect();
    if words.is_empty() { String::new() } else { format!(", for the words {}", quoted.join(", ")) }
}

/// The trained model weighs all of a prompt and quotes none of it. These are the words without which its route differs.
fn deciding_words(router: &Router, prompt: &str, last_reply: Option<&str>) -> Vec<String> {
    let words: Vec<_> = prompt.split_whitespace().take(MAX_WEIGHED_WORDS + 1).collect();
    if words.len() > MAX_WEIGHED_WORDS {
        return Vec::new();
    }
    let model = |words: &[&str]| {
        let request = RouteRequest { last_reply: last_reply.map(str::to_owned), ..RouteRequest::new(words.join(" ")) };
        router.route(request).recommended.model
    };
    let whole = model(&words);
    let mut deciding = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        let is_weighed = (MIN_WEIGHED_BYTES..=EXCERPT_BYTES).contains(&word.len());
        if is_weighed && model(&[&words[..index], &words[index + 1..]].concat()) != whole {
            deciding.push(word.to_owned());
        }
    }
    deciding
}

/// A prompt as one short line, without secrets or control characters.
pub(crate) fn excerpt(prompt: &str) -> String {
    // Secrets go first, since a cut could leave one unrecognisable.
    let excerpt = Reading::plain(&redact(prompt)).excerpt(EXCERPT_BYTES);
    printable(&excerpt.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}
