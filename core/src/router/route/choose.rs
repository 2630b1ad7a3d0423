//! From a verdict and the task's floor to a turn: optimize → authority → switch → effort.

use std::borrow::Cow;

use super::RouteRequest;
use crate::base::text::BYTES_PER_TOKEN;
use crate::base::{Choice, Effort, Money, Reason, Role, Rule, Rung};
use crate::config::Config;
use crate::pipeline::authority::{self, Authority, Claims, Resolution};
use crate::pipeline::effort::{self, EffortLimits};
use crate::pipeline::optimize::{self, Candidate, Limits, nearest_eligible, optimize};
use crate::pipeline::read::{Commands, Reading};
use crate::pipeline::switch::{self, SwitchRequest, switch_check};
use crate::pipeline::{Stance, Verdict};
use crate::session::event::Action;
use crate::session::{Control, Notes, Progress, Session, Turn};

/// A cheaper switch has its price only among the reasons.
const NOTABLE_SWITCH_MICRO_DOLLARS: u64 = 500_000;

/// Chooses the route and stores the turn. Returns whether the running model was held.
pub(super) fn start_turn(
    config: &Config,
    session: &mut Session,
    reading: &Reading<'_>,
    request: &RouteRequest,
    verdict: &Verdict,
    notes: &mut Notes,
) -> bool {
    let commands = reading.commands();
    let mut pinned = commands.choice();
    // A session's pin outranks a role.
    if session.control(config).session_pins().model.is_none() {
        pinned.model = pinned.model.or(request.role.map(Role::model));
    }
    session.supervisor(config, notes).climb_at_prompt(verdict.complaint, pinned);

    let control = Control { config, host: &session.host, choices: &session.choices };
    session.conversation.ledger.explain_shortage(control, notes);
    let inherited = inherited_verdict(session, request, commands, verdict);
    let work = inherited.as_ref().unwrap_or(verdict);
    let ledger = &session.conversation.ledger;
    let served = &ledger.within_means(control.served_config());
    let (turn, held) = Inputs { config: served, control, session, request, commands, pinned, work }.choose_route(notes);

    if work.sure {
        let needed = optimize::for_work(&ledger.within_means(Cow::Borrowed(config)), work);
        session.task.needed = session.task.needed.max(Some(needed));
    }
    notes.reasons.extend(session.host.rests.explain(turn.route.model, session.host.clock));
    session.turn = Some(turn);
    session.choices.start_turn(pinned);
    session.conversation.ledger.start_turn();
    held
}

/// What the caches mean for a route.
#[derive(Default)]
struct Caching {
    /// The model that they favour, if that is not the one that the prompt would go to.
    favoured: Option<Rung>,
    /// What it costs to leave the running model, if that is too weak.
    forced_rewrite: Option<Money>,
}

/// All that a route is chosen from.
struct Inputs<'a> {
    /// With the models that really serve each rung, and the preset that the budget leaves.
    config: &'a Config,
    control: Control<'a>,
    session: &'a Session,
    request: &'a RouteRequest,
    commands: Commands,
    /// What a command or a role pins for this turn alone.
    pinned: Choice,
    /// The verdict on the work that this turn does.
    work: &'a Verdict,
}

/// The verdict to route by, where the prompt's own does not size the work: a role's, or the continued turn's.
fn inherited_verdict(
    session: &Session,
    request: &RouteRequest,
    commands: Commands,
    verdict: &Verdict,
) -> Option<Verdict> {
    if let Some(role) = request.role {
        return Some(Verdict { tier: role.tier(), sure: true, ..verdict.clone() });
    }
    let turn = continued_turn(session, commands, verdict)?;
    Some(Verdict { tier: turn.tier, kind: turn.kind, sure: turn.sure, ..verdict.clone() })
}

fn continued_turn<'a>(session: &'a Session, commands: Commands, verdict: &Verdict) -> Option<&'a Turn> {
    if verdict.stance == Stance::Continue && !commands.reset { session.turn.as_ref() } else { None }
}

