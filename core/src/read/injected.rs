//! Finds the blocks that the host adds to a prompt.

use std::ops::Range;

use memchr::{memchr, memmem};

/// The opening of each block, and its closing tag.
const BLOCKS: [(&str, &str); 9] = [
    ("<system-reminder", "</system-reminder>"),
    ("<task-notification", "</task-notification>"),
    ("<teammate-message", "</teammate-message>"),
    ("<local-command-caveat", "</local-command-caveat>"),
    ("<local-command-stdout", "</local-command-stdout>"),
    ("<local-command-stderr", "</local-command-stderr>"),
    ("<user-prompt-submit-hook", "</user-prompt-submit-hook>"),
    ("<ide_opened_file", "</ide_opened_file>"),
    ("<ide_selection", "</ide_selection>"),
];

/// Calls `keep` with each stretch outside the blocks, and returns whether there was a block.
///
/// The host closes its tags, so one that is never closed was typed, and hides nothing.
pub(super) fn split(prompt: &str, mut keep: impl FnMut(Range<usize>)) -> bool {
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
                kept = at;
            }
            None => unclosed[block] = true,
        }
    }
    keep(kept..prompt.len());
    kept > 0
}

fn opened(text: &[u8]) -> Option<usize> {
    text.get(1).filter(|next| next.is_ascii_lowercase())?;
    BLOCKS.iter().position(|(opening, _)| {
        let next = text.strip_prefix(opening.as_bytes()).and_then(<[u8]>::first);
        next.is_some_and(|next| *next == b'>' || next.is_ascii_whitespace())
    })
}
