//! What a plan knows of the work: the odds of each size, and the least that it may get at any price.

use serde::{Deserialize, Serialize};

use super::Seat;
use crate::base::{Choice, Effort, Kind, Reason, Risk, Rule, Rung, Tier};
use crate::config::Config;
use crate::pipeline::{SUSPECTED, Sizes, Stance, Verdict};

/// From here on, a question is likelier than not to be about the work before it.
const FOLLOW_UP_PERCENT: u32 = 50;
/// No effort, for a model that takes none, and then every effort.
const EFFORTS: [Option<Effort>; 6] =
    [None, Some(Effort::Low), Some(Effort::Medium), Some(Effort::High), Some(Effort::Xhigh), Some(Effort::Max)];

/// The work of one turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Job {
    pub sizes: Sizes,
    /// The tier that picks each model's least effort.
    pub tier: Tier,
    /// What the work needs at any price, apart from the task's floor.
    pub least: Choice,
    /// The effort, where that is not the plan's to choose. A floor still raises it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    /// The last turn's route, where this one may be no weaker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_to: Option<Choice>,
    #[serde(default, skip_serializing_if = "Purpose::is_work")]
    pub purpose: Purpose,
}

/// What a turn is for, as far as that bears on its price and on its floor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    /// Chat, a question or a search, with no risk of its own.
    Talk,
    /// A quick mechanical action, such as a commit.
    Chore,
    #[default]
    Work,
    /// Another try at work that has failed: a complaint, or a fault that is reported within the task.
    Retry,
}

impl Purpose {
    #[expect(clippy::trivially_copy_pass_by_ref, reason = "serde calls it")]
    fn is_work(&self) -> bool {
        *self == Self::Work
    }

    /// Whether it is no part of the task's own work.
    pub(crate) const fn is_aside(self) -> bool {
        matches!(self, Self::Talk | Self::Chore)
    }

    pub(crate) fn of(verdict: &Verdict) -> Self {
        if verdict.complaint || verdict.kind == Kind::Debug && verdict.stance != Stance::NewTask {
            Self::Retry
        } else if verdict.kind.is_talk() && verdict.risk == Risk::None {
            Self::Talk
        } else if verdict.is_quick_routine() {
            Self::Chore
        } else {
            Self::Work
        }
    }
}

impl Default for Job {
    fn default() -> Self {
        Self::of_size(Tier::T1)
    }
}

impl Job {
    /// Work that is known to be of this size, and needs nothing else.
    pub(crate) const fn of_size(tier: Tier) -> Self {
        let least = Choice { model: None, effort: None };
        Self { sizes: Sizes::of(tier), tier, least, effort: None, held_to: None, purpose: Purpose::Work }
    }

    /// The job that a verdict describes, and why it needs its least model, if it has one.
    pub(crate) fn of(config: &Config, verdict: &Verdict, plan_mode: bool) -> (Self, Option<Reason>) {
        let Verdict { tier, kind, sure, sizes, effort, .. } = *verdict;
        let need = strongest_need(config, verdict, plan_mode);
        // At `low`, a model skips the reading that code work, a review or a bug hunt depends on.
        let least_effort = (!kind.is_talk() && kind != Kind::Routine).then_some(Effort::Medium);
        let least = Choice { model: need.map(|(model, ..)| model), effort: least_effort.max(verdict.least.effort) };
        let tier = if sure { tier } else { tier.clamp(Tier::T1, Tier::T2) };
        let purpose = Purpose::of(verdict);
        // No price covers the user's wait, which for a quick fact is most of what effort costs. A question about the
        // work may take reading.
        let stands_alone = verdict.odds.follow_up < FOLLOW_UP_PERCENT;
        let is_fact = tier == Tier::T0 && kind == Kind::Question && purpose == Purpose::Talk && stands_alone;
        let effort = effort.or(is_fact.then_some(Effort::Low));
        let reason = need.map(|(model, rule, cause)| Reason::new(rule, format!("{cause} {model} or better")));
        (Self { sizes, tier, least, effort, held_to: None, purpose }, reason)
    }

