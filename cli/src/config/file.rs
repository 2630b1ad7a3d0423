//! Saves a change to a configuration file: all of it once it is known to be valid, or nothing.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tierwise::internal::{Layers, PROJECT};
use tierwise_store::{Lock, Places, private};

/// What a message calls the text that would be saved.
const ORIGIN: &str = "with this change";

/// Whose file changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    User,
    /// The user's, for this project alone.
    UserHere,
    Project,
}

pub(crate) struct Saved {
    pub path: PathBuf,
    pub is_changed: bool,
}

/// Replaces a file's text by what `edit` makes of it. A missing file counts as empty.
pub(crate) fn change(places: &Places, scope: Scope, edit: impl FnOnce(&str) -> Result<String>) -> Result<Saved> {
    let path = match scope {
        Scope::User => places.config_file.clone(),
        Scope::UserHere => places.config_file_here(),
        Scope::Project => places.project.join(".tierwise.toml"),
    };
    let attempt = || {
        // The project's file comes with a clone, so a link could lead to any file of the user's.
        ensure!(scope != Scope::Project || !path.is_symlink(), "it is a link");
        // Of two changes at once, one would be lost.
        let _lock =
            Lock::wait_for(&places.config_lock()).with_context(|| format!("cannot lock {}", places.data.display()))?;
        let before = read(&path)?;
        let after = edit(&before)?;
        match scope {
            Scope::User => Layers::default().add_toml(ORIGIN, &after)?,
            Scope::UserHere => users_layers(places)?.add_toml(ORIGIN, &after)?,
            Scope::Project => check_project(places, &before, &after)?,
        }
        if after != before {
            replace(&path, &after, scope)?;
        }
        Ok(after != before)
    };
    let is_changed = attempt().with_context(|| format!("{} is unchanged", path.display()))?;
    Ok(Saved { path, is_changed })
}

fn read(path: &Path) -> Result<String> {
    if !path.try_exists()? {
        return Ok(String::new());
    }
    ensure!(path.is_file(), "it is not a regular file");
    Ok(fs::read_to_string(path)?)
}

/// The user's file, which the others may refer to. A mistake in it does not stand in their way.
fn users_layers(places: &Places) -> Result<Layers> {
    let mut layers = Layers::lenient();
    layers.add_toml("", &read(&places.config_file)?)?;
    Ok(layers.into_strict())
}

/// Refuses a change that a project may not make. A line that was ignored before the change does not stand in its way.
fn check_project(places: &Places, before: &str, after: &str) -> Result<()> {
    let own = users_layers(places)?;
    let already = ignored(own.clone(), before).unwrap_or_default();
    match ignored(own, after)?.iter().find(|line| !already.contains(line)) {
        Some((why, _)) => bail!("{why}; leave out --project to set it for yourself"),
        None => Ok(()),
    }
}

/// Each line of a project's file that is left out, after the reason.
fn ignored(mut layers: Layers, text: &str) -> Result<Vec<(String, Option<&str>)>> {
    layers.add_toml_by(PROJECT, ORIGIN, text)?;
    let explain = |warning: &String| {
        let (place, why) = warning.split_once(": ").unwrap_or(("", warning));
        let number = place.rsplit(' ').next().and_then(|number| number.parse::<usize>().ok());
        (why.to_owned(), number.and_then(|number| text.lines().nth(number.saturating_sub(1))))
    };
    Ok(layers.warnings().iter().map(explain).collect())
}

/// Writes beside the file and renames, so that a full disk or a kill leaves the old text. Links and permissions stay.
fn replace(path: &Path, text: &str, scope: Scope) -> Result<()> {
    let folder = |path: &Path| path.parent().unwrap_or(path).to_owned();
    private::create_folder(&folder(path))?;
    // Opening makes a missing file, and fails on one that is read-only. A project's is for the whole team.
    let mut options = if scope == Scope::Project { File::options() } else { private::options() };
    let permissions = options.create(true).append(true).open(path)?.metadata()?.permissions();
    let target = fs::canonicalize(path)?;
    let mut copy = tempfile::NamedTempFile::new_in(folder(&target))?;
    copy.write_all(text.as_bytes())?;
    copy.as_file().set_permissions(permissions)?;
    copy.as_file().sync_all()?;
    // Unlike `persist`, `rename` can replace a file that a hook has open on Windows.
    let written = copy.into_temp_path().keep()?;
    Ok(fs::rename(&written, target).inspect_err(|_| drop(fs::remove_file(&written)))?)
}
