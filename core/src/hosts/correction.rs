//! `/tierwise wrong`: the likely fixes for a route, and what each adds to the user's configuration.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::base::secrets::redact;
use crate::base::{Error, ErrorCode, Kind, Result, Rung, Tier};
use crate::pipeline::judge::Opinion;
use crate::router::{RouteRequest, Router};

/// Claude Code's dialog has four rows.
const MAX_CHOICES: usize = 4;
const MAX_PHRASE_BYTES: usize = 120;
/// Shorter words are mostly grammar.
const MIN_WORD_CHARS: usize = 4;
/// What a rule can call a prompt, from the mildest on.
const RATINGS: [(Tier, Option<Kind>); 4] =
    [(Tier::T1, None), (Tier::T2, None), (Tier::T3, None), (Tier::T3, Some(Kind::Design))];

/// A route that the user calls wrong.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CorrectRequest {
    /// Its prompt.
    pub prompt: String,
    /// The model that it went to.
    pub model: Rung,
    /// The words behind the task's floor.
    #[serde(default)]
    pub risky_words: Vec<String>,
    /// The project's folder.
    pub cwd: Option<String>,
    /// The fix to save. Without one, the answer lists those that could help.
    pub fix: Option<Fix>,
    /// Whether the fix is for every project, and not only this one.
    #[serde(default)]
    pub everywhere: bool,
}

/// A fix, with the words that it is tied to.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fix {
    /// They are no risk.
    NoRisk(String),
    /// They mark work that needs a stronger model.
    Stronger(String),
}

/// The words that each fix could be tied to. With none, that fix is no help.
#[derive(Debug, Clone, Serialize)]
pub struct FixChoices {
    /// For `no_risk`.
    no_risk: Vec<String>,
    /// For `stronger`.
    stronger: Vec<String>,
}

/// What to add to the user's configuration.
#[derive(Debug, Clone, Copy)]
pub enum Correction<'a> {
    /// An entry of `risk.ignore_words`.
    IgnoreWords(&'a str),
    /// A `[[rules]]` table with these words, tier and kind.
    Rule(&'a str, Tier, Option<Kind>),
}

impl CorrectRequest {
    /// The fixes that could help.
    pub fn choices(&self, router: &Router) -> FixChoices {
        // A floor may also come from a file's path, which no ignored word would help.
        let no_risk = self.risky_words.iter().filter(|word| !word.contains(['/', '\\'])).take(MAX_CHOICES).cloned();
        let stronger = if self.stronger_rating(router).is_some() { telling_words(&self.prompt) } else { Vec::new() };
        FixChoices { no_risk: no_risk.collect(), stronger }
    }

    /// What the chosen fix adds, if one is chosen.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidConfig`] if its words are no phrase, or there is no stronger model.
    pub fn correction(&self, router: &Router) -> Result<Option<Correction<'_>>> {
        let refuse = |problem: String| Err(Error::new(ErrorCode::InvalidConfig, problem));
        let Some(fix @ (Fix::NoRisk(words) | Fix::Stronger(words))) = &self.fix else { return Ok(None) };
        if !words.contains(char::is_alphanumeric) {
            return refuse("name a word or a phrase".to_owned());
        } else if words.len() > MAX_PHRASE_BYTES {
            return refuse(format!("a phrase has at most {MAX_PHRASE_BYTES} bytes"));
        }
        if matches!(fix, Fix::NoRisk(_)) {
            return Ok(Some(Correction::IgnoreWords(words.trim())));
        }
        match self.stronger_rating(router) {
            Some((tier, kind)) => Ok(Some(Correction::Rule(words.trim(), tier, kind))),
            None => refuse(format!("routing has no stronger model than {}", self.model)),
        }
    }

    /// The mildest rating under which the router gives this prompt a stronger model.
    fn stronger_rating(&self, router: &Router) -> Option<(Tier, Option<Kind>)> {
        RATINGS.into_iter().find(|&(tier, kind)| {
            let verdict = Some(Opinion { tier: Some(tier), kind, ..Opinion::default() });
            let decision = router.route(RouteRequest { verdict, ..RouteRequest::new(&*self.prompt) });
            decision.recommended.model > Some(self.model)
        })
    }
}

/// The longest words of a prompt, which are the likeliest to name its subject. No secret is among them.
fn telling_words(prompt: &str) -> Vec<String> {
    let text = redact(prompt).to_lowercase();
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| *word != "redacted");
    let mut words: Vec<_> =
        words.filter(|word| word.chars().count() >= MIN_WORD_CHARS && word.len() <= MAX_PHRASE_BYTES).collect();
    words.sort_unstable_by_key(|word| (Reverse(word.chars().count()), *word));
    words.dedup();
    words.into_iter().take(MAX_CHOICES).map(str::to_owned).collect()
}
