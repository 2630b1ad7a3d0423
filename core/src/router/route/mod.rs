//! Composes the stages: read → assess → floor → optimize → authority → switch → effort.

mod choose;
mod directive;
mod hint;
mod main_reason;
mod request;

use self::choose::{Chosen, Inputs};
use self::main_reason::main_rule;
pub use self::request::{Audit, Decision, RouteRequest};
use super::Router;
use crate::base::{Reason, Risk, Rule, VERSION};
use crate::config::{Judges, Mode};
use crate::pipeline::assess::{Context, assess};
use crate::pipeline::delegation::score_delegation;
use crate::pipeline::floor::{Facts, Floor, floor};
use crate::pipeline::judge::{JudgeRequests, Opinion};
use crate::pipeline::read::{Reading, read};
use crate::pipeline::{Stance, Verdict, judge};
use crate::session::{Session, Signs};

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
        let mut session = Session::open(&self.config, request.state.take());
        let idle_seconds = session.record_host(request.host_facts(&self.agents));
        session.read_meter(request.meter);

        let reading = read(&self.config, &request.prompt);
        let stored_reply = if reading.is_injected() { None } else { session.take_last_reply() };
        let last_reply = request.last_reply.as_deref().or(stored_reply.as_deref());
        let has_floor = self.has_floor(&session, &request);
        let context = Context { last_reply, attachments: request.attachments, plan_mode: request.plan_mode, has_floor };
        let (mut verdict, opinion) = self.verdict(&reading, &request, context);
        session.doubt_lone_risk(&mut verdict, opinion.as_ref());
        let task_so_far = if verdict.stance == Stance::NewTask { None } else { session.task_outline() };
        session.explain(verdict.reasons.iter().cloned());

        let mut starts_task = false;
        let held = if reading.is_injected() {
            session.explain([Reason::new(Rule::RouteUnchanged, "only the host wrote this, so the route stays")]);
            false
        } else {
            let floor = self.floor(&request, &reading, &verdict);
            let says_new_task = opinion.iter().chain(&request.verdict).any(|opinion| opinion.new_task);
            let signs =
                Signs { verdict: &verdict, floor: &floor, judged: opinion.as_ref(), says_new_task, idle_seconds };
            starts_task = session.record_prompt(&reading, &signs);
            if !request.is_past {
                session.record_words(&reading, &verdict, last_reply);
            }
            start_turn(&mut session, &reading, &request, &verdict)
        };
        if let Some(replies) = &request.judge_replies {
            session.record_judges(replies);
        }
        let judges = self
            .asks_judges(&mut session, &reading, &request, &verdict)
            .then(|| judge::requests(&self.config, &reading, context, task_so_far.as_deref()))
            .map(|judges| JudgeRequests { model_id: session.model_id(judges.model).to_owned(), ..judges });

        verdict.risk = session.task_risk();
        let mut delegation = score_delegation(&self.config, &reading, &verdict);
        let directive = self.directive(&mut session, &reading, &verdict, &mut delegation);
        if !reading.is_injected() && !reading.is_blank() {
            session.offer_compaction(&verdict, starts_task);
        }
        let without_commands = reading.without_commands();
        if self.config.commands
            && session.mode() != Mode::Off
            && let Some(hint) = hint::misspelt_command(without_commands.as_deref().unwrap_or(&request.prompt))
        {
            session.notify(hint);
        }
        session.explain(session.mode_reason());
        let rule = main_rule(&self.config, &session).id();

        let mode = session.mode();
        let recommended = session.turn().map(|turn| turn.route).unwrap_or_default();
        let minimum = session.turn().map_or(self.config.policy().unsure_model, |turn| turn.minimum);
        let risks = session.task_risks().to_vec();
        let outcome = session.close();
        Decision {
            model: outcome.applied.model,
            model_id: outcome.model_id,
            effort: outcome.applied.effort,
            recommended,
            minimum,
            held,
            tier: verdict.tier,
            kind: verdict.kind,
            sure: verdict.sure,
            risk: verdict.risk,
            risks,
            delegation,
            prompt: if mode == Mode::Off { None } else { without_commands },
            directive,
            judges,
            actions: outcome.actions,
            rule,
            reasons: outcome.reasons,
            mode,
            version: VERSION,
            config_fingerprint: self.fingerprint.clone(),
            state: outcome.state,
        }
    }

    /// Whether anything but the prompt sets a floor. Only the user's own rules ask, so without them it is not worked out.
    fn has_floor(&self, session: &Session<'_>, request: &RouteRequest) -> bool {
        if self.config.rules.is_empty() && self.config.risk.ignore_words.is_empty() {
            return false;
        }
        let mut of_files = Floor::default();
        of_files.raise_for_files(&self.config, &request.files, request.cwd.as_deref());
        session.task_risk().max(of_files.risk) > Risk::None || session.has_climbed() || !request.unknowns.is_empty()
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
        let (mut learned, mut learned_from) = (None, Vec::new());
        if let Some(lessons) = &request.learned
            && self.config.learning
        {
            // A rule that calls the work something else does not get it past a lesson.
            let unruled = verdict.own.unruled.map(|(kind, tier)| Verdict { tier, kind, ..verdict.clone() });
            let readings = || unruled.iter().chain([verdict]);
            learned = readings().filter_map(|work| lessons.start(work.kind, work.tier, request.now)).max();
            if !readings().all(Verdict::is_aside)
                && let Some((model, shared)) = lessons.start_for(reading, &request.files, request.now)
                && Some(model) >= learned
            {
                learned = Some(model);
                learned_from = shared;
            }
        }
        let RouteRequest { files, cwd, unknowns, .. } = request;
        floor(
            &self.config,
            verdict,
            Facts { files, cwd: cwd.as_deref(), unknowns, learned, learned_from: &learned_from },
        )
    }

    /// The judges are asked only where their answer could change the route.
    fn asks_judges(
        &self,
        session: &mut Session<'_>,
        reading: &Reading<'_>,
        request: &RouteRequest,
        verdict: &Verdict,
    ) -> bool {
        let is_open = request.judge_replies.is_none()
            && !reading.is_blank()
            && verdict.stance != Stance::Continue
            && request.verdict.as_ref().is_none_or(|given| given.tier.is_none())
            && session.pinned().model.is_none()
            && session.abilities().judges
            && session.mode() != Mode::Off
            && !session.is_on_unknown_model();
        let could_matter = match self.config.judges {
            Judges::Never => false,
            Judges::Always => true,
            Judges::Unsure if session.task_risk() == Risk::Critical => session.judges_could_end_floor(verdict),
            Judges::Unsure => verdict.needs_judges && session.turn().is_some_and(|turn| turn.eligible.len() > 1),
        };
        if !is_open || !could_matter {
            return false;
        }
        let resting = session.judges_resting();
        let asks = resting.is_none();
        session.explain(resting);
        asks
    }
}

/// Chooses the route and stores the turn. Returns whether the running model was held.
fn start_turn(session: &mut Session<'_>, reading: &Reading<'_>, request: &RouteRequest, verdict: &Verdict) -> bool {
    let commands = reading.commands();
    session.climb_at_prompt(verdict, choose::pinned_this_turn(session, request, commands));
    let inherited = choose::inherited_verdict(session, request, commands, verdict);
    let work = inherited.as_ref().unwrap_or(verdict);
    let config = session.within_means(session.served_config());
    let Chosen { turn, held, forced_rewrite, reasons } =
        Inputs { config: &config, session, request, commands, work }.choose_route();
    session.explain_shortage();
    session.explain(reasons);
    if let Some((model, rewrite)) = turn.route.model.zip(forced_rewrite) {
        session.tell_of_forced_switch(model, rewrite);
    }
    session.start_turn(turn, work);
    session.explain_rests();
    held
}
