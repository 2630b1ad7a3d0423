//! Asks the planner for a turn's route, with the models, caches, floor and pins that the session has.

use super::notes::Notes;
use super::parts::Session;
use crate::base::{Choice, Effort, Money, Rung};
use crate::config::Config;
use crate::pipeline::plan::{Job, Plan, Question, keep_eligible, too_large};

/// What to plan for.
#[derive(Clone, Copy, Default)]
pub(crate) struct TurnToPlan<'a> {
    pub job: Job,
    /// The work as a user would say it.
    pub work: Option<&'a str>,
    /// What is pinned, under the cap.
    pub pinned: Choice,
    /// The effort of a turn that has begun.
    pub effort_in_force: Option<Effort>,
    /// What the prompt adds to the conversation.
    pub new_tokens: u64,
    /// What a summary would cost, if one may be offered.
    pub summary: Option<Money>,
}

impl Session {
    /// Plans a turn. If that takes another model than has served its rung so far, it serves the rung from now on.
    pub(crate) fn plan(&mut self, config: &Config, turn: TurnToPlan<'_>) -> Plan {
        let TurnToPlan { job, work, pinned, effort_in_force, new_tokens, summary } = turn;
        let (control, conversation) = (self.control(config), &self.conversation);
        let size = conversation.tokens.saturating_add(new_tokens);
        let mut seats = control.seats(self.task.floor.risk);
        for seat in &mut seats {
            *seat = conversation.with_cache(*seat, control);
        }
        keep_eligible(config, &mut seats, size);
        // A gateway sees no break after which a switch would be free, so its choice lasts longer.
        let is_timeless = self.host.abilities().direct && self.host.clock.now.is_none();
        let question = Question {
            later_requests: config.switch.requests.saturating_mul(if is_timeless { 2 } else { 1 }),
            pinned_effort: pinned.effort,
            effort_in_force,
            risk_chance: self.task.floor.chance(),
            failure_cost: conversation.ledger.failure_cost(config),
            running: conversation.last_model,
            tokens: conversation.tokens,
            is_restarted: conversation.is_restarted,
            cache_ttl: conversation.cache_ttl(),
            summary,
            ..Question::new(config, job.at_least(self.task.least_for(job.purpose)), &seats)
        };
        let alone = |known| [conversation.with_cache(control.seat(known), control)];

        let mut plan = if let Some(pinned) = pinned.model.and_then(|rung| control.serving(rung)) {
            let (eligible, minimum) = question.rungs();
            Plan { minimum, eligible, reasons: Vec::new(), ..Question { seats: &alone(pinned), ..question }.plan(work) }
        } else {
            question.plan(work)
        };
        plan.reasons.extend(too_large(&seats, size));
        if let Some(own) = control.unrouted_model(plan.route.model) {
            plan.route.effort = Question { seats: &alone(own), summary: None, ..question }.plan(None).route.effort;
        }
        if let Some((rung, id)) = plan.route.model.zip(plan.rival.take()) {
            self.conversation.caches.forget(rung);
            self.host.preferred.insert(rung, id);
        }
        plan
    }

    /// Plans the running turn again, on `least` or better. Once a request has gone out, Claude Code takes no other effort.
    pub(crate) fn replan(
        &mut self,
        config: &Config,
        least: Option<Rung>,
        keeps_effort: bool,
        notes: &mut Notes,
    ) -> Option<Plan> {
        let (turn, Choice { model, effort }) = (self.turn.as_ref()?, self.control(config).pinned());
        let again = TurnToPlan {
            job: turn.job.at_least(Choice { model: least, effort: None }),
            work: Some("this work"),
            pinned: Choice { model: model.map(|rung| config.capped(rung)), effort },
            effort_in_force: if keeps_effort && !self.host.abilities().direct { turn.route.effort } else { None },
            ..TurnToPlan::default()
        };
        let mut plan = self.plan(config, again);
        let turn = self.turn.as_mut()?;
        if turn.route != plan.route {
            notes.reasons.append(&mut plan.reasons);
        }
        (turn.route, turn.minimum) = (plan.route, plan.minimum);
        Some(plan)
    }

    /// Plans the running turn again if its next request, of this size, has outgrown its model's window.
    pub(crate) fn fit_window(&mut self, config: &Config, tokens: u64, notes: &mut Notes) {
        let model = self.turn.as_ref().and_then(|turn| turn.route.model);
        if model.is_some_and(|rung| !self.control(config).has_room(rung, tokens)) {
            self.conversation.tokens = tokens;
            if let Some((mut plan, turn)) = self.replan(config, None, true, notes).zip(self.turn.as_mut()) {
                turn.eligible = plan.eligible;
                notes.reasons.append(&mut plan.reasons);
            }
        }
    }
}
