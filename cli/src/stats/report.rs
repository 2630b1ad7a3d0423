//! The summary in words, for a terminal and as a page.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use askama::Template;
use tierwise::event::Purpose;
use tierwise::internal::printable;

use super::{Part, SIDE_COSTS, Stats, Turns};
use crate::charts::Timeline;
use crate::style::{BOLD, DIM};
use crate::table::table;
use crate::words::{ESTIMATED_WORK, count, day, days, difference, dollars, thousands};

const COLUMNS: &str = "\"First try\" is the share of turns with changed code that were verified with no send-back or escalation. \
    \"Overrides\" are your own pins after a turn, \"unchecked\" the edits that the gate caught, and \"assumed\" the \
    requests that the catalogue expects.";

/// A heading, and what stands under it.
struct Section {
    title: String,
    body: Body,
}

enum Body {
    Fields(Vec<(&'static str, String)>),
    /// With its heading first.
    Table(Vec<Vec<String>>),
}

#[derive(Template)]
#[template(path = "stats.html")]
struct Page<'a> {
    stats: &'a Stats,
    timeline: Option<Timeline>,
}

impl Stats {
    pub(super) fn page(&self) -> askama::Result<String> {
        let timeline = Timeline::new(&self.split.days, "always-Sonnet", |costs| costs.always_sonnet);
        Page { stats: self, timeline }.render()
    }

    pub(super) fn text(&self) -> Result<String, fmt::Error> {
        let mut out = self.scope() + "\n";
        if let Some(comparison) = &self.comparison {
            writeln!(out, "{BOLD}{}{BOLD:#}", comparison.sentence())?;
        }
        for Section { title, body } in self.sections() {
            writeln!(out, "\n{BOLD}{title}{BOLD:#}")?;
            match body {
                Body::Fields(fields) => {
                    fields.iter().try_for_each(|(name, value)| writeln!(out, "  {name:14} {value}"))?;
                }
                Body::Table(lines) => table(&mut out, &lines, None)?,
            }
        }
        if self.sessions > 0 {
            writeln!(out, "\n{DIM}{}{DIM:#}", self.notes().join("\n"))?;
        }
        Ok(out)
    }

    fn scope(&self) -> String {
        match (self.sessions, self.since) {
            (0, Some(_)) => format!("Nothing is logged since {}.", day(self.since)),
            (0, None) => "Nothing is logged yet. `tierwise doctor` checks the plugin.".to_owned(),
            (sessions, _) => {
                let (sessions, prompts) = (count(sessions, "session"), count(self.prompts, "prompt"));
                format!("{sessions}, {prompts}; {}", days(self.first, self.last))
            }
        }
    }

    fn sections(&self) -> Vec<Section> {
        if self.sessions == 0 {
            return Vec::new();
        }
        let of_table = |(title, lines): (&str, _)| Section { title: title.to_owned(), body: Body::Table(lines) };
        let compared = self.comparison.as_ref().and_then(super::Comparison::table);
        let mut all: Vec<_> = compared.map(|lines| of_table(("Routed beside held out", lines))).into_iter().collect();
        let parts = [
            (&self.routed, "Routed", Part::Routed),
            (&self.pinned, "Pinned by you", Part::Pinned),
            (&self.shadow, "Advised in shadow mode, and not applied", Part::Shadow),
            (&self.unrouted, "Advised, and left on the host's model", Part::Unrouted),
        ];
        all.extend(parts.into_iter().filter_map(|(turns, title, part)| turns.section(title, part)));
        all.extend(self.outcomes.tables().into_iter().map(of_table));
        // Routing differs from what was spent only where shadow mode held it back.
        all.extend(self.split.tables(self.shadow.advised.map(|_| "as advised")).into_iter().map(of_table));

        let tokens = [
            ("input", self.tokens.input),
            ("cache writes", self.tokens.cache_write),
            ("cache reads", self.tokens.cache_read),
            ("output", self.tokens.output),
        ];
        let side_costs = self.side_costs.iter().map(|(&purpose, &cost)| (in_words(purpose), dollars(cost))).collect();
        let along_the_way = vec![
            ("judge calls", self.judge_calls.to_string()),
            ("side costs", listed(&side_costs)),
            ("escalations", listed(&self.escalations) + &in_brackets(&self.signs)),
            ("guards", listed(&self.guards) + &in_brackets(&self.guarded)),
            ("subagents", format!("{}; {} denied", listed(&self.subagents), self.subagents_denied)),
        ];
        let fields = [
            ("Tokens of the main thread", tokens.map(|(name, it)| (name, thousands(it))).into()),
            ("Along the way", along_the_way),
        ];
        all.extend(fields.map(|(title, fields)| Section { title: title.to_owned(), body: Body::Fields(fields) }));
        all
    }

    fn notes(&self) -> Vec<String> {
        let mut notes =
            [COLUMNS, "Costs are estimates at list prices.", ESTIMATED_WORK, SIDE_COSTS].map(str::to_owned).to_vec();
        if self.unpriced_requests > 0 {
            let requests = count(self.unpriced_requests, "request");
            notes.push(format!("Left out: {requests} to models that the catalogue has no price for."));
        }
        notes
    }
}

impl Turns {
    fn section(&self, title: &str, part: Part) -> Option<Section> {
        let mut fields = vec![("models", listed(&self.models)), ("efforts", listed(&self.efforts))];
        if self.holds > 0 {
            fields.push(("kept a cache", format!("{} stayed on the model that had it", count(self.holds, "prompt"))));
        }
        if self.requests == 0 {
            fields.push(("spent", "unknown: no usage is logged".to_owned()));
        } else {
            fields.push(("spent", format!("{} in {}", dollars(self.spent), count(self.requests, "request"))));
        }
        if let Some(advised) = self.advised {
            fields.push(("as advised", format!("{}, which is {}", dollars(advised), difference(advised, self.spent))));
        }
        if self.requests > 0 && matches!(part, Part::Routed | Part::Shadow) {
            let (cost, verb) = self.advised.map_or((self.spent, "cost"), |advised| (advised, "would cost"));
            let baselines = [
                ("your setting", self.own_setting),
                ("always-Opus", self.always_opus),
                ("always-Sonnet", self.always_sonnet),
            ];
            fields.extend(baselines.map(|(name, baseline)| {
                (name, format!("about {}; routing {verb} {}", dollars(baseline), difference(cost, baseline)))
            }));
        }
        let title = format!("{title}: {}", count(self.prompts, "prompt"));
        (self.prompts + self.requests > 0).then_some(Section { title, body: Body::Fields(fields) })
    }
}

const fn in_words(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Judge => "for judges",
        Purpose::Assignment => "for reviews and rescues",
        Purpose::Summary => "for summaries",
        Purpose::Subagent => "for subagents",
        _ => "for side questions",
    }
}

fn listed(counter: &BTreeMap<impl Display, impl Display>) -> String {
    let parts: Vec<_> =
        counter.iter().map(|(key, number)| format!("{number} {}", key.to_string().replace('_', " "))).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

fn in_brackets(counter: &BTreeMap<impl Display, u64>) -> String {
    if counter.is_empty() { String::new() } else { format!(" ({})", listed(counter)) }
}
