//! `tierwise stats`: what the plugin routed, from its decision log.

mod comparison;
mod outcomes;
mod report;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;
use tierwise::event::{Charge, Purpose, Sign, Step};
use tierwise::guard::{Class, Ruling};
use tierwise::internal::{Arm, RecordedRequest, Replay};
use tierwise::{CacheTtl, Choice, Effort, Mode, Money, Router, Rung, Timestamp, Tokens};
use tierwise_store::is_json_lines;
use tierwise_store::log::{self, Audit, Entry, Record};
use walkdir::WalkDir;

use self::comparison::{Comparison, Sessions};
use self::outcomes::{ByRoute, Turn, is_pinned};
use crate::context::Context;
use crate::replay::since;
use crate::split::{Costs, Split, UNKNOWN, add_tokens};
use crate::words::{ESTIMATED_WORK, count};
use crate::{Outcome, page, style};

const SIDE_COSTS: &str =
    "Judges, summaries and agents that Tierwise started are in no baseline; other subagents cost the same in each.";
/// One judge rates the effort, and one the tier.
const CALLS_PER_JUDGING: u64 = 2;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Logs, or folders of them, such as a team's [default: your own]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Count only from this date (2026-12-01) or over this span (7d, 12h, 2w)
    #[arg(long, value_name = "WHEN", value_parser = since::parse)]
    since: Option<Timestamp>,
    /// Print the summary as JSON, with money in millionths of a dollar
    #[arg(long)]
    json: bool,
    /// Also write the summary as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

type Counter<K> = BTreeMap<K, u64>;

#[derive(Default, Serialize)]
struct Stats {
    since: Option<Timestamp>,
    first: Option<Timestamp>,
    last: Option<Timestamp>,
    sessions: u64,
    prompts: u64,
    /// Turns whose model Tierwise set.
    routed: Turns,
    /// Turns whose model or effort the user set.
    pinned: Turns,
    /// Turns in shadow mode, or held out.
    shadow: Turns,
    /// Other turns on the host's own model, such as those in effort-only mode.
    unrouted: Turns,
    outcomes: ByRoute,
    /// Absent unless `holdout` has been set.
    comparison: Option<Comparison>,
    #[serde(skip)]
    by_arm: Sessions,
    /// The rule that did most to settle each route.
    reasons: Counter<String>,
    #[serde(flatten)]
    split: Split,
    /// Those of the main thread.
    tokens: Tokens,
    /// What other requests have cost, which is part of what was spent.
    side_costs: BTreeMap<Purpose, Money>,
    judge_calls: u64,
    escalations: Counter<Step>,
    signs: Counter<Sign>,
    guards: Counter<Ruling>,
    guarded: Counter<Class>,
    subagents: Counter<Rung>,
    subagents_denied: u64,
    /// Requests to models that the catalogue lacks.
    unpriced_requests: u64,
    damaged_lines: usize,
    assumptions: [&'static str; 2],
}

#[derive(Default, Serialize)]
struct Turns {
    prompts: u64,
    /// The one that answered a routed prompt first. Elsewhere, and until one has, the one that was decided on.
    models: Counter<Rung>,
    efforts: Counter<Effort>,
    holds: u64,
    requests: u64,
    spent: Money,
    /// Estimates of the same work on the user's own model, on Opus and on Sonnet, each at the user's own effort.
    own_setting: Money,
    always_opus: Money,
    always_sonnet: Money,
    /// What shadow mode's advice would have cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    advised: Option<Money>,
}

/// The section of the summary that a turn counts towards.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Routed,
    Pinned,
    Shadow,
    Unrouted,
}

