//! From answers to what a hook prints.

use memchr::memmem;
use serde_json::{Map, Value, json};

use super::{Feature, Hook};
use crate::base::{Error, Reason, Risk};
use crate::config::Config;
use crate::config::guard::Ruling;
use crate::hosts::wire::Answer;
use crate::router::{Decision, Observation, SpawnDecision};
use crate::session::State;
use crate::session::event::Action;

#[derive(Default)]
struct Output {
    for_user: Vec<String>,
    for_model: Vec<String>,
    block: Option<String>,
    specific: Map<String, Value>,
}

impl Output {
    fn rule(&mut self, ruling: Ruling, why: &str) {
        self.specific.insert("permissionDecision".to_owned(), ruling.as_str().into());
        self.specific.insert("permissionDecisionReason".to_owned(), format!("Tierwise: {why}").into());
    }

    fn follow(&mut self, observation: &Observation, is_saved: bool) {
        // Only the saved state counts send-backs. Without it the next stop would get the same one, and so on without end.
        if !is_saved && observation.actions.iter().any(|action| matches!(action, Action::SendBack { .. })) {
            return;
        }
        for action in &observation.actions {
            match action {
                Action::SendBack { message } => self.block = Some(message.clone()),
                Action::Notify { message } => self.for_user.push(message.clone()),
                _ => {}
            }
        }
    }

    fn finish(mut self, event: &str) -> Value {
        let mut output = json!({});
        if !self.for_model.is_empty() {
            self.specific.insert("additionalContext".to_owned(), self.for_model.join("\n").into());
        }
        if !self.specific.is_empty() {
            self.specific.insert("hookEventName".to_owned(), event.into());
            output["hookSpecificOutput"] = self.specific.into();
        }
        if !self.for_user.is_empty() {
            output["systemMessage"] = format!("Tierwise: {}", self.for_user.join("; ")).into();
        }
        if let Some(reason) = self.block {
            output["decision"] = "block".into();
            output["reason"] = reason.into();
        }
        output
    }
}

impl Hook {
    /// The JSON to print: `{}` when there is nothing to say. `before` is the state that the first request got.
    pub fn output(
        &self,
        config: &Config,
        before: &State,
        answers: &[Answer],
        is_saved: bool,
        warnings: &[String],
    ) -> Value {
        let mut output = Output { for_user: warnings.to_vec(), ..Output::default() };
        for answer in answers {
            match answer {
                Answer::Route(decision) => self.advise(config, before, decision, &mut output),
                Answer::Guard(guard) if guard.verdict != Ruling::Pass => {
                    output.rule(guard.verdict, &prose(&guard.reasons));
                    output.for_user.extend(guard.notice.clone());
                }
                Answer::Spawn(spawn) if spawn.denied => output.rule(Ruling::Deny, &prose(&spawn.reasons)),
                Answer::Spawn(spawn) => {
                    output
                        .specific
                        .extend(self.routed_input(config, spawn).map(|new| ("updatedInput".to_owned(), new)));
                }
                Answer::Observe(observation) if self.runs(Feature::Gate) => output.follow(observation, is_saved),
                _ => {}
            }
        }
        output.finish(&self.payload.hook_event_name)
    }

    fn advise(&self, config: &Config, before: &State, decision: &Decision, output: &mut Output) {
        output.for_model.extend(decision.directive.clone().filter(|_| self.runs(Feature::Delegation)));
        let (State(before), State(after)) = (before, &decision.state);
        let is_silent = !decision.mode.intervenes() || after.control(config).is_on_unknown_model();
        let advises = self.runs(Feature::Advice) && !is_silent && !decision.unchanged;
        if !advises {
            return;
        }
        let Some(model) = decision.recommended.model else { return };
        let effort = decision.recommended.effort.map(|effort| format!(" at {effort} effort")).unwrap_or_default();
        let why = decision.main_reason().map(|reason| &*reason.text).unwrap_or_default();

        if decision.risk > Risk::None && !decision.kind.is_talk() {
            output.for_model.push(format!(
                "Tierwise: this task has {} risk, which calls for {model}{effort}. Check your work before any step \
                 that cannot be undone.",
                decision.risk
            ));
        }
        let is_news = before.turn.as_ref().is_none_or(|turn| turn.route.model != Some(model));
        if is_news && after.next_model(config) != Some(model) {
            output.for_user.push(format!("{model}{effort} would suit this prompt ({why})"));
        }
    }

    /// The host replaces the whole input, and takes only an alias for the model.
    fn routed_input(&self, config: &Config, spawn: &SpawnDecision) -> Option<Value> {
        let (model, mut input) = (spawn.model?, self.payload.tool_input.as_object()?.clone());
        input.remove("model");
        // An agent's file may name an exact id, which an alias would replace.
        if !spawn.pinned || spawn.model_id.as_deref() == Some(config.catalogue.id(model)) {
            input.insert("model".to_owned(), model.as_str().into());
        }
        input.extend(spawn.effort.map(|effort| ("effort".to_owned(), effort.as_str().into())));
        Some(input.into())
    }
}

fn prose(reasons: &[Reason]) -> String {
    reasons.iter().map(Reason::to_string).collect::<Vec<_>>().join("; ")
}

/// What a hook prints when it could not do its work. Routing fails open, and guards fail closed.
pub fn failure(payload: &[u8], features: &[Feature], error: &Error) -> Value {
    let mut output = Output::default();
    if features.contains(&Feature::Guard) && stated_event(payload).is_none_or(|event| event == b"PreToolUse") {
        let why = format!("the guard failed ({error})");
        output.rule(Ruling::Deny, &format!("{why}, so the call did not run"));
        output.for_user.push(format!("{why}. To turn it off, take `guard` out of the hook's features"));
    } else {
        output.for_user.push(error.to_string());
    }
    output.finish("PreToolUse")
}

/// The event's name in a payload that may be cut short or otherwise unreadable.
fn stated_event(payload: &[u8]) -> Option<&[u8]> {
    let key = b"\"hook_event_name\"";
    let mut pieces = payload[memmem::find(payload, key)? + key.len()..].splitn(3, |&byte| byte == b'"');
    let (colon, name, _closed) = (pieces.next()?, pieces.next()?, pieces.next()?);
    (colon.trim_ascii() == b":" && !name.is_empty()).then_some(name)
}
