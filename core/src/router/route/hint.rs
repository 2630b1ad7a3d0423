//! Notices an `am:` command that is misspelt, and so stays in the prompt.

use crate::base::{Effort, Reason, Rule, Rung};

const PREFIX: &str = "am:";
const OTHER_COMMANDS: [&str; 4] = ["run", "direct", "new", "reset"];
const MAX_NAME_BYTES: usize = 20;

/// `text` is what follows the commands that were understood.
pub(super) fn misspelt_command(text: &str) -> Option<Reason> {
    let (_, rest) = text.split_at_checked(PREFIX.len()).filter(|(start, _)| start.eq_ignore_ascii_case(PREFIX))?;
    let word = rest.trim_start_matches(' ');
    let length = word.bytes().take(MAX_NAME_BYTES).take_while(u8::is_ascii_alphanumeric).count();
    let name = word[..length].to_ascii_lowercase();

    let models = Rung::ALL.iter().map(|model| model.as_str());
    let efforts = Effort::ALL.iter().map(|effort| effort.as_str());
    let commands = models.chain(efforts).chain(OTHER_COMMANDS);
    let (distance, nearest) = commands.map(|command| (strsim::osa_distance(&name, command), command)).min()?;
    // "AM: call the bank" is a note on the morning.
    let has_gap = word.len() < rest.len();
    if name.is_empty() || has_gap && distance > 0 {
        return None;
    }
    let advice = if distance <= 2 {
        format!("did you mean am:{nearest}, with a space after it?")
    } else {
        "am:opus, am:low and am:new are some that exist".to_owned()
    };
    Some(Reason::new(Rule::RouteHint, format!("this prompt's am: is no command, so it stays in the text; {advice}")))
}
