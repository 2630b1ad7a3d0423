//! Bash's grammar, with extended patterns on. This file has lists, pipelines and simple commands.

mod compound;
mod redirect;
mod word;

use super::syntax::{Command, Heredoc, Link, Script, Segment, ShellWord};
use super::{MAX_DEPTH, MAX_WORDS, Unreadable};

/// The longest `(( ))` that is told from two opening subshells.
const MAX_ARITHMETIC_BYTES: usize = 1024;
const LONGEST_KEYWORD: usize = "function".len();

const MISPLACED: Unreadable = Unreadable::Syntax("an operator or a keyword out of place");

pub(super) struct Parser<'a> {
    pub source: &'a str,
    pub at: usize,
    pub heredocs: Vec<Heredoc<'a>>,
    bodies_read: usize,
    depth: usize,
    words: usize,
}

pub(super) fn script(source: &str, depth: usize) -> Result<Script<'_>, Unreadable> {
    let mut parser = Parser::new(source, depth);
    let commands = parser.commands()?;
    if parser.peek().is_some() {
        return Err(MISPLACED);
    }
    Ok(Script { commands, heredocs: parser.heredocs })
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, depth: usize) -> Self {
        Self { source, at: 0, heredocs: Vec::new(), bodies_read: 0, depth, words: 0 }
    }

    pub fn rest(&self) -> &'a str {
        self.source.get(self.at..).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// Consumes text up to the first byte that `stop` accepts, which must begin a character.
    pub fn until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(stop).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Unreadable>) -> Result<T, Unreadable> {
        if self.depth >= MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn count_word(&mut self) -> Result<(), Unreadable> {
        self.words += 1;
        if self.words > MAX_WORDS { Err(Unreadable::TooLarge) } else { Ok(()) }
    }

    /// The commands after a `(`, through its `)`.
    pub fn parenthesised(&mut self) -> Result<Vec<Command<'a>>, Unreadable> {
        self.count_word()?;
        let commands = self.nested(Self::commands)?;
        if self.eat(")") { Ok(commands) } else { Err(Unreadable::Syntax("an unclosed `(`")) }
    }

    /// Consumes `((…))` if it is arithmetic, and returns what is inside.
    pub fn arithmetic(&mut self) -> Option<&'a str> {
        let inside = self.rest().strip_prefix("((")?;
        let mut open = 1;
        let end = inside.bytes().take(MAX_ARITHMETIC_BYTES).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        })?;
        inside[end..].starts_with("))").then(|| {
            self.at += end + "(())".len();
            &inside[..end]
        })
    }

    /// The words up to `close`, with no meaning given to operators: an array, an extended pattern, or the inside of `[[ ]]`.
    pub fn words_until(&mut self, close: &str) -> Result<Vec<ShellWord<'a>>, Unreadable> {
        let mut words = Vec::new();
        loop {
            self.skip_lines();
            if self.eat(close) {
                return Ok(words);
            }
            match self.peek() {
                None => return Err(Unreadable::Syntax("an unclosed bracket")),
                Some(b'|' | b'&' | b';' | b'(' | b')' | b'<' | b'>') => {
                    self.at += 1;
                    // In a regular expression, a `#` straight after a bracket starts no comment.
                    self.until(|byte| byte != b'#' || close != "]]");
                }
                Some(_) => words.push(self.word()?),
            }
        }
    }

    /// The commands up to the end of the text, a `)`, a `;;` or a keyword that closes something.
    fn commands(&mut self) -> Result<Vec<Command<'a>>, Unreadable> {
        let mut commands = Vec::new();
        let mut previous = Link::Next;
        loop {
            self.skip_lines();
            if matches!(previous, Link::Next | Link::Background) && self.at_end_of_list() {
                return Ok(commands);
            }
            let mut command = if previous == Link::Pipe { self.command()? } else { self.first_of_pipeline()? };
            command.link = self.link()?;
            previous = command.link;
            commands.push(command);
        }
    }

    fn at_end_of_list(&self) -> bool {
        matches!(self.peek(), None | Some(b')')) || self.at_end_of_arm() || closes(self.keyword())
    }

    fn at_end_of_arm(&self) -> bool {
        self.rest().starts_with(";;") || self.rest().starts_with(";&")
    }

    /// The next word as it is written, if it is short enough to be a keyword.
    fn keyword(&self) -> &'a str {
        let rest = self.rest();
        let mut start = rest.bytes().chain([b'\n']).take(LONGEST_KEYWORD + 1);
        let length = start
            .position(|byte| {
                matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
            })
            .unwrap_or(0);
        let goes_on = rest[length..].starts_with("<(") || rest[length..].starts_with(">(");
        if goes_on { "" } else { &rest[..length] }
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.rest().starts_with(keyword) && self.keyword() == keyword && self.eat(keyword)
    }

    /// A command with any `!` and `time` before it, which may also stand alone.
    fn first_of_pipeline(&mut self) -> Result<Command<'a>, Unreadable> {
        let start = self.at;
        let mut negated = false;
        loop {
            if self.eat_keyword("!") {
                negated = true;
            } else if !self.rest().starts_with("time --") && self.eat_keyword("time") {
                self.eat_keyword("-p");
            } else {
                break;
            }
        }
        if self.at > start && matches!(self.peek(), None | Some(b'\n' | b';')) && !self.at_end_of_arm() {
            self.count_word()?;
            return Ok(Command::default());
        }
        Ok(Command { tested: negated, ..self.command()? })
    }

    fn command(&mut self) -> Result<Command<'a>, Unreadable> {
        if let Some(command) = self.compound()? {
            return Ok(command);
        }
        match self.keyword() {
            "function" => self.function(),
            "coproc" => self.coprocess(),
            keyword if closes(keyword) || matches!(keyword, "!" | "in" | "]]") => Err(MISPLACED),
            _ => self.simple_command(),
        }
    }

    fn simple_command(&mut self) -> Result<Command<'a>, Unreadable> {
        let mut command = Command { words: Vec::with_capacity(1), ..Command::default() };
        let mut is_redirected = false;
        loop {
            self.skip_blanks();
            if self.redirect(&mut command.redirects)? {
                is_redirected = true;
                continue;
            }
            match self.peek() {
                None | Some(b'\n' | b';' | b'&' | b'|' | b')') => break,
                Some(b'(') if !is_redirected && is_function_name(&command.words) && self.eat_empty_parentheses() => {
                    return self.function_body();
                }
                Some(b'(') => return Err(MISPLACED),
                Some(_) => command.words.push(self.word()?),
            }
        }
        if command.words.is_empty() && !is_redirected { Err(MISPLACED) } else { Ok(command) }
    }

    fn link(&mut self) -> Result<Link, Unreadable> {
        self.skip_blanks();
        if self.peek() == Some(b'\n') || self.at_end_of_list() {
            return Ok(Link::Next);
        }
        let links = [
            ("&&", Link::And),
            ("||", Link::Or),
            ("|&", Link::Pipe),
            ("|", Link::Pipe),
            ("&", Link::Background),
            (";", Link::Next),
        ];
        links.into_iter().find(|(token, _)| self.eat(token)).map(|(_, link)| link).ok_or(MISPLACED)
    }

    fn skip_blanks(&mut self) {
        loop {
            self.until(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
            if !(self.eat("\\\n") || self.eat("\\\r\n")) {
                break;
            }
        }
        if self.peek() == Some(b'#') {
            self.until(|byte| byte == b'\n');
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            while self.bodies_read < self.heredocs.len() {
                self.heredoc_body();
            }
            self.skip_blanks();
        }
    }
}

fn closes(keyword: &str) -> bool {
    matches!(keyword, "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
}

fn is_function_name(words: &[ShellWord]) -> bool {
    matches!(words, [word] if !matches!(word.0.first(), Some(Segment::Bare(text)) if text.contains('=')))
}
