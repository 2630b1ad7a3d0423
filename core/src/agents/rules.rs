//! The lint rules that need only one file.

use std::collections::BTreeMap;

use super::agent::Agent;
use super::cues::{Cue, Cues};
use super::frontmatter::Document;
use super::problem::{Problem, quote};
use super::words::excerpt;
use super::yaml::{Field, Value};
use crate::base::text::head;
use crate::base::{Effort, Rung};

/// The keys that are worth guessing at when an unknown one resembles them. Other unknown keys do no harm.
const KEYS: [&str; 12] = [
    "name",
    "description",
    "tools",
    "disallowedTools",
    "model",
    "effort",
    "skills",
    "permissionMode",
    "mcpServers",
    "maxTurns",
    "initialPrompt",
    "isolation",
];
/// The labels of an example dialogue, which YAML takes for keys unless they are indented.
const EXAMPLE_LABELS: [&str; 5] = ["context", "user", "assistant", "example", "examples"];
/// So that one file cannot flood the report.
const MAX_PER_RULE: usize = 10;
/// A body states its role first, so its opening is searched for what the agent is meant to do.
const BODY_BYTES: usize = 16 * 1024;

/// A file that loads.
pub(super) struct LoadedFile<'a> {
    pub document: &'a Document<'a>,
    pub agent: &'a Agent,
    pub cues: &'a Cues,
}

