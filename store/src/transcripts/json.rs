//! The fields that are read from a transcript's lines. All others are passed over without a copy.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::MAX_PROMPT_BYTES;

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
    pub message: Option<Message>,
}

#[derive(Deserialize)]
pub(super) struct Message {
    pub id: Option<String>,
    pub model: Option<String>,
    pub content: Option<Content>,
    pub usage: Option<Usage>,
}

#[derive(Deserialize)]
pub(super) struct Usage {
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
    pub cache_read_input_tokens: Option<u32>,
    pub cache_creation_input_tokens: Option<u32>,
    pub cache_creation: Option<CacheCreation>,
}

#[derive(Deserialize)]
pub(super) struct CacheCreation {
    pub ephemeral_1h_input_tokens: Option<u32>,
}

/// A string, or a list of blocks.
#[derive(Default)]
pub(super) struct Content {
    pub text: String,
    pub attachments: u32,
    pub has_tool_result: bool,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Cow<'a, str>,
    text: Option<Content>,
}

impl<'de> Deserialize<'de> for Content {
    /// Read as bytes, since JavaScript writes half of a surrogate pair where it has cut a string.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text or a list of blocks")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Content, E> {
        let text = if bytes.starts_with(INTERRUPTION.as_bytes()) { String::new() } else { both_ends(bytes) };
        Ok(Content { text, ..Content::default() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut blocks: A) -> Result<Content, A::Error> {
        let (mut content, mut text) = (Content::default(), String::new());
        while let Some(block) = blocks.next_element::<Block<'de>>()? {
            match (&*block.kind, block.text) {
                ("text", Some(part)) => text.extend([&part.text, "\n"]),
                ("image" | "document", _) => content.attachments += 1,
                ("tool_result", _) => content.has_tool_result = true,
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
