//! Counts what the session spends, warns of a costly turn, and routes thriftily when money or a plan runs short.

use serde::{Deserialize, Serialize};

use crate::base::{CacheTtl, Money, Reason, Rule};
use crate::config::{Config, Mode, Preset};
use crate::session::control::Control;
use crate::session::event::{Charge, Meter, SideUsage};
use crate::session::notes::Notes;
use crate::session::stored::is_default;

const NEAR_LIMIT_PERCENT: u16 = 90;
/// A turn runs away when it has cost this much, and so many times the session's usual turn.
const RUNAWAY_COST: Money = Money::cents(500);
const RUNAWAY_FACTOR: u64 = 5;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    /// Every request that the host has reported, at list prices.
    #[serde(skip_serializing_if = "is_default")]
    counted: Money,
    /// An estimate of the same work on Sonnet at the user's own effort, without what Tierwise itself has caused.
    #[serde(skip_serializing_if = "is_default")]
    on_sonnet: Money,
    /// The same with the user's own model.
    #[serde(skip_serializing_if = "is_default")]
    on_own_model: Money,
    /// The host's own total, which also has the requests that it does not report.
    #[serde(skip_serializing_if = "is_default")]
    hosts_total: Option<Money>,
    #[serde(skip_serializing_if = "is_default")]
    plan_percent: Option<u16>,
    turns: u32,
    /// The total when the latest turn began.
    #[serde(skip_serializing_if = "is_default")]
    before_turn: Money,
    /// Whether the user has been told that this turn runs away.
    #[serde(skip_serializing_if = "is_default")]
    told_of_runaway: bool,
    /// Whether they have been told that routing is thrifty.
    #[serde(skip_serializing_if = "is_default")]
    told_of_thrift: bool,
}

impl Ledger {
    pub(crate) fn total(&self) -> Money {
        self.hosts_total.unwrap_or(self.counted)
    }

    /// The total on Sonnet, and on the user's own model. What only the host has counted would have been spent either way.
    pub(crate) fn baselines(&self) -> [Money; 2] {
        [self.on_sonnet, self.on_own_model].map(|baseline| (baseline + self.total()).beyond(self.counted))
    }

    pub(crate) fn read(&mut self, meter: Option<Meter>) {
        let Some(meter) = meter else { return };
        if let Some(spent) = meter.spent {
            // Readings may overtake each other. Only a far lower one shows that the host has begun to count anew.
            if Some(spent + spent) < self.hosts_total {
                *self = Self::default();
            }
            self.hosts_total = self.hosts_total.max(Some(spent));
        }
        self.plan_percent = meter.plan_percent;
    }

    pub(super) fn count(&mut self, cost: Money, on_sonnet: Money, on_own_model: Money) {
        self.counted += cost;
        self.on_sonnet += on_sonnet;
        self.on_own_model += on_own_model;
    }

    /// Counts a request outside the main thread.
    pub(crate) fn charge(&mut self, &SideUsage { purpose, ref usage }: &SideUsage, control: Control<'_>) -> Charge {
        self.read(usage.meter);
        let ttl = usage.cache_ttl.unwrap_or(CacheTtl::FiveMinutes);
        let cost = control.find(&usage.model).map(|known| known.model.cost(usage.tokens(), ttl));
        let in_baselines = if purpose.is_overhead() { Money::default() } else { cost.unwrap_or_default() };
        self.count(cost.unwrap_or_default(), in_baselines, in_baselines);
        Charge { purpose, cost }
    }

    pub(crate) fn start_turn(&mut self) {
        self.turns = self.turns.saturating_add(1);
        self.before_turn = self.total();
        self.told_of_runaway = false;
    }

    pub(crate) fn warn_of_runaway(&mut self, mode: Mode, notes: &mut Notes) {
        let cost = self.total().beyond(self.before_turn);
        let earlier_turns = u64::from(self.turns.saturating_sub(1));
        let usual = Money::from(self.before_turn.micro_dollars().checked_div(earlier_turns).unwrap_or_default());
        let limit = usual.times(RUNAWAY_FACTOR).max(RUNAWAY_COST);
        if cost >= limit && self.turns > 0 && !self.told_of_runaway && mode != Mode::Off {
            self.told_of_runaway = true;
            let text = format!("this turn has cost about {cost} so far; interrupt it if it is going nowhere");
            notes.notify(Reason::new(Rule::BudgetRunaway, text));
        }
    }

    /// What has run short, if anything has.
    pub(crate) fn shortage(&self, config: &Config) -> Option<String> {
        let budget = config.budget.map(Money::dollars);
        if let Some(budget) = budget.filter(|&budget| self.total() >= budget) {
            return Some(format!("the session's budget of {budget} is spent"));
        }
        let percent = self.plan_percent.filter(|&percent| percent >= NEAR_LIMIT_PERCENT)?;
        Some(format!("{percent}% of your plan's limit is used"))
    }

    /// What a plan takes a failed turn to cost. A shortage lowers that, and no floor.
    pub(crate) fn failure_cost(&self, config: &Config) -> Money {
        let own = config.failure_cost();
        Money::dollars(if self.shortage(config).is_some() { own.min(Preset::Thrifty.failure_cost()) } else { own })
    }

    /// Gives every route its reason for being thrifty, and tells the user of the first.
    pub(crate) fn explain_shortage(&mut self, control: Control<'_>, notes: &mut Notes) {
        let Some(shortage) = self.shortage(control.config) else {
            self.told_of_thrift = false;
            return;
        };
        let text = format!("{shortage}, so routing is thrifty; risky work keeps its stronger model");
        let is_news = control.allowed_changes().model && !self.told_of_thrift;
        self.told_of_thrift |= is_news;
        notes.notify_if(is_news, Reason::new(Rule::BudgetReached, text));
    }
}
