//! The fields of the operations that are not a Rust type already, and how each feeds its function.

use serde::{Deserialize, Serialize};

use crate::agents::{self, Agent, AgentFile, AgentIndex, AgentSource, Lint, Matches};
use crate::base::{Choice, Role, Rung, Timestamp};
use crate::commands::evidence::{CommandRun, Evidence, read_evidence};
use crate::pipeline::Verdict;
use crate::pipeline::assess::{Context, assess};
use crate::pipeline::authority::{self, Claims, Resolution, resolve_pins};
use crate::pipeline::delegation::{Delegation, score_delegation};
use crate::pipeline::floor::{Facts, Floor, floor};
use crate::pipeline::judge::{self, JudgeReplies, Opinion};
use crate::pipeline::plan::{Purpose, nearest_eligible};
use crate::pipeline::read::{Reading, read};
use crate::router::optimize::{Candidate, Limits, optimize, optimize_under};
use crate::router::{Observation, Router};
use crate::session::State;
use crate::session::event::{Escalation, Event, Step};
use crate::session::learning::{Learned, Lesson};

/// Defines the fields of operations. Unknown fields are refused.
macro_rules! requests {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        pub struct $name { $($fields)* }
    )+};
}

requests! {
    /// An event in a session.
    pub struct ObserveRequest {
        /// What happened.
        pub event: Event,
        /// The state from the session's previous call.
        pub state: Option<State>,
    }

    /// A model's name.
    pub struct FindModelRequest {
        /// An id in any spelling, an alias or a rung.
        pub name: String,
    }

    /// A prompt to assess.
    pub struct AssessRequest {
        /// The prompt.
        pub prompt: String,
        /// The reply before it.
        pub last_reply: Option<String>,
        /// How many images or files come with it.
        #[serde(default)]
        pub attachments: u32,
        /// Whether the host is in plan mode.
        #[serde(default)]
        pub plan_mode: bool,
        /// The judges' replies.
        pub judge_replies: Option<JudgeReplies>,
        /// The caller's own verdict, in whole or in part.
        pub verdict: Option<Opinion>,
    }

    /// What may set a floor.
    pub struct FloorRequest {
        /// The prompt.
        pub prompt: String,
        /// The reply before it.
        pub last_reply: Option<String>,
        /// The caller's own verdict, in whole or in part.
        pub verdict: Option<Opinion>,
        /// The files that are planned or changed.
        #[serde(default)]
        pub files: Vec<String>,
        /// The project's folder.
        pub cwd: Option<String>,
        /// Open questions that block the work.
        #[serde(default)]
        pub unknowns: Vec<String>,
    }

    /// Work to plan for.
    pub struct OptimizeRequest {
        /// The prompt. It may be empty when `verdict` has a tier.
        #[serde(default)]
        pub prompt: String,
        /// The caller's own verdict, in whole or in part.
        pub verdict: Option<Opinion>,
        /// A floor, on top of the one that the prompt sets.
        #[serde(default)]
        pub floor: Choice,
        /// Whether the host is in plan mode.
        #[serde(default)]
        pub plan_mode: bool,
        /// The size of the request.
        #[serde(default)]
        pub context_tokens: u64,
        /// The models that the host may use. Absent means all.
        pub available: Option<Vec<String>>,
    }

    /// Claims on a route.
    pub struct ResolvePinsRequest {
        /// A prompt, for its `am:` commands.
        #[serde(default)]
        pub prompt: String,
        /// The session's pins.
        #[serde(default)]
        pub session: Choice,
        /// The workflow role.
        pub role: Option<Role>,
        /// The floor.
        #[serde(default)]
        pub floor: Choice,
        /// The optimizer's candidate.
        #[serde(default)]
        pub candidate: Choice,
        /// The models that may run, which a whole candidate brings with it. Given them, the answer is a route's: the
        /// floor claims only one of these, and a pinned model gets its own effort for the work.
        pub eligible: Option<Vec<Rung>>,
        /// The weakest of them for this work, which a whole candidate also brings.
        pub minimum: Option<Rung>,
        /// The models that the host may use, where that decides which version serves a rung.
        pub available: Option<Vec<String>>,
        /// The verdict on the work, in whole or in part. Absent means the prompt's.
        pub verdict: Option<Opinion>,
    }

    /// A prompt to score for delegation.
    pub struct ScoreDelegationRequest {
        /// The prompt.
        pub prompt: String,
        /// The reply before it.
        pub last_reply: Option<String>,
        /// The caller's own verdict, in whole or in part.
        pub verdict: Option<Opinion>,
    }

    /// A command that has run.
    pub struct ReadEvidenceRequest {
        /// The command.
        pub command: String,
        /// What it printed.
        #[serde(default)]
        pub output: String,
        /// Its exit status.
        pub exit_code: Option<i32>,
        /// The project's folder.
        pub cwd: Option<String>,
    }

    /// A step up the ladder to learn from.
    pub struct LearnRequest {
        /// The step, from an `escalation` action.
        pub escalation: Escalation,
        /// The time.
        pub now: Timestamp,
        /// What the project has learned so far.
        #[serde(default)]
        pub learned: Learned,
        /// The `setback` action after the step. With it, the lesson covers only that task's words and files.
        pub setback: Option<Lesson>,
    }

    /// An agent file.
    pub struct ReadAgentRequest {
        /// The whole text of the file.
        pub text: String,
    }

    /// A prompt to find an agent for.
    pub struct MatchAgentsRequest {
        /// The prompt.
        pub prompt: String,
        /// The agents to choose among. Absent means the router's own, which are indexed already.
        pub agents: Option<Vec<Agent>>,
    }

    /// Agent files to lint together.
    pub struct LintAgentsRequest {
        /// The files.
        pub files: Vec<AgentSource>,
    }
}

