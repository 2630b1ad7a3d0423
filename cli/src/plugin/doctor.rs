//! `tierwise doctor`: checks each link between a prompt and its route.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, io};

use serde::Serialize;
use serde_json::Value;
use tierwise::internal::printable;
use tierwise::{Mode, VERSION};
use tierwise_store::{Places, config};

use super::claude::{self, Claude, Installed};
use super::{bundle, program, settings};
use crate::Outcome;
use crate::context::Context;
use crate::style::{self, DIM, ERROR};

#[derive(clap::Args)]
pub(crate) struct DoctorArgs {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    claude: Claude,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    found: String,
    /// Only a problem has one.
    next_step: Option<String>,
}

impl Check {
    fn ok(name: &'static str, found: impl Into<String>) -> Self {
        Self { name, found: found.into(), next_step: None }
    }

    fn problem(name: &'static str, found: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { name, found: found.into(), next_step: Some(next_step.into()) }
    }
}

/// Exits with 1 if there is a problem.
pub(crate) fn doctor(args: &DoctorArgs, context: &Context) -> Outcome {
    let places = Places::find(None)?;
    let mut checks = host(&args.claude, &places);
    checks.extend([host_settings(&places), configuration(&places, context), data(&places.data), hidden_choices()]);

    if args.json {
        style::print_json(&serde_json::json!({ "checks": checks }))?;
    } else {
        let mut out = String::new();
        for Check { name, found, next_step } in &checks {
            let (mark, style) = if next_step.is_some() { ("problem", ERROR) } else { ("ok", DIM) };
            writeln!(out, "{style}{mark:7}{style:#}  {name:13}  {}", printable(found))?;
            if let Some(step) = next_step {
                writeln!(out, "{:24}Next: {}", "", printable(step))?;
            }
        }
        style::print(&out)?;
    }
    Ok(ExitCode::from(u8::from(checks.iter().any(|check| check.next_step.is_some()))))
}

fn host(claude: &Claude, places: &Places) -> Vec<Check> {
    const NAME: &str = "Claude Code";
    let version = match claude.version() {
        Ok(version) => version,
        Err(error) => return vec![Check::problem(NAME, format!("{error:#}"), "make `claude --version` work")],
    };
    let mut checks = vec![match claude::too_old(&version) {
        Some(problem) => Check::problem(NAME, problem, "run `claude update`"),
        None => Check::ok(NAME, claude::describe(&version)),
    }];
    match claude.installed() {
        Ok(Some(installed)) => checks.extend([plugin(&installed), program(&installed)]),
        Ok(None) => {
            checks.push(Check::problem("plugin", "not installed", run_install(settings::project_has_plugin(places))));
        }
        Err(error) => checks.push(Check::problem("plugin", format!("{error:#}"), "run `claude doctor`")),
    }
    checks
}

fn run_install(for_project: bool) -> String {
    format!("run `{} install{}`", program::command(), if for_project { " --project" } else { "" })
}

fn plugin(installed: &Installed) -> Check {
    const NAME: &str = "plugin";
    let reinstall = run_install(installed.is_for_project());
    match installed.folder().filter(|folder| bundle::is_current(folder)) {
        None => Check::problem(NAME, format!("its files are not those of Tierwise {VERSION}"), reinstall),
        Some(_) if !installed.enabled && installed.is_for_project() => {
            let next_step = format!("start in the top folder of a project that has it, or {reinstall}");
            Check::problem(NAME, "installed for some projects, and not for this folder", next_step)
        }
        Some(_) if !installed.enabled => Check::problem(NAME, "disabled", "run `claude plugin enable tierwise`"),
        Some(folder) => Check::ok(NAME, folder.to_string_lossy()),
    }
}

/// Looks for the program as the mod does.
fn program(installed: &Installed) -> Check {
    const NAME: &str = "program";
    let (paths, next_step) = if let Some(named) = env::var_os("TIERWISE_BIN").filter(|named| !named.is_empty()) {
        (vec![PathBuf::from(named)], "correct or unset TIERWISE_BIN".to_owned())
    } else {
        let copy = installed.folder().and_then(bundle::recorded_program);
        (copy.into_iter().chain(["tierwise".into()]).collect(), run_install(installed.is_for_project()))
    };
    let version = |path: &PathBuf| Command::new(path).arg("--version").stdin(Stdio::null()).output().ok();
    match paths.iter().find_map(|path| Some((path, version(path)?))) {
        Some((path, output)) if output.stdout.trim_ascii_end() == format!("tierwise {VERSION}").as_bytes() => {
            Check::ok(NAME, path.to_string_lossy())
        }
        Some((path, _)) => Check::problem(NAME, format!("{} is not Tierwise {VERSION}", path.display()), next_step),
        None => {
            let tried: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
            Check::problem(NAME, format!("the plugin cannot start {}", tried.join(" or ")), next_step)
        }
    }
}

