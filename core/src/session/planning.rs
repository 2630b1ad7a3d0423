//! Asks the planner for a turn's route, with the models, caches, floor and pins that the session has.

use super::notes::Notes;
use super::parts::Session;
use crate::base::{Choice, Effort, Money, Reason, Rule, Rung};
use crate::config::Config;
use crate::pipeline::Estimate;
use crate::pipeline::plan::{Job, Plan, Question, keep_eligible, nearest_eligible, room_in, rungs_of, too_large};

/// What to plan for.
#[derive(Clone, Copy)]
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

/// A plan's results, which outlast the session's models that it was made from.
#[derive(Debug)]
pub(crate) struct Planned {
    pub route: Choice,
    /// The id of the route's model, if another one has served its rung so far.
    rival: Option<String>,
    pub minimum: Rung,
    pub eligible: Vec<Rung>,
    /// Whether only its cache keeps the running model.
    pub held: bool,
    pub catch_up: Money,
    pub compaction_saving: Option<Money>,
    pub candidates: Vec<Estimate>,
    pub reasons: Vec<Reason>,
}

impl Session {
    pub(crate) fn plan(
        &self,
        config: &Config,
        TurnToPlan { job, work, pinned, effort_in_force, new_tokens, summary }: TurnToPlan<'_>,
    ) -> Planned {
        let (control, conversation) = (self.control(config), &self.conversation);
        let size = conversation.tokens.saturating_add(new_tokens);
        let with_cache = |seat| conversation.with_cache(seat, control);
        let mut eligible: Vec<_> = control.seats(self.task.floor.risk).into_iter().map(with_cache).collect();
        keep_eligible(config, &mut eligible, size);
        let pinned_seat =
            pinned.model.and_then(|rung| control.serving(rung)).map(|known| with_cache(control.seat(known)));
        let seats = if pinned.model.is_some() { pinned_seat.as_slice() } else { &eligible };
        // A gateway sees no break after which a switch would be free, so its choice lasts longer.
        let is_timeless = self.host.abilities.direct && self.host.clock.now.is_none();
        let question = Question {
            later_requests: config.switch.requests.saturating_mul(if is_timeless { 2 } else { 1 }),
            least: job.least.at_least(self.task.least_for(job.purpose)),
            pinned_effort: pinned.effort,
            effort_in_force,
            risk_chance: self.task.floor.chance(),
            failure_cost: conversation.ledger.failure_cost(config),
            running: conversation.last_model,
            tokens: conversation.tokens,
            is_restarted: conversation.is_restarted,
            cache_ttl: conversation.cache_ttl,
            summary,
            ..Question::new(config, job, seats)
        };
        let (plan, rungs) = (question.plan(), rungs_of(&eligible));
        let wanted = question.least.model.unwrap_or(Rung::Haiku);
        let mut planned = Planned {
            route: plan.as_ref().map(Plan::route).unwrap_or_default(),
            rival: None,
            minimum: nearest_eligible(&rungs, wanted).unwrap_or(wanted),
            eligible: rungs,
            held: false,
            catch_up: Money::default(),
            compaction_saving: None,
            candidates: Vec::new(),
            reasons: Vec::new(),
        };
        if let Some(plan) = &plan {
            planned.rival = plan.rival().map(str::to_owned);
            planned.held = plan.holds(conversation.last_model);
            planned.catch_up = plan.catch_up();
            planned.compaction_saving = plan.compaction_saving();
        }
        if let Some(work) = work {
            planned.candidates = plan.as_ref().map(Plan::estimates).unwrap_or_default();
            if pinned.model.is_none() {
                let reason = plan.as_ref().map(|plan| plan.reason(work, question.risk_chance, conversation.last_model));
                planned.reasons.extend(reason.into_iter().chain(question.obstacles(plan.as_ref(), size)));
            } else {
                planned.reasons.extend(too_large(&eligible, size));
            }
        }
        if let Some(own) = control.unrouted_model(planned.route.model) {
            let seat = [with_cache(control.seat(own))];
            let question = Question { seats: &seat, summary: None, ..question };
            planned.route.effort = question.plan().and_then(|plan| plan.route().effort);
        }
        planned
    }

    /// Has the plan's model serve its rung from now on.
    pub(crate) fn seat_model(&mut self, planned: &mut Planned) {
        if let Some((rung, id)) = planned.route.model.zip(planned.rival.take()) {
            self.conversation.caches.forget(rung);
            self.host.preferred.insert(rung, id);
        }
    }

    /// Plans the running turn again, on `least` or better. Once a request has gone out, Claude Code takes no other effort.
    pub(crate) fn replan(
        &mut self,
        config: &Config,
        least: Option<Rung>,
        keeps_effort: bool,
        notes: &mut Notes,
    ) -> Option<Planned> {
        let (turn, control) = (self.turn.as_ref()?, self.control(config));
        let mut job = turn.job;
        job.least.model = job.least.model.max(least);
        let Choice { model, effort } = control.pinned();
        let effort_in_force = if keeps_effort && !self.host.abilities.direct { turn.route.effort } else { None };
        let pinned = Choice { model: model.map(|rung| config.capped(rung)), effort };
        let mut planned = self.plan(
            config,
            TurnToPlan { job, work: Some("this work"), pinned, effort_in_force, new_tokens: 0, summary: None },
        );
        self.seat_model(&mut planned);
        let turn = self.turn.as_mut()?;
        if turn.route != planned.route {
            notes.reasons.append(&mut planned.reasons);
        }
        (turn.route, turn.minimum) = (planned.route, planned.minimum);
        Some(planned)
    }

    /// Plans the running turn again if its next request, of this size, has outgrown its model's window.
    pub(crate) fn fit_window(&mut self, config: &Config, tokens: u64, notes: &mut Notes) {
        let control = self.control(config);
        let model = self.turn.as_ref().and_then(|turn| control.serving(turn.route.model?));
        if model.is_some_and(|known| tokens > room_in(known.model.window)) {
            self.conversation.tokens = tokens;
            if let Some((mut planned, turn)) = self.replan(config, None, true, notes).zip(self.turn.as_mut()) {
                turn.eligible = planned.eligible;
                notes.reasons.append(&mut planned.reasons);
            }
        }
    }
}

impl Planned {
    /// Why the conversation leaves the model that answered last, if it does.
    pub(crate) fn switch_reason(&self, running: Option<Rung>) -> Option<Reason> {
        let running = running.filter(|running| self.eligible.contains(running))?;
        let (model, rewrite) = (self.route.model.filter(|&model| model != running)?, self.catch_up);
        Some(if running < self.minimum {
            Reason::new(
                Rule::SwitchForced,
                format!("{running} is too weak for this; the switch costs about {rewrite} in cache writes"),
            )
        } else {
            Reason::new(
                Rule::SwitchWorthIt,
                format!("the move from {running} to {model} is worth about {rewrite} in cache writes"),
            )
        })
    }
}
