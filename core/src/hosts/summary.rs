//! The summary that replaces a conversation: whether the user wants one, what to ask for, and whether one has come.

use serde::Serialize;

use crate::base::text::wrap_in_tag;
use crate::config::Compact;
use crate::pipeline::assess::opens_with_yes;
use crate::pipeline::read::Reading;

const OPEN: &str = "<summary>";
const CLOSE: &str = "</summary>";
const MAX_REFUSAL_BYTES: usize = 600;

/// What the user's answer to an offer of compaction means.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct OfferAnswer {
    /// Whether to compact now.
    pub compacts: bool,
    /// What they want of the summary.
    pub instructions: Option<String>,
    /// The value of `compact` that they want from now on.
    pub setting: Option<Compact>,
}

impl OfferAnswer {
    /// Reads an option's label, or the user's own words. What is no yes is a no.
    pub fn read(answer: &str) -> Self {
        let answer = answer.trim();
        let setting = match answer.to_lowercase().as_str() {
            "always" => Some(Compact::Auto),
            "never" => Some(Compact::Off),
            _ => None,
        };
        let compacts = setting == Some(Compact::Auto) || opens_with_yes(&Reading::plain(answer));
        let says_more = answer.contains(|letter: char| !letter.is_ascii_alphabetic());
        Self { compacts, instructions: (compacts && says_more).then(|| answer.to_owned()), setting }
    }
}

pub(super) fn prompt(instructions: &str) -> String {
    let prompt = include_str!("../../data/summary.txt");
    if instructions.trim().is_empty() {
        return prompt.to_owned();
    }
    format!("{prompt}\nThe user wants this of the summary:\n{}", wrap_in_tag("instructions", instructions))
}

/// The summary in a model's reply, unless it is missing, cut off or a refusal. A host may give no stop reason, so only
/// the closing tag shows that it is whole.
pub fn whole_summary(reply: &str) -> Option<&str> {
    let (summary, rest) = reply.split_once(OPEN)?.1.rsplit_once(CLOSE)?;
    let summary = summary.trim();
    // A summary may quote such tags from HTML or C#, and be cut off after them.
    let is_closed = rest.trim().is_empty() || summary.matches(OPEN).count() == summary.matches(CLOSE).count();
    let speaks_of_itself = ["I ", "I'", "I’", "Sorry"].iter().any(|start| summary.starts_with(start));
    let is_refusal = speaks_of_itself && summary.len() <= MAX_REFUSAL_BYTES;
    (is_closed && !is_refusal && !summary.is_empty()).then_some(summary)
}

#[cfg(test)]
mod tests {
    use super::{Compact, OfferAnswer, whole_summary};

    #[test]
    fn only_a_closed_summary_that_is_no_refusal_counts() {
        let cases = [
            ("<summary>\n1. Asked for X\n</summary>\n", Some("1. Asked for X")),
            ("Here it is. <summary>X</summary> That is all.", Some("X")),
            ("<summary>A.cs has <summary>Adds</summary>.</summary>", Some("A.cs has <summary>Adds</summary>.")),
            ("<summary>A.cs has <summary>Adds</summary>, and B.cs ha", None),
            ("<summary>1. Asked for", None),
            ("<summary> </summary>", None),
            ("I can't help with that.", None),
            ("<summary>I can't help with that.</summary>", None),
        ];
        for (reply, summary) in cases {
            assert_eq!(whole_summary(reply), summary, "{reply}");
        }
    }

    #[test]
    fn a_yes_may_come_with_instructions() {
        let with_instructions =
            ["yes, but keep the exporter design", "ok, keep the file names", "Yes, don't lose the plan", "ja, bitte"];
        for answer in with_instructions {
            let expected = OfferAnswer { compacts: true, instructions: Some(answer.to_owned()), setting: None };
            assert_eq!(OfferAnswer::read(answer), expected);
        }
        for answer in ["No", "not now", "ok no", "no, keep it all", "please don't", "what would I lose?", ""] {
            let expected = OfferAnswer { compacts: false, instructions: None, setting: None };
            assert_eq!(OfferAnswer::read(answer), expected, "{answer}");
        }
        let labels = [("Yes", true, None), ("ALWAYS", true, Some(Compact::Auto)), ("Never", false, Some(Compact::Off))];
        for (label, compacts, setting) in labels {
            assert_eq!(OfferAnswer::read(label), OfferAnswer { compacts, instructions: None, setting });
        }
    }
}
