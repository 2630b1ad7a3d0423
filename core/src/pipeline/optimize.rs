//! The fourth stage: the cheapest model that is eligible for this request.

use serde::{Deserialize, Serialize};

use super::effort;
use crate::base::{CacheTtl, Choice, Effort, Kind, Model, Reason, Rule, Rung, Tier, Tokens};
use crate::config::{Config, OpusStart};
use crate::pipeline::Verdict;

/// The room that a window must leave for the reply, or a quarter of a small window.
const OUTPUT_ROOM: u64 = 32_000;

/// What limits the choice, besides the verdict.
#[derive(Debug, Clone, Copy, Default)]
pub struct Limits<'a> {
    /// The floor in force.
    pub floor: Choice,
    /// What the task in progress has already needed. An unsure verdict gets no less.
    pub needed: Option<Rung>,
    /// Plan mode keeps work off Haiku.
    pub plan_mode: bool,
    /// The size of the request.
    pub context_tokens: u64,
    /// The models that the host may use. Absent means all.
    pub available: Option<&'a [String]>,
    /// The rungs that a session can use just now. Absent means all.
    pub(crate) usable: Option<&'a [Rung]>,
}

/// The optimizer's pick, before pins and the switch check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Candidate {
    /// The cheapest eligible model; null when none is eligible.
    pub model: Option<Rung>,
    /// That model's id.
    pub model_id: Option<String>,
    /// That model's effort.
    pub effort: Option<Effort>,
    /// The weakest model that eligibility and floors allow.
    pub minimum: Rung,
    /// The models that are available, under the cap and large enough, weakest first.
    pub eligible: Vec<Rung>,
    /// Why, in order.
    pub reasons: Vec<Reason>,
}

impl Candidate {
    /// The model and its effort, as the next stage takes them.
    pub const fn choice(&self) -> Choice {
        Choice { model: self.model, effort: self.effort }
    }
}

/// Picks the cheapest eligible model that is no weaker than the work and the floor allow.
pub fn optimize(config: &Config, verdict: &Verdict, limits: Limits<'_>) -> Candidate {
    let (mut wanted, mut reason) = weakest(config, verdict, limits.needed);
    if let Some(least) = verdict.least.model.filter(|&least| least > wanted) {
        wanted = least;
        reason = Reason::new(Rule::OptimizeWork, format!("this prompt needs {least}, whatever its size"));
    }
    if let Some(floor) = limits.floor.model.filter(|&floor| floor > wanted) {
        wanted = floor;
        reason.text = format!("{}, but the floor is {floor}", reason.text).into();
    }
    let mut reasons = vec![reason];
    if limits.plan_mode && wanted == Rung::Haiku {
        wanted = Rung::Sonnet;
        reasons.push(Reason::new(Rule::OptimizePlanMode, "plan mode keeps work off haiku"));
    }

    let models = eligible_models(config, limits);
    let eligible: Vec<_> = models.iter().map(|&(rung, _)| rung).collect();
    let minimum = nearest_eligible(&eligible, wanted);
    match minimum {
        Some(found) if found == wanted => {}
        Some(found) if config.capped(wanted) < wanted => reasons.push(cap_reason(wanted, found)),
        Some(found) => reasons.push(Reason::new(
            Rule::OptimizeIneligible,
            format!("{wanted} is unavailable or its window is too small, so {found} takes its place"),
        )),
        None => reasons.push(Reason::new(Rule::OptimizeNone, "no model is eligible, so the host's choice stands")),
    }

    if !models.is_empty() && !models.iter().any(|(_, model)| fits(model, limits.context_tokens)) {
        let text = format!("{} tokens fit no model's window, so shorten the conversation", limits.context_tokens);
        reasons.push(Reason::new(Rule::OptimizeTooLarge, text));
    }

    let price = |model: &Model| model.cost(Tokens::typical(limits.context_tokens), CacheTtl::OneHour);
    let picked = models.into_iter().filter(|&(rung, _)| Some(rung) >= minimum).min_by_key(|(_, model)| price(model));
    let model = picked.map(|(rung, _)| rung);
    if let Some(cheapest) = model.filter(|_| model != minimum) {
        reasons.push(Reason::new(Rule::OptimizeCheaper, format!("{cheapest} is stronger, and cheaper at this size")));
    }
    let effort = picked.and_then(|(_, model)| effort::for_work(model, verdict, limits.floor.effort));
    let model_id = model.map(|rung| config.catalogue.id(rung).to_owned());
    Candidate { model, model_id, effort, minimum: minimum.unwrap_or(wanted), eligible, reasons }
}

