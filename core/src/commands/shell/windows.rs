//! Rewrites PowerShell and `cmd` as POSIX shell text, so that one walker follows all three.
//!
//! Only the shape of a script is kept: its commands, pipes, variables and redirections. Every block in brackets
//! becomes a substitution, so the commands in it count as run.

use super::{Dialect, MAX_DEPTH, Unreadable, table};
use crate::base::text::shell_quoted;

pub(super) fn to_posix(source: &str, dialect: Dialect) -> Result<String, Unreadable> {
    Translator { rest: source, is_cmd: dialect == Dialect::Cmd, depth: 0 }.statements(None)
}

struct Translator<'a> {
    rest: &'a str,
    is_cmd: bool,
    depth: usize,
}

impl<'a> Translator<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn take_through(&mut self, close: &str) -> Result<&'a str, Unreadable> {
        let (taken, rest) = self.rest.split_once(close).ok_or(Unreadable::Syntax("an unclosed quote or comment"))?;
        self.rest = rest;
        Ok(taken)
    }

    /// The statements through a closing bracket, or to the end.
    fn statements(&mut self, close: Option<&str>) -> Result<String, Unreadable> {
        let mut script = String::new();
        let mut link = "";
        loop {
            let statement = self.statement(link == " | ")?;
            if !statement.is_empty() {
                script.extend([if script.is_empty() { "" } else { link }, &statement]);
            }
            if close.map_or(self.rest.is_empty(), |close| self.eat(close)) {
                return Ok(script);
            }
            let links = [("&&", " && "), ("||", " || "), ("|", " | "), ("&", "\n"), (";", "\n"), ("\n", "\n")];
            let next = links.into_iter().find(|(token, _)| self.eat(token));
            let (_, next) = next.ok_or(Unreadable::Syntax("an unmatched bracket"))?;
            // A line may end on an operator, which then still holds.
            if !statement.is_empty() || next != "\n" {
                link = next;
            }
        }
    }

    fn statement(&mut self, follows_pipe: bool) -> Result<String, Unreadable> {
        self.skip_blanks()?;
        let assigned = self.assigned_variable();
        self.skip_blanks()?;
        let is_invoked = !self.is_cmd && !self.rest.starts_with("&&") && self.eat("&");
        let is_value = !self.is_cmd && !is_invoked && self.rest.starts_with(['$', '"', '\'', '(', '@']);
        let mut words = Vec::from_iter(is_value.then(|| "echo".to_owned()));
        loop {
            self.skip_blanks()?;
            if self.rest.is_empty() || self.rest.starts_with(['\n', ';', '|', '&']) || self.at_closing_bracket() {
                break;
            }
            words.push(self.redirection().map_or_else(|| self.word(), Ok)?);
        }
        rewrite(&mut words, follows_pipe);
        let command = words.join(" ");
        Ok(assigned.map(|name| format!("{name}=$( {command} )")).unwrap_or(command))
    }

    fn at_closing_bracket(&self) -> bool {
        self.rest.starts_with(')') || (!self.is_cmd && self.rest.starts_with('}'))
    }

    /// Consumes the `$name =` that starts an assignment.
    fn assigned_variable(&mut self) -> Option<&'a str> {
        let rest = self.rest.strip_prefix('$')?;
        let (name, rest) = rest.split_at(rest.find(|c| !is_name(c))?);
        let name = name.rsplit(':').next().filter(|name| !name.is_empty())?;
        self.rest = rest.trim_start_matches(' ').strip_prefix('=')?;
        Some(name)
    }

    /// Commas part the members of a list, which a cmdlet takes as a POSIX program takes several arguments.
    fn skip_blanks(&mut self) -> Result<(), Unreadable> {
        loop {
            self.take_while(|c| c == ',' || (c.is_whitespace() && c != '\n'));
            if self.eat("<#") {
                self.take_through("#>")?;
            } else if !self.is_cmd && self.eat("#") {
                self.take_while(|c| c != '\n');
            } else if !(self.eat("`\n") || self.eat("`\r\n")) {
                return Ok(());
            }
        }
    }

    fn redirection(&mut self) -> Option<String> {
        let rest = self.rest.strip_prefix(|c: char| c.is_ascii_digit() || c == '*').unwrap_or(self.rest);
        let operator = [">&1", ">&2", ">>", ">"].into_iter().find(|operator| rest.starts_with(operator))?;
        self.rest = &rest[operator.len()..];
        Some(operator.to_owned())
    }

    fn word(&mut self) -> Result<String, Unreadable> {
        if self.eat("(") || self.eat("@(") {
            return self.block(")");
        } else if !self.is_cmd && (self.eat("{") || self.eat("@{")) {
            return self.block("}");
        }
        let special = if self.is_cmd { ";|&(),>\"%^" } else { ";|&(),>\"'{}$`@" };
        let mut word = String::new();
        loop {
            let bare = self.take_while(|c| !c.is_whitespace() && !special.contains(c));
            if !bare.is_empty() {
                word += &literal(bare);
            }
            word += &if self.eat("\"") {
                self.expanding_string()?
            } else if self.eat("@'") {
                literal(self.take_through("\n'@")?)
            } else if self.eat("@\"") {
                literal(self.take_through("\n\"@")?)
            } else if self.eat("'") {
                literal(self.take_through("'")?)
            } else if self.rest.starts_with("@{") && !word.is_empty() {
                // Git's `stash@{0}`.
                literal(self.take_through("}")?)
            } else if self.rest.starts_with(['$', '%', '`', '^', '@']) {
                self.expansion()?
            } else {
                return Ok(word);
            };
        }
    }

    fn block(&mut self, close: &str) -> Result<String, Unreadable> {
        if self.depth >= MAX_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        self.depth += 1;
        let inside = self.statements(Some(close))?;
        self.depth -= 1;
        Ok(format!("$( {inside} )"))
    }

    /// The rest of a string in double quotes.
    fn expanding_string(&mut self) -> Result<String, Unreadable> {
        let special = if self.is_cmd { "\"%" } else { "\"$`" };
        let mut text = String::new();
        loop {
            text += &literal(self.take_while(|c| !special.contains(c)));
            if self.eat("\"") {
                return Ok(text);
            } else if self.rest.is_empty() {
                return Err(Unreadable::Syntax("an unclosed `\"`"));
            }
            text += &self.expansion()?;
        }
    }

    /// A variable, a subexpression or an escaped character. Any other character stands for itself.
    fn expansion(&mut self) -> Result<String, Unreadable> {
        if self.eat("$(") {
            return self.block(")");
        } else if self.eat("${") {
            return Ok(variable(self.take_through("}")?));
        } else if self.eat("$") {
            let name = self.take_while(is_name);
            self.eat(".FullName");
            return Ok(variable(name));
        } else if self.is_cmd && self.eat("%") {
            let name = self.take_while(|c| c != ':' && is_name(c));
            self.eat("%");
            return Ok(variable(name));
        }
        let _is_escaped = self.eat("`") || self.eat("^");
        let (character, rest) = self.rest.split_at(self.rest.ceil_char_boundary(1));
        self.rest = rest;
        Ok(literal(character))
    }
}

