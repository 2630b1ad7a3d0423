//! From a verdict to a turn: what the work is, what is pinned, and the plan for both.

use super::RouteRequest;
use crate::base::text::BYTES_PER_TOKEN;
use crate::base::{Choice, Money, Reason, Role, Rule};
use crate::config::Config;
use crate::pipeline::authority::{self, Authority, Claims};
use crate::pipeline::plan::{Job, Plan, in_words};
use crate::pipeline::read::{Commands, Reading};
use crate::pipeline::{Stance, Verdict};
use crate::session::event::Action;
use crate::session::{Control, Notes, PastTurn, Progress, Session, Turn, TurnToPlan};

/// A cheaper switch has its price only among the reasons.
const NOTABLE_SWITCH: Money = Money::cents(50);

/// A prompt that starts a turn.
#[derive(Clone, Copy)]
pub(super) struct Opening<'a> {
    pub request: &'a RouteRequest,
    pub reading: &'a Reading<'a>,
    pub verdict: &'a Verdict,
    pub starts_task: bool,
}

impl Opening<'_> {
    /// Whether the prompt only carries the last work on, and so keeps its route.
    fn continues(self) -> bool {
        self.verdict.stance == Stance::Continue && !self.reading.commands().reset
    }
}

/// Plans the turn, stores it, and offers a compaction if the plan has one.
pub(super) fn start_turn(config: &Config, session: &mut Session, opening: Opening<'_>, notes: &mut Notes) -> Plan {
    let Opening { request, reading, verdict, starts_task } = opening;
    let commands = reading.commands();
    let mut turn_pins = commands.choice();
    // A session's pin outranks a role.
    if session.control(config).session_pins().model.is_none() {
        turn_pins.model = turn_pins.model.or(request.role.map(Role::model));
    }
    let last_work = session.last_work().filter(|_| !starts_task);
    // The ladder steps up from where the work ran, and not from a chore in between.
    if let Some((turn, work)) = session.turn.as_mut().zip(last_work) {
        turn.route = work.route;
    }
    session.supervisor(config, notes).climb_at_prompt(verdict, turn_pins);
    session.choices.start_turn(turn_pins);
    let control = Control { config, host: &session.host, choices: &session.choices };
    session.conversation.ledger.explain_shortage(control, notes);

    let continued = last_work.filter(|_| opening.continues());
    let (job, need) = job_of(config, session, opening, last_work, notes);
    let (pinned, mut pin_reasons) = pins(control, commands, request.role);
    let may_compact = !reading.is_blank() && !verdict.complaint && !session.task.needs_detail();
    let writer = if may_compact { session.conversation.writer_for_offer(control, job.tier, starts_task) } else { None };
    let mut plan = session.plan(
        config,
        TurnToPlan {
            job,
            work: (!notes.is_for_past).then(|| in_words(verdict)).as_deref(),
            pinned,
            effort_in_force: None,
            new_tokens: request.prompt.len() as u64 / BYTES_PER_TOKEN,
            summary: writer.map(|(_, cost)| cost),
        },
    );

    let (route, control) = (plan.route, Control { config, host: &session.host, choices: &session.choices });
    notes.reasons.append(&mut plan.reasons);
    notes.reasons.extend(need.filter(|_| pinned.model.is_none() && route.model == job.least.model));
    notes.reasons.append(&mut pin_reasons);
    if pinned.model.is_none() && !notes.is_for_past {
        explain_switch(&plan, session, control, notes);
    }
    notes.reasons.extend(authority::floor_unmet(route, session.task.least_for(job.purpose)));
    notes.reasons.extend(session.host.rests.explain(route.model, session.host.clock));
    if let Some(((writer, _), saving)) = writer.zip(plan.compaction_saving) {
        session.conversation.offer_compaction(control, writer, saving, notes);
    }

    let (tier, kind, sure) = match continued {
        Some(work) => (work.tier, work.kind, work.sure),
        None => (request.role.map_or(verdict.tier, Role::tier), verdict.kind, verdict.sure || request.role.is_some()),
    };
    let (minimum, eligible) = (plan.minimum, std::mem::take(&mut plan.eligible));
    let (running_model, progress) = (control.model_under(route.model), Progress::default());
    session.task.paused = last_work.filter(|work| job.purpose.is_aside() && !work.job.purpose.is_aside());
    session.turn = Some(Turn { tier, kind, sure, job, route, minimum, eligible, running_model, progress });
    session.conversation.ledger.start_turn();
    plan
}

/// The work that the turn does, which may be that of the `last` one, and why it needs its least model.
fn job_of(
    config: &Config,
    session: &Session,
    opening: Opening<'_>,
    last: Option<PastTurn>,
    notes: &mut Notes,
) -> (Job, Option<Reason>) {
    let Opening { request, verdict, .. } = opening;
    if let Some(role) = request.role {
        let mut of_role = verdict.without_words();
        of_role.set_tier(role.tier());
        return Job::of(config, &of_role, request.plan_mode);
    }
    let (mut job, need) = Job::of(config, verdict, request.plan_mode);
    let Some(last) = last else { return (job, need) };
    if opening.continues() {
        notes.reasons.push(Reason::new(Rule::RouteContinue, "carrying on keeps the route"));
        let own_model = job.least.model;
        job = last.job;
        job.hold_to(Choice { model: last.route.model.max(own_model), ..last.route });
    } else if verdict.stance == Stance::GoAhead && !verdict.sure && last.job.sizes.large() > job.sizes.large() {
        // A "yes" of unknown size starts the work that the last turn planned.
        job = Job { sizes: last.job.sizes, tier: last.job.tier, least: job.least.at_least(last.job.least), ..job };
    }
    if let Some(reason) = session.task.hold_while_failing(&mut job, last.route) {
        notes.reasons.push(reason);
    }
    (job, need)
}

/// What is pinned, under the cap, and by whom.
fn pins(control: Control<'_>, commands: Commands, role: Option<Role>) -> (Choice, Vec<Reason>) {
    let claims = Claims { command: commands.choice(), session: control.session_pins(), role, ..Claims::default() };
    let mut resolution = authority::strongest_claims(control.config, claims);
    if resolution.model_by == Authority::Session
        && let Some((for_model, by_host)) = resolution.reasons.first_mut().zip(control.choices.host_pin_reason())
    {
        *for_model = by_host;
    }
    (Choice { model: resolution.model, effort: resolution.effort }, resolution.reasons)
}

/// Says why the conversation leaves the model that answered last, if it does.
fn explain_switch(plan: &Plan, session: &Session, control: Control<'_>, notes: &mut Notes) {
    let running = session.conversation.last_model.filter(|running| plan.eligible.contains(running));
    let Some((running, model)) = running.zip(plan.route.model).filter(|(running, model)| running != model) else {
        return;
    };
    let rewrite = plan.catch_up;
    let (rule, text) = if running < plan.minimum {
        (
            Rule::SwitchForced,
            format!("{running} is too weak for this; the switch costs about {rewrite} in cache writes"),
        )
    } else {
        (Rule::SwitchWorthIt, format!("the move from {running} to {model} is worth about {rewrite} in cache writes"))
    };
    notes.reasons.push(Reason::new(rule, text));
    if running < model && rewrite >= NOTABLE_SWITCH && control.allowed_changes().model {
        let message = format!("this needs {model}, and caching the conversation there costs about {rewrite}");
        notes.actions.push(Action::Notify { message });
    }
}
