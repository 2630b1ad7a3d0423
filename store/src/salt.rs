//! The user's salt. It has a file of its own, so a session's or a project's file that is passed on gives nothing away.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use tierwise::Result;
use tierwise::internal::Salt;

use crate::Places;
use crate::disk::format::{self, Format};
use crate::disk::{self, LockedFile};

impl Format for Salt {}

pub(crate) fn path(places: &Places) -> PathBuf {
    places.data.join("salt.json")
}

/// The stored salt, which the first call makes. Where it cannot be stored, neither can anything else, and a fresh one
/// serves.
pub(crate) fn load(places: &Places, warnings: &mut Vec<String>) -> Salt {
    // The standard library seeds this from the system's randomness.
    let fresh = || Salt(RandomState::new().hash_one(()));
    let mut stored = || -> Result<Salt> {
        if let Some(salt) = disk::load(&path(places), format::decode, warnings)? {
            return Ok(salt);
        }
        let mut file = LockedFile::open(&path(places))?;
        let salt = file.load(format::decode, warnings)?.unwrap_or_else(fresh);
        file.save(&salt).map(|()| salt)
    };
    stored().unwrap_or_else(|_| fresh())
}
