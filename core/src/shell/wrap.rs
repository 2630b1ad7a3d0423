//! Finds the commands inside other commands: `sudo`, `bash -c`, `xargs`, `find -exec`, `ssh` and their kin.

use super::{
    Call, MAX_BYTES, OPAQUE, UNKNOWN, Unreadable, output, place,
    table::{self, Table},
};

static WRAPPERS: Table = Table::new(include_str!("../../data/commands/wrappers.txt"));

/// No more commands than this are followed out of one `find`.
const MAX_ACTIONS: usize = 16;

pub(super) enum Inner {
    Call(Call),
    /// Shell source, with a call that holds its surroundings and positional parameters.
    Script(String, Call),
    /// A script file, which is read if the same command line wrote it and is otherwise just a call.
    File(String, Call),
}

/// What a wrapper runs. Empty for any other call.
pub(super) fn inside(call: &Call) -> Result<Vec<Inner>, Unreadable> {
    let rest = |from: usize| Inner::Call(call.running(call.args[from..].iter().cloned()));
    let inner = match call.program.as_str() {
        "find" => return find_actions(call),
        "xargs" | "parallel" => xargs(call)?,
        "sh" => shell(call),
        "source" | "." => call.args.first().map(|path| Inner::File(path.clone(), call.running([path.clone()]))),
        "trap" => call.operands("").first().map(|source| script(call, (*source).to_owned())),
        "command" if call.has("-v|-V") => None,
        "python" => {
            let flags = call.args.iter().take_while(|arg| arg.starts_with('-') && *arg != "-m").count();
            (call.args.get(flags).is_some_and(|arg| arg == "-m")).then(|| rest(flags + 1)).or_else(|| launched(call))
        }
        "node" | "php" => launched(call),
        _ => WRAPPERS.rows(&call.program).find_map(|row| by_row(row, call)).or_else(|| package_tool(call)),
    };
    Ok(inner.into_iter().collect())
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
        at += if flag.ends_with('o') && !flag.starts_with("--") { 2 } else { 1 };
    }
    let (flags, operands) = call.args.split_at(at.min(call.args.len()));
    let flags = Call { args: flags.to_vec(), ..Call::default() };
    match operands {
        _ if flags.has("-n") => None,
        [source, parameters @ ..] if flags.has("-c") || source == OPAQUE => {
            let options = if flags.args.is_empty() { String::new() } else { format!("set {}\n", flags.args.join(" ")) };
            Some(Inner::Script(options + source, call.running(parameters.iter().cloned())))
        }
        [path, ..] if !flags.has("-s") => Some(Inner::File(path.clone(), call.running(operands.iter().cloned()))),
        _ => script_from_input(call),
    }
}

