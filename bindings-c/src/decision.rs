//! The answer of a route or of a session's call, for callers that have no JSON parser.

use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::OnceLock;

use tierwise::guard::Ruling;
use tierwise::internal::{Answer, encode};
use tierwise::{Action, Decision, Effort, Reason, Risk, Rung, Tier};

use crate::boundary::{c_string, free};

/// A model, weakest first.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub enum tierwise_model {
    /// Leave the host's choice.
    TIERWISE_MODEL_UNCHANGED = 0,
    TIERWISE_MODEL_HAIKU = 1,
    TIERWISE_MODEL_SONNET = 2,
    TIERWISE_MODEL_OPUS = 3,
    TIERWISE_MODEL_FABLE = 4,
}

/// An effort, lowest first.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub enum tierwise_effort {
    /// Leave the host's choice.
    TIERWISE_EFFORT_UNCHANGED = 0,
    TIERWISE_EFFORT_LOW = 1,
    TIERWISE_EFFORT_MEDIUM = 2,
    TIERWISE_EFFORT_HIGH = 3,
    TIERWISE_EFFORT_XHIGH = 4,
    TIERWISE_EFFORT_MAX = 5,
}

/// The size of the work, smallest first.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub enum tierwise_tier {
    TIERWISE_TIER_T0 = 0,
    TIERWISE_TIER_T1 = 1,
    TIERWISE_TIER_T2 = 2,
    TIERWISE_TIER_T3 = 3,
    TIERWISE_TIER_T4 = 4,
}

/// The risk of the task, lowest first.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub enum tierwise_risk {
    TIERWISE_RISK_NONE = 0,
    TIERWISE_RISK_ELEVATED = 1,
    TIERWISE_RISK_CRITICAL = 2,
}

/// What to do with a tool call or a spawn, mildest first.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub enum tierwise_ruling {
    /// No objection: the host's permissions decide.
    TIERWISE_RULING_PASS = 0,
    TIERWISE_RULING_ASK = 1,
    TIERWISE_RULING_DENY = 2,
}

/// An agent that the host should start and wait for. It lives as long as its decision, and may gain fields at its end.
#[repr(C)]
#[derive(Debug)]
pub struct tierwise_assignment {
    /// Its name, such as `tierwise:reviewer`. Give that to the guard with each of its calls.
    pub agent: *const c_char,
    /// Its model.
    pub model_id: *const c_char,
    /// Its effort.
    pub effort: tierwise_effort,
    /// Its brief.
    pub prompt: *const c_char,
}

/// Where a prompt, a subagent or the session's next request goes, and why. It is immutable. A getter answers with zero
/// or NULL if it is given NULL, or if the call has no such field.
#[derive(Debug)]
pub struct tierwise_decision {
    answer: Answer,
    // C strings are made when they are first asked for.
    texts: OnceLock<Texts>,
    state: OnceLock<Option<CString>>,
    json: OnceLock<CString>,
}

#[derive(Debug)]
struct Texts {
    model_id: Option<CString>,
    rule: Option<CString>,
    prompt: Option<CString>,
    directive: Option<CString>,
    send_back: Option<CString>,
    notices: Vec<CString>,
    reasons: Vec<CString>,
    /// With the strings that it points into.
    assignment: Option<(tierwise_assignment, Vec<CString>)>,
}

/// The fields that the answers of a session's calls share.
#[derive(Default)]
struct Shared<'a> {
    model: Option<Rung>,
    model_id: Option<&'a str>,
    effort: Option<Effort>,
    actions: &'a [Action],
    reasons: &'a [Reason],
}

impl tierwise_decision {
    pub(crate) const fn new(answer: Answer) -> Self {
        Self { answer, texts: OnceLock::new(), state: OnceLock::new(), json: OnceLock::new() }
    }

    const fn route(&self) -> Option<&Decision> {
        if let Answer::Route(decision) = &self.answer { Some(decision) } else { None }
    }

