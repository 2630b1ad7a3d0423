//! `tierwise stats`: what the plugin routed, from its decision log.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use serde::Serialize;
use tierwise::config::Mode;
use tierwise::event::{Sign, Step};
use tierwise::guard::{Class, Ruling};
use tierwise::replay::{RecordedRequest, Replay};
use tierwise::{Audit, CacheTtl, Effort, Money, Router, Rung, Timestamp, Tokens, printable};
use tierwise_store::log::{self, Entry, Record};

use crate::context::{Context, Outcome};
use crate::replay::since;
use crate::replay::words::{SAME_TOKENS, count, day, difference, percent};
use crate::style::{self, BOLD, DIM};

const LEFT_OUT: &str = "Left out: the tokens of judges and subagents, which are not logged.";
/// One judge rates the effort, and one the tier.
const CALLS_PER_JUDGING: u64 = 2;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Count only from this date (2026-12-01, in UTC) or over this span (7d, 12h, 2w)
    #[arg(long, value_name = "WHEN", value_parser = since::parse)]
    since: Option<Timestamp>,
    /// Print the summary as JSON, with money in millionths of a dollar
    #[arg(long)]
    json: bool,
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
    /// Turns in shadow mode.
    shadow: Turns,
    /// Other turns on the host's own model, such as those in effort-only mode.
    unrouted: Turns,
    /// The rule that did most to settle each route.
    reasons: Counter<String>,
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
    /// As decided, whether or not it was applied.
    models: Counter<Rung>,
    efforts: Counter<Effort>,
    holds: u64,
    requests: u64,
    spent: Money,
    always_opus: Money,
    always_sonnet: Money,
    /// What shadow mode's advice would have cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    advised: Option<Money>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Routed,
    Shadow,
    Unrouted,
}

/// What a session's earlier lines say about its next request.
struct Session<'a> {
    /// Always-Opus, always-Sonnet, and the advice.
    replays: [Replay<'a>; 3],
    part: Part,
    cache_ttl: CacheTtl,
    is_counted: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let project = context.project()?;
    let mut stats = Stats { since: args.since, assumptions: [SAME_TOKENS, LEFT_OUT], ..Stats::default() };
    let mut sessions = BTreeMap::new();
    // Lines before `--since` are played too, since they warm the caches, but go into no figure.
    let mut earlier = Stats::default();
    stats.damaged_lines = log::read(project.places(), |Entry { at, session, record, .. }| {
        let session = sessions.entry(session).or_insert_with(|| Session::new(project.router()));
        if Some(at) < args.since {
            earlier.add(project.router(), session, at, record);
        } else {
            stats.sessions += u64::from(!std::mem::replace(&mut session.is_counted, true));
            stats.add(project.router(), session, at, record);
        }
    })?;
    if stats.damaged_lines > 0 {
        style::warn(&[format!("{} of the log could not be read", count(stats.damaged_lines as u64, "line"))]);
    }
    if args.json { style::print_json(&stats) } else { style::print(&stats.render()?) }
}

impl<'a> Session<'a> {
    fn new(router: &'a Router) -> Self {
        let mut replays = [(); 3].map(|()| Replay::new(router));
        replays[0].move_to(Rung::Opus);
        replays[1].move_to(Rung::Sonnet);
        Self { replays, part: Part::Unrouted, cache_ttl: CacheTtl::default(), is_counted: false }
    }

    /// The log does not split cache writes by lifetime, so all have the session's.
    fn request(&self, tokens: Tokens, at: Timestamp) -> RecordedRequest {
        let mut request = RecordedRequest::new(tokens);
        request.at = Some(at);
        request.cache_write_1h = if self.cache_ttl == CacheTtl::OneHour { tokens.cache_write } else { 0 };
        request
    }
}

