//! What a call prints, as far as its words tell.

use super::{Call, OPAQUE, UNCOMMITTED, UNKNOWN, UNTRACKED, place, table};

/// No more starting points and names of one `find` are combined than this.
const MAX_FIND_TERMS: usize = 16;

pub(super) fn of(call: &Call) -> String {
    let operands = call.operands("");
    match call.program.as_str() {
        "" | "cd" | "true" | "set" | "export" => String::new(),
        "printf" if matches!(&call.args[..], [format, ..] if table::fits("%s\\n|%s\\0", format)) => {
            call.args[1..].join("\n") + "\n"
        }
        "git" if call.options().any(|arg| arg == "ls-files") && call.has("-o|--others") => untracked(call),
        "git" if call.options().any(|arg| arg == "clean") => UNTRACKED.into(),
        "git" if call.options().any(|arg| arg == "diff") && !call.options().any(|arg| arg.contains("..")) => {
            UNCOMMITTED.into()
        }
        // `??` marks an untracked file in the output of `git status`.
        "grep" | "awk" | "sed" if call.args.iter().any(|arg| arg.contains("??") || arg.contains("\\?\\?")) => {
            UNTRACKED.into()
        }
        "cut" | "awk" | "sed" | "tr" if call.input == UNTRACKED => UNTRACKED.into(),
        "echo" | "printf" => {
            let text = call.args.iter().skip_while(|arg| table::fits("-n|-e|-ne|-en|%s", arg));
            text.map(String::as_str).collect::<Vec<_>>().join(" ").replace("\\n", "\n").replace("\\0", "\n") + "\n"
        }
        "cat" | "tee" | "sort" | "uniq" | "head" | "tail" | "grep" | "gunzip" if !call.input.is_empty() => {
            call.input.clone()
        }
        "mktemp" => "/tmp/made".into(),
        "pwd" => working_dir(&call.dir),
        "git" if call.has("--show-toplevel") => working_dir("."),
        "which" | "command" | "realpath" | "ls" if !operands.is_empty() => {
            let lists_contents = call.program == "ls" && !call.has("-d");
            operands
                .into_iter()
                .map(|path| [path, if lists_contents && !path.contains('*') { "/*\n" } else { "\n" }].concat())
                .collect()
        }
        "find" => found(call).join("\n"),
        "curl" | "wget" | "base64" | "xxd" => OPAQUE.into(),
        _ => UNKNOWN.into(),
    }
}

/// What `git ls-files --others` lists: all that is untracked, or what fits its patterns.
fn untracked(call: &Call) -> String {
    let operands = call.operands("-C|-x|-X|--exclude");
    let patterns = operands
        .iter()
        .skip(1)
        .map(|path| if path.contains('*') { format!("**/{path}\n") } else { format!("{path}/*\n") });
    if operands.len() > 1 { patterns.collect() } else { UNTRACKED.into() }
}

pub(super) fn working_dir(dir: &str) -> String {
    if place::is_rooted(dir) { dir.to_owned() } else { format!("{}/{dir}", place::START) }
}

/// Patterns that cover what a `find` selects, such as `src/**/*.pyc`.
pub(super) fn found(find: &Call) -> Vec<String> {
    let args = || find.args.iter().map(String::as_str).skip_while(|arg| matches!(*arg, "-L" | "-H" | "-P" | "-E"));
    let mut roots: Vec<_> = args().take_while(|arg| !arg.starts_with(['-', '(', '!'])).collect();
    if roots.is_empty() {
        roots.push(".");
    }
    let tests: Vec<_> = args().take_while(|arg| !arg.starts_with("-exec")).collect();
    let mut names = Vec::new();
    for (index, pair) in tests.windows(2).enumerate() {
        let negated = index > 0 && matches!(tests[index - 1], "!" | "-not");
        let pruned = tests.get(index + 2) == Some(&"-prune") && tests.get(index + 3) == Some(&"-o");
        match pair {
            ["-name" | "-iname" | "-path", name] if !negated && !pruned => names.push(*name),
            _ => {}
        }
    }
    if tests.contains(&"-empty") {
        // Removing what is empty loses nothing.
        return vec!["/dev/null".into()];
    }
    // Every alternative has to name what it takes, but for one that only prunes.
    let alternatives = tests.windows(2).filter(|pair| matches!(pair[1], "-o" | "-or") && pair[0] != "-prune").count();
    if names.len() <= alternatives {
        names = vec!["*"];
    }
    if roots.len().max(names.len()) > MAX_FIND_TERMS {
        return vec![UNKNOWN.into()];
    }
    let pattern = |root: &str, name: &str| if name == "*" { format!("{root}/*") } else { format!("{root}/**/{name}") };
    roots.iter().flat_map(|root| names.iter().map(move |name| pattern(root, name))).collect()
}
