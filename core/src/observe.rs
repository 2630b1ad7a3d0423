//! Takes in what happened after the route.

use crate::assess::{Context, assess};
use crate::config::Mode;
use crate::event::{Event, Observation, Pin, SessionChange, Usage};
use crate::floor::{Facts, floor};
use crate::read::read;
use crate::state::{Conversation, Pins, model_name};
use crate::switch::Cache;
use crate::task::{Task, Tracker};
use crate::{Router, State};

impl Router {
    /// Takes an event, and answers with the new state and what the host should do.
    ///
    /// ```
    /// use tierwise::{Event, RouteRequest, Router, Rung};
    ///
    /// let router = Router::default();
    /// let risky = router.route("drop the users table in production");
    /// let cleared = router.observe(Event::Cleared, risky.state);
    /// let next = router.route(RouteRequest::new("hello").with_state(cleared.state));
    /// assert_eq!(next.model, Some(Rung::Haiku));
    /// ```
    pub fn observe(&self, event: Event, state: State) -> Observation {
        let State(mut memory) = state;
        let is_off = memory.mode(&self.config) == Mode::Off;
        let mut tracker = Tracker::new(&self.config, &mut memory);
        match event {
            Event::Usage(usage) => tracker.on_usage(&usage),
            Event::Compacted => tracker.memory.conversation.forget(),
            Event::Cleared => tracker.on_cleared(),
            Event::Pin(pin) => tracker.on_pin(&pin),
            Event::Session(change) => tracker.on_session(&change),
            _ if is_off => {}
            Event::Interjection(interjection) => self.on_interjection(&mut tracker, &interjection.prompt),
            Event::Tool(tool) => tracker.on_tool(&tool),
            Event::Stop(stop) => tracker.on_stop(&stop),
            Event::AgentStarted(start) => tracker.on_agent_started(&start),
            Event::AgentFinished(report) => tracker.on_agent_finished(report.answer.as_deref()),
        }
        let Tracker { actions, reasons, .. } = tracker;
        let (applied, model_id) = memory.applied(&self.config);
        Observation {
            model: applied.model,
            model_id,
            effort: applied.effort,
            actions,
            status: memory.task.work.status(),
            workflow: memory.task.workflow.as_ref().map(|workflow| workflow.stage),
            reasons,
            state: State(memory),
        }
    }

    fn on_interjection(&self, tracker: &mut Tracker<'_>, prompt: &str) {
        let reading = read(&self.config, prompt);
        let (verdict, commands) = (assess(&self.rules, &reading, Context::default()), reading.commands());
        if commands.reset {
            tracker.memory.pins = Pins::default();
        }
        if let Some(turn) = &mut tracker.memory.turn {
            turn.fixed = commands.choice().or(turn.fixed);
        }
        tracker.memory.task.story.hear(&reading, &verdict, None);
        tracker.raise_floor(floor(&self.config, &verdict, Facts::default()));
        tracker.follow_pins();
    }
}

impl Conversation {
    fn forget(&mut self) {
        self.caches.iter_mut().for_each(Cache::forget_conversation);
        self.tokens = self.caches.iter().map(|cache| cache.tokens).max().unwrap_or_default();
    }
}

impl Tracker<'_> {
    fn on_usage(&mut self, usage: &Usage) {
        let (memory, tokens) = (&mut *self.memory, usage.tokens());
        let known = self.config.catalogue.find(&usage.model);
        let rung = known.map(|known| known.rung);
        memory.session.now = usage.at.or(memory.session.now);

        let conversation = &mut memory.conversation;
        let growth = tokens.context().saturating_sub(conversation.tokens);
        (conversation.tokens, conversation.last) = (tokens.context(), rung);
        conversation.caches.retain(|cache| Some(cache.model) != rung);
        for cache in &mut conversation.caches {
            cache.requests_since = cache.requests_since.saturating_add(1);
        }
        let cached = tokens.cache_read.saturating_add(tokens.cache_write);
        conversation.caches.extend(rung.map(|rung| Cache::new(rung, cached, usage.at)));

        if let Some(turn) = &mut memory.turn {
            turn.issuer = rung;
            if let Some((offer, known)) = turn.progress.offer.as_mut().zip(known) {
                offer.count(self.config, known.model, tokens, growth, memory.session.cache_ttl);
            }
        }
    }

    /// Pins are the user's standing choice, so they outlast the conversation.
    fn on_cleared(&mut self) {
        self.memory.conversation.forget();
        self.memory.conversation.last_reply = None;
        (self.memory.task, self.memory.turn) = (Task::default(), None);
    }

    fn on_pin(&mut self, pin: &Pin) {
        let pins = &mut self.memory.pins;
        pins.model = pin.model.as_deref().map(model_name).or(pins.model.take().filter(|_| !pin.reset_model));
        pins.effort = pin.effort.or(pins.effort.filter(|_| !pin.reset_effort));
        self.follow_pins();
    }

    /// Brings a running turn into line with the pins or, where there are none, with the floor.
    fn follow_pins(&mut self) {
        self.lift_to_floor();
        let pinned = self.memory.pinned(self.config);
        if let Some(turn) = &mut self.memory.turn {
            turn.route.model = pinned.model.map(|rung| self.config.capped(rung)).or(turn.route.model);
            turn.route.effort = turn.route.effort.and(pinned.effort).or(turn.route.effort);
        }
    }

    fn on_session(&mut self, change: &SessionChange) {
        let session = &mut self.memory.session;
        session.model = change.model.as_deref().map(model_name).or(session.model.take());
        session.mode = change.mode.or(session.mode.filter(|_| !change.reset_mode));
    }
}
