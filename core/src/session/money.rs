//! Counts what the session spends, warns of a costly turn, and routes thriftily when money or a plan runs short.

use std::borrow::Cow;

use super::Session;
use super::event::{Action, Charge, Meter, Purpose, SideUsage, Usage};
use super::state::Ledger;
use crate::base::catalogue::Known;
use crate::base::{CacheTtl, Money, Reason, Rule, Rung, Tokens};
use crate::config::{Config, Mode, Preset};

const MICRO_DOLLARS: u64 = 1_000_000;
const NEAR_LIMIT_PERCENT: u16 = 90;
/// A turn runs away when it has cost this much, and so many times the session's usual turn.
const RUNAWAY_MICRO_DOLLARS: u64 = 5 * MICRO_DOLLARS;
const RUNAWAY_FACTOR: u64 = 5;
/// A cheaper switch has its price only among the reasons.
const NOTABLE_SWITCH_MICRO_DOLLARS: u64 = MICRO_DOLLARS / 2;

impl<'a> Session<'a> {
    pub(crate) fn ledger(&self) -> &Ledger {
        &self.memory.ledger
    }

    pub(crate) fn read_meter(&mut self, meter: Option<Meter>) {
        if let Some(meter) = meter {
            self.memory.ledger.read(meter);
        }
    }

    /// Prices a main-thread request. It needs the caches as they were before that request.
    pub(super) fn count_request(&mut self, usage: &Usage, ran_on: Option<Known<'_>>) {
        self.read_meter(usage.meter);
        if let Some(ran_on) = ran_on {
            let ttl = usage.cache_ttl.unwrap_or(self.cache_ttl());
            let unswitched = self.tokens_without_switch(usage, ran_on.rung, ttl);
            let cost_on = |known: Option<Known<'_>>| known.unwrap_or(ran_on).model.cost(unswitched, ttl);
            let on_sonnet = cost_on(self.serving(Rung::Sonnet));
            let on_own_model = cost_on(self.selected_model().and_then(|name| self.config.catalogue.find(name)));
            let ledger = &mut self.memory.ledger;
            ledger.counted += ran_on.model.cost(usage.tokens(), ttl);
            ledger.on_sonnet += on_sonnet;
            ledger.on_own_model += on_own_model;
        }
        self.warn_of_runaway();
    }

    /// A session on one model would have read from the cache what a change of model has to write again.
    fn tokens_without_switch(&self, usage: &Usage, model: Rung, ttl: CacheTtl) -> Tokens {
        let tokens = usage.tokens();
        let conversation = &self.memory.conversation;
        let Some(before) = conversation.last_model.filter(|&before| before != model) else { return tokens };
        let cached = tokens.cache_read.saturating_add(tokens.cache_write);
        let cache_read = conversation.caches.readable(before, cached, usage.at, ttl).max(tokens.cache_read);
        Tokens { cache_read, cache_write: cached - cache_read, ..tokens }
    }

    pub(crate) fn on_side_usage(&mut self, side: &SideUsage) {
        let SideUsage { purpose, usage } = side;
        self.read_meter(usage.meter);
        let ttl = usage.cache_ttl.unwrap_or(CacheTtl::FiveMinutes);
        let cost = self.config.catalogue.find(&usage.model).map(|known| known.model.cost(usage.tokens(), ttl));
        let ledger = &mut self.memory.ledger;
        ledger.counted += cost.unwrap_or_default();
        if !purpose.is_overhead() {
            ledger.on_sonnet += cost.unwrap_or_default();
            ledger.on_own_model += cost.unwrap_or_default();
        }
        self.actions.push(Action::Charge(Charge { purpose: *purpose, cost }));
        if *purpose != Purpose::Question {
            self.warn_of_runaway();
        }
    }

    fn warn_of_runaway(&mut self) {
        let ledger = &self.memory.ledger;
        let cost = ledger.this_turn();
        let limit = ledger.usual_turn().times(RUNAWAY_FACTOR).max(RUNAWAY_MICRO_DOLLARS.into());
        if cost >= limit && ledger.turns > 0 && !ledger.told_of_runaway && self.mode() != Mode::Off {
            self.memory.ledger.told_of_runaway = true;
            let text = format!("this turn has cost about {cost} so far; interrupt it if it is going nowhere");
            self.notify(Reason::new(Rule::BudgetRunaway, text));
        }
    }

    /// What has run short, if anything has.
    pub(crate) fn shortage(&self) -> Option<String> {
        let ledger = &self.memory.ledger;
        let budget = self.config.budget.map(|dollars| Money::from(dollars.times(MICRO_DOLLARS)));
        if let Some(budget) = budget.filter(|&budget| ledger.total() >= budget) {
            return Some(format!("the session's budget of {budget} is spent"));
        }
        let percent = ledger.plan_percent.filter(|&percent| percent >= NEAR_LIMIT_PERCENT)?;
        Some(format!("{percent}% of your plan's limit is used"))
    }

    /// The configuration to choose a model by. Floors are set by the user's own, so a shortage lowers none.
    pub(crate) fn within_means(&self, mut config: Cow<'a, Config>) -> Cow<'a, Config> {
        if self.shortage().is_some() {
            config.to_mut().preset = Preset::Thrifty;
        }
        config
    }

    /// Gives every route its reason for being thrifty, and tells the user of the first.
    pub(crate) fn explain_shortage(&mut self) {
        let Some(shortage) = self.shortage() else {
            self.memory.ledger.told_of_thrift = false;
            return;
        };
        let text = format!("{shortage}, so routing is thrifty; risky work keeps its stronger model");
        let reason = Reason::new(Rule::BudgetReached, text);
        if self.allowed_changes().model && !self.memory.ledger.told_of_thrift {
            self.memory.ledger.told_of_thrift = true;
            self.notify(reason);
        } else {
            self.reasons.push(reason);
        }
    }

    /// Tells the user what it costs to leave a model that is too weak, where that is real money.
    pub(crate) fn tell_of_forced_switch(&mut self, model: Rung, rewrite: Money) {
        if rewrite >= NOTABLE_SWITCH_MICRO_DOLLARS.into() && self.allowed_changes().model {
            let message = format!("this needs {model}, and caching the conversation there costs about {rewrite}");
            self.actions.push(Action::Notify { message });
        }
    }
}