fn host_settings(places: &Places) -> Check {
    const NAME: &str = "host settings";
    let mut all = Vec::new();
    for file in settings::strongest_first(places) {
        let Some(settings) = settings::read(&file) else {
            return Check::problem(NAME, format!("{} is not a JSON object", file.display()), "correct that file");
        };
        all.push((file, Value::Object(settings)));
    }
    let is_managed = |file: &Path| file.starts_with(&places.managed);
    // The strongest file that has a key decides it.
    let turned_on_by = |key: &str, only_managed: bool| {
        let mut files = all.iter().filter(|(file, _)| is_managed(file) || !only_managed);
        let (file, settings) = files.find(|(_, settings)| settings.pointer(key).is_some())?;
        (settings.pointer(key)? == true).then_some(file)
    };
    if let Some(file) = turned_on_by("/disableAllHooks", false) {
        let next_step = if is_managed(file) { "ask your administrator to remove it" } else { "remove that setting" };
        return Check::problem(NAME, format!("disableAllHooks in {} turns the plugin off", file.display()), next_step);
    }
    if let Some(file) = turned_on_by("/allowManagedHooksOnly", true)
        && turned_on_by(&format!("/enabledPlugins/{}", claude::PLUGIN), true).is_none()
    {
        let found = format!("allowManagedHooksOnly in {} turns the plugin off", file.display());
        return Check::problem(NAME, found, "ask your administrator to allow the plugin");
    }
    Check::ok(NAME, "hooks are allowed")
}

fn configuration(places: &Places, context: &Context) -> Check {
    const NAME: &str = "configuration";
    let loaded = match config::load(places, &context.options()) {
        Ok(loaded) => loaded,
        Err(error) => {
            return Check::problem(NAME, error.to_string(), "correct it; sessions go on without that entry meanwhile");
        }
    };
    match loaded.layers.config().mode {
        _ if !loaded.warnings.is_empty() => Check::problem(NAME, loaded.warnings.join("; "), "correct or remove it"),
        Mode::Off => {
            let next_step = "type `/tierwise on everywhere` in Claude Code; `tierwise config` shows what set the mode";
            Check::problem(NAME, "the mode is off", next_step)
        }
        mode => Check::ok(NAME, format!("the mode is {mode}")),
    }
}

fn data(folder: &Path) -> Check {
    const NAME: &str = "data";
    for used in [folder.to_owned(), folder.join("sessions"), folder.join("log")] {
        if let Err(error) = try_writing(&used) {
            let found = format!("cannot write to {}: {error}", used.display());
            return Check::problem(
                NAME,
                found,
                "make it writable and give it room, or set TIERWISE_HOME to another folder",
            );
        }
    }
    Check::ok(NAME, folder.to_string_lossy())
}

/// Writes a file in the folder, or in the nearest above it that exists. A full disk still takes an empty file.
fn try_writing(folder: &Path) -> io::Result<()> {
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    let probe = nearest.join(format!(".tierwise-doctor-{}", std::process::id()));
    let mut file = fs::File::create_new(&probe)?;
    let written = io::Write::write_all(&mut file, &[b' '; 8192]).and_then(|()| file.sync_all());
    drop(file);
    written.and(fs::remove_file(&probe))
}

/// The user can do nothing about these but pin in another way, so they are no problem.
fn hidden_choices() -> Check {
    let mut hidden = "whether a saved effort is your choice now, or the SDK's set_model to the model in use".to_owned();
    if Command::new("ps").stdin(Stdio::null()).output().is_err() {
        hidden += ", and, with no `ps` here, flags such as --model, --effort and --agents";
    }
    Check::ok("your choices", format!("Claude Code does not show the plugin {hidden}; pin with /model and /effort"))
}
