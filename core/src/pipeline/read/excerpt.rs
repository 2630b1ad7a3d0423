//! Shortens a prompt for a reader with little room.

use std::borrow::Cow;

use super::pastes::Part;
use crate::base::text::{head, tail};

const CUT: &str = " … ";

pub(super) fn excerpt<'a>(prompt: &'a str, parts: &[Part], max_bytes: usize) -> Cow<'a, str> {
    if let [part] = parts
        && !part.pasted
        && part.range.len() <= max_bytes
    {
        return prompt[part.range.clone()].trim().into();
    }
    let size = |pasted| parts.iter().filter(|part| part.pasted == pasted).map(|part| part.range.len()).sum::<usize>();
    let (own, pasted) = (size(false), size(true));
    // Own words come first, but a paste keeps a little room, to show what it is.
    let mut paste_room = max_bytes.saturating_sub(own).max(max_bytes / 8);
    let mut pastes_left = parts.iter().filter(|part| part.pasted).count();
    let fits = pasted <= paste_room;
    let mut text = String::new();
    for part in parts {
        let piece = &prompt[part.range.clone()];
        if part.pasted && !fits {
            let before = text.len();
            shorten(piece, paste_room / pastes_left, &mut text);
            paste_room -= text.len() - before;
            pastes_left -= 1;
        } else {
            text.push_str(piece);
        }
    }
    let mut excerpt = String::new();
    shorten(text.trim(), max_bytes, &mut excerpt);
    excerpt.into()
}

/// Appends at most `room` bytes: all of `text`, or its head and tail.
fn shorten(text: &str, room: usize, out: &mut String) {
    if text.len() <= room {
        out.push_str(text);
    } else if let Some(room) = room.checked_sub(CUT.len()) {
        out.extend([head(text, room - room / 2), CUT, tail(text, room / 2)]);
    }
}
