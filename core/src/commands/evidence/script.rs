//! Scripts that the work writes outside the project, and then runs to change it.

use super::edits::Change;
use crate::base::text::shell_quoted;
use crate::commands::footprint::{Fingerprint, fingerprint};
use crate::commands::shell::{self, Call, Dialect, Place, file_name, table};

/// The endings of scripts, and how their language runs one that is given as text.
const INTERPRETERS: [(&str, &str); 4] =
    [("*.py", "python -c"), ("*.js|*.mjs|*.cjs|*.ts", "node -e"), ("*.rb", "ruby -e"), ("*.sh", "sh -c")];

/// What happens to a script, which is known by a fingerprint of its name.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Script {
    Written { id: Fingerprint, edits_project: bool },
    Run { id: Fingerprint },
}

impl Script {
    pub(crate) fn written(path: &str, code: &str, cwd: Option<&str>) -> Option<Self> {
        let interpreter = interpreter_of(path).filter(|_| Place::of(path, cwd) == Place::Temporary)?;
        let calls = shell::read(&format!("{interpreter} {}", shell_quoted(code)), Dialect::Posix).unwrap_or_default();
        let mut changes = calls.iter().filter_map(|call| Change::of(call, cwd));
        Some(Self::Written { id: id_of(path), edits_project: changes.any(|change| !change.edited_paths().is_empty()) })
    }

    /// `before` is the call before, whose input a redirection saves.
    pub(super) fn of(call: &Call, before: Option<&Call>, cwd: Option<&str>) -> Option<Self> {
        let first = call.args.iter().find(|arg| !arg.starts_with('-'));
        if call.program == ">" {
            return Self::written(&call.path(first?), &before?.input, cwd);
        }
        let path = if table::fits("python|node|tsx|bun|ruby|sh", &call.program) { first? } else { &call.program };
        interpreter_of(path).map(|_| Self::Run { id: id_of(path) })
    }
}

fn interpreter_of(path: &str) -> Option<&'static str> {
    INTERPRETERS.iter().find(|(endings, _)| table::fits(endings, path)).map(|&(_, interpreter)| interpreter)
}

fn id_of(path: &str) -> Fingerprint {
    fingerprint(&file_name(path).to_ascii_lowercase())
}
