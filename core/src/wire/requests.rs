//! The fields of the operations that are not a Rust type already, and how each feeds its function.

use serde::Deserialize;

use crate::agents::{self, Agent, AgentFile, AgentIndex, AgentSource, Lint, Matches};
use crate::assess::{Context, assess};
use crate::authority::{Claims, Resolution, resolve_pins};
use crate::delegation::{Delegation, score_delegation};
use crate::event::{Escalation, Event, Observation};
use crate::evidence::{CommandRun, Evidence, read_evidence};
use crate::floor::{Facts, Floor, floor};
use crate::judge::{self, JudgeReplies, Opinion};
use crate::learning::Learned;
use crate::optimize::{Candidate, Limits, optimize};
use crate::read::{Reading, read};
use crate::{Choice, Role, Router, State, Timestamp, Verdict};

/// Defines the fields of operations. Unknown fields are refused, and any may be added later.
macro_rules! requests {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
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

    /// A prompt to assess.
    #[derive(Default)]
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
    #[derive(Default)]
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

    /// Work to find the cheapest model for.
    #[derive(Default)]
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
    #[derive(Default)]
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
    }

    /// A prompt to score for delegation.
    #[derive(Default)]
    pub struct ScoreDelegationRequest {
        /// The prompt.
        pub prompt: String,
        /// The reply before it.
        pub last_reply: Option<String>,
        /// The caller's own verdict, in whole or in part.
        pub verdict: Option<Opinion>,
    }

    /// A command that has run.
    #[derive(Default)]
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
    }

    /// An agent file.
    #[derive(Default)]
    pub struct ReadAgentRequest {
        /// The whole text of the file.
        pub text: String,
    }

    /// A prompt to find an agent for.
    #[derive(Default)]
    pub struct MatchAgentsRequest {
        /// The prompt.
        pub prompt: String,
        /// The agents to choose among. Absent means the router's own, which are indexed already.
        pub agents: Option<Vec<Agent>>,
    }

    /// Agent files to lint together.
    #[derive(Default)]
    pub struct LintAgentsRequest {
        /// The files.
        pub files: Vec<AgentSource>,
    }
}

impl Router {
    fn local<'a>(&self, prompt: &'a str, context: Context<'_>, given: Option<&Opinion>) -> (Reading<'a>, Verdict) {
        let reading = read(&self.config, prompt);
        let mut verdict = assess(&self.rules, &reading, context);
        judge::consult(&mut verdict, None, given);
        (reading, verdict)
    }
}

fn after(last_reply: Option<&String>) -> Context<'_> {
    Context { last_reply: last_reply.map(String::as_str), ..Context::default() }
}

impl ObserveRequest {
    /// An event, with no state yet.
    pub const fn new(event: Event) -> Self {
        Self { event, state: None }
    }

    pub(super) fn run(self, router: &Router) -> Observation {
        router.observe(self.event, self.state.unwrap_or_default())
    }
}

impl AssessRequest {
    pub(super) fn run(self, router: &Router) -> Verdict {
        let context =
            Context { attachments: self.attachments, plan_mode: self.plan_mode, ..after(self.last_reply.as_ref()) };
        let (_, mut verdict) = router.local(&self.prompt, context, None);
        judge::consult(&mut verdict, self.judge_replies.as_ref(), self.verdict.as_ref());
        verdict
    }
}

impl FloorRequest {
    pub(super) fn run(self, router: &Router) -> Floor {
        let (_, verdict) = router.local(&self.prompt, after(self.last_reply.as_ref()), self.verdict.as_ref());
        let facts = Facts { files: &self.files, cwd: self.cwd.as_deref(), unknowns: &self.unknowns, learned: None };
        floor(&router.config, &verdict, facts)
    }
}

impl OptimizeRequest {
    pub(super) fn run(self, router: &Router) -> Candidate {
        let (_, verdict) = router.local(&self.prompt, Context::default(), self.verdict.as_ref());
        let limits = Limits {
            floor: floor(&router.config, &verdict, Facts::default()).choice().at_least(self.floor),
            needed: None,
            plan_mode: self.plan_mode,
            context_tokens: self.context_tokens,
            available: self.available.as_deref(),
        };
        optimize(&router.config, &verdict, limits)
    }
}

impl ResolvePinsRequest {
    pub(super) fn run(self, router: &Router) -> Resolution {
        let commands = read(&router.config, &self.prompt).commands();
        let command = commands.choice();
        let session = if commands.reset { Choice::default() } else { self.session };
        resolve_pins(
            &router.config,
            Claims { command, session, role: self.role, floor: self.floor, candidate: self.candidate },
        )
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
        let run = CommandRun::new(&self.command, &self.output, self.exit_code);
        read_evidence(&router.config, CommandRun { cwd: self.cwd.as_deref(), ..run })
    }
}

impl LearnRequest {
    /// A first lesson.
    pub fn new(escalation: Escalation, now: Timestamp) -> Self {
        Self { escalation, now, learned: Learned::default() }
    }

    pub(super) fn run(mut self, _: &Router) -> Learned {
        self.learned.record(&self.escalation, self.now);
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
