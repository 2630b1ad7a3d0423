//! Which commands of a script decide its exit status.

use crate::commands::shell::syntax::{Command, Link};

/// The shell's options that bear on an exit status.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    /// `set -e`
    pub errexit: bool,
    /// `set -o pipefail`
    pub pipefail: bool,
}

/// What lies between a command and the end of its script.
#[derive(Clone, Copy, Default)]
pub(super) struct Sequel {
    /// An `||` or `&` later in its list takes its failure.
    swallowed: bool,
    /// An `&&` follows in its list, which exempts it from `set -e`.
    before_and: bool,
    /// No other list follows.
    last_list: bool,
}

impl Sequel {
    /// Whether the script fails if this command does. `previous` is the operator before it.
    pub fn shows_failure(self, command: &Command, previous: Link, options: Options) -> bool {
        let is_caught = previous == Link::Or || command.tested || self.swallowed;
        let is_lost_in_pipe = command.link == Link::Pipe && !options.pipefail;
        let ends_script = self.last_list || (options.errexit && !self.before_and);
        ends_script && !is_caught && !is_lost_in_pipe
    }
}

pub(super) fn sequels(commands: &[Command]) -> Vec<Sequel> {
    let mut sequels = Vec::with_capacity(commands.len());
    let mut sequel = Sequel::default();
    for command in commands.iter().rev() {
        match command.link {
            Link::Next | Link::Background => {
                let swallowed = command.link == Link::Background;
                sequel = Sequel { swallowed, before_and: false, last_list: sequels.is_empty() };
            }
            Link::Or => sequel.swallowed = true,
            Link::And => sequel.before_and = true,
            Link::Pipe => {}
        }
        sequels.push(sequel);
    }
    sequels.reverse();
    sequels
}
