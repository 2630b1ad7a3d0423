//! Applies the guards within a session: who makes the call, and whether Opus can be brought in to make it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::Mode;
use crate::floor::Floor;
use crate::guard::{Caller, Class, Ruling, ToolCall, inspect};
use crate::state::Memory;
use crate::task::{Handoff, Tracker};
use crate::{Category, Reason, Risk, Role, Router, Rung, State};

/// A tool call that is about to run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GuardRequest {
    /// The tool's name.
    pub tool: String,
    /// The tool's own input, such as `{command}`.
    pub input: Value,
    /// Whether a subagent makes the call.
    #[serde(default)]
    pub subagent: bool,
    /// That subagent's name. The plugin's explorer, planner, verifier and reviewer are read-only.
    pub agent: Option<String>,
    /// That subagent's role, where its name does not tell.
    pub role: Option<Role>,
    /// The model that makes the call. Absent means what the state knows.
    pub model: Option<String>,
    /// The working folder.
    pub cwd: Option<String>,
    /// The state from the session's previous call.
    pub state: Option<State>,
}

impl GuardRequest {
    /// A call from the main agent.
    pub fn new(tool: impl Into<String>, input: Value) -> Self {
        Self { tool: tool.into(), input, ..Self::default() }
    }

    /// A shell command from the main agent.
    pub fn command(command: impl Into<String>) -> Self {
        Self::new("Bash", serde_json::json!({ "command": command.into() }))
    }

    /// The same request, as part of a session.
    #[must_use]
    pub fn with_state(self, state: State) -> Self {
        Self { state: Some(state), ..self }
    }
}

/// The guards' answer. It is never "allow": with no objection, the host's permissions decide.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GuardDecision {
    /// What to do with the call.
    pub verdict: Ruling,
    /// What the command does.
    pub classes: Vec<Class>,
    /// The model for the main agent's next request, which a denial may have raised. Null leaves the host's choice.
    pub model: Option<Rung>,
    /// That model's id.
    pub model_id: Option<String>,
    /// Why, in order.
    pub reasons: Vec<Reason>,
    /// The state for the session's next call.
    pub state: State,
}

impl Router {
    /// Rules on a tool call before it runs.
    ///
    /// ```
    /// use tierwise::guard::Ruling;
    ///
    /// let mut request = tierwise::GuardRequest::command("git push --force origin main");
    /// request.subagent = true;
    /// assert_eq!(tierwise::Router::default().guard(request).verdict, Ruling::Deny);
    /// ```
    pub fn guard(&self, mut request: GuardRequest) -> GuardDecision {
        let config = &self.config;
        let State(mut memory) = request.state.take().unwrap_or_default();
        let caller = self.caller(&request, &memory);
        let call = ToolCall { tool: &request.tool, input: &request.input, caller, cwd: request.cwd.as_deref() };
        let found = inspect(config, call);
        let (mode, intervenes) = (memory.mode(config), memory.reach(config).intervene);

        let mut tracker = Tracker::new(config, &mut memory);
        tracker.reasons = found.reasons;
        if !intervenes {
            let rule = if mode == Mode::Off { "mode.off" } else { "mode.shadow" };
            tracker.reasons.push(Reason::new(rule, format!("the mode is {mode}, so guards stop nothing")));
        } else if found.irreversible && found.verdict == Ruling::Deny && caller == Caller::Liftable {
            let mut floor = Floor::default();
            let reason = Reason::new("floor.irreversible", "an irreversible command raises the floor");
            floor.raise(config, Risk::Critical, &[Category::Destructive], reason);
            tracker.raise_floor(floor);
            tracker.lift_to_floor();
        }
        let reasons = tracker.reasons;
        let (applied, model_id) = memory.applied(config);
        let verdict = if intervenes { found.verdict } else { Ruling::Pass };
        GuardDecision { verdict, classes: found.classes, model: applied.model, model_id, reasons, state: State(memory) }
    }

    fn caller(&self, request: &GuardRequest, memory: &Memory) -> Caller {
        let config = &self.config;
        let role = request.role.or_else(|| Role::of_agent(request.agent.as_deref()?));
        if role.is_some_and(Role::is_read_only) {
            return Caller::ReadOnly;
        }
        if request.subagent || role.is_some() || request.agent.is_some() {
            return Caller::Subagent;
        }
        if memory.task.handoff.as_ref().is_some_and(Handoff::is_due) {
            return Caller::ReadOnly;
        }
        let issuer = match &request.model {
            Some(name) => config.catalogue.find(name).map(|known| known.rung),
            None => memory.turn.as_ref().map_or_else(|| memory.main_model(config), |turn| turn.issuer),
        };
        let needed = config.floors.at(Risk::Critical).map(|(model, _)| model);
        let strongest = memory.turn.as_ref().and_then(|turn| turn.eligible.last().copied());
        if issuer >= needed || memory.pinned(config).model.is_some() {
            Caller::Trusted
        } else if memory.reach(config).model && strongest >= needed {
            Caller::Liftable
        } else {
            Caller::Stranded
        }
    }
}
