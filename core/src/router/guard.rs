//! Applies the guards within a session: who makes the call, and whether Opus can be brought in to make it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Router;
use crate::base::{Effort, Money, Reason, Risk, Role, Rule, Rung};
use crate::commands::guard::{
    Caller, Disk, FileState, Inspection, Knowledge, Obstacle, ToolCall, inspect, inspect_in_session,
};
use crate::config::guard::{Class, Ruling};
use crate::config::{Config, Mode};
use crate::session::{Control, Session, State};

/// The cache writes that a stronger model's ruling on one command is worth, for each rung that it is stronger.
const LIFT_BUDGET: Money = Money::cents(50);

/// A tool call that is about to run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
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
    /// What the host finds at each path that an answer's `look_at` named.
    #[serde(default)]
    pub files: BTreeMap<String, FileState>,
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
    /// The effort for that request. Null leaves the host's choice.
    #[serde(default)]
    pub effort: Option<Effort>,
    /// Why, in order.
    pub reasons: Vec<Reason>,
    /// A message for the user alone. It may say how to turn the guard off, which the model must not be told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// Paths that a ruling turns on. A host that can look asks again, with the same state and `files`. This answer
    /// stands without that, and takes them to hold work that git does not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub look_at: Vec<String>,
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
        let State(mut session) = request.state.take().unwrap_or_default();
        let config = &self.config;
        config.translate_tool(&mut request.tool, &mut request.input);
        let caller = caller(&request, session.control(config), &session);
        let call = ToolCall { tool: &request.tool, input: &request.input, caller, cwd: request.cwd.as_deref() };
        let disk = Disk::new(&request.files);
        let knowledge =
            Knowledge { footprint: &mut session.task.work.footprint, disk: &disk, own_paths: &request.own_paths };
        let Inspection { mut verdict, classes, irreversible, mut reasons, obstacle, is_denied_for_good } =
            inspect_in_session(config, call, knowledge);
        let mut notice = obstacle.map(Obstacle::notice);

        let control = session.control(config);
        if !control.allowed_changes().intervene && !control.is_held_out() {
            let mode = control.mode();
            let rule = if mode == Mode::Off { Rule::ModeOff } else { Rule::ModeShadow };
            reasons.push(Reason::new(rule, format!("the mode is {mode}, so guards stop nothing")));
            verdict = Ruling::Pass;
            notice = None;
        } else if verdict != Ruling::Deny && is_overtaken(&request, control, &session) && would_change(config, call) {
            verdict = Ruling::Deny;
            let text = "a stronger model has taken over this turn, so the call did not run. Decide on it anew";
            reasons = vec![Reason::new(Rule::GuardOvertaken, text)];
            // A host that does not name the caller gives no sign that the new model has begun.
            if let Some(turn) = session.turn.as_mut().filter(|_| request.model.is_none()) {
                turn.progress.is_overtaken = false;
            }
        } else if irreversible && let Some((needed, effort)) = config.floors.at(Risk::Critical) {
            let takes_effort = control.host.abilities().direct && control.pinned().effort.is_none();
            let is_lost = |turn| control.is_lost_to_rest(needed, turn, session.conversation.tokens);
            if (caller, verdict) == (Caller::Stranded, Ruling::Ask) && session.turn.as_ref().is_some_and(is_lost) {
                let text = format!("the floor is unmet, as {needed} rests after a failure");
                notice.get_or_insert_with(|| text.clone());
                reasons.push(Reason::new(Rule::AuthorityFloorUnmet, text));
            } else if (caller, verdict, is_denied_for_good) == (Caller::Liftable, Ruling::Deny, false)
                && let Some(turn) = &mut session.turn
            {
                turn.raise_model(needed, false);
                turn.raise_effort(takes_effort.then_some(effort));
                let text = format!("an irreversible command moves the rest of this turn to {needed}");
                reasons.push(Reason::new(Rule::FloorIrreversible, text));
            }
        }
        let (applied, model_id) = session.applied(config);
        session.control(config).name_models(&mut reasons, &mut []);
        let look_at = disk.into_questions();
        GuardDecision {
            verdict,
            classes,
            model: applied.model,
            model_id,
            effort: applied.effort,
            reasons,
            notice,
            look_at,
            state: State(session),
        }
    }
}

/// Whether the main agent's call was prepared by a model from which late judges have since taken the turn.
fn is_overtaken(request: &GuardRequest, control: Control<'_>, session: &Session) -> bool {
    let Some(turn) = session.turn.as_ref().filter(|turn| turn.progress.is_overtaken) else { return false };
    let running = request.model.as_deref().map_or(turn.running_model, |name| control.rung_of(name));
    let is_main = !request.subagent && request.agent.is_none() && request.role.is_none();
    is_main && !turn.progress.is_off_route && running < control.applied(Some(turn)).model
}

/// Whether an agent that may only read would be denied the call.
fn would_change(config: &Config, call: ToolCall<'_>) -> bool {
    inspect(config, ToolCall { caller: Caller::ReadOnly, ..call }).verdict == Ruling::Deny
}

/// How far the guard trusts whoever makes the call.
fn caller(request: &GuardRequest, control: Control<'_>, session: &Session) -> Caller {
    let role = request.role.or_else(|| Role::of_agent(request.agent.as_deref()?));
    if role.is_some_and(Role::is_read_only) {
        return Caller::ReadOnly;
    } else if request.subagent || role.is_some() || request.agent.is_some() {
        return Caller::Subagent;
    }
    let (config, turn) = (control.config, session.turn.as_ref());
    let mut running = match (&request.model, turn) {
        (Some(name), _) => control.rung_of(name),
        (None, Some(turn)) => turn.running_model,
        (None, None) => control.next_model(None),
    };
    // A host that has not followed the route may be running another model than it says, and will follow no lift.
    let has_left_route = turn.is_some_and(|turn| turn.progress.is_off_route);
    if has_left_route {
        running = running.min(session.conversation.last_model);
    }
    let pinned = control.pinned().model;
    let strongest = pinned.or(turn.and_then(|turn| turn.eligible.last().copied())).map(|rung| config.capped(rung));
    let needed = config.floors.at(Risk::Critical).map(|(model, _)| model);
    // Asking is as safe and costs nothing, where someone is there: one who has selected a model, and is no script.
    let has_user = session.choices.selected_model().is_some() && !session.host.setup.script;
    let is_affordable = |model| {
        let rungs = running.unwrap_or(Rung::Haiku).rungs_under(model);
        !has_user || session.conversation.catch_up_cost(model, control) <= LIFT_BUDGET.times(rungs)
    };
    if session.task.is_handoff_due() {
        Caller::ReadOnly
    } else if running >= needed {
        Caller::Trusted
    } else if control.allowed_changes().model
        && !has_left_route
        && strongest >= needed
        && needed.is_none_or(is_affordable)
    {
        Caller::Liftable
    } else {
        Caller::Stranded
    }
}
