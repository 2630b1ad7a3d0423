//! A tool call with its result: as an event of the session, or as the person's word.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::markers::Marker;
use super::text::{TextResult, wrapped};
use crate::base::tools::{MCP_PREFIX, Tool};
use crate::config::Config;
use crate::session::event::ToolUse;

/// A tool call that the model made.
#[derive(Debug, Clone)]
pub(super) struct Call<'a> {
    pub id: Option<&'a str>,
    pub name: &'a str,
    /// An object, or its JSON text.
    pub input: Cow<'a, Value>,
}

/// What came of a tool call.
#[derive(Debug, Clone)]
pub(super) struct CallResult<'a> {
    pub call_id: Option<&'a str>,
    pub output: Cow<'a, str>,
    /// Absent where the result has no mark for this, as in OpenAI's shapes.
    pub failed: Option<bool>,
}

/// What a person has said by way of a tool's result.
pub(super) struct Word {
    pub text: String,
    /// What they were asked, if the call tells.
    pub question: Option<String>,
    pub sort: WordSort,
}

#[derive(PartialEq, Eq)]
pub(super) enum WordSort {
    Prompt,
    /// The approval of a plan, which ends plan mode.
    Approval,
    /// A pick among the model's options, after which the same work goes on.
    Choice,
}

impl<'a> CallResult<'a> {
    /// The output may be text, blocks, or any JSON.
    pub(super) fn new(call_id: Option<&'a str>, output: &'a Value, failed: Option<bool>) -> Self {
        fn gather<'v>(value: &'v Value, texts: &mut Vec<&'v str>) {
            match value {
                Value::String(text) => texts.push(text),
                Value::Array(items) => items.iter().for_each(|item| gather(item, texts)),
                Value::Object(block) if block.contains_key("type") => {
                    ["text", "value"].iter().filter_map(|&name| block.get(name)).for_each(|it| gather(it, texts));
                }
                Value::Object(fields) => fields.values().for_each(|field| gather(field, texts)),
                _ => {}
            }
        }
        let output = output.as_str().map_or_else(
            || {
                let mut texts = Vec::new();
                gather(output, &mut texts);
                texts.join("\n").into()
            },
            Cow::from,
        );
        Self { call_id, output, failed }
    }
}

impl<'a> Call<'a> {
    pub(super) const fn new(id: Option<&'a str>, name: &'a str, input: &'a Value) -> Self {
        Self { id, name, input: Cow::Borrowed(input) }
    }

    /// The call behind a result that came as text. Its tool's name tells which of the fields is meant.
    pub(super) fn behind(result: &TextResult<'a>) -> Self {
        let input = json!({ "command": result.argument, "path": result.argument });
        Self { id: None, name: result.tool, input: Cow::Owned(input) }
    }

    fn fields(&self) -> Option<Cow<'_, Value>> {
        match &*self.input {
            Value::String(json) => serde_json::from_str(json).ok().map(Cow::Owned),
            input => Some(Cow::Borrowed(input)),
        }
    }

    /// The call as a session would have heard of it, if it is an edit or a command that has run.
    pub(super) fn tool_use(&self, result: Option<&CallResult<'_>>, config: &Config) -> Option<ToolUse> {
        let (mut tool, mut input) = (self.name.to_owned(), self.fields()?.into_owned());
        config.translate_tool(&mut tool, &mut input);
        // Any other client's tool is told by its name and its input, as an MCP server's is.
        if Tool::named(&tool).is_none() && !tool.starts_with(MCP_PREFIX) && input["command"] != "view" {
            tool.insert_str(0, MCP_PREFIX);
        }
        let output = match Tool::of(&tool, &input)? {
            Tool::Spawn => return None,
            // An edit with no result may have been made, but a check with none has not passed.
            Tool::Edit => result.map_or("", |result| &result.output),
            Tool::Shell | Tool::PowerShell | Tool::Monitor => &result?.output,
        };
        let (failed, no_status) = result.and_then(|result| result.failed).map_or((false, true), |it| (it, false));
        Some(ToolUse { tool, input, output: output.to_owned(), failed, no_status, id: None, cwd: None })
    }

    /// Only a tool that asks the person speaks for them, and a call that they have answered. A file's text does not.
    pub(super) fn words_in(&self, output: &str) -> Vec<Word> {
        let output = output.trim_start();
        let asks = Marker::Asks.lists(self.name);
        if !asks && !Marker::Answered.opens(output) {
            return Vec::new();
        }
        let fields = self.fields().unwrap_or_default();
        let question = Marker::Question.all().find_map(|name| fields[name].as_str()).map(str::to_owned);
        let said = || Marker::Said.all().find_map(|marker| Some(output.split_once(marker)?.1));
        if Marker::Approval.opens(output) {
            let text = format!("Implement the following plan:\n\n{}", fields["plan"].as_str().unwrap_or(output));
            vec![Word { text, question, sort: WordSort::Approval }]
        } else if let Some(text) = wrapped(output, Marker::Only).or_else(|| wrapped(output, Marker::Own)).or_else(said)
        {
            vec![Word { text: text.to_owned(), question, sort: WordSort::Prompt }]
        } else if output.contains(PAIR) {
            choices(output)
        } else if question.is_some() {
            vec![Word { text: output.to_owned(), question, sort: WordSort::Choice }]
        } else {
            Vec::new()
        }
    }
}

/// Claude Code gives each question and its answer as `"question"="answer"`.
const PAIR: &str = r#""=""#;
const MAX_CHOICES: usize = 8;

fn choices(output: &str) -> Vec<Word> {
    let pairs = output.split(PAIR).zip(output.split(PAIR).skip(1)).take(MAX_CHOICES);
    let choice = |(before, after): (&str, &str)| Word {
        text: after.split('"').next().unwrap_or_default().to_owned(),
        question: before.rsplit('"').next().map(str::to_owned),
        sort: WordSort::Choice,
    };
    pairs.map(choice).collect()
}