pub(crate) fn cap_reason(wanted: Rung, capped: Rung) -> Reason {
    let cause = if wanted == Rung::Fable { "max_model or the catalogue" } else { "max_model" };
    Reason::new(Rule::AuthorityCap, format!("{cause} lowers {wanted} to {capped}"))
}

/// The wanted model, else the next stronger, else the strongest left.
pub(crate) fn nearest_eligible(eligible: &[Rung], wanted: Rung) -> Option<Rung> {
    eligible.iter().find(|&&rung| rung >= wanted).or(eligible.last()).copied()
}

fn weakest(config: &Config, verdict: &Verdict, needed: Option<Rung>) -> (Rung, Reason) {
    let unsure = config.policy().unsure_model;
    if verdict.sure {
        let rung = for_work(config, verdict);
        (rung, Reason::new(Rule::OptimizeWork, format!("{rung} is enough for {}", in_words(verdict))))
    } else if let Some(needed) = needed.filter(|&needed| needed > unsure) {
        (needed, Reason::new(Rule::OptimizeTask, format!("the size is unclear, and this task has needed {needed}")))
    } else {
        (unsure, Reason::new(Rule::OptimizeUnsure, format!("work of unclear size goes to {unsure}")))
    }
}

/// The size and sort of the work as a user would say them, such as "an everyday edit".
pub(crate) fn in_words(verdict: &Verdict) -> String {
    let size = match verdict.tier {
        Tier::T0 => "a quick",
        Tier::T1 => "an everyday",
        Tier::T2 => "a substantial",
        Tier::T3 => "a hard",
        Tier::T4 => "a hard, retried",
    };
    let sort = match verdict.kind {
        Kind::Chat => "reply",
        Kind::Routine => "chore",
        Kind::Debug => "fix",
        other => other.as_str(),
    };
    format!("{size} {sort}")
}

/// Opus starts where a mistake would be irreversible or invisible. Where a check can catch it, Opus waits for evidence.
pub(crate) fn for_work(config: &Config, verdict: &Verdict) -> Rung {
    let policy = config.policy();
    let light = if policy.reach_haiku { Rung::Haiku } else { Rung::Sonnet };
    let everyday = if verdict.kind.is_talk() { light } else { policy.code_model.max(light) };
    let hard = if policy.opus_start == OpusStart::Need { Rung::Opus } else { everyday.max(Rung::Sonnet) };
    // The verdict's need is a minimum, as far as the preset trusts no weaker model with code.
    let needed = verdict.need.min(policy.code_model);
    match verdict.tier {
        Tier::T4 => Rung::Opus,
        Tier::T3 if verdict.kind == Kind::Design => Rung::Opus,
        Tier::T3 => hard,
        _ if verdict.need >= Rung::Opus => hard,
        Tier::T1 | Tier::T2 => everyday.max(needed),
        Tier::T0 => needed,
    }
}

/// Whether a request of this size leaves the model room to reply.
pub(crate) fn fits(model: &Model, tokens: u64) -> bool {
    tokens <= room_in(model)
}

fn room_in(model: &Model) -> u64 {
    model.window - OUTPUT_ROOM.min(model.window / 4)
}

fn eligible_models<'a>(config: &'a Config, limits: Limits<'_>) -> Vec<(Rung, &'a Model)> {
    let catalogue = &config.catalogue;
    let lists: Vec<_> = config.available.as_deref().into_iter().chain(limits.available).collect();
    let is_allowed = |&rung: &Rung| {
        config.capped(rung) == rung
            && limits.usable.is_none_or(|usable| usable.contains(&rung))
            && (lists.is_empty() || catalogue.newest_allowed(rung, &lists).is_some())
    };
    let rungs = [Rung::Haiku, Rung::Sonnet, Rung::Opus].into_iter().filter(is_allowed);
    let mut models: Vec<_> = rungs.filter_map(|rung| Some((rung, catalogue.on(rung)?))).collect();
    // A conversation that fits nowhere is about to be compacted, and the largest windows come closest.
    let size = models.iter().map(|(_, model)| room_in(model)).max().unwrap_or_default().min(limits.context_tokens);
    models.retain(|(_, model)| fits(model, size));
    models
}
