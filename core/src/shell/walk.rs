//! Follows a parsed script as the shell would, and records the calls that it makes.

use std::ops::Range;
use std::rc::Rc;

use super::parse::{self, Heredoc, Link, Redirect, Step};
use super::word::{Part, Word};
use super::wrap::{self, Inner};
use super::{Call, MAX_BYTES, MAX_DEPTH, MAX_WORDS, Status, UNKNOWN, Unreadable, inline, output, place};

/// Text is handled several times on its way through quotes, wrappers and pipes.
const PASSES: usize = 8;

pub(super) struct Walker {
    calls: Vec<Call>,
    /// Oldest first. A subshell's are cut off when it ends. A file that the script wrote is kept as `>path`.
    pub(super) variables: Vec<(String, Vec<String>)>,
    pub(super) dir: Rc<str>,
    earlier_dir: Rc<str>,
    errexit: bool,
    pipefail: bool,
    bytes_left: usize,
    words_left: usize,
}

/// The surroundings of a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame<'a> {
    pub depth: usize,
    pub heredocs: &'a [Heredoc<'a>],
    pub input: &'a str,
    pub status: Status,
    pub piped: bool,
    pub elsewhere: bool,
}

impl Frame<'_> {
    pub fn deeper(self) -> Result<Self, Unreadable> {
        if self.depth < MAX_DEPTH { Ok(Self { depth: self.depth + 1, ..self }) } else { Err(Unreadable::TooDeep) }
    }

    /// The frame of a substitution.
    pub fn captured(self) -> Self {
        Self { input: "", status: Status::Hidden, piped: true, ..self }
    }
}

pub(super) fn calls(source: &str) -> Result<Vec<Call>, Unreadable> {
    let mut walker = Walker {
        calls: Vec::new(),
        variables: Vec::new(),
        dir: ".".into(),
        earlier_dir: UNKNOWN.into(),
        errexit: false,
        pipefail: false,
        bytes_left: PASSES * MAX_BYTES,
        words_left: 3 * MAX_WORDS,
    };
    walker.script(source, Frame { status: Status::Shown, ..Frame::default() })?;
    Ok(walker.calls)
}

