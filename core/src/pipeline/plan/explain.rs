//! Says in one sentence what decided a plan: the constraint that bound, or the term that beat the runner-up.

use super::cost::Priced;
use super::{Plan, Question, Seat};
use crate::base::{Kind, Money, Reason, Rule, Rung, Tier};
use crate::pipeline::Verdict;

/// What decided the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The work alone would go to this weaker model.
    Constraint(Rung),
    /// Its price against its chance of failing.
    Work,
    /// Without the chance of risk, this model would run.
    Risk(Rung),
    /// Without the caches, this model would run.
    Cache(Rung),
}

impl<'a> Plan<'a> {
    fn cause(&self) -> Cause {
        let chosen = self.best().rung();
        let best_by = |cost: fn(&Priced<'a>) -> Money| {
            self.allowed.iter().min_by_key(|priced| (cost(priced), priced.rung())).map_or(chosen, Priced::rung)
        };
        let (by_work, with_risk) = (best_by(Priced::of_work), best_by(|it| it.of_work() + it.risk));
        match () {
            () if chosen == self.minimum && self.unconstrained < chosen => Cause::Constraint(self.unconstrained),
            () if chosen == by_work => Cause::Work,
            () if chosen == with_risk => Cause::Risk(by_work),
            () => Cause::Cache(with_risk),
        }
    }

    /// Whether only its cache keeps the model that answered last.
    pub(crate) fn holds(&self, running: Option<Rung>) -> bool {
        running == Some(self.best().rung()) && self.best().seat.cached > 0 && matches!(self.cause(), Cause::Cache(_))
    }

    /// `work` names the work, and `running` is the model that answered last.
    pub(crate) fn reason(&self, work: &str, risk_chance: u32, running: Option<Rung>) -> Reason {
        let (best, model) = (self.best(), self.best().rung());
        let other = |rung| self.allowed.iter().find(|priced| priced.rung() == rung).unwrap_or(best);
        let (rule, text) = match self.cause() {
            Cause::Constraint(weaker) => {
                (Rule::OptimizeWork, format!("{weaker} would do for {work}, but this needs {model}"))
            }
            Cause::Risk(weaker) => (
                Rule::OptimizeRisk,
                format!("the work is {risk_chance}% likely to be risky, which is worth {model} in place of {weaker}"),
            ),
            Cause::Cache(rival) => {
                let rewrite =
                    (other(rival).catch_up + other(rival).later.way_back).beyond(best.catch_up + best.later.way_back);
                if self.holds(running) {
                    (
                        Rule::SwitchHold,
                        format!("held on {model}: a move to {rival} would not pay for {rewrite} in cache writes"),
                    )
                } else {
                    (
                        Rule::OptimizeCheaper,
                        format!("with cache writes and the work to come, {model} costs less than {rival}"),
                    )
                }
            }
            Cause::Work => {
                let rival = self.allowed.iter().find(|priced| priced.rung() != model);
                let model = model.as_str();
                let text = match rival.map(|it| (it.rung().as_str(), it.work < best.work)) {
                    Some((cheaper, true)) => {
                        ["for ", work, ", ", model, " is worth its price, as ", cheaper, " fails more often"].concat()
                    }
                    Some((dearer, false)) => {
                        [model, " is enough for ", work, ", and ", dearer, " would not pay for itself"].concat()
                    }
                    None => [model, " takes ", work].concat(),
                };
                (Rule::OptimizeWork, text)
            }
        };
        Reason::new(rule, text)
    }
}

impl Question<'_> {
    /// Says which model the work cannot have, and whether a request of this size fits any. `plan` is this question's.
    pub(crate) fn obstacles(&self, plan: Option<&Plan<'_>>, tokens: u64) -> impl Iterator<Item = Reason> {
        let wanted = self.least.model.unwrap_or(Rung::Haiku);
        let missing = match plan.map(|plan| plan.minimum) {
            None => Some(Reason::new(Rule::OptimizeNone, "no model is eligible, so the host's choice stands")),
            Some(found) if found == wanted => None,
            Some(found) if self.config.capped(wanted) < wanted => Some(cap_reason(wanted, found)),
            Some(found) if found > wanted && plan.is_some_and(|plan| plan.best().rung() > found) => None,
            Some(found) => Some(Reason::new(
                Rule::OptimizeIneligible,
                format!("{wanted} is unavailable or its window is too small, so {found} takes its place"),
            )),
        };
        missing.into_iter().chain(too_large(self.seats, tokens))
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
