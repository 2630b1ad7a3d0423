//! The second source of a verdict: two short model calls, which the core writes and reads and the host makes.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::assess::Context;
use crate::read::Reading;
use crate::{Category, Config, Effort, Kind, Reason, Risk, Rung, Stance, Tier, Verdict, floor, text};

const PROMPT_BYTES: usize = 4_000;
const LAST_REPLY_BYTES: usize = 800;
const MAX_REPLY_BYTES: usize = 8_192;

/// Two calls to make side by side. They share the model and the prompt, and differ in the system prompt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct JudgeRequests {
    /// The rung to call.
    pub model: Rung,
    /// The id on that rung.
    pub model_id: String,
    /// How long to wait for both.
    pub deadline_ms: u32,
    /// The user message of both calls.
    pub prompt: String,
    /// Each judge's system prompt.
    pub system: JudgePrompts,
}

/// A system prompt for each judge, under the name by which `judge_replies` takes its reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct JudgePrompts {
    /// For the judge that rates effort.
    pub effort: Cow<'static, str>,
    /// For the judge that rates tier and need.
    pub tier: Cow<'static, str>,
}

/// What the judges said. Leave out one that was late or failed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct JudgeReplies {
    /// The text of the effort judge's reply.
    pub effort: Option<String>,
    /// The text of the tier judge's reply.
    pub tier: Option<String>,
}

/// Parts of a verdict that come from outside: from a judge, or from a caller with a classifier of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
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
    /// Whether the prompt starts other work. It never ends a task that has a floor.
    pub new_task: bool,
}

/// Writes the judges' requests. `task` is a line or two on the work in progress.
pub fn requests(config: &Config, reading: &Reading<'_>, context: Context<'_>, task: Option<&str>) -> JudgeRequests {
    let task = task.map(|task| text::material("task_in_progress", task));
    let reply = context.last_reply.map(|reply| text::material("last_reply", text::tail(reply, LAST_REPLY_BYTES)));
    let prompt = text::material("prompt", &reading.excerpt(PROMPT_BYTES));
    JudgeRequests {
        model: Rung::Haiku,
        model_id: config.catalogue.id(Rung::Haiku).to_owned(),
        deadline_ms: config.judge_deadline_ms,
        prompt: task.into_iter().chain(reply).chain([prompt]).collect::<Vec<_>>().join("\n"),
        system: JudgePrompts {
            effort: include_str!("../data/judges/effort.txt").into(),
            tier: include_str!("../data/judges/tier.txt").into(),
        },
    }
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
    }
}

/// Models often wrap their JSON in a fence or a sentence.
fn json_in(reply: Option<&str>) -> Option<Value> {
    let reply = reply.filter(|reply| reply.len() <= MAX_REPLY_BYTES)?;
    serde_json::from_str(reply.get(reply.find('{')?..=reply.rfind('}')?)?).ok()
}

impl Opinion {
    /// Lays this opinion over a verdict. It can add a risk and never removes one.
    pub fn apply(&self, verdict: &mut Verdict) {
        if let Some(tier) = self.tier {
            verdict.tier = tier;
            verdict.sure = true;
            verdict.need = match tier {
                Tier::T0 => Rung::Haiku,
                Tier::T1 | Tier::T2 => Rung::Sonnet,
                Tier::T3 | Tier::T4 => Rung::Opus,
            };
            if verdict.stance == Stance::Continue {
                verdict.stance = Stance::Ask;
            }
        }
        verdict.kind = self.kind.unwrap_or(verdict.kind);
        verdict.need = self.need.unwrap_or(verdict.need).min(Rung::Opus);
        verdict.effort = self.effort.or(verdict.effort);
        if !self.risks.is_empty() {
            verdict.risk = Risk::Critical;
            floor::merge(&mut verdict.risks, &self.risks);
        }
    }
}

/// Lays the judges' opinion, then the caller's, over the local verdict. Returns whether either saw a new task.
pub(crate) fn consult(verdict: &mut Verdict, replies: Option<&JudgeReplies>, given: Option<&Opinion>) -> bool {
    let judged = replies.map(parse);
    if let Some(opinion) = &judged {
        opinion.apply(verdict);
        verdict.reasons.push(match opinion.tier {
            Some(tier) => Reason::new("judge.verdict", format!("the judges rate it {tier} {}", verdict.kind)),
            None => Reason::new("judge.silent", "no judge gave a tier, so the local one stands"),
        });
    }
    if let Some(opinion) = given {
        opinion.apply(verdict);
        verdict.reasons.push(Reason::new("verdict.given", format!("the caller rates it {}", verdict.tier)));
    }
    judged.iter().chain(given).any(|opinion| opinion.new_task)
}