/// Rewrites the statements whose first word does not tell the walker what they do.
fn rewrite(words: &mut Vec<String>, follows_pipe: bool) {
    let Some(first) = words.first() else { return };
    let start = match first.to_ascii_lowercase().trim_matches('\'') {
        "foreach-object" | "foreach" | "%" if follows_pipe => "read _; true",
        "rm" | "rmdir" => "remove-item",
        "ls" | "dir" => "get-childitem",
        "for" => {
            let Some(at) = words.iter().position(|word| table::fits("'do'", word)) else { return };
            words.drain(..at);
            ""
        }
        // `$item.Delete()`
        "echo" => {
            let Some(at) = words.iter().position(|word| word.ends_with("'.Delete'")) else { return };
            words.truncate(at + 1);
            words[at] = words[at].replace("'.Delete'", "");
            "remove-item -r"
        }
        _ => return,
    };
    start.clone_into(&mut words[0]);
}

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == ':'
}

fn literal(text: &str) -> String {
    let text = if text.eq_ignore_ascii_case("nul") { "/dev/null" } else { text };
    shell_quoted(&text.replace('\\', "/"))
}

fn variable(name: &str) -> String {
    let name = name.rsplit(':').next().unwrap_or(name);
    let known = [
        ("null", "/dev/null"),
        ("temp|tmp", "/tmp"),
        ("home|userprofile", "~"),
        ("appdata", "~/AppData/Roaming"),
        ("localappdata", "~/AppData/Local"),
        ("true|false", "''"),
    ];
    match known.into_iter().find(|(names, _)| table::fits(names, name)) {
        Some((_, value)) => value.to_owned(),
        None => format!("${{{}}}", name.replace(|c| !is_name(c), "_")),
    }
}
