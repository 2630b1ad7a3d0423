//! A model or effort asked for in plain words at the start of a prompt: "use opus for this: …".
//!
//! The whole clause must be about the choice. "Use opus as the default" goes on, and so is an order about code.

use crate::base::{Choice, Effort, Rung};

// Each list is tried in order, so a phrase comes before any shorter one that starts it.
const POLITE_QUESTIONS: &[&str] = &["can you", "could you", "would you", "can we", "can u"];
const OPENERS: &[&str] =
    &["please", "pls", "ok", "okay", "hey", "now", "just", "actually", "let's", "let’s", "lets", "this time"];
/// The model comes right after these.
const CHOOSING: &[&str] = &["use", "using", "with", "go with", "stick with", "stay on", "ask", "let", "have"];
/// These reach the model by a link: "switch back to opus".
const SWITCHING: &[&str] = &["switch back", "switch over", "switch the model", "switch model", "switch", "go back"];
/// These take the work first: "do this one with sonnet".
const DOING: &[&str] = &["do", "redo", "run", "answer", "handle", "try", "retry", "send", "give"];
const POINTERS: &[&str] = &["this", "that", "it", "the next"];
/// What a prompt's work is called. "This function" and "this project" are not among them.
const WORK: &[&str] = &["one", "task", "question", "prompt", "message", "turn", "step", "part", "bug", "fix", "review"];
const LINKS: &[&str] = &["with", "on", "using", "at", "to"];
const CLOSERS: &[&str] =
    &["please", "pls", "here", "now", "for now", "instead", "again", "this time", "from now on", "thanks"];

/// What the opening clause of `text` chooses, if choosing is all that it does.
pub(super) fn choice(text: &str) -> Choice {
    Cursor(text).choosing_clause().unwrap_or_default()
}

/// The text that is still to be read.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn choosing_clause(mut self) -> Option<Choice> {
        self.skip_openers();
        let may_be_question = self.skip(POLITE_QUESTIONS);
        if may_be_question {
            self.skip_openers();
        }
        if self.skip(DOING) {
            self.skip_work();
            self.skip(&["again"]);
            self.skip(LINKS);
        } else if self.skip(SWITCHING) {
            self.skip(LINKS);
        } else if !self.skip(CHOOSING) {
            return None;
        }
        let model = self.model();
        let effort = self.effort(model.is_some());
        while self.skip(CLOSERS) || self.skip_work_after(&["for", "on"]) || self.skip_work_after(DOING) {}
        self.ends_clause(may_be_question).then_some(Choice { model, effort })
    }

    fn skip_openers(&mut self) {
        while self.skip(OPENERS) || self.skip_work_after(&["for"]) {
            self.0 = self.0.trim_start_matches(',');
        }
    }

    /// "Opus", "Claude Opus 5.5" or "the opus model".
    fn model(&mut self) -> Option<Rung> {
        let mut ahead = *self;
        ahead.skip(&["the"]);
        ahead.skip(&["claude"]);
        let model = ahead.word().to_ascii_lowercase().parse().ok()?;
        if let Some(version) = ahead.0.strip_prefix(' ').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
            let length = version.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(version.len());
            ahead.0 = &version[version[..length].trim_end_matches('.').len()..];
        }
        ahead.skip(&["model"]);
        *self = ahead;
        Some(model)
    }

    /// "High effort", or after a model also "at high" and "max".
    fn effort(&mut self, follows_model: bool) -> Option<Effort> {
        let mut ahead = *self;
        ahead.skip(LINKS);
        let effort = match ahead.word().to_ascii_lowercase().as_str() {
            "maximum" => Effort::Max,
            word => word.parse().ok()?,
        };
        if !ahead.skip(&["effort", "reasoning effort"]) && !follows_model {
            return None;
        }
        *self = ahead;
        Some(effort)
    }

    fn ends_clause(mut self, may_be_question: bool) -> bool {
        // "Use opus to review this" hands over the work at hand. "Use haiku to tag emails" may describe a program.
        if self.skip(&["to"]) {
            self.word();
            return self.skip_work();
        }
        if !self.skip(&["and", "because", "since"]) {
            let mut rest = self.after_spaces().chars();
            let is_end = match rest.next() {
                None | Some(':' | ',' | ';' | '!' | '\n' | '\r' | '—' | '–' | '(') => true,
                Some('.' | '-') => !rest.as_str().starts_with(char::is_alphanumeric),
                Some('?') => may_be_question,
                Some(_) => false,
            };
            if !is_end {
                return false;
            }
            self.0 = rest.as_str();
        }
        // "Use haiku, sonnet or opus" lists models.
        self.model().is_none()
    }

    fn after_spaces(self) -> &'a str {
        &self.0[self.0.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
    }

    /// Takes the next word of this line.
    fn word(&mut self) -> &'a str {
        let text = self.after_spaces();
        let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        self.0 = rest;
        word
    }

    /// Takes the first of the phrases that comes next, and returns whether one did.
    fn skip(&mut self, phrases: &[&str]) -> bool {
        let text = self.after_spaces();
        let Some(initial) = text.bytes().next().map(|byte| byte.to_ascii_lowercase()) else { return false };
        for phrase in phrases.iter().filter(|phrase| phrase.as_bytes()[0] == initial) {
            if let Some((start, rest)) = text.split_at_checked(phrase.len())
                && start.eq_ignore_ascii_case(phrase)
                && !rest.starts_with(char::is_alphanumeric)
            {
                self.0 = rest;
                return true;
            }
        }
        false
    }

    /// Takes "this" or "this one".
    fn skip_work(&mut self) -> bool {
        let found = self.skip(POINTERS);
        if found {
            self.skip(WORK);
        }
        found
    }

    /// Takes one of the phrases and then the work, or nothing.
    fn skip_work_after(&mut self, phrases: &[&str]) -> bool {
        let mut ahead = *self;
        let found = ahead.skip(phrases) && ahead.skip_work();
        if found {
            *self = ahead;
        }
        found
    }
}