impl Router {
    fn local<'a>(&self, prompt: &'a str, context: Context<'_>, given: Option<&Opinion>) -> (Reading<'a>, Verdict) {
        let reading = read(&self.config, prompt);
        let mut verdict = assess(&self.rules, &reading, context);
        judge::consult(&self.config, &mut verdict, None, given);
        (reading, verdict)
    }
}

fn after(last_reply: Option<&String>) -> Context<'_> {
    Context { last_reply: last_reply.map(String::as_str), ..Context::default() }
}

impl From<Event> for ObserveRequest {
    fn from(event: Event) -> Self {
        Self { event, state: None }
    }
}

impl ObserveRequest {
    pub(super) fn run(self, router: &Router) -> Observation {
        router.observe(self.event, self.state.unwrap_or_default())
    }
}

impl AssessRequest {
    pub(super) fn run(self, router: &Router) -> Verdict {
        let context =
            Context { attachments: self.attachments, plan_mode: self.plan_mode, ..after(self.last_reply.as_ref()) };
        let (_, mut verdict) = router.local(&self.prompt, context, None);
        judge::consult(&router.config, &mut verdict, self.judge_replies.as_ref(), self.verdict.as_ref());
        verdict
    }
}

impl FloorRequest {
    pub(super) fn run(self, router: &Router) -> Floor {
        let (_, verdict) = router.local(&self.prompt, after(self.last_reply.as_ref()), self.verdict.as_ref());
        let facts =
            Facts { files: &self.files, cwd: self.cwd.as_deref(), unknowns: &self.unknowns, ..Facts::default() };
        let mut floor = floor(&router.config, &verdict, facts);
        // Chained stages must give what a route gives.
        let is_chained = self.verdict.is_some_and(|given| given.answer.is_some());
        if is_chained && Purpose::of(&verdict) == Purpose::Talk {
            floor.effort = None;
        }
        floor
    }
}

impl OptimizeRequest {
    pub(super) fn run(self, router: &Router) -> Candidate {
        let context = Context { plan_mode: self.plan_mode, ..Context::default() };
        let (_, verdict) = router.local(&self.prompt, context, self.verdict.as_ref());
        let limits = Limits {
            floor: floor(&router.config, &verdict, Facts::default()).choice().at_least(self.floor),
            plan_mode: self.plan_mode,
            context_tokens: self.context_tokens,
            available: self.available.as_deref(),
        };
        optimize(&router.config, &verdict, limits)
    }
}

