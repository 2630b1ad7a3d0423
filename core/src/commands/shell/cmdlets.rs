//! Turns PowerShell's cmdlets and Windows' programs into the POSIX calls that do the same.

use super::{Call, UNKNOWN, table};

/// The parameters whose values are no paths to act on.
const VALUED: &str = "-ErrorAction|-ea|-Filter|-Include|-Exclude|-Depth|-Encoding|-Value|-ItemType|-Type|-InputObject";

/// `None` for any other call.
pub(super) fn as_posix(call: &Call) -> Option<Call> {
    let mut words = match call.program.as_str() {
        "remove-item" => remove(call),
        "rmdir" if has(call, "/s|//s") => remove(call),
        "get-childitem" => list(call),
        "robocopy" => mirror(call),
        "invoke-webrequest" => request(call),
        "clear-content" => words(&["truncate", "-s", "0"], paths(call)),
        "set-content" | "out-file" | "add-content" => {
            let appends = call.program == "add-content" || has(call, "-Append");
            words(if appends { &["tee", "-a"] } else { &["tee"] }, paths(call).into_iter().take(1))
        }
        "new-item" if values(call, "-ItemType|-Type").any(|kind| table::fits("dir*", kind)) => {
            words(if has(call, "-Force") { &["mkdir", "-p"] } else { &["mkdir"] }, paths(call))
        }
        "new-item" => words(if has(call, "-Force") { &["tee"] } else { &["tee", "-a"] }, paths(call)),
        "copy-item" => words(&["cp"], paths(call)),
        "move-item" => words(&["mv"], paths(call)),
        "start-process" => {
            let given = call
                .args
                .iter()
                .filter(|arg| !table::fits("-FilePath|-ArgumentList|-Wait|-NoNewWindow|-PassThru", arg));
            given.flat_map(|arg| arg.split(' ')).map(str::to_owned).collect()
        }
        "join-path" => vec!["echo".to_owned(), paths(call).join("/")],
        _ => return None,
    };
    if call.is_dry_run() {
        words.push("--dry-run".to_owned());
    }
    Some(call.running(words))
}

fn words(start: &[&str], rest: impl IntoIterator<Item = String>) -> Vec<String> {
    start.iter().map(|word| (*word).to_owned()).chain(rest).collect()
}

/// Parameters and switches are the same in any letter case.
fn has(call: &Call, switches: &str) -> bool {
    call.args.iter().any(|arg| table::fits(switches, arg))
}

fn values<'a>(call: &'a Call, parameters: &'a str) -> impl Iterator<Item = &'a str> {
    call.args.windows(2).filter(move |pair| table::fits(parameters, &pair[0])).map(|pair| pair[1].as_str())
}

/// `cmd`'s `/s`, `/s/q` or `/a:h`. Git Bash doubles the slash.
fn is_switch(arg: &str) -> bool {
    let mut letters = arg.split('/').filter(|letter| !letter.is_empty()).peekable();
    arg.starts_with('/') && letters.peek().is_some() && letters.all(|letter| letter.len() == 1 || letter.contains(':'))
}

fn paths(call: &Call) -> Vec<String> {
    let mut paths = Vec::new();
    let mut args = call.args.iter();
    while let Some(arg) = args.next() {
        if table::fits(VALUED, arg) {
            args.next();
        } else if !(arg.is_empty() || arg.starts_with('-') || is_switch(arg)) {
            paths.push(arg.replace('\\', "/"));
        }
    }
    paths
}

fn is_recursive(call: &Call) -> bool {
    let has_switch = call.args.iter().any(|arg| is_switch(arg) && arg.split('/').any(|name| table::fits("s", name)));
    has_switch || has(call, "-r|-re|-rf|-fr|-rec*")
}

/// The names after `-Filter` or `-Include`, and the paths that they are looked for in.
fn names_and_roots(call: &Call) -> (Vec<String>, Vec<String>) {
    let start =
        call.args.iter().position(|arg| table::fits("-Filter|-Include", arg)).map_or(call.args.len(), |at| at + 1);
    let names: Vec<_> = call.args[start..].iter().take_while(|arg| !arg.starts_with('-')).take(16).cloned().collect();
    let mut roots = paths(call);
    roots.retain(|path| !names.contains(path));
    (names, roots)
}

fn remove(call: &Call) -> Vec<String> {
    let (names, mut paths) = names_and_roots(call);
    let is_piped = paths.is_empty();
    if is_piped {
        paths = if call.input.is_empty() { UNKNOWN } else { &call.input }.lines().map(str::to_owned).collect();
    }
    if !names.is_empty() {
        let below = |path: &String| names.iter().map(|name| format!("{path}/**/{name}")).collect::<Vec<_>>();
        paths = paths.iter().flat_map(below).collect();
    }
    // `Env:NAME` and its like are no files.
    paths.retain(|path| !table::fits("env:*|variable:*|alias:*|function:*", path));
    words(if is_piped || is_recursive(call) { &["rm", "-r"] } else { &["rm"] }, paths)
}

fn list(call: &Call) -> Vec<String> {
    let (mut names, mut roots) = names_and_roots(call);
    if names.is_empty() && roots.iter().all(|root| root.starts_with("*.")) {
        names = std::mem::take(&mut roots);
    }
    let tests = names.into_iter().flat_map(|name| ["-o".to_owned(), "-name".to_owned(), name]).skip(1);
    words(&["find"], roots.into_iter().chain(tests))
}

fn mirror(call: &Call) -> Vec<String> {
    let has_switch =
        |names| call.args.iter().any(|arg| arg.starts_with('/') && table::fits(names, arg.trim_matches('/')));
    let start: &[_] = if has_switch("l") {
        &["rsync", "-n"]
    } else if has_switch("mir|purge") {
        &["rsync", "--delete"]
    } else {
        &["rsync"]
    };
    let folders = call.args.iter().filter(|arg| !table::fits("/mir|//mir|/purge|//purge", arg) && !is_switch(arg));
    words(start, folders.take(2).map(|path| path.replace('\\', "/")))
}

fn request(call: &Call) -> Vec<String> {
    let method = values(call, "-Method|-CustomMethod").next().unwrap_or("GET");
    let saved = values(call, "-OutFile").flat_map(|path| ["-o", path]);
    let url =
        values(call, "-Uri").chain(call.args.iter().map(String::as_str).filter(|arg| arg.contains("://"))).take(1);
    words(&["curl", "-X", method], url.chain(saved).map(str::to_owned))
}
