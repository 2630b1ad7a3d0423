//! Applies the guards within a session: who makes the call, and whether Opus can be brought in to make it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Router;
use crate::base::{Reason, Role, Rule, Rung};
use crate::commands::guard::{Caller, Class, Inspection, Knowledge, Ruling, ToolCall, inspect_in_session};
use crate::config::Mode;
use crate::session::{Outcome, Session, State};

/// A tool call that is about to run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Tierwise's configuration files and data folder, if they are not in the usual places. No call may change them.
    #[serde(default)]
    pub own_paths: Vec<String>,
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    /// A message for the user alone. It may say how to turn the guard off, which the model must not be told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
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
        let mut session = Session::open(&self.config, request.state.take());
        self.config.translate_tool(&mut request.tool, &mut request.input);
        let caller = Self::caller(&request, &session);
        let call = ToolCall { tool: &request.tool, input: &request.input, caller, cwd: request.cwd.as_deref() };
        let knowledge = Knowledge { footprint: session.footprint(), own_paths: &request.own_paths };
        let inspection = inspect_in_session(&self.config, call, knowledge);
        let mut notice = inspection.notice();
        let may_lift =
            caller == Caller::Liftable && !inspection.reasons.iter().any(|reason| reason.is(Rule::GuardOwnFiles));
        let Inspection { mut verdict, classes, irreversible, reasons } = inspection;
        session.explain(reasons);

        if !session.allowed_changes().intervene {
            let mode = session.mode();
            let rule = if mode == Mode::Off { Rule::ModeOff } else { Rule::ModeShadow };
            session.explain([Reason::new(rule, format!("the mode is {mode}, so guards stop nothing"))]);
            verdict = Ruling::Pass;
            notice = None;
        } else if irreversible && verdict == Ruling::Deny && may_lift {
            session.lift_for_command();
        } else if irreversible
            && verdict == Ruling::Ask
            && caller == Caller::Stranded
            && let Some(unmet) = session.lift_lost_to_rest()
        {
            notice = notice.or_else(|| Some(unmet.to_string()));
            session.explain([unmet]);
        }
        let Outcome { applied, model_id, reasons, state, .. } = session.close();
        GuardDecision { verdict, classes, model: applied.model, model_id, reasons, notice, state }
    }

    fn caller(request: &GuardRequest, session: &Session<'_>) -> Caller {
        let role = request.role.or_else(|| Role::of_agent(request.agent.as_deref()?));
        if role.is_some_and(Role::is_read_only) {
            Caller::ReadOnly
        } else if request.subagent || role.is_some() || request.agent.is_some() {
            Caller::Subagent
        } else {
            session.main_caller(request.model.as_deref())
        }
    }
}
