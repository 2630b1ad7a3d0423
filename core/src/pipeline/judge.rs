//! The second source of a verdict: two short model calls, which the core writes and reads and the host makes.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::{Category, Effort, Kind, Reason, Risk, Rule, Rung, Tier, text};
use crate::config::{Config, RiskRules};
use crate::pipeline::assess::Context;
use crate::pipeline::optimize::in_words;
use crate::pipeline::read::Reading;
use crate::pipeline::verdict::{OwnFindings, need_of};
use crate::pipeline::{Stance, Verdict, floor};

const PROMPT_BYTES: usize = 4_000;
const LAST_REPLY_BYTES: usize = 800;
/// A reply is one line of JSON, but a model may think first.
const MAX_REPLY_TOKENS: u32 = 1_024;
const MAX_REPLY_BYTES: usize = 8_192;
// How much of the user's own risk rules the judges are shown.
const MAX_OWN_LINES: usize = 32;
const MAX_WORDS_OF_AREA: usize = 8;
const OWN_WORD_BYTES: usize = 60;
const MAX_GIVEN_REASONS: usize = 64;

/// Two calls to make side by side. They share the model and the prompt, and differ in the system prompt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct JudgeRequests {
    /// The rung to call.
    pub model: Rung,
    /// The id on that rung.
    pub model_id: String,
    /// The effort for both. Null for a model that takes none.
    pub effort: Option<Effort>,
    /// How long to wait for both.
    pub deadline_ms: u32,
    /// The user message of both calls.
    pub prompt: String,
    /// Each judge's system prompt.
    pub system: JudgePrompts,
}

impl JudgeRequests {
    /// The two calls as requests to the Messages API: the effort judge's, then the tier judge's.
    pub fn bodies(&self) -> [Value; 2] {
        [&self.system.effort, &self.system.tier].map(|system| {
            let messages = json!([{ "role": "user", "content": self.prompt }]);
            let mut body =
                json!({ "model": self.model_id, "max_tokens": MAX_REPLY_TOKENS, "system": system, "messages": messages });
            if let Some(effort) = self.effort {
                body["output_config"] = json!({ "effort": effort });
            }
            body
        })
    }
}

/// A system prompt for each judge, under the name by which `judge_replies` takes its reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct JudgePrompts {
    /// For the judge that rates effort.
    pub effort: Cow<'static, str>,
    /// For the judge that rates tier and need.
    pub tier: Cow<'static, str>,
}

/// What the judges said. Leave out one that was late or failed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct JudgeReplies {
    /// The text of the effort judge's reply.
    pub effort: Option<String>,
    /// The text of the tier judge's reply.
    pub tier: Option<String>,
}

impl JudgeReplies {
    /// The two replies.
    pub const fn new(effort: Option<String>, tier: Option<String>) -> Self {
        Self { effort, tier }
    }
}

/// Parts of a verdict that come from outside: from a judge, or from a caller with a classifier of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Opinion {
    /// The size of the work. It makes the verdict sure.
    pub tier: Option<Tier>,
    /// The sort of work.
    pub kind: Option<Kind>,
    /// The model that the work calls for.
    pub need: Option<Rung>,
    /// The effort.
    pub effort: Option<Effort>,
    /// Risks to add. None is ever removed.
    pub risks: Vec<Category>,
    /// Whether the prompt starts other work. By itself it never ends a task that has a floor.
    pub new_task: bool,
    /// A whole verdict, as `assess` gave it. Its tier is only as sure as it says.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub(crate) answer: Option<Box<Verdict>>,
}

impl From<Verdict> for Opinion {
    fn from(verdict: Verdict) -> Self {
        Self { answer: Some(Box::new(verdict)), ..Self::default() }
    }
}

