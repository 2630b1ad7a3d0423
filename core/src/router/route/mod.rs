//! Routes a prompt: reads it, assesses it, follows its task, and plans its turn.

mod choose;
mod directive;
mod hint;
mod main_reason;
mod request;

use self::choose::{Opening, start_turn};
pub(crate) use self::main_reason::main_rule;
pub use self::main_reason::rule_in_words;
pub use self::request::{Decision, RouteRequest};
use super::Router;
use crate::base::{Choice, Effort, Money, Reason, Risk, Rule, Rung, VERSION};
use crate::config::{Config, Judges, Mode};
use crate::pipeline::assess::{Context, assess, subject_of};
use crate::pipeline::delegation::score_delegation;
use crate::pipeline::floor::{Facts, Floor, floor};
use crate::pipeline::judge::{Hearing, JudgeRequests};
use crate::pipeline::plan::Plan;
use crate::pipeline::read::{Reading, read};
use crate::pipeline::{CERTAIN, SUSPECTED, Stance, Verdict, judge};
use crate::session::{Notes, Session, Signs, State, Task, Unjudged};

/// A first request that writes no more than this to a cache is cheap to undo.
const CHEAP_CATCH_UP: Money = Money::cents(50);

/// What a prompt has come to, before any of it is told to the host.
struct Taken {
    verdict: Verdict,
    /// Absent if only the host wrote the text.
    plan: Option<Plan>,
    own_floor: Floor,
    /// The route of the work before it.
    before: Choice,
    judges: Option<JudgeRequests>,
}

impl Router {
    /// Decides the model and effort for a prompt.
    ///
    /// ```
    /// use tierwise::{RouteRequest, Router, Rung};
    ///
    /// let router = Router::default();
    /// let first = router.route("Write the migration that splits the orders table");
    /// let second = router.route(RouteRequest::new("yes, do it").with_state(first.state));
    /// assert_eq!(second.model, Some(Rung::Opus));
    /// ```
    pub fn route(&self, request: impl Into<RouteRequest>) -> Decision {
        let mut request = request.into();
        let (State(mut session), mut notes) = (request.state.take().unwrap_or_default(), Notes::default());
        let config = &self.config;
        request.describe_host(&mut session, &self.agents);
        let reading = read(config, &request.prompt);
        let Taken { mut verdict, plan, own_floor, before, mut judges } =
            self.take_prompt(&mut session, &request, &reading, false, &mut notes);

        // Work that may well be critical is not delegated, even where only its chance has moved the route.
        let own_risk = verdict.risk;
        verdict.risk = own_risk.max(session.task.floor.risk);
        let mut delegation = score_delegation(config, &reading, &verdict);
        let directive = self.directive(&mut session, &reading, &verdict, &mut delegation, &mut notes);
        verdict.risk = own_risk;
        if let Some(judges) = &mut judges
            && session.host.abilities().late_judges
            && !session.task.is_handoff_due()
            && verdict.risk_chance < SUSPECTED
            && plan.as_ref().is_some_and(is_cheap_to_undo)
            && let Some(turn) = &mut session.turn
        {
            judges.late = true;
            turn.progress.unjudged = Some(Box::new(Unjudged::new(&verdict, &own_floor, before)));
        }

        let (mode, turn) = (session.control(config).mode(), session.turn.as_ref());
        let (applied @ Choice { model, effort }, model_id) = session.applied(config);
        explain_host(config, &session, &reading, applied, &mut notes);
        Decision {
            model,
            model_id,
            effort,
            recommended: turn.map(|turn| turn.route).unwrap_or_default(),
            minimum: turn.map_or(Rung::Haiku, |turn| turn.minimum),
            held: plan.as_ref().is_some_and(|plan| plan.held),
            unchanged: plan.is_none(),
            tier: verdict.tier,
            kind: verdict.kind,
            sure: verdict.sure,
            risk: session.task.floor.risk,
            risks: session.task.floor.risks.clone(),
            risk_chance: session.task.floor.chance(),
            candidates: plan.map(|plan| plan.candidates).unwrap_or_default(),
            delegation,
            prompt: if mode == Mode::Off { None } else { reading.without_commands() },
            directive,
            judges,
            actions: notes.actions,
            rule: main_rule(config, &session, &notes.reasons).id().into(),
            reasons: notes.reasons,
            mode,
            version: VERSION.into(),
            config_fingerprint: self.fingerprint.clone(),
            state: State(session),
        }
    }

