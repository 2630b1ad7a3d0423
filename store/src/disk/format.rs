//! The version that every stored file carries.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// What a file holds.
pub(crate) trait Format: Serialize + DeserializeOwned {
    /// Fields may be added with a default. Any other change needs a new number, and the type must read the older ones.
    const VERSION: u32 = 1;
}

/// Reads a file's text. Damage is `InvalidData`. A later release's file is `Unsupported`, and must be left alone.
pub(crate) type Decode<T> = fn(&str) -> io::Result<T>;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u32,
    data: T,
}

pub(super) fn encode<T: Format>(data: &T) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Versioned { v: T::VERSION, data })?)
}

/// The [`Decode`] for data that has no version of its own inside.
pub(crate) fn decode<T: Format>(text: &str) -> io::Result<T> {
    let damaged = |error| io::Error::new(io::ErrorKind::InvalidData, format!("the file is damaged ({error})"));
    let Versioned::<&RawValue> { v, data } = serde_json::from_str(text).map_err(damaged)?;
    if !(1..=T::VERSION).contains(&v) {
        let problem = format!("the file has format {v}, and this release reads up to {}", T::VERSION);
        return Err(io::Error::new(io::ErrorKind::Unsupported, problem));
    }
    serde_json::from_str(data.get()).map_err(damaged)
}