    #[must_use]
    pub(crate) fn at_least(self, floor: Choice) -> Self {
        Self { least: self.least.at_least(floor), ..self }
    }

    /// Makes it the code work that it has turned out to be.
    pub(crate) fn grow(&mut self) {
        if self.purpose.is_aside() {
            self.purpose = Purpose::Work;
        }
        (self.sizes, self.tier, self.effort) = (self.sizes.without_quick(), self.tier.max(Tier::T1), None);
        self.least.effort = self.least.effort.max(Some(Effort::Medium));
    }

    /// The job gets nothing weaker than this route. An effort above `high` is for a pin or the ladder to ask for again.
    pub(crate) fn hold_to(&mut self, route: Choice) {
        self.least.model = self.least.model.max(route.model);
        self.held_to = Some(Choice { effort: route.effort.min(Some(Effort::High)), ..route });
    }

    /// The efforts that a model may have for this job. One that takes no effort gets none, even under a pin.
    pub(super) fn efforts(&self, seat: &Seat<'_>, fixed: Option<Effort>) -> &'static [Option<Effort>] {
        let Some(own) = seat.known.model.efforts else { return &EFFORTS[..1] };
        // Under its effort for T0 a model makes mistakes even on quick work.
        let asked = self.effort.map(|asked| asked.max(own[Tier::T0 as usize]));
        // A stronger model than the last turn's need not match its effort.
        let held = self.held_to.filter(|held| held.model >= Some(seat.known.rung)).and_then(|held| held.effort);
        let lowest = asked.unwrap_or(own[self.tier as usize]).max(self.least.effort.max(held).unwrap_or(Effort::Low));
        let highest = asked.unwrap_or(own.into_iter().fold(Effort::Low, Effort::max).min(Effort::High));
        // The effort that keeps a cache stays a candidate.
        let highest = seat.effort_to_keep().map_or(highest, |kept| highest.max(kept.min(Effort::High))).max(lowest);
        &EFFORTS[1..][fixed.unwrap_or(lowest) as usize..=fixed.unwrap_or(highest) as usize]
    }
}

/// The strongest of the models that the work, the host or the configuration demands, and the cause.
fn strongest_need(config: &Config, verdict: &Verdict, plan_mode: bool) -> Option<(Rung, Rule, &'static str)> {
    let Verdict { tier, kind, sure, .. } = *verdict;
    let is_hard = sure && (tier >= Tier::T3 || verdict.need >= Rung::Opus);
    let is_hard_or_suspected = is_hard || verdict.risk_chance >= SUSPECTED;
    let is_beyond_checks = sure && (tier == Tier::T4 || tier == Tier::T3 && kind == Kind::Design);
    let is_code_work = sure && tier > Tier::T0 && (!kind.is_talk() || verdict.need > Rung::Haiku);
    let may_pass_haiku = config.reach_haiku == Some(false) && (!sure || tier > Tier::T0);
    let [sonnet, opus] = [Some(Rung::Sonnet), Some(Rung::Opus)];
    let needs = [
        (true, config.min_model, Rule::OptimizeMinimum, "min_model asks for"),
        (is_code_work, config.code_model, Rule::OptimizeMinimum, "code_model asks for"),
        (may_pass_haiku, sonnet, Rule::OptimizeMinimum, "reach_haiku is off, which asks for"),
        (is_hard_or_suspected && config.starts_on_opus(), opus, Rule::OptimizeMinimum, "opus_start asks for"),
        (!sure, config.unsure_model, Rule::OptimizeUnsure, "unsure_model asks for"),
        (true, verdict.least.model, Rule::OptimizeWork, "no check would catch a wrong answer, so this needs"),
        (is_hard, sonnet, Rule::OptimizeWork, "hard work needs"),
        (is_beyond_checks, opus, Rule::OptimizeWork, "a hard design, or hard work that has failed, needs"),
        (plan_mode, sonnet, Rule::OptimizePlanMode, "plan mode needs"),
    ];
    let applying = needs.into_iter().filter(|&(applies, model, ..)| applies && model > Some(Rung::Haiku));
    applying.filter_map(|(_, model, rule, cause)| Some((model?, rule, cause))).max_by_key(|&(model, ..)| model)
}
