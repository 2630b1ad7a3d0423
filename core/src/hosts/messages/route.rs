//! Routes a conversation by giving a session each step of it that the session has not had.

use super::request::MessagesRequest;
use super::steps::{Prompt, Sort, Step, Steps};
use super::text::ask_for_label;
use crate::agents::AgentIndex;
use crate::base::{Choice, Kind, Rule, Tier};
use crate::config::Config;
use crate::pipeline::judge::Opinion;
use crate::router::{Decision, RouteRequest, Router, apply, main_rule};
use crate::session::event::{Event, ToolUse};
use crate::session::{Abilities, Notes, Place, Session, State};

/// Providers cache no shorter conversation.
const MIN_CACHED_TOKENS: u64 = 4_096;
/// A gateway only changes requests. The judges are out, since the next request could not recover what they said.
pub(in crate::hosts) const GATEWAY: Abilities = Abilities { model: true, effort: true, ..Abilities::NONE };
/// What is routed where the person has written nothing new.
const NO_PROMPT: &str = "<system-reminder></system-reminder>";

impl Router {
    /// Decides the model and effort for the next request of a conversation, in time linear in its size.
    ///
    /// It needs no state, so any number of workers agree. The floor and the cache are recovered from the earlier
    /// turns, and a tool loop keeps its route unless its edits or its failures call for a stronger one.
    ///
    /// ```
    /// use tierwise::{Messages, Router, Rung};
    ///
    /// let messages = Messages::try_from(serde_json::json!([
    ///     { "role": "user", "content": "What is in the orders table?" },
    ///     { "role": "assistant", "content": "Only old rows. Shall I drop the orders table in production?" },
    ///     { "role": "user", "content": "yes" },
    /// ]))?;
    /// assert_eq!(Router::default().route_messages(messages).model, Some(Rung::Opus));
    /// # Ok::<(), tierwise::Error>(())
    /// ```
    pub fn route_messages(&self, request: impl Into<MessagesRequest>) -> Decision {
        let mut request = request.into();
        let State(session) = request.state.take().unwrap_or_default();
        let without_commands = (self.config.commands && !request.commands).then(|| self.without_commands());
        let router = without_commands.as_ref().unwrap_or(self);
        Follower { router, request: &request, surplus: 0, is_answered: false }.route(session)
    }

    /// A conversation is not delegated to named agents, so they are not copied.
    fn without_commands(&self) -> Self {
        let config = Config { commands: false, ..self.config.clone() };
        Self { config, rules: self.rules.clone(), agents: AgentIndex::default(), fingerprint: self.fingerprint.clone() }
    }
}

/// Takes a session through one request.
struct Follower<'a> {
    router: &'a Router,
    request: &'a MessagesRequest,
    /// How many more tokens real usage has shown than were estimated.
    surplus: i64,
    /// Whether the session has had the real usage of the next reply.
    is_answered: bool,
}

