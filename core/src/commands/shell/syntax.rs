//! A parsed script.

use std::borrow::Cow;

pub(super) struct Script<'a> {
    pub commands: Vec<Command<'a>>,
    pub heredocs: Vec<Heredoc<'a>>,
}

/// A simple command, a subshell or a compound command.
#[derive(Default)]
pub(super) struct Command<'a> {
    pub words: Vec<ShellWord<'a>>,
    pub subshell: Vec<Command<'a>>,
    /// The commands inside braces, a loop, an `if` or a `case`, which run in the same shell.
    pub body: Vec<Command<'a>>,
    pub redirects: Vec<Redirect<'a>>,
    /// Whether `if`, `while` or `!` takes its exit status.
    pub tested: bool,
    pub link: Link,
}

/// What follows a command.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Link {
    #[default]
    Next,
    And,
    Or,
    Pipe,
    Background,
}

pub(super) enum Redirect<'a> {
    Write(ShellWord<'a>),
    Append(ShellWord<'a>),
    Read(ShellWord<'a>),
    Text(ShellWord<'a>),
    /// An index into [`Script::heredocs`], since the body comes later in the source.
    Heredoc(usize),
}

pub(super) struct Heredoc<'a> {
    pub body: &'a str,
    pub expands: bool,
    pub delimiter: String,
    pub indented: bool,
}

#[derive(Default)]
pub(super) struct ShellWord<'a>(pub Vec<Segment<'a>>);

pub(super) enum Segment<'a> {
    Bare(&'a str),
    Literal(Cow<'a, str>),
    /// The inside of double quotes, whose expansions are not split into fields.
    Quoted(ShellWord<'a>),
    /// `$name`, or `${name…}` with whatever follows the name.
    Variable(&'a str, ShellWord<'a>),
    Substitution(Vec<Command<'a>>),
    /// The old form of a substitution, which has to be unescaped before it is parsed.
    Backticks(String),
    /// `<(…)` or `>(…)`.
    Process(Vec<Command<'a>>),
    Arithmetic(&'a str),
    /// The `(…)` of an array or an extended pattern.
    List(Vec<ShellWord<'a>>),
}