/// What a session's earlier lines say about its next request.
struct LoggedSession<'a> {
    own_setting: Replay<'a>,
    always_opus: Replay<'a>,
    always_sonnet: Replay<'a>,
    as_advised: Replay<'a>,
    part: Part,
    project: String,
    /// The rule that settled the latest route.
    rule: String,
    /// The effort that the latest route applied. Older lines do not give each request's.
    effort: Option<Effort>,
    cache_ttl: CacheTtl,
    is_counted: bool,
    /// The model of a routed prompt that no request has followed yet.
    awaited_model: Option<Rung>,
    arm: Option<Arm>,
    /// The latest turn, if it counts.
    turn: Option<Turn>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let project = context.project()?;
    let mut stats = Stats { since: args.since, assumptions: [ESTIMATED_WORK, SIDE_COSTS], ..Stats::default() };
    let mut sessions = BTreeMap::new();
    // Lines before `--since` are played too, since they warm the caches, but go into no figure.
    let mut earlier = Stats::default();
    let visit = |Entry { at, session: id, record, project: folder, .. }| {
        let session = sessions.entry(id.clone()).or_insert_with(|| LoggedSession::new(project.router()));
        if let Some(folder) = folder {
            session.project = folder;
        }
        if let Some(turn) = &mut session.turn {
            turn.follow(&record);
        }
        if matches!(record, Record::Route { .. }) {
            stats.end_turn(&id, session);
        }
        if Some(at) < args.since {
            earlier.add(project.router(), session, at, record);
            (session.awaited_model, session.turn) = (None, None);
        } else {
            stats.sessions += u64::from(!session.is_counted);
            session.is_counted = true;
            stats.add(project.router(), session, at, record);
        }
    };
    stats.damaged_lines = if args.paths.is_empty() {
        log::read(project.places(), visit)?
    } else {
        log::read_files(logs_in(&args.paths)?, visit)?
    };
    for (id, session) in &mut sessions {
        stats.end_turn(id, session);
    }
    stats.comparison = stats.by_arm.compare();
    if stats.damaged_lines > 0 {
        style::warn(&[format!("{} of the log could not be read", count(stats.damaged_lines as u64, "line"))]);
    }
    if let Some(path) = &args.html {
        page::check(path, "log")?;
        page::write(path, &stats.page()?)?;
    }
    if args.json { style::print_json(&stats) } else { style::print(&stats.text()?) }
}

/// Each file once. In order of their names, a folder's older log comes before its newer one.
fn logs_in(paths: &[PathBuf]) -> anyhow::Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for entry in paths.iter().flat_map(WalkDir::new) {
        let entry = entry?;
        if entry.path().is_file() && (entry.depth() == 0 || is_json_lines(entry.path())) {
            files.insert(entry.path().canonicalize()?);
        }
    }
    anyhow::ensure!(!files.is_empty(), "no logs (.jsonl files) are in the given folders");
    Ok(files)
}

impl<'a> LoggedSession<'a> {
    fn new(router: &'a Router) -> Self {
        let always = |model| {
            let mut replay = Replay::new(router);
            replay.move_to(model);
            replay
        };
        Self {
            own_setting: always(Rung::Opus),
            always_opus: always(Rung::Opus),
            always_sonnet: always(Rung::Sonnet),
            as_advised: Replay::new(router),
            part: Part::Unrouted,
            project: UNKNOWN.to_owned(),
            rule: UNKNOWN.to_owned(),
            effort: None,
            cache_ttl: CacheTtl::default(),
            is_counted: false,
            awaited_model: None,
            arm: None,
            turn: None,
        }
    }

    const fn replays(&mut self) -> [&mut Replay<'a>; 4] {
        [&mut self.own_setting, &mut self.always_opus, &mut self.always_sonnet, &mut self.as_advised]
    }

    /// Sets each baseline for a turn. Where the log lacks the user's own setting, it is Claude Code's default.
    fn start_turn(&mut self, decision: &Audit, own: Choice) {
        self.own_setting.move_to(own.model.unwrap_or(Rung::Opus));
        for replay in self.replays() {
            replay.set_effort(own.effort.or(Some(Effort::Medium)));
            replay.set_tier(decision.tier);
        }
        if let Some(model) = decision.recommended.model {
            self.as_advised.move_to(model);
            self.as_advised.set_effort(decision.recommended.effort);
        }
        self.effort = decision.applied.effort;
    }

    /// The log does not split cache writes by lifetime, so all have the session's.
    fn request(&self, tokens: Tokens, at: Timestamp) -> RecordedRequest {
        let mut request = RecordedRequest::from(tokens);
        request.at = Some(at);
        request.cache_write_1h = if self.cache_ttl == CacheTtl::OneHour { tokens.cache_write } else { 0 };
        request
    }
}

