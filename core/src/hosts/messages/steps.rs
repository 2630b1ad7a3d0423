//! A conversation as what happened in it, in order. More messages only add steps at the end.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;
use siphasher::sip::SipHasher13;

use super::call::{Call, CallResult, Word, WordSort};
use super::markers::Marker;
use super::message::{Author, Content, read_message, text_bytes};
use super::text::{self, Text, TextResult};
use crate::base::text::BYTES_PER_TOKEN;

#[derive(Debug)]
pub(super) enum Step<'a> {
    Prompt(Prompt<'a>),
    /// A request of this size was answered.
    Reply(u64),
    /// A call, with its result if one came.
    Tool(Call<'a>, Option<CallResult<'a>>),
}

#[derive(Debug)]
pub(super) struct Prompt<'a> {
    pub sort: Sort,
    pub text: Cow<'a, str>,
    pub attachments: u32,
    pub last_reply: Option<Cow<'a, str>>,
    pub plan_mode: bool,
    /// The size of the request before it.
    pub tokens: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Ask,
    /// The unfinished work in a summary.
    Summary,
    /// Text within a turn, which the client may have written.
    Aside,
}

/// All steps of a conversation.
#[derive(Debug, Default)]
pub(super) struct Steps<'a> {
    pub all: Vec<Step<'a>>,
    /// The texts of its system messages.
    pub system: Vec<&'a str>,
    bytes: u64,
    last_reply: Vec<&'a str>,
    plan_mode: bool,
    /// Where the steps start that the next request will be the first to carry.
    pub news: usize,
    /// Whether the last message was the model's. One reply may come as several.
    is_replying: bool,
    /// Whether the model has been given a tool's result, and has not answered it.
    in_tool_round: bool,
    /// The last reply's calls that have no result yet, by their ids.
    awaited: BTreeMap<Option<&'a str>, Call<'a>>,
}

impl Step<'_> {
    /// Tells conversations apart. It leaves out the results, which clients shorten as they age.
    pub(super) fn fingerprint(&self) -> u64 {
        // This hashes nearly the whole conversation, and SipHash takes eight bytes at a time.
        let of = |text: Option<&str>| SipHasher13::new().hash(text.unwrap_or_default().as_bytes());
        match self {
            Self::Prompt(prompt) => of(Some(&prompt.text)) ^ of(prompt.last_reply.as_deref()).rotate_left(1),
            Self::Reply(_) => 1,
            Self::Tool(call, _) => of(call.id.or(Some(call.name))),
        }
    }
}

impl<'a> Steps<'a> {
    /// `system` and `preamble_bytes` are what the request has before its messages.
    pub(super) fn read(messages: &'a [Value], system: &[&str], preamble_bytes: u64) -> Self {
        let mut steps = Self { all: Vec::with_capacity(messages.len()), bytes: preamble_bytes, ..Self::default() };
        steps.note_mode(system);
        for message in messages {
            if let Ok((author, content)) = read_message(message) {
                steps.add(author, content);
            }
            steps.bytes += text_bytes(message);
        }
        steps
    }

    /// The estimated size of the request so far.
    pub(super) const fn tokens(&self) -> u64 {
        self.bytes / BYTES_PER_TOKEN
    }

    fn add(&mut self, author: Author, mut content: Content<'a>) {
        if author == Author::Assistant {
            self.add_reply(&mut content);
        }
        for result in std::mem::take(&mut content.results) {
            self.in_tool_round |= author != Author::Assistant;
            if let Some(call) = self.awaited.remove(&result.call_id) {
                self.add_result(call, result);
            }
        }
        match author {
            Author::User => self.add_from_user(&content),
            Author::System | Author::Developer => {
                self.note_mode(&content.texts);
                self.system.extend(content.texts);
            }
            Author::Assistant | Author::Tool | Author::Function => {}
        }
        self.is_replying = author == Author::Assistant;
    }

    fn add_reply(&mut self, reply: &mut Content<'a>) {
        if !self.is_replying {
            self.give_up_on_results();
            self.all.push(Step::Reply(self.tokens()));
            (self.news, self.in_tool_round) = (self.all.len(), false);
        }
        // With its earlier turns still there, a summary tells nothing new, and they no longer add to the size.
        if reply.summary.is_some() {
            self.bytes = 0;
        }
        if !reply.texts.is_empty() {
            self.last_reply = std::mem::take(&mut reply.texts);
        }
        self.awaited.extend(reply.calls.drain(..).map(|call| (call.id, call)));
    }

