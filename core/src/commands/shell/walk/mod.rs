//! Follows a parsed script as the shell would, and records the calls that it makes.

mod absence;
mod expand;
mod redirect;
mod status;

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use self::absence::Absence;
use super::syntax::{Command, Heredoc, Link, Segment, ShellWord};
use super::wrappers::{self, Aliases, Inner};
use super::{
    Call, MAX_BYTES, MAX_DEPTH, MAX_WORDS, Status, UNKNOWN, Unreadable, Walk, cmdlets, inline, output, parse, place,
    table,
};

/// Text is handled several times on its way through quotes, wrappers and pipes.
const PASSES: usize = 8;

/// Only the latest assignments are searched, so that a run of them stays linear.
const MAX_VARIABLES: usize = 128;

/// What the use of an alias is charged. Aliases that use others can double the work at each step.
const WORDS_PER_ALIAS: usize = 500;

struct Walker<'a> {
    walk: Walk,
    own_wrappers: &'a [String],
    /// Oldest first. A subshell's are cut off when it ends. A file that the script wrote is kept as `>path`.
    variables: Vec<(String, Vec<String>)>,
    aliases: Aliases,
    dir: Rc<str>,
    earlier_dir: Rc<str>,
    /// Where the shell still is if its latest `cd` has failed.
    dir_without_cd: Option<Rc<str>>,
    made_folders: BTreeSet<String>,
    options: status::Options,
    bytes_left: usize,
    words_left: usize,
}

/// The surroundings of a command.
#[derive(Clone, Copy, Default)]
struct Frame<'a> {
    depth: usize,
    heredocs: &'a [Heredoc<'a>],
    input: &'a str,
    status: Status,
    piped: bool,
    elsewhere: bool,
    in_test_environment: bool,
}

impl Frame<'_> {
    fn deeper(self) -> Result<Self, Unreadable> {
        if self.depth < MAX_DEPTH { Ok(Self { depth: self.depth + 1, ..self }) } else { Err(Unreadable::TooDeep) }
    }

    /// The frame of a substitution.
    fn captured(self) -> Self {
        Self { input: "", status: Status::Hidden, piped: true, ..self }
    }
}

pub(super) fn run(source: &str, own_wrappers: &[String]) -> Result<Walk, Unreadable> {
    let mut walker = Walker {
        walk: Walk::default(),
        own_wrappers,
        variables: Vec::new(),
        aliases: Aliases::default(),
        dir: ".".into(),
        earlier_dir: UNKNOWN.into(),
        dir_without_cd: None,
        made_folders: BTreeSet::new(),
        options: status::Options::default(),
        bytes_left: PASSES * MAX_BYTES,
        words_left: 3 * MAX_WORDS,
    };
    walker.script(source, Frame { status: Status::Shown, ..Frame::default() })?;
    Ok(walker.walk)
}