impl Stats {
    fn add<'a>(&mut self, router: &'a Router, session: &mut LoggedSession<'a>, at: Timestamp, record: Record) {
        self.first = self.first.into_iter().chain([at]).min();
        self.last = self.last.max(Some(at));
        match record {
            Record::Route { decision, judged, cache_ttl, own, arm } => {
                (session.arm, session.turn) = (arm, Some(Turn::new(&decision)));
                session.start_turn(&decision, own);
                session.cache_ttl = cache_ttl.unwrap_or(session.cache_ttl);
                self.judge_calls += CALLS_PER_JUDGING * u64::from(judged);
                self.add_route(session, at, decision);
            }
            Record::Usage { model, tokens, cache_ttl, effort, tier } => {
                session.cache_ttl = cache_ttl.unwrap_or(session.cache_ttl);
                let Some(ran_on) = model.and_then(|model| router.config().catalogue.find(&model)) else {
                    self.unpriced_requests += 1;
                    return;
                };
                let request = RecordedRequest { effort: effort.or(session.effort), ..session.request(tokens, at) };
                if let Some(tier) = tier {
                    session.replays().into_iter().for_each(|replay| replay.set_tier(tier));
                }
                let [own, opus, sonnet, advised] =
                    session.replays().map(|replay| replay.request(ran_on, &request).cost);
                let spent = request.cost(ran_on.model);
                if let Some(turn) = &mut session.turn {
                    turn.add_request(router.config(), ran_on, request.effort, spent);
                }
                let as_routed = if session.part == Part::Shadow { advised } else { spent };
                let costs = Costs { prompts: 0, spent, routed: as_routed, always_sonnet: sonnet };
                self.split.add(&session.project, Some(at), &session.rule, costs);
                add_tokens(&mut self.tokens, &request);
                let turns = self.turns(session.part);
                if let Some(decided) = session.awaited_model.take() {
                    turns.recount(decided, ran_on.rung);
                }
                turns.add_request(spent, [own, opus, sonnet], (session.part == Part::Shadow).then_some(advised));
            }
            Record::Charge(charge) => self.add_charge(session, at, charge),
            Record::Compacted => session.replays().into_iter().for_each(Replay::compact),
            Record::Spawn { denied: true, .. } => self.subagents_denied += 1,
            Record::Spawn { model, .. } => tally(&mut self.subagents, model),
            Record::Guard { verdict, classes, .. } => {
                tally(&mut self.guards, [verdict]);
                tally(&mut self.guarded, classes);
            }
            Record::Escalation(escalation) => {
                tally(&mut self.escalations, [escalation.step]);
                tally(&mut self.signs, [escalation.sign]);
            }
            _ => {}
        }
    }

    fn add_route(&mut self, session: &mut LoggedSession<'_>, at: Timestamp, decision: Audit) {
        session.part = match decision.mode {
            Mode::Shadow => Part::Shadow,
            _ if is_pinned(&decision) => Part::Pinned,
            _ if decision.applied.model.is_some() => Part::Routed,
            _ => Part::Unrouted,
        };
        session.awaited_model = decision.applied.model;
        self.prompts += 1;
        session.rule.clone_from(&decision.rule);
        self.split.add(&session.project, Some(at), &session.rule, Costs { prompts: 1, ..Costs::default() });
        tally(&mut self.reasons, [decision.rule]);
        let turns = self.turns(session.part);
        turns.prompts += 1;
        turns.holds += u64::from(decision.held);
        tally(&mut turns.models, decision.recommended.model);
        tally(&mut turns.efforts, decision.recommended.effort);
    }

    fn add_charge(&mut self, session: &mut LoggedSession<'_>, at: Timestamp, Charge { purpose, cost, .. }: Charge) {
        let Some(spent) = cost else {
            self.unpriced_requests += 1;
            return;
        };
        if let Some(turn) = &mut session.turn {
            turn.outcomes.cost += spent;
        }
        let in_baseline = if purpose.is_overhead() { Money::default() } else { spent };
        *self.side_costs.entry(purpose).or_default() += spent;
        let costs = Costs { prompts: 0, spent, routed: spent, always_sonnet: in_baseline };
        self.split.add(&session.project, Some(at), &session.rule, costs);
        self.turns(session.part).add_request(spent, [in_baseline; 3], (session.part == Part::Shadow).then_some(spent));
    }

    const fn turns(&mut self, part: Part) -> &mut Turns {
        match part {
            Part::Routed => &mut self.routed,
            Part::Pinned => &mut self.pinned,
            Part::Shadow => &mut self.shadow,
            Part::Unrouted => &mut self.unrouted,
        }
    }

    fn end_turn(&mut self, id: &str, session: &mut LoggedSession<'_>) {
        let Some(turn) = session.turn.take() else { return };
        if let Some(arm) = session.arm.filter(|_| turn.outcomes.requests > 0) {
            self.by_arm.add(arm, id, &turn.outcomes);
        }
        self.outcomes.add(turn);
    }
}

impl Turns {
    fn add_request(&mut self, spent: Money, [own, opus, sonnet]: [Money; 3], advised: Option<Money>) {
        self.requests += 1;
        self.spent += spent;
        self.own_setting += own;
        self.always_opus += opus;
        self.always_sonnet += sonnet;
        if let Some(advised) = advised {
            *self.advised.get_or_insert_default() += advised;
        }
    }

    /// Moves a prompt to the model that ran.
    fn recount(&mut self, decided: Rung, ran: Rung) {
        if let Some(prompts) = self.models.get_mut(&decided) {
            *prompts -= 1;
            tally(&mut self.models, [ran]);
            self.models.retain(|_, prompts| *prompts > 0);
        }
    }
}

fn tally<K: Ord>(counter: &mut Counter<K>, keys: impl IntoIterator<Item = K>) {
    keys.into_iter().for_each(|key| *counter.entry(key).or_default() += 1);
}
