//! Braces, subshells, conditions, loops and functions. Each leaves only the commands inside it.

use super::{MISPLACED, Parser, closes};
use crate::commands::shell::Unreadable;
use crate::commands::shell::syntax::{Command, Segment, ShellWord};

const UNFINISHED: Unreadable = Unreadable::Syntax("an unfinished `if`, `case`, loop or block");

type Commands<'a> = Result<Vec<Command<'a>>, Unreadable>;

impl<'a> Parser<'a> {
    /// A compound command with its redirections, if one comes next.
    pub fn compound(&mut self) -> Result<Option<Command<'a>>, Unreadable> {
        let mut command = match self.keyword() {
            "" if self.peek() == Some(b'(') => self.subshell_or_arithmetic()?,
            "[[" => {
                self.eat("[[");
                call_of("test", self.words_until("]]")?)
            }
            keyword @ ("{" | "if" | "while" | "until" | "for" | "select" | "case") => {
                self.eat(keyword);
                self.count_word()?;
                Command { body: self.nested(|parser| parser.body(keyword))?, ..Command::default() }
            }
            _ => return Ok(None),
        };
        self.skip_blanks();
        while self.redirect(&mut command.redirects)? {
            self.skip_blanks();
            // After a redirection's target, a keyword is an ordinary word.
            if closes(self.keyword()) {
                return Err(MISPLACED);
            }
        }
        Ok(Some(command))
    }

    fn subshell_or_arithmetic(&mut self) -> Result<Command<'a>, Unreadable> {
        if let Some(inside) = self.arithmetic() {
            self.count_word()?;
            return Ok(call_of("let", vec![ShellWord(vec![Segment::Arithmetic(inside)])]));
        }
        self.eat("(");
        let subshell = self.parenthesised()?;
        if subshell.is_empty() { Err(MISPLACED) } else { Ok(Command { subshell, ..Command::default() }) }
    }

    fn body(&mut self, keyword: &str) -> Commands<'a> {
        let mut body = match keyword {
            "{" => return self.commands_through("}"),
            "if" => self.branches()?,
            "case" => self.arms()?,
            "for" | "select" => self.for_loop()?,
            _ => {
                let mut body = self.condition("do")?;
                body.append(&mut self.commands_through("done")?);
                body
            }
        };
        // Any branch or round may be the last to run, so no command in it is sure to give the exit status.
        body.push(Command::default());
        Ok(body)
    }

    /// One or more commands, and the keyword that ends them.
    fn commands_through(&mut self, keyword: &str) -> Commands<'a> {
        let commands = self.commands()?;
        if !commands.is_empty() && self.eat_keyword(keyword) { Ok(commands) } else { Err(UNFINISHED) }
    }

    fn condition(&mut self, keyword: &str) -> Commands<'a> {
        Ok(self.commands_through(keyword)?.into_iter().map(|command| Command { tested: true, ..command }).collect())
    }

    fn branches(&mut self) -> Commands<'a> {
        let mut body = Vec::new();
        loop {
            body.append(&mut self.condition("then")?);
            let mut branch = self.commands()?;
            if branch.is_empty() {
                return Err(UNFINISHED);
            }
            body.append(&mut branch);
            if self.eat_keyword("else") {
                // An empty condition marks where the one before it ceases to hold.
                body.push(Command { tested: true, ..Command::default() });
                body.append(&mut self.commands_through("fi")?);
                return Ok(body);
            } else if self.eat_keyword("fi") {
                return Ok(body);
            } else if !self.eat_keyword("elif") {
                return Err(UNFINISHED);
            }
        }
    }

    fn for_loop(&mut self) -> Commands<'a> {
        let mut body = vec![self.loop_header()?];
        self.skip_lines();
        if self.eat_keyword("do") {
            body.append(&mut self.commands_through("done")?);
        } else if self.eat_keyword("{") {
            body.append(&mut self.commands_through("}")?);
        } else {
            return Err(UNFINISHED);
        }
        Ok(body)
    }

    /// `name in a b;` becomes the call `for name a b`, which the walker knows.
    fn loop_header(&mut self) -> Result<Command<'a>, Unreadable> {
        self.skip_blanks();
        if let Some(inside) = self.arithmetic() {
            // `((start; test; step))`. Further semicolons may stand inside a quote or a substitution.
            if inside.matches(';').count() < 2 {
                return Err(UNFINISHED);
            }
            self.skip_blanks();
            self.eat(";");
            return Ok(call_of("let", vec![ShellWord(vec![Segment::Arithmetic(inside)])]));
        }
        let mut words = vec![self.required_word()?];
        let is_ended = self.eat(";");
        self.skip_lines();
        if is_ended || !self.eat_keyword("in") {
            words.push(ShellWord(vec![Segment::Variable("@", ShellWord::default())]));
            return Ok(call_of("for", words));
        }
        self.skip_blanks();
        while self.peek() != Some(b'\n') && !self.eat(";") {
            words.push(self.required_word()?);
        }
        Ok(call_of("for", words))
    }

    fn arms(&mut self) -> Commands<'a> {
        let mut body = vec![call_of("test", vec![self.required_word()?])];
        self.skip_lines();
        if !self.eat_keyword("in") {
            return Err(UNFINISHED);
        }
        loop {
            self.skip_lines();
            if self.eat_keyword("esac") {
                return Ok(body);
            }
            body.push(call_of("test", self.patterns()?));
            body.append(&mut self.commands()?);
            let has_separator = self.eat(";;&") || self.eat(";;") || self.eat(";&");
            if !has_separator && self.keyword() != "esac" {
                return Err(UNFINISHED);
            }
        }
    }

    /// The `a|b)` that opens an arm of a `case`.
    fn patterns(&mut self) -> Result<Vec<ShellWord<'a>>, Unreadable> {
        self.eat("(");
        let mut patterns = vec![self.required_word()?];
        while self.eat("|") {
            patterns.push(self.required_word()?);
        }
        if self.eat(")") { Ok(patterns) } else { Err(UNFINISHED) }
    }

    /// A word, and the blanks around it.
    fn required_word(&mut self) -> Result<ShellWord<'a>, Unreadable> {
        self.skip_blanks();
        let word = self.word()?;
        self.skip_blanks();
        if word.0.is_empty() { Err(UNFINISHED) } else { Ok(word) }
    }

    pub fn function(&mut self) -> Result<Command<'a>, Unreadable> {
        self.eat("function");
        self.required_word()?;
        self.eat_empty_parentheses();
        self.function_body()
    }

    pub fn eat_empty_parentheses(&mut self) -> bool {
        let inside = self.rest().strip_prefix('(').map(|rest| rest.trim_start_matches([' ', '\t']));
        let Some(after) = inside.and_then(|rest| rest.strip_prefix(')')) else { return false };
        self.at = self.source.len() - after.len();
        true
    }

    /// A function counts as run where it is defined, though its status is not the script's.
    pub fn function_body(&mut self) -> Result<Command<'a>, Unreadable> {
        self.skip_lines();
        let body = self.compound()?.ok_or(UNFINISHED)?;
        Ok(Command { body: vec![Command { tested: true, ..body }], ..Command::default() })
    }

    /// `coproc command`, or `coproc NAME { … }`. It runs in the background.
    pub fn coprocess(&mut self) -> Result<Command<'a>, Unreadable> {
        self.eat("coproc");
        self.skip_blanks();
        let start = self.at;
        self.until(|byte| !byte.is_ascii_uppercase() && byte != b'_');
        self.skip_blanks();
        if self.keyword() != "{" && self.peek() != Some(b'(') {
            self.at = start;
        }
        let command = self.nested(Self::command)?;
        Ok(Command { subshell: vec![Command { tested: true, ..command }], ..Command::default() })
    }
}

fn call_of<'a>(program: &'a str, mut words: Vec<ShellWord<'a>>) -> Command<'a> {
    words.insert(0, ShellWord(vec![Segment::Bare(program)]));
    Command { words, ..Command::default() }
}
