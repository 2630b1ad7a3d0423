//! The last stage: how hard the model that will really run should think.

use super::Verdict;
use crate::base::{Effort, Model, Reason, Rule, Tier};

/// What bears on the effort, besides the verdict.
#[derive(Debug, Clone, Copy)]
pub(crate) struct EffortLimits {
    pub pinned: Option<Effort>,
    pub least: Option<Effort>,
    /// The effort that the model's warm cache was written at, if a change of effort would lose that cache.
    pub cached_at: Option<Effort>,
}

/// The effort for a turn, with a reason if it is held. A model that takes no effort gets none, even under a pin.
pub(crate) fn choose(model: &Model, verdict: &Verdict, limits: EffortLimits) -> (Option<Effort>, Option<Reason>) {
    match for_work(model, verdict, limits.least) {
        None => (None, None),
        Some(_) if limits.pinned.is_some() => (limits.pinned, None),
        own if limits.cached_at > own => {
            (limits.cached_at, Some(Reason::new(Rule::SwitchHoldEffort, "here a lower effort would lose the cache")))
        }
        own => (own, None),
    }
}

/// A model's own effort for the verdict's tier, unless one was asked for, and never under `least`.
pub(crate) fn for_work(model: &Model, verdict: &Verdict, least: Option<Effort>) -> Option<Effort> {
    let tier = if verdict.sure { verdict.tier } else { verdict.tier.clamp(Tier::T1, Tier::T2) };
    let own = model.effort(tier)?;
    let least = least.max(verdict.least.effort);
    // Under its effort for T0 a model makes mistakes even on quick work.
    let asked = verdict.effort.map(|asked| asked.max(model.effort(Tier::T0).unwrap_or(asked)));
    Some(asked.unwrap_or(own)).max(least)
}
