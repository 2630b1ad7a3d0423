//! What a model costs and gets right at each effort. The planner, the ledger and a replay all price effort from here.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Catalogue, Known};
use crate::base::{Decimal, Effort, Money, Tier, Tokens};

const MILLION: u64 = 1_000_000;
/// Certain success, in millionths of a percent.
const CERTAIN: u64 = 100 * MILLION;

/// Published measurements of a model. Each list runs through the efforts, from `low` to `max`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ModelEvidence {
    /// The day on which the figures held.
    #[serde(default)]
    pub dated: Cow<'static, str>,
    /// Where they come from.
    #[serde(default)]
    pub source: Cow<'static, str>,
    /// How many tokens a long task takes, where Sonnet at `high` takes 1.
    pub work: [Decimal; 5],
    /// The percentage of easy tasks that it gets right at the first attempt.
    pub easy: [Decimal; 5],
    /// The same for hard tasks.
    pub hard: [Decimal; 5],
}

impl ModelEvidence {
    /// How much work a turn of this size takes, as a multiple of Sonnet's at `high`. A short turn has little for effort
    /// to lengthen, so only a third of a quick one depends on it, and two thirds of an everyday one.
    pub(crate) fn work(&self, effort: Option<Effort>, tier: Tier) -> Decimal {
        let thirds = (tier as u64 + 1).min(3);
        Decimal::from_millionths(((3 - thirds) * MILLION + thirds * at(self.work, effort)) / 3)
    }

    /// The chance that a turn of this size fails. A quick turn fails a tenth as often as an easy task.
    pub(crate) fn failure(&self, effort: Option<Effort>, tier: Tier) -> Decimal {
        let [easy, hard] = [self.easy, self.hard].map(|success| CERTAIN.saturating_sub(at(success, effort)) / 100);
        Decimal::from_millionths(match tier {
            Tier::T0 => easy / 10,
            Tier::T1 => easy,
            Tier::T2 => easy.midpoint(hard),
            Tier::T3 | Tier::T4 => hard,
        })
    }

    /// The key and the problem of the first figure that makes no sense.
    pub(crate) fn first_mistake(&self) -> Option<(&'static str, &'static str)> {
        if self.work.contains(&Decimal::default()) {
            return Some(("work", "expected numbers above 0"));
        }
        let is_no_percentage = |list: &[Decimal; 5]| list.iter().any(|success| success.millionths() > CERTAIN);
        let (key, _) = [("easy", self.easy), ("hard", self.hard)].into_iter().find(|(_, it)| is_no_percentage(it))?;
        Some((key, "expected percentages, from 0 to 100"))
    }
}

/// A model that takes no effort counts as one at `high`.
fn at(figures: [Decimal; 5], effort: Option<Effort>) -> u64 {
    figures[effort.unwrap_or(Effort::High) as usize].millionths()
}

/// A model at an effort.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Route<'a> {
    pub known: Known<'a>,
    pub effort: Option<Effort>,
}

/// How much work a turn takes on one route, as a multiple of what it takes on another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WorkRatio(Decimal);

impl Catalogue {
    /// The ratio for a turn of this size that ran on `from`, had it run on `to`.
    pub(crate) fn work_ratio(&self, from: Route<'_>, to: Route<'_>, tier: Tier) -> WorkRatio {
        let [from, to] = [from, to].map(|Route { known, effort }| self.evidence(known).work(effort, tier));
        WorkRatio(to.over(from))
    }
}

impl WorkRatio {
    /// Prices a request that added `growth` to the conversation. Its own work scales. Whatever else it wrote only caught
    /// up a cache, which happens once on any route.
    pub(crate) fn scale(self, cost: impl Fn(Tokens) -> Money, tokens: Tokens, growth: u64) -> Money {
        let cache_write = tokens.cache_write.min(growth);
        let warm = Tokens {
            cache_read: tokens.cache_read.saturating_add(tokens.cache_write - cache_write),
            cache_write,
            ..tokens
        };
        let (whole, own) = (cost(tokens), cost(warm));
        own.min(whole).scaled(self.0) + whole.beyond(own)
    }
}
