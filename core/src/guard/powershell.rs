//! PowerShell, read as far as it looks like a POSIX shell.

use crate::shell::{self, Call, Unreadable, table};

pub(super) fn read(command: &str) -> Result<Vec<Call>, Unreadable> {
    // A backslash parts paths and a backtick escapes. Script blocks hold commands.
    let posix = command.replace('\\', "/").replace('`', "\\").replace(" {", " ; ").replace(" }", " ; ");
    let mut calls = shell::read(&posix)?;
    for call in calls.iter_mut().filter(|call| call.program == "rm") {
        call.program = "remove-item".into();
    }
    Ok(calls)
}

/// Gives cmdlets and `cmd` commands, which a POSIX shell can start too, the names of their POSIX kin.
pub(super) fn with_cmdlets_translated(calls: Vec<Call>) -> Vec<Call> {
    calls.into_iter().map(translate).collect()
}

fn translate(mut call: Call) -> Call {
    if table::fits("remove-item|ri|del|erase|rd|rmdir", &call.program) {
        let recursive = call.args.iter().any(|arg| table::fits("-r|-rf|-rec*|/s", arg));
        let paths = call.operands("-ErrorAction").into_iter().filter(|arg| !table::fits("/s|/q|/f", arg));
        let mut args: Vec<_> = paths.flat_map(|arg| arg.split(',')).map(str::to_owned).collect();
        if args.is_empty() {
            args.push(shell::UNKNOWN.into());
        }
        args.extend(recursive.then(|| "-r".into()));
        args.extend(call.is_rehearsal().then(|| "--dry-run".into()));
        (call.program, call.args) = ("rm".into(), args);
    } else if table::fits("set-content|add-content|out-file|new-item|move-item|copy-item|rename-item", &call.program) {
        call.program = "tee".into();
    }
    call
}
