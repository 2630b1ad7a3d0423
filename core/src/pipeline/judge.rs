//! The second source of a verdict: two short model calls, which the core writes and reads and the host makes.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::catalogue::Known;
use crate::base::{Category, Effort, Kind, Reason, Risk, Rule, Rung, Tier, text};
use crate::config::{Config, RiskRules};
use crate::pipeline::assess::Context;
use crate::pipeline::plan::in_words;
use crate::pipeline::read::Reading;
use crate::pipeline::verdict::{Settled, need_of};
use crate::pipeline::{CERTAIN, Stance, Verdict, either, floor};

/// For the effort judge and the tier judge. Answers borrow them, so a binding can know them by their address.
#[doc(hidden)]
pub static INSTRUCTIONS: [&str; 2] =
    [include_str!("../../data/judges/effort.txt"), include_str!("../../data/judges/tier.txt")];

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
// How far, in percent, the odds of each size move toward what the effort judge says, and then the tier judge.
const TRUST_IN_EFFORT: u32 = 40;
const TRUST_IN_TIER: u32 = 70;
/// The chance of risk where a judge names one, which is more than words alone imply.
const CHANCE_WHEN_NAMED: u32 = 65;
/// How much of a suspicion is left when the judges see no risk.
pub(crate) const LEFT_WHEN_CLEARED: u32 = 15;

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
    /// Whether the first request need not wait. The decision and its state then stand, and the replies follow as the
    /// event `judged`. No edit or command may run before they are in, or overdue.
    #[serde(default)]
    pub late: bool,
    /// The user message of both calls.
    pub prompt: String,
    /// Each judge's system prompt.
    pub system: JudgePrompts,
}

impl JudgeRequests {
    /// The two calls as requests to the Messages API: the effort judge's, then the tier judge's.
    pub fn bodies(&self) -> [Value; 2] {
        self.bodies_for(JudgeApi::Messages)
    }

    /// The same for any API.
    pub fn bodies_for(&self, api: JudgeApi) -> [Value; 2] {
        [&self.system.effort, &self.system.tier].map(|system| {
            let (user, most) = (json!({ "role": "user", "content": self.prompt }), MAX_REPLY_TOKENS);
            let (mut body, field, effort) = match api {
                JudgeApi::Messages => (
                    json!({ "max_tokens": most, "system": system, "messages": [user] }),
                    "output_config",
                    json!({ "effort": self.effort }),
                ),
                JudgeApi::Chat => (
                    json!({ "max_completion_tokens": most, "messages": [{ "role": "system", "content": system }, user] }),
                    "reasoning_effort",
                    json!(self.effort),
                ),
                JudgeApi::Responses => (
                    json!({ "max_output_tokens": most, "instructions": system, "input": [user] }),
                    "reasoning",
                    json!({ "effort": self.effort }),
                ),
            };
            body["model"] = self.model_id.as_str().into();
            if self.effort.is_some() {
                body[field] = effort;
            }
            body
        })
    }
}

word_enum! {
    /// The API that the judges are called through.
    pub enum JudgeApi {
        /// Anthropic's Messages API.
        Messages = "messages",
        /// OpenAI's Chat Completions.
        Chat = "chat",
        /// OpenAI's Responses API.
        Responses = "responses",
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
    /// Whether the prompt says that the last attempt did not work.
    pub failed: bool,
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
    judge: Known<'_>,
    model_id: &str,
    reading: &Reading<'_>,
    context: Context<'_>,
    task: Option<&str>,
) -> JudgeRequests {
    let task = task.map(|task| text::wrap_in_tag("task_in_progress", task));
    let reply = context.last_reply.map(|reply| text::wrap_in_tag("last_reply", text::tail(reply, LAST_REPLY_BYTES)));
    let prompt = text::wrap_in_tag("prompt", &reading.shortened(PROMPT_BYTES));
    JudgeRequests {
        model: judge.rung,
        model_id: model_id.to_owned(),
        effort: judge.model.efforts.map(|_| Effort::Low),
        deadline_ms: config.judge_deadline_ms,
        late: false,
        prompt: [reply, task].into_iter().flatten().fold(prompt, |later, block| block + "\n" + &later),
        system: JudgePrompts { effort: INSTRUCTIONS[0].into(), tier: tier_instructions(&config.risk) },
    }
}

/// What the tier judge is told, with the user's own areas and harmless words as quoted text.
fn tier_instructions(risk: &RiskRules) -> Cow<'static, str> {
    let [_, instructions] = INSTRUCTIONS;
    if risk.areas.is_empty() && risk.ignore_words.is_empty() {
        return instructions.into();
    }
    let quoted = |word: &str| Value::from(text::head(word, OWN_WORD_BYTES));
    let list = |words: &[String], most| words.iter().take(most).map(|word| quoted(word)).collect::<Value>();
    let areas = risk.areas.iter().take(MAX_OWN_LINES);
    let areas: Vec<_> =
        areas.map(|(name, area)| format!("{}: {}", quoted(name), list(&area.words, MAX_WORDS_OF_AREA))).collect();
    let areas = text::wrap_in_tag("own_risk_areas", &areas.join("\n"));
    let harmless = text::wrap_in_tag("harmless_words", &list(&risk.ignore_words, MAX_OWN_LINES).to_string());
    format!("{instructions}{}{areas}\n{harmless}", include_str!("../../data/judges/own-risks.txt")).into()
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
        // A judge's guess is not reason enough for the costliest efforts.
        effort: field(&effort, "effort").map(|effort: Effort| effort.min(Effort::High)),
        risks: risks.filter_map(|risk| Category::deserialize(risk).ok()).collect(),
        new_task: field(&tier, "new_task").unwrap_or_default(),
        failed: field(&tier, "failed").unwrap_or_default(),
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
            verdict.set_tier(tier);
            verdict.need = need_of(tier, verdict.kind);
            if verdict.stance == Stance::Continue {
                verdict.stance = Stance::Ask;
            }
        }
        verdict.need = self.need.unwrap_or(verdict.need).min(Rung::Opus);
        verdict.effort = self.effort.or(verdict.effort);
        verdict.complaint |= self.failed;
        verdict.only_states &= !self.failed;
        if !self.risks.is_empty() {
            verdict.risk_chance = CERTAIN;
            verdict.risk = Risk::Critical;
            floor::merge(&mut verdict.risks, &self.risks);
        }
    }
}

