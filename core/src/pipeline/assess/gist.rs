//! What the word lists see in a text, without the rest of it.

use super::Rules;
use crate::pipeline::read::prose::Prose;
use crate::pipeline::read::spelling::{Glyph, glyph};

/// Stands for a word that no list has.
const UNLISTED: &str = "xx";
const PUNCTUATION: &str = " \n.,:;!?()-_/*—–。！？；，、：（）";

/// The text in lower case, with only the words of the built-in lists and of the user's own. Names, numbers and
/// passwords are gone, and a verdict on the rest is nearly always the same.
pub(crate) fn gist(rules: &Rules, text: &str) -> String {
    let prose = Prose::whole(text);
    let mut is_own = vec![false; prose.tokens.len()];
    if rules.has_words() {
        for phrase in rules.find(&prose, &prose.tokens) {
            is_own[phrase.at].fill(true);
        }
    }
    let (mut gist, mut end) = (String::new(), 0);
    for (token, is_own) in prose.tokens.iter().zip(is_own) {
        push_punctuation(&mut gist, &text[end..token.range().start]);
        let word = &text[token.range()];
        // One letter may be the label of an option.
        let kept = if is_own || word.len() == 1 { Some(word) } else { token.word.listed_part(word) };
        let kept = kept.unwrap_or(UNLISTED);
        let is_letter = |c| matches!(glyph(c), Glyph::Letter(_));
        if gist.ends_with(is_letter) && kept.starts_with(is_letter) {
            gist.push(' ');
        }
        gist.push_str(&kept.to_lowercase());
        end = token.range().end;
    }
    push_punctuation(&mut gist, &text[end..]);
    gist
}

/// What follows the scheme of an address lies between two words too, and is left out.
fn push_punctuation(gist: &mut String, gap: &str) {
    let gap = if gap.starts_with("://") { gap.trim_start_matches(|c: char| c.is_ascii_graphic()) } else { gap };
    gist.extend(gap.chars().map(|c| if PUNCTUATION.contains(c) { c } else { ' ' }));
}
