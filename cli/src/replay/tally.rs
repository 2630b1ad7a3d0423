//! Plays each conversation once for every row of the report, and adds up the results.

use std::collections::BTreeMap;

use tierwise::catalogue::Known;
use tierwise::read::Reading;
use tierwise::replay::{Charge, Replay};
use tierwise::secrets::redact;
use tierwise::{Decision, Money, RouteRequest, Router, Rung, Timestamp, printable};
use tierwise_store::transcripts::{Conversation, Damage, Response, Step};

use super::report::{ASSUMPTIONS, Counts, Lifted, Report, Row};

const MAX_LIFTED: usize = 20;
const PROMPT_BYTES: usize = 240;
const MAX_UNPRICED_MODELS: usize = 20;

pub(super) struct Tally<'a> {
    /// The router of the configured preset.
    router: &'a Router,
    presets: &'a [Router],
    open: BTreeMap<Conversation, Playing<'a>>,
    report: Report,
}

/// A conversation that has not ended.
struct Playing<'a> {
    same_rungs: Lane<'a>,
    always_opus: Lane<'a>,
    always_sonnet: Lane<'a>,
    presets: Vec<Lane<'a>>,
    /// The latest prompt, until a model answers it. Only then is it known to be neither a repeat nor too old.
    prompt: Option<RouteRequest>,
    is_counted: bool,
}

/// A conversation under one way of choosing models.
struct Lane<'a> {
    replay: Replay<'a>,
    decision: Option<Decision>,
}

/// A request's place in its conversation.
#[derive(Clone, Copy)]
struct Place {
    is_subagent: bool,
    is_repeat: bool,
    opens_turn: bool,
}

impl<'a> Tally<'a> {
    pub(super) fn new(router: &'a Router, presets: &'a [Router], since: Option<Timestamp>) -> Self {
        let report = Report {
            files: 0,
            counts: Counts::default(),
            since,
            prices_dated: printable(&router.config().catalogue.dated).into_owned(),
            preset: router.config().preset,
            spent: Row::default(),
            same_rungs: Row::default(),
            always_opus: Row::default(),
            always_sonnet: Row::default(),
            presets: presets.iter().map(|router| (router.config().preset, Row::default())).collect(),
            lifted: Vec::new(),
            models: BTreeMap::new(),
            unpriced: BTreeMap::new(),
            damage: Damage::default(),
            assumptions: ASSUMPTIONS,
            has_responses: false,
        };
        Self { router, presets, open: BTreeMap::new(), report }
    }

    pub(super) fn step(&mut self, conversation: Conversation, step: Step) {
        let playing = self.open.entry(conversation).or_insert_with(|| Playing::new(self.router, self.presets));
        match step {
            Step::Prompt(prompt) => {
                for lane in &mut playing.presets {
                    lane.decision = Some(lane.replay.prompt((*prompt).clone()));
                }
                playing.prompt = Some(*prompt);
            }
            Step::Brief(brief) => playing.presets.iter_mut().for_each(|lane| lane.replay.brief((*brief).clone())),
            Step::Compacted => playing.lanes().for_each(|lane| lane.replay.compact()),
            Step::Cleared => playing.lanes().for_each(|lane| lane.replay.clear()),
            Step::Response(response) => {
                self.report.has_responses = true;
                match self.router.config().catalogue.find(&response.model) {
                    Some(ran_on) => playing.respond(&mut self.report, conversation, ran_on, &response),
                    None => self.report.leave_out(&response),
                }
            }
            _ => {}
        }
    }

    pub(super) fn end(&mut self, conversation: Conversation) {
        self.open.remove(&conversation);
    }

    pub(super) fn into_report(self) -> Report {
        self.report
    }
}

impl<'a> Playing<'a> {
    fn new(router: &'a Router, presets: &'a [Router]) -> Self {
        let lane = |router| Lane { replay: Replay::new(router), decision: None };
        let (mut always_opus, mut always_sonnet) = (lane(router), lane(router));
        always_opus.replay.move_to(Rung::Opus);
        always_sonnet.replay.move_to(Rung::Sonnet);
        let presets = presets.iter().map(lane).collect();
        Self { same_rungs: lane(router), always_opus, always_sonnet, presets, prompt: None, is_counted: false }
    }

