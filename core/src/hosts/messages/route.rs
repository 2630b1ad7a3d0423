//! Routes a conversation with no stored state, by routing each of its prompts again in order.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::conversation::{Exchange, Messages};
use super::message::{Call, Content};
use crate::agents::AgentIndex;
use crate::base::tools::Tool;
use crate::base::{Role, Tokens};
use crate::config::Config;
use crate::pipeline::judge::Opinion;
use crate::pipeline::plan::room_in;
use crate::pipeline::read::Reading;
use crate::router::{Decision, RouteRequest, Router};
use crate::session::event::{Event, ToolUse, Usage};
use crate::session::{Abilities, State};

/// Providers cache no shorter conversation.
const MIN_CACHED_TOKENS: u64 = 4_096;
/// A gateway only changes requests. The judges are out, since the next request could not recover what they said.
const GATEWAY: Abilities = Abilities { model: true, effort: true, ..Abilities::NONE };

/// A conversation, in place of a prompt and a state. Only `messages` is required.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct MessagesRequest {
    /// The whole conversation so far.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(!default))]
    pub messages: Messages,
    /// Whether `am:` commands and plain words such as "use opus" count, where the configuration allows them too.
    #[serde(default)]
    pub commands: bool,
    /// The model that the user selected. It is no pin; a conversation on an unknown model is left alone.
    pub session_model: Option<String>,
    /// The size of the whole request, if it is more than the messages. It only rules out windows that are too small.
    pub context_tokens: Option<u64>,
    /// The models that the host may use. Absent means all.
    pub available: Option<Vec<String>>,
    /// The caller's own verdict on the last prompt, in whole or in part. It never lowers a floor.
    pub verdict: Option<Opinion>,
    /// The files that the last prompt plans or changes.
    #[serde(default)]
    pub files: Vec<String>,
    /// The project's folder, to which absolute paths are made relative.
    pub cwd: Option<String>,
    /// Open questions that block the last prompt's work.
    #[serde(default)]
    pub unknowns: Vec<String>,
    /// A workflow role for the last prompt, whose model is final.
    pub role: Option<Role>,
    /// Whether the host is in plan mode.
    #[serde(default)]
    pub plan_mode: bool,
}

impl From<Messages> for MessagesRequest {
    fn from(messages: Messages) -> Self {
        Self { messages, ..Self::default() }
    }
}

impl Router {
    /// Decides the model and effort for the next request of a conversation, in time linear in its size.
    ///
    /// It needs no state, so any number of workers agree. The floor and the cache are recovered from the earlier
    /// turns, and the route stays through a tool loop.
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
        let request = request.into();
        if request.commands {
            Replayer { router: self, request: &request }.route()
        } else {
            Replayer { router: &self.without_commands(), request: &request }.route()
        }
    }

    /// A conversation is not delegated to named agents, so they are not copied.
    fn without_commands(&self) -> Self {
        let config = Config { commands: false, ..self.config.clone() };
        Self { config, rules: self.rules.clone(), agents: AgentIndex::default(), fingerprint: self.fingerprint.clone() }
    }
}

/// Routes the prompts of one conversation.
struct Replayer<'a> {
    router: &'a Router,
    request: &'a MessagesRequest,
}