    /// Takes in a prompt whose turn is over, for its floor and its model alone.
    pub(crate) fn pass_prompt(&self, session: &mut Session, request: &RouteRequest, notes: &mut Notes) {
        self.take_prompt(session, request, &read(&self.config, &request.prompt), true, notes);
    }

    fn take_prompt(
        &self,
        session: &mut Session,
        request: &RouteRequest,
        reading: &Reading<'_>,
        is_past: bool,
        notes: &mut Notes,
    ) -> Taken {
        let config = &self.config;
        let idle_seconds = session.host.clock.set(request.now);
        let unchanged = reading.is_injected();
        let stored_reply = if unchanged { None } else { session.conversation.last_reply.take() };
        let last_reply = request.last_reply.as_deref().or(stored_reply.as_deref());
        let last_subject = if unchanged { None } else { session.conversation.last_subject.take() };
        let context = Context {
            last_reply,
            attachments: request.attachments,
            plan_mode: request.plan_mode,
            has_floor: self.has_floor(&session.task, request),
            is_among_frames: session.conversation.is_among_frames,
            follows_edits: session.task.attempts.awaits_answer(),
            follows_fault: session.task.attempts.is_for_fault,
            follows_talk: session.turn.as_ref().is_none_or(|turn| turn.kind.is_talk()),
            last_subject: last_subject.as_deref(),
        };
        let (mut verdict, hearing) = self.verdict(reading, request, context);
        let task_so_far =
            if is_past || verdict.stance == Stance::NewTask { None } else { session.task.brief.outline() };
        notes.reasons.append(&mut verdict.reasons);

        if !unchanged {
            session.task.drop_paused_work(&verdict);
        }
        let before = session.last_work().map(|work| work.route).unwrap_or_default();
        let (mut plan, mut own_floor) = (None, Floor::default());
        if unchanged {
            notes.reasons.push(Reason::new(Rule::RouteUnchanged, "only the host wrote this, so the route stays"));
        } else {
            session.host.clock.count_prompt();
            session.conversation.is_among_frames = verdict.is_among_frames;
            if verdict.kind.is_talk() && session.control(config).mode() != Mode::Off {
                session.conversation.last_subject = subject_of(&reading.own);
            }
            if reading.commands().reset {
                session.reset_pins();
            }
            own_floor = self.floor(request, reading, &verdict);
            let caller_sees_new_task = request.verdict.as_ref().is_some_and(|given| given.new_task);
            let mut supervisor = session.supervisor(config, notes);
            let signs = Signs { verdict: &verdict, floor: &own_floor, hearing, caller_sees_new_task, idle_seconds };
            let starts_task = supervisor.on_prompt(&signs);
            if !is_past {
                supervisor.record_words(reading, &verdict, last_reply);
            }
            let opening = Opening { request, reading, verdict: &verdict, starts_task };
            plan = Some(start_turn(config, session, opening, notes));
        }
        if let Some(replies) = &request.judge_replies {
            session.host.judges.record(replies, session.host.clock);
        }
        let mut judges = None;
        if !is_past
            && self.asks_judges(session, reading, request, &verdict, notes)
            && let control = session.control(config)
            && let Some(model) = control.weakest_callable()
        {
            let model_id = control.model_id(model.rung);
            judges = Some(judge::requests(config, model, model_id, reading, context, task_so_far.as_deref()));
        }
        Taken { verdict, plan, own_floor, before, judges }
    }

    /// Whether anything but the prompt sets a floor. Only the user's own rules ask, so without them it is not worked out.
    fn has_floor(&self, task: &Task, request: &RouteRequest) -> bool {
        if self.config.rules.is_empty() && self.config.risk.ignore_words.is_empty() {
            return false;
        }
        let mut of_files = Floor::default();
        of_files.raise_for_files(&self.config, &request.files, request.cwd.as_deref());
        task.floor.risk.max(of_files.risk) > Risk::None || task.ladder.has_climbed() || !request.unknowns.is_empty()
    }

