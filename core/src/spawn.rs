//! Routes a subagent from its brief, and holds the limits on nesting.

use serde::{Deserialize, Serialize};

use crate::agents::Agent;
use crate::assess::{Context, assess};
use crate::event::AgentStart;
use crate::floor::{Facts, floor};
use crate::optimize::{self, Limits, cap_reason, nearest_eligible, optimize};
use crate::read::Reading;
use crate::state::Memory;
use crate::task::Tracker;
use crate::{Choice, Effort, Kind, Reason, Role, Router, Rung, State, Verdict, authority, text};

const MAX_SUBAGENTS: usize = 32;
const NAME_BYTES: usize = 100;

/// A subagent that a model wants to start.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SpawnRequest {
    /// Its brief.
    pub prompt: String,
    /// The name of its definition, which is looked up among the router's agents.
    pub agent: Option<String>,
    /// The model in the call. Another model chose it, so floors lift it.
    pub model: Option<String>,
    /// The name of the subagent that makes the call. Absent for the main agent.
    pub parent: Option<String>,
    /// That subagent's id, if `agent_started` has reported it.
    pub parent_id: Option<String>,
    /// The caller's depth, where 0 is the main agent. Absent means what the state knows of `parent_id`.
    pub depth: Option<u8>,
    /// The models that the host may use. Absent means all.
    pub available: Option<Vec<String>>,
    /// The state from the session's previous call.
    pub state: Option<State>,
}

impl SpawnRequest {
    /// A request that has only a brief.
    pub fn new(prompt: impl Into<String>) -> Self {
        Self { prompt: prompt.into(), ..Self::default() }
    }

    /// The same request, as part of a session.
    #[must_use]
    pub fn with_state(self, state: State) -> Self {
        Self { state: Some(state), ..self }
    }
}

/// Whether a subagent starts, and on what.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SpawnDecision {
    /// Whether the spawn must be refused. The last reason says why.
    pub denied: bool,
    /// The model to use. Null leaves the host's choice.
    pub model: Option<Rung>,
    /// That model's id.
    pub model_id: Option<String>,
    /// The effort to use. Null leaves the host's choice.
    pub effort: Option<Effort>,
    /// The new subagent's depth.
    pub depth: u8,
    /// Why, in order.
    pub reasons: Vec<Reason>,
    /// The state for the session's next call.
    pub state: State,
}

/// A subagent that was let through. It has no id until the host reports its start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Subagent {
    id: Option<String>,
    agent: String,
    depth: u8,
}

impl Router {
    /// Decides whether a subagent may start, and its model and effort.
    pub fn spawn(&self, mut request: SpawnRequest) -> SpawnDecision {
        let State(mut memory) = request.state.take().unwrap_or_default();
        let reach = memory.reach(&self.config);
        let depth = caller_depth(&request, &memory).saturating_add(1);
        let mut reasons = Vec::from_iter(self.objection(&request, depth).filter(|_| reach.intervene));
        let denied = !reasons.is_empty();

        let (mut choice, mut model_id) = (Choice::default(), None);
        if !denied {
            let agent = name(request.agent.as_deref().unwrap_or_default());
            text::remember(&mut memory.subagents, Subagent { id: None, agent, depth }, MAX_SUBAGENTS);
            if let Some(turn) = &mut memory.turn {
                turn.progress.offer = None;
            }
            if reach.subagents {
                (choice, model_id) = self.route_spawn(&request, &memory, &mut reasons).unwrap_or_default();
            }
        }
        let Choice { model, effort } = choice;
        SpawnDecision { denied, model, model_id, effort, depth, reasons, state: State(memory) }
    }

    fn objection(&self, request: &SpawnRequest, depth: u8) -> Option<Reason> {
        let parent = request.parent.as_deref().and_then(|name| self.agents.get(name));
        if parent.is_some_and(|parent| !parent.can_spawn()) {
            return Some(Reason::new("spawn.disallowed", "this agent's file does not let it start agents"));
        }
        let limit = self.config.max_depth;
        (depth > limit)
            .then(|| Reason::new("spawn.depth", format!("agents nest {limit} deep at most; do this yourself")))
    }

