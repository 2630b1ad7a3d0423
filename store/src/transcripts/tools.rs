//! Pairs the tool calls of one message with their results, which come on later lines.

use serde_json::{Map, Value};
use tierwise::event::ToolUse;
use tierwise::internal::parse_object;

use super::json::{Block, Content};
use super::{MAX_LINE_BYTES, MAX_TOOL_CALLS};

/// How the errors start that mean that the host never ran the call.
const NOT_RUN: [&str; 3] = ["<tool_use_error>", "The user doesn't want to", "Permission to use"];

/// A call or a result as JSON text, which is parsed only once both are there.
pub(super) struct ToolPart {
    id: String,
    /// Only a call has one.
    tool: String,
    json: String,
    is_error: bool,
}

impl ToolPart {
    pub(super) fn all_of(blocks: Vec<Block<'_>>) -> Vec<Self> {
        let part = |block: Block<'_>| Self {
            id: block.id.unwrap_or_default(),
            tool: block.name.unwrap_or_default(),
            json: block.input.or(block.content).map_or("", |json| json.get()).to_owned(),
            is_error: block.is_error == Some(true),
        };
        blocks.into_iter().map(part).collect()
    }
}

/// The calls of the message that is being read.
#[derive(Default)]
pub(super) struct ToolCalls {
    calls: Vec<(ToolPart, Option<ToolPart>)>,
    bytes: usize,
}

impl ToolCalls {
    pub(super) fn add_calls(&mut self, calls: Vec<ToolPart>) {
        for call in calls {
            if self.calls.len() < MAX_TOOL_CALLS && self.make_room(&call) {
                self.calls.push((call, None));
            }
        }
    }

    pub(super) fn add_results(&mut self, results: Vec<ToolPart>) {
        for result in results {
            let waiting = self.calls.iter().position(|(call, earlier)| call.id == result.id && earlier.is_none());
            if let Some(index) = waiting
                && self.make_room(&result)
            {
                self.calls[index].1 = Some(result);
            }
        }
    }

    /// One message keeps no more than one line may hold.
    fn make_room(&mut self, part: &ToolPart) -> bool {
        self.bytes += part.id.len() + part.tool.len() + part.json.len();
        self.bytes <= MAX_LINE_BYTES
    }

    /// The calls that ran, in order.
    pub(super) fn finish(self) -> impl Iterator<Item = ToolUse> {
        self.calls.into_iter().filter_map(|(call, result)| tool_use(call, &result?))
    }
}

fn tool_use(call: ToolPart, result: &ToolPart) -> Option<ToolUse> {
    let input: Map<String, Value> = parse_object(call.json.as_bytes()).ok()?;
    // Only a command's output says anything about the work, and most output is files that were read.
    let is_read = result.is_error || input.contains_key("command");
    let content: Option<Content<'_>> = if is_read { serde_json::from_str(&result.json).ok() } else { None };
    let output = content.unwrap_or_default().text;
    if result.is_error && (output.is_empty() || NOT_RUN.iter().any(|opening| output.starts_with(opening))) {
        return None;
    }
    Some(ToolUse { tool: call.tool, input: input.into(), output, failed: result.is_error, ..ToolUse::default() })
}
