//! The fields that are read from a transcript's lines. All others are passed over without a copy.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{MAX_PROMPT_BYTES, MAX_TOOL_CALLS};

const INTERRUPTION: &str = "[Request interrupted by user";

/// What every line has, whatever its other fields look like.
#[derive(Deserialize)]
pub(super) struct Typed {
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Row<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    pub subtype: Option<String>,
    pub timestamp: Option<String>,
    pub version: Option<String>,
    pub parent_uuid: Option<IgnoredAny>,
    pub agent_id: Option<String>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub repeats_compact_summary: Option<bool>,
    pub prompt_source: Option<String>,
    pub permission_mode: Option<String>,
    pub cwd: Option<String>,
    pub advisor_model: Option<String>,
    /// A word, or a number on older models.
    pub effort: Option<serde_json::Value>,
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
}

#[derive(Deserialize)]
pub(super) struct Message<'a> {
    pub id: Option<String>,
    pub model: Option<String>,
    #[serde(borrow)]
    pub content: Option<Content<'a>>,
    pub usage: Option<Usage>,
}

#[derive(Deserialize)]
pub(super) struct Usage {
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
    pub cache_read_input_tokens: Option<u32>,
    pub cache_creation_input_tokens: Option<u32>,
    pub cache_creation: Option<CacheCreation>,
    pub speed: Option<String>,
    pub inference_geo: Option<String>,
    /// The steps of one message, which have the same fields and the two below.
    pub iterations: Option<Vec<Self>>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub model: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct CacheCreation {
    pub ephemeral_1h_input_tokens: Option<u32>,
}

/// A string, or a list of blocks.
#[derive(Default)]
pub(super) struct Content<'a> {
    pub text: String,
    pub attachments: u32,
    pub tool_calls: Vec<Block<'a>>,
    pub tool_results: Vec<Block<'a>>,
}

/// The fields of any kind of block. Those whose shape depends on the kind stay unparsed.
#[derive(Deserialize)]
pub(super) struct Block<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    text: Option<Content<'a>>,
    #[serde(alias = "tool_use_id")]
    pub id: Option<String>,
    pub name: Option<String>,
    #[serde(borrow)]
    pub input: Option<&'a RawValue>,
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
    pub is_error: Option<bool>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    /// Read as bytes, since JavaScript writes half of a surrogate pair where it has cut a string.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text or a list of blocks")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        let text = if bytes.starts_with(INTERRUPTION.as_bytes()) { String::new() } else { both_ends(bytes) };
        Ok(Content { text, ..Content::default() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut blocks: A) -> Result<Self::Value, A::Error> {
        let (mut content, mut text) = (Content::default(), String::new());
        while let Some(block) = blocks.next_element::<Block<'de>>()? {
            match (&*block.kind, &block.text) {
                ("text", Some(part)) => text.extend([&part.text, "\n"]),
                ("image" | "document", _) => content.attachments += 1,
                ("tool_use", _) if content.tool_calls.len() < MAX_TOOL_CALLS => content.tool_calls.push(block),
                ("tool_result", _) if content.tool_results.len() < MAX_TOOL_CALLS => content.tool_results.push(block),
                _ => {}
            }
        }
        Ok(Content { text: both_ends(text.trim().as_bytes()), ..content })
    }
}

fn both_ends(text: &[u8]) -> String {
    const HALF: usize = MAX_PROMPT_BYTES / 2;
    if text.len() <= MAX_PROMPT_BYTES {
        return String::from_utf8_lossy(text).into_owned();
    }
    [&text[..HALF], &text[text.len() - HALF..]].map(String::from_utf8_lossy).join("\n")
}
