//! A whole conversation, checked, and taken apart into turns.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::{Checked, Mistake, each};
use super::message::{Author, Call, CallResult, Content, read_message, text_bytes};
use crate::base::text::BYTES_PER_TOKEN;
use crate::base::{Error, Result};

/// How the text starts that Claude Code puts between a tool call that the user stopped and their next prompt.
const INTERRUPTION: &str = "[Request interrupted by user";

/// The `messages` of a request to Anthropic's Messages API or to OpenAI's Chat Completions.
///
/// ```
/// let error = tierwise::Messages::try_from(serde_json::json!([{ "role": "user", "content": 7 }])).unwrap_err();
/// assert_eq!(error.message(), "messages[0].content: expected a string or a list of blocks, found `7`");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Messages(Vec<Value>);

/// A prompt, and all that follows it until the next one.
#[derive(Debug)]
pub(super) struct Exchange<'a> {
    pub prompt: Content<'a>,
    /// The text of the last reply before the prompt.
    pub last_reply: Vec<&'a str>,
    /// The estimated size of the conversation before the prompt.
    pub tokens_before: u64,
    pub calls: Vec<Call<'a>>,
    /// What came in the user's name beside tool results. Mostly the host wrote it.
    pub asides: Vec<Content<'a>>,
}

#[derive(Debug, Default)]
pub(super) struct Exchanges<'a> {
    pub all: Vec<Exchange<'a>>,
    bytes: u64,
    last_reply: Vec<&'a str>,
    /// Whether the model has been given a tool's result, and has not answered it.
    in_tool_round: bool,
    /// The places of the last exchange's calls that have no result yet, by their ids.
    awaited: BTreeMap<&'a str, usize>,
}

impl TryFrom<Value> for Messages {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        let checked = match value {
            Value::Array(messages) => check(&messages).map(|()| Self(messages)),
            other => Err(Mistake::expected("a list", &other)),
        };
        checked.map_err(|mistake| mistake.into_error("messages"))
    }
}

fn check(messages: &[Value]) -> Checked<()> {
    let mut has_user = false;
    each(messages, |message| {
        has_user |= read_message(message)?.0 == Author::User;
        Ok(())
    })?;
    if has_user { Ok(()) } else { Err(Mistake::new("expected at least one message with the role `user`")) }
}

impl Messages {
    pub(super) fn exchanges(&self) -> Exchanges<'_> {
        let mut exchanges = Exchanges::default();
        for message in &self.0 {
            if let Ok((author, content)) = read_message(message) {
                exchanges.add(author, content);
            }
            exchanges.bytes += text_bytes(message);
        }
        exchanges
    }
}

impl<'a> Exchanges<'a> {
    /// The estimated size of the whole conversation.
    pub(super) const fn tokens(&self) -> u64 {
        self.bytes / BYTES_PER_TOKEN
    }

    fn add(&mut self, author: Author, content: Content<'a>) {
        content.results.iter().for_each(|&result| self.add_result(result));
        match author {
            Author::User => self.add_from_user(content),
            Author::Assistant => self.add_reply(content),
            Author::Tool | Author::Function => self.in_tool_round = true,
            Author::System | Author::Developer => {}
        }
    }

    fn add_reply(&mut self, reply: Content<'a>) {
        self.in_tool_round = false;
        if !reply.texts.is_empty() {
            self.last_reply = reply.texts;
        }
        if let Some(exchange) = self.all.last_mut() {
            for call in reply.calls {
                self.awaited.extend(call.id.map(|id| (id, exchange.calls.len())));
                exchange.calls.push(call);
            }
        }
    }

    fn add_result(&mut self, result: CallResult<'a>) {
        if let Some(place) = result.call_id.and_then(|id| self.awaited.remove(id))
            && let Some(exchange) = self.all.last_mut()
        {
            exchange.calls[place].result = Some(result);
        }
    }

    fn add_from_user(&mut self, mut content: Content<'a>) {
        self.in_tool_round |= !content.results.is_empty();
        if let Some(index) = content.texts.iter().rposition(|text| text.starts_with(INTERRUPTION)) {
            content.texts.drain(..=index);
            self.in_tool_round = false;
            if content.texts.is_empty() {
                return;
            }
        }
        match self.all.last_mut() {
            Some(_) if self.in_tool_round && content.texts.is_empty() => {}
            Some(exchange) if self.in_tool_round => exchange.asides.push(content),
            _ => {
                let last_reply = std::mem::take(&mut self.last_reply);
                self.awaited.clear();
                let tokens_before = self.tokens();
                self.all.push(Exchange {
                    prompt: content,
                    last_reply,
                    tokens_before,
                    calls: Vec::new(),
                    asides: Vec::new(),
                });
            }
        }
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Messages {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Messages".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let description = "The `messages` of a request to Anthropic's Messages API or to OpenAI's Chat Completions.";
        schemars::json_schema!({ "description": description, "type": "array", "items": true })
    }
}
