//! Applies a row of `wrappers.txt`, whose heading explains the columns.

use super::{Inner, is_assignment, script, script_from_input};
use crate::commands::shell::call::program_name;
use crate::commands::shell::table::{self, CHECKS, DESTRUCTIVE, WRAPPERS};
use crate::commands::shell::{Call, Status, place};

pub(super) struct Row<'a> {
    leading: &'a str,
    valued: &'static str,
    traits: &'static str,
}

impl<'a> Row<'a> {
    pub fn new(row: &'static str) -> Self {
        let mut columns = row.split(':').map(str::trim);
        let mut next = || columns.next().unwrap_or_default();
        Self { leading: next(), valued: next(), traits: next() }
    }

    /// The row of a wrapper that the user has named, from the words after its program.
    pub const fn own(leading: &'a str) -> Self {
        Self { leading, valued: "", traits: "quoted" }
    }

    fn has(&self, name: &str) -> bool {
        self.traits.split(' ').any(|word| word == name)
    }

    fn setting(&self, prefix: &str) -> Option<&'static str> {
        self.traits.split(' ').find_map(|word| word.strip_prefix(prefix))
    }

    /// What the call runs, if it is of this row.
    pub fn apply(&self, call: &Call) -> Option<Inner> {
        let mut start = self.command_start(&call.args)?;
        if self.has("dashes") {
            start = call.args.iter().position(|arg| arg == "--").map_or(start, |dashes| dashes + 1);
        }
        if let Some(marks) = self.setting("after=") {
            start = call.args.iter().position(|arg| table::fits(marks, arg))? + 1;
        }
        let own_args = if self.has("only") { &call.args } else { &call.args[..start] };
        let own = Call { args: own_args.to_vec(), ..Call::default() };
        let host = self.host(call, &own);
        let words = &call.args[start..];
        let script_options = self.traits.split(' ').find(|word| word.starts_with('-'));
        match script_options.and_then(|options| own.values(options).next()) {
            Some(source) => Some(script(&host, source.to_owned())),
            None if words.is_empty() || self.has("only") => self.has("stdin").then(|| script_from_input(&host))?,
            None if self.has("joined") || (self.has("quoted") && words.len() == 1) => {
                Some(script(&host, words.join(" ")))
            }
            None if self.has("each") => Some(script(&host, words.join("\n"))),
            None => Some(Inner::Call(host.running(words.iter().cloned()))),
        }
    }

    /// The surroundings that the wrapper gives its command. `own` holds the wrapper's options.
    fn host(&self, call: &Call, own: &Call) -> Call {
        let mut host = call.running([]);
        host.elsewhere |= self.has("elsewhere");
        if self.has("detached") {
            host.status = Status::Hidden;
        }
        if let Some(dir) = self.setting("dir=").and_then(|options| own.values(options).next()) {
            host.dir = place::change_dir(&host.dir, dir);
        }
        host
    }

    /// Where the wrapped command starts: after the wrapper's leading words, options and assignments.
    ///
    /// An option that the row does not list may take a value too. So for each such option one more word may be passed
    /// over, if that leads from a word that is no known program to one that is.
    pub fn command_start(&self, args: &[String]) -> Option<usize> {
        let mut leading = self.leading.split_ascii_whitespace().peekable();
        let mut first_guess = None;
        let mut doubtful_values = 0;
        let mut at = 0;
        while let Some(arg) = args.get(at) {
            if arg == "--" && leading.peek().is_none() {
                return first_guess.or(Some(at + 1));
            } else if self.valued.split(' ').any(|option| option == arg) {
                at += 1;
            } else if arg.starts_with('-') {
                let may_take_next = !arg.contains('=') && args.get(at + 1).is_some_and(|next| !next.starts_with('-'));
                doubtful_values += usize::from(may_take_next);
            } else if let Some(choices) = leading.peek() {
                if table::fits(choices, arg) {
                    leading.next();
                } else {
                    doubtful_values = doubtful_values.checked_sub(1)?;
                }
            } else if !is_assignment(arg) {
                if doubtful_values == 0 && first_guess.is_none() || is_known_program(arg) {
                    return Some(at);
                } else if doubtful_values == 0 {
                    break;
                }
                doubtful_values -= 1;
                if !arg.starts_with(|c: char| c.is_ascii_digit()) {
                    first_guess.get_or_insert(at);
                }
            }
            at += 1;
        }
        leading.peek().is_none().then_some(first_guess.unwrap_or(at.min(args.len())))
    }
}

/// Whether any table has the program.
pub(crate) fn is_known_program(word: &str) -> bool {
    let name = program_name(word);
    ["programs", "sql_clients", "runners_of_many"].iter().any(|list| table::listed(list, &name))
        || [&CHECKS, &DESTRUCTIVE, &WRAPPERS].iter().any(|table| table.rows(&name).next().is_some())
}
