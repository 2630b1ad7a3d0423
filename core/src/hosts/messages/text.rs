//! Tells what a person wrote from what their client sends in their name.

use std::borrow::Cow;

use super::markers::Marker;
use crate::base::text::{head, without_bom};
use crate::pipeline::read::is_hosts;

/// How far the end of a result's heading is looked for. It may quote a long command.
const HEADING_BYTES: usize = 4_096;
/// A request for a label says so in its opening.
const OPENING_BYTES: usize = 400;
/// How much of a summary's unfinished work is read. In a longer text, most risks come up only in passing.
const UNFINISHED_BYTES: usize = 1_500;
const MAX_TAG_BYTES: usize = 32;

/// One block of text in a user's message.
#[derive(Debug)]
pub(super) enum Text<'a> {
    Own(Cow<'a, str>),
    Clients,
    /// The part of a summary that tells what is left to do.
    Summary(&'a str),
    /// A tool's result, which goes on to the end of the message.
    Result(TextResult<'a>),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct TextResult<'a> {
    pub tool: &'a str,
    /// Its command or its path.
    pub argument: &'a str,
    pub output: &'a str,
}

impl<'a> Text<'a> {
    pub(super) fn read(block: &'a str) -> Self {
        let text = without_bom(block).trim_start();
        if let Some(result) = TextResult::read(text) {
            return Self::Result(result);
        } else if Marker::Summary.opens(text) {
            return Self::Summary(unfinished(text));
        }
        let own = match wrapped(text, Marker::Only) {
            Some(own) => own.into(),
            None if Marker::Client.opens(text) => return Self::Clients,
            None => without_marks(without_prefaces(text)),
        };
        if !text.is_empty() && is_hosts(&own) { Self::Clients } else { Self::Own(own) }
    }
}

impl<'a> TextResult<'a> {
    fn read(text: &'a str) -> Option<Self> {
        Marker::Result.all().find_map(|marker| {
            let Some((opening, closing)) = marker.split_once('*') else {
                return Some(Self { tool: "", argument: "", output: text.strip_prefix(marker)? });
            };
            let rest = text.strip_prefix(opening)?;
            let (call, _) = head(rest, HEADING_BYTES).split_once(closing)?;
            let tool =
                call.split(' ').next().filter(|tool| tool.chars().all(|c| c.is_ascii_lowercase() || c == '_'))?;
            let argument = call.split_once('\'').map_or("", |(_, quoted)| quoted.strip_suffix('\'').unwrap_or(quoted));
            Some(Self { tool, argument, output: &rest[call.len() + closing.len()..] })
        })
    }
}

/// What the last tag of this sort holds. One that stands within a line is only being talked about.
pub(super) fn wrapped(text: &str, sort: Marker) -> Option<&str> {
    let (start, name) = tags(text).filter(|&(start, name)| opens_line(text, start) && sort.lists(name)).last()?;
    let inside = &text[start + name.len() + "<>".len()..];
    Some(inside.split_once(&format!("</{name}>"))?.0.trim())
}

/// Where each opening tag starts, and its name.
fn tags(text: &str) -> impl Iterator<Item = (usize, &str)> {
    memchr::memchr_iter(b'<', text.as_bytes()).filter_map(|start| {
        let rest = head(&text[start + 1..], MAX_TAG_BYTES);
        Some((start, &rest[..rest.find(['>', ' '])?]))
    })
}

fn opens_line(text: &str, start: usize) -> bool {
    start == 0 || text[..start].ends_with(['\n', '>'])
}

/// The text without the client's elements, and without the tags around the person's own words.
fn without_marks(text: &str) -> Cow<'_, str> {
    let (mut own, mut kept, mut unclosed) = (String::new(), 0, Vec::new());
    for (start, name) in tags(text) {
        let is_marked = || opens_line(text, start) && (Marker::Own.lists(name) || Marker::Context.lists(name));
        if start < kept || !is_marked() || unclosed.contains(&name) {
            continue;
        }
        let closing = format!("</{name}>");
        let Some((element, _)) = text[start..].split_once(&closing) else {
            unclosed.push(name);
            continue;
        };
        own.push_str(&text[kept..start]);
        if Marker::Own.lists(name) {
            own.push_str(element.split_once('>').map_or("", |(_, inside)| inside));
        }
        kept = start + element.len() + closing.len();
    }
    if kept == 0 { text.into() } else { (own + &text[kept..]).trim().to_owned().into() }
}

/// The text after any fenced blocks that the client has put first.
fn without_prefaces(mut text: &str) -> &str {
    while let Some((line, rest)) = text.split_once('\n')
        && Marker::Preface.all().any(|marker| line.trim_end().ends_with(marker))
        && let Some((_, after)) = rest.strip_prefix("```").and_then(|fenced| fenced.split_once("\n```"))
    {
        text = after.trim_start();
    }
    text
}

/// What a summary says after its first heading of unfinished work, or else after its first line.
fn unfinished(summary: &str) -> &str {
    let summary = &summary[..Marker::Closing.find(summary).unwrap_or(summary.len())];
    let after_opening =
        || summary.split_once('\n').filter(|_| Marker::Summary.opens(summary)).map_or(summary, |it| it.1);
    let work = Marker::Unfinished.find(&summary.to_ascii_lowercase()).map_or_else(after_opening, |at| &summary[at..]);
    head(work, UNFINISHED_BYTES)
}

/// The sentence that asks for a title or tags for the conversation, if the text opens with one.
pub(super) fn ask_for_label(text: &str) -> Option<&str> {
    head(text, OPENING_BYTES).split(['.', '\n', ':', '?']).find(|sentence| {
        let sentence = sentence.to_ascii_lowercase();
        Marker::Labelled.is_in(&sentence) && Marker::Label.is_in(&sentence)
    })
}

/// Whether the text turns plan mode on or off.
pub(super) fn plan_mode(text: &str) -> Option<bool> {
    let [plan, act] = [Marker::Plan, Marker::Act].map(|sort| sort.find(text));
    plan.or(act).map(|_| plan > act)
}
