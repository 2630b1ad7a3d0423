//! Where files are.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde_json::Value;
use tierwise::{Error, ErrorCode, Result};

/// The name of a project's configuration file.
pub(crate) const PROJECT_FILE: &str = ".tierwise.toml";

const MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// The folders that Tierwise reads and writes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Places {
    /// The user's configuration file.
    pub config_file: PathBuf,
    /// Sessions, learned floors and the log.
    pub data: PathBuf,
    /// Claude Code's own folder.
    pub claude: PathBuf,
    /// The nearest folder, from the working one upwards, that has `.tierwise.toml` or `.git`; else the working one.
    pub project: PathBuf,
    /// The working folder.
    pub cwd: PathBuf,
    /// The folder of the settings and agents that an organisation manages.
    pub managed: PathBuf,
    /// Where Claude Code keeps its plugins, if that is not in its own folder.
    pub(crate) plugin_cache: Option<PathBuf>,
    pub(crate) flags: HostFlags,
}

/// Where else a running Claude Code has agents from, which only its command line tells.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HostFlags {
    /// Each `--add-dir`.
    pub add_dirs: Vec<PathBuf>,
    /// Each `--plugin-dir`.
    pub plugin_dirs: Vec<PathBuf>,
    /// What `--agents` gave: an object, or its JSON text.
    pub agents: Option<Value>,
}

impl Places {
    /// The usual places of this user, moved by `TIERWISE_HOME` and by Claude Code's own variables.
    ///
    /// `cwd` defaults to the process's.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::Storage`] if there is no home folder or no working folder.
    pub fn find(cwd: Option<&Path>) -> Result<Self> {
        let lost = |error: &dyn std::error::Error| Error::new(ErrorCode::Storage, error.to_string());
        let base = etcetera::choose_base_strategy().map_err(|error| lost(&error))?;
        let cwd = cwd.map_or_else(env::current_dir, std::path::absolute).map_err(|error| lost(&error))?;
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let expanded = |name| variable(name).map(|path| expand_home(path, base.home_dir()));
        let own = expanded("TIERWISE_HOME");
        Ok(Self {
            config_file: own.clone().unwrap_or_else(|| base.config_dir().join("tierwise")).join("config.toml"),
            data: own.map_or_else(|| base.data_dir().join("tierwise"), |own| own.join("data")),
            claude: variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| base.home_dir().join(".claude")),
            project: project_root(&cwd).to_owned(),
            cwd,
            managed: variable("CLAUDE_CODE_MANAGED_SETTINGS_PATH").unwrap_or_else(|| MANAGED_FOLDER.into()),
            plugin_cache: expanded("CLAUDE_CODE_PLUGIN_CACHE_DIR"),
            flags: HostFlags::default(),
        })
    }

    /// Places inside one folder, whatever the environment says: for tests and sandboxes.
    pub fn under(home: &Path, cwd: &Path) -> Self {
        Self {
            config_file: home.join("config.toml"),
            data: home.join("data"),
            claude: home.join(".claude"),
            project: project_root(cwd).to_owned(),
            cwd: cwd.to_owned(),
            managed: home.join("managed"),
            plugin_cache: None,
            flags: HostFlags::default(),
        }
    }

    /// Adds the places that only a running Claude Code knows of. Relative ones start at the working folder.
    #[doc(hidden)]
    #[must_use]
    pub fn with_host_flags(self, flags: HostFlags) -> Self {
        Self { flags, ..self }
    }
}

/// No shell sees a variable that is set in Claude Code's settings, so its `~` arrives as typed.
fn expand_home(path: PathBuf, home: &Path) -> PathBuf {
    match path.strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => path,
    }
}

fn project_root(cwd: &Path) -> &Path {
    let is_root = |folder: &&Path| [".git", PROJECT_FILE].iter().any(|marker| folder.join(marker).exists());
    cwd.ancestors().find(is_root).unwrap_or(cwd)
}
