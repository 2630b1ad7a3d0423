//! Tells the person's own words from the logs, code, quotations and HTML comments that they pasted.

use std::ops::Range;

use memchr::{memchr, memchr2};

use crate::base::bytes::byte_set;

/// A shorter quotation names something, and is part of the sentence around it.
const MIN_QUOTED_SPACES: usize = 3;
/// How far a closing quotation mark is looked for.
const MAX_QUOTATION: usize = 600;
/// How much of a line decides whether a machine wrote it.
const LINE_SAMPLE: usize = 120;
/// A longer line is read unless it is marked as a paste.
const MAX_OUTPUT_LINE: usize = 1000;
static IS_SYMBOL: [bool; 256] = byte_set(b"()[]{}<>0123456789=:|\\/\"_\t");

/// A stretch of the person's text.
#[derive(Debug, Clone)]
pub(super) struct Part {
    pub(super) range: Range<usize>,
    pub(super) pasted: bool,
}

/// Appends the parts of `prompt[range]`.
pub(super) fn split(prompt: &str, range: Range<usize>, parts: &mut Vec<Part>) {
    let (text, mut at) = (&prompt[..range.end], range.start);
    let (mut end, mut in_paste) = (at, false);
    let mut unclosed = Vec::new();
    while at < text.len() {
        if end <= at {
            end = line_end(text, at);
        }
        let line = &text[at..end];
        if let Some(Block { start, opening, closing }) = opened(line).filter(|block| !unclosed.contains(&block.opening))
        {
            let inside = at + start + opening.len();
            if let Some(close) = text[inside..].find(closing) {
                push_own_line(text, at..at + start, parts);
                let after = inside + close + closing.len();
                push(parts, at + start..after, true);
                at = after;
                in_paste = false;
                continue;
            }
            // An unclosed block hides nothing, since an ask may follow it.
            unclosed.push(opening);
        }
        let is_only_line = at == range.start && text[end..].trim_start().is_empty();
        in_paste = !is_only_line && is_output(line, in_paste);
        if in_paste {
            push(parts, at..end, true);
        } else {
            push_own_line(text, at..end, parts);
        }
        at = end;
    }
}

fn line_end(text: &str, start: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |found| start + found + 1)
}

/// A code fence, or a comment such as an issue's template leaves, and where in its line it starts.
struct Block {
    start: usize,
    opening: &'static str,
    closing: &'static str,
}

fn opened(line: &str) -> Option<Block> {
    if line.starts_with("~~~") {
        return Some(Block { start: 0, opening: "~~~", closing: "~~~" });
    }
    memchr::memchr2_iter(b'`', b'<', line.as_bytes()).find_map(|start| {
        let (opening, closing) =
            [("```", "```"), ("<!--", "-->")].into_iter().find(|(it, _)| line[start..].starts_with(it))?;
        Some(Block { start, opening, closing })
    })
}

fn push(parts: &mut Vec<Part>, range: Range<usize>, pasted: bool) {
    match parts.last_mut() {
        Some(last) if last.pasted == pasted && last.range.end == range.start => last.range.end = range.end,
        _ if range.is_empty() => {}
        _ => parts.push(Part { range, pasted }),
    }
}

/// Appends a line of the person's own, less its quotations.
fn push_own_line(text: &str, line: Range<usize>, parts: &mut Vec<Part>) {
    const CURLY_LEAD: u8 = "“".as_bytes()[0];
    let (text, mut kept, mut at) = (&text[..line.end], line.start, line.start);
    while let Some(open) = memchr2(b'"', CURLY_LEAD, &text.as_bytes()[at..]).map(|found| at + found) {
        at = open + 1;
        let Some(inside) = text[open..].strip_prefix(['"', '“']) else { continue };
        let mut chars = inside.char_indices().take(MAX_QUOTATION);
        let Some((length, mark)) = chars.find(|(_, c)| matches!(c, '"' | '“' | '”')) else { continue };
        at = text.len() - inside.len() + length + mark.len_utf8();
        if inside[..length].bytes().filter(|&byte| byte == b' ').count() >= MIN_QUOTED_SPACES {
            push(parts, kept..open, false);
            push(parts, open..at, true);
            kept = at;
        }
    }
    push(parts, kept..line.end, false);
}

/// Whether a line looks like a program's output, code or a quotation. Less is needed after such a line.
fn is_output(line: &str, after_output: bool) -> bool {
    let trimmed = line.trim();
    let sample = &trimmed.as_bytes()[..trimmed.len().min(LINE_SAMPLE)];
    let (Some(first), Some(last)) = (trimmed.chars().next(), trimmed.bytes().last()) else { return false };
    if is_list_item(sample) {
        return false;
    }
    let marked =
        matches!(first, '>' | '$' | '%' | '❯' | '➜' | '|' | '{' | '}' | '✓' | '✔' | '✗' | '×' | '⎿' | '⏺' | '─'..='╿');
    let code = matches!(last, b'{' | b'}') || last == b';' && sample.iter().any(|byte| matches!(byte, b'(' | b'='));
    let symbols = sample.iter().map(|&byte| usize::from(IS_SYMBOL[usize::from(byte)])).sum::<usize>();
    let indented = line.starts_with([' ', '\t']);
    // Only its start was sampled, and an ask may follow on a line this long.
    if trimmed.len() > MAX_OUTPUT_LINE {
        return marked;
    }
    marked
        || code
        || has_log_label(sample)
        || symbols * 3 > sample.len()
        || after_output && (indented || symbols * 10 > sample.len())
}

fn is_list_item(line: &[u8]) -> bool {
    let digits = line.iter().take(3).take_while(|byte| byte.is_ascii_digit()).count();
    matches!(
        (digits, &line[digits..]),
        (0, [b'-' | b'*', b' ', ..] | [b'[', b' ' | b'x', b']', ..]) | (1 | 2, [b'.' | b')', b' ', ..])
    )
}

/// Whether the first word is a log level, a time, a commit hash, a bracketed label or the name of an exception.
fn has_log_label(line: &[u8]) -> bool {
    let word = line.split(u8::is_ascii_whitespace).next().unwrap_or(line);
    let bare = word.strip_suffix(b":").unwrap_or(word);
    let digits = word.iter().filter(|byte| byte.is_ascii_digit()).count();
    let stamp = word.len() >= 6 && digits >= 2 && word.iter().all(|b| b.is_ascii_hexdigit() || b"-:./TZ,+".contains(b));
    stamp
        || matches!(
            bare,
            b"INFO" | b"WARN" | b"WARNING" | b"ERROR" | b"DEBUG" | b"TRACE" | b"FATAL" | b"FAIL" | b"FAILED"
        )
        || matches!(
            word,
            b"PASS" | b"Traceback" | b"error:" | b"warning:" | b"fatal:" | b"panic:" | b"remote:" | b"hint:"
        )
        || is_location(word)
        || word.ends_with(b"Error:")
        || word.ends_with(b"Exception:")
        || word.starts_with(b"error[")
        || word.starts_with(b"[") && word.ends_with(b"]")
}

/// Whether a word is a compiler's `file:line:column`.
fn is_location(word: &[u8]) -> bool {
    let numbers = word.split(|&byte| byte == b':').skip(1);
    numbers.filter(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit)).count() == 2
}