    fn shared(&self) -> Shared<'_> {
        let (model, model_id, effort, actions, reasons) = match &self.answer {
            Answer::Route(it) => (it.model, &it.model_id, it.effort, &*it.actions, &it.reasons),
            Answer::Observe(it) => (it.model, &it.model_id, it.effort, &*it.actions, &it.reasons),
            Answer::Guard(it) => (it.model, &it.model_id, None, &[][..], &it.reasons),
            Answer::Spawn(it) => (it.model, &it.model_id, it.effort, &[][..], &it.reasons),
            _ => return Shared::default(),
        };
        Shared { model, model_id: model_id.as_deref(), effort, actions, reasons }
    }

    fn texts(&self) -> &Texts {
        self.texts.get_or_init(|| {
            let Shared { model_id, actions, reasons, .. } = self.shared();
            let mut texts = Texts {
                model_id: model_id.map(c_string),
                rule: self.route().map(|decision| c_string(&*decision.rule)),
                prompt: self.route().and_then(|decision| decision.prompt.as_ref()).map(c_string),
                directive: self.route().and_then(|decision| decision.directive.as_ref()).map(c_string),
                send_back: None,
                notices: Vec::new(),
                reasons: reasons.iter().map(|reason| c_string(reason.to_string())).collect(),
                assignment: None,
            };
            if let Answer::Guard(guard) = &self.answer {
                texts.notices.extend(guard.notice.as_ref().map(c_string));
            }
            for action in actions {
                match action {
                    Action::SendBack { message, .. } => texts.send_back = Some(c_string(message)),
                    Action::Notify { message, .. } => texts.notices.push(c_string(message)),
                    Action::Spawn(asked) => {
                        let strings = Vec::from([&asked.agent, &asked.model_id, &asked.prompt].map(c_string));
                        let [agent, model_id, prompt] = [0, 1, 2].map(|index| strings[index].as_ptr());
                        let effort = effort_of(asked.effort);
                        texts.assignment = Some((tierwise_assignment { agent, model_id, effort, prompt }, strings));
                    }
                    _ => {}
                }
            }
            texts
        })
    }
}

const fn effort_of(effort: Option<Effort>) -> tierwise_effort {
    match effort {
        Some(Effort::Low) => tierwise_effort::TIERWISE_EFFORT_LOW,
        Some(Effort::Medium) => tierwise_effort::TIERWISE_EFFORT_MEDIUM,
        Some(Effort::High) => tierwise_effort::TIERWISE_EFFORT_HIGH,
        Some(Effort::Xhigh) => tierwise_effort::TIERWISE_EFFORT_XHIGH,
        Some(Effort::Max) => tierwise_effort::TIERWISE_EFFORT_MAX,
        _ => tierwise_effort::TIERWISE_EFFORT_UNCHANGED,
    }
}

unsafe fn field<T>(handle: *const tierwise_decision, get: impl FnOnce(&Decision) -> Option<T>) -> Option<T> {
    get(unsafe { handle.as_ref() }?.route()?)
}

unsafe fn lend(
    handle: *const tierwise_decision,
    get: impl FnOnce(&tierwise_decision) -> Option<&CStr>,
) -> *const c_char {
    unsafe { handle.as_ref() }.and_then(get).map_or(ptr::null(), CStr::as_ptr)
}

/// The model to use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_model(decision: *const tierwise_decision) -> tierwise_model {
    match unsafe { decision.as_ref() }.and_then(|it| it.shared().model) {
        None => tierwise_model::TIERWISE_MODEL_UNCHANGED,
        Some(Rung::Haiku) => tierwise_model::TIERWISE_MODEL_HAIKU,
        Some(Rung::Sonnet) => tierwise_model::TIERWISE_MODEL_SONNET,
        Some(Rung::Opus) => tierwise_model::TIERWISE_MODEL_OPUS,
        Some(Rung::Fable) => tierwise_model::TIERWISE_MODEL_FABLE,
    }
}

/// That model's id, or NULL to leave the host's choice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_model_id(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| it.texts().model_id.as_deref()) }
}

/// The effort to use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_effort(decision: *const tierwise_decision) -> tierwise_effort {
    effort_of(unsafe { decision.as_ref() }.and_then(|it| it.shared().effort))
}

