//! A whole conversation, checked.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::{Checked, Mistake, each};
use super::message::{Author, read_message};
use crate::base::{Error, Result};

/// The `messages` of Anthropic's Messages API, of OpenAI's Chat Completions or of the Vercel AI SDK, or the `input` of
/// OpenAI's Responses API.
///
/// ```
/// let error = tierwise::Messages::try_from(serde_json::json!([{ "role": "user", "content": 7 }])).unwrap_err();
/// assert_eq!(error.message(), "messages[0].content: expected a string or a list of blocks, found `7`");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Messages(pub(super) Vec<Value>);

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

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Messages {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Messages".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let description = "A conversation, in the shape of Anthropic's or OpenAI's APIs or of the Vercel AI SDK.";
        schemars::json_schema!({ "description": description, "type": "array", "items": true })
    }
}