    /// `None` leaves the spawn as it is.
    fn route_spawn(
        &self,
        request: &SpawnRequest,
        memory: &Memory,
        reasons: &mut Vec<Reason>,
    ) -> Option<(Choice, Option<String>)> {
        let (config, catalogue) = (&self.config, &self.config.catalogue);
        let agent = request.agent.as_deref().and_then(|name| self.agents.get(name));
        let mut verdict = self.verdict_on_brief(request);
        reasons.append(&mut verdict.reasons);
        let mut own_floor = floor(config, &verdict, Facts::default());
        reasons.append(&mut own_floor.reasons);
        // A bland brief must not carry a risky task's edits to a weak model.
        let edits = matches!(verdict.kind, Kind::Edit | Kind::Debug) && !is_read_only(request, agent);
        let floor = own_floor.choice().at_least(if edits { memory.task.floor.least } else { Choice::default() });
        let limits = Limits { floor, available: request.available.as_deref(), ..Limits::default() };
        let mut candidate = optimize(config, &verdict, limits);

        let (wanted, id) = if let Some(written) = agent.and_then(|agent| agent.model.as_deref()) {
            reasons.push(Reason::new("spawn.file", "the agent's file names its model"));
            let known = catalogue.find(written)?;
            (known.rung, known.id)
        } else if let Some(asked) = &request.model {
            let asked = catalogue.find(asked)?.rung;
            let rung = nearest_eligible(&candidate.eligible, floor.model.unwrap_or(asked).max(asked))?;
            reasons.push(Reason::new("spawn.call", format!("the call asked for {asked}, and gets {rung}")));
            (rung, catalogue.id(rung))
        } else {
            reasons.append(&mut candidate.reasons);
            candidate.model.map(|rung| (rung, catalogue.id(rung)))?
        };
        let rung = config.capped(wanted);
        let id = if rung == wanted { id } else { catalogue.id(rung) };
        reasons.extend((rung < wanted).then(|| cap_reason(wanted, rung)));
        reasons.extend((Some(rung) < floor.model).then(authority::unmet_reason));
        let own_effort = optimize::effort(catalogue.models.get(id)?, &verdict, floor.effort);
        let effort = own_effort.map(|own| agent.and_then(|agent| agent.effort).unwrap_or(own));
        Some((Choice { model: Some(rung), effort }, Some(id.to_owned())))
    }

    /// The agent's name is part of the ask: "look at this" means more when said to `security-auditor`.
    fn verdict_on_brief(&self, request: &SpawnRequest) -> Verdict {
        let judge = |text: &str| assess(&self.rules, &Reading::plain(text), Context::default());
        let mut verdict = judge(&request.prompt);
        let job = request.agent.as_deref().unwrap_or_default().rsplit(':').next().unwrap_or_default();
        let job = job.replace(['-', '_'], " ").replace("reviewer", "review").replace("auditor", "audit");
        let of_job = judge(&job);
        if of_job.risk > verdict.risk {
            (verdict.risk, verdict.risks) = (of_job.risk, of_job.risks);
        }
        verdict
    }
}

fn name(text: &str) -> String {
    text::head(text, NAME_BYTES).to_owned()
}

fn is_read_only(request: &SpawnRequest, agent: Option<&Agent>) -> bool {
    let name = request.agent.as_deref().unwrap_or_default();
    let is_built_in = matches!(name, "Explore" | "Plan");
    agent.map_or(is_built_in, Agent::is_read_only) || Role::of_agent(name).is_some_and(Role::is_read_only)
}

fn caller_depth(request: &SpawnRequest, memory: &Memory) -> u8 {
    let id = request.parent_id.as_deref().map(name);
    let known = memory.subagents.iter().rfind(|subagent| id.is_some() && subagent.id == id);
    let is_subagent = id.is_some() || request.parent.is_some();
    request.depth.or(known.map(|subagent| subagent.depth)).unwrap_or(is_subagent.into())
}

impl Tracker<'_> {
    /// Hosts do not say which call a start belongs to, so it takes the newest of its name that has not started.
    pub(crate) fn on_agent_started(&mut self, start: &AgentStart) {
        let agent = name(&start.agent);
        let mut waiting = self.memory.subagents.iter_mut().filter(|subagent| subagent.id.is_none());
        if let Some(subagent) = waiting.rfind(|subagent| subagent.agent == agent || subagent.agent.is_empty()) {
            subagent.id = Some(name(&start.id));
        }
    }
}
