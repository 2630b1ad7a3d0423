//! Where files are.

use std::path::{Path, PathBuf};
use std::{env, fs};

use etcetera::BaseStrategy;
use serde_json::Value;
use tierwise::{Error, ErrorCode, Result};

use crate::disk;
use crate::variables::Variables;

/// The name of a project's configuration file.
pub(crate) const PROJECT_FILE: &str = ".tierwise.toml";

/// Claude Code gives this to its hooks.
const SESSION_FOLDER: &str = "CLAUDE_PROJECT_DIR";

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
    /// The folder in which a hook's session began, and which the shell may have left.
    pub(crate) session_folder: Option<PathBuf>,
    pub(crate) variables: Variables,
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
        Self::with_variables(Variables::read(), cwd)
    }

    /// The places for another working folder. A variable that was found to be a project's stays so, even if its
    /// settings have changed since.
    ///
    /// # Errors
    ///
    /// Those of [`Self::find`].
    #[doc(hidden)]
    pub fn at(&self, cwd: Option<&Path>) -> Result<Self> {
        Self::with_variables(self.variables.clone(), cwd)
    }

    fn with_variables(mut variables: Variables, cwd: Option<&Path>) -> Result<Self> {
        let lost = |error: &dyn std::error::Error| Error::new(ErrorCode::Storage, error.to_string());
        let base = etcetera::choose_base_strategy().map_err(|error| lost(&error))?;
        let cwd = cwd.map_or_else(env::current_dir, std::path::absolute).map_err(|error| lost(&error))?;
        let expanded = |path| expand_home(path, base.home_dir());
        let claude = variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| base.home_dir().join(".claude"));
        let others = [env::current_dir().ok(), variable(SESSION_FOLDER)].into_iter().flatten();
        for folder in others.filter(|other| !cwd.starts_with(other)).chain([cwd.clone()]) {
            variables.sort_out(&folder, base.home_dir(), &claude);
        }
        let own = variables.users.get("TIERWISE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from).map(expanded);
        Ok(Self {
            config_file: own.clone().unwrap_or_else(|| base.config_dir().join("tierwise")).join("config.toml"),
            data: own.map_or_else(|| base.data_dir().join("tierwise"), |own| own.join("data")),
            claude,
            project: project_root(&cwd).to_owned(),
            cwd,
            managed: variable("CLAUDE_CODE_MANAGED_SETTINGS_PATH").unwrap_or_else(|| MANAGED_FOLDER.into()),
            plugin_cache: variable("CLAUDE_CODE_PLUGIN_CACHE_DIR").map(expanded),
            flags: HostFlags::default(),
            session_folder: None,
            variables,
        })
    }

    /// Places inside one folder, whatever the environment says: for tests and sandboxes.
    pub fn under(home: &Path, cwd: &Path) -> Self {
        let (claude, mut variables) = (home.join(".claude"), Variables::read());
        variables.sort_out(cwd, home, &claude);
        Self {
            config_file: home.join("config.toml"),
            data: home.join("data"),
            claude,
            project: project_root(cwd).to_owned(),
            cwd: cwd.to_owned(),
            managed: home.join("managed"),
            plugin_cache: None,
            flags: HostFlags::default(),
            session_folder: None,
            variables,
        }
    }

    /// Adds the places that only a running Claude Code knows of. Relative ones start at the working folder.
    #[doc(hidden)]
    #[must_use]
    pub fn with_host_flags(self, flags: HostFlags) -> Self {
        Self { flags, ..self }
    }

    pub(crate) fn in_hook(self) -> Self {
        Self { session_folder: variable(SESSION_FOLDER), ..self }
    }

    /// The user's own settings for this project, which lie beside their configuration file.
    #[doc(hidden)]
    pub fn config_file_here(&self) -> PathBuf {
        let top = real_path(enclosing_projects(&self.cwd).last().unwrap_or(&self.project));
        self.configs_for_projects().join(disk::file_name(&top.to_string_lossy())).with_extension("toml")
    }

    /// What is locked while a configuration file changes.
    #[doc(hidden)]
    pub fn config_lock(&self) -> PathBuf {
        self.data.join("config")
    }

    /// Holds a copy of the plugin for each program that the Agent SDK has used.
    #[doc(hidden)]
    pub fn plugin_copies(&self) -> PathBuf {
        self.data.join("plugins")
    }

    pub(crate) fn configs_for_projects(&self) -> PathBuf {
        self.config_file.with_file_name("config-by-project")
    }

    /// The project files that apply here, the outermost first.
    pub(crate) fn project_files(&self) -> Vec<PathBuf> {
        let starts = self.session_folder.iter().filter(|&folder| *folder != self.cwd).chain([&self.cwd]);
        let folders = starts.flat_map(|start| enclosing_projects(start).into_iter().rev());
        let mut files: Vec<PathBuf> = Vec::new();
        for file in folders.map(|folder| folder.join(PROJECT_FILE)).filter(|file| file.exists()) {
            // A worktree has a copy of its checkout's file, whose rules must not count twice.
            let text = |file| disk::read(file).ok().flatten();
            if !files.iter().any(|earlier| text(earlier).is_some_and(|known| Some(known) == text(&file))) {
                files.push(file);
            }
        }
        files
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// No shell sees a variable that is set in Claude Code's settings, so its `~` arrives as typed.
pub(crate) fn expand_home(path: PathBuf, home: &Path) -> PathBuf {
    match path.strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => path,
    }
}

fn project_root(cwd: &Path) -> &Path {
    cwd.ancestors().find(|folder| is_project(folder)).unwrap_or(cwd)
}

fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn is_project(folder: &Path) -> bool {
    [".git", PROJECT_FILE].iter().any(|marker| folder.join(marker).exists())
}

/// The projects that a folder lies in, from the nearest to the top of the repository. A submodule and a worktree belong
/// to the checkout that has their history.
fn enclosing_projects(cwd: &Path) -> Vec<PathBuf> {
    let mut projects = Vec::new();
    for folder in cwd.ancestors().filter(|folder| is_project(folder)) {
        projects.push(folder.to_owned());
        let git = folder.join(".git");
        let link = disk::read(&git).ok().flatten();
        let history = link.and_then(|text| Some(folder.join(text.strip_prefix("gitdir:")?.trim())));
        let owner = history.as_ref().and_then(|path| path.ancestors().find(|part| part.ends_with(".git"))?.parent());
        // An owner further up is still to come.
        if let Some(owner) = owner.map(real_path).filter(|owner| !real_path(folder).starts_with(owner)) {
            projects.push(owner);
            break;
        } else if git.is_dir() {
            break;
        }
    }
    projects
}
