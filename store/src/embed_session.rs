//! The session object of the Python, Node and C bindings.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tierwise::internal::{Answer, Response, from_fields};
use tierwise::judge::JudgeApi;
use tierwise::wire::Request;
use tierwise::{Decision, Error, ErrorCode, Result, RouterSession, State, Timestamp};

use crate::boundary::catch_panic;
use crate::clock;

const MAX_JUDGE_WARNINGS: usize = 16;

/// A session inside another language's process.
#[derive(Debug)]
pub struct EmbeddedSession {
    session: RouterSession<'static>,
    judge_warnings: Vec<String>,
    /// A time that stands in for the system's clock.
    pub now: Option<Timestamp>,
}

/// What a session's call comes to.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    /// The operation's answer.
    Answer(Answer),
    /// The answer to `fall_back` where the request should not go out again.
    Nothing,
    /// The binding makes these calls side by side, then sends the same route again with `judge_replies`.
    AskJudges {
        /// Requests to the judge's API, for the effort judge and the tier judge.
        calls: [Value; 2],
        /// How long to wait for both.
        deadline_ms: u32,
        /// For late judges, the route to return at once. Their replies then go into a `judged` event.
        #[serde(skip_serializing_if = "Option::is_none")]
        decision: Option<Decision>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FallBack {
    status: Option<u16>,
}

impl EmbeddedSession {
    pub(crate) const fn new(session: RouterSession<'static>) -> Self {
        Self { session, judge_warnings: Vec::new(), now: None }
    }

    /// Runs `route`, `observe`, `guard`, `spawn`, `record` or `fall_back`. Only with a `judge_api` can the reply ask for the judges.
    ///
    /// # Errors
    ///
    /// Those of [`Request::new`], and [`ErrorCode::InvalidRequest`] for a bad response or what no session takes.
    pub fn call(&mut self, op: &str, fields: Map<String, Value>, judge_api: Option<&str>) -> Result<Reply> {
        let refuse = |problem: String| Err(Error::new(ErrorCode::InvalidRequest, problem));
        if fields.get("state").is_some_and(|state| !state.is_null()) {
            return refuse("a session keeps its own state, so it takes no `state`".to_owned());
        }
        let judge_api = match judge_api.map(str::parse::<JudgeApi>).transpose() {
            Ok(api) => api,
            Err(error) => return refuse(format!("judge_api: {error}")),
        };
        let (session, now, has_judge) = (&mut self.session, self.now, judge_api.is_some());
        catch_panic(|| {
            if op == "record" {
                let mut response = Response::try_from(fields.get("response").unwrap_or(&Value::Null))?;
                response.usage.at = now;
                return Ok(Reply::Answer(Answer::Observe(session.record_read(response))));
            } else if op == "fall_back" {
                let next = session.fall_back(from_fields::<FallBack>(fields)?.status);
                return Ok(next.map_or(Reply::Nothing, |next| Reply::Answer(Answer::Observe(next))));
            }
            let mut request = Request::new(op, fields)?;
            if let Some(now) = now {
                clock::stamp(&mut request, || now);
            }
            let routed = |mut decision: Decision| match decision.judges.take_if(|_| has_judge).zip(judge_api) {
                Some((judges, api)) => Reply::AskJudges {
                    calls: judges.bodies_for(api),
                    deadline_ms: judges.deadline_ms,
                    decision: judges.late.then_some(decision),
                },
                None => Reply::Answer(Answer::Route(decision)),
            };
            Ok(Reply::Answer(match request {
                Request::Route(request) => return Ok(routed(session.propose(request, has_judge))),
                Request::RouteMessages(request) => return Ok(routed(session.propose_messages(*request, has_judge))),
                Request::Observe(request) => Answer::Observe(session.observe(request.event)),
                Request::Guard(request) => Answer::Guard(session.guard(request)),
                Request::Spawn(request) => Answer::Spawn(session.spawn(request)),
                _ => return refuse(format!("`{op}` needs no session, so call it on the router")),
            }))
        })
    }

    /// The state that the last call left.
    pub const fn state(&self) -> &State {
        self.session.state()
    }

    /// Trouble with files, and why judges have failed.
    pub fn warnings(&self) -> Vec<String> {
        [self.session.warnings(), &self.judge_warnings].concat()
    }

    /// Notes why a judge gave no reply. The route goes on without it.
    pub fn judge_failed(&mut self, problem: &str) {
        // An error's message is cut short, which a text from the caller's client needs too.
        let warning = Error::new(ErrorCode::Internal, format!("a judge failed: {problem}")).to_string();
        if self.judge_warnings.len() < MAX_JUDGE_WARNINGS && !self.judge_warnings.contains(&warning) {
            self.judge_warnings.push(warning);
        }
    }
}

/// The text in what a caller's judge returned: a response, or the text itself.
///
/// # Errors
///
/// [`ErrorCode::InvalidRequest`] if it is neither.
pub fn reply_text(reply: Option<Value>) -> Result<String> {
    match reply.unwrap_or_default() {
        Value::String(text) => Ok(text),
        response => Ok(Response::try_from(&response)?.text),
    }
}