/// Writes the judges' requests. `task` is a line or two on the work in progress.
pub(crate) fn requests(
    config: &Config,
    model: Rung,
    reading: &Reading<'_>,
    context: Context<'_>,
    task: Option<&str>,
) -> JudgeRequests {
    let task = task.map(|task| text::wrap_in_tag("task_in_progress", task));
    let reply = context.last_reply.map(|reply| text::wrap_in_tag("last_reply", text::tail(reply, LAST_REPLY_BYTES)));
    let prompt = text::wrap_in_tag("prompt", &reading.excerpt(PROMPT_BYTES));
    JudgeRequests {
        model,
        model_id: config.catalogue.id(model).to_owned(),
        effort: config.catalogue.on(model).and_then(|model| model.efforts).map(|_| Effort::Low),
        deadline_ms: config.judge_deadline_ms,
        prompt: [reply, task].into_iter().flatten().fold(prompt, |later, block| block + "\n" + &later),
        system: JudgePrompts {
            effort: include_str!("../../data/judges/effort.txt").into(),
            tier: tier_instructions(&config.risk),
        },
    }
}

/// What the tier judge is told, with the user's own areas and harmless words as quoted text.
fn tier_instructions(risk: &RiskRules) -> Cow<'static, str> {
    const INSTRUCTIONS: &str = include_str!("../../data/judges/tier.txt");
    if risk.areas.is_empty() && risk.ignore_words.is_empty() {
        return INSTRUCTIONS.into();
    }
    let quoted = |word: &str| Value::from(text::head(word, OWN_WORD_BYTES));
    let list = |words: &[String], most| words.iter().take(most).map(|word| quoted(word)).collect::<Value>();
    let areas = risk.areas.iter().take(MAX_OWN_LINES);
    let areas: Vec<_> =
        areas.map(|(name, area)| format!("{}: {}", quoted(name), list(&area.words, MAX_WORDS_OF_AREA))).collect();
    let areas = text::wrap_in_tag("own_risk_areas", &areas.join("\n"));
    let harmless = text::wrap_in_tag("harmless_words", &list(&risk.ignore_words, MAX_OWN_LINES).to_string());
    format!("{INSTRUCTIONS}{}{areas}\n{harmless}", include_str!("../../data/judges/own-risks.txt")).into()
}

/// Reads the judges' replies. Whatever is missing or malformed is left open.
pub fn parse(replies: &JudgeReplies) -> Opinion {
    fn field<T: DeserializeOwned>(reply: &Value, name: &str) -> Option<T> {
        T::deserialize(reply.get(name)?).ok()
    }
    let [effort, tier] = [&replies.effort, &replies.tier].map(|reply| json_in(reply.as_deref()).unwrap_or_default());
    let risks = tier.get("risks").and_then(Value::as_array).into_iter().flatten();
    Opinion {
        tier: field(&tier, "tier"),
        kind: field(&tier, "kind"),
        need: field(&tier, "need"),
        // A judge's guess is not reason enough for the costliest effort.
        effort: field(&effort, "effort").map(|effort: Effort| effort.min(Effort::Xhigh)),
        risks: risks.filter_map(|risk| Category::deserialize(risk).ok()).collect(),
        new_task: field(&tier, "new_task").unwrap_or_default(),
        answer: None,
    }
}

/// Models often wrap their JSON in a fence or a sentence.
fn json_in(reply: Option<&str>) -> Option<Value> {
    let reply = reply.filter(|reply| reply.len() <= MAX_REPLY_BYTES)?;
    serde_json::from_str(reply.get(reply.find('{')?..=reply.rfind('}')?)?).ok()
}

impl Opinion {
    /// An opinion on the size and sort of the work.
    pub fn new(tier: Tier, kind: Kind) -> Self {
        Self { tier: Some(tier), kind: Some(kind), ..Self::default() }
    }

