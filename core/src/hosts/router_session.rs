//! A session as an object, for hosts that would rather not carry the state from call to call.

use std::fmt::Debug;

use serde::Serialize;

use crate::base::{Error, ErrorCode, Result};
use crate::hosts::messages::{GATEWAY, MessagesRequest, Response};
use crate::hosts::wire::{Answer, Request};
use crate::pipeline::judge::{JudgeReplies, JudgeRequests};
use crate::router::{
    Decision, GuardDecision, GuardRequest, Observation, RouteRequest, Router, SpawnDecision, SpawnRequest,
};
use crate::session::event::{Event, Failure};
use crate::session::{Abilities, State};

/// One conversation. It keeps the state and the last reply, and makes the judges' round trip.
///
/// From [`Router::session`] it has no clock, so give `now` or let caches count as warm. `tierwise-store` makes sessions
/// that have a clock, and that are stored.
///
/// ```
/// use tierwise::{Router, Rung};
///
/// let router = Router::default();
/// let mut session = router.session();
/// let model = session.route("What is in the orders table?").model_id;
/// session.record(&serde_json::json!({
///     "model": model,
///     "content": [{ "type": "text", "text": "Only old rows. Shall I drop the orders table in production?" }],
///     "usage": { "input_tokens": 900, "output_tokens": 20 },
/// }))?;
/// assert_eq!(session.route("yes").model, Some(Rung::Opus));
/// # Ok::<(), tierwise::Error>(())
/// ```
#[derive(Debug)]
pub struct RouterSession<'a> {
    runner: Box<dyn Runner + 'a>,
    state: State,
    /// What the host has said that it can do.
    abilities: Option<Abilities>,
    /// The model of the next request, by the latest answer.
    model_id: Option<String>,
    warnings: Vec<String>,
}

/// Runs a session's requests. The store's runner adds the clock and the disk.
pub trait Runner: Debug + Send + Sync {
    /// Answers a request with the answer of its own operation. `state` is what the last call left.
    fn run(&mut self, request: Request, state: &State, warnings: &mut Vec<String>) -> Answer;
}

impl Runner for &Router {
    fn run(&mut self, request: Request, state: &State, _: &mut Vec<String>) -> Answer {
        self.call(request.with_state(state.clone()))
    }
}

impl Router {
    /// Starts a session in memory.
    pub fn session(&self) -> RouterSession<'_> {
        RouterSession::new(self)
    }
}

/// Runs an operation, and takes its answer out of [`Answer`].
macro_rules! run {
    ($session:ident, $operation:ident($request:expr)) => {
        match $session.call(Request::$operation($request)) {
            Answer::$operation(answer) => answer,
            _ => unreachable!("an operation is answered with its own type"),
        }
    };
}

impl<'a> RouterSession<'a> {
    #[doc(hidden)]
    pub fn new(runner: impl Runner + 'a) -> Self {
        Self {
            runner: Box::new(runner),
            state: State::default(),
            abilities: None,
            model_id: None,
            warnings: Vec::new(),
        }
    }

    /// Goes on from an earlier session's state. A stored session goes by what is stored instead.
    #[must_use]
    pub fn with_state(self, state: State) -> Self {
        Self { state, ..self }
    }

    /// The state that the last call left.
    pub const fn state(&self) -> &State {
        &self.state
    }

    /// Trouble with files, each reported once. Routing goes on without them.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Decides the model and effort for a prompt, without the judges. The request's own `state` is ignored.
    ///
    /// A host that says `late_judges` calls them itself, as on the wire. If the decision's `judges` are `late`, it sends
    /// the first request at once, and reports [`Event::Judged`] before any edit or command runs. Otherwise it routes
    /// again with their replies.
    pub fn route(&mut self, request: impl Into<RouteRequest>) -> Decision {
        self.propose(request.into(), false)
    }

    /// As [`Self::route`], but calls `judge` where the judges could change the route.
    ///
    /// `judge` makes the two calls, and leaves out a reply that has not come by `deadline_ms`. Judges that are `late`
    /// stay in the decision, for the host to call beside the first request.
    pub fn route_with_judges(
        &mut self,
        request: impl Into<RouteRequest>,
        judge: impl FnOnce(JudgeRequests) -> JudgeReplies,
    ) -> Decision {
        let request = request.into();
        let mut decision = self.propose(request.clone(), true);
        match decision.judges.take_if(|calls| !calls.late) {
            Some(calls) => self.propose(RouteRequest { judge_replies: Some(judge(calls)), ..request }, true),
            None => decision,
        }
    }

