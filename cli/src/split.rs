//! One cost split three ways, by project, day and reason, as `replay` and `stats` both show it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Serialize;
use tierwise::internal::{RecordedRequest, printable, rule_in_words};
use tierwise::{Money, Timestamp, Tokens};

use crate::words::{day, dollars};

/// A table sums up the rest in one more row.
const MAX_ROWS: usize = 10;
const MAX_NAME_CHARS: usize = 40;
pub(crate) const UNKNOWN: &str = "unknown";

#[derive(Default, Serialize)]
pub(crate) struct Split {
    #[serde(rename = "by_project")]
    pub projects: BTreeMap<String, Costs>,
    #[serde(rename = "by_day")]
    pub days: BTreeMap<String, Costs>,
    /// By the id of the rule that settled the turn's route.
    #[serde(rename = "by_reason")]
    reasons: BTreeMap<String, Costs>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Costs {
    pub prompts: u64,
    pub spent: Money,
    /// On the models that routing chose, or would choose.
    pub routed: Money,
    pub always_sonnet: Money,
}

impl AddAssign for Costs {
    fn add_assign(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.spent += other.spent;
        self.routed += other.routed;
        self.always_sonnet += other.always_sonnet;
    }
}

impl Split {
    pub(crate) fn add(&mut self, project: &str, at: Option<Timestamp>, rule: &str, costs: Costs) {
        for (table, key) in [(&mut self.projects, project), (&mut self.days, &day(at)), (&mut self.reasons, rule)] {
            *table.entry(key.to_owned()).or_default() += costs;
        }
    }

    /// Each table's title and lines, with its heading first. That column is left out unless `routed` names it, and a
    /// table of one row is, as it would only repeat the totals.
    pub(crate) fn tables(&self, routed: Option<&str>) -> Vec<(&'static str, Vec<Vec<String>>)> {
        let mut projects: Vec<_> = self.projects.iter().map(|(path, &costs)| (end_of(path), costs)).collect();
        projects.sort_by_key(|(_, costs)| Reverse(costs.spent));
        let days: Vec<_> = self.days.iter().rev().map(|(day, &costs)| (day.clone(), costs)).collect();
        let mut reasons = BTreeMap::<_, Costs>::new();
        for (rule, &costs) in &self.reasons {
            *reasons.entry(rule_in_words(rule).to_owned()).or_default() += costs;
        }
        let mut reasons = Vec::from_iter(reasons);
        reasons.sort_by_key(|(_, costs)| Reverse(costs.routed));
        let tables = [("By project", projects), ("By day", days), ("By reason", reasons)].into_iter();
        tables.filter(|(_, rows)| rows.len() > 1).map(|(title, rows)| (title, table(rows, routed))).collect()
    }
}

fn table(mut rows: Vec<(String, Costs)>, routed: Option<&str>) -> Vec<Vec<String>> {
    if rows.len() > MAX_ROWS + 1 {
        let name = format!("{} more", rows.len() - MAX_ROWS);
        let mut rest = Costs::default();
        rows.drain(MAX_ROWS..).for_each(|(_, costs)| rest += costs);
        rows.push((name, rest));
    }
    let heading = ["", "prompts", "spent"].into_iter().chain(routed).chain(["always-Sonnet"]);
    let mut lines = vec![heading.map(str::to_owned).collect()];
    for (name, costs) in rows {
        let mut line = vec![printable(&name).into_owned(), costs.prompts.to_string(), dollars(costs.spent)];
        if routed.is_some() {
            line.push(dollars(costs.routed));
        }
        line.push(dollars(costs.always_sonnet));
        lines.push(line);
    }
    lines
}

/// The end of a long path tells it from the others.
fn end_of(path: &str) -> String {
    match path.char_indices().rev().nth(MAX_NAME_CHARS) {
        Some((start, _)) => format!("…{}", &path[start..]),
        None => path.to_owned(),
    }
}

/// Adds a request's tokens to a total. Of a repeated request, only further output is new.
pub(crate) fn add_tokens(total: &mut Tokens, request: &RecordedRequest) {
    let tokens = request.tokens;
    total.output = total.output.saturating_add(tokens.output.saturating_sub(request.counted_output.unwrap_or(0)));
    if request.counted_output.is_none() {
        total.input = total.input.saturating_add(tokens.input);
        total.cache_read = total.cache_read.saturating_add(tokens.cache_read);
        total.cache_write = total.cache_write.saturating_add(tokens.cache_write);
    }
}
