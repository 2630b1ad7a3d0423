//! Claude Code's own plugin commands.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

const MARKETPLACE: &str = "tierwise";
const PLUGIN: &str = "tierwise@tierwise";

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

    /// Installs and enables the plugin, in place of one from another source.
    pub(super) fn install(&self, marketplace: &Path) -> Result<()> {
        if self.marketplace()?.is_some_and(|known| known.path.as_deref() != Some(marketplace)) {
            self.uninstall()?;
        }
        self.run(["plugin", "marketplace", "add"].map(OsStr::new).into_iter().chain([marketplace.as_os_str()]))?;
        self.run(["plugin", "install", PLUGIN]).map(drop)
    }

    /// Removes the marketplace, which takes its plugin along. Returns whether there was one.
    pub(super) fn uninstall(&self) -> Result<bool> {
        let is_known = self.marketplace()?.is_some();
        if is_known {
            self.run(["plugin", "marketplace", "remove", MARKETPLACE])?;
        }
        Ok(is_known)
    }

    fn marketplace(&self) -> Result<Option<Marketplace>> {
        let all: Vec<Marketplace> = self.list(&["plugin", "marketplace", "list", "--json"])?;
        Ok(all.into_iter().find(|marketplace| marketplace.name == MARKETPLACE))
    }

    fn list<T: DeserializeOwned>(&self, args: &[&str]) -> Result<Vec<T>> {
        serde_json::from_str(&self.run(args)?).with_context(|| format!("cannot read `claude {}`", args.join(" ")))
    }

    fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        let mut command = Command::new(&self.program);
        let output = command.args(args).stdin(Stdio::null()).output().with_context(|| {
            format!("cannot start `{}`; install Claude Code, or give its path with --claude", self.program.display())
        })?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        if !output.status.success() {
            let args: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
            let said: Vec<_> = stdout.split_whitespace().chain(stderr.split_whitespace()).collect();
            bail!("`claude {}` failed: {}", args.join(" "), said.join(" "));
        }
        Ok(stdout.into_owned())
    }
}

/// What is wrong with a version of Claude Code, if anything.
pub(super) fn too_old(version: &str) -> Option<String> {
    let numbers = version.split(['.', '-']).map_while(|number| number.parse::<u32>().ok());
    let tested = TESTED.map(|number| number.to_string()).join(".");
    numbers.lt(TESTED).then(|| format!("Claude Code {version} is older than {tested}, and may not run the plugin"))
}
