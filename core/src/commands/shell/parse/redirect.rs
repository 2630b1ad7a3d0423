//! Redirections, and the bodies of heredocs.

use super::Parser;
use crate::commands::shell::Unreadable;
use crate::commands::shell::syntax::{Heredoc, Redirect};

impl<'a> Parser<'a> {
    /// Consumes a redirection, if one comes next.
    pub fn redirect(&mut self, redirects: &mut Vec<Redirect<'a>>) -> Result<bool, Unreadable> {
        let rest = self.rest();
        let after_number = after_descriptor(rest);
        if !self.at_redirection() && !rest.starts_with("&>") {
            return Ok(false);
        }
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">|", ">&", ">"];
        let Some(operator) = operators.into_iter().find(|operator| after_number.starts_with(operator)) else {
            return Ok(false);
        };
        self.at += rest.len() - after_number.len() + operator.len();
        self.skip_blanks();
        if self.at_redirection() && !operator.ends_with('&') {
            return Err(Unreadable::Syntax("a redirection with no target"));
        }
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
                let expands = delimiter == spelt;
                let indented = operator == "<<-";
                self.heredocs.push(Heredoc { body: "", expands, delimiter, indented });
            }
            "<" | "<&" => redirects.push(Redirect::Read(target)),
            ">>" | "&>>" | "<>" => redirects.push(Redirect::Append(target)),
            _ => redirects.push(Redirect::Write(target)),
        }
        Ok(true)
    }

    fn at_redirection(&self) -> bool {
        after_descriptor(self.rest()).strip_prefix(['<', '>']).is_some_and(|rest| !rest.starts_with('('))
    }

    /// Like the shell, takes the rest of the text if the delimiter never comes.
    pub fn heredoc_body(&mut self) {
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

/// Skips the `2` of `2>file`, or the `{name}` of `{name}>file`.
fn after_descriptor(text: &str) -> &str {
    let named =
        text.strip_prefix('{').map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_'));
    named.and_then(|rest| rest.strip_prefix('}')).unwrap_or(text.trim_start_matches(|c: char| c.is_ascii_digit()))
}
