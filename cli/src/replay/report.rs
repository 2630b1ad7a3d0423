//! What a replay found, and the sentences that the terminal and the page share.

use std::collections::BTreeMap;

use serde::Serialize;
use tierwise::internal::{Overhead, Preset, printable};
use tierwise::{Category, Config, Effort, Money, Risk, Rung, Timestamp, Tokens};
use tierwise_store::transcripts::Damage;

use super::lanes::FIXED;
use super::moves::Moves;
use crate::cause::for_words;
use crate::split::Split;
use crate::words::{ESTIMATED_WORK, count, day, days, dollars, float, percent, points, ratio, thousands};

/// The name under which Claude Code records messages that it wrote itself.
pub(super) const SYNTHETIC: &str = "<synthetic>";
/// With fewer of either, one long session can decide the result.
const ENOUGH_PROMPTS: u64 = 50;
const ENOUGH_SESSIONS: u64 = 5;

#[derive(Serialize)]
pub(super) struct Report {
    pub files: usize,
    #[serde(flatten)]
    pub counts: Counts,
    pub since: Option<Timestamp>,
    pub prices_dated: String,
    /// The configured preset, which the lists of prompts and the split are about.
    pub preset: Preset,
    /// The recorded models, at their own prices.
    pub spent: Row,
    /// The user's own setting: today's models of the recorded rungs, at the recorded efforts.
    pub same_rungs: Row,
    pub always_opus: Row,
    pub always_sonnet: Row,
    /// Each model and effort that is worth setting for good.
    pub fixed: Vec<Fixed>,
    /// With every offer to compact declined.
    pub presets: BTreeMap<Preset, Row>,
    /// The part of each preset's cost that Tierwise itself causes.
    pub overhead: BTreeMap<Preset, Overhead>,
    pub with_compaction: WithCompaction,
    /// The riskiest first, and of those the latest.
    pub lifted: Vec<Lifted>,
    pub moved_down: Moves,
    pub moved_up: Moves,
    #[serde(flatten)]
    pub split: Split,
    /// As recorded, advisors included.
    pub tokens: Tokens,
    #[serde(rename = "small_sample")]
    pub is_small_sample: bool,
    /// By the catalogue's id.
    pub models: BTreeMap<String, Spending>,
    /// Models that the catalogue lacks, which every row leaves out.
    pub unpriced: BTreeMap<String, Unpriced>,
    pub damage: Damage,
    pub assumptions: [&'static str; 5],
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
    /// Requests in fast mode.
    pub fast: u64,
    /// Those of them whose model has no price for it.
    pub fast_unpriced: u64,
    /// Requests to models with the older tokenizer.
    pub recounted: u64,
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
    /// The expected points of first-attempt success, against the user's own setting.
    pub quality: f64,
    /// The prompts' chances of failure, summed, in millionths.
    #[serde(skip)]
    pub failures: u64,
}

/// One model at one effort, for every request.
#[derive(Clone, Serialize)]
pub(super) struct Fixed {
    pub model: Rung,
    pub effort: Effort,
    #[serde(flatten)]
    pub row: Row,
}

impl Fixed {
    pub(super) fn name(&self) -> String {
        format!("{} {}", self.model, self.effort)
    }
}

/// The costs if every offer to compact is accepted.
#[derive(Serialize)]
pub(super) struct WithCompaction {
    pub always_sonnet: Compacted,
    pub presets: BTreeMap<Preset, Compacted>,
}

#[derive(Default, Serialize)]
pub(super) struct Compacted {
    pub cost: Money,
    pub compactions: u64,
}

#[derive(Serialize)]
pub(super) struct Lifted {
    pub risk: Risk,
    pub at: Option<Timestamp>,
    pub risks: Vec<Category>,
    pub model: Option<Rung>,
    pub effort: Option<Effort>,
    pub ran_on: Rung,
    pub words: Vec<String>,
    /// One short line, without secrets or control characters.
    pub prompt: String,
}

#[derive(Default, Serialize)]
pub(super) struct Spending {
    pub requests: u64,
    pub cost: Money,
    pub tokens: Tokens,
}

/// Prompts to show, each after its caption.
pub(super) struct PromptList<'a> {
    pub heading: String,
    pub prompts: Vec<(String, &'a str)>,
    /// With those that are not listed.
    total: u64,
}

#[derive(Default, Serialize)]
pub(super) struct Unpriced {
    pub requests: u64,
    pub tokens: u64,
}

const ASSUMPTIONS: [&str; 5] = [
    ESTIMATED_WORK,
    "\"Spent\" is at the list prices of the models that ran. The other rows use today's model of each rung, with the \
     cache written again after a switch. \
     The rows that are not routed keep your own effort.",
    "Each prompt, edit, command and stop is played as it came, with no judges. A subagent is routed from its brief.",
    "Assumes that a send-back takes 2 requests, and that an agent which Tierwise starts takes 8 and finds nothing.",
    "Assumes that a compaction leaves 45,000 tokens and takes 3 more requests, and that the summary loses nothing needed.",
];

impl Report {
    /// A report of nothing yet.
    pub(super) fn new(config: &Config, since: Option<Timestamp>) -> Self {
        fn for_each_preset<T: Default>() -> BTreeMap<Preset, T> {
            Preset::ALL.iter().map(|&preset| (preset, T::default())).collect()
        }
        Self {
            files: 0,
            counts: Counts::default(),
            since,
            prices_dated: printable(&config.catalogue.dated).into_owned(),
            preset: config.preset,
            spent: Row::default(),
            same_rungs: Row::default(),
            always_opus: Row::default(),
            always_sonnet: Row::default(),
            fixed: FIXED.map(|(model, effort)| Fixed { model, effort, row: Row::default() }).into(),
            presets: for_each_preset(),
            overhead: for_each_preset(),
            with_compaction: WithCompaction { always_sonnet: Compacted::default(), presets: for_each_preset() },
            lifted: Vec::new(),
            moved_down: Moves::default(),
            moved_up: Moves::default(),
            split: Split::default(),
            tokens: Tokens::default(),
            is_small_sample: false,
            models: BTreeMap::new(),
            unpriced: BTreeMap::new(),
            damage: Damage::default(),
            assumptions: ASSUMPTIONS,
            has_responses: false,
        }
    }

