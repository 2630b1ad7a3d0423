//! Finds the commands inside other commands: `sudo`, `bash -c`, `xargs`, `find -exec`, `ssh` and their kin.

mod aliases;
mod row;
mod spread;

use super::table::{self, WRAPPERS};
use super::{Call, Dialect, OPAQUE, Unreadable, windows};
pub(super) use aliases::Aliases;
use row::Row;
pub(crate) use row::is_known_program;

pub(super) enum Inner {
    Call(Call),
    /// Shell source, with a call that holds its surroundings and positional parameters.
    Script(String, Call),
    /// A script file, which is read if the same command line wrote it and is otherwise just a call.
    File(String, Call),
}

/// What a wrapper runs. Empty for any other call.
pub(super) fn inside(call: &Call, own_wrappers: &[String]) -> Result<Vec<Inner>, Unreadable> {
    if let Some(inner) = own_wrappers.iter().find_map(|words| inside_own(call, words)) {
        return Ok(vec![inner]);
    }
    let rest = |from: usize| Inner::Call(call.running(call.args[from..].iter().cloned()));
    let inner = match call.program.as_str() {
        "find" => return spread::find_actions(call),
        "fd" => spread::fd_action(call)?,
        "xargs" | "parallel" => spread::xargs(call)?,
        "powershell" | "invoke-expression" => powershell(call)?,
        "cmd" => cmd(call)?,
        "sh" => shell(call),
        "source" | "." if call.args == ["/dev/stdin"] => script_from_input(call),
        "source" | "." => call.args.first().map(|path| Inner::File(path.clone(), call.running([path.clone()]))),
        "trap" => call.operands("").first().map(|source| script(call, (*source).to_owned())),
        "command" if call.has("-v|-V") => None,
        "python" => {
            let flags = call.args.iter().take_while(|arg| arg.starts_with('-') && *arg != "-m").count();
            (call.args.get(flags).is_some_and(|arg| arg == "-m")).then(|| rest(flags + 1)).or_else(|| launched(call))
        }
        // These have commands of their own beside those that they pass on.
        "ddev" | "lando" | "sail" | "wsl" if call.matches(&table::DESTRUCTIVE).is_some() => None,
        "node" | "php" => launched(call),
        _ => WRAPPERS.rows(&call.program).find_map(|row| Row::new(row).apply(call)).or_else(|| package_tool(call)),
    };
    Ok(inner.into_iter().collect())
}

fn inside_own(call: &Call, words: &str) -> Option<Inner> {
    let (program, leading) = words.trim().split_once(char::is_whitespace).unwrap_or((words.trim(), ""));
    if call.runs(program) { Row::own(leading).apply(call) } else { None }
}

pub(super) fn is_assignment(word: &str) -> bool {
    let name = word.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    name > 0 && (word[name..].starts_with('=') || word[name..].starts_with("+="))
}

fn script(call: &Call, source: String) -> Inner {
    Inner::Script(source, call.running([]))
}

/// A script that is its input has none left to read.
fn script_from_input(call: &Call) -> Option<Inner> {
    let mut host = call.running([]);
    (!host.input.is_empty()).then(|| Inner::Script(std::mem::take(&mut host.input), host))
}

fn shell(call: &Call) -> Option<Inner> {
    let mut at = 0;
    while let Some(flag) = call.args.get(at).filter(|arg| arg.starts_with(['-', '+'])) {
        let takes_value =
            if flag.starts_with("--") { table::fits("--rcfile|--init-file", flag) } else { flag.ends_with(['o', 'O']) };
        at += if takes_value { 2 } else { 1 };
    }
    let (flags, operands) = call.args.split_at(at.min(call.args.len()));
    let flags = Call { args: flags.to_vec(), ..Call::default() };
    match operands {
        _ if flags.has("-n") => None,
        [source, parameters @ ..] if flags.has("-c") || source == OPAQUE => {
            let options = if flags.args.is_empty() { String::new() } else { format!("set {}\n", flags.args.join(" ")) };
            Some(Inner::Script(options + source, call.running(parameters.iter().cloned())))
        }
        [path, ..] if !flags.has("-s") && path != "/dev/stdin" => {
            Some(Inner::File(path.clone(), call.running(operands.iter().cloned())))
        }
        _ => script_from_input(call),
    }
}

fn powershell(call: &Call) -> Result<Option<Inner>, Unreadable> {
    let mut args = call.args.iter();
    let mut words = Vec::new();
    while let Some(arg) = args.next() {
        if table::fits("-e|-ec|-enc*", arg) {
            return Ok(Some(Inner::Call(call.running([OPAQUE.to_owned()]))));
        } else if table::fits("-f|-file", arg) {
            return Ok(Some(Inner::Call(call.running(args.cloned()))));
        } else if table::fits("-ex*|-ep|-w*|-in*|-o*|-v*", arg) {
            args.next();
        } else if !arg.starts_with('-') {
            words.extend([arg].into_iter().chain(args.by_ref()).map(String::as_str));
        }
    }
    let source = if words.is_empty() { call.input.clone() } else { words.join(" ") };
    windows_script(call, &source, Dialect::PowerShell)
}

fn cmd(call: &Call) -> Result<Option<Inner>, Unreadable> {
    let Some(at) = call.args.iter().position(|arg| table::fits("/c|//c|/k|//k", arg)) else { return Ok(None) };
    windows_script(call, &call.args[at + 1..].join(" "), Dialect::Cmd)
}

fn windows_script(call: &Call, source: &str, dialect: Dialect) -> Result<Option<Inner>, Unreadable> {
    Ok(match source.trim() {
        "" => None,
        OPAQUE => Some(Inner::Call(call.running([OPAQUE.to_owned()]))),
        source => Some(script(call, windows::to_posix(source, dialect)?)),
    })
}

/// `python manage.py flush` is a call of `manage.py`.
fn launched(call: &Call) -> Option<Inner> {
    let inner = call.running(call.args.iter().skip_while(|arg| arg.starts_with("--")).cloned());
    table::listed("launched", &inner.program).then_some(Inner::Call(inner))
}

/// `yarn jest` runs the package's program when there is no script of that name.
fn package_tool(call: &Call) -> Option<Inner> {
    if !matches!(call.program.as_str(), "pnpm" | "yarn" | "bun") {
        return None;
    }
    let (_, at) = call.task_position()?;
    table::listed("package_tools", &call.args[at]).then(|| Inner::Call(call.running(call.args[at..].iter().cloned())))
}
