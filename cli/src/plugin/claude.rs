//! Claude Code's own plugin commands.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

const MARKETPLACE: &str = "tierwise";
pub(super) const PLUGIN: &str = "tierwise@tierwise";

/// The release that the plugin is tested with. Earlier ones may lack calls that it makes.
const TESTED: [u32; 3] = [2, 1, 358];

#[derive(clap::Args)]
pub(super) struct Claude {
    /// Claude Code's program
    #[arg(long = "claude", value_name = "PATH", default_value = "claude")]
    program: PathBuf,
}

/// The plugin, as Claude Code lists it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Installed {
    id: String,
    scope: String,
    pub enabled: bool,
    install_path: Option<PathBuf>,
    read_from_folder: Option<PathBuf>,
}

impl Installed {
    pub(super) fn is_for_project(&self) -> bool {
        self.scope == "project"
    }

    /// The folder that sessions load.
    pub(super) fn folder(&self) -> Option<&Path> {
        self.read_from_folder.as_deref().or(self.install_path.as_deref())
    }
}

#[derive(Deserialize)]
struct Marketplace {
    name: String,
    path: Option<PathBuf>,
}

impl Claude {
    pub(super) fn version(&self) -> Result<String> {
        Ok(self.run(["--version"])?.split_whitespace().next().unwrap_or_default().to_owned())
    }

    pub(super) fn installed(&self) -> Result<Option<Installed>> {
        let mut ours: Vec<Installed> = self.list(&["plugin", "list", "--json"])?;
        ours.retain(|plugin| plugin.id == PLUGIN);
        Ok(ours.into_iter().max_by_key(|plugin| (plugin.enabled, plugin.scope == "user")))
    }

    /// Installs and enables the plugin for one project or for the user, in place of one from another source.
    pub(super) fn install(&self, marketplace: &Path, project: Option<&Path>) -> Result<()> {
        if self.marketplace()?.is_some_and(|known| known.path.as_deref() != Some(marketplace)) {
            self.uninstall()?;
        }
        // The marketplace's path is one person's, so it goes to the user's settings for a project too.
        self.run(["plugin", "marketplace", "add"].map(OsStr::new).into_iter().chain([marketplace.as_os_str()]))?;
        let scope = if project.is_some() { "project" } else { "user" };
        self.run_in(project, ["plugin", "install", PLUGIN, "--scope", scope]).map(drop)
    }

    /// Removes the marketplace, which takes its plugin along. Returns whether there was one.
    pub(super) fn uninstall(&self) -> Result<bool> {
        let is_known = self.marketplace()?.is_some();
        if is_known {
            // In a project, this would also take the plugin out of the settings that a team shares.
            let elsewhere = tempfile::tempdir().context("cannot make a temporary folder")?;
            self.run_in(Some(elsewhere.path()), ["plugin", "marketplace", "remove", MARKETPLACE])?;
        }
        Ok(is_known)
    }

    /// Takes the plugin out of a project's settings.
    pub(super) fn uninstall_from(&self, project: &Path) -> Result<()> {
        // Claude Code refuses to uninstall an entry that came with a clone, until it has installed it there.
        for action in ["install", "uninstall"] {
            self.run_in(Some(project), ["plugin", action, PLUGIN, "--scope", "project"])?;
        }
        Ok(())
    }

    fn marketplace(&self) -> Result<Option<Marketplace>> {
        let all: Vec<Marketplace> = self.list(&["plugin", "marketplace", "list", "--json"])?;
        Ok(all.into_iter().find(|marketplace| marketplace.name == MARKETPLACE))
    }

    fn list<T: DeserializeOwned>(&self, args: &[&str]) -> Result<Vec<T>> {
        serde_json::from_str(&self.run(args)?).with_context(|| format!("cannot read `claude {}`", args.join(" ")))
    }

    fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        self.run_in(None, args)
    }

    fn run_in(&self, folder: Option<&Path>, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        let args: Vec<_> = args.into_iter().map(|arg| arg.as_ref().to_owned()).collect();
        let output = match start(&self.program, folder, &args) {
            // On Windows npm installs `claude.cmd`, and Rust looks only for `claude.exe`.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                start(&self.program.with_added_extension("cmd"), folder, &args)
            }
            output => output,
        };
        let output = output.with_context(|| {
            format!("cannot start `{}`; install Claude Code, or give its path with --claude", self.program.display())
        })?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        if !output.status.success() {
            let said: Vec<_> = stdout.split_whitespace().chain(stderr.split_whitespace()).collect();
            bail!("`claude {}` failed: {}", args.join(OsStr::new(" ")).display(), said.join(" "));
        }
        Ok(stdout.into_owned())
    }
}

fn start(program: &Path, folder: Option<&Path>, args: &[OsString]) -> io::Result<Output> {
    // A relative path starts where the user typed it, not in `folder`.
    let is_bare_name = program.components().count() == 1;
    let mut command = Command::new(if is_bare_name { program.to_owned() } else { path::absolute(program)? });
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    command.args(args).stdin(Stdio::null()).output()
}

/// What is wrong with a version of Claude Code that is older than the tested one.
pub(super) fn too_old(version: &str) -> Option<String> {
    let is_older = numbers(version).lt(TESTED);
    is_older.then(|| format!("Claude Code {version} is older than {}, and may not run the plugin", tested()))
}

/// The version, with a caution if it is newer than the tested one.
pub(super) fn describe(version: &str) -> String {
    if numbers(version).take(TESTED.len()).gt(TESTED) {
        format!("{version}, newer than the {} that the plugin is tested with", tested())
    } else {
        version.to_owned()
    }
}

fn numbers(version: &str) -> impl Iterator<Item = u32> {
    version.split(['.', '-']).map_while(|number| number.parse().ok())
}

fn tested() -> String {
    TESTED.map(|number| number.to_string()).join(".")
}
