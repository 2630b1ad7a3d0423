//! A whole session, with no JSON needed.

pub mod requests;
pub mod tools;

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use tierwise::internal::Answer;
use tierwise::internal::{parse_object, take_op};
use tierwise::judge::JudgeApi;
use tierwise::{Error, ErrorCode, Result, Timestamp};
use tierwise_store::embed::{EmbeddedSession, Reply};

use crate::boundary::{bytes, c_string, deliver, free, required, string, text};
use crate::decision::tierwise_decision;
use crate::status::tierwise_status;
use crate::tierwise_router;

/// Makes one judge's call, and returns the text of the reply, or NULL if there is none within `timeout_ms`. The text is
/// copied at once. It must not use the session.
pub type tierwise_judge = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        model_id: *const c_char,
        system: *const c_char,
        prompt: *const c_char,
        timeout_ms: u32,
    ) -> *const c_char,
>;

/// One conversation. It keeps the state, the last reply, the size and the clock. One thread at a time may use it.
#[derive(Debug)]
pub struct tierwise_session {
    embedded: EmbeddedSession,
    judge: tierwise_judge,
    context: *mut c_void,
    /// The calls of late judges and their time limit, which wait for the session's next call.
    late_judges: Option<([Value; 2], u32)>,
    warnings: Vec<CString>,
    host: Host,
}

/// What the host has said of itself, for the typed calls that follow.
#[derive(Debug, Default)]
struct Host {
    model: Option<String>,
    cwd: Option<String>,
    starts_agents: bool,
}

impl tierwise_session {
    fn call(&mut self, op: &str, fields: Map<String, Value>) -> Result<tierwise_decision> {
        if let Some((calls, deadline_ms)) = self.late_judges.take() {
            let event = json!({ "type": "judged", "judge_replies": self.ask_both(&calls, deadline_ms) });
            self.embedded.call("observe", Map::from_iter([("event".to_owned(), event)]), None)?;
        }
        let has_judge = self.judge.is_some();
        let again = (has_judge && op == "route").then(|| fields.clone());
        match self.embedded.call(op, fields, has_judge.then_some(JudgeApi::Messages.as_str()))? {
            Reply::Answer(answer) => {
                let warnings = self.embedded.warnings();
                let new: Vec<_> = warnings.iter().map(c_string).filter(|it| !self.warnings.contains(it)).collect();
                self.warnings.extend(new);
                Ok(tierwise_decision::new(answer))
            }
            Reply::Nothing => Err(Error::new(ErrorCode::InvalidRequest, "no other model may take this request")),
            Reply::AskJudges { calls, deadline_ms, decision: Some(decision) } => {
                self.late_judges = Some((calls, deadline_ms));
                Ok(tierwise_decision::new(Answer::Route(decision)))
            }
            Reply::AskJudges { calls, deadline_ms, decision: None } => {
                let mut fields = again.unwrap_or_default();
                fields.insert("judge_replies".to_owned(), self.ask_both(&calls, deadline_ms));
                self.call(op, fields)
            }
        }
    }

    /// The calls are made in turn, so the tier, which matters more, comes first.
    fn ask_both(&self, [effort, tier]: &[Value; 2], deadline_ms: u32) -> Value {
        let deadline = Instant::now() + Duration::from_millis(deadline_ms.into());
        let tier = self.ask(tier, deadline);
        json!({ "effort": self.ask(effort, deadline), "tier": tier })
    }

    fn ask(&self, call: &Value, deadline: Instant) -> Option<String> {
        let timeout_ms = u32::try_from(deadline.checked_duration_since(Instant::now())?.as_millis()).ok()?;
        let [model, system, prompt] = [&call["model"], &call["system"], &call["messages"][0]["content"]]
            .map(|text| c_string(text.as_str().unwrap_or_default()));
        let reply =
            unsafe { string(self.judge?(self.context, model.as_ptr(), system.as_ptr(), prompt.as_ptr(), timeout_ms)) };
        if Instant::now() <= deadline { reply } else { None }
    }
}

/// Runs an operation on the fields that `fields` builds, which are a JSON object.
unsafe fn answer(
    session: *mut tierwise_session,
    op: &str,
    fields: impl FnOnce(&Host) -> Result<Value>,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let session = unsafe { session.as_mut() };
    let call = || {
        let session = required(session, "session")?;
        session.call(op, object_of(fields(&session.host)?)?)
    };
    unsafe { deliver(decision, message, || Ok(Box::into_raw(Box::new(call()?)))) }
}

fn object_of(fields: Value) -> Result<Map<String, Value>> {
    match fields {
        Value::Object(fields) => Ok(fields),
        _ => Err(Error::new(ErrorCode::Internal, "the fields are no object")),
    }
}

unsafe fn sized(start: *const c_char, length: usize, name: &str) -> Result<String> {
    Ok(String::from_utf8_lossy(unsafe { bytes(start, length, name) }?).into_owned())
}

