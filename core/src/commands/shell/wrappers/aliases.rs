//! The aliases that a command line defines for the shell or for git, and what a use of one runs.

use crate::base::text::shell_quoted;
use crate::commands::shell::Call;
use crate::commands::shell::call::program_name;

/// Only the latest are searched, so that a run of definitions stays linear.
const MAX_ALIASES: usize = 128;

pub(crate) struct Alias {
    /// A program's name, or `git` and a subcommand.
    name: String,
    /// The shell source that stands for it.
    source: String,
}

/// Oldest first. None is ever dropped, since git's outlast the subshell that sets them.
#[derive(Default)]
pub(crate) struct Aliases(Vec<Alias>);

impl Aliases {
    /// Notes those that a call defines.
    pub fn define(&mut self, call: &Call) {
        let of_shell = |(name, source): (&str, &str)| Alias { name: program_name(name), source: source.to_owned() };
        match call.program.as_str() {
            "alias" => self.0.extend(call.args.iter().filter_map(|arg| arg.split_once('=')).map(of_shell)),
            "set-alias" | "new-alias" => {
                if let [name, source, ..] = call.operands("")[..] {
                    self.0.push(of_shell((name, source)));
                }
            }
            "git" => {
                let for_one_call = call.values("-c").filter_map(|setting| setting.split_once('='));
                let configured = call.args.iter().skip_while(|arg| *arg != "config");
                let configured = configured.clone().zip(configured.skip(1)).map(|(key, value)| (&**key, &**value));
                self.0.extend(for_one_call.chain(configured).filter_map(of_git));
            }
            _ => {}
        }
    }

    /// Takes out the alias that a call uses, since none applies within itself. With it come the script that the call
    /// stands for, and a call that holds the script's surroundings.
    pub fn take(&mut self, call: &Call) -> Option<(Alias, String, Call)> {
        if self.0.is_empty() {
            return None;
        }
        let git = call.git_subcommand();
        let git_name = git.as_ref().map(|git| format!("git {}", git.program.to_ascii_lowercase()));
        let is_used = |alias: &Alias| alias.name == call.program || Some(&alias.name) == git_name.as_ref();
        let from_end = self.0.iter().rev().take(MAX_ALIASES).position(is_used)?;
        let alias = self.0.remove(self.0.len() - 1 - from_end);
        let host = git.filter(|_| alias.name != call.program).unwrap_or_else(|| call.clone());
        let quoted = host.args.iter().map(|arg| format!(" {}", shell_quoted(arg)));
        let source = [alias.source.clone()].into_iter().chain(quoted).collect();
        Some((alias, source, host))
    }

    pub fn put_back(&mut self, alias: Alias) {
        self.0.push(alias);
    }
}

/// The alias that one of git's settings defines. A value that starts with `!` is a shell command.
fn of_git((key, value): (&str, &str)) -> Option<Alias> {
    let name = format!("git {}", key.to_ascii_lowercase().strip_prefix("alias.")?);
    Some(Alias { name, source: value.strip_prefix('!').map_or_else(|| format!("git {value}"), str::to_owned) })
}
