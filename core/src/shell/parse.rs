//! The shell's grammar, down to words.
//!
//! Compound commands are flattened: `if`, `while`, `case` and braces leave only the commands inside them.

use super::word::{Part, Word};
use super::{MAX_DEPTH, MAX_WORDS, Unreadable};

/// The longest `(( ))` that is told from two opening subshells.
const MAX_ARITHMETIC_BYTES: usize = 256;

pub(super) struct Script<'a> {
    pub steps: Vec<Step<'a>>,
    pub heredocs: Vec<Heredoc<'a>>,
}

/// A simple command or a subshell.
#[derive(Default)]
pub(super) struct Step<'a> {
    pub words: Vec<Word<'a>>,
    pub subshell: Vec<Step<'a>>,
    pub redirects: Vec<Redirect<'a>>,
    /// Whether `if`, `while` or `!` takes its exit status.
    pub tested: bool,
    pub link: Link,
}

/// What follows a step.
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
    Write(Word<'a>),
    Append(Word<'a>),
    Read(Word<'a>),
    Text(Word<'a>),
    /// An index into [`Script::heredocs`], since the body comes later in the source.
    Heredoc(usize),
}

pub(super) struct Heredoc<'a> {
    pub body: &'a str,
    pub expands: bool,
    delimiter: String,
    indented: bool,
}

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
    let steps = parser.steps()?;
    if parser.peek().is_some() {
        return Err(Unreadable::Syntax("an unmatched `)`"));
    }
    Ok(Script { steps, heredocs: parser.heredocs })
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

    /// The steps after a `(`, through its `)`.
    pub fn parenthesised(&mut self) -> Result<Vec<Step<'a>>, Unreadable> {
        self.count_word()?;
        let steps = self.nested(Self::steps)?;
        if self.eat(")") { Ok(steps) } else { Err(Unreadable::Syntax("an unclosed `(`")) }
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

    /// The words up to `close`, with no meaning given to operators: an array, a pattern, or the inside of `[[ ]]`.
    pub fn words_until(&mut self, close: &str) -> Result<Vec<Word<'a>>, Unreadable> {
        let mut words = Vec::new();
        loop {
            self.skip_lines();
            if self.eat(close) {
                return Ok(words);
            }
            match self.peek() {
                None => return Err(Unreadable::Syntax("an unclosed bracket")),
                Some(b'|' | b'&' | b';' | b'(' | b')' | b'<' | b'>') => self.at += 1,
                Some(_) => words.push(self.word()?),
            }
        }
    }

    fn steps(&mut self) -> Result<Vec<Step<'a>>, Unreadable> {
        let mut steps = Vec::new();
        loop {
            self.skip_lines();
            if matches!(self.peek(), None | Some(b')')) {
                return Ok(steps);
            }
            let mut step = self.step()?;
            step.link = self.link()?;
            steps.push(step);
        }
    }

    fn step(&mut self) -> Result<Step<'a>, Unreadable> {
        let mut step = Step { words: Vec::with_capacity(1), ..Step::default() };
        let start = self.at;
        loop {
            self.skip_blanks();
            if self.redirect(&mut step.redirects)? {
                continue;
            }
            match self.peek() {
                None | Some(b'\n' | b';' | b'&' | b'|' | b')') => break,
                Some(b'(') => self.parenthesis(&mut step)?,
                Some(_) => {
                    let word = self.word()?;
                    if !step.words.is_empty() || !self.keyword(&word, &mut step)? {
                        step.words.push(word);
                    }
                }
            }
        }
        if self.at == start {
            self.count_word()?;
        }
        Ok(step)
    }

    fn parenthesis(&mut self, step: &mut Step<'a>) -> Result<(), Unreadable> {
        if let Some(inside) = self.arithmetic() {
            step.words = vec![Word(vec![Part::Bare("let")]), Word(vec![Part::Arithmetic(inside)])];
            return self.count_word();
        }
        self.at += 1;
        self.skip_blanks();
        if step.words.len() <= 1 && self.eat(")") {
            // A function's name. Its body follows, and counts as run.
            step.words.clear();
        } else {
            step.subshell.append(&mut self.parenthesised()?);
        }
        Ok(())
    }

    /// Deals with a reserved word at the start of a step, or returns false.
    fn keyword(&mut self, word: &Word<'a>, step: &mut Step<'a>) -> Result<bool, Unreadable> {
        let [Part::Bare(keyword)] = word.0[..] else { return Ok(false) };
        match keyword {
            "if" | "elif" | "while" | "until" | "!" => step.tested = true,
            "then" | "else" | "fi" | "do" | "done" | "esac" | "{" | "}" | "coproc" => {}
            "function" => {
                self.skip_blanks();
                self.word()?;
            }
            "case" | "[[" => {
                step.words.push(Word(vec![Part::Bare("test")]));
                step.words.append(&mut self.words_until(if keyword == "case" { ")" } else { "]]" })?);
                if keyword == "case" {
                    // The first arm follows without a separator, so the subject becomes a step apart.
                    step.subshell.push(Step { words: std::mem::take(&mut step.words), ..Step::default() });
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn link(&mut self) -> Result<Link, Unreadable> {
        if self.eat(";;&") || self.eat(";;") || self.eat(";&") {
            self.skip_lines();
            if !self.rest().starts_with("esac") {
                self.words_until(")")?;
            }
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
        Ok(links.into_iter().find(|(token, _)| self.eat(token)).map_or(Link::Next, |(_, link)| link))
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect<'a>>) -> Result<bool, Unreadable> {
        let rest = self.rest();
        let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if !after_number.starts_with(['<', '>', '&']) || after_number[1..].starts_with('(') {
            return Ok(false);
        }
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">|", ">&", ">"];
        let Some(operator) = operators.into_iter().find(|operator| after_number.starts_with(operator)) else {
            return Ok(false);
        };
        self.at += rest.len() - after_number.len() + operator.len();
        self.skip_blanks();
        let start = self.at;
        let target = self.word()?;
        let spelt = &self.source[start..self.at];
        match operator {
            _ if spelt.is_empty() => return Err(Unreadable::Syntax("a redirection with no target")),
            "<&" | ">&" if spelt.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
            "<<<" => redirects.push(Redirect::Text(target)),
            "<<" | "<<-" => {
                let delimiter = spelt.replace(['\'', '"', '\\'], "");
                redirects.push(Redirect::Heredoc(self.heredocs.len()));
                let (expands, indented) = (delimiter == spelt, operator == "<<-");
                self.heredocs.push(Heredoc { body: "", expands, delimiter, indented });
            }
            "<" | "<&" => redirects.push(Redirect::Read(target)),
            ">>" | "&>>" | "<>" => redirects.push(Redirect::Append(target)),
            _ => redirects.push(Redirect::Write(target)),
        }
        Ok(true)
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

    /// Like the shell, takes the rest of the text if the delimiter never comes.
    fn heredoc_body(&mut self) {
        let rest = self.rest();
        let heredoc = &mut self.heredocs[self.bodies_read];
        self.bodies_read += 1;
        let mut length = 0;
        for line in rest.split_inclusive('\n') {
            let text = if heredoc.indented { line.trim_start_matches('\t') } else { line };
            let after = text.strip_prefix(&heredoc.delimiter);
            // Bash also lets `EOF)` end both the body and the substitution around it.
            if let Some(after) = after.filter(|after| matches!(*after, "" | "\n" | "\r\n") || after.starts_with(')')) {
                self.at += line.len() - if after.starts_with(')') { after.len() } else { 0 };
                break;
            }
            length += line.len();
        }
        heredoc.body = &rest[..length];
        self.at += length;
    }
}
