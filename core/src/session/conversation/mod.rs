//! The conversation: its size, what each model has cached of it, and what it has cost.

mod compaction;
mod ledger;

use serde::{Deserialize, Serialize};

use self::ledger::Ledger;
use super::control::Control;
use super::event::{Stop, Usage};
use super::stored::is_default;
use super::turn::Turn;
use crate::base::catalogue::{Known, Route};
use crate::base::text::{self, redact_and_shorten};
use crate::base::tools::is_agent_task;
use crate::base::{CacheTtl, Money, Rung, Tier, Timestamp, Tokens};
use crate::pipeline::cache::Caches;
use crate::pipeline::compaction::LEAST_TOKENS;
use crate::pipeline::plan::{Job, Question, Seat};

const LAST_REPLY_BYTES: usize = 800;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Conversation {
    #[serde(skip_serializing_if = "is_default")]
    pub tokens: u64,
    /// The model that answered last.
    #[serde(skip_serializing_if = "is_default")]
    pub last_model: Option<Rung>,
    /// Whether the conversation is known to hold no work of a stronger model than Haiku.
    #[serde(skip_serializing_if = "is_default")]
    is_haikus_alone: bool,
    /// Whether it has been compacted or cleared since the last request, so that `tokens` lacks what is read again.
    #[serde(skip_serializing_if = "is_default")]
    pub is_restarted: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub caches: Caches,
    #[serde(rename = "cache_ttl", skip_serializing_if = "is_default")]
    pub stated_ttl: Option<CacheTtl>,
    /// The end of the last reply. It serves the next prompt alone.
    #[serde(skip_serializing_if = "is_default")]
    pub last_reply: Option<String>,
    /// What the last prompt asked about, if that would be risky to change. It too serves the next prompt alone.
    #[serde(skip_serializing_if = "is_default")]
    pub last_subject: Option<String>,
    /// Whether its prompts are about data frames, where a dropped column loses nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub is_among_frames: bool,
    /// Whether agents were still running when the main agent last stopped.
    #[serde(skip_serializing_if = "is_default")]
    pub has_background_agents: bool,
    /// The size at which a compaction was last offered, if none has happened since.
    #[serde(skip_serializing_if = "is_default")]
    compaction_offered_at: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub ledger: Ledger,
    /// How much of the host's `messages` the session has taken in. No file holds it.
    #[serde(skip_serializing_if = "is_default")]
    pub place: Option<Place>,
}

/// A place in a conversation, with the fingerprints by which a later request is known to go on from there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub steps: usize,
    pub of_steps: u32,
    pub of_first_step: u32,
    /// The size that the request was estimated at.
    pub tokens: u64,
    /// Whether its real usage has been reported.
    pub is_answered: bool,
}

impl Conversation {
    pub(crate) fn cache_ttl(&self) -> CacheTtl {
        self.stated_ttl.unwrap_or_default()
    }

    /// What it would cost to write the conversation to a model's cache.
    pub(crate) fn catch_up_cost(&self, model: Rung, control: Control<'_>) -> Money {
        let uncached = self.tokens - self.cached_tokens(model, control.host.clock.now);
        let price = control.serving(model).map(|known| known.model.rewrite_price(self.tokens, self.cache_ttl()));
        price.unwrap_or_default().times(uncached).into()
    }

    /// Whether a fresh builder on `model` is expected to cost less than handing it the conversation.
    pub(crate) fn builder_pays(&self, control: Control<'_>, running: Rung, model: Rung) -> bool {
        if self.tokens < LEAST_TOKENS {
            return false;
        }
        let seat = |rung| Some(self.with_cache(control.seat(control.serving(rung)?), control));
        let Some(seats) = seat(running).zip(seat(model)).map(<[_; 2]>::from) else { return false };
        let question = Question {
            failure_cost: self.ledger.failure_cost(control.config),
            running: Some(running),
            tokens: self.tokens,
            cache_ttl: self.cache_ttl(),
            ..Question::new(control.config, Job::of_size(Tier::T3), &seats)
        };
        question.builder_pays(running, model).unwrap_or_default()
    }

    /// How much of the conversation a request to this model would find cached now.
    pub(crate) fn cached_tokens(&self, model: Rung, now: Option<Timestamp>) -> u64 {
        self.caches.readable(model, self.tokens, now, self.cache_ttl())
    }