impl LoadedFile<'_> {
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems: Vec<_> = self.text_cut_off().into_iter().chain(self.missing_from_description()).collect();
        problems.extend(self.repeated_keys().take(MAX_PER_RULE));
        problems.extend(self.document.fields.iter().filter_map(misspelt_key).take(MAX_PER_RULE));
        problems.extend(
            [self.model(), self.effort(), self.no_tools(), self.explorer(), self.spawn()].into_iter().flatten(),
        );
        problems.extend(self.unlisted_skills());
        problems.sort_by_key(|problem| problem.line);
        problems
    }

    fn warn(&self, rule: &'static str, key: &str, message: impl Into<String>, fix: impl Into<String>) -> Problem {
        Problem::warning(rule, self.document.line(key), message, fix)
    }

    fn text_cut_off(&self) -> Option<Problem> {
        let cut = |line, message: String, fix| Some(Problem::warning("file.cut", line, message, fix));
        if self.document.closed_early {
            let message = "Claude Code ends the frontmatter at the `---` in this line, and ignores what follows";
            return cut(self.document.body_line, message.to_owned(), "replace it with other punctuation");
        }
        let description = self.document.field("description")?;
        if let Some(comment) = self.document.comment(description) {
            let message = format!("Claude Code cuts the description at {}", quote(comment));
            return cut(description.line, message, "put the description in quotes");
        }
        let next = self.document.fields.iter().find(|field| field.line > description.line)?;
        EXAMPLE_LABELS.iter().find(|label| next.key.eq_ignore_ascii_case(label))?;
        let message = format!("Claude Code ends the description before {}, which it takes for a key", quote(&next.key));
        cut(next.line, message, "write `description: |` and indent all its text below")
    }

    /// The three things that the caller must learn from the description.
    fn missing_from_description(&self) -> impl Iterator<Item = Problem> {
        let parts = [
            (Cue::When, "description.when", "when to invoke the agent", "\"Use when …\" or \"Use after …\""),
            (Cue::Input, "description.input", "what input to give", "\"Give it …\": it cannot see the conversation"),
            (Cue::Output, "description.output", "what the agent returns", "\"Returns …\""),
        ];
        let description = excerpt(&self.agent.description);
        // The cues are English, so their absence from another language proves nothing.
        let letters = description.chars().filter(|c| c.is_alphabetic());
        let is_latin = 4 * letters.clone().filter(|c| !c.is_ascii()).count() <= letters.count();
        let is_judged = is_latin && !self.cues.found(Cue::OtherLanguage, &description);
        parts.into_iter().filter(move |part| is_judged && !self.cues.found(part.0, &description)).map(
            |(_, rule, what, example)| {
                let message = format!("the description does not say {what}");
                self.warn(rule, "description", message, format!("add a sentence such as {example}"))
            },
        )
    }

    fn repeated_keys(&self) -> impl Iterator<Item = Problem> {
        let mut lines = BTreeMap::new();
        self.document.fields.iter().filter(|field| KEYS.contains(&&*field.key)).filter_map(move |field| {
            let earlier = lines.insert(&field.key, field.line)?;
            let message = format!("this `{}` replaces the one on line {earlier}", field.key);
            Some(Problem::warning("key.repeated", field.line, message, "remove one of them"))
        })
    }

    fn model(&self) -> Option<Problem> {
        let model = self.agent.model.as_deref()?;
        // Gateways have ids of every shape, so only a near miss of an alias is surely wrong.
        let aliases = Rung::ALL.iter().map(|rung| rung.as_str()).chain(["inherit"]);
        let meant = aliases.into_iter().find(|alias| is_near_miss(&model.to_lowercase(), alias))?;
        Some(self.warn("model.unknown", "model", format!("{} is no model", quote(model)), format!("write `{meant}`")))
    }

    fn effort(&self) -> Option<Problem> {
        if self.agent.effort.is_some() {
            return None;
        }
        let written = self.document.text("effort")?;
        let levels: Vec<_> = Effort::ALL.iter().map(|effort| effort.as_str()).collect();
        let message = format!("Claude Code ignores the effort {}", quote(written));
        Some(self.warn("effort.unknown", "effort", message, format!("write one of {}", levels.join(", "))))
    }

    fn no_tools(&self) -> Option<Problem> {
        (self.document.field("tools")?.value == Value::List(Vec::new())).then(|| {
            let message = "Claude Code lists this agent as having all tools, but runs it with none";
            self.warn(
                "tools.empty",
                "tools",
                message,
                "name the tools that it needs, or remove the line to give it all",
            )
        })
    }

    /// The name and the first sentence of the description, which say what the agent is.
    fn role(&self) -> String {
        let first_sentence = self.agent.description.split(". ").next().unwrap_or_default();
        excerpt(&format!("{}. {first_sentence}", self.agent.name))
    }

    fn explorer(&self) -> Option<Problem> {
        let model = self.agent.model.as_deref().unwrap_or("inherit");
        let role = self.role();
        let judges = [Cue::Reviews, Cue::Reasons].iter().any(|&cue| self.cues.found(cue, &role));
        let only_explores = self.cues.found(Cue::Explores, &role) && !judges;
        let says_so = || self.cues.found(Cue::ReadsOnly, &excerpt(&format!("{role}. {}", self.agent.description)));
        let reads_only = self.agent.is_read_only() || (self.agent.tools.is_none() && says_so());
        (only_explores && reads_only && !model.to_lowercase().contains(Rung::Haiku.as_str())).then(|| {
            let runs_on = if model == "inherit" { "the session's model".to_owned() } else { quote(model) };
            let message = format!("this agent only searches and reads, but runs on {runs_on}");
            self.warn("explorer.model", "model", message, "write `model: haiku`")
        })
    }

    fn spawn(&self) -> Option<Problem> {
        if !self.agent.can_spawn() {
            return None;
        }
        let opening = head(self.document.body, BODY_BYTES);
        let says = |cue| [&excerpt(&self.agent.description), opening].iter().any(|text| self.cues.found(cue, text));
        let is_listed = self.agent.tools.as_ref().is_some_and(|tools| tools.iter().all(|tool| tool != "*"));
        // Most files list no tools. That is reported only where the role is plainly one agent's work.
        let is_suspect =
            is_listed || [Cue::Explores, Cue::Reviews].iter().any(|&cue| self.cues.found(cue, &self.role()));
        let message = if says(Cue::Leaf) {
            "this agent is told not to delegate, but can spawn others"
        } else if is_suspect && !says(Cue::Delegates) {
            "this agent can spawn others, but nothing in its file asks it to"
        } else {
            return None;
        };
        let fix = if is_listed { "remove `Agent` or `Task` from `tools`" } else { "add `disallowedTools: Agent`" };
        Some(self.warn("spawn.unintended", "tools", message, fix))
    }

    fn unlisted_skills(&self) -> Vec<Problem> {
        let mut known: Vec<&str> = self.agent.skills.iter().flatten().map(|skill| without_plugin(skill)).collect();
        known.sort_unstable();
        let mut found: Vec<(usize, &str)> = Vec::new();
        for (text, line) in self.document.body.lines().zip(self.document.body_line..) {
            let mut skills = skills_named(text).filter(|skill| known.binary_search(&without_plugin(skill)).is_err());
            let Some(first) = skills.next().filter(|_| self.cues.found(Cue::UsesSkill, &excerpt(text))) else {
                continue;
            };
            for skill in std::iter::once(first).chain(skills) {
                if found.len() < MAX_PER_RULE && found.iter().all(|&(_, earlier)| earlier != skill) {
                    found.push((line, skill));
                }
            }
        }
        let problem = |(line, skill)| {
            let message = format!("the body uses the skill {}, and subagents inherit no skills", quote(skill));
            Problem::warning("skills.unlisted", line, message, format!("list {} under `skills:`", quote(skill)))
        };
        found.into_iter().map(problem).collect()
    }
}

