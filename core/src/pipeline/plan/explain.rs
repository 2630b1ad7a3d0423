//! Says in one sentence what decided a plan: the constraint that bound, or the term that beat the runner-up.

use super::cost::Priced;
use super::{Plan, Question, Seat};
use crate::base::{Kind, Money, Reason, Rule, Rung, Tier};
use crate::pipeline::Verdict;

impl<'a> Question<'a> {
    /// Gives the plan its reasons. The work alone, without constraints, risk or caches, would go to `unconstrained`.
    pub(super) fn explain(&self, plan: &mut Plan, ranked: &[Priced<'a>], unconstrained: Rung, work: &str) {
        let Some(best) = ranked.first() else {
            plan.reasons.push(Reason::new(Rule::OptimizeNone, "no model is eligible, so the host's choice stands"));
            return;
        };
        let best_by = |cost: fn(&Priced<'a>) -> Money| {
            ranked.iter().map(|it| (cost(it), it.rung())).min().map_or(best.rung(), |(_, rung)| rung)
        };
        let (model, by_work) = (best.rung(), best_by(Priced::of_work));
        let without_caches = best_by(|it| it.of_work() + it.risk);
        let (rule, text) = if model == plan.minimum && unconstrained < model {
            (Rule::OptimizeWork, format!("{unconstrained} would do for {work}, but this needs {model}"))
        } else if model == by_work {
            (Rule::OptimizeWork, against_runner_up(best, ranked, work))
        } else if model == without_caches {
            let chance = self.risk_chance;
            let text =
                format!("the work is {chance}% likely to be risky, which is worth {model} in place of {by_work}");
            (Rule::OptimizeRisk, text)
        } else if self.running == Some(model) && best.seat.cached > 0 {
            plan.held = true;
            let rival = ranked.iter().find(|it| it.rung() == without_caches).unwrap_or(best);
            let rewrite = rival.writes().beyond(best.writes());
            let text =
                format!("held on {model}: a move to {without_caches} would not pay for {rewrite} in cache writes");
            (Rule::SwitchHold, text)
        } else {
            let text = format!("with cache writes and the work to come, {model} costs less than {without_caches}");
            (Rule::OptimizeCheaper, text)
        };
        plan.reasons.push(Reason::new(rule, text));

        let (wanted, found) = (self.job.least.model.unwrap_or(Rung::Haiku), plan.minimum);
        if self.config.capped(wanted) < wanted {
            plan.reasons.push(cap_reason(wanted, found));
        } else if found < wanted || found > wanted && model == found {
            let text = format!("{wanted} is unavailable or its window is too small, so {found} takes its place");
            plan.reasons.push(Reason::new(Rule::OptimizeIneligible, text));
        }
    }
}

fn against_runner_up(best: &Priced<'_>, ranked: &[Priced<'_>], work: &str) -> String {
    let model = best.rung().as_str();
    match ranked.iter().find(|it| it.rung() != best.rung()).map(|it| (it.rung().as_str(), it.work < best.work)) {
        Some((cheaper, true)) => {
            ["for ", work, ", ", model, " is worth its price, as ", cheaper, " fails more often"].concat()
        }
        Some((dearer, false)) => {
            [model, " is enough for ", work, ", and ", dearer, " would not pay for itself"].concat()
        }
        None => [model, " takes ", work].concat(),
    }
}

pub(crate) fn too_large(seats: &[Seat<'_>], tokens: u64) -> Option<Reason> {
    let text = || format!("{tokens} tokens fit no model's window, so shorten the conversation");
    let room = seats.iter().map(Seat::room).max()?;
    (room < tokens).then(|| Reason::new(Rule::OptimizeTooLarge, text()))
}

pub(crate) fn cap_reason(wanted: Rung, capped: Rung) -> Reason {
    let cause = if wanted == Rung::Fable { "max_model or the catalogue" } else { "max_model" };
    Reason::new(Rule::AuthorityCap, format!("{cause} lowers {wanted} to {capped}"))
}

/// The size and sort of the work as a user would say them, such as "an everyday edit".
pub(crate) fn in_words(verdict: &Verdict) -> String {
    let size = match verdict.tier {
        _ if !verdict.sure => "this",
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
    [size, " ", sort].concat()
}
