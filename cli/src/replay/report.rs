//! What a replay found, and the sentences that the terminal and the page share.

use std::collections::BTreeMap;

use serde::Serialize;
use tierwise::config::Preset;
use tierwise::{Category, Effort, Money, Risk, Rung, Timestamp};
use tierwise_store::transcripts::Damage;

use super::words::{SAME_TOKENS, count, day, difference, percent, ratio};

/// The name under which Claude Code records messages that it wrote itself.
pub(super) const SYNTHETIC: &str = "<synthetic>";

#[derive(Serialize)]
pub(super) struct Report {
    pub files: usize,
    #[serde(flatten)]
    pub counts: Counts,
    pub since: Option<Timestamp>,
    pub prices_dated: String,
    /// The configured preset, which `lifted` is about.
    pub preset: Preset,
    /// The recorded models, at their own prices.
    pub spent: Row,
    /// Today's models of the recorded rungs.
    pub same_rungs: Row,
    pub always_opus: Row,
    pub always_sonnet: Row,
    pub presets: BTreeMap<Preset, Row>,
    /// The riskiest first, and of those the latest.
    pub lifted: Vec<Lifted>,
    /// By the catalogue's id.
    pub models: BTreeMap<String, Spending>,
    /// Models that the catalogue lacks, which every row leaves out.
    pub unpriced: BTreeMap<String, Unpriced>,
    pub damage: Damage,
    pub assumptions: [&'static str; 3],
    /// Whether the files hold any response, counted or not.
    #[serde(skip)]
    pub has_responses: bool,
}

#[derive(Default, Serialize)]
pub(super) struct Counts {
    pub sessions: u64,
    pub subagents: u64,
    /// Prompts that a model answered.
    pub prompts: u64,
    pub requests: u64,
    /// Further records of requests that were counted already.
    pub repeated: u64,
    /// Requests from versions that record too little output.
    pub understated: u64,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
}

/// All of the requests, under one way of choosing models.
#[derive(Clone, Default, Serialize)]
pub(super) struct Row {
    pub cost: Money,
    /// The part of the cost that subagents ran up.
    pub subagents: Money,
    /// How many prompts each model answered.
    pub mix: BTreeMap<Rung, u64>,
    pub holds: u64,
    pub switches: u64,
    /// Prompts whose own risk set a floor.
    pub lifted: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Lifted {
    pub risk: Risk,
    pub at: Option<Timestamp>,
    pub risks: Vec<Category>,
    pub model: Option<Rung>,
    pub effort: Option<Effort>,
    pub ran_on: Rung,
    /// One short line, without secrets or control characters.
    pub prompt: String,
}

#[derive(Default, Serialize)]
pub(super) struct Spending {
    pub requests: u64,
    pub cost: Money,
}

#[derive(Default, Serialize)]
pub(super) struct Unpriced {
    pub requests: u64,
    pub tokens: u64,
}

pub(super) const ASSUMPTIONS: [&str; 3] = [
    SAME_TOKENS,
    "\"Spent\" is at the list prices of the models that ran. The other rows use today's model of each rung, with the \
     cache written again after a switch.",
    "Each prompt is routed as it came, and each subagent from its brief, with no judges, escalation or review.",
];

impl Report {
    /// Every row with its name, in the order shown.
    pub(super) fn rows(&self) -> Vec<(&'static str, &Row)> {
        let fixed = [
            ("spent", &self.spent),
            ("same rungs today", &self.same_rungs),
            ("always-Opus", &self.always_opus),
            ("always-Sonnet", &self.always_sonnet),
        ];
        fixed.into_iter().chain(self.presets.iter().map(|(preset, row)| (preset.as_str(), row))).collect()
    }

    /// Each rung that answered a prompt in some row.
    pub(super) fn rungs(&self) -> Vec<Rung> {
        let is_shown =
            |rung: &Rung| *rung != Rung::Fable || self.rows().iter().any(|(_, row)| row.mix.contains_key(rung));
        Rung::ALL.iter().copied().filter(is_shown).collect()
    }

