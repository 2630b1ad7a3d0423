//! Programs that run a command on each of many items: `xargs`, `parallel`, `find` and `fd`.

use super::row::Row;
use super::{Inner, script};
use crate::commands::shell::{Call, MAX_BYTES, UNKNOWN, Unreadable, output, table};

/// No more commands than this are followed out of one `find`.
const MAX_ACTIONS: usize = 16;

/// The options of `xargs` and `parallel` that take a value, as a row of `wrappers.txt`.
const XARGS: &str = ": -I -J -n -N -P -L -d -E -s -S -a -j --arg-file --delimiter --max-args --max-chars --max-procs \
                     --process-slot-var --jobs --joblog --results --colsep --halt --timeout --tmpdir --workdir --sshlogin";

pub(super) fn xargs(call: &Call) -> Result<Option<Inner>, Unreadable> {
    let is_parallel = call.program == "parallel";
    let end = call.args.iter().position(|arg| arg.starts_with(":::")).unwrap_or(call.args.len());
    let (args, listed) = call.args.split_at(end);
    let (options, words) = args.split_at(Row::new(XARGS).command_start(args).unwrap_or_default());
    let options = Call { args: options.to_vec(), ..Call::default() };
    let placeholder = options.values("-I|-J|--replace").find(|text| !text.is_empty());

    let takes_lines = is_parallel || placeholder.is_some() || options.has("-0|-d|-i|--null|--delimiter|--replace");
    let mut items: Vec<_> =
        call.input.split(|c: char| c == '\n' || (c == ' ' && !takes_lines)).map(str::to_owned).collect();
    items.extend(listed.iter().skip(1).cloned());
    items.retain(|item| !item.is_empty());
    if items.is_empty() || listed.first().is_some_and(|mark| mark == "::::") {
        items = vec![UNKNOWN.to_owned()];
    }

    let host = Call { input: String::new(), ..call.running([]) };
    if words.is_empty() || (is_parallel && words == ["{}"]) {
        // With no command, `parallel` runs the items themselves.
        return Ok(is_parallel.then(|| script(&host, items.join("\n"))));
    }
    let mut filled = fill(words, placeholder.unwrap_or("{}"), &items)?;
    if filled == words && words.last().is_some_and(|last| is_script_flag(last)) {
        filled.push(items.join("\n"));
    } else if filled == words {
        filled.append(&mut items);
    }
    // `parallel` hands its command to a shell.
    let is_script = is_parallel && words[0].contains(' ');
    Ok(Some(if is_script { script(&host, filled.join(" ")) } else { Inner::Call(host.running(filled)) }))
}

/// `fd -e log -x rm` is `find -name '*.log' -exec rm {}`.
pub(super) fn fd_action(fd: &Call) -> Result<Option<Inner>, Unreadable> {
    let Some(at) = fd.args.iter().position(|arg| table::fits("-x|--exec|--exec-batch", arg)) else { return Ok(None) };
    let search = Call { args: fd.args[..at].to_vec(), ..Call::default() };
    let operands = search.operands("-e|--extension|-t|--type|-d|--max-depth|-E|--exclude");
    let name = match (search.values("-e|--extension").next(), operands.first()) {
        (Some(extension), _) => format!("*.{extension}"),
        (None, Some(pattern)) if *pattern != "." => pattern.replace(['\\', '^', '$'], ""),
        (None, _) => "*".to_owned(),
    };
    let start = ["find", operands.get(1).unwrap_or(&"."), "-name", &name, "-exec"].map(str::to_owned);
    let words = start.into_iter().chain(fd.args[at + 1..].iter().cloned()).chain(["{}".to_owned()]);
    Ok(find_actions(&fd.running(words))?.pop())
}

/// `-delete`, and `rm` under `-exec`, reach through a whole tree as `rm -r` does.
pub(super) fn find_actions(find: &Call) -> Result<Vec<Inner>, Unreadable> {
    let mut actions = Vec::new();
    let mut args = find.args.iter();
    while let Some(arg) = args.next() {
        let words: Vec<String> = match arg.as_str() {
            "-delete" => vec!["rm".into(), "{}".into()],
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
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

/// A shell's `-c`, perhaps after other letters.
fn is_script_flag(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.ends_with('c')
}

/// Repeats each word that has the placeholder, once for each item. A script stays one word, with a line for each.
fn fill(words: &[String], placeholder: &str, items: &[String]) -> Result<Vec<String>, Unreadable> {
    let item_bytes: usize = items.iter().map(String::len).sum();
    let mut filled = Vec::new();
    let mut bytes = 0_usize;
    for (at, word) in words.iter().enumerate() {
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
        let follows_script_flag = at > 0 && is_script_flag(&words[at - 1]);
        if word.contains(' ') || follows_script_flag {
            filled.push(copies.collect::<Vec<_>>().join("\n"));
        } else {
            filled.extend(copies);
        }
    }
    Ok(filled)
}
