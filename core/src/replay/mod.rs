//! Reprices a recorded conversation on other models, assuming that each would use the same tokens.
//!
//! ```
//! use tierwise::replay::{Replay, RecordedRequest};
//! use tierwise::{Router, Rung, Tokens};
//!
//! let router = Router::default();
//! let opus = router.config().catalogue.find("opus").unwrap();
//! let request = RecordedRequest::new(Tokens { cache_write: 20_000, output: 500, ..Tokens::default() });
//!
//! let mut replay = Replay::new(&router);
//! replay.prompt("What does HTTP status 409 mean?".into());
//! let charge = replay.request(opus, &request);
//! assert_eq!(charge.model, Rung::Haiku);
//! assert!(charge.cost < request.cost(opus.model));
//! ```

mod request;

pub use self::request::RecordedRequest;
use crate::catalogue::Known;
use crate::event::Usage;
use crate::switch::Cache;
use crate::{CacheTtl, Decision, Event, Money, RouteRequest, Router, Rung, SpawnRequest, State};

/// One conversation, played again in order, with a prompt cache for each model.
///
/// Requests stay on the rung that they ran on until a prompt, a brief or [`Replay::move_to`] moves them.
#[derive(Debug, Clone)]
pub struct Replay<'a> {
    router: &'a Router,
    /// Absent until a prompt has been routed.
    state: Option<State>,
    model: Option<Rung>,
    caches: Vec<Cache>,
    cache_ttl: CacheTtl,
    last: Option<Last<'a>>,
}

/// The request before this one.
#[derive(Debug, Clone, Copy)]
struct Last<'a> {
    ran_on: &'a str,
    model: Rung,
    context: u64,
}

/// What a request comes to in a replay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Charge {
    /// The model that answers it.
    pub model: Rung,
    /// Whether the request before it went to another model.
    pub switched: bool,
    /// Its cost at the list prices of the model that is bound to that rung.
    pub cost: Money,
}

impl<'a> Replay<'a> {
    /// The start of a conversation.
    pub fn new(router: &'a Router) -> Self {
        Self { router, state: None, model: None, caches: Vec::new(), cache_ttl: CacheTtl::default(), last: None }
    }

    /// Sends the coming requests to this model.
    pub const fn move_to(&mut self, model: Rung) {
        self.model = Some(model);
    }

    /// Routes a prompt, knowing only what has been played so far.
    pub fn prompt(&mut self, mut request: RouteRequest) -> Decision {
        request.state = self.state.take();
        request.cache_ttl = request.cache_ttl.or(Some(self.cache_ttl));
        let decision = self.router.route(request);
        (self.model, self.state) = (decision.model, Some(decision.state.clone()));
        decision
    }

    /// Routes a subagent's conversation from its brief.
    pub fn brief(&mut self, request: SpawnRequest) {
        self.model = self.router.spawn(request).model;
    }

    /// The conversation was compacted, so the caches keep only the system prompt and tools.
    pub fn compact(&mut self) {
        self.caches.iter_mut().for_each(Cache::forget_conversation);
        self.observe(Event::Compacted);
    }

    /// The conversation was cleared, which also ends the task.
    pub fn clear(&mut self) {
        self.compact();
        self.observe(Event::Cleared);
    }

    /// Prices the next request, which really ran on `ran_on`.
    pub fn request(&mut self, ran_on: Known<'a>, recorded: &RecordedRequest) -> Charge {
        let (model, context) = (self.model.unwrap_or(ran_on.rung), recorded.tokens.context());
        // Not every compaction is recorded, but each leaves a much shorter conversation.
        if self.last.is_some_and(|last| context.saturating_mul(5) < last.context.saturating_mul(4)) {
            self.compact();
        }
        self.cache_ttl = recorded.cache_ttl().unwrap_or(self.cache_ttl);
        let switched = self.last.is_some_and(|last| last.model != model);
        let request = recorded.reading(self.cache_read(model, ran_on, recorded), self.cache_ttl);

        self.caches.retain(|cache| cache.model != model);
        for cache in &mut self.caches {
            cache.requests_since = cache.requests_since.saturating_add(1);
        }
        self.caches.push(Cache::new(model, request.cached(), request.at));
        self.last = Some(Last { ran_on: ran_on.id, model, context });
        self.observe(Event::Usage(Usage::new(model.as_str(), request.at, request.tokens)));

        let cost = self.router.config.catalogue.on(model).map(|model| request.cost(model)).unwrap_or_default();
        Charge { model, switched, cost }
    }

    /// The record knows of hits and misses that no simulation could, so it stands unless a change of model voids it.
    fn cache_read(&self, model: Rung, ran_on: Known<'_>, recorded: &RecordedRequest) -> u64 {
        let really_read = recorded.tokens.cache_read;
        let Some(last) = self.last.filter(|_| self.model.is_some()) else { return really_read };
        let cache = self.caches.iter().find(|cache| cache.model == model);
        let simulated = cache.map_or(0, |cache| cache.readable(recorded.cached(), recorded.at, self.cache_ttl));
        match (last.ran_on == ran_on.id, last.model == model) {
            (true, true) => really_read,
            (true, false) => really_read.min(simulated),
            (false, _) => simulated,
        }
    }

    fn observe(&mut self, event: Event) {
        self.state = self.state.take().map(|state| self.router.observe(event, state).state);
    }
}
