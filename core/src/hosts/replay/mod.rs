//! Reprices a recorded conversation on other models and efforts, each with the work that the catalogue's evidence gives it.

mod actions;
mod call;
mod request;

pub use self::actions::Overhead;
pub use self::call::RecordedCall;
pub use self::request::RecordedRequest;
use crate::base::catalogue::{Known, Route};
use crate::base::{CacheTtl, Decimal, Effort, Money, Rung, Tier, Timestamp};
use crate::pipeline::cache::Caches;
use crate::router::{Decision, GuardRequest, RouteRequest, Router, SpawnRequest};
use crate::session::State;
use crate::session::event::{Action, Event, Pin, ToolUse, Usage};

/// One conversation, played again in order, with a prompt cache for each model.
///
/// Requests stay on the rung that they ran on until a prompt, a brief or [`Replay::move_to`] moves them.
#[derive(Debug, Clone)]
pub struct Replay<'a> {
    router: &'a Router,
    /// Absent until a prompt has been routed.
    state: Option<State>,
    model: Option<Rung>,
    /// Absent means the recorded one.
    effort: Option<Effort>,
    /// The size of the turn, which says how much of its work depends on the route.
    tier: Tier,
    /// Whether no route sets the effort.
    is_pinned: bool,
    caches: Caches,
    cache_ttl: CacheTtl,
    last: Option<Last<'a>>,
    /// The model of the latest request, recorded or added.
    latest_model: Option<Rung>,
    /// The time of the latest prompt or request.
    now: Option<Timestamp>,
    /// How much of the recorded conversation a summary has replaced.
    summarised_tokens: u64,
    overhead: Overhead,
}

/// The recorded request before this one.
#[derive(Debug, Clone, Copy)]
struct Last<'a> {
    ran_on: &'a str,
    model: Rung,
    /// The conversation's size in the record, as `model` counts it.
    context: u64,
    text_size: u64,
    /// Whether a summary has been written since, of which the record knows nothing.
    is_summarised: bool,
}

/// What a request comes to in a replay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Repriced {
    /// The model that answers it.
    pub model: Rung,
    /// Whether the request before it went to another model.
    pub switched: bool,
    /// An estimate of its cost on the model that is bound to that rung, at list prices.
    pub cost: Money,
    /// An estimate of the chance that a turn of this size fails on that model and effort.
    pub failure: Decimal,
}

impl<'a> Replay<'a> {
    /// The start of a conversation.
    pub fn new(router: &'a Router) -> Self {
        Self {
            router,
            state: None,
            model: None,
            effort: None,
            tier: Tier::T2,
            is_pinned: false,
            caches: Caches::default(),
            cache_ttl: CacheTtl::default(),
            last: None,
            latest_model: None,
            now: None,
            summarised_tokens: 0,
            overhead: Overhead::default(),
        }
    }

    /// Sends the coming requests to this model.
    pub const fn move_to(&mut self, model: Rung) {
        self.model = Some(model);
    }

    /// Runs the coming requests at this effort, or with none at the recorded one.
    pub const fn set_effort(&mut self, effort: Option<Effort>) {
        self.effort = effort;
    }

    /// Says how large the coming turn is. Until then it counts as substantial, as a subagent's work does.
    pub const fn set_tier(&mut self, tier: Tier) {
        self.tier = tier;
    }

    /// Routes a prompt, knowing only what has been played so far.
    ///
    /// If the request's `host` can compact, every offer to do so is accepted.
    pub fn prompt(&mut self, mut request: RouteRequest) -> Decision {
        request.state = self.state.take();
        request.cache_ttl = request.cache_ttl.or(Some(self.cache_ttl));
        // The recorded model is the session's own, on which the host's part of a compaction runs.
        let own = self.last.and_then(|last| self.router.config.catalogue.rung_of(last.ran_on));
        request.session_model = request.session_model.or(own.map(|rung| rung.to_string()));
        self.now = request.now.or(self.now);
        let decision = self.router.route(request);
        self.model = decision.model;
        self.follow_effort(decision.effort);
        self.state = Some(decision.state.clone());
        for action in &decision.actions {
            if let Action::Compact(compaction) = action {
                self.summarise(compaction.model);
            }
        }
        decision
    }

    /// Plays a tool call of the last request: first the guard, then its result.
    pub fn call(&mut self, recorded: &RecordedCall) {
        if self.state.is_none() {
            return;
        }
        if recorded.may_be_denied {
            self.guard(&recorded.call);
        }
        self.observe(Event::Tool(recorded.call.clone()));
    }

    /// Pins the session to a model, and to the recorded efforts.
    pub fn pin(&mut self, model: Rung) {
        self.state.get_or_insert_default();
        self.observe(Event::Pin(Pin { model: Some(model.to_string()), ..Pin::default() }));
        self.move_to(model);
        self.is_pinned = true;
    }

    /// What Tierwise itself has caused since this was last called. It is in no [`Repriced`].
    pub fn take_overhead(&mut self) -> Overhead {
        std::mem::take(&mut self.overhead)
    }