/// Takes over a whole verdict, but keeps every risk of the local one, and ends no task on its word.
fn adopt(verdict: &mut Verdict, given: &Verdict) {
    verdict.tier = given.tier;
    (verdict.sizes, verdict.odds) = (given.sizes, given.odds);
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
    if verdict.risk_chance > given.risk_chance {
        let reason = Reason::new(Rule::RiskSuspected, "may ask for work in a risky area");
        verdict.reasons.push(reason.quoting(&verdict.risky_words));
    }
    verdict.risk_chance = verdict.risk_chance.max(given.risk_chance.min(CERTAIN));
}

/// The user knows their work better than a judge does.
fn defer_to_own_rules(judged: &mut Opinion, own: &Settled) {
    judged.kind = own.kind.or(judged.kind);
    if own.tier.is_some() {
        judged.tier = judged.tier.and(own.tier);
        judged.need = None;
    }
    judged.risks.retain(|area| !own.cleared.contains(area));
}

/// Adds the risk of each of the user's areas that the tier judge names, and returns the highest.
fn add_own_areas(risk: &RiskRules, replies: &JudgeReplies, verdict: &mut Verdict) -> Risk {
    let mut highest = Risk::None;
    if risk.areas.is_empty() {
        return highest;
    }
    let reply = json_in(replies.tier.as_deref()).unwrap_or_default();
    let named = || reply["risks"].as_array().into_iter().flatten().filter_map(Value::as_str);
    for (name, area) in &risk.areas {
        if named().any(|named| named.eq_ignore_ascii_case(text::head(name, OWN_WORD_BYTES))) {
            highest = highest.max(area.level);
            verdict.reasons.push(Reason::of_area(name));
        }
    }
    verdict.risk = verdict.risk.max(highest);
    highest
}

/// What the judges have said of the task, beyond the prompt's own verdict.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hearing {
    pub sees_risk: bool,
    pub sees_new_task: bool,
    pub sees_failure: bool,
}

/// Moves the verdict's odds toward what the judges say. Returns what they see of the task, if they gave a tier.
pub(crate) fn hear(config: &Config, verdict: &mut Verdict, replies: &JudgeReplies) -> Option<Hearing> {
    let mut opinion = parse(replies);
    defer_to_own_rules(&mut opinion, &verdict.own.settled);
    let (mut sizes, of_words, is_ruled) = (verdict.sizes, verdict.risk_chance, verdict.own.settled.tier.is_some());
    // The plan chooses the effort. This judge's scale describes the same sizes, so it is a second vote on them.
    if let Some(effort) = opinion.effort.take().filter(|_| !is_ruled) {
        let voted = Tier::ALL[effort as usize];
        sizes = sizes
            .toward(if voted == Tier::T2 { opinion.tier.unwrap_or(voted).max(voted) } else { voted }, TRUST_IN_EFFORT);
    }
    opinion.apply(verdict);
    verdict.sizes = opinion.tier.map_or(sizes, |tier| sizes.toward(tier, TRUST_IN_TIER));

    let own_area = add_own_areas(&config.risk, replies, verdict);
    let named = if opinion.risks.is_empty() { own_area } else { Risk::Critical };
    verdict.risk_chance = match named {
        Risk::Critical => either(of_words, CHANCE_WHEN_NAMED),
        Risk::None if opinion.tier.is_some() && of_words < CERTAIN => of_words * LEFT_WHEN_CLEARED / 100,
        Risk::None | Risk::Elevated => of_words,
    };
    // Words that only hint at a risk mislead more often than a judge does.
    if named == Risk::None && opinion.tier.is_some() && verdict.risk == Risk::Elevated && !verdict.own.settled.is_risky
    {
        (verdict.risk, verdict.risks) = (Risk::None, Vec::new());
    }
    verdict.reasons.push(match opinion.tier {
        Some(_) if is_ruled => Reason::new(Rule::JudgeVerdict, "the judges leave a rule's size alone"),
        Some(_) if named == Risk::None => {
            Reason::new(Rule::JudgeVerdict, format!("the judges see {}", in_words(verdict)))
        }
        Some(_) => Reason::new(Rule::JudgeVerdict, format!("the judges see {} in a risky area", in_words(verdict))),
        None => Reason::new(Rule::JudgeSilent, "no judge gave a tier, so the local one stands"),
    });
    opinion.tier.map(|_| Hearing {
        sees_risk: named > Risk::None,
        sees_new_task: opinion.new_task,
        sees_failure: opinion.failed,
    })
}

/// Lays the judges' opinion, then the caller's, over the local verdict.
pub(crate) fn consult(
    config: &Config,
    verdict: &mut Verdict,
    replies: Option<&JudgeReplies>,
    given: Option<&Opinion>,
) -> Option<Hearing> {
    let hearing = replies.and_then(|replies| hear(config, verdict, replies));
    if let Some(opinion) = given {
        opinion.apply(verdict);
        verdict.reasons.push(Reason::new(Rule::VerdictGiven, format!("the caller sees {}", in_words(verdict))));
    }
    hearing
}
