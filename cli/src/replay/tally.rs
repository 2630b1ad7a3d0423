//! Plays each conversation once for every row of the report, and adds up the results.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use tierwise::internal::{Known, Model, Overhead, Preset, RecordedCall, RecordedRequest, Repriced, Rule, printable};
use tierwise::{Config, Decision, Money, RouteRequest, Router, Rung, Timestamp};
use tierwise_store::transcripts::{Conversation, Response, Step};

use super::lanes::{Lane, Way, Ways};
use super::moves::Turn;
use super::report::{Compacted, Counts, Lifted, Report, Row};
use crate::cause::{Cause, excerpt};
use crate::split::{Costs, UNKNOWN, add_tokens};

const MAX_LIFTED: usize = 20;
const MAX_UNPRICED_MODELS: usize = 20;

pub(super) struct Tally<'a> {
    config: &'a Config,
    ways: &'a Ways,
    open: BTreeMap<Conversation, Playing<'a>>,
    /// The folders that sessions started in.
    projects: BTreeSet<String>,
    report: Report,
}

/// A conversation that has not ended.
struct Playing<'a> {
    lanes: Vec<Lane<'a>>,
    project: String,
    /// The latest prompt, until a model answers it. Only then is it known to be neither a repeat nor too old.
    prompt: Option<RouteRequest>,
    /// The latest prompt from then on, if it counts.
    answered: Option<(RouteRequest, Turn)>,
    /// Whether any of its requests has been counted.
    is_counted: bool,
    /// The latest one, if it has been. What Tierwise adds around a request counts only if that request does.
    latest_counted: Option<RecordedRequest>,
}

/// A request's place in its conversation.
#[derive(Clone, Copy)]
struct Place {
    is_subagent: bool,
    is_repeat: bool,
    opens_turn: bool,
}

impl<'a> Tally<'a> {
    pub(super) fn new(config: &'a Config, ways: &'a Ways, since: Option<Timestamp>) -> Self {
        Self { config, ways, open: BTreeMap::new(), projects: BTreeSet::new(), report: Report::new(config, since) }
    }

    pub(super) fn step(&mut self, conversation: Conversation, step: Step) {
        let playing = self.open.entry(conversation).or_insert_with(|| Playing::new(self.ways));
        let lanes = playing.lanes.iter_mut();
        match step {
            Step::Prompt(prompt) => {
                playing.end_turn(&mut self.report);
                playing.lanes.iter_mut().for_each(|lane| lane.prompt(&prompt));
                playing.size_turn(self.config.preset);
                playing.prompt = Some(*prompt);
            }
            Step::Brief(brief) => lanes.for_each(|lane| lane.brief(&brief)),
            Step::Compacted => lanes.for_each(|lane| lane.replay.compact()),
            Step::Cleared => lanes.for_each(|lane| lane.replay.clear()),
            Step::Tool(call) => {
                if let Some(call) = RecordedCall::read(self.config, *call) {
                    lanes.for_each(|lane| lane.replay.call(&call));
                }
            }
            Step::Stop(ending) => {
                lanes.for_each(|lane| lane.replay.stop(&ending));
                playing.count_overhead(&mut self.report);
            }
            Step::Response(mut response) => {
                self.report.has_responses = true;
                if let Some(folder) = response.folder.take() {
                    playing.project = folder;
                }
                if let Some(ran_on) = self.config.catalogue.find(&response.model) {
                    for request in response.earlier.iter().filter(|_| response.request.counted_output.is_none()) {
                        playing.respond(&mut self.report, conversation, ran_on, &response, request);
                    }
                    playing.respond(&mut self.report, conversation, ran_on, &response, &response.request);
                } else {
                    playing.latest_counted = None;
                    self.report.leave_out(&response.model, &response.request);
                }
                playing.count_advice(&mut self.report, self.config, conversation, &response);
            }
        }
    }

    pub(super) fn end(&mut self, conversation: Conversation) {
        let Some(mut playing) = self.open.remove(&conversation) else { return };
        playing.end_turn(&mut self.report);
        if !conversation.is_subagent {
            self.projects.insert(playing.project);
        }
    }

    pub(super) fn into_report(mut self) -> Report {
        // A subagent starts wherever its parent's shell was, which may be deep in the project.
        for (folder, costs) in std::mem::take(&mut self.report.split.projects) {
            let mut ancestors = Path::new(&folder).ancestors().filter_map(Path::to_str);
            let project = ancestors.find(|ancestor| self.projects.contains(*ancestor)).unwrap_or(&folder);
            *self.report.split.projects.entry(project.to_owned()).or_default() += costs;
        }
        self.report.conclude();
        self.report
    }
}

impl<'a> Playing<'a> {
    fn new(ways: &'a Ways) -> Self {
        Self {
            lanes: ways.lanes(),
            project: UNKNOWN.to_owned(),
            prompt: None,
            answered: None,
            is_counted: false,
            latest_counted: None,
        }
    }