impl Replayer<'_> {
    fn route(&self) -> Decision {
        let exchanges = self.request.messages.exchanges();
        let Some(last) = exchanges.all.last() else {
            return self.router.route(self.ask(&Content::default(), State::default()));
        };
        let mut state = State::default();
        for (exchange, next) in exchanges.all.iter().zip(&exchanges.all[1..]) {
            let decision = self.with_asides(exchange, self.router.route_prompt(self.opening(exchange, state), true));
            state = self.finish(exchange, decision, next.tokens_before);
        }

        let MessagesRequest { verdict, files, unknowns, role, plan_mode, .. } = self.request;
        let opening = RouteRequest {
            verdict: verdict.clone(),
            files: files.clone(),
            unknowns: unknowns.clone(),
            role: *role,
            plan_mode: *plan_mode,
            ..self.opening(last, state)
        };
        // The size at the prompt decides, so that the route stays as the loop grows, until the window is full.
        let decision = self.with_asides(last, self.router.route(opening.clone()));
        let tokens = exchanges.tokens().max(self.request.context_tokens.unwrap_or(0));
        let model = decision.recommended.model.and_then(|rung| self.router.config.catalogue.on(rung));
        if model.is_none_or(|model| tokens <= room_in(model.window)) {
            return decision;
        }
        self.with_asides(last, self.router.route(RouteRequest { context_tokens: Some(tokens), ..opening }))
    }

    fn ask(&self, content: &Content<'_>, state: State) -> RouteRequest {
        RouteRequest {
            attachments: content.attachments,
            session_model: self.request.session_model.clone(),
            available: self.request.available.clone(),
            cwd: self.request.cwd.clone(),
            host: Some(GATEWAY),
            ..RouteRequest::new(prompt_text(&content.texts)).with_state(state)
        }
    }

    fn opening(&self, exchange: &Exchange<'_>, state: State) -> RouteRequest {
        RouteRequest {
            last_reply: (!exchange.last_reply.is_empty()).then(|| exchange.last_reply.join("\n")),
            context_tokens: Some(exchange.tokens_before),
            ..self.ask(&exchange.prompt, state)
        }
    }

    /// Text beside a tool's result changes the route only where it adds to the risk.
    fn with_asides(&self, exchange: &Exchange<'_>, mut decision: Decision) -> Decision {
        for aside in &exchange.asides {
            let next = self.router.route(self.ask(aside, decision.state.clone()));
            if next.risk > decision.risk {
                decision = next;
            }
        }
        decision
    }

    /// The state that an earlier exchange left: its edits, checks and commits bear on the floor, and its model has the cache.
    fn finish(&self, exchange: &Exchange<'_>, decision: Decision, tokens: u64) -> State {
        let tools = exchange.calls.iter().filter_map(|call| self.tool_use(call)).map(Event::Tool);
        let cached = Tokens { cache_read: tokens, ..Tokens::default() };
        let usage = match decision.model_id {
            Some(model) if tokens >= MIN_CACHED_TOKENS => Some(Event::Usage(Usage::new(model, None, cached))),
            _ => None,
        };
        tools.chain(usage).fold(decision.state, |state, event| self.router.observe(event, state).state)
    }

    /// The call as a session would have heard of it, if it is an edit or a command that has run.
    fn tool_use(&self, call: &Call<'_>) -> Option<ToolUse> {
        let mut name = call.name.to_owned();
        self.router.config.translate_tool(&mut name, &mut Value::Null);
        // Only its input tells what an MCP server's tool does, so any other tool is ruled out first.
        if Tool::named(&name).is_none() && !name.starts_with("mcp__") {
            return None;
        }
        let input = match call.input {
            Value::String(json) => serde_json::from_str(json).ok()?,
            input => input.clone(),
        };
        let output = match Tool::of(&name, &input)? {
            Tool::Spawn => return None,
            // An edit with no result may have been made, but a check with none has not passed.
            Tool::Edit => call.result.map(|result| result.output()).unwrap_or_default(),
            Tool::Shell | Tool::PowerShell | Tool::Monitor => call.result?.output(),
        };
        let failed = call.result.is_some_and(|result| result.failed);
        Some(ToolUse { tool: call.name.to_owned(), input, output, failed, id: None, cwd: self.request.cwd.clone() })
    }
}

/// The blocks that a person wrote, or else the host's. A summary has no end mark, so it would hide what follows it.
fn prompt_text(blocks: &[&str]) -> String {
    if let [only] = blocks {
        return (*only).to_owned();
    }
    let own: Vec<_> = blocks.iter().copied().filter(|block| !Reading::plain(block).is_injected()).collect();
    if own.is_empty() { blocks.join("\n") } else { own.join("\n") }
}
