//! One run of one program.

use std::rc::Rc;

use super::place::{self, Place};
use super::table;

/// What the exit status of the whole command line says about one call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Status {
    /// Nothing: a pipe, an `||` or a later command stands in between.
    #[default]
    Hidden,
    /// The line fails if this call does.
    Shown,
}

/// A program with its arguments, expanded and free of wrappers.
#[derive(Debug, Clone, Default)]
pub(crate) struct Call {
    /// The program's usual name, in lower case and without a directory. A redirection is a call of `>` or `>>`.
    pub program: String,
    pub args: Vec<String>,
    /// Standard input, as far as it can be told.
    pub input: String,

    /// The working directory, relative to the one that the command line starts in, or absolute.
    pub dir: Rc<str>,
    /// Whether it runs in a container or on another machine.
    pub elsewhere: bool,
    /// Whether its output goes down a pipe.
    pub piped: bool,
    pub status: Status,
}

impl Call {
    /// The same surroundings, running other words.
    pub(super) fn running(&self, words: impl IntoIterator<Item = String>) -> Self {
        let mut words = words.into_iter();
        let program = words.next().map(|path| program_name(&path)).unwrap_or_default();
        Self { program, args: words.collect(), input: self.input.clone(), dir: self.dir.clone(), ..*self }
    }

    pub fn is_redirection(&self) -> bool {
        matches!(self.program.as_str(), ">" | ">>")
    }

    /// Whether it only sets the scene for other calls, as `cd` and `echo` do.
    pub fn is_incidental(&self) -> bool {
        self.is_redirection() || table::listed("incidental_calls", &self.program)
    }

    /// The arguments before any `--`.
    pub fn options(&self) -> impl Iterator<Item = &str> {
        self.args.iter().map(String::as_str).take_while(|arg| *arg != "--")
    }

    /// Whether any of the `|`-separated flags is given. `-f` is also found in `-rf`, and `--force` in `--force=true`.
    pub fn has(&self, flags: &str) -> bool {
        self.options().any(|arg| arg.starts_with('-') && flags.split('|').any(|flag| is_flag(arg, flag)))
    }

    /// The values of the `|`-separated options, given as `-o value`, `-ovalue` or `--option=value`.
    pub fn values<'a>(&'a self, options: &'a str) -> impl Iterator<Item = &'a str> {
        self.args.iter().enumerate().filter(|(_, arg)| arg.starts_with('-')).filter_map(move |(index, arg)| {
            options.split('|').find_map(|option| match arg.strip_prefix(option)? {
                "" => self.args.get(index + 1).map(String::as_str),
                value => value.strip_prefix('=').or((option.len() == 2).then_some(value)),
            })
        })
    }

    /// The arguments that are neither flags nor the values of the `|`-separated options.
    pub fn operands(&self, valued: &str) -> Vec<&str> {
        let mut operands = Vec::new();
        let mut args = self.args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            if arg == "--" {
                operands.extend(args.by_ref());
            } else if !arg.starts_with('-') {
                operands.push(arg);
            } else if valued.split('|').any(|option| option == arg) {
                args.next();
            }
        }
        operands
    }

    /// Whether it only describes itself, or what it would do.
    pub fn is_rehearsal(&self) -> bool {
        table::REHEARSALS.matches(self).is_some()
            || self.options().last() == Some("--version")
            || self.options().any(|arg| {
                let (flag, value) = arg.split_once('=').unwrap_or((arg, ""));
                flag.starts_with('-') && table::listed("rehearsal_flags", flag) && !matches!(value, "none" | "false")
            })
    }

    /// Where a path that it names lies, given the project's absolute directory if that is known.
    pub fn place(&self, path: &str, project: Option<&str>) -> Place {
        Place::of(&place::join(&self.dir, path), project.filter(|_| !self.elsewhere))
    }

    /// A git call as seen from its subcommand, which becomes the program. `-C` changes the directory.
    pub fn git_subcommand(&self) -> Option<Self> {
        if self.program != "git" {
            return None;
        }
        let (mut dir, mut args) = (self.dir.clone(), self.args.iter());
        loop {
            match args.next()?.as_str() {
                "-C" | "--work-tree" => dir = place::change_dir(&dir, args.next()?),
                "-c" | "--git-dir" | "--namespace" => drop(args.next()),
                flag if flag.starts_with('-') => {}
                name => {
                    return Some(Self { program: name.into(), args: args.cloned().collect(), dir, ..self.running([]) });
                }
            }
        }
    }

    /// The start of the call, for quoting.
    pub fn spelt(&self) -> String {
        let words = std::iter::once(&self.program).chain(&self.args).filter(|word| !word.is_empty());
        words.take(12).map(|word| word.chars().take(200).collect::<String>()).collect::<Vec<_>>().join(" ")
    }
}

fn is_flag(arg: &str, flag: &str) -> bool {
    match flag.as_bytes() {
        [b'-', letter] => {
            let mut cluster = arg.bytes().skip(1);
            cluster.clone().all(|byte| byte.is_ascii_alphanumeric()) && cluster.any(|byte| byte == *letter)
        }
        _ => arg.strip_prefix(flag).is_some_and(|rest| rest.is_empty() || (rest.starts_with('=') && rest != "=false")),
    }
}

/// `/usr/bin/Python3.12` is `python`, `prisma@latest` is `prisma`, and `tofu` is `terraform`.
fn program_name(path: &str) -> String {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(&file);
    let name = name.split('@').next().unwrap_or(name);
    let name = match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        stem @ ("python" | "pip") => stem,
        _ if name.starts_with("mkfs.") => "mkfs",
        _ => name,
    };
    table::ALIASES.rows(name).next().unwrap_or(name).to_owned()
}