impl Stats {
    fn add<'a>(&mut self, router: &'a Router, session: &mut Session<'a>, at: Timestamp, record: Record) {
        self.first = self.first.into_iter().chain([at]).min();
        self.last = self.last.max(Some(at));
        match record {
            Record::Route { decision, judged, cache_ttl, .. } => {
                session.cache_ttl = cache_ttl.unwrap_or(session.cache_ttl);
                self.judge_calls += CALLS_PER_JUDGING * u64::from(judged);
                self.add_route(session, decision);
            }
            Record::Usage { model, tokens, .. } => {
                let Some(ran_on) = model.and_then(|model| router.config().catalogue.find(&model)) else {
                    self.unpriced_requests += 1;
                    return;
                };
                let request = session.request(tokens, at);
                let [opus, sonnet, advised] = session.replays.each_mut().map(|way| way.request(ran_on, &request).cost);
                let turns = self.turns(session.part);
                turns.requests += 1;
                turns.spent += request.cost(ran_on.model);
                turns.always_opus += opus;
                turns.always_sonnet += sonnet;
                if session.part == Part::Shadow {
                    *turns.advised.get_or_insert_default() += advised;
                }
            }
            Record::Compacted => session.replays.iter_mut().for_each(Replay::compact),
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

    fn add_route(&mut self, session: &mut Session<'_>, decision: Audit) {
        session.part = match decision.mode {
            Mode::Shadow => Part::Shadow,
            _ if decision.applied.model.is_some() => Part::Routed,
            _ => Part::Unrouted,
        };
        if let Some(model) = decision.recommended.model {
            session.replays[2].move_to(model);
        }
        self.prompts += 1;
        tally(&mut self.reasons, [decision.rule]);
        let turns = self.turns(session.part);
        turns.prompts += 1;
        turns.holds += u64::from(decision.held);
        tally(&mut turns.models, decision.recommended.model);
        tally(&mut turns.efforts, decision.recommended.effort);
    }

    const fn turns(&mut self, part: Part) -> &mut Turns {
        match part {
            Part::Routed => &mut self.routed,
            Part::Shadow => &mut self.shadow,
            Part::Unrouted => &mut self.unrouted,
        }
    }

    fn render(&self) -> Result<String, fmt::Error> {
        if self.sessions == 0 {
            return Ok(match self.since {
                Some(_) => format!("Nothing is logged since {}.\n", day(self.since)),
                None => "Nothing is logged yet. `tierwise doctor` checks the plugin.\n".to_owned(),
            });
        }
        let (sessions, prompts) = (count(self.sessions, "session"), count(self.prompts, "prompt"));
        let mut out = format!("{sessions}, {prompts}; {} to {}\n", day(self.first), day(self.last));
        self.routed.render(&mut out, "Routed", Part::Routed)?;
        self.shadow.render(&mut out, "Advised in shadow mode, and not applied", Part::Shadow)?;
        self.unrouted.render(&mut out, "Advised, and left on the host's model", Part::Unrouted)?;

        writeln!(out, "\n{BOLD}Reasons{BOLD:#}")?;
        let mut reasons: Vec<_> = self.reasons.iter().collect();
        reasons.sort_by_key(|(_, prompts)| std::cmp::Reverse(**prompts));
        for (rule, &prompts) in reasons {
            writeln!(out, "  {:22} {prompts:6} {:>4}", printable(rule), percent(prompts, self.prompts))?;
        }
        writeln!(out, "\n{BOLD}Along the way{BOLD:#}")?;
        field(&mut out, "judge calls", self.judge_calls)?;
        field(&mut out, "escalations", listed(&self.escalations) + &aside(&self.signs))?;
        field(&mut out, "guards", listed(&self.guards) + &aside(&self.guarded))?;
        field(&mut out, "subagents", format!("{}; {} denied", listed(&self.subagents), self.subagents_denied))?;

        writeln!(out, "\n{DIM}Costs are estimates at list prices.\n{SAME_TOKENS}\n{LEFT_OUT}{DIM:#}")?;
        if self.unpriced_requests > 0 {
            let requests = count(self.unpriced_requests, "request");
            writeln!(out, "{DIM}Left out: {requests} to models that the catalogue has no price for.{DIM:#}")?;
        }
        Ok(out)
    }
}

impl Turns {
    fn render(&self, out: &mut String, title: &str, part: Part) -> fmt::Result {
        if self.prompts == 0 && self.requests == 0 {
            return Ok(());
        }
        writeln!(out, "\n{BOLD}{title}: {}{BOLD:#}", count(self.prompts, "prompt"))?;
        field(out, "models", listed(&self.models))?;
        field(out, "efforts", listed(&self.efforts))?;
        field(out, "holds", self.holds)?;
        if self.requests == 0 {
            return field(out, "spent", "unknown: no usage is logged");
        }
        field(out, "spent", format!("{} in {}", self.spent, count(self.requests, "request")))?;
        if let Some(advised) = self.advised {
            field(out, "as advised", format!("{advised}, which is {}", difference(advised, self.spent)))?;
        }
        if part != Part::Unrouted {
            let (cost, verb) = self.advised.map_or((self.spent, "cost"), |advised| (advised, "would cost"));
            for (name, baseline) in [("always-Opus", self.always_opus), ("always-Sonnet", self.always_sonnet)] {
                field(out, name, format!("{baseline}; routing {verb} {}", difference(cost, baseline)))?;
            }
        }
        Ok(())
    }
}

fn tally<K: Ord>(counter: &mut Counter<K>, keys: impl IntoIterator<Item = K>) {
    keys.into_iter().for_each(|key| *counter.entry(key).or_default() += 1);
}

fn field(out: &mut String, name: &str, value: impl Display) -> fmt::Result {
    writeln!(out, "  {name:14} {value}")
}

fn listed(counter: &Counter<impl Display>) -> String {
    let parts: Vec<_> = counter.iter().map(|(key, number)| format!("{number} {key}")).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

fn aside(counter: &Counter<impl Display>) -> String {
    if counter.is_empty() { String::new() } else { format!(" ({})", listed(counter)) }
}