impl ResolvePinsRequest {
    pub(super) fn run(self, router: &Router) -> Resolution {
        let config = &router.config;
        let (reading, mut verdict) = router.local(&self.prompt, Context::default(), self.verdict.as_ref());
        let commands = reading.commands();
        let session = if commands.reset { Choice::default() } else { self.session };
        let mut claims = Claims {
            command: commands.choice(),
            session,
            role: self.role,
            floor: self.floor,
            candidate: self.candidate,
        };
        let available = self.available.as_deref();
        let Some(eligible) = &self.eligible else {
            let resolution = resolve_pins(config, claims);
            let lists: Vec<_> = config.available.as_deref().into_iter().chain(available).collect();
            let allowed = resolution.model.and_then(|rung| config.catalogue.newest_allowed(rung, &lists));
            return Resolution {
                model_id: allowed.map(|known| known.id.to_owned()).or(resolution.model_id),
                ..resolution
            };
        };

        claims.floor.model = self.floor.model.and_then(|model| nearest_eligible(eligible, model));
        let mut resolution = authority::strongest_claims(config, claims);
        if let Some(role) = self.role {
            verdict.set_tier(role.tier());
        }
        // The plan is made again around what is pinned. An effort alone may make another model the best.
        let is_free = !resolution.model_by.is_final() && resolution.effort_by.is_final();
        let keeps_candidate = !resolution.model_by.is_final() && resolution.model == self.candidate.model;
        let pinned = Choice {
            model: resolution.model.filter(|_| !is_free),
            effort: resolution.effort.filter(|_| keeps_candidate || resolution.effort_by.is_final()),
        };
        if resolution.model.is_some() {
            let floor = self.floor.at_least(Choice { model: self.minimum, effort: None });
            let planned = optimize_under(config, &verdict, Limits { floor, available, ..Limits::default() }, pinned);
            (resolution.model, resolution.model_id, resolution.effort) =
                (planned.model, planned.model_id, planned.effort);
        }
        let route = Choice { model: resolution.model, effort: resolution.effort };
        resolution.reasons.extend(authority::floor_unmet(route, self.floor));
        resolution
    }
}

impl ScoreDelegationRequest {
    pub(super) fn run(self, router: &Router) -> Delegation {
        let (reading, verdict) = router.local(&self.prompt, after(self.last_reply.as_ref()), self.verdict.as_ref());
        score_delegation(&router.config, &reading, &verdict)
    }
}

impl ReadEvidenceRequest {
    pub(super) fn run(self, router: &Router) -> Evidence {
        let Self { command, output, exit_code, cwd } = &self;
        read_evidence(&router.config, CommandRun { command, output, exit_code: *exit_code, cwd: cwd.as_deref() })
    }
}

impl LearnRequest {
    pub(super) fn run(mut self, _: &Router) -> Learned {
        let Escalation { step, kind, tier, model, .. } = self.escalation;
        let lesson = match self.setback {
            Some(lesson) => lesson.has_subject().then_some(lesson),
            // More effort teaches nothing.
            None => (step != Step::Effort).then(|| Lesson::of_all_work(kind, tier, model)),
        };
        self.learned.keep(lesson, self.now);
        self.learned
    }
}

impl ReadAgentRequest {
    pub(super) fn run(self, _: &Router) -> AgentFile {
        agents::read_agent(&self.text)
    }
}

impl MatchAgentsRequest {
    pub(super) fn run(self, router: &Router) -> Matches {
        self.agents.map(AgentIndex::new).as_ref().unwrap_or(&router.agents).rank(&self.prompt)
    }
}

impl LintAgentsRequest {
    pub(super) fn run(self, _: &Router) -> Lint {
        agents::lint_agents(&self.files)
    }
}

/// A model of the catalogue.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FoundModel {
    /// Its rung. Null means that the catalogue lacks it.
    pub model: Option<Rung>,
    /// Its id there.
    pub model_id: Option<String>,
}

impl FindModelRequest {
    pub(super) fn run(self, router: &Router) -> FoundModel {
        let (model, model_id) = router.config.catalogue.find(&self.name).map(|it| (it.rung, it.id.to_owned())).unzip();
        FoundModel { model, model_id }
    }
}
