//! The C interface. `include/tierwise.h` is generated from this crate, and states its conventions.

#![allow(unsafe_code, reason = "C hands over raw pointers")]
#![allow(non_camel_case_types, reason = "the types have their C names")]
#![expect(clippy::missing_safety_doc, reason = "the contract is stated once, at the top of the header")]

mod boundary;
#[expect(missing_docs, reason = "the numbered values are named for the words of the wire")]
pub mod decision;
pub mod session;
mod status;

use std::ffi::{CString, c_char};
use std::ptr;

use serde_json::{Map, Value};
use tierwise::Result;
use tierwise::internal::{MAX_REQUEST_BYTES, encode, too_large};
use tierwise_store::embed::{self, Embedded};

use crate::boundary::{c_string, deliver, free, object, required, text};
use crate::decision::tierwise_decision;
use crate::status::tierwise_status;

/// A configuration and its agents. It is immutable, so any number of threads may use one at once.
#[derive(Debug)]
pub struct tierwise_router {
    embedded: Embedded,
    warnings: Vec<CString>,
}

impl tierwise_router {
    fn into_raw(embedded: Embedded) -> *mut Self {
        let warnings = embedded.warnings().iter().map(c_string).collect();
        Box::into_raw(Box::new(Self { embedded, warnings }))
    }
}

/// The version of the library. Do not free it.
#[unsafe(no_mangle)]
pub const extern "C" fn tierwise_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Builds a router, and reads no file. `options` is NULL or a JSON object with any of `preset`, `config` (an object in
/// the shape of the TOML file, or TOML text) and `agents`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_router_new(
    options: *const c_char,
    router: *mut *mut tierwise_router,
    message: *mut *mut c_char,
) -> tierwise_status {
    unsafe { deliver(router, message, || Embedded::new(object(options)?).map(tierwise_router::into_raw)) }
}

/// Builds the router that the program would use, from the user's and the project's files, variables and agents.
/// `options` may also have `cwd` and `config_file`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_router_load(
    options: *const c_char,
    router: *mut *mut tierwise_router,
    message: *mut *mut c_char,
) -> tierwise_status {
    unsafe { deliver(router, message, || Embedded::load(object(options)?).map(tierwise_router::into_raw)) }
}

/// Something that `tierwise_router_load` left out of the configuration, and why. NULL past the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_router_warning(router: *const tierwise_router, index: usize) -> *const c_char {
    unsafe { router.as_ref() }.and_then(|router| router.warnings.get(index)).map_or(ptr::null(), |text| text.as_ptr())
}

/// Decides the model and effort for a prompt. `state` is NULL, or that of the session's previous call. Bytes that are
/// not UTF-8 count as U+FFFD. It knows no time, last reply or size; a `tierwise_session` keeps those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_router_route(
    router: *const tierwise_router,
    prompt: *const c_char,
    state: *const c_char,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let (router, prompt, state) = unsafe { (router.as_ref(), text(prompt), text(state)) };
    let route = || route(&required(router, "router")?.embedded, required(prompt, "prompt")?, state);
    unsafe { deliver(decision, message, || route().map(|decision| Box::into_raw(Box::new(decision)))) }
}

fn route(router: &Embedded, prompt: &[u8], state: Option<&[u8]>) -> Result<tierwise_decision> {
    if prompt.len() + state.map_or(0, <[u8]>::len) > MAX_REQUEST_BYTES {
        return Err(too_large());
    }
    let fields = [("op", Some(&b"route"[..])), ("prompt", Some(prompt)), ("state", state)];
    let request = fields.map(|(name, text)| (name.to_owned(), Value::from(text.map(String::from_utf8_lossy))));
    router.call(Map::from_iter(request)).map(tierwise_decision::new)
}

/// Runs any operation. `request` is a JSON object that names it in `op`, and `answer` gets a JSON object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_router_call(
    router: *const tierwise_router,
    request: *const c_char,
    answer: *mut *mut c_char,
    message: *mut *mut c_char,
) -> tierwise_status {
    let (router, request) = unsafe { (router.as_ref(), text(request)) };
    let call = || required(router, "router")?.embedded.call_json(required(request, "request")?);
    unsafe { deliver(answer, message, || Ok(c_string(encode(&Ok(call()?))).into_raw())) }
}

/// Frees a router. No other call may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_router_free(router: *mut tierwise_router) {
    unsafe { free(router) }
}

/// Answers a command hook's payload with the JSON to print. It loads the configuration and keeps the session's state
/// on disk. `options` is NULL or a JSON object with any of `features`, `config_file`, `config` and `preset`. Only a bad
/// argument fails: other trouble gives an `output` that leaves a prompt untouched and denies a guarded call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_hook(
    payload: *const c_char,
    options: *const c_char,
    output: *mut *mut c_char,
    message: *mut *mut c_char,
) -> tierwise_status {
    let hook = || unsafe { embed::hook(required(text(payload), "payload")?, object(options)?) };
    unsafe { deliver(output, message, || Ok(c_string(hook()?).into_raw())) }
}

/// Frees an answer, an output or a message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_string_free(string: *mut c_char) {
    if !string.is_null() {
        drop(unsafe { CString::from_raw(string) });
    }
}
