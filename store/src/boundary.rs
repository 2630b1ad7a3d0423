//! The edges of a process, as the program and the bindings meet them.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};

use tierwise::internal::MAX_REQUEST_BYTES;
use tierwise::{Error, ErrorCode, Result};

/// Runs work that a panic must not escape from.
///
/// # Errors
///
/// The work's own, or [`ErrorCode::Internal`] if it panicked.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::new(ErrorCode::Internal, "Tierwise met a fault of its own; please report it")))
}

/// Standard input, up to one byte past the limit of a request, so that too much can be told from enough.
///
/// # Errors
///
/// Those of reading.
pub fn read_input() -> io::Result<Vec<u8>> {
    let mut input = Vec::new();
    io::stdin().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut input)?;
    Ok(input)
}
