//! Sizes a slash command by its name.

use super::Size;
use crate::base::{Kind, Reason, Rule, Tier};
use crate::pipeline::Sizes;
use crate::pipeline::assess::{Rules, kind};
use crate::pipeline::read::prose::Prose;
use crate::pipeline::read::tags::Tags;

/// More words than this after the name say more about the work than the name does.
const MAX_ARGUMENT_WORDS: usize = 8;

pub(super) fn size(name: &str, own: &Prose<'_>, rules: &Rules) -> (Size, Reason) {
    let words = Prose::new(name, std::iter::once(0..name.len()));
    let (tags, arguments) = (words.tags, own.tokens.len().saturating_sub(words.tokens.len()));
    let kind = kind::named(tags);
    let (tier, sure, rule, text) = if let Some(tier) = rules.slash_command(name) {
        (tier, true, Rule::VerdictSlashOwn, "the configuration sizes this slash command")
    } else if tags.has(Tags::of(&[Tags::REVIEW, Tags::BUILD, Tags::DEBUG, Tags::PLAN, Tags::DESIGN])) {
        (Tier::T2, true, Rule::VerdictSlash, "the slash command's name says that the work is substantial")
    } else if kind == Kind::Routine && tags.has(Tags::GIT) && arguments <= MAX_ARGUMENT_WORDS {
        (Tier::T0, true, Rule::VerdictSlash, "the slash command's name says that the work is mechanical")
    } else {
        (Tier::T1, false, Rule::VerdictSlashUnknown, "the slash command's name does not say how large the work is")
    };
    // A name that only suggests reading is too little to send larger work to the cheapest model.
    let kind = if kind.is_talk() && tier > Tier::T0 { Kind::Edit } else { kind };
    let odds = if sure { Sizes::of(tier) } else { Sizes::of(tier).toward(Tier::T2, 50) };
    (Size { tier, kind, sure, odds }, Reason::new(rule, text).quoting([name]))
}