    fn give_up_on_results(&mut self) {
        self.all.extend(std::mem::take(&mut self.awaited).into_values().map(|call| Step::Tool(call, None)));
    }

    fn add_result(&mut self, call: Call<'a>, result: CallResult<'a>) {
        let words = call.words_in(&result.output);
        self.all.push(Step::Tool(call, Some(result)));
        for Word { text, question, sort } in words {
            if sort == WordSort::Approval {
                self.plan_mode = false;
            }
            let sort = if sort == WordSort::Choice { Sort::Aside } else { Sort::Ask };
            let last_reply = question.map(Cow::from).or_else(|| self.take_last_reply());
            self.add_prompt(sort, text.into(), 0, last_reply);
        }
    }

    fn add_from_user(&mut self, content: &Content<'a>) {
        let mut blocks = &content.texts[..];
        self.note_mode(blocks);
        if let Some(index) = blocks.iter().rposition(|text| Marker::Interruption.opens(text)) {
            blocks = &blocks[index + 1..];
            self.in_tool_round = false;
        }
        let mut own = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            match Text::read(block) {
                Text::Own(text) => own.push(text),
                // Only a reply can have called a tool, so before the first such text is the person's.
                Text::Result(_) if self.news == 0 => own.push((*block).into()),
                Text::Clients => {}
                Text::Summary(work) => self.add_prompt(Sort::Summary, work.into(), 0, None),
                Text::Result(result) => {
                    self.add_text_results(result, &blocks[index + 1..]);
                    break;
                }
            }
        }
        let has_only_attachments = content.attachments > 0 && !self.in_tool_round;
        if own.is_empty() && !has_only_attachments {
            return;
        }
        let text = if own.len() == 1 { own.swap_remove(0) } else { own.join("\n").into() };
        if self.in_tool_round {
            return self.add_prompt(Sort::Aside, text, content.attachments, None);
        }
        self.give_up_on_results();
        let last_reply = self.take_last_reply();
        self.add_prompt(Sort::Ask, text, content.attachments, last_reply);
    }

    /// Each result runs on through the blocks after it, up to the next result.
    fn add_text_results(&mut self, first: TextResult<'a>, later: &[&'a str]) {
        let mut results = vec![(Call::behind(&first), first.output.to_owned())];
        for block in later {
            match (Text::read(block), results.last_mut()) {
                (Text::Result(result), _) => results.push((Call::behind(&result), result.output.to_owned())),
                (Text::Own(_), Some((_, output))) => output.extend(["\n", block]),
                _ => {}
            }
        }
        self.in_tool_round = true;
        for (call, output) in results {
            self.add_result(call, CallResult { call_id: None, output: output.into(), failed: None });
        }
    }

    fn add_prompt(&mut self, sort: Sort, text: Cow<'a, str>, attachments: u32, last_reply: Option<Cow<'a, str>>) {
        let (plan_mode, tokens) = (self.plan_mode, self.tokens());
        self.all.push(Step::Prompt(Prompt { sort, text, attachments, last_reply, plan_mode, tokens }));
    }

    /// Of a reply that calls its tools in its text, only the question counts.
    fn take_last_reply(&mut self) -> Option<Cow<'a, str>> {
        match std::mem::take(&mut self.last_reply)[..] {
            [] => None,
            [only] if only.trim_end().ends_with('>') => {
                Some(text::wrapped(only, Marker::Question).unwrap_or(only).into())
            }
            [only] => Some(only.into()),
            ref all => Some(all.join("\n").into()),
        }
    }

    /// A client may name the mode after the prompt that it holds for.
    fn note_mode(&mut self, blocks: &[&str]) {
        let Some(plan_mode) = blocks.iter().rev().find_map(|block| text::plan_mode(block)) else { return };
        self.plan_mode = plan_mode;
        if let Some(Step::Prompt(prompt)) = self.all.last_mut() {
            prompt.plan_mode = plan_mode;
        }
    }
}