fn misspelt_key(field: &Field) -> Option<Problem> {
    let squeeze = |key: &str| key.replace(['-', '_'], "").to_lowercase();
    let written = squeeze(&field.key);
    // `allowed-tools` is what skills and commands call it.
    let written = if written == "allowedtools" { "tools" } else { &written };
    // Short words are one letter from too many others: `mode` is no slip for `model`.
    let is_slip = |key: &str| {
        key == written || (written.len() > 4 || key.strip_suffix('s') == Some(written)) && is_near_miss(written, key)
    };
    let meant = KEYS.iter().find(|key| is_slip(&squeeze(key)))?;
    (*meant != field.key).then(|| {
        let message = format!("Claude Code ignores the key {}", quote(&field.key));
        Problem::warning("key.unknown", field.line, message, format!("write `{meant}`"))
    })
}

fn is_near_miss(written: &str, word: &str) -> bool {
    written.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(written, word) == 1
}

fn without_plugin(skill: &str) -> &str {
    skill.rsplit(':').next().unwrap_or(skill)
}

/// The names beside the word "skill" in a line: "the pdf skill", "skill `pdf`", "Skill(pdf)".
fn skills_named(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split([' ', '(', ')']).filter(|word| !word.is_empty());
    let padded = std::iter::repeat_n("", 2).chain(words).chain([""]);
    let mut window = [""; 4];
    padded.filter_map(move |word| {
        window = [window[1], window[2], window[3], word];
        let [article, before, skill, after] = window;
        bare(skill).eq_ignore_ascii_case("skill").then_some(())?;
        let is_marked = |word: &str| word.starts_with(['`', '"', '\'', '*', '/']) || bare(word).contains(['-', ':']);
        let follows_the = article == "the" && !NOT_NAMES.contains(&before);
        let name = if is_marked(before) || follows_the { before } else { is_marked(after).then_some(after)? };
        let is_name_char = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_' | ':');
        Some(bare(name)).filter(|name| !name.is_empty() && name.chars().all(is_name_char))
    })
}

/// Words that stand where a name might, in "the … skill".
const NOT_NAMES: [&str; 14] = [
    "right",
    "relevant",
    "appropriate",
    "correct",
    "matching",
    "same",
    "new",
    "given",
    "target",
    "following",
    "best",
    "existing",
    "current",
    "corresponding",
];

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}