    /// The table of all rows, with its heading first.
    pub(super) fn table(&self) -> Vec<Vec<String>> {
        let rungs = self.rungs();
        let heading = ["", "cost", "vs Opus", "vs Sonnet", "subagents"].into_iter();
        let heading = heading.chain(rungs.iter().map(|rung| rung.as_str())).chain(["switches", "holds"]);
        let line = |(name, row): (&str, &Row)| {
            let (opus, sonnet) = (ratio(row.cost, self.always_opus.cost), ratio(row.cost, self.always_sonnet.cost));
            let mix = rungs.iter().map(|&rung| percent(row.prompts_on(rung), self.counts.prompts));
            let costs = [name.to_owned(), row.cost.to_string(), opus, sonnet, row.subagents.to_string()];
            costs.into_iter().chain(mix).chain([row.switches, row.holds].map(|n| n.to_string())).collect()
        };
        [heading.map(str::to_owned).collect()].into_iter().chain(self.rows().into_iter().map(line)).collect()
    }

    pub(super) fn scope(&self) -> String {
        let Counts { sessions, subagents, prompts, requests, first, last, .. } = self.counts;
        if requests == 0 {
            let since = self.since.map(|_| format!(" since {}", day(self.since))).unwrap_or_default();
            return format!("No request to a known model is recorded{since}.");
        }
        let counts = [(sessions, "session"), (subagents, "subagent"), (prompts, "prompt"), (requests, "request")];
        let days = first.map(|_| format!("; {} to {}", day(first), day(last))).unwrap_or_default();
        counts.map(|(number, noun)| count(number, noun)).join(", ") + &days
    }

    pub(super) fn verdict(&self) -> Option<String> {
        let cost = self.presets.get(&self.preset).filter(|_| self.counts.requests > 0)?.cost;
        let (opus, sonnet) = (difference(cost, self.always_opus.cost), difference(cost, self.always_sonnet.cost));
        Some(format!("{} would cost {cost}: {opus} than always-Opus, {sonnet} than always-Sonnet.", self.preset))
    }

    pub(super) fn lifted_heading(&self) -> String {
        let all = self.presets.get(&self.preset).map_or(0, |row| row.lifted);
        let shown = self.lifted.len() as u64;
        let cut = if shown < all { format!("; the riskiest and latest {shown}") } else { String::new() };
        format!("{} lifted to a floor by {}{cut}", count(all, "risky prompt"), self.preset)
    }

    /// What makes the figures less than whole.
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self.damage.first.iter().map(|problem| format!("skipped {problem}")).collect();
        let unlisted = self.damage.count - warnings.len() as u64;
        warnings.extend((unlisted > 0).then(|| format!("skipped {}", count(unlisted, "more damaged line"))));
        for (model, Unpriced { requests, tokens }) in self.unpriced.iter().filter(|(_, left)| left.tokens > 0) {
            let (requests, tokens) = (count(*requests, "request"), count(*tokens, "token"));
            warnings
                .push(format!("the catalogue has no price for {model}, so every row leaves out {requests} ({tokens})"));
        }
        if self.counts.understated > 0 {
            let requests = count(self.counts.understated, "request");
            warnings.push(format!("Claude Code up to 2.1.56 under-records output, so {requests} cost more than shown"));
        }
        warnings
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = self.assumptions.map(str::to_owned).to_vec();
        if self.counts.repeated > 0 {
            notes.push(format!("Left out as counted already: {}.", count(self.counts.repeated, "repeated message")));
        }
        for (model, left) in self.unpriced.iter().filter(|(_, left)| left.tokens == 0) {
            let author = if model == SYNTHETIC { "Claude Code's own" } else { "no tokens" };
            notes.push(format!("Left out: {} from {model} ({author}).", count(left.requests, "message")));
        }
        notes.push(format!("List prices of {}; a subscription is not billed by them.", self.prices_dated));
        notes
    }
}

impl Row {
    pub(super) fn prompts_on(&self, rung: Rung) -> u64 {
        self.mix.get(&rung).copied().unwrap_or_default()
    }
}

impl Lifted {
    /// All but the prompt.
    pub(super) fn caption(&self) -> String {
        let risks: Vec<_> = self.risks.iter().map(|risk| risk.as_str()).collect();
        let risks = if risks.is_empty() { String::new() } else { format!(" ({})", risks.join(", ")) };
        let model = self.model.map_or("the host's model", Rung::as_str);
        let effort = self.effort.map(|effort| format!(" at {effort} effort")).unwrap_or_default();
        format!("{}, {}{risks}: {model}{effort}; it ran on {}", day(self.at), self.risk, self.ran_on)
    }
}
