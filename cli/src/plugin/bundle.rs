//! The plugin's files, which the program carries, and the local marketplace that it writes them to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tierwise_store::Places;

macro_rules! carry {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../../", $path)))),*] };
}

/// Each file's path in the repository and in the marketplace, and its text.
const FILES: &[(&str, &str)] = carry![
    ".claude-plugin/marketplace.json",
    "plugin/.claude-plugin/plugin.json",
    "plugin/agents/builder.md",
    "plugin/agents/explorer.md",
    "plugin/agents/planner.md",
    "plugin/agents/reviewer.md",
    "plugin/agents/verifier.md",
    "plugin/hooks/agents.js",
    "plugin/hooks/bar.js",
    "plugin/hooks/command.js",
    "plugin/hooks/hooks.json",
    "plugin/hooks/pins.js",
    "plugin/hooks/program.js",
    "plugin/hooks/prompts.js",
    "plugin/hooks/register.js",
    "plugin/hooks/session.js",
    "plugin/hooks/text.js",
    "plugin/hooks/tools.js",
];

/// The file, in the plugin's folder, that tells the mod where the program is.
const PROGRAM_FILE: &str = "program.txt";

/// Claude Code loads the plugin from here in place. Each of its configuration folders has a marketplace of its own.
pub(super) fn marketplace(places: &Places) -> PathBuf {
    places.claude.join("tierwise-marketplace")
}

/// Writes the files over those of any earlier release.
pub(super) fn write(marketplace: &Path, program: &Path) -> Result<()> {
    let program = program.to_str().context("the path of this program is not UTF-8; move the program")?;
    let plugin = marketplace.join("plugin");
    super::install::remove(&plugin)?;
    let files = FILES.iter().map(|&(path, text)| (marketplace.join(path), text));
    for (path, text) in files.chain([(plugin.join(PROGRAM_FILE), program)]) {
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Whether a plugin folder has the files of this release.
pub(super) fn is_current(plugin: &Path) -> bool {
    let mut files = FILES.iter().filter_map(|(path, text)| Some((path.strip_prefix("plugin/")?, text)));
    files.all(|(path, text)| fs::read_to_string(plugin.join(path)).is_ok_and(|found| found.lines().eq(text.lines())))
}

/// The program that installed a plugin folder.
pub(super) fn recorded_program(plugin: &Path) -> Option<PathBuf> {
    fs::read_to_string(plugin.join(PROGRAM_FILE)).ok().map(PathBuf::from)
}
