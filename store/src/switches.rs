//! What `/tierwise` has set for every session: a layer just above the user's file, which is never rewritten.

use serde_json::{Map, Value};
use tierwise::Result;
use tierwise::config::Layers;

use crate::Places;
use crate::disk::{self, Folder};

const FILE: &str = "switches.json";

pub(crate) fn load(places: &Places) -> Result<Map<String, Value>> {
    let path = places.data.join(FILE);
    disk::parse(&path).map(Option::unwrap_or_default).map_err(disk::failed(&path))
}

/// Sets top-level keys for every session. A value that the user's file gives anyway is not kept, so the file rules again.
///
/// # Errors
///
/// `InvalidConfig` for an unknown key or value, and `Storage` if the file cannot be written.
pub fn set(places: &Places, values: Map<String, Value>) -> Result<()> {
    let mut without = Layers::default();
    if let Ok(Some(text)) = disk::read(&places.config_file) {
        // A file with a mistake is left out here, as it is in a session.
        let _ = without.add_toml("", &text);
    }
    let folder = Folder::lock(places.data.clone())?;
    let mut switches: Map<String, Value> = folder.load(FILE, &mut Vec::new())?.unwrap_or_default();
    for (key, value) in values {
        let mut with = without.clone();
        with.add_json("/tierwise", Map::from_iter([(key.clone(), value.clone())]))?;
        if with.config() == without.config() {
            switches.remove(&key);
        } else {
            switches.insert(key, value);
        }
    }
    folder.save(FILE, &switches)
}
