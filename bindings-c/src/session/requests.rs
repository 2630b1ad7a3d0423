//! A session's calls for what came of a request to a model.

use std::ffi::c_char;

use serde_json::json;
use tierwise::internal::parse_object;

use super::{Host, answer, needed, tierwise_session};
use crate::boundary::bytes;
use crate::decision::tierwise_decision;
use crate::status::tierwise_status;

/// Reports the tokens of one request of the main conversation. `input` is what was neither read from the cache nor
/// written to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_usage(
    session: *mut tierwise_session,
    model: *const c_char,
    input: u64,
    cache_read: u64,
    cache_write: u64,
    output: u64,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |_: &Host| {
        let model = unsafe { needed(model, "model") }?;
        Ok(json!({ "event": {
            "type": "usage", "model": model,
            "input": input, "cache_read": cache_read, "cache_write": cache_write, "output": output,
        } }))
    };
    unsafe { answer(session, "observe", fields, decision, message) }
}

/// Takes the body of a response from the Messages API or Chat Completions, as it came. It reports the usage and, if
/// the response ends the turn, the stop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_record(
    session: *mut tierwise_session,
    response: *const c_char,
    length: usize,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |_: &Host| Ok(json!({ "response": parse_object(unsafe { bytes(response, length, "response") }?)? }));
    unsafe { answer(session, "record", fields, decision, message) }
}

/// Reports the tokens of any other request. `purpose` is `subagent`, `assignment`, `judge`, `summary` or `question`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_side_usage(
    session: *mut tierwise_session,
    purpose: *const c_char,
    model: *const c_char,
    input: u64,
    cache_read: u64,
    cache_write: u64,
    output: u64,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |_: &Host| {
        let (purpose, model) = unsafe { (needed(purpose, "purpose")?, needed(model, "model")?) };
        Ok(json!({ "event": { "type": "side_usage", "purpose": purpose, "usage": {
            "model": model, "input": input, "cache_read": cache_read, "cache_write": cache_write, "output": output,
        } } }))
    };
    unsafe { answer(session, "observe", fields, decision, message) }
}

/// Reports a request that got no response, with its HTTP status or 0. The answer names the model to send it to again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_failed(
    session: *mut tierwise_session,
    model: *const c_char,
    status: u16,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |_: &Host| {
        let (model, status) = (unsafe { needed(model, "model") }?, (status > 0).then_some(status));
        Ok(json!({ "event": { "type": "failed", "model": model, "status": status } }))
    };
    unsafe { answer(session, "observe", fields, decision, message) }
}
