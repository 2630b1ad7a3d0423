//! Composes the stages: read → assess → floor → optimize → authority → switch.

mod directive;
mod request;
mod settle;

pub use self::request::{Abilities, Audit, Decision, RouteRequest};
use self::settle::Settled;
use crate::assess::{Context, assess};
use crate::config::{Judges, Mode};
use crate::delegation::score_delegation;
use crate::floor::{Facts, floor};
use crate::read::{Reading, read};
use crate::state::{Memory, Pins, model_name};
use crate::task::{Task, Tracker};
use crate::{Reason, Risk, Router, Stance, State, Verdict, judge};

/// The rules that can settle a route, the most telling first.
const TELLING_RULES: &[&str] = &[
    "mode.off",
    "mode.unknown_model",
    "authority.cap",
    "authority.command",
    "authority.session",
    "authority.role",
    "route.unchanged",
    "switch.hold",
    "ladder.rescue",
    "ladder.model",
    "ladder.effort",
    "optimize.none",
    "optimize.ineligible",
    "floor.critical",
    "floor.task",
    "floor.failure",
    "floor.elevated",
    "floor.path",
    "floor.learned",
    "floor.unknowns",
    "optimize.plan_mode",
    "route.continue",
    "optimize.task",
    "optimize.unsure",
];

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
        let State(mut memory) = request.state.take().unwrap_or_default();
        remember_host(&mut memory, &request);
        let reading = read(&self.config, &request.prompt);
        let stored_reply = if reading.is_injected() { None } else { memory.conversation.last_reply.take() };
        let last_reply = request.last_reply.as_deref().or(stored_reply.as_deref());

        let context = Context { last_reply, attachments: request.attachments, plan_mode: request.plan_mode };
        let mut verdict = self.verdict(&reading, &request, context, &memory.task);
        let task_so_far = memory.task.outline().filter(|_| verdict.stance != Stance::NewTask);
        let mut tracker = Tracker::new(&self.config, &mut memory);
        tracker.reasons = std::mem::take(&mut verdict.reasons);
        let settled = if reading.is_injected() {
            tracker.keep_route()
        } else {
            self.advance_task(&mut tracker, &reading, &request, &verdict, last_reply);
            tracker.settle(&request, &verdict, reading.commands())
        };

        verdict.risk = verdict.risk.max(tracker.memory.task.floor.risk);
        let mut delegation = score_delegation(&self.config, &reading, &verdict);
        let directive = self.directive(&mut tracker, &reading, &verdict, &mut delegation);
        let Tracker { mut reasons, actions, .. } = tracker;
        reasons.extend(self.mode_reason(&memory));

        let wants_judges =
            request.judge_replies.is_none() && !reading.is_blank() && self.wants_judges(&request, &verdict, &memory);
        let judges = wants_judges.then(|| judge::requests(&self.config, &reading, context, task_so_far.as_deref()));
        let (applied, model_id) = memory.applied(&self.config);
        let Settled { route, minimum, held } = settled;
        let mode = memory.mode(&self.config);
        Decision {
            model: applied.model,
            model_id,
            effort: applied.effort,
            recommended: route,
            minimum,
            held,
            tier: verdict.tier,
            kind: verdict.kind,
            sure: verdict.sure,
            risk: verdict.risk,
            risks: memory.task.floor.risks.clone(),
            delegation,
            prompt: reading.without_commands().filter(|_| mode != Mode::Off),
            directive,
            judges,
            actions,
            rule: telling_rule(&reasons),
            reasons,
            mode,
            version: crate::VERSION,
            config_fingerprint: self.fingerprint.clone(),
            state: State(memory),
        }
    }

    fn verdict(&self, reading: &Reading<'_>, request: &RouteRequest, context: Context<'_>, task: &Task) -> Verdict {
        let mut verdict = assess(&self.rules, reading, context);
        let sees_new_task = judge::consult(&mut verdict, request.judge_replies.as_ref(), request.verdict.as_ref());
        if reading.commands().new {
            // What went wrong before belongs to the task that ends here.
            (verdict.stance, verdict.complaint) = (Stance::NewTask, false);
        } else if reading.is_blank() && request.attachments == 0 {
            verdict.stance = Stance::Continue;
        } else if sees_new_task && task.floor.risk == Risk::None && !verdict.complaint {
            verdict.stance = Stance::NewTask;
        }
        verdict
    }

    /// Everything that a person's prompt does to the task: its end, its floor, its story and a complaint.
    fn advance_task(
        &self,
        tracker: &mut Tracker<'_>,
        reading: &Reading<'_>,
        request: &RouteRequest,
        verdict: &Verdict,
        last_reply: Option<&str>,
    ) {
        let memory = &mut *tracker.memory;
        memory.prompts = memory.prompts.saturating_add(1);
        if reading.commands().reset {
            memory.pins = Pins::default();
        }
        if verdict.stance == Stance::NewTask {
            memory.task = Task::default();
        }
        let learned = request.learned.as_ref().filter(|_| self.config.learning);
        let facts = Facts {
            files: &request.files,
            cwd: request.cwd.as_deref(),
            unknowns: &request.unknowns,
            learned: learned.and_then(|learned| learned.start(verdict.kind, verdict.tier, request.now)),
        };
        memory.task.story.hear(reading, verdict, last_reply);
        tracker.raise_floor(floor(&self.config, verdict, facts));
        tracker.interrupt_handoff();
    }

    fn wants_judges(&self, request: &RouteRequest, verdict: &Verdict, memory: &Memory) -> bool {
        let is_open = verdict.stance != Stance::Continue
            && request.verdict.as_ref().is_none_or(|given| given.tier.is_none())
            && memory.pinned(&self.config).model.is_none()
            && memory.session.abilities.judges
            && memory.mode(&self.config) != Mode::Off
            && !memory.is_foreign(&self.config);
        is_open && (self.config.judges == Judges::Always || self.config.judges == Judges::Unsure && !verdict.sure)
    }

    fn mode_reason(&self, memory: &Memory) -> Option<Reason> {
        match memory.mode(&self.config) {
            Mode::Off => Some(Reason::new("mode.off", "routing is off")),
            _ if memory.is_foreign(&self.config) && memory.applied(&self.config).0.model.is_none() => {
                Some(Reason::new("mode.unknown_model", "the session's model is not in the catalogue"))
            }
            Mode::On => None,
            Mode::Shadow => Some(Reason::new("mode.shadow", "shadow mode applies nothing")),
            Mode::EffortOnly => Some(Reason::new("mode.effort_only", "only the effort is applied")),
            Mode::SubagentsOnly => Some(Reason::new("mode.subagents_only", "only subagents are routed")),
        }
    }
}

fn remember_host(memory: &mut Memory, request: &RouteRequest) {
    let session = &mut memory.session;
    session.model = request.session_model.as_deref().map(model_name).or(session.model.take());
    session.abilities = request.host.unwrap_or(session.abilities);
    session.cache_ttl = request.cache_ttl.unwrap_or(session.cache_ttl);
    session.now = request.now.or(session.now);
    memory.conversation.tokens = request.context_tokens.unwrap_or(memory.conversation.tokens);
}

fn telling_rule(reasons: &[Reason]) -> &'static str {
    let is_given = |rule: &&str| reasons.iter().any(|reason| reason.rule == *rule);
    TELLING_RULES.iter().copied().find(is_given).unwrap_or("optimize.work")
}