impl Walker {
    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), Unreadable> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Unreadable::TooLarge)?;
        Ok(())
    }

    pub(super) fn spend_words(&mut self, words: usize) -> Result<(), Unreadable> {
        self.words_left = self.words_left.checked_sub(words).ok_or(Unreadable::TooLarge)?;
        Ok(())
    }

    /// Walks source text in a subshell, and returns what it prints.
    pub(super) fn script(&mut self, source: &str, frame: Frame) -> Result<String, Unreadable> {
        self.spend(source.len())?;
        let script = parse::script(source, frame.depth)?;
        self.subshell(&script.steps, Frame { heredocs: &script.heredocs, ..frame })
    }

    pub(super) fn subshell(&mut self, steps: &[Step], frame: Frame) -> Result<String, Unreadable> {
        let before = (self.dir.clone(), self.earlier_dir.clone(), self.errexit, self.pipefail);
        let variables = self.variables.len();
        let printed = self.steps(steps, frame.deeper()?)?;
        (self.dir, self.earlier_dir, self.errexit, self.pipefail) = before;
        self.variables.truncate(variables);
        Ok(printed)
    }

    fn steps(&mut self, steps: &[Step], frame: Frame) -> Result<String, Unreadable> {
        let (mut printed, mut pipe, mut previous) = (String::new(), frame.input.to_owned(), Link::Next);
        for (step, reach) in steps.iter().zip(reaches(steps)) {
            let shown = previous != Link::Or
                && !(step.tested || reach.swallowed)
                && (self.pipefail || step.link != Link::Pipe)
                && (reach.last_list || (self.errexit && !reach.before_and));
            let status = if shown { frame.status } else { Status::Hidden };
            let piped = frame.piped || step.link == Link::Pipe;
            let dir = self.dir.clone();
            let text = self.step(step, Frame { input: &std::mem::take(&mut pipe), status, piped, ..frame })?;
            self.spend(text.len())?;
            if step.link == Link::Pipe {
                // Each part of a pipeline is a subshell.
                (pipe, self.dir) = (text, dir);
            } else {
                printed += &text;
            }
            previous = step.link;
        }
        Ok(printed)
    }

    fn step(&mut self, step: &Step, frame: Frame) -> Result<String, Unreadable> {
        let input = self.redirected_input(&step.redirects, frame)?;
        let frame = Frame { input: input.as_deref().unwrap_or(frame.input), ..frame };
        let mut printed = if step.subshell.is_empty() { String::new() } else { self.subshell(&step.subshell, frame)? };
        let (words, passing) = self.words(&step.words, frame)?;
        let Frame { status, piped, elsewhere, .. } = frame;
        let here = Call { dir: self.dir.clone(), status, piped, elsewhere, ..Call::default() };
        if let Some(path) = words.first() {
            let is_shell =
                |text: &String| text.lines().next().is_some_and(|line| line.starts_with("#!") && line.ends_with("sh"));
            let source = if path.contains('/') { self.written(path)?.filter(is_shell) } else { None };
            let call = Call { input: frame.input.to_owned(), ..here.running(words) };
            printed += &match source {
                Some(source) => self.hosted(&source, &call, frame)?,
                None => self.run(call, frame)?,
            };
            self.variables.drain(passing);
        }
        self.redirect_output(&step.redirects, &printed, &here, frame)?;
        Ok(printed)
    }

    /// Records a call for each file written, and remembers what went into it.
    fn redirect_output(
        &mut self,
        redirects: &[Redirect],
        printed: &str,
        here: &Call,
        frame: Frame,
    ) -> Result<(), Unreadable> {
        for redirect in redirects {
            let (operator, word) = match redirect {
                Redirect::Write(word) => (">", word),
                Redirect::Append(word) => (">>", word),
                _ => continue,
            };
            let paths = self.values(word, frame)?;
            for path in paths.iter().filter(|path| !printed.is_empty() && !path.starts_with("/dev/")) {
                self.spend(printed.len())?;
                let name = self.file_variable(path);
                match self.lookup(&name).filter(|_| operator == ">>") {
                    Some(texts) => texts.push(printed.to_owned()),
                    None => self.variables.push((name, vec![printed.to_owned()])),
                }
            }
            self.calls.push(Call { program: operator.into(), args: paths, ..here.clone() });
        }
        Ok(())
    }

    fn redirected_input(&mut self, redirects: &[Redirect], frame: Frame) -> Result<Option<String>, Unreadable> {
        let mut input = None;
        for redirect in redirects {
            input = Some(match redirect {
                Redirect::Read(word) => {
                    if let [Part::Process(steps)] = &word.0[..] {
                        self.subshell(steps, frame.captured())?
                    } else {
                        let path = self.values(word, frame)?.concat();
                        self.written(&path)?.unwrap_or_else(|| UNKNOWN.to_owned())
                    }
                }
                Redirect::Text(word) => self.values(word, frame)?.join("\n"),
                Redirect::Heredoc(index) => self.heredoc(&frame.heredocs[*index], frame)?,
                Redirect::Write(_) | Redirect::Append(_) => continue,
            });
        }
        Ok(input)
    }

    /// Expands a command's words, and makes the assignments among them. The range holds those that end with it.
    fn words(&mut self, words: &[Word], frame: Frame) -> Result<(Vec<String>, Range<usize>), Unreadable> {
        let declares = |first: &String| matches!(first.as_str(), "export" | "local" | "declare" | "readonly");
        let (mut fields, mut assigned) = (Vec::new(), Vec::new());
        for word in words {
            match word.0.first() {
                Some(Part::Bare(text)) if fields.first().is_none_or(declares) && wrap::is_assignment(text) => {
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
        let file = if call.program == "cat" { call.operands("").pop() } else { call.values("-f|--file").next() };
        if let Some(text) = file.map(|path| self.written(path)).transpose()?.flatten() {
            call.input = text;
        }
        self.spend_words(call.args.len() + 1)?;
        self.spend(call.input.len() + call.args.iter().map(String::len).sum::<usize>())?;
        self.builtin(&call);
        let mut inners = wrap::inside(&call)?;
        let unwrapped = !inners.is_empty();
        inners.append(&mut inline::effects(&call));
        let mut printed = String::new();
        if !unwrapped {
            printed = output::of(&call);
            self.calls.push(call.clone());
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

    /// Walks a script that another shell runs. The arguments of `host` are its positional parameters.
    fn hosted(&mut self, source: &str, host: &Call, frame: Frame) -> Result<String, Unreadable> {
        let (dir, variables) = (std::mem::replace(&mut self.dir, host.dir.clone()), self.variables.len());
        if !host.args.is_empty() {
            self.variables.extend(["1", "@"].map(|name| (name.to_owned(), host.args.clone())));
        }
        let frame = Frame { input: &host.input, elsewhere: host.elsewhere, status: host.status, ..frame };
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
            }
            "set" => {
                self.errexit = (self.errexit || call.has("-e")) && !call.options().any(|arg| arg == "+e");
                if call.options().any(|arg| arg == "pipefail") {
                    self.pipefail = call.has("-o");
                }
            }
            "for" => {
                if let [name, _, values @ ..] = &call.args[..] {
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

    fn file_variable(&self, path: &str) -> String {
        format!(">{}", place::join(&self.dir, path))
    }

    /// What the script has itself written to a file.
    fn written(&mut self, path: &str) -> Result<Option<String>, Unreadable> {
        let name = self.file_variable(path);
        let text = self.lookup(&name).map(|text| text.concat());
        self.spend(text.as_ref().map_or(0, String::len))?;
        Ok(text)
    }
}

/// What lies between a step and the end of its script.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// An `||` or `&` later in its list takes its failure.
    swallowed: bool,
    /// An `&&` follows in its list, which exempts it from `set -e`.
    before_and: bool,
    /// No other list follows.
    last_list: bool,
}

fn reaches(steps: &[Step]) -> Vec<Reach> {
    let mut reach = Reach::default();
    let backwards = steps.iter().rev().enumerate().map(|(from_end, step)| {
        match step.link {
            Link::Next | Link::Background => {
                reach = Reach { swallowed: step.link == Link::Background, before_and: false, last_list: from_end == 0 };
            }
            Link::Or => reach.swallowed = true,
            Link::And => reach.before_and = true,
            Link::Pipe => {}
        }
        reach
    });
    let mut reaches: Vec<_> = backwards.collect();
    reaches.reverse();
    reaches
}
