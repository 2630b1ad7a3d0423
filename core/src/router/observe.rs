//! Takes in what happened after the route.

use serde::{Deserialize, Serialize};

use super::Router;
use crate::base::{Effort, Reason, Rung};
use crate::config::Mode;
use crate::pipeline::assess::{Context, assess};
use crate::pipeline::floor::{Facts, floor};
use crate::pipeline::read::read;
use crate::session::event::{Action, Event, TaskStatus, WorkflowStage};
use crate::session::{Outcome, Session, State};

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
        let mut session = Session::open(&self.config, Some(state));
        let risk_before = session.task_risk();
        match event {
            Event::Usage(usage) => session.on_usage(&usage),
            Event::SideUsage(side) => session.on_side_usage(&side),
            Event::TaskEnded => session.on_task_ended(),
            Event::Compacted => session.on_compacted(),
            Event::Cleared => session.on_cleared(),
            Event::Pin(pin) => session.on_pin(&pin),
            Event::ModelSwitch(switch) => session.on_model_switch(&switch),
            Event::Session(change) => session.on_session_change(&change),
            _ if session.mode() == Mode::Off => {}
            Event::Interjection(interjection) => {
                let reading = read(&self.config, &interjection.prompt);
                let verdict = assess(&self.rules, &reading, Context::default());
                session.on_interjection(&reading, &verdict, floor(&self.config, &verdict, Facts::default()));
            }
            Event::Failed(failure) => session.on_failed(&failure),
            Event::Tool(mut tool) => {
                self.config.translate_tool(&mut tool.tool, &mut tool.input);
                session.on_tool(&tool);
            }
            Event::Stop(stop) => session.on_stop(&stop),
            Event::AgentStarted(start) => session.on_agent_started(&start),
            Event::AgentFinished(report) => session.on_agent_finished(report.answer.as_deref()),
        }
        if session.task_risk() > risk_before {
            session.on_risk_raised();
        }
        let status = session.task_status();
        let workflow = session.workflow_stage();
        let Outcome { applied, model_id, actions, reasons, state } = session.close();
        Observation {
            model: applied.model,
            model_id,
            effort: applied.effort,
            actions,
            status,
            workflow,
            reasons,
            state,
        }
    }
}
