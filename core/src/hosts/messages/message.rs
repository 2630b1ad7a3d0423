//! One message, whichever API's shape it has.

use serde_json::{Map, Value};

use super::call::{Call, CallResult};
use super::json::{Checked, Mistake, each, field, list, object, optional, string};
use crate::base::text::BYTES_PER_TOKEN;

/// What a full-size image costs. The length of its encoding says nothing of that.
const ATTACHMENT_TOKENS: u64 = 1_600;

word_enum! {
    /// Who wrote a message.
    pub(super) enum Author {
        User = "user",
        Assistant = "assistant",
        System = "system",
        Developer = "developer",
        Tool = "tool",
        Function = "function",
    }
}

/// What a message holds.
#[derive(Debug, Default)]
pub(super) struct Content<'a> {
    pub texts: Vec<&'a str>,
    pub attachments: u32,
    pub calls: Vec<Call<'a>>,
    pub results: Vec<CallResult<'a>>,
    /// A summary that the service has put in the place of all before it.
    pub summary: Option<&'a str>,
}

pub(super) fn read_message(value: &Value) -> Checked<(Author, Content<'_>)> {
    read_known_shape(value).map_err(|mistake| foreign_shape(value).map_or(mistake, Mistake::foreign))
}

fn read_known_shape(value: &Value) -> Checked<(Author, Content<'_>)> {
    let message = object(value)?;
    // An item may be of any type, so another shape could pass for one.
    if !message.contains_key("role") && value["type"].is_string() && foreign_shape(value).is_none() {
        return read_item(message, value);
    }
    let author =
        field(message, "role", |role| string(role)?.parse().map_err(|error| Mistake::new(format!("{error}"))))?;
    let mut content = Content::read(message, author)?;
    if matches!(author, Author::Tool | Author::Function) && content.results.is_empty() {
        content.results.push(CallResult::new(
            value["tool_call_id"].as_str(),
            &value["content"],
            value["is_error"].as_bool(),
        ));
    }
    Ok((author, content))
}

/// The name of a shape that is not read, if the message has one.
fn foreign_shape(message: &Value) -> Option<&'static str> {
    let is_untyped = |blocks: &str, keys: &[&str]| {
        let first = &message[blocks][0];
        first.get("type").is_none() && keys.iter().any(|key| first.get(key).is_some())
    };
    if matches!(message["type"].as_str(), Some("human" | "ai" | "tool" | "constructor")) && message["role"].is_null() {
        Some("LangChain")
    } else if is_untyped("parts", &["part_kind"]) {
        Some("Pydantic AI")
    } else if is_untyped("parts", &["text", "functionCall", "function_call", "functionResponse", "inlineData"]) {
        Some("Gemini")
    } else {
        is_untyped("content", &["toolUse", "toolResult", "text"]).then_some("Bedrock's Converse API")
    }
}

/// An item of the Responses API that is no message.
fn read_item<'a>(item: &'a Map<String, Value>, value: &'a Value) -> Checked<(Author, Content<'a>)> {
    let (kind, id) = (field(item, "type", string)?, value["call_id"].as_str());
    let mut content = Content::default();
    if kind.ends_with("_call_output") {
        content.results.push(CallResult::new(id, &value["output"], (value["status"] == "failed").then_some(true)));
        return Ok((Author::Tool, content));
    }
    // A call that the service runs itself has no `call_id`, and no result follows it.
    if let Some(tool) = kind.strip_suffix("_call").filter(|_| id.is_some()) {
        let input = ["arguments", "input", "action", "operation"].iter().find_map(|&name| item.get(name));
        content.calls.push(Call::new(id, value["name"].as_str().unwrap_or(tool), input.unwrap_or(&Value::Null)));
    }
    Ok((Author::Assistant, content))
}

