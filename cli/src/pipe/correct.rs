//! `/tierwise wrong`: the likely fixes for a route, and saving the chosen one in the user's configuration file.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tierwise::judge::Opinion;
use tierwise::secrets::redact;
use tierwise::{Kind, RouteRequest, Router, Rung, Tier};
use tierwise_store::config::Options;
use tierwise_store::{Places, Project};
use toml_edit::{Table, Value};

use crate::config::edit;
use crate::config::file::{self, Scope};

/// Claude Code's dialog has four rows.
const MAX_CHOICES: usize = 4;
const MAX_PHRASE_BYTES: usize = 120;
/// Shorter words are mostly grammar.
const MIN_WORD_CHARS: usize = 4;
/// What a rule can call a prompt, from the mildest on.
const RATINGS: [(Tier, Option<Kind>); 4] =
    [(Tier::T1, None), (Tier::T2, None), (Tier::T3, None), (Tier::T3, Some(Kind::Design))];
const RULE_COMMENT: &str =
    "From `/tierwise wrong`: such a prompt needed a stronger model. Delete this table to undo it.";

/// A route that the user calls wrong.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Complaint {
    prompt: String,
    /// The model that it was routed to.
    model: Rung,
    /// The words behind the task's floor.
    #[serde(default)]
    risky_words: Vec<String>,
    cwd: Option<PathBuf>,
    /// Without one, the answer lists those that could help.
    fix: Option<Fix>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fix {
    NoRisk(String),
    Stronger(String),
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Reply {
    /// The words that each fix could be tied to. With none, that fix is no help.
    Choices { no_risk: Vec<String>, stronger: Vec<String> },
    /// `model` is where the prompt would go now, in a new session.
    Saved { path: String, model: Option<Rung> },
}

pub(super) fn answer(complaint: &Complaint, options: &Options) -> Result<Reply> {
    let places = Places::find(complaint.cwd.as_deref())?;
    let project = Project::load(places.clone(), options)?;
    let rating = complaint.stronger_rating(project.router());
    let saved = match &complaint.fix {
        None => {
            let stronger = if rating.is_some() { telling_words(&complaint.prompt) } else { Vec::new() };
            return Ok(Reply::Choices { no_risk: complaint.risky_choices(), stronger });
        }
        Some(Fix::NoRisk(words)) => {
            file::change(&places, Scope::User, |text| edit::add(text, "risk.ignore_words", phrase(words)?))?
        }
        Some(Fix::Stronger(words)) => {
            let (tier, kind) =
                rating.with_context(|| format!("routing has no stronger model than {}", complaint.model))?;
            let mut rule = Table::new();
            rule.insert("words", Value::from_iter([phrase(words)?]).into());
            rule.insert("tier", tier.as_str().into());
            rule.extend(kind.map(|kind| ("kind", kind.as_str())));
            file::change(&places, Scope::User, |text| edit::append_table(text, "rules", rule, RULE_COMMENT))?
        }
    };
    let model = Project::load(places, options)?.router().route(&*complaint.prompt).recommended.model;
    Ok(Reply::Saved { path: saved.path.to_string_lossy().into_owned(), model })
}

impl Complaint {
    /// A floor may also come from a file's path, which no ignored word would help.
    fn risky_choices(&self) -> Vec<String> {
        self.risky_words.iter().filter(|word| !word.contains(['/', '\\'])).take(MAX_CHOICES).cloned().collect()
    }

    /// The mildest rating under which the router gives this prompt a stronger model.
    fn stronger_rating(&self, router: &Router) -> Option<(Tier, Option<Kind>)> {
        RATINGS.into_iter().find(|&(tier, kind)| {
            let mut opinion = Opinion::default();
            opinion.tier = Some(tier);
            opinion.kind = kind;
            let mut request = RouteRequest::new(&*self.prompt);
            request.verdict = Some(opinion);
            router.route(request).recommended.model > Some(self.model)
        })
    }
}

fn phrase(words: &str) -> Result<&str> {
    ensure!(words.contains(char::is_alphanumeric), "name a word or a phrase");
    ensure!(words.len() <= MAX_PHRASE_BYTES, "a phrase has at most {MAX_PHRASE_BYTES} bytes");
    Ok(words.trim())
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