/// The size of the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_tier(decision: *const tierwise_decision) -> tierwise_tier {
    match unsafe { field(decision, |decision| Some(decision.tier)) } {
        None | Some(Tier::T0) => tierwise_tier::TIERWISE_TIER_T0,
        Some(Tier::T1) => tierwise_tier::TIERWISE_TIER_T1,
        Some(Tier::T2) => tierwise_tier::TIERWISE_TIER_T2,
        Some(Tier::T3) => tierwise_tier::TIERWISE_TIER_T3,
        Some(Tier::T4) => tierwise_tier::TIERWISE_TIER_T4,
    }
}

/// The risk of the task that the prompt belongs to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_risk(decision: *const tierwise_decision) -> tierwise_risk {
    match unsafe { field(decision, |decision| Some(decision.risk)) } {
        None | Some(Risk::None) => tierwise_risk::TIERWISE_RISK_NONE,
        Some(Risk::Elevated) => tierwise_risk::TIERWISE_RISK_ELEVATED,
        Some(Risk::Critical) => tierwise_risk::TIERWISE_RISK_CRITICAL,
    }
}

/// Whether the work should go to a subagent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_delegate(decision: *const tierwise_decision) -> bool {
    unsafe { field(decision, |decision| Some(decision.delegation.delegate)) }.unwrap_or(false)
}

/// Whether the running model stays because a switch would waste the cache.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_held(decision: *const tierwise_decision) -> bool {
    unsafe { field(decision, |decision| Some(decision.held)) }.unwrap_or(false)
}

/// The ruling on a tool call or a spawn. Guards fail closed, so given NULL this denies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_ruling(decision: *const tierwise_decision) -> tierwise_ruling {
    let ruling = match unsafe { decision.as_ref() }.map(|it| &it.answer) {
        Some(Answer::Guard(guard)) => guard.verdict,
        Some(Answer::Spawn(spawn)) if spawn.denied => Ruling::Deny,
        Some(_) => Ruling::Pass,
        None => Ruling::Deny,
    };
    match ruling {
        Ruling::Pass => tierwise_ruling::TIERWISE_RULING_PASS,
        Ruling::Ask => tierwise_ruling::TIERWISE_RULING_ASK,
        Ruling::Deny => tierwise_ruling::TIERWISE_RULING_DENY,
    }
}

/// The id of the rule that did most to settle the route, such as `floor.critical`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_rule(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| it.texts().rule.as_deref()) }
}

/// The prompt without its `am:` commands, or NULL if it had none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_prompt(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| it.texts().prompt.as_deref()) }
}

/// A note for the model to read beside the prompt, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_directive(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| it.texts().directive.as_deref()) }
}

/// After a stop: a message to send the model back with, or NULL if the turn may end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_send_back(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| it.texts().send_back.as_deref()) }
}

/// After a stop: an agent to start before the turn may end, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_assignment(
    decision: *const tierwise_decision,
) -> *const tierwise_assignment {
    let held = unsafe { decision.as_ref() }.and_then(|it| it.texts().assignment.as_ref());
    held.map_or(ptr::null(), |(assignment, _)| assignment)
}

/// Something to tell the user. NULL past the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_notice(decision: *const tierwise_decision, index: usize) -> *const c_char {
    unsafe { lend(decision, |it| Some(it.texts().notices.get(index)?)) }
}

/// A reason as prose that is safe to print, in the order of the stages. NULL past the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_reason(decision: *const tierwise_decision, index: usize) -> *const c_char {
    unsafe { lend(decision, |it| Some(it.texts().reasons.get(index)?)) }
}

/// The state for the session's next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_state(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| it.state.get_or_init(|| Some(c_string(it.answer.state()?.to_string()))).as_deref()) }
}

/// The whole decision, as `tierwise_router_call` would give it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_json(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| Some(it.json.get_or_init(|| c_string(encode(&Ok(&it.answer)))))) }
}

/// Frees a decision, and with it every string that its getters gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_free(decision: *mut tierwise_decision) {
    unsafe { free(decision) }
}
