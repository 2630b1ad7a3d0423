//! What one line of a transcript means.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use tierwise::internal::RecordedRequest;
use tierwise::read::Reading;
use tierwise::{RouteRequest, Timestamp, Tokens};

use super::Response;
use super::json::{Content, Row, Typed, Usage};
use super::tools::ToolPart;

const LAST_UNDERSTATING_VERSION: [u32; 3] = [2, 1, 56];
/// More than the router reads of a reply.
const REPLY_BYTES: usize = 2048;
const MAX_MODEL_CHARS: usize = 256;

pub(super) struct Line {
    /// A hash of the subagent's id. Absent on the main thread.
    pub agent: Option<u64>,
    /// The working folder.
    pub cwd: Option<String>,
    pub meaning: Meaning,
}

pub(super) enum Meaning {
    Prompt(Box<RouteRequest>),
    /// A slash command, which is work only if a model answers it.
    Command(Box<RouteRequest>),
    Brief(String),
    /// The host has spoken, so a command before it was the host's own.
    HostText,
    /// One content block of a response, with the end of its text.
    Block {
        id: Option<u64>,
        response: Box<Response>,
        text: String,
        tool_calls: Vec<ToolPart>,
    },
    ToolResults(Vec<ToolPart>),
    Compacted,
    Cleared,
}

/// The line's meaning, if it has one for a replay, or else what is wrong with it.
pub(super) fn parse(text: &[u8]) -> Result<Option<Line>, String> {
    match text.first() {
        None => return Ok(None),
        Some(b'{') => {}
        Some(_) => return Err("not a JSON object in UTF-8".to_owned()),
    }
    let mut row: Row<'_> = match serde_json::from_slice(text) {
        Ok(row) => row,
        Err(error) if error.is_data() && is_of_unread_type(text) => return Ok(None),
        Err(error) if error.is_eof() => return Err("the line is cut short".to_owned()),
        // The parser's own message would quote the line, which may hold a secret.
        Err(error) if error.is_data() => return Err(format!("an unexpected value at column {}", error.column())),
        Err(error) => return Err(format!("invalid JSON at column {}", error.column())),
    };
    let agent = (row.is_sidechain == Some(true)).then(|| hash(row.agent_id.as_deref().unwrap_or_default()));
    let cwd = row.cwd.take();
    let meaning = match (&*row.kind, row.subtype.as_deref()) {
        ("assistant", _) => Some(block(row).ok_or("a response without a model or usage")?),
        ("user", _) => from_user(row),
        ("system", Some("compact_boundary")) => Some(Meaning::Compacted),
        ("system", Some("local_command")) => Some(Meaning::HostText),
        _ => None,
    };
    Ok(meaning.map(|meaning| Line { agent, cwd, meaning }))
}

/// Other types of line may use the same field names for other things.
fn is_of_unread_type(text: &[u8]) -> bool {
    serde_json::from_slice(text).is_ok_and(|Typed { kind }| !matches!(kind.as_deref(), Some("user" | "assistant")))
}

fn block(row: Row<'_>) -> Option<Meaning> {
    let (at, message) = (time(&row), row.message?);
    let usage = message.usage?;
    let short = |model: &str| model.chars().take(MAX_MODEL_CHARS).collect();
    // The message's own counts leave out what an advisor read and wrote.
    let advice = usage.iterations.iter().flatten().filter(|step| step.kind.as_deref() == Some("advisor_message"));
    let advice = advice.map(|step| {
        let model = step.model.as_deref().or(row.advisor_model.as_deref()).unwrap_or("an unnamed advisor");
        let mut request = request(step, at);
        request.is_us_only |= is_us_only(&usage);
        (short(model), request)
    });
    // They also sum the steps before and after its advice, each of which read the whole conversation.
    let steps: Vec<_> =
        usage.iterations.iter().flatten().filter(|step| step.kind.as_deref() == Some("message")).collect();
    let whole = RecordedRequest { effort: row.effort.and_then(|it| it.as_str()?.parse().ok()), ..request(&usage, at) };
    let of_step = |step: &Usage| {
        let RecordedRequest { tokens, cache_write_1h, .. } = request(step, at);
        RecordedRequest { tokens, cache_write_1h, ..whole }
    };
    let mut earlier: Vec<_> = steps.iter().filter(|_| steps.len() > 1).map(|step| of_step(step)).collect();
    let response = Response {
        model: short(&message.model?),
        request: earlier.pop().unwrap_or(whole),
        earlier,
        understates_output: row.version.is_some_and(|version| understates_output(&version)),
        advice: advice.collect(),
        folder: None,
    };
    let Content { text, tool_calls, .. } = message.content.unwrap_or_default();
    let text = text[text.ceil_char_boundary(text.len().saturating_sub(REPLY_BYTES))..].to_owned();
    Some(Meaning::Block {
        id: message.id.as_deref().map(hash),
        response: response.into(),
        text,
        tool_calls: ToolPart::all_of(tool_calls),
    })
}