    /// As [`Self::route_with_judges`], on any async runtime. If it is cancelled, the session has not seen the prompt.
    pub async fn route_with_judges_async<F: Future<Output = JudgeReplies>>(
        &mut self,
        request: impl Into<RouteRequest>,
        judge: impl FnOnce(JudgeRequests) -> F,
    ) -> Decision {
        let request = request.into();
        let mut decision = self.propose(request.clone(), true);
        match decision.judges.take_if(|calls| !calls.late) {
            Some(calls) => self.propose(RouteRequest { judge_replies: Some(judge(calls).await), ..request }, true),
            None => decision,
        }
    }

    /// One half of a round trip. A decision that waits for `judges` leaves the session as it was.
    #[doc(hidden)]
    pub fn propose(&mut self, mut request: RouteRequest, has_judge: bool) -> Decision {
        request.host = Some(self.host(request.host, Abilities::default(), has_judge));
        run!(self, Route(request))
    }

    /// Decides the model and effort for the next request of a loop, from the messages that it is about to send.
    ///
    /// It takes in the prompts, edits and checks that are new, so no `tool` events are needed. Unless `host` says
    /// otherwise, it starts no agents.
    pub fn route_messages(&mut self, request: impl Into<MessagesRequest>) -> Decision {
        self.propose_messages(request.into(), false)
    }

    /// As [`Self::propose`], for messages.
    #[doc(hidden)]
    pub fn propose_messages(&mut self, mut request: MessagesRequest, has_judge: bool) -> Decision {
        request.host = Some(self.host(request.host, Abilities { judges: true, ..GATEWAY }, has_judge));
        let Answer::Route(decision) = self.call(Request::RouteMessages(request.into())) else {
            unreachable!("a route is answered with a decision")
        };
        decision
    }

    /// The abilities are stated with each prompt, since a hook that shares the state states its own.
    fn host(&mut self, stated: Option<Abilities>, usual: Abilities, has_judge: bool) -> Abilities {
        self.abilities = stated.or(self.abilities);
        let abilities = self.abilities.unwrap_or(usual);
        Abilities { judges: abilities.judges && (has_judge || abilities.late_judges), direct: true, ..abilities }
    }

    /// Reports that the request on the latest route has failed, with its HTTP status if it had one.
    ///
    /// An answer means that the request should go out again, on the route in it. There is none where no other model
    /// may take the work, or where the fault is the request's own.
    pub fn fall_back(&mut self, status: Option<u16>) -> Option<Observation> {
        let is_models_fault = matches!(status, None | Some(403 | 404 | 408 | 429 | 500..));
        let model = self.model_id.clone().filter(|_| is_models_fault)?;
        let next = self.observe(Event::Failed(Failure { model: model.clone(), status, ..Failure::default() }));
        (next.model_id != Some(model)).then_some(next)
    }

    /// Takes an event, and answers with what the host should do.
    pub fn observe(&mut self, event: Event) -> Observation {
        run!(self, Observe(event.into()))
    }

    /// Rules on a tool call before it runs.
    pub fn guard(&mut self, request: GuardRequest) -> GuardDecision {
        run!(self, Guard(request))
    }

    /// Decides whether a subagent may start, and its model and effort.
    pub fn spawn(&mut self, request: SpawnRequest) -> SpawnDecision {
        run!(self, Spawn(request))
    }

    /// Takes a response of the Messages API, of Chat Completions or of the Responses API: an SDK's own type, or plain JSON.
    ///
    /// It reports the usage. If the response ends the turn it also reports the stop, which keeps the reply for the
    /// next prompt and holds the gate.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidRequest`], naming the field and the cause. The session is then as it was.
    pub fn record(&mut self, response: &impl Serialize) -> Result<Observation> {
        let value = serde_json::to_value(response)
            .map_err(|error| Error::new(ErrorCode::InvalidRequest, format!("response: {error}")))?;
        Ok(self.record_read(Response::try_from(&value)?))
    }

    /// As [`Self::record`], for a response that has been read.
    #[doc(hidden)]
    pub fn record_read(&mut self, response: Response) -> Observation {
        let (usage, stop) = response.into_events();
        let used = self.observe(usage);
        let Some(stop) = stop else { return used };
        let mut stopped = self.observe(stop);
        stopped.actions.splice(..0, used.actions);
        stopped.reasons.splice(..0, used.reasons);
        stopped
    }

    fn call(&mut self, request: Request) -> Answer {
        let answer = self.runner.run(request, &self.state, &mut self.warnings);
        if let Some(state) = answer.state_to_keep() {
            self.state.clone_from(state);
        }
        if let Answer::Route(Decision { model_id, .. })
        | Answer::Observe(Observation { model_id, .. })
        | Answer::Guard(GuardDecision { model_id, .. }) = &answer
        {
            self.model_id.clone_from(model_id);
        }
        answer
    }
}