    /// A request that is too old or a repeat is still played, since it warms the caches for those after it.
    fn respond(
        &mut self,
        report: &mut Report,
        conversation: Conversation,
        ran_on: Known<'a>,
        response: &Response,
        request: &RecordedRequest,
    ) {
        let charges: Vec<_> = self.lanes.iter_mut().map(|lane| lane.replay.request(ran_on, request)).collect();
        let is_too_old = request.at < report.since;
        let is_repeat = request.counted_output.is_some();
        let prompt = self.prompt.take();
        self.latest_counted = (!is_too_old && !is_repeat).then_some(*request);
        self.count_overhead(report);
        if is_too_old {
            return;
        }

        let place =
            Place { is_subagent: conversation.is_subagent, is_repeat, opens_turn: prompt.is_some() && !is_repeat };
        let spent = report.add_spending(ran_on, request);
        let mut costs = Costs { prompts: place.opens_turn.into(), spent, ..Costs::default() };
        let mut model = ran_on.rung;
        for (lane, charge) in self.lanes.iter_mut().zip(charges) {
            if !is_repeat && (place.opens_turn || self.answered.is_some()) {
                lane.failures += charge.failure.millionths();
            }
            report.add_request(lane, charge, place);
            match lane.way {
                Way::SameRungs => report.spent.add(spent, charge, place, None),
                Way::AlwaysSonnet => costs.always_sonnet = charge.cost,
                way if way == Way::Routed(report.preset) => {
                    costs.routed = charge.cost;
                    model = charge.model;
                }
                _ => {}
            }
        }
        let rule = if place.is_subagent { "subagents" } else { self.rule(report.preset) };
        report.split.add(&self.project, request.at, rule, costs);
        report.counts.add(response, ran_on.model, place, !self.is_counted);
        self.is_counted |= !is_repeat;

        if let Some(prompt) = prompt
            && place.opens_turn
        {
            let turn = Turn { at: prompt.now, ran_on: ran_on.rung, model, ends_on: model, requests: 0 };
            self.answered = Some((prompt, turn));
        }
        if let Some((_, turn)) = &mut self.answered {
            turn.requests += u64::from(!is_repeat);
            turn.ends_on = model;
        }
    }

    /// Every row prices the turn as one of the same size.
    fn size_turn(&mut self, preset: Preset) {
        if let Some(tier) = self.routed(preset).and_then(|lane| Some(lane.decision.as_ref()?.tier)) {
            self.lanes.iter_mut().for_each(|lane| lane.replay.set_tier(tier));
        }
    }

    /// Lists the latest prompt, if it belongs in a list. The next one must not have been routed yet.
    fn end_turn(&mut self, report: &mut Report) {
        let Some((prompt, turn)) = self.answered.take() else { return };
        for lane in &mut self.lanes {
            let failure = std::mem::take(&mut lane.failures) / turn.requests.max(1);
            if let Some(row) = report.row(lane.way) {
                row.failures += failure;
            }
        }
        let Some(Lane { decision: Some(decision), router, .. }) = self.routed(report.preset) else { return };
        if is_lifted(decision) {
            report.list_lifted(router, &prompt, decision, turn.ran_on);
        }
        if turn.model != turn.ran_on {
            let moves = if turn.model < turn.ran_on { &mut report.moved_down } else { &mut report.moved_up };
            moves.add(turn, router, &prompt, decision);
        }
    }

    fn routed(&self, preset: Preset) -> Option<&Lane<'a>> {
        self.lanes.iter().find(|lane| lane.way == Way::Routed(preset))
    }

    /// The rule that settled the latest prompt's route.
    fn rule(&self, preset: Preset) -> &str {
        self.routed(preset).and_then(|lane| lane.decision.as_ref()).map_or(UNKNOWN, |decision| &decision.rule)
    }

    fn count_overhead(&mut self, report: &mut Report) {
        for lane in &mut self.lanes {
            let overhead = lane.replay.take_overhead();
            if let Some(request) = self.latest_counted
                && overhead != Overhead::default()
            {
                report.add_overhead(lane.way, overhead);
                if lane.way == Way::Routed(report.preset) {
                    let costs = Costs { routed: overhead.cost, ..Costs::default() };
                    report.split.add(&self.project, request.at, "checks and reviews", costs);
                }
            }
        }
    }

    /// Tierwise does not choose an advisor's model, so advice costs the same in every row.
    fn count_advice(&self, report: &mut Report, config: &Config, conversation: Conversation, response: &Response) {
        if response.request.at < report.since || response.request.counted_output.is_some() {
            return;
        }
        for (model, request) in &response.advice {
            let Some(advisor) = config.catalogue.find(model) else {
                report.leave_out(model, request);
                continue;
            };
            let cost = report.add_spending(advisor, request);
            report.add_to_every_row(cost, conversation.is_subagent);
            let costs = Costs { prompts: 0, spent: cost, routed: cost, always_sonnet: cost };
            report.split.add(&self.project, request.at, "advisors", costs);
        }
    }
}

