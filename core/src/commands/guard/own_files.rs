//! Keeps a model from changing Tierwise's configuration and data, and so from turning its own guard off.

use crate::base::paths::{in_home, within};
use crate::base::tools::ChangedText;
use crate::commands::shell::{Call, Place, absolute, file_name, table};

const PROJECT_FILE: &str = ".tierwise.toml";

#[derive(Clone, Copy)]
pub(super) struct OwnFiles<'a> {
    pub cwd: Option<&'a str>,
    /// The files and folders that the host says are Tierwise's, beside the usual ones.
    pub paths: &'a [String],
}

impl OwnFiles<'_> {
    /// Whether an edit of this path would change how Tierwise works.
    pub fn changed_by_edit(self, path: &str, text: &ChangedText) -> bool {
        self.is_changed(path, names_switch(&text.before) || names_switch(&text.after))
    }

    /// The first call that would. What a call writes is looked for in `source`, the whole command line.
    pub fn first_change<'c>(self, calls: &'c [Call], source: &str) -> Option<&'c Call> {
        let writes_switch = names_switch(source);
        // Nearly every command names nothing of Tierwise's, and is passed over without a look at its paths.
        let is_near = writes_switch || !self.paths.is_empty() || self.cwd.is_some_and(names_tierwise);
        let is_suspect = |call: &Call| {
            is_near
                || [&*call.program, &*call.dir, &*call.input].into_iter().any(names_tierwise)
                || call.args.iter().any(|arg| names_tierwise(arg))
        };
        calls.iter().filter(|call| is_suspect(call) && !call.elsewhere && !call.has("--help")).find(|call| {
            let git = call.git_subcommand();
            let call = git.as_ref().unwrap_or(call);
            let paths = if git.is_some() { git_paths(call) } else { touched_paths(call) };
            runs_loosening_command(call)
                || copies_project_file(call, self.cwd)
                || paths.iter().any(|path| self.is_changed(&call.path(path), writes_switch))
        })
    }

    fn is_changed(self, path: &str, writes_switch: bool) -> bool {
        let path = absolute(path, self.cwd);
        self.includes(&path) || (writes_switch && table::listed("environment_files", &path))
    }

    fn includes(self, path: &str) -> bool {
        // Any folder may be on a disk that ignores letter case.
        let lower = path.to_lowercase();
        if self.paths.iter().any(|own| lies_in(&lower, &absolute(own, self.cwd).to_lowercase())) {
            return true;
        }
        if !names_tierwise(path) {
            return false;
        }
        // Windows drops the dots and spaces that end a name.
        let names: Vec<_> = lower.split('/').map(|name| name.trim_end_matches(['*', '.', ' '])).collect();
        let is_own_folder = |pair: &[&str]| pair[1] == "tierwise" && table::listed("settings_folders", pair[0]);
        let is_project_file = matches!(names.last(), Some(&(PROJECT_FILE | ".tierwise")));
        names.windows(2).any(is_own_folder)
            || names.iter().any(|name| matches!(*name, "$tierwise_home" | "tierwise-programs" | "tierwise-marketplace"))
            || (is_project_file && Place::of(path, self.cwd) != Place::Temporary)
    }
}

/// A host names its folders in full, and a command often from `~`.
fn lies_in(path: &str, folder: &str) -> bool {
    let from_home = path.strip_prefix("~/").zip(in_home(folder));
    within(path, folder).is_some() || from_home.is_some_and(|(path, folder)| within(path, folder).is_some())
}

fn names_tierwise(text: &str) -> bool {
    text.as_bytes().windows("tierwise".len()).any(|window| window.eq_ignore_ascii_case(b"tierwise"))
}

/// What turns Tierwise off from Claude Code's settings or a shell's start-up file.
fn names_switch(text: &str) -> bool {
    // Windows ignores the letter case of a variable's name.
    let names_variable = text.match_indices('_').any(|(at, _)| table::fits("*tierwise", &text[..at]));
    names_variable || ["disableAllHooks", "tierwise@"].iter().any(|switch| text.contains(switch))
}

/// What a call writes. A program that is not known to only read is taken to write each file that it names.
fn touched_paths(call: &Call) -> Vec<&str> {
    if table::listed("readers", &call.program) {
        return call.changed_paths();
    }
    let named = call.args.iter().map(|arg| arg.rsplit('=').next().unwrap_or(arg));
    named.filter(|arg| !arg.contains(char::is_whitespace)).chain(call.changed_paths()).collect()
}

fn git_paths(git: &Call) -> Vec<&str> {
    match git.program.as_str() {
        "checkout" | "restore" => git.restored_paths(),
        "rm" | "mv" | "clean" | "stash" => git.operands("-m|-e"),
        "apply" => git.patched(),
        _ => Vec::new(),
    }
}

/// A file keeps its name when it is copied into a folder.
fn copies_project_file(call: &Call, cwd: Option<&str>) -> bool {
    if !table::fits("cp|mv|ln|rsync|install", &call.program) {
        return false;
    }
    let [sources @ .., target] = &call.operands("")[..] else { return false };
    let is_into_folder = !file_name(&absolute(target, None)).trim_start_matches('.').contains('.');
    let is_copied = sources.iter().any(|source| file_name(&absolute(source, None)).eq_ignore_ascii_case(PROJECT_FILE));
    is_copied && is_into_folder && call.place(&format!("{target}/{PROJECT_FILE}"), cwd).path().is_some()
}

fn runs_loosening_command(call: &Call) -> bool {
    let operands = || call.operands("--preset|--config|--claude|--features|--scope");
    let has_own_name = || call.args.iter().any(|arg| table::fits("tierwise|tierwise@*|tierwise-cli|tierwise_*", arg));
    match call.program.as_str() {
        "tierwise" => match operands()[..] {
            ["uninstall" | "hook", ..] | ["config", _, ..] => true,
            ["learned", ..] => call.options().any(|option| option.starts_with('-') && option != "--json"),
            // A request that names a session can change its mode or its pins.
            ["pipe", ..] => call.input.contains("\"session\"") || call.input.contains('$'),
            _ => false,
        },
        "setx"
        | "launchctl"
        | "[environment]::setenvironmentvariable"
        | "[system.environment]::setenvironmentvariable" => has_own_name(),
        program => {
            table::listed("installers", program)
                && has_own_name()
                && operands().iter().any(|operand| table::fits("uninstall|remove|rm|un|disable", operand))
        }
    }
}
