//! Follows `[ -f .env ] || cp .env.example .env`, which makes a file and replaces none.

use crate::commands::shell::syntax::{Command, Link};
use crate::commands::shell::{Call, table};

/// A file that a test has found not to be there.
pub(super) struct Absence {
    path: String,
    /// What follows the test. With `Next`, it is an `if`'s.
    link: Link,
}

impl Absence {
    /// Applies what is known to the calls of a command, and returns what is known after it.
    pub fn after(known: Option<Self>, command: &Command, calls: &mut [Call]) -> Option<Self> {
        let Some(known) = known.filter(|_| !command.tested) else {
            return if let [test] = calls { Self::found_by(test, command) } else { None };
        };
        for call in calls {
            known.keep_from_replacing(call);
        }
        let still_holds =
            matches!((known.link, command.link), (Link::Next, _) | (Link::And, Link::And) | (_, Link::Pipe));
        still_holds.then_some(known)
    }

    fn found_by(test: &Call, command: &Command) -> Option<Self> {
        if !matches!(test.program.as_str(), "[" | "[[" | "test") {
            return None;
        }
        let args: Vec<_> = test.args.iter().map(String::as_str).filter(|arg| !table::fits("]|]]", arg)).collect();
        match (&args[..], command.link, command.tested) {
            (["-f" | "-e" | "-s", path], Link::Or, false)
            | (["!", "-f" | "-e" | "-s", path], Link::And, false)
            | (["!", "-f" | "-e" | "-s", path], Link::Next, true) => {
                Some(Self { path: test.path(path), link: command.link })
            }
            _ => None,
        }
    }

    /// Gives a call that writes the file the form in which it replaces nothing.
    fn keep_from_replacing(&self, call: &mut Call) {
        if call.args.last().is_some_and(|target| call.path(target) == self.path) {
            match call.program.as_str() {
                "cp" | "mv" => call.args.insert(0, "-n".into()),
                ">" => call.program = ">>".into(),
                _ => {}
            }
        }
    }
}
