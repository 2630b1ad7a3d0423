//! A model's response, as the events that it stands for.

use serde_json::{Map, Value};

use super::json::{Checked, Mistake, count, each, field, list, object, optional, string};
use super::message::{Author, Content, read_message};
use crate::base::{Error, Result, Tokens};
use crate::session::event::{Event, Stop, Usage};

/// The reasons for a stop after which the same turn goes on.
const PAUSES: [&str; 5] = ["tool_use", "pause_turn", "tool_calls", "function_call", "tool-calls"];

/// A field by which each shape that is not read is known, and the shape's name.
const FOREIGN: [(&str, &str); 4] = [
    ("candidates", "Gemini"),
    ("stopReason", "Bedrock's Converse API"),
    ("response_metadata", "LangChain"),
    ("parts", "Pydantic AI"),
];

/// What routing needs of a response from Anthropic's or OpenAI's APIs, or of a step of the Vercel AI SDK.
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
    let has = |name: &str| response.contains_key(name);
    let model = || field(response, "model", string);
    let usage = |read: fn(&Map<String, Value>) -> Checked<Tokens>| field(response, "usage", |it| read(object(it)?));
    let (model, tokens, (content, stop_reason)) = if let Some((_, name)) = FOREIGN.iter().find(|(key, _)| has(key)) {
        return Err(Mistake::foreign(name));
    } else if has("choices") {
        (model()?, usage(chat_tokens)?, field(response, "choices", first_choice)?)
    } else if has("output") && !has("content") {
        (model()?, usage(responses_tokens)?, (field(response, "output", items)?, None))
    } else if let Some(reason) = response.get("finishReason") {
        let model = field(response, "response", |about| field(object(about)?, "modelId", string))?;
        let reason = reason.get("unified").unwrap_or(reason).as_str();
        (model, usage(vercel_tokens)?, (Content::read(response, Author::Assistant)?, reason))
    } else if has("steps") {
        return Err(Mistake::new("this is a whole run of the Vercel AI SDK, so record each of its `steps`"));
    } else {
        let (model, tokens) = (model()?, usage(anthropic_tokens)?);
        (model, tokens, (Content::read(response, Author::Assistant)?, optional(response, "stop_reason", string)?))
    };
    let ends_turn = content.calls.is_empty() && stop_reason.is_none_or(|reason| !PAUSES.contains(&reason));
    Ok(Response { usage: Usage::new(model, None, tokens), text: content.texts.join("\n"), ends_turn })
}

/// The `output` of the Responses API, as one message.
fn items(output: &Value) -> Checked<Content<'_>> {
    let mut all = Content::default();
    each(list(output)?, |item| {
        let (_, content) = read_message(item)?;
        all.texts.extend(content.texts);
        all.calls.extend(content.calls);
        Ok(())
    })?;
    Ok(all)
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

/// Gateways add Anthropic's count of cache writes.
fn chat_tokens(usage: &Map<String, Value>) -> Checked<Tokens> {
    let cache_read = detail(usage, "prompt_tokens_details", "cached_tokens")?;
    let cache_write = optional(usage, "cache_creation_input_tokens", count)?.unwrap_or(0);
    Ok(of_total(
        field(usage, "prompt_tokens", count)?,
        cache_read,
        cache_write,
        field(usage, "completion_tokens", count)?,
    ))
}

fn responses_tokens(usage: &Map<String, Value>) -> Checked<Tokens> {
    let cache_read = detail(usage, "input_tokens_details", "cached_tokens")?;
    let cache_write = detail(usage, "input_tokens_details", "cache_write_tokens")?;
    Ok(of_total(field(usage, "input_tokens", count)?, cache_read, cache_write, field(usage, "output_tokens", count)?))
}

/// A provider's result has its counts inside `inputTokens` and `outputTokens`, and a step has them beside.
fn vercel_tokens(usage: &Map<String, Value>) -> Checked<Tokens> {
    if usage.get("inputTokens").is_some_and(Value::is_object) {
        let input = |name| detail(usage, "inputTokens", name);
        return Ok(of_total(
            input("total")?,
            input("cacheRead")?,
            input("cacheWrite")?,
            detail(usage, "outputTokens", "total")?,
        ));
    }
    let cached = |name| detail(usage, "inputTokenDetails", name);
    let (input, output) = (field(usage, "inputTokens", count)?, field(usage, "outputTokens", count)?);
    Ok(of_total(input, cached("cacheReadTokens")?, cached("cacheWriteTokens")?, output))
}

/// A count in an object of counts. Either may be absent.
fn detail(usage: &Map<String, Value>, group: &str, name: &str) -> Checked<u64> {
    Ok(optional(usage, group, |details| optional(object(details)?, name, count))?.flatten().unwrap_or(0))
}

/// For a count of input that includes what was cached.
const fn of_total(input: u64, cache_read: u64, cache_write: u64, output: u64) -> Tokens {
    Tokens { input: input.saturating_sub(cache_read).saturating_sub(cache_write), cache_read, cache_write, output }
}
