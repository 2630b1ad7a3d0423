//! What the session has cost, and what it would have cost on one model.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::base::Money;
use crate::session::event::Meter;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    /// Every request that the host has reported, at list prices.
    #[serde(skip_serializing_if = "is_default")]
    pub counted: Money,
    /// The same work with Sonnet as the main agent, and without what Tierwise itself has caused.
    #[serde(skip_serializing_if = "is_default")]
    pub on_sonnet: Money,
    /// The same with the user's own model.
    #[serde(skip_serializing_if = "is_default")]
    pub on_own_model: Money,
    /// The host's own total, which also has the requests that it does not report.
    #[serde(skip_serializing_if = "is_default")]
    pub hosts_total: Option<Money>,
    #[serde(skip_serializing_if = "is_default")]
    pub plan_percent: Option<u16>,
    pub turns: u32,
    /// The total when the latest turn began.
    #[serde(skip_serializing_if = "is_default")]
    pub before_turn: Money,
    /// Whether the user has been told that this turn runs away.
    #[serde(skip_serializing_if = "is_default")]
    pub told_of_runaway: bool,
    /// Whether they have been told that routing is thrifty.
    #[serde(skip_serializing_if = "is_default")]
    pub told_of_thrift: bool,
}

impl Ledger {
    pub(crate) fn total(&self) -> Money {
        self.hosts_total.unwrap_or(self.counted)
    }

    /// A baseline on the scale of the total. What only the host has counted would have been spent either way.
    pub(crate) fn beside_total(&self, baseline: Money) -> Money {
        (baseline + self.total()).beyond(self.counted)
    }

    pub(crate) fn read(&mut self, meter: Meter) {
        if let Some(spent) = meter.spent {
            // Readings may overtake each other. Only a far lower one shows that the host has begun to count anew.
            if Some(spent + spent) < self.hosts_total {
                *self = Self::default();
            }
            self.hosts_total = self.hosts_total.max(Some(spent));
        }
        self.plan_percent = meter.plan_percent;
    }

    pub(crate) fn start_turn(&mut self) {
        self.turns = self.turns.saturating_add(1);
        self.before_turn = self.total();
        self.told_of_runaway = false;
    }

    pub(crate) fn this_turn(&self) -> Money {
        self.total().beyond(self.before_turn)
    }

    /// The mean cost of the turns before this one.
    pub(crate) fn usual_turn(&self) -> Money {
        let earlier = u64::from(self.turns.saturating_sub(1));
        self.before_turn.micro_dollars().checked_div(earlier).unwrap_or_default().into()
    }
}