    /// The verdict, and what the judges see of the task if they gave a tier.
    fn verdict(
        &self,
        reading: &Reading<'_>,
        request: &RouteRequest,
        context: Context<'_>,
    ) -> (Verdict, Option<Hearing>) {
        let mut verdict = assess(&self.rules, reading, context);
        let judged =
            judge::consult(&self.config, &mut verdict, request.judge_replies.as_ref(), request.verdict.as_ref());
        if reading.commands().new {
            verdict.stance = Stance::NewTask;
            // What went wrong before belongs to the task that ends here.
            (verdict.complaint, verdict.only_states) = (false, false);
        } else if reading.is_blank() && request.attachments == 0 {
            verdict.stance = Stance::Continue;
        }
        (verdict, judged)
    }

    /// The floor that the prompt, its files and the project's lessons set.
    fn floor(&self, request: &RouteRequest, reading: &Reading<'_>, verdict: &Verdict) -> Floor {
        let RouteRequest { files, cwd, unknowns, .. } = request;
        let start = match &request.learned {
            Some(learned) if self.config.learning => learned.start_for(reading, verdict, files, request.now),
            _ => None,
        };
        let (learned, shared) = start.unzip();
        let learned_from = &shared.unwrap_or_default();
        floor(&self.config, verdict, Facts { files, cwd: cwd.as_deref(), unknowns, learned, learned_from })
    }

    /// The judges are asked only where their answer could change the route.
    fn asks_judges(
        &self,
        session: &Session,
        reading: &Reading<'_>,
        request: &RouteRequest,
        verdict: &Verdict,
        notes: &mut Notes,
    ) -> bool {
        let (control, task) = (session.control(&self.config), &session.task);
        let is_open = request.judge_replies.is_none()
            && !reading.is_blank()
            && verdict.stance != Stance::Continue
            && request.verdict.as_ref().is_none_or(|given| given.tier.is_none())
            && control.pinned().model.is_none()
            && session.host.abilities().judges
            && control.mode() != Mode::Off
            && !control.is_held_out()
            && !control.is_on_unknown_model();
        let has_choice = session.turn.as_ref().is_some_and(|turn| turn.eligible.len() > 1);
        let could_matter = match self.config.judges {
            Judges::Never => false,
            Judges::Always => true,
            Judges::Unsure if verdict.risk_chance == CERTAIN => false,
            Judges::Unsure if task.floor.is_suspected() && task.can_be_cleared(verdict) => has_choice,
            Judges::Unsure => verdict.needs_judges && task.floor.risk < Risk::Critical && has_choice,
        };
        if is_open && could_matter && session.host.judges.is_resting(session.host.clock) {
            let text = "the judges have not been answering, so they are not asked";
            notes.reasons.push(Reason::new(Rule::JudgeResting, text));
            return false;
        }
        is_open && could_matter
    }
}

/// Says where the host will not do as the prompt or the route asks.
fn explain_host(config: &Config, session: &Session, reading: &Reading<'_>, applied: Choice, notes: &mut Notes) {
    let (control, turn) = (session.control(config), session.turn.as_ref());
    if config.commands
        && control.mode() != Mode::Off
        && let Some(hint) = hint::misspelt_command(reading.after_commands())
    {
        notes.notify(hint);
    }
    if let Some(objection) = turn.and_then(|turn| control.objection_to(turn.route.model?)) {
        notes.notify_if(!reading.is_injected() && control.mode() == Mode::On, objection);
    }
    if let Some((asked, sent)) = turn.and_then(|turn| turn.route.effort).zip(applied.effort)
        && asked != sent
    {
        let text = format!("the model and the host's settings allow {sent} effort in place of {asked}");
        notes.reasons.push(Reason::new(Rule::AuthorityEffortLimit, text));
    }
    notes.reasons.extend(control.refusals());
    notes.reasons.extend(control.mode_reason(applied));
    control.name_models(&mut notes.reasons, &mut notes.actions);
}

/// Whether the judges may answer after the first request. That must cost little to undo, and have an effort that will do
/// for any verdict, since the host keeps it for the whole turn.
fn is_cheap_to_undo(plan: &Plan) -> bool {
    plan.catch_up <= CHEAP_CATCH_UP && plan.compaction_saving.is_none() && plan.route.effort != Some(Effort::Low)
}
