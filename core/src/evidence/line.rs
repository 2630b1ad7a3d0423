//! What one line of a check's output means. Runners are told by their words, since a task runner hides their names.

use crate::shell::table;

const PHRASES: &str = include_str!("../../data/commands/phrases.txt");

/// Most of these are explained where `phrases.txt` lists their phrases.
#[derive(Clone)]
pub(super) enum Sign {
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
}

impl Sign {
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
            "detached" => Self::Detached,
            _ => return None,
        })
    }
}

/// Some tools put a fault's file on the line before it or after it.
pub(super) struct Reader {
    phrases: Vec<(Sign, &'static str)>,
    heading: String,
    message: Option<String>,
}

impl Default for Reader {
    fn default() -> Self {
        let rows = PHRASES.lines().filter_map(|line| line.split_once(' '));
        let phrases = rows.filter_map(|(kind, phrase)| Some((Sign::named(kind)?, phrase.trim_matches('"'))));
        Self { phrases: phrases.collect(), heading: String::new(), message: None }
    }
}

impl Reader {
    pub fn sign(&mut self, line: &str) -> Option<Sign> {
        let text = without_prefix(line);
        if let (Some(message), Some(location)) = (self.message.take(), text.strip_prefix("--> ")) {
            return Some(Sign::Diagnostic(format!("{}: {message}", location.split(':').next().unwrap_or(location))));
        } else if is_passing_test(text) {
            return None;
        }
        let phrase = self.phrase(text);
        if matches!(
            phrase,
            Some(Sign::Setup | Sign::Trouble | Sign::NoTests | Sign::Detached | Sign::Clean | Sign::Built)
        ) {
            return phrase;
        }
        if text.starts_with("error") || is_lint_code(text.split(' ').next().unwrap_or(text)) {
            self.message = Some(stable(text));
        } else if !text.contains(' ') && text.contains('.') {
            text.clone_into(&mut self.heading);
        }
        let named = failed_test(text).map(Sign::Test).or_else(|| self.diagnostic(text).map(Sign::Diagnostic));
        named.or_else(|| tally(text)).or(phrase).or_else(|| candidate(text).map(Sign::Candidate))
    }

    fn phrase(&self, text: &str) -> Option<Sign> {
        let found = self.phrases.iter().find(|(_, phrase)| match phrase.strip_prefix('^') {
            Some(start) => start.strip_suffix('$').map_or_else(|| text.starts_with(start), |whole| text == whole),
            None => text.len() >= phrase.len() && text.contains(phrase),
        });
        found.map(|(sign, _)| sign.clone())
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

fn failed_test(text: &str) -> Option<String> {
    let after = |prefix: &str| text.strip_prefix(prefix).map(str::trim_start);
    let before = |text: &'_ str, mark: &str| text.split(mark).next().unwrap_or_default().to_owned();
    let name = if let Some(name) = after("test ").and_then(|rest| rest.strip_suffix(" ... FAILED")) {
        before(name, " (line ")
    } else if let Some(name) = after("---- ").and_then(|rest| rest.strip_suffix(" stdout ----")) {
        before(name, " (line ")
    } else if let Some(rest) = after("FAILED ").or(after("ERROR ")).filter(|rest| before(rest, " ").contains(".py")) {
        before(rest, " - ")
    } else if let Some(rest) = after("FAIL [") {
        rest.rsplit(' ').next()?.to_owned()
    } else if let Some(rest) = after("FAIL ").filter(|rest| rest.contains(" > ")) {
        rest.to_owned()
    } else if let Some(rest) = after("FAIL: ").or(after("ERROR: ").filter(|rest| rest.starts_with("test"))) {
        rest.to_owned()
    } else if let Some(rest) = after("not ok ").filter(|rest| !rest.contains("# TODO")) {
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '-').to_owned()
    } else if let Some(rest) = after("● ").filter(|rest| !table::fits("Console|Validation*|Deprecation*", rest)) {
        rest.to_owned()
    } else if let Some(rest) =
        after("✖ ").filter(|rest| rest.ends_with("ms)")).or(after("--- FAIL: ")).or(after("(fail) "))
    {
        without_duration(rest).to_owned()
    } else if let Some(rest) = after("[ERROR] ").filter(|rest| rest.contains("<<< ") && !rest.starts_with("Tests run"))
    {
        before(rest, " ")
    } else if let Some(rest) = after("rspec ./") {
        rest.split_once(" # ")?.1.to_owned()
    } else {
        let (name, _) = text.split_once(" FAILED").filter(|(name, _)| name.contains("::") || name.contains(" > "))?;
        name.to_owned()
    };
    (!name.is_empty()).then_some(name)
}

/// `1) adds up`, as Mocha and Playwright number failures, or Biome's `cart.js:3:1 lint/rule ━━━`.
fn candidate(text: &str) -> Option<String> {
    let (first, rest) = text.split_once(' ')?;
    if first.strip_suffix(')').is_some_and(|number| number.parse::<u16>().is_ok()) {
        return Some(rest.trim_end_matches(['─', ' ']).to_owned());
    }
    let (file, _) = first.split_once(':').filter(|_| rest.ends_with('━'))?;
    Some(format!("{file}: {}", rest.split(' ').next()?))
}

fn without_duration(text: &str) -> &str {
    let timed = text.rsplit_once(' ').filter(|(_, last)| last.starts_with(['(', '[']) && table::fits("*s)|*s]", last));
    timed.map_or(text, |(name, _)| name)
}

/// A line that counts results, such as `2 failed, 5 passed in 0.1s` or `Tests run: 7, Failures: 0`.
fn tally(text: &str) -> Option<Sign> {
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let words: Vec<_> = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_')
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !word.is_empty())
        .take(32)
        .collect();
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let opening = words
        .first()
        .filter(|word| is_number(word) || text.contains("Tests run:") || table::listed("tally_openings", word))?;
    // Either every count comes before its label, or every count comes after.
    let label_first =
        text.contains("Tests run:") || text.contains("Failed:") || (words.len() == 2 && !is_number(opening));
    let [mut passes, mut failures, mut faults, mut faultless, mut counted] = [false; 5];
    for (at, pair) in words.windows(2).enumerate() {
        let (count, mut label) = if label_first { (pair[1], pair[0]) } else { (pair[0], pair[1]) };
        if !is_number(count) {
            continue;
        }
        if label == "tests" && !label_first {
            label = words.get(at + 2).unwrap_or(&label);
        }
        let some = count.bytes().any(|digit| digit != b'0');
        if table::fits("passed|pass|passing|run|examples", label) {
            (passes, counted) = (passes || some, true);
        } else if table::fits("failed|fail|failing|failure|failures", label) {
            failures |= some;
        } else if table::fits("error|errors", label) {
            (faults, faultless) = (faults || some, !some);
        } else if table::fits("skipped|deselected", label) {
            counted = true;
        } else if at == 0 && is_number(opening) && !table::listed("tally_labels", label) {
            return None;
        }
    }
    match (failures, faults, passes, counted) {
        (true, ..) => Some(Sign::Tally),
        (_, true, ..) => Some(Sign::Failed),
        (_, _, true, _) => Some(Sign::Passed),
        (.., true) => Some(Sign::NoTests),
        _ => faultless.then_some(Sign::Built),
    }
}

/// A message without what changes from run to run.
fn stable(message: &str) -> String {
    let words = message.split_whitespace().filter(|word| *word != "[*]");
    words
        .map(|word| if word.starts_with("0x") || word.parse::<u64>().is_ok() { "#" } else { word })
        .collect::<Vec<_>>()
        .join(" ")
}
