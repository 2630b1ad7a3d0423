//! A view of the plan: the best model and effort for a first prompt, before pins.

use serde::{Deserialize, Serialize};

use crate::base::{Choice, Effort, Reason, Rung};
use crate::config::Config;
use crate::pipeline::plan::{Job, Plan, in_words};
use crate::pipeline::{Estimate, Verdict};
use crate::session::{Session, TurnToPlan};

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
    let mut session = Session::default();
    session.host.set_available(limits.available);
    session.conversation.tokens = limits.context_tokens;
    session.task.floor.revise_prompts_chance(verdict.risk_chance);

    let (job, need) = Job::of(config, verdict, limits.plan_mode);
    let work = Some(&*in_words(verdict));
    let turn = TurnToPlan { job: job.at_least(limits.floor), work, pinned, ..TurnToPlan::default() };
    let Plan { route: Choice { model, effort }, minimum, eligible, candidates, mut reasons, .. } =
        session.plan(config, turn);
    reasons.extend(need);
    let model_id = model.map(|rung| session.control(config).model_id(rung).to_owned());
    Candidate { model, model_id, effort, minimum, eligible, candidates, reasons }
}