    /// In the order of [`Report::repriced`].
    fn lanes(&mut self) -> impl Iterator<Item = &mut Lane<'a>> {
        [&mut self.same_rungs, &mut self.always_opus, &mut self.always_sonnet].into_iter().chain(&mut self.presets)
    }

    /// A request that is too old or a repeat is still played, since it warms the caches for those after it.
    fn respond(&mut self, report: &mut Report, conversation: Conversation, ran_on: Known<'a>, response: &Response) {
        let request = &response.request;
        let charges: Vec<_> = self.lanes().map(|lane| lane.replay.request(ran_on, request)).collect();
        let prompt = self.prompt.take();
        if request.at < report.since {
            return;
        }
        let (is_subagent, is_repeat) = (conversation.is_subagent, request.counted_output.is_some());
        let prompt = prompt.filter(|_| !is_repeat);
        let place = Place { is_subagent, is_repeat, opens_turn: prompt.is_some() };

        let cost = request.cost(ran_on.model);
        report.spent.add(cost, charges[0], place, None);
        for ((row, lane), charge) in report.repriced().zip(self.lanes()).zip(charges) {
            row.add(charge.cost, charge, place, lane.decision.as_ref());
        }
        let spending = report.models.entry(ran_on.id.to_owned()).or_default();
        spending.cost += cost;
        spending.requests += u64::from(!is_repeat);
        report.counts.add(response, place, !self.is_counted);
        self.is_counted |= !is_repeat;

        let mut decisions = report.presets.keys().zip(&self.presets);
        let decision =
            decisions.find(|(preset, _)| **preset == report.preset).and_then(|(_, lane)| lane.decision.as_ref());
        if let Some((prompt, decision)) = prompt.zip(decision.filter(|decision| is_lifted(decision))) {
            report.list(lifted(&prompt, decision, ran_on.rung));
        }
    }
}

impl Report {
    fn repriced(&mut self) -> impl Iterator<Item = &mut Row> {
        let fixed = [&mut self.same_rungs, &mut self.always_opus, &mut self.always_sonnet];
        fixed.into_iter().chain(self.presets.values_mut())
    }

    fn list(&mut self, lifted: Lifted) {
        self.lifted.insert(self.lifted.partition_point(|listed| *listed > lifted), lifted);
        self.lifted.truncate(MAX_LIFTED);
    }

    fn leave_out(&mut self, Response { model, request, .. }: &Response) {
        if request.at < self.since || request.counted_output.is_some() {
            return;
        }
        let name = printable(model);
        let has_room = self.unpriced.len() < MAX_UNPRICED_MODELS || self.unpriced.contains_key(&*name);
        let unpriced = self.unpriced.entry(if has_room { name.into_owned() } else { "others".to_owned() }).or_default();
        unpriced.requests += 1;
        unpriced.tokens += request.tokens.context() + request.tokens.output;
    }
}

impl Row {
    fn add(&mut self, cost: Money, charge: Charge, place: Place, decision: Option<&Decision>) {
        self.cost += cost;
        if place.is_subagent {
            self.subagents += cost;
        } else if !place.is_repeat {
            self.switches += u64::from(charge.switched);
        }
        if place.opens_turn {
            *self.mix.entry(charge.model).or_default() += 1;
            self.holds += u64::from(decision.is_some_and(|decision| decision.held));
            self.lifted += u64::from(decision.is_some_and(is_lifted));
        }
    }
}

impl Counts {
    fn add(&mut self, response: &Response, place: Place, opens_conversation: bool) {
        if place.is_repeat {
            self.repeated += 1;
            return;
        }
        let conversations = if place.is_subagent { &mut self.subagents } else { &mut self.sessions };
        *conversations += u64::from(opens_conversation);
        self.prompts += u64::from(place.opens_turn);
        self.requests += 1;
        self.understated += u64::from(response.understates_output);
        self.first = self.first.into_iter().chain(response.request.at).min();
        self.last = self.last.max(response.request.at);
    }
}

/// Whether the prompt's own risk set a floor that the route meets. A floor that an earlier prompt set is not news.
fn is_lifted(decision: &Decision) -> bool {
    let gave = |rule| decision.reasons.iter().any(|reason| reason.rule == rule);
    (gave("floor.critical") || gave("floor.elevated")) && !gave("authority.floor_unmet")
}

fn lifted(prompt: &RouteRequest, decision: &Decision, ran_on: Rung) -> Lifted {
    // Secrets go first, since a cut could leave one unrecognisable.
    let excerpt = Reading::plain(&redact(&prompt.prompt)).excerpt(PROMPT_BYTES);
    Lifted {
        risk: decision.risk,
        at: prompt.now,
        risks: decision.risks.clone(),
        model: decision.model,
        effort: decision.effort,
        ran_on,
        prompt: printable(&excerpt.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned(),
    }
}
