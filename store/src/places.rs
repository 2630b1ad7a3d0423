//! Where files are.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use tierwise::{Error, ErrorCode, Result};

/// The name of a project's configuration file.
pub(crate) const PROJECT_FILE: &str = ".tierwise.toml";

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
}

impl Places {
    /// The usual places of this user, moved by `TIERWISE_HOME` and `CLAUDE_CONFIG_DIR`. `cwd` defaults to the process's.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::Storage`] if there is no home folder or no working folder.
    pub fn find(cwd: Option<&Path>) -> Result<Self> {
        let lost = |error: &dyn std::error::Error| Error::new(ErrorCode::Storage, error.to_string());
        let base = etcetera::choose_base_strategy().map_err(|error| lost(&error))?;
        let cwd = cwd.map_or_else(env::current_dir, std::path::absolute).map_err(|error| lost(&error))?;
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let own = variable("TIERWISE_HOME");
        Ok(Self {
            config_file: own.clone().unwrap_or_else(|| base.config_dir().join("tierwise")).join("config.toml"),
            data: own.map_or_else(|| base.data_dir().join("tierwise"), |own| own.join("data")),
            claude: variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| base.home_dir().join(".claude")),
            project: project_root(&cwd).to_owned(),
            cwd,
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
        }
    }
}

fn project_root(cwd: &Path) -> &Path {
    let is_root = |folder: &&Path| [".git", PROJECT_FILE].iter().any(|marker| folder.join(marker).exists());
    cwd.ancestors().find(is_root).unwrap_or(cwd)
}
