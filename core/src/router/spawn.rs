//! Routes a subagent from its brief, and holds the limits on nesting.

use serde::{Deserialize, Serialize};

use super::Router;
use crate::agents::Agent;
use crate::base::catalogue::is_inherit;
use crate::base::{Choice, Effort, Kind, Reason, Role, Rule, Rung, Tier};
use crate::pipeline::assess::{Context, assess};
use crate::pipeline::floor::{Facts, floor};
use crate::pipeline::plan::{Job, Question, cap_reason, in_words, keep_eligible, nearest_eligible, rungs_of};
use crate::pipeline::read::Reading;
use crate::pipeline::{Sizes, Verdict, authority};
use crate::session::{Control, Session, State};

/// A subagent that a model wants to start.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SpawnRequest {
    /// Its brief.
    pub prompt: String,
    /// The name of its definition, which is looked up among the router's agents.
    pub agent: Option<String>,
    /// The model in the call. Another model chose it, so floors lift it.
    pub model: Option<String>,
    /// The effort in the call.
    pub effort: Option<Effort>,
    /// The model that the user has set for subagents whose definition names none.
    pub user_model: Option<String>,
    /// The name of the subagent that makes the call. Absent for the main agent.
    pub parent: Option<String>,
    /// That subagent's id, if `agent_started` has reported it.
    pub parent_id: Option<String>,
    /// That subagent's model, which `inherit` stands for. Absent means the main agent's route.
    pub parent_model: Option<String>,
    /// That subagent's effort, or the main agent's. Only a fork takes it.
    pub parent_effort: Option<Effort>,
    /// Whether it is a fork, which starts from its parent's conversation.
    #[serde(default)]
    pub fork: bool,
    /// The model that the user selected. Absent means that of the last route.
    pub session_model: Option<String>,
    /// The caller's depth, where 0 is the main agent. Absent means what the state knows of `parent_id`.
    pub depth: Option<u8>,
    /// The models that the host may use. Absent means those of the last route.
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Whether a person named the model, which then stays even if it fails.
    #[serde(default)]
    pub pinned: bool,
    /// The model to go on with if that one fails: the user's own. Null means that there is no other.
    pub fallback_id: Option<String>,
    /// The new subagent's depth.
    pub depth: u8,
    /// Why, in order.
    pub reasons: Vec<Reason>,
    /// The state for the session's next call.
    pub state: State,
}

/// A subagent's route. The default leaves the spawn as it is.
#[derive(Default)]
struct Routed {
    route: Choice,
    model_id: Option<String>,
    pinned: bool,
}