impl Report {
    /// Counts a request under the model that ran it, and returns its cost.
    fn add_spending(&mut self, ran_on: Known<'_>, request: &RecordedRequest) -> Money {
        let cost = request.cost(ran_on.model);
        let spending = self.models.entry(ran_on.id.to_owned()).or_default();
        spending.cost += cost;
        spending.requests += u64::from(request.counted_output.is_none());
        add_tokens(&mut spending.tokens, request);
        add_tokens(&mut self.tokens, request);
        cost
    }

    fn add_to_every_row(&mut self, cost: Money, is_subagent: bool) {
        let fixed = [&mut self.spent, &mut self.same_rungs, &mut self.always_opus, &mut self.always_sonnet];
        let others = self.presets.values_mut().chain(self.fixed.iter_mut().map(|fixed| &mut fixed.row));
        for row in fixed.into_iter().chain(others) {
            row.cost += cost;
            if is_subagent {
                row.subagents += cost;
            }
        }
        self.with_compaction.always_sonnet.cost += cost;
        self.with_compaction.presets.values_mut().for_each(|row| row.cost += cost);
    }

    fn add_request(&mut self, lane: &Lane<'_>, charge: Repriced, place: Place) {
        match lane.way {
            Way::CompactedSonnet => self.with_compaction.always_sonnet.cost += charge.cost,
            Way::Compacted(preset) => self.compacted(preset).cost += charge.cost,
            way => {
                if let Some(row) = self.row(way) {
                    row.add(charge.cost, charge, place, lane.decision.as_ref());
                }
            }
        }
    }

    /// A way that compacts has only a cost.
    fn row(&mut self, way: Way) -> Option<&mut Row> {
        match way {
            Way::SameRungs => Some(&mut self.same_rungs),
            Way::AlwaysOpus => Some(&mut self.always_opus),
            Way::AlwaysSonnet => Some(&mut self.always_sonnet),
            Way::Fixed(model, effort) => {
                self.fixed.iter_mut().find(|it| (it.model, it.effort) == (model, effort)).map(|it| &mut it.row)
            }
            Way::Routed(preset) => self.presets.get_mut(&preset),
            Way::CompactedSonnet | Way::Compacted(_) => None,
        }
    }

    fn add_overhead(&mut self, way: Way, overhead: Overhead) {
        match way {
            Way::Routed(preset) => {
                self.presets.entry(preset).or_default().cost += overhead.cost;
                *self.overhead.entry(preset).or_default() += overhead;
            }
            Way::CompactedSonnet => self.with_compaction.always_sonnet.add(overhead),
            Way::Compacted(preset) => self.compacted(preset).add(overhead),
            Way::SameRungs | Way::AlwaysOpus | Way::AlwaysSonnet | Way::Fixed(..) => {}
        }
    }

    fn compacted(&mut self, preset: Preset) -> &mut Compacted {
        self.with_compaction.presets.entry(preset).or_default()
    }

    fn list_lifted(&mut self, router: &Router, request: &RouteRequest, decision: &Decision, ran_on: Rung) {
        let place = self.lifted.partition_point(|listed| (listed.risk, listed.at) >= (decision.risk, request.now));
        if place < MAX_LIFTED {
            let lifted = Lifted {
                risk: decision.risk,
                at: request.now,
                risks: decision.risks.clone(),
                model: decision.model,
                effort: decision.effort,
                ran_on,
                words: Cause::of(router, request, decision).words,
                prompt: excerpt(&request.prompt),
            };
            self.lifted.insert(place, lifted);
            self.lifted.truncate(MAX_LIFTED);
        }
    }

    fn leave_out(&mut self, model: &str, request: &RecordedRequest) {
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
    fn add(&mut self, cost: Money, charge: Repriced, place: Place, decision: Option<&Decision>) {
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

impl Compacted {
    fn add(&mut self, overhead: Overhead) {
        self.cost += overhead.cost;
        self.compactions += overhead.compactions;
    }
}

impl Counts {
    fn add(&mut self, response: &Response, model: &Model, place: Place, opens_conversation: bool) {
        if place.is_repeat {
            self.repeated += 1;
            return;
        }
        let conversations = if place.is_subagent { &mut self.subagents } else { &mut self.sessions };
        *conversations += u64::from(opens_conversation);
        self.prompts += u64::from(place.opens_turn);
        self.requests += 1;
        self.understated += u64::from(response.understates_output);
        self.fast += u64::from(response.request.is_fast);
        self.fast_unpriced += u64::from(response.request.is_fast && model.fast_multiplier.is_none());
        self.recounted += u64::from(model.older_tokenizer);
        self.first = self.first.into_iter().chain(response.request.at).min();
        self.last = self.last.max(response.request.at);
    }
}

/// Whether the prompt's own risk set a floor that the route meets. A floor that an earlier prompt set is not news.
fn is_lifted(decision: &Decision) -> bool {
    let gave = |rule| decision.reasons.iter().any(|reason| reason.is(rule));
    (gave(Rule::FloorCritical) || gave(Rule::FloorElevated)) && !gave(Rule::AuthorityFloorUnmet)
}
