//! Takes in what happened after the route.

mod events;

use serde::{Deserialize, Serialize};

pub(crate) use self::events::apply;
use super::Router;
use crate::base::{Choice, Effort, Reason, Rung};
use crate::pipeline::Estimate;
use crate::session::event::{Action, Event, TaskStatus, TurnOutcome, WorkflowStage};
use crate::session::{Notes, State};

/// The answer to an event.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Observation {
    /// The model for the main agent's next request. Null leaves the host's choice.
    pub model: Option<Rung>,
    /// That model's id.
    pub model_id: Option<String>,
    /// The effort for that request. Null leaves the host's choice.
    pub effort: Option<Effort>,
    /// What the host should do, in order.
    pub actions: Vec<Action>,
    /// Where the task's changes stand.
    pub status: TaskStatus,
    /// Where the task's workflow stands, if it has one.
    pub workflow: Option<WorkflowStage>,
    /// After `failed`: another version of that model, for a subagent to try before its `fallback_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub substitute_id: Option<String>,
    /// How the turn has ended, if this event ends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<TurnOutcome>,
    /// After `judged`: the best few candidates for the rest of the turn, its route first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Estimate>,
    /// Why, in order.
    pub reasons: Vec<Reason>,
    /// The state for the session's next call.
    pub state: State,
}

impl Router {
    /// Takes an event, and answers with the new state and what the host should do.
    ///
    /// ```
    /// use tierwise::{Event, RouteRequest, Router, Rung};
    ///
    /// let router = Router::default();
    /// let risky = router.route("drop the users table in production");
    /// let cleared = router.observe(Event::Cleared, risky.state);
    /// let next = router.route(RouteRequest::new("hello").with_state(cleared.state));
    /// assert_eq!(next.model, Some(Rung::Haiku));
    /// ```
    pub fn observe(&self, event: Event, state: State) -> Observation {
        let (State(mut session), mut notes) = (state, Notes::default());
        apply(self, event, &mut session, &mut notes);
        session.control(&self.config).name_models(&mut notes.reasons, &mut notes.actions);
        let (Choice { model, effort }, model_id) = session.applied(&self.config);
        let status = session.task.work.status();
        let workflow = session.task.workflow.as_ref().map(|workflow| workflow.stage);
        let Notes { actions, reasons, substitute_id, candidates, outcome, .. } = notes;
        let state = State(session);
        Observation {
            model,
            model_id,
            effort,
            actions,
            status,
            workflow,
            substitute_id,
            outcome,
            candidates,
            reasons,
            state,
        }
    }
}