/// Where a subagent's model comes from.
enum Source<'a> {
    Person(&'a str),
    Call(&'a str),
    Parent,
    Brief,
}

impl Router {
    /// Decides whether a subagent may start, and its model and effort.
    pub fn spawn(&self, mut request: SpawnRequest) -> SpawnDecision {
        let State(mut session) = request.state.take().unwrap_or_default();
        if request.available.is_some() {
            session.host.set_available(request.available.as_deref());
        }
        if let Some(model) = &request.session_model {
            session.choices.select(model);
        }
        // A model that only Tierwise's own directive put into the call must not displace the user's.
        if request.user_model.is_some() && session.turn.as_ref().is_some_and(|turn| turn.progress.gap.is_some()) {
            request.model = None;
        }
        let allowed = session.control(&self.config).allowed_changes();
        let depth = caller_depth(&request, &session).saturating_add(1);
        let objection = if allowed.intervene { self.objection(&request, depth) } else { None };
        let denied = objection.is_some();
        let mut reasons = Vec::from_iter(objection);

        let mut routed = None;
        if !denied {
            session.subagents.add(request.agent.as_deref().unwrap_or_default(), depth);
            if let Some(turn) = &mut session.turn {
                turn.progress.gap = None;
            }
            routed = if request.fork {
                Some(self.route_fork(&request, &session, &mut reasons))
            } else if allowed.subagents {
                self.route_spawn(&request, &session, &mut reasons)
            } else {
                self.users_own_model(&request, &session)
            };
        }
        let Routed { route: Choice { model, effort }, model_id, pinned } = routed.unwrap_or_default();
        let control = session.control(&self.config);
        control.name_models(&mut reasons, &mut []);
        let fallback_id = if pinned { None } else { model_id.as_deref().and_then(|id| control.fallback_id(id)) };
        SpawnDecision { denied, model, model_id, effort, pinned, fallback_id, depth, reasons, state: State(session) }
    }

    fn objection(&self, request: &SpawnRequest, depth: u8) -> Option<Reason> {
        let parent = request.parent.as_deref().and_then(|name| self.agents.get(name));
        if parent.is_some_and(|parent| !parent.can_spawn()) {
            return Some(Reason::new(Rule::SpawnDisallowed, "this agent's file does not let it start agents"));
        }
        let limit = self.config.max_depth;
        (depth > limit)
            .then(|| Reason::new(Rule::SpawnDepth, format!("agents nest {limit} deep at most; do this yourself")))
    }

    /// `None` leaves the spawn as it is.
    fn route_spawn(&self, request: &SpawnRequest, session: &Session, reasons: &mut Vec<Reason>) -> Option<Routed> {
        let (config, catalogue, control) = (&self.config, &self.config.catalogue, session.control(&self.config));
        let agent = request.agent.as_deref().and_then(|name| self.agents.get(name));
        let mut verdict = self.verdict_on_brief(request);
        // An agent that can only read does no harm by a weak search, and its caller sees what it found.
        if verdict.kind == Kind::Search && verdict.tier < Tier::T3 && is_read_only(request, agent) {
            verdict.tier = verdict.tier.min(Tier::T1);
            verdict.need = Rung::Haiku;
            verdict.sure = true;
            verdict.sizes = Sizes::of(Tier::T0);
        }
        let mut own_floor = floor(config, &verdict, Facts::default());
        reasons.append(&mut verdict.reasons);
        reasons.append(&mut own_floor.reasons);
        // A bland brief must not carry a risky task's edits to a weak model.
        let edits = matches!(verdict.kind, Kind::Edit | Kind::Debug) && !is_read_only(request, agent);
        let floor = own_floor.choice().at_least(if edits { session.task.floor.least } else { Choice::default() });
        let risk = if edits { verdict.risk.max(session.task.floor.risk) } else { verdict.risk };
        let risk_chance =
            if edits { verdict.risk_chance.max(session.task.floor.chance()) } else { verdict.risk_chance };
        let mut seats = control.seats(risk);
        keep_eligible(config, &mut seats, 0);
        let (job, _) = Job::of(config, &verdict, false);
        let question = Question {
            risk_chance,
            failure_cost: session.conversation.ledger.failure_cost(config),
            ..Question::new(config, job.at_least(floor), &seats)
        };
        let (eligible, weakest) = (rungs_of(&seats), floor.model.max(config.min_model));
        let lifted = |rung: Rung| nearest_eligible(&eligible, weakest.unwrap_or(rung).max(rung));

        let rung_of = |name: &str| control.rung_of(name);
        let mut exact_id = None;
        let source = source_of_model(request, agent, control);
        let wanted = match source {
            Source::Person(name) => {
                reasons.push(Reason::new(Rule::SpawnFile, "the user has named this agent's model"));
                exact_id = (!catalogue.is_alias(name)).then_some(name);
                rung_of(name)?
            }
            Source::Call(name) => {
                let asked = rung_of(name)?;
                let rung = lifted(asked)?;
                reasons.push(Reason::new(Rule::SpawnCall, format!("the call asked for {asked}, and gets {rung}")));
                rung
            }
            Source::Parent => {
                let parent = request.parent_model.as_deref().map_or(session.next_model(config), rung_of);
                // Under an unknown parent, only a floor at the top of the ladder is sure to lower nothing.
                let rung = match parent.or(floor.model.filter(|&model| model >= Rung::Opus))? {
                    Rung::Fable => Rung::Fable,
                    parent => lifted(parent)?,
                };
                let text = format!("the agent follows its parent's route and the floor, and gets {rung}");
                reasons.push(Reason::new(Rule::SpawnInherit, text));
                rung
            }
            Source::Brief => {
                let plan = question.plan(Some(&in_words(&verdict)));
                reasons.extend(plan.reasons);
                exact_id = plan.rival.and_then(|id| Some(control.as_listed(catalogue.find(&id)?.id)));
                plan.route.model?
            }
        };
        let rung = config.capped(wanted);
        if rung < wanted {
            reasons.push(cap_reason(wanted, rung));
            exact_id = None;
        }
        let known = exact_id.map_or(control.serving(rung), |id| control.find(id))?;
        let chosen_effort = request.effort.map(|asked| asked.max(floor.effort.unwrap_or(asked)));
        let chosen_effort = chosen_effort.max(agent.and_then(|agent| agent.effort));
        let seats = &[control.seat(known)];
        let effort = Question { seats, pinned_effort: chosen_effort, ..question }.plan(None).route.effort;
        let route = Choice { model: Some(rung), effort: effort.map(|asked| control.effort_sent(Some(rung), asked)) };
        reasons.extend(authority::floor_unmet(route, floor));
        let model_id = Some(exact_id.unwrap_or(control.model_id(rung)).to_owned());
        Some(Routed { route, model_id, pinned: matches!(source, Source::Person(_)) })
    }

    /// Where nothing is routed, an agent that would inherit a model from an earlier route gets the user's own.
    fn users_own_model(&self, request: &SpawnRequest, session: &Session) -> Option<Routed> {
        let id = session.choices.displaced_model()?;
        let agent = request.agent.as_deref().and_then(|name| self.agents.get(name));
        let control = session.control(&self.config);
        let inherits = matches!(source_of_model(request, agent, control), Source::Parent | Source::Brief);
        (inherits && request.parent_model.is_none()).then(|| on_exactly(id, None, control))
    }

    /// A fork shares its parent's cache only on the parent's route.
    fn route_fork(&self, request: &SpawnRequest, session: &Session, reasons: &mut Vec<Reason>) -> Routed {
        reasons.push(Reason::new(Rule::SpawnInherit, "a fork keeps its parent's route, and with it the cache"));
        if let Some(id) = &request.parent_model {
            return on_exactly(id, request.parent_effort, session.control(&self.config));
        }
        let (route, model_id) = session.applied(&self.config);
        Routed { route, model_id, pinned: false }
    }

    /// The agent's name is part of the ask: "look at this" means more when said to `security-auditor`.
    fn verdict_on_brief(&self, request: &SpawnRequest) -> Verdict {
        let judge = |text: &str| assess(&self.rules, &Reading::plain(text), Context::default());
        let mut verdict = judge(&request.prompt);
        let job = request.agent.as_deref().unwrap_or_default().rsplit(':').next().unwrap_or_default();
        let job = job.replace(['-', '_'], " ").replace("reviewer", "review").replace("auditor", "audit");
        let of_job = judge(&job);
        if of_job.risk > verdict.risk {
            verdict.risk = of_job.risk;
            verdict.risks = of_job.risks;
            verdict.risk_chance = of_job.risk_chance;
        }
        verdict
    }
}

/// A model made the call, so it may raise what a person wrote in the agent's file, but not lower it.
fn source_of_model<'a>(request: &'a SpawnRequest, agent: Option<&'a Agent>, control: Control<'_>) -> Source<'a> {
    let rung_of = |name| control.rung_of(name);
    let in_file = agent.and_then(|agent| agent.model.as_deref());
    match (request.model.as_deref(), in_file.or(request.user_model.as_deref())) {
        (Some(asked), _) if in_file.is_none_or(|written| rung_of(asked) > rung_of(written)) => Source::Call(asked),
        (_, Some(written)) if is_inherit(written) => Source::Parent,
        (_, Some(written)) => Source::Person(written),
        (_, None) => Source::Brief,
    }
}

fn on_exactly(id: &str, effort: Option<Effort>, control: Control<'_>) -> Routed {
    Routed { route: Choice { model: control.rung_of(id), effort }, model_id: Some(id.to_owned()), pinned: false }
}

fn is_read_only(request: &SpawnRequest, agent: Option<&Agent>) -> bool {
    let name = request.agent.as_deref().unwrap_or_default();
    let is_built_in = matches!(name, "Explore" | "Plan");
    agent.map_or(is_built_in, Agent::is_read_only) || Role::of_agent(name).is_some_and(Role::is_read_only)
}

fn caller_depth(request: &SpawnRequest, session: &Session) -> u8 {
    let known = request.parent_id.as_deref().and_then(|id| session.subagents.depth_of(id));
    let is_subagent = request.parent_id.is_some() || request.parent.is_some();
    request.depth.or(known).unwrap_or(is_subagent.into())
}
