//! The conventions of the header, each kept in one place.

use std::ffi::{CStr, CString, c_char};

use serde_json::{Map, Value};
use tierwise::internal::{MAX_REQUEST_BYTES, parse_object, too_large};
use tierwise::{Error, ErrorCode, Result};
use tierwise_store::boundary::catch_panic;

use crate::status::tierwise_status;

/// Runs the work without letting a panic out, and writes either its result or its error's message.
///
/// # Safety
///
/// Each pointer is null or may be written to.
pub(crate) unsafe fn deliver<T>(
    output: *mut *mut T,
    message: *mut *mut c_char,
    work: impl FnOnce() -> Result<*mut T>,
) -> tierwise_status {
    match if output.is_null() { Err(null("the output")) } else { catch_panic(work) } {
        Ok(result) => {
            unsafe { output.write(result) };
            tierwise_status::TIERWISE_OK
        }
        Err(error) => {
            if !message.is_null() {
                unsafe { message.write(c_string(error.message()).into_raw()) };
            }
            error.code().into()
        }
    }
}

/// # Safety
///
/// The pointer is null, or a NUL-terminated string that outlives the result.
pub(crate) unsafe fn text<'a>(string: *const c_char) -> Option<&'a [u8]> {
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_bytes())
}

/// Bytes that are not UTF-8 count as U+FFFD.
///
/// # Safety
///
/// As for [`text`].
pub(crate) unsafe fn string(string: *const c_char) -> Option<String> {
    unsafe { text(string) }.map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}

/// # Safety
///
/// The pointer is null, or has `length` bytes that outlive the result.
pub(crate) unsafe fn bytes<'a>(start: *const c_char, length: usize, name: &str) -> Result<&'a [u8]> {
    match length {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null(name)),
        _ if length > MAX_REQUEST_BYTES => Err(too_large()),
        _ => Ok(unsafe { std::slice::from_raw_parts(start.cast(), length) }),
    }
}

/// # Safety
///
/// As for [`text`].
pub(crate) unsafe fn object(json: *const c_char) -> Result<Map<String, Value>> {
    unsafe { text(json) }.map_or_else(|| Ok(Map::new()), parse_object)
}

/// # Safety
///
/// The pointer is null, or came from `Box::into_raw` and is not used again.
pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        drop(unsafe { Box::from_raw(handle) });
    }
}

pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| null(name))
}

fn null(name: &str) -> Error {
    Error::new(ErrorCode::InvalidRequest, format!("{name} is NULL"))
}

/// JSON, messages and reasons spell NUL as an escape, so none is lost here.
pub(crate) fn c_string(text: impl AsRef<str>) -> CString {
    CString::new(text.as_ref().replace('\0', "")).unwrap_or_default()
}
