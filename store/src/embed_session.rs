//! The session object of the Python, Node and C bindings.

use serde::Serialize;
use serde_json::{Map, Value};
use tierwise::internal::{Answer, Response};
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
    /// The binding makes these calls side by side, then sends the same route again with `judge_replies`.
    AskJudges {
        /// Requests to the Messages API, for the effort judge and the tier judge.
        calls: [Value; 2],
        /// How long to wait for both.
        deadline_ms: u32,
        /// For late judges, the route to return at once. Their replies then go into a `judged` event.
        #[serde(skip_serializing_if = "Option::is_none")]
        decision: Option<Decision>,
    },
}

impl EmbeddedSession {
    pub(crate) const fn new(session: RouterSession<'static>) -> Self {
        Self { session, judge_warnings: Vec::new(), now: None }
    }

    /// Runs `route`, `observe`, `guard`, `spawn` or `record`. Only with `has_judge` can the reply ask for the judges.
    ///
    /// # Errors
    ///
    /// Those of [`Request::new`], and [`ErrorCode::InvalidRequest`] for a bad response or what no session takes.
    pub fn call(&mut self, op: &str, fields: Map<String, Value>, has_judge: bool) -> Result<Reply> {
        let refuse = |problem: String| Err(Error::new(ErrorCode::InvalidRequest, problem));
        if let Some(name) = ["state", "messages"].iter().find(|&&name| fields.get(name).is_some_and(|it| !it.is_null()))
        {
            return refuse(format!("a session keeps its own state, so it takes no `{name}`"));
        }
        let (session, now) = (&mut self.session, self.now);
        catch_panic(|| {
            if op == "record" {
                let mut response = Response::try_from(fields.get("response").unwrap_or(&Value::Null))?;
                response.usage.at = now;
                return Ok(Reply::Answer(Answer::Observe(session.record_read(response))));
            }
            let mut request = Request::new(op, fields)?;
            if let Some(now) = now {
                clock::stamp(&mut request, || now);
            }
            Ok(Reply::Answer(match request {
                Request::Route(request) => {
                    let mut decision = session.propose(request, has_judge);
                    if let Some(judges) = decision.judges.take_if(|_| has_judge) {
                        let decision = judges.late.then_some(decision);
                        return Ok(Reply::AskJudges {
                            calls: judges.bodies(),
                            deadline_ms: judges.deadline_ms,
                            decision,
                        });
                    }
                    Answer::Route(decision)
                }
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
