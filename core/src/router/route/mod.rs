//! Composes the stages: read → assess → floor → optimize → authority → switch → effort.

mod choose;
mod directive;
mod hint;
mod main_reason;
mod request;

use self::choose::start_turn;
use self::main_reason::main_rule;
pub use self::main_reason::rule_in_words;
pub use self::request::{Decision, RouteRequest};
use super::Router;
use crate::base::{Choice, Reason, Risk, Rule, VERSION};
use crate::config::{Judges, Mode};
use crate::pipeline::assess::{Context, assess};
use crate::pipeline::delegation::score_delegation;
use crate::pipeline::floor::{Facts, Floor, floor};
use crate::pipeline::judge::{JudgeRequests, Opinion};
use crate::pipeline::read::{Reading, read};
use crate::pipeline::{Stance, Verdict, judge};
use crate::session::{Control, Notes, Opening, Session, Signs, State, Task};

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
        self.route_prompt(request.into(), false)
    }

    /// With `is_past`, the prompt's turn is over, and it is routed again only for its floor and its model.
    pub(crate) fn route_prompt(&self, mut request: RouteRequest, is_past: bool) -> Decision {
        let (State(mut session), mut notes) = (request.state.take().unwrap_or_default(), Notes::default());
        let config = &self.config;
        let idle_seconds = session.host.clock.set(request.now);
        request.describe_host(&mut session, &self.agents);

        let reading = read(config, &request.prompt);
        let unchanged = reading.is_injected();
        let stored_reply = if unchanged { None } else { session.conversation.last_reply.take() };
        let last_reply = request.last_reply.as_deref().or(stored_reply.as_deref());
        let has_floor = self.has_floor(&session.task, &request);
        let context = Context { last_reply, attachments: request.attachments, plan_mode: request.plan_mode, has_floor };
        let (mut verdict, opinion) = self.verdict(&reading, &request, context);
        session.task.floor.doubt_lone_risk(config, &session.conversation, &mut verdict, opinion.as_ref());
        let task_so_far = if verdict.stance == Stance::NewTask { None } else { session.task.brief.outline() };
        notes.reasons.extend_from_slice(&verdict.reasons);

        let (mut starts_task, mut held) = (false, false);
        if unchanged {
            notes.reasons.push(Reason::new(Rule::RouteUnchanged, "only the host wrote this, so the route stays"));
        } else {
            session.host.clock.count_prompt();
            if reading.commands().reset {
                session.reset_pins();
            }
            let mut supervisor = session.supervisor(config, &mut notes);
            starts_task = supervisor.on_prompt(&Signs {
                verdict: &verdict,
                floor: &self.floor(&request, &reading, &verdict),
                judged: opinion.as_ref(),
                says_new_task: opinion.iter().chain(&request.verdict).any(|opinion| opinion.new_task),
                is_ended_by_user: reading.commands().new,
                idle_seconds,
            });
            if !is_past {
                supervisor.record_words(&reading, &verdict, last_reply);
            }
            held = start_turn(config, &mut session, &reading, &request, &verdict, &mut notes);
        }
        if let Some(replies) = &request.judge_replies {
            session.host.judges.record(replies, session.host.clock);
        }
        let mut judges = None;
        if self.asks_judges(&session, &reading, &request, &verdict, &mut notes)
            && let control = session.control(config)
            && let Some(model) = control.weakest_callable()
        {
            let calls = judge::requests(&control.served_config(), model, &reading, context, task_so_far.as_deref());
            judges = Some(JudgeRequests { model_id: control.model_id(model).to_owned(), ..calls });
        }

        verdict.risk = session.task.floor.risk;
        let mut delegation = score_delegation(config, &reading, &verdict);
        let directive = self.directive(&mut session, &reading, &verdict, &mut delegation, &mut notes);
        let control = Control { config, host: &session.host, choices: &session.choices };
        let (mode, turn) = (control.mode(), session.turn.as_ref());
        if let Some(turn) = turn.filter(|_| !unchanged && !reading.is_blank()) {
            let opening =
                Opening { turn, verdict: &verdict, starts_task, task_needs_detail: session.task.needs_detail() };
            session.conversation.offer_compaction(control, opening, &mut notes);
        }
        if config.commands
            && mode != Mode::Off
            && let Some(hint) = hint::misspelt_command(reading.after_commands())
        {
            notes.notify(hint);
        }
        if let Some(objection) = turn.and_then(|turn| control.objection_to(turn.route.model?)) {
            notes.notify_if(!unchanged && mode == Mode::On, objection);
        }
        notes.reasons.extend(control.effort_reason(turn));
        notes.reasons.extend(control.mode_reason(turn));

        let (Choice { model, effort }, model_id) = session.applied(config);
        Decision {
            model,
            model_id,
            effort,
            recommended: turn.map(|turn| turn.route).unwrap_or_default(),
            minimum: turn.map_or(config.policy().unsure_model, |turn| turn.minimum),
            held,
            unchanged,
            tier: verdict.tier,
            kind: verdict.kind,
            sure: verdict.sure,
            risk: verdict.risk,
            risks: session.task.floor.risks.clone(),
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

    /// Whether anything but the prompt sets a floor. Only the user's own rules ask, so without them it is not worked out.
    fn has_floor(&self, task: &Task, request: &RouteRequest) -> bool {
        if self.config.rules.is_empty() && self.config.risk.ignore_words.is_empty() {
            return false;
        }
        let mut of_files = Floor::default();
        of_files.raise_for_files(&self.config, &request.files, request.cwd.as_deref());
        task.floor.risk.max(of_files.risk) > Risk::None || task.ladder.has_climbed() || !request.unknowns.is_empty()
    }

    /// The verdict, and the judges' own opinion if they gave one.
    fn verdict(
        &self,
        reading: &Reading<'_>,
        request: &RouteRequest,
        context: Context<'_>,
    ) -> (Verdict, Option<Opinion>) {
        let mut verdict = assess(&self.rules, reading, context);
        let judged =
            judge::consult(&self.config, &mut verdict, request.judge_replies.as_ref(), request.verdict.as_ref());
        if reading.commands().new {
            verdict.stance = Stance::NewTask;
            // What went wrong before belongs to the task that ends here.
            verdict.complaint = false;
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
            && session.host.abilities.judges
            && control.mode() != Mode::Off
            && !control.is_on_unknown_model();
        let could_matter = match self.config.judges {
            Judges::Never => false,
            Judges::Always => true,
            Judges::Unsure if task.floor.risk == Risk::Critical => task.judges_could_end_floor(verdict),
            Judges::Unsure => verdict.needs_judges && session.turn.as_ref().is_some_and(|turn| turn.eligible.len() > 1),
        };
        if is_open && could_matter && session.host.judges.is_resting(session.host.clock) {
            let text = "the judges have not been answering, so they are not asked";
            notes.reasons.push(Reason::new(Rule::JudgeResting, text));
            return false;
        }
        is_open && could_matter
    }
}
