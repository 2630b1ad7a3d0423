//! A view of the plan: the best model and effort for a first prompt, before pins.

use serde::{Deserialize, Serialize};

use super::plan::{Estimate, Job, Plan, Question, Seat, in_words, keep_eligible, rungs_of};
use crate::base::{Choice, Effort, Reason, Rung};
use crate::config::Config;
use crate::pipeline::Verdict;

/// What limits the choice, besides the verdict.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Limits<'a> {
    /// The floor in force.
    pub floor: Choice,
    /// Plan mode keeps work off Haiku.
    pub plan_mode: bool,
    /// The size of the request.
    pub context_tokens: u64,
    /// The models that the host may use. Absent means all.
    pub available: Option<&'a [String]>,
}

/// The plan's pick, before pins and caches.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Candidate {
    /// The model with the least expected cost; null when none is eligible.
    pub model: Option<Rung>,
    /// That model's id.
    pub model_id: Option<String>,
    /// That model's effort.
    pub effort: Option<Effort>,
    /// The weakest model that eligibility and floors allow.
    pub minimum: Rung,
    /// The models that are available, under the cap and large enough, weakest first.
    pub eligible: Vec<Rung>,
    /// The best few candidates, the pick first.
    #[serde(default)]
    pub candidates: Vec<Estimate>,
    /// Why, in order.
    pub reasons: Vec<Reason>,
}

impl Candidate {
    /// The model and its effort, as the next stage takes them.
    pub const fn choice(&self) -> Choice {
        Choice { model: self.model, effort: self.effort }
    }
}

/// Picks the eligible model and effort with the least expected cost, no weaker than the work and the floor allow.
pub fn optimize(config: &Config, verdict: &Verdict, limits: Limits<'_>) -> Candidate {
    optimize_under(config, verdict, limits, Choice::default())
}

/// [`optimize`], with what is pinned taken as given.
pub(crate) fn optimize_under(config: &Config, verdict: &Verdict, limits: Limits<'_>, pinned: Choice) -> Candidate {
    let catalogue = &config.catalogue;
    let lists: Vec<_> = config.available.as_deref().into_iter().chain(limits.available).collect();
    let mut seats = Vec::new();
    for usual in Rung::ALL.iter().filter_map(|&rung| catalogue.newest_allowed(rung, &lists)) {
        let rivals =
            catalogue.rivals(usual, &lists).filter(|&it| lists.iter().all(|list| catalogue.allows(list, false, it)));
        seats.extend([usual].into_iter().chain(rivals).map(|known| Seat::new(catalogue, known)));
    }
    if let Some(rung) = pinned.model {
        let known = catalogue.newest_allowed(rung, &lists).or(catalogue.bound_to(rung));
        seats = Vec::from_iter(known.map(|known| Seat::new(catalogue, known)));
    } else {
        keep_eligible(config, &mut seats, limits.context_tokens);
    }

    let (job, need) = Job::of(config, verdict, limits.plan_mode);
    let question = Question {
        least: job.least.at_least(limits.floor),
        pinned_effort: pinned.effort,
        risk_chance: verdict.risk_chance,
        tokens: limits.context_tokens,
        ..Question::new(config, job, &seats)
    };
    let plan = question.plan();
    let decided = plan.as_ref().map(|plan| plan.reason(&in_words(verdict), verdict.risk_chance, None));
    let Choice { model, effort } = plan.as_ref().map(Plan::route).unwrap_or_default();
    Candidate {
        model,
        model_id: plan.as_ref().map(|plan| plan.model().id.to_owned()),
        effort,
        minimum: plan.as_ref().map(|plan| plan.minimum).or(question.least.model).unwrap_or(Rung::Haiku),
        eligible: rungs_of(&seats),
        candidates: plan.as_ref().map(Plan::estimates).unwrap_or_default(),
        reasons: decided
            .into_iter()
            .chain(need)
            .chain(question.obstacles(plan.as_ref(), limits.context_tokens))
            .collect(),
    }
}
