//! Quoting and expansions inside one word.

use super::Parser;
use crate::commands::shell::Unreadable;
use crate::commands::shell::syntax::{Segment, ShellWord};

impl<'a> Parser<'a> {
    pub fn word(&mut self) -> Result<ShellWord<'a>, Unreadable> {
        self.count_word()?;
        let mut parts = Vec::with_capacity(1);
        loop {
            let bare = self.until(|byte| !byte.is_ascii_alphanumeric() && b" \t\r\n;&|()<>'\"\\$`".contains(&byte));
            if !bare.is_empty() {
                parts.push(Segment::Bare(bare));
            }
            let part = if self.eat("'") {
                Segment::Literal(self.single_quoted()?.into())
            } else if self.eat("$'") {
                Segment::Literal(self.c_string()?.into())
            } else if self.eat("\"") || self.eat("$\"") {
                Segment::Quoted(self.text(Some(b'"'))?)
            } else if self.eat("\\\n") || self.eat("\\\r\n") {
                continue;
            } else if self.eat("\\") {
                Segment::Literal(self.character().into())
            } else if self.eat("<(") || self.eat(">(") {
                Segment::Process(self.parenthesised()?)
            } else if bare.ends_with(['=', '@', '!', '?', '*', '+']) && self.eat("(") {
                Segment::List(self.nested(|parser| parser.words_until(")"))?)
            } else if matches!(self.peek(), Some(b'$' | b'`')) {
                self.expansion()?
            } else {
                return Ok(ShellWord(parts));
            };
            parts.push(part);
        }
    }

    /// Text in which only expansions and a few escapes are special, through `close` or else to the end.
    pub fn text(&mut self, close: Option<u8>) -> Result<ShellWord<'a>, Unreadable> {
        let mut parts = Vec::new();
        loop {
            let in_braces = close == Some(b'}');
            let plain = self
                .until(|byte| b"\\$`".contains(&byte) || Some(byte) == close || (in_braces && b"\"'".contains(&byte)));
            if !plain.is_empty() {
                parts.push(Segment::Literal(plain.into()));
            }
            match self.peek() {
                next if next == close => {
                    self.at += usize::from(close.is_some());
                    return Ok(ShellWord(parts));
                }
                None => {
                    return Err(Unreadable::Syntax(if in_braces { "an unclosed `${`" } else { "an unclosed `\"`" }));
                }
                Some(b'"') => {
                    self.at += 1;
                    parts.push(Segment::Quoted(self.text(Some(b'"'))?));
                }
                Some(b'\'') => {
                    self.at += 1;
                    parts.push(Segment::Literal(self.single_quoted()?.into()));
                }
                Some(b'$') if in_braces && self.eat("$'") => parts.push(Segment::Literal(self.c_string()?.into())),
                Some(b'\\') => {
                    self.at += 1;
                    match self.peek() {
                        Some(b'\n') => self.at += 1,
                        next if in_braces || next == close || matches!(next, Some(b'\\' | b'$' | b'`')) => {
                            parts.push(Segment::Literal(self.character().into()));
                        }
                        _ => parts.push(Segment::Literal("\\".into())),
                    }
                }
                Some(_) => parts.push(self.expansion()?),
            }
        }
    }

    /// What starts at a `$` or a backtick.
    fn expansion(&mut self) -> Result<Segment<'a>, Unreadable> {
        if self.eat("`") {
            return self.backticks();
        }
        self.at += 1;
        if let Some(inside) = self.arithmetic() {
            Ok(Segment::Arithmetic(inside))
        } else if self.eat("(") {
            Ok(Segment::Substitution(self.parenthesised()?))
        } else if self.eat("{") {
            let name = self.name();
            Ok(Segment::Variable(name, self.nested(|parser| parser.text(Some(b'}')))?))
        } else {
            let name = self.name();
            Ok(if name.is_empty() { Segment::Bare("$") } else { Segment::Variable(name, ShellWord::default()) })
        }
    }

    fn name(&mut self) -> &'a str {
        match self.peek() {
            Some(b'@' | b'*' | b'?' | b'$' | b'!' | b'#') => self.character(),
            _ => self.until(|byte| !byte.is_ascii_alphanumeric() && byte != b'_'),
        }
    }

    fn character(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.chars().next().map_or(0, char::len_utf8);
        self.at += length;
        &rest[..length]
    }

    fn single_quoted(&mut self) -> Result<&'a str, Unreadable> {
        let text = self.until(|byte| byte == b'\'');
        if self.eat("'") { Ok(text) } else { Err(Unreadable::Syntax("an unclosed `'`")) }
    }

    fn backticks(&mut self) -> Result<Segment<'a>, Unreadable> {
        let mut source = String::new();
        loop {
            source += self.until(|byte| byte == b'`' || byte == b'\\');
            if self.eat("`") {
                return Ok(Segment::Backticks(source));
            } else if !self.eat("\\") {
                return Err(Unreadable::Syntax("an unclosed backtick"));
            } else if !matches!(self.peek(), Some(b'`' | b'\\' | b'$')) {
                source.push('\\');
            }
            source += self.character();
        }
    }

    /// The inside of `$'…'`.
    fn c_string(&mut self) -> Result<String, Unreadable> {
        let mut text = String::new();
        loop {
            text += self.until(|byte| byte == b'\'' || byte == b'\\');
            if self.eat("'") {
                return Ok(text);
            } else if !self.eat("\\") {
                return Err(Unreadable::Syntax("an unclosed `'`"));
            }
            match self.peek() {
                Some(b'0'..=b'7') => text.extend(self.code_point(8, 3)),
                _ => match self.character() {
                    "n" => text.push('\n'),
                    "t" => text.push('\t'),
                    "x" => text.extend(self.code_point(16, 2)),
                    "u" => text.extend(self.code_point(16, 4)),
                    other => text += other,
                },
            }
        }
    }

    fn code_point(&mut self, radix: u32, most_digits: usize) -> Option<char> {
        let rest = self.rest();
        let digits = rest.chars().take(most_digits).take_while(|c| c.is_digit(radix)).count();
        self.at += digits;
        u32::from_str_radix(&rest[..digits], radix).ok().and_then(char::from_u32)
    }
}