impl Follower<'_> {
    fn route(mut self, mut session: Box<Session>) -> Decision {
        let request = self.request;
        let steps = Steps::read(&request.messages.0, &request.system_texts(), request.preamble_bytes());
        let start = self.find_place(&steps, &mut session);
        let unseen = &steps.all[start..];
        let last_prompt = unseen.iter().rposition(|step| matches!(step, Step::Prompt(it) if it.sort != Sort::Aside));
        let (past, turn) = unseen.split_at(last_prompt.unwrap_or(0));

        let mut latest = self.about_host(&session);
        latest.describe_host(&mut session, &self.router.agents);
        for step in past {
            self.take(step, &mut session, &mut Notes::for_past());
        }
        let in_turn = match turn {
            [Step::Prompt(prompt), rest @ ..] if last_prompt.is_some() => {
                latest = self.last_prompt(prompt, &steps, latest);
                // A turn that has begun keeps what it began with.
                latest.host = latest.host.map(|host| Abilities { judges: host.judges && rest.is_empty(), ..host });
                rest
            }
            all => all,
        };
        let mut decision = self.router.route(latest.with_state(State(session)));
        for step in in_turn {
            if matches!(step, Step::Reply(_)) {
                decision.actions.clear();
            }
            self.amend(&mut decision, |this, session, notes| this.take(step, session, notes));
        }
        let tokens = self.size(steps.tokens()).max(request.context_tokens.unwrap_or(0));
        self.amend(&mut decision, |this, session, notes| session.fit_window(&this.router.config, tokens, notes));
        decision.state.0.conversation.place = Some(place_after(&steps.all, steps.tokens()));
        decision
    }

    /// The first step that the session has not had. A conversation that opens otherwise than before has been cut
    /// short, and its task goes on. One that only goes on otherwise is read again from its start.
    fn find_place(&mut self, steps: &Steps<'_>, session: &mut Session) -> usize {
        let Some(place) = session.conversation.place else {
            session.start_over();
            return 0;
        };
        let now = place_after(steps.all.get(..place.steps).unwrap_or(&steps.all), place.tokens);
        if (now.steps, now.of_steps) == (place.steps, place.of_steps) {
            self.is_answered = place.is_answered;
            if place.is_answered {
                self.surplus = session.conversation.tokens.checked_signed_diff(place.tokens).unwrap_or(0);
            }
            place.steps
        } else if now.of_first_step == place.of_first_step {
            session.start_over();
            0
        } else {
            session.conversation.forget();
            steps.news
        }
    }

    fn size(&self, estimate: u64) -> u64 {
        estimate.saturating_add_signed(self.surplus)
    }

    /// A request with no prompt, which has all that is known of the host.
    fn about_host(&self, session: &Session) -> RouteRequest {
        let request = self.request;
        let mut setup = request.setup.clone().unwrap_or_else(|| session.host.setup.clone().into());
        let stated = request.setup.as_deref();
        setup.features = [request.features(), stated.map(|it| it.features.clone()).unwrap_or_default()].concat();
        setup.max_tokens = request.max_tokens.or(stated.and_then(|it| it.max_tokens));
        RouteRequest {
            session_model: request.session_model.clone(),
            available: request.available.clone(),
            host: Some(Abilities { direct: true, ..request.host.unwrap_or(GATEWAY) }),
            setup: Some(setup),
            now: request.now,
            cache_ttl: Some(request.cache_ttl()),
            plan_mode: session.choices.plan_mode,
            ..RouteRequest::new(NO_PROMPT)
        }
    }

    /// A summary stands for a conversation that was long enough to need one.
    fn prompt(&self, prompt: &Prompt<'_>) -> RouteRequest {
        RouteRequest {
            last_reply: prompt.last_reply.as_deref().map(str::to_owned),
            attachments: prompt.attachments,
            plan_mode: prompt.plan_mode,
            context_tokens: Some(self.size(prompt.tokens)),
            verdict: (prompt.sort == Sort::Summary).then(|| Opinion::new(Tier::T2, Kind::Edit)),
            ..RouteRequest::new(&*prompt.text)
        }
    }

    fn last_prompt(&self, prompt: &Prompt<'_>, steps: &Steps<'_>, about_host: RouteRequest) -> RouteRequest {
        let (request, mut own) = (self.request, self.prompt(prompt));
        if let Some(ask) = self.ask_for_label(prompt, steps) {
            (own.prompt, own.verdict) = (ask.to_owned(), Some(Opinion::new(Tier::T0, Kind::Question)));
        }
        RouteRequest {
            prompt: own.prompt,
            last_reply: own.last_reply,
            attachments: own.attachments,
            context_tokens: own.context_tokens,
            plan_mode: own.plan_mode || request.plan_mode,
            verdict: request.verdict.clone().or(own.verdict),
            files: request.files.clone(),
            cwd: request.cwd.clone(),
            unknowns: request.unknowns.clone(),
            role: request.role,
            judge_replies: request.judge_replies.clone(),
            learned: request.learned.clone(),
            ..about_host
        }
    }

    /// A request that has no tools, and asks only for a title, does nothing about what it quotes.
    fn ask_for_label<'p>(&'p self, prompt: &'p Prompt<'_>, steps: &Steps<'p>) -> Option<&'p str> {
        if self.request.offers_tools() || steps.all.iter().any(|step| matches!(step, Step::Tool(..))) {
            return None;
        }
        let system = self.request.system_texts().into_iter().chain(steps.system.iter().copied());
        system.filter(|_| steps.news == 0).chain([&*prompt.text]).find_map(ask_for_label)
    }

    fn take(&mut self, step: &Step<'_>, session: &mut Session, notes: &mut Notes) {
        let config = &self.router.config;
        match step {
            Step::Prompt(prompt) if prompt.sort == Sort::Aside => self.take_aside(prompt, session, notes),
            Step::Prompt(prompt) => {
                let request = self.prompt(prompt);
                (session.conversation.tokens, session.choices.plan_mode) = (self.size(prompt.tokens), prompt.plan_mode);
                self.router.pass_prompt(session, &request, notes);
            }
            Step::Reply(_) if std::mem::take(&mut self.is_answered) => {}
            &Step::Reply(estimate) => {
                let tokens = self.size(estimate);
                session.fit_window(config, tokens, notes);
                session.assume_request(config, tokens, if tokens < MIN_CACHED_TOKENS { 0 } else { tokens });
            }
            Step::Tool(call, result) => {
                if let Some(tool) = call.tool_use(result.as_ref(), config) {
                    apply(self.router, Event::Tool(ToolUse { cwd: self.request.cwd.clone(), ..tool }), session, notes);
                }
            }
        }
    }

    /// Text within a turn changes the route only where it adds to the risk.
    fn take_aside(&self, aside: &Prompt<'_>, session: &mut Session, notes: &mut Notes) {
        let (mut tried, mut own_notes) = (session.clone(), Notes::default());
        self.router.pass_prompt(&mut tried, &self.prompt(aside), &mut own_notes);
        let model = |session: &Session| session.turn.as_ref().and_then(|turn| turn.route.model);
        if tried.task.floor.risk > session.task.floor.risk && model(&tried) >= model(session) {
            (*session, *notes) = (tried, own_notes);
        }
    }

    /// Brings a decision up to what has happened in its turn. Only what moves the route adds its reasons.
    fn amend(&mut self, decision: &mut Decision, happen: impl FnOnce(&mut Self, &mut Session, &mut Notes)) {
        let (State(session), mut notes) = (&mut decision.state, Notes::default());
        happen(self, session, &mut notes);
        let (config, floor) = (&self.router.config, &session.task.floor);
        session.control(config).name_models(&mut notes.reasons, &mut notes.actions);
        decision.actions.append(&mut notes.actions);
        (decision.risk, decision.risk_chance) = (floor.risk, floor.chance());
        decision.risks.clone_from(&floor.risks);
        let Some(turn) = &session.turn else { return };
        decision.minimum = turn.minimum;
        if turn.route == decision.recommended && !notes.reasons.iter().any(|it| it.is(Rule::OptimizeTooLarge)) {
            return;
        }
        (Choice { model: decision.model, effort: decision.effort }, decision.model_id) = session.applied(config);
        (decision.recommended, decision.held, decision.unchanged) = (turn.route, false, false);
        decision.candidates.clear();
        decision.rule = main_rule(config, session, &notes.reasons).id().into();
        decision.reasons.retain(|reason| !reason.is(Rule::RouteUnchanged));
        decision.reasons.append(&mut notes.reasons);
    }
}

fn place_after(steps: &[Step<'_>], tokens: u64) -> Place {
    let of = |steps: &[Step<'_>]| {
        (steps.iter().fold(0, |all: u64, step| (all.rotate_left(7) ^ step.fingerprint()).wrapping_mul(31)) >> 32) as u32
    };
    let of_first_step = of(steps.get(..1).unwrap_or_default());
    Place { steps: steps.len(), of_steps: of(steps), of_first_step, tokens, is_answered: false }
}