impl Walker<'_> {
    fn spend(&mut self, bytes: usize) -> Result<(), Unreadable> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Unreadable::TooLarge)?;
        Ok(())
    }

    fn spend_words(&mut self, words: usize) -> Result<(), Unreadable> {
        self.words_left = self.words_left.checked_sub(words).ok_or(Unreadable::TooLarge)?;
        Ok(())
    }

    /// Walks source text in a subshell, and returns what it prints.
    fn script(&mut self, source: &str, frame: Frame) -> Result<String, Unreadable> {
        self.spend(source.len())?;
        let script = parse::script(source, frame.depth)?;
        self.subshell(&script.commands, Frame { heredocs: &script.heredocs, ..frame })
    }

    fn subshell(&mut self, commands: &[Command], frame: Frame) -> Result<String, Unreadable> {
        let dir = self.dir.clone();
        let earlier_dir = self.earlier_dir.clone();
        let dir_without_cd = self.dir_without_cd.clone();
        let options = self.options;
        let variables = self.variables.len();
        let printed = self.commands(commands, frame.deeper()?)?;
        self.dir = dir;
        self.earlier_dir = earlier_dir;
        self.dir_without_cd = dir_without_cd;
        self.options = options;
        self.variables.truncate(variables);
        Ok(printed)
    }

    fn commands(&mut self, commands: &[Command], frame: Frame) -> Result<String, Unreadable> {
        let mut printed = String::new();
        let mut pipe = frame.input.to_owned();
        let mut previous = Link::Next;
        let mut inputs = Vec::new();
        // Where the list began, unless it answers a failure itself.
        let mut list_start = Some(self.dir.clone());
        let mut absence = None;
        for (command, sequel) in commands.iter().zip(status::sequels(commands)) {
            let status =
                if sequel.shows_failure(command, previous, self.options) { frame.status } else { Status::Hidden };
            let piped = frame.piped || command.link == Link::Pipe;
            let dir = self.dir.clone();
            let (input, first_call) = (&std::mem::take(&mut pipe), self.walk.calls.len());
            let text = self.command(command, Frame { input, status, piped, ..frame }, &mut inputs)?;
            self.spend(text.len())?;
            absence = Absence::after(absence, command, &mut self.walk.calls[first_call..]);
            if command.link == Link::Pipe {
                pipe = text;
                // Each part of a pipeline is a subshell, so its `cd` ends with it.
                self.dir = dir;
            } else {
                printed += &text;
                inputs.clear();
            }
            if command.link == Link::Or || command.tested {
                list_start = None;
            }
            if command.link == Link::Next
                && let Some(start) = list_start.replace(self.dir.clone())
            {
                self.doubt_cd_from(start);
            }
            previous = command.link;
        }
        Ok(printed)
    }

    /// The next list runs whether or not a `cd` in this one has worked.
    fn doubt_cd_from(&mut self, start: Rc<str>) {
        if start != self.dir && !self.options.errexit && !self.made_folders.contains(&*self.dir) {
            self.dir_without_cd = Some(start);
        }
    }

    /// `inputs` gathers the files that the command's pipeline may read.
    fn command(&mut self, command: &Command, frame: Frame, inputs: &mut Vec<String>) -> Result<String, Unreadable> {
        let input = self.redirected_input(&command.redirects, frame, inputs)?;
        let frame = Frame { input: input.as_deref().unwrap_or(frame.input), ..frame };
        let mut printed =
            if command.subshell.is_empty() { String::new() } else { self.subshell(&command.subshell, frame)? };
        if !command.body.is_empty() {
            printed += &self.commands(&command.body, frame.deeper()?)?;
        }
        let (words, passing) = self.words(&command.words, frame)?;
        let Frame { status, piped, elsewhere, .. } = frame;
        let in_test_environment = frame.in_test_environment || self.selects_test_environment();
        let (dir, dir_without_cd) = (self.dir.clone(), self.dir_without_cd.clone());
        let here = Call { dir, dir_without_cd, elsewhere, piped, status, in_test_environment, ..Call::default() };
        if let Some(path) = words.first() {
            let is_shell =
                |text: &String| text.lines().next().is_some_and(|line| line.starts_with("#!") && line.ends_with("sh"));
            let source = if path.contains('/') { self.written(path)?.filter(is_shell) } else { None };
            let mut call = Call { input: frame.input.to_owned(), ..here.running(words) };
            if call.program == "tee" {
                call.empties_own_input = self.is_pipelines_input(&call, inputs)?;
            }
            if command.link == Link::Pipe || !command.redirects.is_empty() {
                inputs.extend(redirect::possible_inputs(&call));
            }
            printed += &match source {
                Some(source) => self.hosted(&source, &call, frame)?,
                None => self.run(call, frame)?,
            };
            self.variables.drain(passing);
        }
        self.redirect_output(&command.redirects, &printed, &here, frame, inputs)?;
        Ok(printed)
    }

    /// Expands a command's words, and makes the assignments among them. The range holds those that end with it.
    fn words(&mut self, words: &[ShellWord], frame: Frame) -> Result<(Vec<String>, Range<usize>), Unreadable> {
        let declares = |first: &String| matches!(first.as_str(), "export" | "local" | "declare" | "readonly");
        let mut fields = Vec::new();
        let mut assigned = Vec::new();
        for word in words {
            match word.0.first() {
                Some(Segment::Bare(text)) if fields.first().is_none_or(declares) && wrappers::is_assignment(text) => {
                    let name = text.split('=').next().unwrap_or_default();
                    let values = self.values(word, frame)?.into_iter().map(|mut text| text.split_off(name.len() + 1));
                    assigned.push((name.to_owned(), values.collect()));
                }
                _ => fields.append(&mut self.fields(word, frame)?),
            }
        }
        let passing = if fields.first().is_none_or(declares) { 0 } else { assigned.len() };
        self.variables.append(&mut assigned);
        Ok((fields, self.variables.len() - passing..self.variables.len()))
    }

    /// Records a call, or else the calls that it stands for, and returns what it prints.
    fn run(&mut self, mut call: Call, frame: Frame) -> Result<String, Unreadable> {
        self.follow_alias(&call, frame)?;
        if let Some(posix) = cmdlets::as_posix(&call) {
            self.walk.outer_calls.push(std::mem::replace(&mut call, posix));
        }
        call.in_test_environment |= call.names_test_environment();
        let file = if call.program == "cat" { call.operands("").pop() } else { call.values("-f|--file").next() };
        if let Some(text) = file.map(|path| self.written(path)).transpose()?.flatten() {
            call.input = text;
        }
        self.spend_words(call.args.len() + 1)?;
        self.spend(call.input.len() + call.args.iter().map(String::len).sum::<usize>())?;
        self.builtin(&call);
        let mut inners = wrappers::inside(&call, self.own_wrappers)?;
        let is_wrapper = !inners.is_empty();
        inners.append(&mut inline::effects(&call));
        let mut printed = String::new();
        if is_wrapper {
            self.walk.outer_calls.push(Call { input: String::new(), ..call });
        } else {
            printed = output::of(&call);
            self.walk.calls.push(call);
        }
        for inner in inners {
            let frame = frame.deeper()?;
            printed += &match inner {
                Inner::Call(inner) => self.run(inner, frame)?,
                Inner::Script(source, host) => self.hosted(&source, &host, frame)?,
                Inner::File(path, inner) => match self.written(&path)? {
                    Some(source) => self.hosted(&source, &inner, frame)?,
                    None => self.run(inner, frame)?,
                },
            };
        }
        Ok(printed)
    }

    /// Walks what an alias stands for. The call counts as written too, since a shell may ignore its aliases.
    fn follow_alias(&mut self, call: &Call, frame: Frame) -> Result<(), Unreadable> {
        self.aliases.define(call);
        if let Some((alias, source, host)) = self.aliases.take(call) {
            self.spend_words(WORDS_PER_ALIAS)?;
            self.hosted(&source, &host, frame)?;
            self.aliases.put_back(alias);
        }
        Ok(())
    }

    /// Walks a script that another shell runs. The arguments of `host` are its positional parameters.
    fn hosted(&mut self, source: &str, host: &Call, frame: Frame) -> Result<String, Unreadable> {
        let dir = std::mem::replace(&mut self.dir, host.dir.clone());
        let variables = self.variables.len();
        if !host.args.is_empty() {
            self.variables.extend(["1", "@"].map(|name| (name.to_owned(), host.args.clone())));
        }
        let Call { elsewhere, status, in_test_environment, .. } = *host;
        let frame = Frame { input: &host.input, elsewhere, status, in_test_environment, ..frame };
        let printed = self.script(source, frame)?;
        self.dir = dir;
        self.variables.truncate(variables);
        Ok(printed)
    }

    fn builtin(&mut self, call: &Call) {
        match call.program.as_str() {
            "cd" | "pushd" | "popd" => {
                let back = call.program == "popd" || call.args == ["-"];
                let to = call.operands("").first().copied().unwrap_or("~");
                let dir = if back { self.earlier_dir.clone() } else { place::change_dir(&self.dir, to) };
                self.earlier_dir = std::mem::replace(&mut self.dir, dir);
                self.dir_without_cd = None;
            }
            "mkdir" => self.made_folders.extend(call.operands("-m").into_iter().map(|path| call.path(path))),
            "set" => {
                self.options.errexit =
                    (self.options.errexit || call.has("-e")) && !call.options().any(|arg| arg == "+e");
                if call.options().any(|arg| arg == "pipefail") {
                    self.options.pipefail = call.has("-o");
                }
            }
            "for" => {
                if let [name, values @ ..] = &call.args[..] {
                    self.variables.push((name.clone(), values.to_vec()));
                }
            }
            "read" => {
                let lines = if call.input.is_empty() { UNKNOWN } else { &call.input }.lines();
                let name = call.args.last().cloned().unwrap_or_default();
                self.variables.push((name, lines.map(str::to_owned).collect()));
            }
            _ => {}
        }
    }

    /// Whether the latest variable such as `RAILS_ENV` is set to `test`.
    fn selects_test_environment(&self) -> bool {
        let mut recent = self.variables.iter().rev().take(MAX_VARIABLES);
        let latest = recent.find(|(name, _)| name.ends_with("_ENV"));
        latest.is_some_and(|(_, values)| values.iter().all(|value| table::listed("test_environments", value)))
    }
}
