//! The fourth stage: the cheapest model that is eligible for this request.

use serde::Serialize;

use crate::config::OpusStart;
use crate::{CacheTtl, Choice, Config, Effort, Kind, Model, Reason, Rung, Tier, Tokens, Verdict};

/// The room that a window must leave for the reply, or a quarter of a small window.
const OUTPUT_ROOM: u64 = 32_000;

/// What limits the choice, besides the verdict.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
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
}

/// The optimizer's pick, before pins and the switch check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Candidate {
    /// The cheapest eligible model; null when none is eligible.
    pub model: Option<Rung>,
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
    if let Some(floor) = limits.floor.model.filter(|&floor| floor > wanted) {
        wanted = floor;
        reason.text = format!("{}, but the floor is {floor}", reason.text).into();
    }
    let mut reasons = vec![reason];
    if limits.plan_mode && wanted == Rung::Haiku {
        wanted = Rung::Sonnet;
        reasons.push(Reason::new("optimize.plan_mode", "plan mode keeps work off haiku"));
    }

    let eligible = eligible(config, limits);
    let minimum = nearest_eligible(&eligible, wanted);
    match minimum {
        Some(found) if found == wanted => {}
        Some(found) if config.capped(wanted) < wanted => reasons.push(cap_reason(wanted, found)),
        Some(found) => reasons.push(Reason::new(
            "optimize.ineligible",
            format!("{wanted} is unavailable or its window is too small, so {found} takes its place"),
        )),
        None => reasons.push(Reason::new("optimize.none", "no model is eligible, so the host's choice stands")),
    }

    let price = |rung| Some(config.catalogue.on(rung)?.cost(Tokens::typical(limits.context_tokens), CacheTtl::OneHour));
    let model = eligible.iter().copied().filter(|&rung| Some(rung) >= minimum).min_by_key(|&rung| price(rung));
    if let Some(cheapest) = model.filter(|_| model != minimum) {
        reasons.push(Reason::new("optimize.cheaper", format!("{cheapest} is stronger, and cheaper at this size")));
    }
    let effort = model.and_then(|rung| effort(config.catalogue.on(rung)?, verdict, limits.floor.effort));
    Candidate { model, effort, minimum: minimum.unwrap_or(wanted), eligible, reasons }
}

pub(crate) fn cap_reason(wanted: Rung, capped: Rung) -> Reason {
    Reason::new("authority.cap", format!("max_model lowers {wanted} to {capped}"))
}

/// The wanted model, else the next stronger, else the strongest left.
pub(crate) fn nearest_eligible(eligible: &[Rung], wanted: Rung) -> Option<Rung> {
    eligible.iter().find(|&&rung| rung >= wanted).or(eligible.last()).copied()
}

/// A model's effort for this verdict: its own for the tier unless one was asked for, and never under `least`.
pub(crate) fn effort(model: &Model, verdict: &Verdict, least: Option<Effort>) -> Option<Effort> {
    let tier = if verdict.sure { verdict.tier } else { verdict.tier.clamp(Tier::T1, Tier::T2) };
    // Under its effort for T0 a model slips even on quick work.
    let asked = verdict.effort.map(|asked| asked.max(model.effort(Tier::T0).unwrap_or(asked)));
    Some(asked.unwrap_or(model.effort(tier)?)).max(least)
}

fn weakest(config: &Config, verdict: &Verdict, needed: Option<Rung>) -> (Rung, Reason) {
    let unsure = config.policy().unsure_model;
    if verdict.sure {
        let rung = for_work(config, verdict);
        (rung, Reason::new("optimize.work", format!("{rung} is enough for {} {}", verdict.tier, verdict.kind)))
    } else if let Some(needed) = needed.filter(|&needed| needed > unsure) {
        (needed, Reason::new("optimize.task", format!("unsure, and this task has needed {needed}")))
    } else {
        (unsure, Reason::new("optimize.unsure", format!("an unsure verdict goes to {unsure}")))
    }
}

/// Opus starts where a mistake would be irreversible or invisible. Where a check can catch it, Opus waits for evidence.
pub(crate) fn for_work(config: &Config, verdict: &Verdict) -> Rung {
    let policy = config.policy();
    let light = if policy.reach_haiku { Rung::Haiku } else { Rung::Sonnet };
    let everyday = if verdict.kind.is_talk() { light } else { policy.code_model.max(light) };
    let hard = if policy.opus_start == OpusStart::Need { Rung::Opus } else { everyday.max(Rung::Sonnet) };
    match verdict.tier {
        Tier::T4 => Rung::Opus,
        Tier::T3 if verdict.kind == Kind::Design => Rung::Opus,
        Tier::T3 => hard,
        _ if verdict.need >= Rung::Opus => hard,
        Tier::T1 | Tier::T2 => everyday,
        Tier::T0 => Rung::Haiku,
    }
}

fn eligible(config: &Config, limits: Limits<'_>) -> Vec<Rung> {
    let catalogue = &config.catalogue;
    let listed = |names: Option<&[String]>, rung| {
        let is_bound = |name: &String| catalogue.find(name).is_some_and(|known| known.id == catalogue.id(rung));
        names.is_none_or(|names| names.iter().any(is_bound))
    };
    let room = |rung| catalogue.on(rung).map(|model| model.window - OUTPUT_ROOM.min(model.window / 4));
    let mut rungs = vec![Rung::Haiku, Rung::Sonnet, Rung::Opus];
    rungs.retain(|&rung| {
        config.capped(rung) == rung && listed(config.available.as_deref(), rung) && listed(limits.available, rung)
    });
    // A conversation that fits nowhere is about to be compacted, and the largest windows come closest.
    let size = rungs.iter().filter_map(|&rung| room(rung)).max().unwrap_or_default().min(limits.context_tokens);
    rungs.retain(|&rung| room(rung) >= Some(size));
    rungs
}