    /// Adds what the model has cached. A rung's cache is that of the model which serves it.
    pub(crate) fn with_cache<'a>(&self, seat: Seat<'a>, control: Control<'_>) -> Seat<'a> {
        let Known { id, rung, .. } = seat.known;
        let cache = self.caches.of(rung).filter(|_| control.serving(rung).is_some_and(|serving| serving.id == id));
        seat.with_cache(cache, self.tokens, control.host.clock.now, self.cache_ttl())
    }

    /// Prices and records a main-thread request, which ran on `ran_on` if the catalogue knows its model.
    pub(crate) fn record_request(
        &mut self,
        usage: &Usage,
        ran_on: Option<Known<'_>>,
        turn: Option<&Turn>,
        control: Control<'_>,
    ) {
        self.ledger.read(usage.meter);
        let tokens = usage.tokens();
        let effort = ran_on.and_then(|known| control.effort_in_force(known, turn));
        if let Some(ran_on) = ran_on {
            let ttl = usage.cache_ttl.unwrap_or(self.cache_ttl());
            let unswitched = self.tokens_without_switch(usage, ran_on.rung, ttl);
            let (ran, tier) = (Route { known: ran_on, effort }, turn.map_or(Tier::T1, |turn| turn.tier));
            let growth = if self.tokens == 0 { 0 } else { tokens.context().saturating_sub(self.tokens) };
            let [on_sonnet, on_own_model] = [control.serving(Rung::Sonnet), control.own_model()].map(|known| {
                let baseline = known.map_or(ran, |known| Route { known, effort: control.own_effort(known) });
                let ratio = control.config.catalogue.work_ratio(ran, baseline, tier);
                ratio.scale(|tokens| baseline.known.model.cost(tokens, ttl), unswitched, growth)
            });
            self.ledger.count(ran_on.model.cost(tokens, ttl), on_sonnet, on_own_model);
        }
        self.note_request(ran_on.map(|known| Route { known, effort }), tokens.context(), tokens.cached(), usage.at);
        if let Some(place) = &mut self.place {
            place.is_answered = true;
        }
    }

    /// Takes in a request of this size, which left so much of it cached.
    pub(crate) fn note_request(&mut self, ran_on: Option<Route<'_>>, tokens: u64, cached: u64, at: Option<Timestamp>) {
        self.last_model = ran_on.map(|route| route.known.rung);
        self.is_haikus_alone = self.last_model == Some(Rung::Haiku) && (self.is_haikus_alone || self.tokens == 0);
        (self.tokens, self.is_restarted) = (tokens, false);
        self.caches.record(ran_on, cached, at);
    }

    /// A session on one model would have read from the cache what a change of model has to write again.
    fn tokens_without_switch(&self, usage: &Usage, model: Rung, ttl: CacheTtl) -> Tokens {
        let tokens = usage.tokens();
        let Some(before) = self.last_model.filter(|&before| before != model) else { return tokens };
        let cached = tokens.cached();
        let cache_read = self.caches.readable(before, cached, usage.at, ttl).max(tokens.cache_read);
        Tokens { cache_read, cache_write: cached - cache_read, ..tokens }
    }

    pub(crate) fn record_stop(&mut self, stop: &Stop) {
        self.last_reply = stop.last_reply.as_deref().map(end_of_reply);
        self.has_background_agents =
            stop.background || stop.background_tasks.iter().any(|task| is_agent_task(&task.r#type));
    }

    /// After a compaction or a clear, only the system prompt and the tools are left.
    pub(crate) fn forget(&mut self) {
        self.caches.forget_conversation();
        self.compaction_offered_at = None;
        (self.tokens, self.is_restarted) = (self.caches.largest(), true);
    }

    pub(crate) fn clear(&mut self) {
        self.forget();
        (self.last_reply, self.last_subject) = (None, None);
        self.is_haikus_alone = true;
        self.is_among_frames = false;
        self.place = None;
    }
}

/// Secrets are removed from a longer piece first, since a cut could leave one unrecognisable.
pub(super) fn end_of_reply(reply: &str) -> String {
    let redacted = redact_and_shorten(text::tail(reply, 2 * LAST_REPLY_BYTES), usize::MAX);
    text::tail(&redacted, LAST_REPLY_BYTES).to_owned()
}