impl<'a> Content<'a> {
    pub(super) fn read(message: &'a Map<String, Value>, author: Author) -> Checked<Self> {
        let mut content = Self::default();
        // The Vercel AI SDK's messages for a user interface have `parts`.
        let name = if message.get("parts").is_some_and(Value::is_array) { "parts" } else { "content" };
        field(message, name, |value| match value {
            Value::String(text) => {
                content.texts.push(text);
                Ok(())
            }
            Value::Array(blocks) => each(blocks, |block| content.add_block(block)),
            Value::Null if author != Author::User => Ok(()),
            _ => Err(Mistake::expected("a string or a list of blocks", value)),
        })?;
        optional(message, "tool_calls", |calls| each(list(calls)?, |call| content.add_call(call)))?;
        Ok(content)
    }

    fn add_block(&mut self, value: &'a Value) -> Checked<()> {
        let block = object(value)?;
        let vercels_id = || value["toolCallId"].as_str();
        match field(block, "type", string)? {
            "text" | "input_text" | "output_text" => self.texts.push(field(block, "text", string)?),
            "tool_use" => {
                self.calls.push(Call::new(value["id"].as_str(), field(block, "name", string)?, &value["input"]));
            }
            "tool_result" => {
                let failed = value["is_error"].as_bool();
                self.results.push(CallResult::new(value["tool_use_id"].as_str(), &value["content"], failed));
            }
            "compaction" => self.summary = value["content"].as_str(),
            "tool-call" if value["providerExecuted"] != true => {
                let input = block.get("input").unwrap_or(&value["args"]);
                self.calls.push(Call::new(vercels_id(), field(block, "toolName", string)?, input));
            }
            "tool-result" => {
                let output = block.get("output").unwrap_or(&value["result"]);
                let is_error =
                    matches!(output["type"].as_str(), Some("error-text" | "error-json" | "execution-denied"));
                self.results.push(CallResult::new(
                    vercels_id(),
                    output,
                    is_error.then_some(true).or(value["isError"].as_bool()),
                ));
            }
            // A part for a user interface has both the call and its result.
            kind if block.contains_key("state") && vercels_id().is_some() => {
                let name = value["toolName"].as_str().unwrap_or(kind.trim_start_matches("tool-"));
                self.calls.push(Call::new(vercels_id(), name, &value["input"]));
                let failed = value["state"] != "output-available";
                let output = block.get(if failed { "errorText" } else { "output" });
                self.results.extend(output.map(|output| CallResult::new(vercels_id(), output, failed.then_some(true))));
            }
            _ if is_attachment(block) => self.attachments = self.attachments.saturating_add(1),
            _ => {}
        }
        Ok(())
    }

    fn add_call(&mut self, value: &'a Value) -> Checked<()> {
        let call = object(value)?;
        // A call of a custom tool has no `function`.
        let name = optional(call, "function", |function| field(object(function)?, "name", string))?;
        self.calls.push(Call::new(value["id"].as_str(), name.unwrap_or_default(), &value["function"]["arguments"]));
        Ok(())
    }
}

fn is_attachment(block: &Map<String, Value>) -> bool {
    match block.get("type").and_then(Value::as_str) {
        Some(
            "image"
            | "image_url"
            | "input_image"
            | "image-data"
            | "computer_screenshot"
            | "input_audio"
            | "media"
            | "file"
            | "input_file"
            | "file-data",
        ) => true,
        Some("document") => {
            !matches!(block.get("source").and_then(|source| source["type"].as_str()), Some("text" | "content"))
        }
        _ => false,
    }
}

/// The bytes of text in a value, with each attachment counted as text of the same cost.
pub(super) fn text_bytes(value: &Value) -> u64 {
    match value {
        Value::String(text) => text.len() as u64,
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(block) if is_attachment(block) => ATTACHMENT_TOKENS * BYTES_PER_TOKEN,
        // A client moves `cache_control` along as the conversation grows, and an earlier turn must keep its size.
        Value::Object(fields) => {
            let is_unread = |name: &str| {
                matches!(name, "cache_control" | "type" | "signature" | "encrypted_content" | "providerOptions")
            };
            fields.iter().filter(|(name, _)| !is_unread(name)).map(|(_, value)| text_bytes(value)).sum()
        }
        _ => 0,
    }
}
