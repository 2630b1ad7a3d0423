//! `tierwise doctor`: checks each link between a prompt and its route.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use serde::Serialize;
use tierwise::config::Mode;
use tierwise::{VERSION, printable};
use tierwise_store::{Places, config};

use super::claude::{self, Claude, Installed};
use super::{bundle, settings};
use crate::context::{Context, Outcome};
use crate::style::{self, DIM, ERROR};

const REINSTALL: &str = "run `tierwise install`";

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
    fn sound(name: &'static str, found: impl Into<String>) -> Self {
        Self { name, found: found.into(), next_step: None }
    }

    fn problem(name: &'static str, found: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { name, found: found.into(), next_step: Some(next_step.into()) }
    }
}

/// Exits with 1 if there is a problem.
pub(crate) fn doctor(args: &DoctorArgs, context: &Context) -> Outcome {
    let places = Places::find(None)?;
    let mut checks = host(&args.claude);
    checks.extend([host_settings(&places), configuration(&places, context), data(&places.data)]);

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

fn host(claude: &Claude) -> Vec<Check> {
    const NAME: &str = "Claude Code";
    let version = match claude.version() {
        Ok(version) => version,
        Err(error) => return vec![Check::problem(NAME, format!("{error:#}"), "make `claude --version` work")],
    };
    let mut checks = vec![match claude::too_old(&version) {
        Some(problem) => Check::problem(NAME, problem, "run `claude update`"),
        None => Check::sound(NAME, version),
    }];
    match claude.installed() {
        Ok(Some(installed)) => checks.extend([plugin(&installed), program(installed.folder())]),
        Ok(None) => checks.push(Check::problem("plugin", "not installed", REINSTALL)),
        Err(error) => checks.push(Check::problem("plugin", format!("{error:#}"), "run `claude doctor`")),
    }
    checks
}

fn plugin(installed: &Installed) -> Check {
    const NAME: &str = "plugin";
    match installed.folder().filter(|folder| bundle::is_current(folder)) {
        None => Check::problem(NAME, format!("its files are not those of Tierwise {VERSION}"), REINSTALL),
        Some(_) if !installed.enabled => Check::problem(NAME, "disabled", "run `claude plugin enable tierwise`"),
        Some(folder) => Check::sound(NAME, folder.to_string_lossy()),
    }
}

/// Looks for the program as the mod does.
fn program(plugin: Option<&Path>) -> Check {
    const NAME: &str = "program";
    let (paths, next_step) = match env::var_os("TIERWISE_BIN").filter(|named| !named.is_empty()) {
        Some(named) => (vec![PathBuf::from(named)], "correct or unset TIERWISE_BIN"),
        None => (plugin.and_then(bundle::recorded_program).into_iter().chain(["tierwise".into()]).collect(), REINSTALL),
    };
    let version = |path: &PathBuf| Command::new(path).arg("--version").stdin(Stdio::null()).output().ok();
    match paths.iter().find_map(|path| Some((path, version(path)?))) {
        Some((path, output)) if output.stdout.trim_ascii_end() == format!("tierwise {VERSION}").as_bytes() => {
            Check::sound(NAME, path.to_string_lossy())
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
    let project = places.project.join(".claude");
    let strongest_first = [project.join("settings.local.json"), project.join("settings.json"), settings::file(places)];
    let mut is_settled = false;
    for file in strongest_first.iter().filter(|file| fs::read(file).is_ok_and(|text| !text.trim_ascii().is_empty())) {
        let Some(settings) = settings::read(file) else {
            return Check::problem(NAME, format!("{} is not a JSON object", file.display()), "correct that file");
        };
        let disabled = settings.get("disableAllHooks").and_then(serde_json::Value::as_bool);
        if disabled == Some(true) && !is_settled {
            let found = format!("disableAllHooks in {} turns the plugin off", file.display());
            return Check::problem(NAME, found, "remove that setting");
        }
        is_settled |= disabled.is_some();
    }
    Check::sound(NAME, "hooks are allowed")
}

fn configuration(places: &Places, context: &Context) -> Check {
    const NAME: &str = "configuration";
    let loaded = match config::load(places, &context.options()) {
        Ok(loaded) => loaded,
        Err(error) => {
            return Check::problem(NAME, error.to_string(), "correct it; sessions go on without it meanwhile");
        }
    };
    match loaded.layers.config().mode {
        _ if !loaded.warnings.is_empty() => Check::problem(NAME, loaded.warnings.join("; "), "correct or remove it"),
        Mode::Off => {
            let next_step = "type `/tierwise on everywhere` in Claude Code; `tierwise config` shows what set the mode";
            Check::problem(NAME, "the mode is off", next_step)
        }
        mode => Check::sound(NAME, format!("the mode is {mode}")),
    }
}

fn data(folder: &Path) -> Check {
    const NAME: &str = "data";
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    let probe = nearest.join(format!(".tierwise-doctor-{}", std::process::id()));
    match fs::File::create_new(&probe).map(drop).and_then(|()| fs::remove_file(&probe)) {
        Ok(()) => Check::sound(NAME, folder.to_string_lossy()),
        Err(error) => {
            let found = format!("cannot write to {}: {error}", folder.display());
            Check::problem(NAME, found, "make it writable, or set TIERWISE_HOME to a folder that is")
        }
    }
}