unsafe fn needed(start: *const c_char, name: &str) -> Result<String> {
    unsafe { sized(start, required(text(start), name)?.len(), name) }
}

/// Starts a session, which may outlive the router. With an `id` it is stored, learns and logs, and shares its state
/// with the hooks that have this `session_id`. Without one, `state` may be an earlier session's. Both may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_new(
    router: *const tierwise_router,
    id: *const c_char,
    state: *const c_char,
    session: *mut *mut tierwise_session,
    message: *mut *mut c_char,
) -> tierwise_status {
    let (router, id, state) = unsafe { (router.as_ref(), string(id), string(state)) };
    let start = || {
        let embedded = required(router, "router")?.embedded.session(object_of(json!({ "id": id, "state": state }))?)?;
        let new = tierwise_session {
            embedded,
            judge: None,
            context: ptr::null_mut(),
            late_judges: None,
            warnings: Vec::new(),
            host: Host::default(),
        };
        Ok(Box::into_raw(Box::new(new)))
    };
    unsafe { deliver(session, message, start) }
}

/// Describes the host. `model` is the one that would run without Tierwise, which is the last resort when others fail.
/// `cwd` is the project's folder. Both may be NULL. With `starts_agents`, a stop may bring an assignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_set_host(
    session: *mut tierwise_session,
    model: *const c_char,
    cwd: *const c_char,
    starts_agents: bool,
) {
    if let Some(session) = unsafe { session.as_mut() } {
        session.host = unsafe { Host { model: string(model), cwd: string(cwd), starts_agents } };
    }
}

/// Has routes call `judge`, on the calling thread, where the judges could change them. NULL turns that off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_set_judge(
    session: *mut tierwise_session,
    judge: tierwise_judge,
    context: *mut c_void,
) {
    if let Some(session) = unsafe { session.as_mut() } {
        session.judge = judge;
        session.context = context;
    }
}

/// Sets the time of the routes, usage and failures that follow, in Unix seconds. 0 goes back to the system's clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_set_time(session: *mut tierwise_session, now: u64) {
    if let Some(session) = unsafe { session.as_mut() } {
        session.embedded.now = (now > 0).then_some(Timestamp(now));
    }
}

/// Decides the model and effort for a prompt. `context_tokens` is the conversation's size, or 0 for what usage last
/// showed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_route(
    session: *mut tierwise_session,
    prompt: *const c_char,
    length: usize,
    context_tokens: u64,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let size = (context_tokens > 0).then_some(context_tokens);
    let fields = |host: &Host| {
        Ok(json!({
            "prompt": unsafe { sized(prompt, length, "prompt") }?, "context_tokens": size,
            "session_model": host.model, "cwd": host.cwd, "host": { "agents": host.starts_agents },
        }))
    };
    unsafe { answer(session, "route", fields, decision, message) }
}

/// Reports that the model wants to end its turn with this reply, which is kept for the next prompt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_stop(
    session: *mut tierwise_session,
    reply: *const c_char,
    length: usize,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields =
        |_: &Host| Ok(json!({ "event": { "type": "stop", "last_reply": unsafe { sized(reply, length, "reply") }? } }));
    unsafe { answer(session, "observe", fields, decision, message) }
}

/// Reports that the conversation was replaced by a summary or, with `cleared`, by nothing, which ends the task.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_compacted(
    session: *mut tierwise_session,
    cleared: bool,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |_: &Host| Ok(json!({ "event": { "type": if cleared { "cleared" } else { "compacted" } } }));
    unsafe { answer(session, "observe", fields, decision, message) }
}

/// Pins the user's choice of model and effort, such as `opus` and `high`. NULL gives that choice back to routing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_pin(
    session: *mut tierwise_session,
    model: *const c_char,
    effort: *const c_char,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let (model, effort) = unsafe { (string(model), string(effort)) };
    let event = json!({ "type": "pin", "model": model, "effort": effort, "reset_model": true, "reset_effort": true });
    let fields = |_: &Host| Ok(json!({ "event": event }));
    unsafe { answer(session, "observe", fields, decision, message) }
}

/// Runs `route`, `observe`, `guard` or `spawn` with any of its fields. `request` is a JSON object that names it in `op`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_call(
    session: *mut tierwise_session,
    request: *const c_char,
    length: usize,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let session = unsafe { session.as_mut() };
    let call = || {
        let mut fields = parse_object(unsafe { bytes(request, length, "request") }?)?;
        required(session, "session")?.call(&take_op(&mut fields)?, fields)
    };
    unsafe { deliver(decision, message, || Ok(Box::into_raw(Box::new(call()?)))) }
}

/// Trouble with files. Routing goes on without them. NULL past the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_warning(session: *const tierwise_session, index: usize) -> *const c_char {
    unsafe { session.as_ref() }.and_then(|session| session.warnings.get(index)).map_or(ptr::null(), |it| it.as_ptr())
}

/// Frees a session. What it has stored stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_free(session: *mut tierwise_session) {
    unsafe { free(session) }
}