/// `python manage.py flush` is a call of `manage.py`.
fn launched(call: &Call) -> Option<Inner> {
    let inner = call.running(call.args.iter().cloned());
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

/// Applies a row of `wrappers.txt`.
fn by_row(row: &str, call: &Call) -> Option<Inner> {
    let mut columns = row.split(':').map(str::trim);
    let (leading, valued, traits) = (columns.next()?, columns.next()?, columns.next().unwrap_or_default());
    let has_trait = |name: &str| traits.split(' ').any(|word| word == name);
    let mut start = command_start(&call.args, leading, valued)?;
    if has_trait("dashes") {
        start = call.args.iter().position(|arg| arg == "--").map_or(start, |dashes| dashes + 1);
    }
    let mut host = call.running([]);
    host.elsewhere |= has_trait("elsewhere");
    if has_trait("detached") {
        host.status = super::Status::Hidden;
    }
    if let Some(marks) = traits.split(' ').find_map(|word| word.strip_prefix("after=")) {
        let mark = call.args.iter().position(|arg| table::fits(marks, arg))?;
        return Some(Inner::Call(host.running(call.args[mark + 1..].iter().cloned())));
    }
    let words = &call.args[start..];
    let options = traits.split(' ').find(|word| word.starts_with('-'));
    let own =
        Call { args: call.args[..if has_trait("only") { call.args.len() } else { start }].to_vec(), ..Call::default() };
    if let Some(dir) = traits.split(' ').find_map(|word| own.values(word.strip_prefix("dir=")?).next()) {
        host.dir = place::change_dir(&host.dir, dir);
    }
    match options.and_then(|options| own.values(options).next()) {
        Some(source) => Some(script(&host, source.to_owned())),
        None if words.is_empty() || has_trait("only") => script_from_input(&host).filter(|_| has_trait("stdin")),
        None if has_trait("joined") => Some(script(&host, words.join(" "))),
        None if has_trait("each") => Some(script(&host, words.join("\n"))),
        None => Some(Inner::Call(host.running(words.iter().cloned()))),
    }
}

/// Where the wrapped command starts: after the wrapper's leading words, options and assignments.
fn command_start(args: &[String], leading: &str, valued: &str) -> Option<usize> {
    let mut leading = leading.split_ascii_whitespace().peekable();
    let mut at = 0;
    while let Some(arg) = args.get(at) {
        if arg == "--" && leading.peek().is_none() {
            return Some(at + 1);
        } else if arg.starts_with('-') {
            at += usize::from(valued.split(' ').any(|option| option == arg));
        } else if let Some(choices) = leading.next() {
            table::fits(choices, arg).then_some(())?;
        } else if !is_assignment(arg) {
            break;
        }
        at += 1;
    }
    leading.peek().is_none().then_some(at.min(args.len()))
}

fn xargs(call: &Call) -> Result<Option<Inner>, Unreadable> {
    let start = command_start(&call.args, "", "-I -J -n -P -L -d -E -s -a -j").unwrap_or_default();
    let (options, words) = call.args.split_at(start);
    let (words, listed) =
        words.iter().position(|word| word == ":::").map_or((words, &[][..]), |at| (&words[..at], &words[at + 1..]));
    let mut items: Vec<_> =
        call.input.split_ascii_whitespace().map(str::to_owned).chain(listed.iter().cloned()).collect();
    if items.is_empty() {
        items.push(UNKNOWN.to_owned());
    }
    let options = Call { args: options.to_vec(), ..Call::default() };
    let placeholder = options.values("-I|-J").find(|text| !text.is_empty()).unwrap_or("{}");
    let mut filled = fill(words, placeholder, &items)?;
    if filled == words {
        filled.append(&mut items);
    }
    Ok((!words.is_empty()).then(|| Inner::Call(Call { input: String::new(), ..call.running(filled) })))
}

/// `-delete`, and `rm` under `-exec`, reach through a whole tree as `rm -r` does.
fn find_actions(find: &Call) -> Result<Vec<Inner>, Unreadable> {
    let mut actions = Vec::new();
    let mut args = find.args.iter();
    while let Some(arg) = args.next() {
        let words: Vec<String> = match arg.as_str() {
            "-delete" => vec!["rm".into(), "{}".into()],
            "-exec" | "-execdir" | "-ok" => {
                args.by_ref().take_while(|arg| *arg != ";" && *arg != "+").cloned().collect()
            }
            _ => continue,
        };
        if actions.len() == MAX_ACTIONS {
            return Err(Unreadable::TooLarge);
        }
        let mut action = find.running(fill(&words, "{}", &output::found(find))?);
        if matches!(action.program.as_str(), "rm" | "unlink") {
            action.args.insert(0, "-r".into());
        }
        actions.push(Inner::Call(action));
    }
    Ok(actions)
}

/// Repeats each word that has the placeholder, once for each item. A script stays one word, with a line for each.
fn fill(words: &[String], placeholder: &str, items: &[String]) -> Result<Vec<String>, Unreadable> {
    let item_bytes: usize = items.iter().map(String::len).sum();
    let (mut filled, mut bytes) = (Vec::new(), 0_usize);
    for word in words {
        let uses = word.matches(placeholder).count();
        if uses == 0 {
            filled.push(word.clone());
            continue;
        }
        bytes = bytes
            .saturating_add(uses.saturating_mul(item_bytes))
            .saturating_add(word.len().saturating_mul(items.len()));
        if bytes > MAX_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let copies = items.iter().map(|item| word.replace(placeholder, item));
        if word.contains(' ') {
            filled.push(copies.collect::<Vec<_>>().join("\n"));
        } else {
            filled.extend(copies);
        }
    }
    Ok(filled)
}
