//! One message, whichever API's shape it has.

use serde_json::{Map, Value};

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

/// A tool call that the model made.
#[derive(Debug, Clone, Copy)]
pub(super) struct Call<'a> {
    pub id: Option<&'a str>,
    pub name: &'a str,
    /// An object, or in OpenAI's shape its JSON text.
    pub input: &'a Value,
    /// Absent until a later message has it.
    pub result: Option<CallResult<'a>>,
}

/// What came of a tool call.
#[derive(Debug, Clone, Copy)]
pub(super) struct CallResult<'a> {
    pub call_id: Option<&'a str>,
    content: &'a Value,
    /// OpenAI's shape has no mark for this.
    pub failed: bool,
}

impl CallResult<'_> {
    pub(super) fn output(&self) -> String {
        let blocks = self.content.as_array().into_iter().flatten().map(|block| &block["text"]);
        blocks.chain([self.content]).filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
    }
}

/// What a message holds.
#[derive(Debug, Default)]
pub(super) struct Content<'a> {
    pub texts: Vec<&'a str>,
    pub attachments: u32,
    pub calls: Vec<Call<'a>>,
    pub results: Vec<CallResult<'a>>,
}

pub(super) fn read_message(value: &Value) -> Checked<(Author, Content<'_>)> {
    let message = object(value)?;
    let author =
        field(message, "role", |role| string(role)?.parse().map_err(|error| Mistake::new(format!("{error}"))))?;
    let mut content = Content::read(message, author)?;
    if author == Author::Tool {
        let call_id = value["tool_call_id"].as_str();
        content.results.push(CallResult { call_id, content: &value["content"], failed: false });
    }
    Ok((author, content))
}

impl<'a> Content<'a> {
    pub(super) fn read(message: &'a Map<String, Value>, author: Author) -> Checked<Self> {
        let mut content = Self::default();
        field(message, "content", |value| match value {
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
        match field(block, "type", string)? {
            "text" | "input_text" | "output_text" => self.texts.push(field(block, "text", string)?),
            "tool_use" => {
                let name = field(block, "name", string)?;
                self.calls.push(Call { id: value["id"].as_str(), name, input: &value["input"], result: None });
            }
            "tool_result" => self.results.push(CallResult {
                call_id: value["tool_use_id"].as_str(),
                content: &value["content"],
                failed: value["is_error"] == true,
            }),
            _ if is_attachment(value) => self.attachments = self.attachments.saturating_add(1),
            _ => {}
        }
        Ok(())
    }

    fn add_call(&mut self, value: &'a Value) -> Checked<()> {
        let call = object(value)?;
        // A call of a custom tool has no `function`.
        let name = optional(call, "function", |function| field(object(function)?, "name", string))?;
        let input = &value["function"]["arguments"];
        self.calls.push(Call { id: value["id"].as_str(), name: name.unwrap_or_default(), input, result: None });
        Ok(())
    }
}

fn is_attachment(block: &Value) -> bool {
    match block["type"].as_str() {
        Some("image" | "image_url" | "input_image" | "input_audio" | "file" | "input_file") => true,
        Some("document") => !matches!(block["source"]["type"].as_str(), Some("text" | "content")),
        _ => false,
    }
}

/// The bytes of text in a value, with each attachment counted as text of the same cost.
pub(super) fn text_bytes(value: &Value) -> u64 {
    match value {
        Value::String(text) => text.len() as u64,
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(_) if is_attachment(value) => ATTACHMENT_TOKENS * BYTES_PER_TOKEN,
        // A client moves `cache_control` along as the conversation grows, and an earlier turn must keep its size.
        Value::Object(fields) => {
            let is_read = |name: &str| !matches!(name, "cache_control" | "type" | "signature");
            fields.iter().filter(|(name, _)| is_read(name)).map(|(_, value)| text_bytes(value)).sum()
        }
        _ => 0,
    }
}