    /// Works out what follows from the sums.
    pub(super) fn conclude(&mut self) {
        let (own, prompts) = (float(self.same_rungs.failures), float(self.counts.prompts.max(1)));
        let others = self.presets.values_mut().chain(self.fixed.iter_mut().map(|fixed| &mut fixed.row));
        for row in others.chain([&mut self.always_opus, &mut self.always_sonnet]) {
            row.quality = ((own - float(row.failures)) / prompts / 100.0).round() / 100.0;
        }
        self.is_small_sample = self.small_sample().is_some();
    }

    fn offers_compaction(&self) -> bool {
        self.with_compaction.presets.values().any(|with| with.compactions > 0)
    }

    /// The ways to choose among, with the heading first. Only a preset offers to compact.
    pub(super) fn summary_table(&self, best: &Fixed) -> Vec<Vec<String>> {
        let compacts = self.offers_compaction();
        let line = |name: String, row: &Row, with: Option<&Compacted>| {
            let cells = [name, dollars(row.cost), ratio(row.cost, self.same_rungs.cost), points(row.quality)];
            cells.into_iter().chain(compacts.then(|| with.map(|with| dollars(with.cost)).unwrap_or_default())).collect()
        };
        let heading = ["", "cost", "vs yours", "quality"].into_iter().chain(compacts.then_some("if you compact"));
        let mut lines = vec![heading.map(str::to_owned).collect()];
        if self.spent.cost == self.same_rungs.cost {
            lines.push(line("you spent".to_owned(), &self.same_rungs, None));
        } else {
            // The catalogue has no quality for the older models that ran.
            let mut spent: Vec<_> = line("you spent".to_owned(), &self.spent, None);
            spent[3].clear();
            lines.push(spent);
            lines.push(line("yours, on today's models".to_owned(), &self.same_rungs, None));
        }
        let with = &self.with_compaction.presets;
        lines.extend(self.presets.iter().map(|(preset, row)| line(preset.to_string(), row, with.get(preset))));
        lines.push(line(format!("best fixed: {}", best.name()), &best.row, None));
        lines
    }