impl Inputs<'_> {
    /// The turn, and whether it holds the running model.
    fn choose_route(&self, notes: &mut Notes) -> (Turn, bool) {
        let floor = self.session.task.least_for(self.work);
        let reasons = &mut notes.reasons;

        let candidate = self.optimize(floor, reasons);
        let resolution = self.authority(floor, &candidate, reasons);
        let Caching { favoured, forced_rewrite } = self.switch(&resolution, &candidate, reasons).unwrap_or_default();
        let held = favoured.is_some() && favoured == self.session.conversation.last_model;
        let model = favoured.or(resolution.model);
        let effort = self.effort(model, floor, reasons);
        let route = Choice { model, effort };
        reasons.extend(authority::floor_unmet(route, floor));
        if let Some((model, rewrite)) = model.zip(forced_rewrite)
            && rewrite >= NOTABLE_SWITCH_MICRO_DOLLARS.into()
            && self.control.allowed_changes().model
        {
            let message = format!("this needs {model}, and caching the conversation there costs about {rewrite}");
            notes.actions.push(Action::Notify { message });
        }

        let turn = Turn {
            tier: self.work.tier,
            kind: self.work.kind,
            sure: self.work.sure,
            route,
            wanted: resolution.model,
            without_hold: favoured.map(|_| Choice {
                model: resolution.model,
                effort: self.effort(resolution.model, floor, &mut Vec::new()),
            }),
            minimum: candidate.minimum,
            eligible: candidate.eligible,
            running_model: self.control.model_under(model),
            progress: Progress::default(),
        };
        (turn, held)
    }

    /// The last turn, if this one carries it on or complains of it. Such work never moves down.
    fn carried_turn(&self) -> Option<&Turn> {
        if self.work.complaint {
            self.session.turn.as_ref()
        } else {
            continued_turn(self.session, self.commands, self.work)
        }
    }

    fn optimize(&self, floor: Choice, reasons: &mut Vec<Reason>) -> Candidate {
        let carried = self.carried_turn();
        let prompt_tokens = self.request.prompt.len() as u64 / BYTES_PER_TOKEN;
        let usable = self.control.usable_models(self.session.task.floor.risk);
        let limits = Limits {
            floor: Choice { model: floor.model.max(carried.map(|turn| turn.minimum)), ..floor },
            needed: self.session.task.needed,
            plan_mode: self.request.plan_mode,
            context_tokens: self.session.conversation.tokens.saturating_add(prompt_tokens),
            available: None,
            usable: Some(&usable),
        };
        let mut candidate = optimize(self.config, self.work, limits);
        if let Some(turn) = carried {
            if self.work.stance == Stance::Continue {
                reasons.push(Reason::new(Rule::RouteContinue, "carrying on keeps the route"));
            }
            let before = if self.work.complaint { turn.route.model } else { turn.wanted };
            candidate.model = candidate.model.max(before.filter(|rung| candidate.eligible.contains(rung)));
        }
        reasons.append(&mut candidate.reasons);
        candidate
    }

    fn authority(&self, floor: Choice, candidate: &Candidate, reasons: &mut Vec<Reason>) -> Resolution {
        // A floor can only claim a model that may run.
        let floor_model = floor.model.and_then(|model| nearest_eligible(&candidate.eligible, model));
        let claims = Claims {
            command: self.commands.choice(),
            session: self.control.session_pins(),
            role: self.request.role,
            floor: Choice { model: floor_model, ..floor },
            candidate: candidate.choice(),
        };
        let mut resolution = authority::strongest_claims(self.config, claims);
        if resolution.model_by == Authority::Session
            && let Some((for_model, by_host)) =
                resolution.reasons.first_mut().zip(self.session.choices.host_pin_reason())
        {
            *for_model = by_host;
        }
        reasons.append(&mut resolution.reasons);
        resolution
    }

    /// Absent where there is no change of model to weigh.
    fn switch(&self, resolution: &Resolution, candidate: &Candidate, reasons: &mut Vec<Reason>) -> Option<Caching> {
        let conversation = &self.session.conversation;
        let (running, target) = (conversation.last_model?, resolution.model?);
        if resolution.model_by.is_final() || !candidate.eligible.contains(&running) {
            return None;
        }
        let afterwards =
            self.config.policy().code_model.max(self.session.task.floor.least.model.unwrap_or(Rung::Haiku));
        let mut request = SwitchRequest {
            running,
            target,
            minimum: Some(candidate.minimum),
            context_tokens: conversation.tokens,
            cache_ttl: self.session.conversation.cache_ttl,
            now: self.request.now,
            caches: Some(conversation.caches.to_vec()),
            requests: Some(switch::expected_requests(self.work)),
            afterwards: nearest_eligible(&candidate.eligible, afterwards),
        };
        let stronger = candidate.eligible.iter().copied().filter(|&rung| rung > target);
        request.target = switch::cheapest_target(self.config, &request, stronger);
        if request.target != target {
            let text = format!("with its cache, {} costs less here than {target}", request.target);
            reasons.push(Reason::new(Rule::OptimizeCheaper, text));
        }
        if request.target == running {
            return None;
        }
        let switch = switch_check(self.config, &request);
        let forced_rewrite = switch.forced.then(|| self.rewrite_on(switch.model));
        if let Some(rewrite) = forced_rewrite {
            let text = format!("{running} is too weak for this; the switch costs about {rewrite} in cache writes");
            reasons.push(Reason::new(Rule::SwitchForced, text));
        } else {
            reasons.extend(switch.reasons);
        }
        Some(Caching { favoured: (switch.model != target).then_some(switch.model), forced_rewrite })
    }

    /// What caching the conversation on this model costs now. The switch check's figure is net of later writes.
    fn rewrite_on(&self, rung: Rung) -> Money {
        let Some(model) = self.config.catalogue.on(rung) else { return Money::default() };
        let tokens = self.session.conversation.tokens;
        model.rewrite_cost(tokens, tokens - self.cached_tokens(rung), self.session.conversation.cache_ttl)
    }

    fn cached_tokens(&self, model: Rung) -> u64 {
        self.session.conversation.cached_tokens(model, self.session.host.clock.now)
    }

    fn effort(&self, model: Option<Rung>, floor: Choice, reasons: &mut Vec<Reason>) -> Option<Effort> {
        let known = self.control.model_taking_effort(model, self.pinned)?;
        let before =
            self.session.turn.as_ref().filter(|turn| turn.route.model == model).and_then(|turn| turn.route.effort);
        // A go-ahead of unknown size starts the work that the last turn planned, but a pin was for that turn alone.
        let was_pinned = self.session.choices.turn_pins().effort.is_some();
        let goes_on =
            self.carried_turn().is_some() || self.work.stance == Stance::GoAhead && !self.work.sure && !was_pinned;
        let loses_cache = self.control.effort_change_loses_cache(known) && self.cached_tokens(known.rung) > 0;
        let limits = EffortLimits {
            pinned: self.pinned.or(self.control.session_pins()).effort,
            least: if goes_on { floor.effort.max(before) } else { floor.effort },
            cached_at: if loses_cache { before } else { None },
        };
        let (effort, reason) = effort::choose(known.model, self.work, limits);
        reasons.extend(reason);
        effort
    }
}
