//! From a verdict and the task's floor to the turn's route: optimize → authority → switch → effort.

use super::RouteRequest;
use crate::authority::{self, Claims, resolve_pins};
use crate::catalogue::is_cloud_id;
use crate::optimize::{self, Candidate, Limits, optimize};
use crate::read::Commands;
use crate::state::{Progress, Turn};
use crate::switch::{SwitchRequest, switch_check};
use crate::task::Tracker;
use crate::{Choice, Effort, Reason, Risk, Role, Rung, Stance, Verdict};

const BYTES_PER_TOKEN: u64 = 4;

pub(super) struct Settled {
    pub route: Choice,
    pub minimum: Rung,
    pub held: bool,
}

impl Tracker<'_> {
    /// Text that only the host wrote belongs to the turn before it.
    pub(super) fn keep_route(&mut self) -> Settled {
        self.reasons.push(Reason::new("route.unchanged", "only the host wrote this, so the route stays"));
        let (route, minimum) = match &self.memory.turn {
            Some(turn) => (turn.route, turn.minimum),
            None => (Choice::default(), self.config.policy().unsure_model),
        };
        Settled { route, minimum, held: false }
    }

    pub(super) fn settle(&mut self, request: &RouteRequest, verdict: &Verdict, commands: Commands) -> Settled {
        let command = commands.choice();
        let session = self.memory.session_pins(self.config);
        let role_model = request.role.map(Role::model).filter(|_| session.model.is_none());
        let fixed = Choice { model: command.model.or(role_model), ..command };
        self.weigh_prompt(verdict, fixed);

        let previous = self.memory.turn.take();
        let kept = previous.as_ref().filter(|_| verdict.stance == Stance::Continue && !commands.reset);
        let work = match (request.role, kept) {
            (Some(role), _) => &Verdict { tier: role.tier(), sure: true, ..verdict.clone() },
            (None, Some(turn)) => &Verdict { tier: turn.tier, kind: turn.kind, sure: turn.sure, ..verdict.clone() },
            (None, None) => verdict,
        };
        let floor = self.floor_for(work);
        // Work that is carried on or complained of never moves down.
        let carried = previous.as_ref().filter(|_| kept.is_some() || verdict.complaint);
        let Candidate { model: cheapest, minimum, eligible, .. } = self.candidate(request, work, floor, carried);
        let candidate = carried.and_then(|turn| if verdict.complaint { turn.route.model } else { turn.wanted });
        let candidate = candidate.filter(|rung| eligible.contains(rung)).max(cheapest);

        let claims = Claims { command, session, role: request.role, candidate: model(candidate), ..Claims::default() };
        let resolution = resolve_pins(self.config, claims);
        self.reasons.extend(resolution.reasons);
        let wanted = resolution.model;
        let is_free = !resolution.model_by.is_final();
        let held = wanted.filter(|_| is_free).and_then(|target| self.hold(request, target, minimum, &eligible));

        let (tier, kind, sure) = (work.tier, work.kind, work.sure);
        let (route, progress) = (model(held.or(wanted)), Progress::default());
        self.memory.turn =
            Some(Turn { tier, kind, sure, route, wanted, minimum, eligible, issuer: None, fixed, progress });
        let same_model = |turn: &&Turn| turn.route.model == route.model;
        let before = previous.as_ref().filter(same_model).and_then(|turn| turn.route.effort);
        // A go-ahead of unknown size starts the work that the last turn weighed.
        let goes_on = carried.is_some() || verdict.stance == Stance::GoAhead && !verdict.sure;
        let was_pinned = previous.as_ref().is_some_and(|turn| turn.fixed.effort.is_some()) && carried.is_none();
        let least = floor.effort.max(before.filter(|_| goes_on && !was_pinned));
        let route = Choice { effort: self.effort(work, resolution.effort, least, before), ..route };

        if route.model < floor.model || route.effort.is_some_and(|effort| Some(effort) < floor.effort) {
            self.reasons.push(authority::unmet_reason());
        }
        let issuer = self.memory.main_model(self.config);
        if let Some(turn) = &mut self.memory.turn {
            (turn.route, turn.issuer) = (route, issuer);
        }
        Settled { route, minimum, held: held.is_some() }
    }

    /// The floor's model holds for the whole task, and its effort only for turns that change something.
    fn floor_for(&self, verdict: &Verdict) -> Choice {
        let task = &self.memory.task;
        let is_aside = verdict.kind.is_talk() && verdict.risk == Risk::None && !verdict.complaint;
        let is_errand = verdict.is_errand() && !verdict.complaint;
        let risk_effort = task.floor.least.effort.filter(|_| !is_aside);
        let failure_effort = task.ladder.least.effort.filter(|_| !is_aside && !is_errand);
        Choice { effort: risk_effort.max(failure_effort), ..task.floor.least.at_least(task.ladder.least) }
    }

    fn candidate(
        &mut self,
        request: &RouteRequest,
        work: &Verdict,
        floor: Choice,
        carried: Option<&Turn>,
    ) -> Candidate {
        let limits = Limits {
            floor: floor.at_least(model(carried.map(|turn| turn.minimum))),
            needed: self.memory.task.needed,
            plan_mode: request.plan_mode,
            context_tokens: self
                .memory
                .conversation
                .tokens
                .saturating_add(request.prompt.len() as u64 / BYTES_PER_TOKEN),
            available: request.available.as_deref(),
        };
        let mut candidate = optimize(self.config, work, limits);
        if work.stance == Stance::Continue && carried.is_some() {
            self.reasons.push(Reason::new("route.continue", "carrying on keeps the route"));
        }
        self.reasons.append(&mut candidate.reasons);
        if work.sure {
            self.memory.task.needed = self.memory.task.needed.max(Some(optimize::for_work(self.config, work)));
        }
        candidate
    }

    /// The running model, if the switch check keeps it.
    fn hold(&mut self, request: &RouteRequest, target: Rung, minimum: Rung, eligible: &[Rung]) -> Option<Rung> {
        let conversation = &self.memory.conversation;
        let running = conversation.last.filter(|&running| running != target && eligible.contains(&running))?;
        let request = SwitchRequest {
            running,
            target,
            minimum: Some(minimum),
            context_tokens: conversation.tokens,
            cache_ttl: self.memory.session.cache_ttl,
            now: request.now,
            caches: Some(conversation.caches.clone()),
        };
        let switch = switch_check(self.config, &request);
        self.reasons.extend(switch.reasons);
        switch.held.then_some(running)
    }

    /// The effort for the model that will really run. `before` is the effort that this model last had.
    fn effort(
        &mut self,
        work: &Verdict,
        pinned: Option<Effort>,
        least: Option<Effort>,
        before: Option<Effort>,
    ) -> Option<Effort> {
        let (memory, catalogue) = (&*self.memory, &self.config.catalogue);
        let is_selected = memory.reach(self.config).effort && memory.applied(self.config).0.model.is_none();
        let routed = || Some(memory.model_id(self.config, memory.turn.as_ref()?.route.model?));
        let known = catalogue.find(memory.selected_model().filter(|_| is_selected).or_else(routed)?)?;
        let own = optimize::effort(known.model, work, least)?;

        let keeps_cache = known.model.effort_keeps_cache && !memory.selected_model().is_some_and(is_cloud_id);
        let (session, conversation) = (&memory.session, &memory.conversation);
        let cache = conversation.caches.iter().find(|cache| cache.model == known.rung);
        let is_warm =
            cache.is_some_and(|cache| cache.readable(conversation.tokens, session.now, session.cache_ttl) > 0);
        match before.filter(|&before| before > own && is_warm && !keeps_cache && pinned.is_none()) {
            Some(before) => {
                self.reasons.push(Reason::new("switch.hold_effort", "here a lower effort would lose the cache"));
                Some(before)
            }
            None => pinned.or(Some(own)),
        }
    }
}

const fn model(model: Option<Rung>) -> Choice {
    Choice { model, effort: None }
}
