//! The wire's error codes, as numbers.

use std::ffi::{c_char, c_int};

use tierwise::ErrorCode;

/// The outcome of a call. A number never changes its meaning, and later releases may add more.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum tierwise_status {
    /// The call succeeded.
    TIERWISE_OK = 0,
    /// The text is not JSON, or nests too deeply.
    TIERWISE_INVALID_JSON = 1,
    /// A field is missing, unknown or of the wrong type, or a required argument is NULL.
    TIERWISE_INVALID_REQUEST = 2,
    /// No operation has this name.
    TIERWISE_UNKNOWN_OP = 3,
    /// The state is damaged, or comes from a later release.
    TIERWISE_INVALID_STATE = 4,
    /// The configuration has a mistake.
    TIERWISE_INVALID_CONFIG = 5,
    /// The input is past its size limit.
    TIERWISE_TOO_LARGE = 6,
    /// A file could not be read or written.
    TIERWISE_STORAGE = 7,
    /// A fault in Tierwise itself.
    TIERWISE_INTERNAL = 8,
}

impl From<ErrorCode> for tierwise_status {
    fn from(code: ErrorCode) -> Self {
        match code {
            ErrorCode::InvalidJson => Self::TIERWISE_INVALID_JSON,
            ErrorCode::InvalidRequest => Self::TIERWISE_INVALID_REQUEST,
            ErrorCode::UnknownOp => Self::TIERWISE_UNKNOWN_OP,
            ErrorCode::InvalidState => Self::TIERWISE_INVALID_STATE,
            ErrorCode::InvalidConfig => Self::TIERWISE_INVALID_CONFIG,
            ErrorCode::TooLarge => Self::TIERWISE_TOO_LARGE,
            ErrorCode::Storage => Self::TIERWISE_STORAGE,
            _ => Self::TIERWISE_INTERNAL,
        }
    }
}

/// A status as the other languages spell it in `code`, such as `invalid_json`, or `ok`. Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn tierwise_status_name(status: c_int) -> *const c_char {
    let names = [
        c"ok",
        c"invalid_json",
        c"invalid_request",
        c"unknown_op",
        c"invalid_state",
        c"invalid_config",
        c"too_large",
        c"storage",
        c"internal",
    ];
    usize::try_from(status).ok().and_then(|index| names.get(index)).unwrap_or(&c"unknown").as_ptr()
}
