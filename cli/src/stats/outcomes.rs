//! How turns came out, by the model and effort that ran them.

use std::collections::BTreeMap;

use serde::Serialize;
use tierwise::event::TurnStatus;
use tierwise::internal::{Known, Rule, assumed_requests};
use tierwise::{Config, Effort, Money, Tier};
use tierwise_store::log::{Audit, Record};

use crate::words::{dollars, float, percent};

/// One turn, or the sum of several.
#[derive(Clone, Default, Serialize)]
pub(super) struct Outcomes {
    pub turns: u64,
    pub requests: u64,
    /// What the catalogue assumes for turns of these sizes.
    assumed_requests: f64,
    /// With the judges, reviews and subagents.
    pub cost: Money,
    /// Turns that changed code, and those of them that were verified with no send-back or escalation.
    changed_code: u64,
    verified_at_first_try: u64,
    /// Turns whose edits ended on a failing check.
    pub left_failing: u64,
    /// Turns that the next prompt complained of.
    pub complaints: u64,
    escalations: u64,
    /// Turns after which the user pinned a model or an effort.
    overrides: u64,
    unchecked_edits_caught: u64,
    blockers: u64,
}

/// A turn that the log may have more on.
pub(super) struct Turn {
    tier: Tier,
    /// The model and the effort of its first request.
    route: Option<(String, Option<Effort>)>,
    is_pinned: bool,
    needed_help: bool,
    pub outcomes: Outcomes,
}

#[derive(Default)]
pub(super) struct ByRoute(BTreeMap<(String, Option<Effort>), Outcomes>);

fn gives(decision: &Audit, rule: Rule) -> bool {
    decision.rules.iter().any(|id| id == rule.id())
}

pub(super) fn is_pinned(decision: &Audit) -> bool {
    [Rule::AuthorityCommand, Rule::AuthoritySession, Rule::AuthorityHost].into_iter().any(|rule| gives(decision, rule))
}

impl Turn {
    pub(super) fn new(decision: &Audit) -> Self {
        let outcomes = Outcomes { turns: 1, ..Outcomes::default() };
        Self { tier: decision.tier, route: None, is_pinned: is_pinned(decision), needed_help: false, outcomes }
    }

    pub(super) fn add_request(&mut self, config: &Config, ran_on: Known<'_>, effort: Option<Effort>, cost: Money) {
        if self.route.is_none() {
            let assumed = assumed_requests(&config.catalogue, ran_on, effort, self.tier);
            self.outcomes.assumed_requests = assumed.into();
            self.route = Some((ran_on.id.to_owned(), effort));
        }
        self.outcomes.requests += 1;
        self.outcomes.cost += cost;
    }

    /// Takes in any later line, up to and with the next route.
    pub(super) fn follow(&mut self, record: &Record) {
        let outcomes = &mut self.outcomes;
        match record {
            Record::Route { decision, .. } => {
                outcomes.complaints = gives(decision, Rule::VerdictComplaint).into();
                outcomes.overrides |= u64::from(!self.is_pinned && gives(decision, Rule::AuthorityCommand));
            }
            Record::Pin => outcomes.overrides = (!self.is_pinned).into(),
            Record::Escalation(_) => outcomes.escalations += 1,
            Record::UncheckedEdit => outcomes.unchecked_edits_caught += 1,
            Record::Blocker => outcomes.blockers += 1,
            Record::Outcome { status, rule, edited: true, .. } => {
                let is_verified = *status == TurnStatus::Verified;
                outcomes.changed_code = (*status != TurnStatus::Clear).into();
                outcomes.verified_at_first_try = (is_verified && !self.needed_help).into();
                outcomes.left_failing = (rule == Rule::GateFailing.id()).into();
            }
            _ => {}
        }
        // A step that a complaint takes comes before the first request, and is no help within the turn.
        self.needed_help |=
            self.route.is_some() && matches!(record, Record::Escalation(_) | Record::UncheckedEdit | Record::Blocker);
    }
}

impl ByRoute {
    pub(super) fn add(&mut self, Turn { route, outcomes: turn, .. }: Turn) {
        let Some(route) = route else { return };
        let sum = self.0.entry(route).or_default();
        sum.turns += turn.turns;
        sum.requests += turn.requests;
        sum.assumed_requests += turn.assumed_requests;
        sum.cost += turn.cost;
        sum.changed_code += turn.changed_code;
        sum.verified_at_first_try += turn.verified_at_first_try;
        sum.left_failing += turn.left_failing;
        sum.complaints += turn.complaints;
        sum.escalations += turn.escalations;
        sum.overrides += turn.overrides;
        sum.unchecked_edits_caught += turn.unchecked_edits_caught;
        sum.blockers += turn.blockers;
    }

    pub(super) fn tables(&self) -> Vec<(&'static str, Vec<Vec<String>>)> {
        let table = |heading: &[&str], cells: fn(&Outcomes) -> Vec<String>| {
            let rows = self.0.iter().map(|((model, effort), outcomes)| {
                let model = model.trim_start_matches("claude-");
                let name = effort.map_or_else(|| model.to_owned(), |effort| format!("{model} {effort}"));
                [vec![name], cells(outcomes)].concat()
            });
            [heading.iter().map(|&name| name.to_owned()).collect()].into_iter().chain(rows).collect()
        };
        let work = table(&["", "turns", "cost a turn", "requests a turn", "assumed"], |it| {
            let a_turn = |requests: f64| format!("{:.1}", requests / float(it.turns));
            let cost = dollars((it.cost.micro_dollars() / it.turns).into());
            vec![it.turns.to_string(), cost, a_turn(float(it.requests)), a_turn(it.assumed_requests)]
        });
        let heading = ["", "first try", "complaints", "escalations", "overrides", "unchecked", "blockers"];
        let held = table(&heading, |it| {
            let counts = [it.complaints, it.escalations, it.overrides, it.unchecked_edits_caught, it.blockers];
            let first_try = format!("{} of {}", percent(it.verified_at_first_try, it.changed_code), it.changed_code);
            let first_try = if it.changed_code == 0 { "-".to_owned() } else { first_try };
            [first_try].into_iter().chain(counts.map(|count| count.to_string())).collect()
        });
        if self.0.is_empty() { Vec::new() } else { vec![("Work", work), ("Whether the work held", held)] }
    }
}

impl Serialize for ByRoute {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Row<'a> {
            model: &'a str,
            effort: Option<Effort>,
            #[serde(flatten)]
            outcomes: &'a Outcomes,
        }
        serializer.collect_seq(self.0.iter().map(|((model, effort), outcomes)| Row {
            model,
            effort: *effort,
            outcomes,
        }))
    }
}
