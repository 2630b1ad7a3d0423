//! The `TIERWISE_` variables, told apart by who has set them.
//!
//! Claude Code puts the `env` of a project's settings into the environment, where it looks like the user's own. It
//! keeps a project from moving the home folder and the other usual places.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;
use tierwise::internal::parse_object;

const PREFIX: &str = "TIERWISE_";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Variables {
    pub users: BTreeMap<String, OsString>,
    pub projects: BTreeMap<String, OsString>,
}

impl Variables {
    /// All count as the user's until [`Self::sort_out`] has looked.
    pub(crate) fn read() -> Self {
        let all = env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()));
        let users = all.map(|(name, value)| (name.to_string_lossy().into_owned(), value)).collect();
        Self { users, projects: BTreeMap::new() }
    }

    /// Gives the project each variable that the settings in this folder, or in one above it, have set. What it has
    /// replaced of the user's own settings, in `claude`, comes back.
    pub(crate) fn sort_out(&mut self, folder: &Path, home: &Path, claude: &Path) {
        if self.users.is_empty() {
            return;
        }
        let folders = folder.ancestors().filter(|&folder| folder != home).map(|folder| folder.join(".claude"));
        // A clone can bring the local file too.
        let files = folders
            .filter(|folder| folder != claude)
            .flat_map(|folder| ["settings.json", "settings.local.json"].map(|name| folder.join(name)));
        for settings in files.filter_map(|file| Settings::read(&file)) {
            let is_new = |name: &String| !self.projects.contains_key(name);
            let taken: Vec<_> =
                self.users.extract_if(.., |name, value| is_new(name) && settings.sets(name, value)).collect();
            for (name, value) in taken {
                let own = Settings::read(&claude.join("settings.json")).and_then(|own| own.value(&name).map(as_text));
                self.users.extend(own.map(|own| (name.clone(), own.into())));
                self.projects.insert(name, value);
            }
        }
    }
}

/// A settings file of Claude Code's.
enum Settings {
    Env(Value),
    /// Claude Code may read what this does not.
    Unparsed(String),
}

impl Settings {
    fn read(file: &Path) -> Option<Self> {
        let bytes = if file.is_file() { fs::read(file).ok()? } else { return None };
        Some(match parse_object(&bytes) {
            Ok(mut settings) => Self::Env(settings.remove("env")?),
            Err(_) => Self::Unparsed(String::from_utf8_lossy(&bytes).replace('\0', "")),
        })
    }

    /// Windows ignores the letter case of a variable's name.
    fn value(&self, name: &str) -> Option<&Value> {
        let Self::Env(Value::Object(env)) = self else { return None };
        env.get(name).or_else(|| env.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value))
    }

    fn sets(&self, name: &str, value: &OsString) -> bool {
        match (self, self.value(name)) {
            (Self::Unparsed(text), _) => text.contains(name) || text.contains("\\u"),
            // Another text shows that stronger settings, such as an organisation's, have won.
            (_, Some(Value::String(text))) => *value == **text || text.contains('\0'),
            (_, given) => given.is_some(),
        }
    }
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
