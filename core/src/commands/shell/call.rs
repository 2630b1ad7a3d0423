//! One run of one program.

use std::rc::Rc;

use super::place::{self, Place};
use super::table::{self, ALIASES};

/// The short options of git's subcommands that take a value.
const GIT_VALUED_LETTERS: [(&str, &str); 7] = [
    ("checkout", "bB"),
    ("clean", "e"),
    ("push", "o"),
    ("restore", "s"),
    ("stash", "m"),
    ("switch", "cC"),
    ("worktree", "bB"),
];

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
    /// The name that it was called by, where the tables know it by another.
    pub alias: Option<String>,
    pub args: Vec<String>,
    /// Standard input, as far as it can be told.
    pub input: String,

    /// The working directory, relative to the one that the command line starts in, or absolute.
    pub dir: Rc<str>,
    /// Where it runs if an earlier `cd` has failed, and the line has gone on regardless.
    pub dir_without_cd: Option<Rc<str>>,
    /// Whether it runs in a container or on another machine.
    pub elsewhere: bool,
    /// Whether its output goes down a pipe.
    pub piped: bool,
    pub status: Status,
    /// Whether something such as `RAILS_ENV=test` points it at the data that tests use.
    pub in_test_environment: bool,
    /// Whether it writes over a file that its own pipeline has yet to read.
    pub empties_own_input: bool,
}

impl Call {
    /// A call of these words, where the command line starts.
    pub fn of(words: &[&str]) -> Self {
        Self { dir: ".".into(), ..Self::default() }.running(words.iter().map(|word| (*word).to_owned()))
    }

    /// The same surroundings, running other words.
    pub(super) fn running(&self, words: impl IntoIterator<Item = String>) -> Self {
        let mut words = words.into_iter();
        let name = words.next().map(|path| plain_name(&path)).unwrap_or_default();
        let usual = ALIASES.rows(&name).next();
        let (program, alias) = match usual {
            Some(usual) => (usual.to_owned(), Some(name)),
            None => (name, None),
        };
        Self {
            program,
            alias,
            args: words.collect(),
            input: self.input.clone(),
            dir: self.dir.clone(),
            dir_without_cd: self.dir_without_cd.clone(),
            ..*self
        }
    }

    /// Whether it calls the program that a user has named. `rg` is not `grep` here, though the tables take it so.
    pub fn runs(&self, name: &str) -> bool {
        let own = self.alias.as_ref().unwrap_or(&self.program);
        let may_have_extras = name.contains(['/', '\\', '.', '@']) || name.ends_with(|c: char| c.is_ascii_digit());
        table::fits(name, own) || (may_have_extras && name.split('|').any(|name| table::fits(&plain_name(name), own)))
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

    /// The same call with the values of these short options set apart, as in `curl -sXDELETE`.
    pub fn with_values_detached(&self, letters: &str) -> Self {
        Self { args: self.args.iter().flat_map(|arg| detach_value(arg, letters)).collect(), ..self.clone() }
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

    /// Whether an argument such as `RAILS_ENV=test` or `--env test` selects the environment of tests.
    pub(super) fn names_test_environment(&self) -> bool {
        let assigned = self.args.iter().filter_map(|arg| Some(arg.split_once("_ENV=")?.1));
        assigned
            .chain(self.values(if self.program == "rails" { "-e|--environment" } else { "--env" }))
            .any(|name| table::listed("test_environments", name))
    }

    /// A path that it names, as seen from the directory that the command line starts in.
    pub fn path(&self, path: &str) -> String {
        place::join(&self.dir, path)
    }

    /// Where a path that it names lies, given the project's absolute directory if that is known.
    pub fn place(&self, path: &str, project: Option<&str>) -> Place {
        Place::of(&self.path(path), project.filter(|_| !self.elsewhere))
    }

    /// A git call as seen from its subcommand, which becomes the program. `-C` changes the directory.
    pub fn git_subcommand(&self) -> Option<Self> {
        if self.program != "git" {
            return None;
        }
        let mut dir = self.dir.clone();
        let mut args = self.args.iter();
        loop {
            match args.next()?.as_str() {
                "-C" | "--work-tree" => dir = place::change_dir(&dir, args.next()?),
                "-c" | "--git-dir" | "--namespace" => drop(args.next()),
                flag if flag.starts_with('-') => {}
                name => {
                    let valued = GIT_VALUED_LETTERS.iter().find(|(subcommand, _)| *subcommand == name);
                    let letters = valued.map_or("", |(_, letters)| letters);
                    let args = args.flat_map(|arg| detach_value(arg, letters)).collect();
                    return Some(Self { program: name.into(), args, dir, ..self.running([]) });
                }
            }
        }
    }

    /// The start of the call, for quoting.
    pub fn command_line(&self) -> String {
        let words = std::iter::once(&self.program).chain(&self.args).filter(|word| !word.is_empty());
        words.take(12).map(|word| word.chars().take(200).collect::<String>()).collect::<Vec<_>>().join(" ")
    }
}

/// Splits `-qbfix` into `-q`, `-b` and `fix`, so that the letters of a value are not taken for flags.
fn detach_value(arg: &str, valued_letters: &str) -> Vec<String> {
    let cluster = arg.strip_prefix('-').filter(|cluster| !cluster.starts_with('-')).unwrap_or_default();
    let Some(at) = cluster.find(|letter| valued_letters.contains(letter)) else { return vec![arg.to_owned()] };
    let words = [format!("-{}", &cluster[..at]), format!("-{}", &cluster[at..=at]), cluster[at + 1..].to_owned()];
    words.into_iter().filter(|word| !matches!(word.as_str(), "" | "-")).collect()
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

/// The name under which the tables know a program: `tofu` is `terraform`.
pub(super) fn program_name(path: &str) -> String {
    let name = plain_name(path);
    let usual = ALIASES.rows(&name).next();
    usual.map_or(name, str::to_owned)
}

/// `/usr/bin/Python3.12` is `python`, and `prisma@latest` is `prisma`.
fn plain_name(path: &str) -> String {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(&file);
    let name = name.split('@').next().unwrap_or(name);
    let name = match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        stem @ ("python" | "pip") => stem,
        _ if name.starts_with("mkfs.") => "mkfs",
        _ => name,
    };
    name.to_owned()
}
