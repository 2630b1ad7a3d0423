//! Which calls are checks, and what they are called.

mod scope;

pub(crate) use scope::{CheckScope, Sort};

use crate::base::secrets::redact;
use crate::base::text;
use crate::commands::shell::table::{self, CHECKS};
use crate::commands::shell::{self, Call, Dialect};

const MAX_NAME_BYTES: usize = 60;

/// The built-in checks, and a project's own.
pub(crate) struct Checks(Vec<Call>);

impl Checks {
    /// A project's commands are read as any other, so `bash ci.sh` also stands for `./ci.sh`.
    pub fn new(commands: &[String]) -> Self {
        let calls = commands.iter().filter_map(|command| shell::read(command, Dialect::Posix).ok());

        Self(calls.filter_map(|calls| calls.into_iter().rfind(|call| !call.is_incidental())).collect())
    }

    pub fn name(&self, call: &Call) -> Option<String> {
        let own = self.0.iter().find(|own| own.program == call.program && call.args.starts_with(&own.args));
        let words = match own {
            Some(own) => own.args.iter().map(String::as_str).collect(),
            None => call.matches(&CHECKS).or_else(|| check_tasks(call))?,
        };
        let watches = call.has("--watch|--watchAll");
        if watches
            || (call.is_dry_run() && call.program != "clang-format")
            || call.args.last().is_some_and(|arg| arg == "-h")
            || call.args == ["-V"]
        {
            return None;
        }
        let name = [vec![call.program.as_str()], words].concat().join(" ");
        Some(text::head(&redact(&name), MAX_NAME_BYTES).to_owned())
    }
}

/// The words after the program in the name of a task runner's check.
fn check_tasks(call: &Call) -> Option<Vec<&str>> {
    let mut tasks = call.tasks();
    if tasks.is_empty() {
        return (call.program == "make").then_some(tasks);
    }
    match (call.program.as_str(), tasks[0]) {
        ("npm", "t") => return Some(vec!["test"]),
        ("npm" | "pnpm" | "yarn" | "bun", "ci") if !call.options().any(|arg| arg == "run") => return None,
        _ => {}
    }
    tasks.retain(|task| table::mentioned("check_tasks", task) && !table::mentioned("idle_tasks", task));
    match (call.program.as_str(), *tasks.first()?) {
        (script, task) if script == task => tasks.clear(),
        ("npm", "test") => {}
        ("npm" | "mise" | "bun", _) => tasks.insert(0, "run"),
        _ => {}
    }
    Some(tasks)
}
