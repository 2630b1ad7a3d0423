//! What one line of a check's output means. Runners are told by their words, since a task runner hides their names.

use std::sync::LazyLock;

use super::failed_test;
use super::tally::Tally;
use crate::commands::shell::table;

/// Each with its `letters`.
static PHRASES: LazyLock<Vec<(Meaning, &str, u128)>> = LazyLock::new(|| {
    let rows = include_str!("../../../data/commands/phrases.txt").lines().filter_map(|line| line.split_once(' '));
    let rows = rows.map(|(kind, phrase)| (kind, phrase.trim_matches('"')));
    rows.filter_map(|(kind, phrase)| Some((Meaning::named(kind)?, phrase, letters(phrase.trim_matches(['^', '$'])))))
        .collect()
});

/// Most of these are explained where `phrases.txt` lists their phrases.
#[derive(Clone)]
pub(super) enum Meaning {
    Passed,
    Clean,
    Built,
    /// A verdict of failure that names nothing.
    Failed,
    Aborted,
    /// A count of failed tests.
    Tally,
    Test(String),
    Diagnostic(String),
    /// Names a failure if the check turns out to have failed, and is otherwise just an item in a list.
    Candidate(String),
    Assertion,
    Detail,
    NoTests,
    Setup,
    Trouble,
    Detached,
    CutShort,
}

impl Meaning {
    fn of_tally(tally: &Tally) -> Option<Self> {
        match tally {
            Tally { failures: Some(true), .. } => Some(Self::Tally),
            Tally { errors: Some(true), .. } => Some(Self::Failed),
            Tally { passes: Some(true), .. } => Some(Self::Passed),
            Tally { passes: Some(_), .. } | Tally { skips: Some(_), .. } => Some(Self::NoTests),
            Tally { errors: Some(false), .. } => Some(Self::Built),
            _ => None,
        }
    }

    fn named(kind: &str) -> Option<Self> {
        Some(match kind {
            "passed" => Self::Passed,
            "clean" => Self::Clean,
            "built" => Self::Built,
            "failed" => Self::Failed,
            "aborted" => Self::Aborted,
            "assertion" => Self::Assertion,
            "detail" => Self::Detail,
            "nothing" => Self::NoTests,
            "setup" => Self::Setup,
            "trouble" => Self::Trouble,
            "cut-short" => Self::CutShort,
            "detached" => Self::Detached,
            _ => return None,
        })
    }
}

/// Some tools put a fault's file on the line before it or after it.
#[derive(Default)]
pub(super) struct Reader {
    heading: String,
    message: Option<String>,
}

impl Reader {
    pub fn meaning(&mut self, line: &str) -> Option<Meaning> {
        let text = without_prefix(line);
        if let (Some(message), Some(location)) = (self.message.take(), text.strip_prefix("--> ")) {
            return Some(Meaning::Diagnostic(format!("{}: {message}", location.split(':').next().unwrap_or(location))));
        } else if is_passing_test(text) {
            return None;
        }
        let phrase = meaning_of_phrase(text);
        if matches!(
            phrase,
            Some(
                Meaning::Setup
                    | Meaning::Trouble
                    | Meaning::NoTests
                    | Meaning::Detached
                    | Meaning::CutShort
                    | Meaning::Clean
                    | Meaning::Built
            )
        ) {
            return phrase;
        }
        if text.starts_with("error") || is_lint_code(text.split(' ').next().unwrap_or(text)) {
            self.message = Some(stable(text));
        } else if !text.contains(' ') && text.contains('.') {
            text.clone_into(&mut self.heading);
        }
        let named =
            failed_test::name(text).map(Meaning::Test).or_else(|| self.diagnostic(text).map(Meaning::Diagnostic));
        named
            .or_else(|| Meaning::of_tally(&Tally::read(text)?))
            .or(phrase)
            .or_else(|| failed_test::candidate(text).map(Meaning::Candidate))
    }

    /// `file:line:column: message` and its variants, without the position.
    fn diagnostic(&self, text: &str) -> Option<String> {
        let text = text.trim_start_matches("[ERROR] ").trim_start_matches("e: ");
        let (location, message) = text.split_once(' ')?;
        let message = message.trim_start_matches(['-', ' ']);
        let file = location.trim_end_matches(|c: char| c.is_ascii_digit() || ":,()[]".contains(c));
        let position = &location[file.len()..];
        let numbers = position.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).count();
        let is_error = table::fits("error*|fatal error*", message);
        if file.is_empty() {
            return (numbers == 2 && position.contains(':') && is_error)
                .then(|| format!("{}: {}", self.heading, stable(message)));
        }
        // Compilers and linters that give no severity are known by their files or their codes.
        let is_bare = numbers == 2
            && !table::fits("warning*|note*|info*", message)
            && (table::fits("*.go|*.java|*.kt", file) || is_lint_code(message.split(' ').next().unwrap_or(message)));
        (file.contains('.') && numbers > 0 && (is_error || is_bare))
            .then(|| format!("{}: {}", file.trim_start_matches("./"), stable(message)))
    }
}

fn meaning_of_phrase(text: &str) -> Option<Meaning> {
    let absent = !letters(text);
    let found = PHRASES.iter().filter(|(.., needed)| needed & absent == 0).find(|(_, phrase, _)| {
        match phrase.strip_prefix('^') {
            Some(start) => start.strip_suffix('$').map_or_else(|| text.starts_with(start), |whole| text == whole),
            None => text.len() >= phrase.len() && text.contains(phrase),
        }
    });
    found.map(|(meaning, ..)| meaning.clone())
}

/// A bit for each byte that the text has. A line lacks some letter of most phrases, which spares the search for them.
fn letters(text: &str) -> u128 {
    text.bytes().fold(0, |letters, byte| letters | 1 << (byte % 128))
}

/// Drops the label that turbo, mise, pnpm or compose puts before each line of a task.
fn without_prefix(text: &str) -> &str {
    let Some((first, rest)) = text.split_once(' ') else { return text };
    let is_task = |name: &str| table::fits("test*|lint*|build*|check*|typecheck*", name);
    let bracketed = first.strip_prefix('[').and_then(|label| label.strip_suffix(']'));
    let scoped = first.strip_suffix(':').and_then(|label| Some(label.split_once(':')?.1));
    let rest = rest.trim_start();
    if bracketed.or(scoped).is_some_and(is_task) {
        rest
    } else {
        rest.strip_prefix("| ").filter(|_| first.ends_with("-1")).unwrap_or(text)
    }
}

/// The name of a test that passed may hold any words.
fn is_passing_test(text: &str) -> bool {
    text.starts_with(['✓', '✔', '√'])
        || table::fits("(pass) *|--- PASS*|=== RUN*|# Subtest*|*... ok|PASS [*", text)
        || text.contains(" PASSED")
        || text.strip_prefix("ok ").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Such as `F401` or `SIM102`.
fn is_lint_code(word: &str) -> bool {
    let digits = word.trim_end_matches(':').trim_start_matches(|c: char| c.is_ascii_uppercase());
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && (3..=4).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// A message without what changes from run to run.
fn stable(message: &str) -> String {
    let words = message.split_whitespace().filter(|word| *word != "[*]");
    words
        .map(|word| if word.starts_with("0x") || word.parse::<u64>().is_ok() { "#" } else { word })
        .collect::<Vec<_>>()
        .join(" ")
}
