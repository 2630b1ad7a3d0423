//! Finds the blocks that the host adds to a prompt.

use std::ops::Range;

use memchr::{memchr, memmem};

/// The opening of each block, and its closing tag.
const BLOCKS: [(&str, &str); 13] = [
    ("<system-reminder", "</system-reminder>"),
    ("<task-notification", "</task-notification>"),
    ("<teammate-message", "</teammate-message>"),
    ("<local-command-caveat", "</local-command-caveat>"),
    ("<local-command-stdout", "</local-command-stdout>"),
    ("<local-command-stderr", "</local-command-stderr>"),
    ("<bash-input", "</bash-input>"),
    ("<bash-stdout", "</bash-stdout>"),
    ("<bash-stderr", "</bash-stderr>"),
    ("<user-memory-input", "</user-memory-input>"),
    ("<user-prompt-submit-hook", "</user-prompt-submit-hook>"),
    ("<ide_opened_file", "</ide_opened_file>"),
    ("<ide_selection", "</ide_selection>"),
];
/// How the lines start that the host writes after a block, outside its tags.
const TRAILERS: [&str; 2] = ["Read the output file", "Full transcript available at"];
/// How the summary starts that replaces a compacted conversation. It has no tags, and runs to the end.
const SUMMARY: &str = "This session is being continued from a previous conversation";

/// Calls `keep` with each stretch outside the blocks, and returns whether there was a block.
///
/// The host closes its tags, so one that is never closed was typed, and hides nothing.
pub(super) fn split(prompt: &str, mut keep: impl FnMut(Range<usize>)) -> bool {
    if prompt.trim_ascii_start().starts_with(SUMMARY) {
        return true;
    }
    let bytes = prompt.as_bytes();
    let mut unclosed = [false; BLOCKS.len()];
    let (mut kept, mut at) = (0, 0);
    while let Some(start) = memchr(b'<', &bytes[at..]).map(|found| at + found) {
        at = start + 1;
        let Some(block) = opened(&bytes[start..]).filter(|&block| !unclosed[block]) else { continue };
        let closing = BLOCKS[block].1;
        match memmem::find(&bytes[at..], closing.as_bytes()) {
            Some(found) => {
                keep(kept..start);
                at += found + closing.len();
                at += trailer_length(&prompt[at..]);
                kept = at;
            }
            None => unclosed[block] = true,
        }
    }
    keep(kept..prompt.len());
    kept > 0
}

/// How many bytes of the text after a block are still the host's.
fn trailer_length(after: &str) -> usize {
    let line = after.trim_ascii_start();
    if !TRAILERS.iter().any(|trailer| line.starts_with(trailer)) {
        return 0;
    }
    after.len() - line.len() + line.find('\n').unwrap_or(line.len())
}

/// The index in [`BLOCKS`] of the block that `text` opens.
fn opened(text: &[u8]) -> Option<usize> {
    text.get(1).filter(|next| next.is_ascii_lowercase())?;
    BLOCKS.iter().position(|(opening, _)| {
        let next = text.strip_prefix(opening.as_bytes()).and_then(<[u8]>::first);
        next.is_some_and(|next| *next == b'>' || next.is_ascii_whitespace())
    })
}
