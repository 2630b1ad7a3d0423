//! Which calls are checks, and what they are called.

mod reach;
mod scope;

pub(crate) use reach::Reach;
pub(crate) use scope::{CheckScope, Sort};

use crate::base::secrets::redact;
use crate::base::text;
use crate::commands::shell::table::{self, CHECKS, WRITERS};
use crate::commands::shell::{self, Call, Dialect, is_known_program};
use crate::config::Author;

/// The author of a project's configuration, whose checks have to be ones.
pub const PROJECT: Author = Author::Project { can_be_check };

const MAX_NAME_BYTES: usize = 60;

/// The built-in checks, and a project's own.
pub(crate) struct Checks(Vec<Call>);

impl Checks {
    /// A project's commands are read as any other, so `bash ci.sh` also stands for `./ci.sh`.
    pub fn new(commands: &[String]) -> Self {
        Self(commands.iter().filter_map(|command| main_call(command)).collect())
    }

    /// The project's own check that a call runs.
    pub fn own(&self, call: &Call) -> Option<&Call> {
        self.0.iter().find(|own| own.program == call.program && call.args.starts_with(&own.args))
    }

    pub fn name(&self, call: &Call) -> Option<String> {
        let words = match self.own(call) {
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

fn main_call(command: &str) -> Option<Call> {
    shell::read(command, Dialect::Posix).ok()?.into_iter().rfind(|call| !call.is_incidental())
}

/// Whether a command could test anything. One that only looks at files or handles them does not, and a program of many
/// uses, such as `npm`, must be told what to do.
fn can_be_check(command: &str) -> bool {
    let Some(call) = main_call(command) else { return false };
    let is_listed = |list| table::listed(list, &call.program);
    let is_interpreter = is_listed("interpreters");
    let only_handles_files =
        (is_listed("readers") || is_listed("programs") || is_listed("version_control")) && !is_interpreter;
    let names_work = call.operands("").iter().any(|operand| !table::listed("run_words", operand));
    let has_many_uses =
        is_interpreter || is_known_program(&call.program) || is_listed("runners_of_one") || is_listed("installers");
    Checks(Vec::new()).name(&call).is_some()
        || (!only_handles_files && call.matches(&WRITERS).is_none() && (names_work || !has_many_uses))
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