    /// Each further table that has something to say, with its title.
    pub(super) fn detail_tables(&self) -> Vec<(&'static str, Vec<Vec<String>>)> {
        let mut tables = vec![("Models and switches", self.table())];
        if self.offers_compaction() {
            tables.push(("If every offer to compact is accepted", self.compaction_table()));
        }
        tables.push(("Spent, and tokens", self.spending_table()));
        tables.extend(self.split.tables(Some(self.preset.as_str())));
        tables
    }

    /// Every row with its name, in the order shown.
    fn rows(&self) -> Vec<(&'static str, &Row)> {
        let fixed = [
            ("spent", &self.spent),
            ("your own setting", &self.same_rungs),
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
    fn table(&self) -> Vec<Vec<String>> {
        let rungs = self.rungs();
        let heading = ["", "cost", "vs yours", "vs Opus", "vs Sonnet", "subagents"].into_iter();
        let heading = heading.chain(rungs.iter().map(|rung| rung.as_str())).chain(["switches", "holds"]);
        let line = |(name, row): (&str, &Row)| {
            let [own, opus, sonnet] = self.baselines().map(|baseline| ratio(row.cost, baseline));
            let mix = rungs.iter().map(|&rung| percent(row.prompts_on(rung), self.counts.prompts));
            let costs = [name.to_owned(), dollars(row.cost), own, opus, sonnet, dollars(row.subagents)];
            costs.into_iter().chain(mix).chain([row.switches, row.holds].map(|n| n.to_string())).collect()
        };
        [heading.map(str::to_owned).collect()].into_iter().chain(self.rows().into_iter().map(line)).collect()
    }

    /// The table of costs with and without compaction, with its heading first.
    fn compaction_table(&self) -> Vec<Vec<String>> {
        let WithCompaction { always_sonnet, presets } = &self.with_compaction;
        let line = |name: &str, without: &Row, with: &Compacted| {
            let (plain, alike) = (ratio(with.cost, self.always_sonnet.cost), ratio(with.cost, always_sonnet.cost));
            vec![name.to_owned(), dollars(without.cost), dollars(with.cost), plain, alike, with.compactions.to_string()]
        };
        let heading = ["", "without", "with", "vs Sonnet without", "vs Sonnet with", "compactions"];
        let mut lines =
            vec![heading.map(str::to_owned).to_vec(), line("always-Sonnet", &self.always_sonnet, always_sonnet)];
        lines.extend(presets.iter().map(|(preset, with)| line(preset.as_str(), &self.presets[preset], with)));
        lines
    }

    /// What Tierwise itself adds to the configured preset's cost.
    fn overhead_sentence(&self) -> String {
        let Overhead { cost, send_backs, agents, second_looks, .. } = self.overhead[&self.preset];
        let cost = dollars(cost);
        let (send_backs, agents) = (count(send_backs, "send-back"), count(agents, "agent"));
        let looks = count(second_looks, "second look");
        format!(
            "The cost of {} includes {cost} for {send_backs}, {agents} and {looks} that Tierwise would start.",
            self.preset
        )
    }

    pub(super) fn scope(&self) -> String {
        let Counts { sessions, subagents, prompts, requests, first, last, .. } = self.counts;
        if requests == 0 {
            let since = self.since.map(|_| format!(" since {}", day(self.since))).unwrap_or_default();
            return format!("No request to a known model is recorded{since}.");
        }
        let counts = [(sessions, "session"), (subagents, "subagent"), (prompts, "prompt"), (requests, "request")];
        let span = first.map(|_| format!("; {}", days(first, last))).unwrap_or_default();
        counts.map(|(number, noun)| count(number, noun)).join(", ") + &span
    }

    fn baselines(&self) -> [Money; 3] {
        [self.same_rungs.cost, self.always_opus.cost, self.always_sonnet.cost]
    }

    /// The table of what each model cost and read, with its heading first.
    fn spending_table(&self) -> Vec<Vec<String>> {
        let line = |name: &str, Spending { requests, cost, tokens }: &Spending| {
            let counts = [*requests, tokens.input, tokens.cache_write, tokens.cache_read, tokens.output];
            [printable(name).into_owned(), dollars(*cost)].into_iter().chain(counts.map(thousands)).collect()
        };
        let heading = ["", "cost", "requests", "input", "cache writes", "cache reads", "output"];
        let mut lines = vec![heading.map(str::to_owned).to_vec()];
        lines.extend(self.models.iter().map(|(model, spending)| line(model, spending)));
        if self.models.len() > 1 {
            let requests = self.models.values().map(|spending| spending.requests).sum();
            lines.push(line("all", &Spending { requests, cost: self.spent.cost, tokens: self.tokens }));
        }
        lines
    }

    /// Takes out every word that the user wrote. No pattern can tell all passwords from other words.
    pub(super) fn withhold_prompts(&mut self) {
        self.moved_down.withhold_prompts();
        self.moved_up.withhold_prompts();
        for lifted in &mut self.lifted {
            lifted.prompt.clear();
            lifted.words.clear();
        }
    }

    /// The prompts that would move down, those that would move up, and the risky ones, where there are any.
    pub(super) fn prompt_lists(&self) -> Vec<PromptList<'_>> {
        let [down, up] = [(&self.moved_down, "down"), (&self.moved_up, "up")].map(|(moves, direction)| PromptList {
            heading: moves.heading(direction),
            prompts: moves.listed.iter().map(|moved| (moved.caption(), &*moved.prompt)).collect(),
            total: moves.total(),
        });
        let total = self.presets[&self.preset].lifted;
        let risky = PromptList {
            heading: format!("{} would set a floor under the model", count(total, "risky prompt")),
            prompts: self.lifted.iter().map(|lifted| (lifted.caption(), &*lifted.prompt)).collect(),
            total,
        };
        [down, up, risky].into_iter().filter(|list| list.total > 0).collect()
    }

    pub(super) fn small_sample(&self) -> Option<String> {
        (self.counts.prompts < ENOUGH_PROMPTS || self.counts.sessions < ENOUGH_SESSIONS).then(|| {
            format!(
                "Under {ENOUGH_PROMPTS} prompts or {ENOUGH_SESSIONS} sessions is a small sample: one long session can decide it."
            )
        })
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
        if self.counts.fast_unpriced > 0 {
            let requests = count(self.counts.fast_unpriced, "request");
            warnings
                .push(format!("the catalogue has no `fast_multiplier` for {requests}, so more was spent than shown"));
        }
        warnings
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = self.assumptions.map(str::to_owned).to_vec();
        notes.push(self.overhead_sentence());
        if self.counts.recounted > 0 {
            let requests = count(self.counts.recounted, "request");
            notes.push(format!(
                "{requests} ran on models before 4.7. Later ones make 30% more tokens of the same text."
            ));
        }
        if self.counts.fast > 0 {
            let requests = count(self.counts.fast, "request");
            notes.push(format!("{requests} ran in fast mode. Every row but \"spent\" is at standard speed."));
        }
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

impl PromptList<'_> {
    /// What to say of the rest, when at most so many are shown.
    pub(super) fn more_than(&self, most: usize) -> Option<String> {
        let rest = self.total.saturating_sub(self.prompts.len().min(most) as u64);
        let is_withheld = self.prompts.first().is_some_and(|(_, prompt)| prompt.is_empty());
        let parts = [
            (rest > 0).then(|| format!("and {rest} more")),
            is_withheld.then(|| "--quote-prompts shows their text".to_owned()),
        ];
        parts.into_iter().flatten().reduce(|count, hint| format!("{count}; {hint}"))
    }
}

impl Lifted {
    /// All but the prompt.
    pub(super) fn caption(&self) -> String {
        let risks: Vec<_> = self.risks.iter().map(|risk| risk.as_str()).collect();
        let risks = if risks.is_empty() { String::new() } else { format!(" ({})", risks.join(", ")) };
        let model = self.model.map_or("the host's model", Rung::as_str);
        let effort = self.effort.map(|effort| format!(" at {effort} effort")).unwrap_or_default();
        let words = for_words(&self.words);
        format!("{}, {} risk{risks}{words}: {model}{effort}; it ran on {}", day(self.at), self.risk, self.ran_on)
    }
}