    /// Lays this opinion over a verdict. It can add a risk and never removes one.
    pub fn apply(&self, verdict: &mut Verdict) {
        if let Some(answer) = &self.answer {
            adopt(verdict, answer);
        }
        verdict.kind = self.kind.unwrap_or(verdict.kind);
        if let Some(tier) = self.tier {
            verdict.tier = tier;
            verdict.sure = true;
            verdict.need = need_of(tier, verdict.kind);
            if verdict.stance == Stance::Continue {
                verdict.stance = Stance::Ask;
            }
        }
        verdict.need = self.need.unwrap_or(verdict.need).min(Rung::Opus);
        verdict.effort = self.effort.or(verdict.effort);
        if !self.risks.is_empty() {
            verdict.is_risk_certain |= self.risks.iter().any(|area| verdict.risks.contains(area));
            verdict.risk = Risk::Critical;
            floor::merge(&mut verdict.risks, &self.risks);
        }
    }
}

/// Takes over a whole verdict, but keeps every risk of the local one, and ends no task on its word.
fn adopt(verdict: &mut Verdict, given: &Verdict) {
    verdict.tier = given.tier;
    verdict.kind = given.kind;
    verdict.need = given.need;
    verdict.effort = given.effort;
    verdict.sure = given.sure;
    verdict.complaint = given.complaint;
    if given.stance != Stance::NewTask {
        verdict.stance = given.stance;
    }
    verdict.least = verdict.least.at_least(given.least);
    verdict.risk = verdict.risk.max(given.risk);
    floor::merge(&mut verdict.risks, &given.risks);
    verdict.reasons = given.reasons.iter().take(MAX_GIVEN_REASONS).cloned().collect();
    if verdict.suspected && !given.suspected {
        let reason = Reason::new(Rule::RiskSuspected, "may ask for work in a risky area");
        verdict.reasons.push(reason.quoting(&verdict.risky_words));
    }
    verdict.suspected |= given.suspected;
}

/// The user knows their work better than a judge does.
fn defer_to_own_rules(judged: &mut Opinion, own: &OwnFindings) {
    judged.kind = own.kind.or(judged.kind);
    if own.tier.is_some() {
        judged.tier = judged.tier.and(own.tier);
        judged.need = None;
    }
    judged.risks.retain(|area| !own.cleared.contains(area));
}

/// Adds the risk of each of the user's areas that the tier judge names.
fn add_own_areas(risk: &RiskRules, replies: &JudgeReplies, verdict: &mut Verdict) {
    if risk.areas.is_empty() {
        return;
    }
    let reply = json_in(replies.tier.as_deref()).unwrap_or_default();
    let named = || reply["risks"].as_array().into_iter().flatten().filter_map(Value::as_str);
    for (name, area) in &risk.areas {
        if named().any(|named| named.eq_ignore_ascii_case(text::head(name, OWN_WORD_BYTES))) {
            verdict.is_risk_certain |= verdict.risk > Risk::None && area.level == Risk::Critical;
            verdict.risk = verdict.risk.max(area.level);
            verdict.reasons.push(Reason::of_area(name));
        }
    }
}

/// Lays the judges' opinion, then the caller's, over the local verdict. Returns the judges' if they gave a tier.
pub(crate) fn consult(
    config: &Config,
    verdict: &mut Verdict,
    replies: Option<&JudgeReplies>,
    given: Option<&Opinion>,
) -> Option<Opinion> {
    let mut judged = replies.map(parse);
    if let Some((opinion, replies)) = judged.as_mut().zip(replies) {
        defer_to_own_rules(opinion, &verdict.own);
        opinion.apply(verdict);
        add_own_areas(&config.risk, replies, verdict);
        verdict.reasons.push(match opinion.tier {
            Some(_) if verdict.own.tier.is_some() => {
                Reason::new(Rule::JudgeVerdict, "the judges leave a rule's size alone")
            }
            Some(_) => Reason::new(Rule::JudgeVerdict, format!("the judges see {}", in_words(verdict))),
            None => Reason::new(Rule::JudgeSilent, "no judge gave a tier, so the local one stands"),
        });
    }
    if let Some(opinion) = given {
        opinion.apply(verdict);
        verdict.is_risk_certain |= !opinion.risks.is_empty();
        verdict.reasons.push(Reason::new(Rule::VerdictGiven, format!("the caller sees {}", in_words(verdict))));
    }
    judged.filter(|opinion| opinion.tier.is_some())
}
