//! Lines that count results, such as `2 failed, 5 passed in 0.1s` or `Tests run: 7, Failures: 0`.

use crate::commands::shell::table;

const PASSES: &str = "passed|pass|passing|run|examples";
/// Those of them that take in the failures.
const TOTALS: &str = "run|examples";
const FAILURES: &str = "failed|fail|failing|failure|failures";

/// What a line counts. A kind that it does not mention is `None`, and one that it gives as zero is `Some(false)`.
#[derive(Default)]
pub(super) struct Tally {
    pub passes: Option<bool>,
    pub failures: Option<bool>,
    pub errors: Option<bool>,
    pub skips: Option<bool>,
    /// How many passed or failed.
    pub ran: u32,
}

impl Tally {
    pub fn read(text: &str) -> Option<Self> {
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let words = words(text);
        let opening = *words.first()?;
        if !(is_number(opening) || text.contains("Tests run:") || table::listed("tally_openings", opening)) {
            return None;
        }
        // Either every count comes before its label, or every count comes after.
        let label_first =
            text.contains("Tests run:") || text.contains("Failed:") || (words.len() == 2 && !is_number(opening));
        let (mut tally, mut total) = (Self::default(), None);
        for (at, pair) in words.windows(2).enumerate() {
            let (count, mut label) = if label_first { (pair[1], pair[0]) } else { (pair[0], pair[1]) };
            if !is_number(count) {
                continue;
            }
            if label == "tests" && !label_first {
                label = words.get(at + 2).unwrap_or(&label);
            }
            let number = count.parse().unwrap_or_default();
            if table::fits(TOTALS, label) {
                total = Some(number);
            } else if table::fits(PASSES, label) || table::fits(FAILURES, label) {
                tally.ran = tally.ran.saturating_add(number);
            }
            match tally.kind(label) {
                Some(kind) => *kind = (*kind).max(Some(count.bytes().any(|digit| digit != b'0'))),
                None if at == 0 && is_number(opening) && !table::listed("tally_labels", label) => return None,
                None => {}
            }
        }
        Some(Self { ran: total.unwrap_or(tally.ran), ..tally })
    }

    fn kind(&mut self, label: &str) -> Option<&mut Option<bool>> {
        let kinds = [
            (PASSES, &mut self.passes),
            (FAILURES, &mut self.failures),
            ("error|errors", &mut self.errors),
            ("skipped|deselected", &mut self.skips),
        ];
        kinds.into_iter().find(|(labels, _)| table::fits(labels, label)).map(|(_, kind)| kind)
    }
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_');
    words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).take(32).collect()
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}