fn request(usage: &Usage, at: Option<Timestamp>) -> RecordedRequest {
    let count = |count: Option<u32>| u64::from(count.unwrap_or_default());
    let mut request = RecordedRequest::from(Tokens {
        input: count(usage.input_tokens),
        cache_read: count(usage.cache_read_input_tokens),
        cache_write: count(usage.cache_creation_input_tokens),
        output: count(usage.output_tokens),
    });
    request.cache_write_1h = count(usage.cache_creation.as_ref().and_then(|split| split.ephemeral_1h_input_tokens));
    request.at = at;
    request.is_fast = usage.speed.as_deref() == Some("fast");
    request.is_us_only = is_us_only(usage);
    request
}

fn is_us_only(usage: &Usage) -> bool {
    usage.inference_geo.as_deref() == Some("us")
}

fn from_user(row: Row<'_>) -> Option<Meaning> {
    let now = time(&row);
    let Content { text, attachments, tool_results, .. } = row.message?.content?;
    if !tool_results.is_empty() {
        return (row.is_sidechain != Some(true)).then(|| Meaning::ToolResults(ToolPart::all_of(tool_results)));
    }
    let opening = text.trim_start();
    if row.is_meta == Some(true) || opening.is_empty() && attachments == 0 {
        return None;
    }
    if row.is_compact_summary == Some(true) {
        return Some(Meaning::Compacted);
    }
    if row.is_sidechain == Some(true) {
        return row.parent_uuid.is_none().then_some(Meaning::Brief(text));
    }
    if row.repeats_compact_summary == Some(true)
        || row.prompt_source.as_deref() == Some("system")
        || Reading::plain(opening).is_injected()
    {
        return Some(Meaning::HostText);
    }
    let request = |prompt| {
        let mut request = Box::new(RouteRequest::new(prompt));
        request.now = now;
        request.attachments = attachments;
        request.plan_mode = row.permission_mode.as_deref() == Some("plan");
        request
    };
    Some(match command(opening) {
        Some(("clear", _)) => Meaning::Cleared,
        Some((name, arguments)) => Meaning::Command(request(format!("/{name} {arguments}").trim_end().to_owned())),
        None => Meaning::Prompt(request(text)),
    })
}

/// The name and arguments in the host's echo of a slash command.
fn command(text: &str) -> Option<(&str, &str)> {
    let inside = |opening, closing| Some(text.split_once(opening)?.1.rsplit_once(closing)?.0.trim());
    let name = text.starts_with("<command-").then(|| inside("<command-name>", "</command-name>"))??;
    Some((name.trim_start_matches('/'), inside("<command-args>", "</command-args>").unwrap_or_default()))
}

fn time(row: &Row<'_>) -> Option<Timestamp> {
    let time: jiff::Timestamp = row.timestamp.as_ref()?.parse().ok()?;
    time.as_second().try_into().ok().map(Timestamp)
}

fn understates_output(version: &str) -> bool {
    let mut numbers = version.split(['.', '-']).map_while(|number| number.parse::<u32>().ok()).take(3).peekable();
    numbers.peek().is_some() && numbers.le(LAST_UNDERSTATING_VERSION)
}

fn hash(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(id)
}
