//! A model's response, as the events that it stands for.

use serde_json::{Map, Value};

use super::json::{Checked, Mistake, count, each, field, list, object, optional, string};
use super::message::{Author, Content};
use crate::base::{Error, Result, Tokens};
use crate::session::event::{Event, Stop, Usage};

/// The reasons for a stop after which the same turn goes on.
const PAUSES: [&str; 4] = ["tool_use", "pause_turn", "tool_calls", "function_call"];

/// What routing needs of a response from Anthropic's Messages API or OpenAI's Chat Completions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Response {
    /// The model that answered, and its tokens. It has no time.
    pub usage: Usage,
    /// The text of the reply.
    pub text: String,
    /// Whether the turn ends here. It goes on after a tool call.
    pub ends_turn: bool,
}

impl TryFrom<&Value> for Response {
    type Error = Error;

    fn try_from(value: &Value) -> Result<Self> {
        object(value).and_then(read).map_err(|mistake| mistake.into_error("response"))
    }
}

impl Response {
    /// Its usage and, if it ends the turn, the stop.
    pub(in crate::hosts) fn into_events(self) -> (Event, Option<Event>) {
        let stop = self.ends_turn.then(|| Event::Stop(Stop { last_reply: Some(self.text), ..Stop::default() }));
        (Event::Usage(self.usage), stop)
    }
}

fn read(response: &Map<String, Value>) -> Checked<Response> {
    if response.get("error").is_some_and(|error| !error.is_null()) {
        return Err(Mistake::new("this is an error from the API, and has no usage"));
    }
    let model = field(response, "model", string)?;
    let is_openai = response.contains_key("choices");
    let tokens = field(response, "usage", |usage| {
        if is_openai { openai_tokens(object(usage)?) } else { anthropic_tokens(object(usage)?) }
    })?;
    let (content, stop_reason) = if is_openai {
        field(response, "choices", first_choice)?
    } else {
        (Content::read(response, Author::Assistant)?, optional(response, "stop_reason", string)?)
    };
    let ends_turn = content.calls.is_empty() && stop_reason.is_none_or(|reason| !PAUSES.contains(&reason));
    Ok(Response { usage: Usage::new(model, None, tokens), text: content.texts.join("\n"), ends_turn })
}

fn first_choice(choices: &Value) -> Checked<(Content<'_>, Option<&str>)> {
    let mut first = None;
    each(list(choices)?, |choice| {
        let choice = object(choice)?;
        let content = field(choice, "message", |message| Content::read(object(message)?, Author::Assistant))?;
        first.get_or_insert((content, optional(choice, "finish_reason", string)?));
        Ok(())
    })?;
    first.ok_or_else(|| Mistake::new("expected at least one choice"))
}

fn anthropic_tokens(usage: &Map<String, Value>) -> Checked<Tokens> {
    Ok(Tokens {
        input: field(usage, "input_tokens", count)?,
        cache_read: optional(usage, "cache_read_input_tokens", count)?.unwrap_or(0),
        cache_write: optional(usage, "cache_creation_input_tokens", count)?.unwrap_or(0),
        output: field(usage, "output_tokens", count)?,
    })
}

/// Here `prompt_tokens` includes what was cached. Gateways add Anthropic's count of cache writes.
fn openai_tokens(usage: &Map<String, Value>) -> Checked<Tokens> {
    let cached =
        optional(usage, "prompt_tokens_details", |details| optional(object(details)?, "cached_tokens", count))?;
    let cache_read = cached.flatten().unwrap_or(0);
    let cache_write = optional(usage, "cache_creation_input_tokens", count)?.unwrap_or(0);
    let input = field(usage, "prompt_tokens", count)?.saturating_sub(cache_read).saturating_sub(cache_write);
    Ok(Tokens { input, cache_read, cache_write, output: field(usage, "completion_tokens", count)? })
}