    /// Routes a subagent's conversation from its brief.
    pub fn brief(&mut self, request: SpawnRequest) {
        let decision = self.router.spawn(request);
        (self.model, self.effort) = (decision.model, decision.effort);
    }

    /// The conversation was compacted, so the caches keep only the system prompt and tools.
    pub fn compact(&mut self) {
        self.summarised_tokens = 0;
        self.forget_conversation();
    }

    /// The conversation was cleared, which also ends the task.
    pub fn clear(&mut self) {
        self.compact();
        self.observe(Event::Cleared);
    }

    /// Prices the next request, which really ran on `ran_on`, at standard speed.
    pub fn request(&mut self, ran_on: Known<'a>, recorded: &RecordedRequest) -> Repriced {
        let model = self.model.unwrap_or(ran_on.rung);
        let text_size = recorded.text_size(ran_on.model);
        let recorded = &recorded.moved(ran_on.model, self.router.config.catalogue.on(model).unwrap_or(ran_on.model));
        let context = recorded.tokens.context();
        // Not every compaction is recorded, but each leaves a much shorter conversation.
        if self.last.is_some_and(|last| text_size.saturating_mul(5) < last.text_size.saturating_mul(4)) {
            self.compact();
        }
        self.cache_ttl = recorded.cache_ttl().unwrap_or(self.cache_ttl);
        self.now = recorded.at.or(self.now);
        let growth = self.last.map_or(0, |last| context.saturating_sub(last.context));
        let switched = self.last.is_some_and(|last| last.model != model);

        let shortened = recorded.shortened_to(self.size_after_summary(context));
        let request = shortened.reading(self.cache_read(model, ran_on, &shortened), self.cache_ttl);
        self.last = Some(Last { ran_on: ran_on.id, model, context, text_size, is_summarised: false });
        self.send(model, &request);

        let catalogue = &self.router.config.catalogue;
        let ran = Route { known: ran_on, effort: ran_on.model.effort_or_default(recorded.effort) };
        let known = catalogue.bound_to(model).unwrap_or(ran_on);
        let route = Route { known, effort: known.model.efforts.and(self.effort.or(ran.effort)) };
        let cost = |tokens| RecordedRequest { tokens, ..request }.cost(known.model);
        Repriced {
            model,
            switched,
            cost: catalogue.work_ratio(ran, route, self.tier).scale(cost, request.tokens, growth),
            failure: catalogue.evidence(known).failure(route.effort, self.tier),
        }
    }

    /// Updates the caches and the session for a request.
    fn send(&mut self, model: Rung, request: &RecordedRequest) {
        let ran_on = self.router.config.catalogue.bound_to(model).map(|known| Route { known, effort: self.effort });
        self.caches.record(ran_on, request.tokens.cached(), request.at);
        self.latest_model = Some(model);
        self.observe(Event::Usage(Usage::new(model.as_str(), request.at, request.tokens)));
    }

    fn follow_effort(&mut self, routed: Option<Effort>) {
        if !self.is_pinned {
            self.effort = routed;
        }
    }

    /// Uses the recorded cache reads unless the model or the conversation changed; then simulates them.
    fn cache_read(&self, model: Rung, ran_on: Known<'_>, recorded: &RecordedRequest) -> u64 {
        let really_read = recorded.tokens.cache_read;
        let (Some(last), Some(_)) = (self.last, self.model) else { return really_read };
        let simulated = self.caches.readable(model, recorded.tokens.cached(), recorded.at, self.cache_ttl);
        if last.is_summarised || last.ran_on != ran_on.id {
            simulated
        } else if self.latest_model == Some(model) {
            really_read
        } else {
            really_read.min(simulated)
        }
    }

    /// The call ran in the record, so a denial does not stop it. It may raise the model for the next request.
    fn guard(&mut self, call: &ToolUse) {
        let decision = self.router.guard(GuardRequest {
            model: self.last.map(|last| last.model.as_str().to_owned()),
            cwd: call.cwd.clone(),
            state: self.state.take(),
            ..GuardRequest::new(&*call.tool, call.input.clone())
        });
        self.model = decision.model.or(self.model);
        self.state = Some(decision.state);
    }

    fn forget_conversation(&mut self) {
        self.caches.forget_conversation();
        self.observe(Event::Compacted);
    }

    /// Tells the session, if there is one, and follows the model that it names.
    fn observe(&mut self, event: Event) -> Vec<Action> {
        let Some(state) = self.state.take() else { return Vec::new() };
        let is_usage = matches!(event, Event::Usage(_));
        // Between tool calls, the host keeps the effort that it has.
        let takes_effort = matches!(event, Event::Stop(_) | Event::AgentFinished(_) | Event::Compacted);
        let observation = self.router.observe(event, state);
        // Usage changes no route, and must not undo `move_to`.
        if !is_usage {
            self.model = observation.model.or(self.model);
        }
        if takes_effort {
            self.follow_effort(observation.effort);
        }
        self.state = Some(observation.state);
        observation.actions
    }
}
