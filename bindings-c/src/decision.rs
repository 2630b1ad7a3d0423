//! A route's answer, for callers that have no JSON parser.

use std::ffi::{CStr, CString, c_char};
use std::ptr;
use std::sync::OnceLock;

use tierwise::{Decision, Effort, Risk, Rung, Tier, wire};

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

/// Where a prompt goes, and why. It is immutable. Given NULL, its getters answer with zero or NULL.
#[derive(Debug)]
pub struct tierwise_decision {
    decision: Decision,
    // C strings are made when they are first asked for.
    model_id: OnceLock<Option<CString>>,
    reasons: OnceLock<Vec<CString>>,
    state: OnceLock<CString>,
    json: OnceLock<CString>,
}

impl tierwise_decision {
    pub(crate) const fn new(decision: Decision) -> Self {
        Self {
            decision,
            model_id: OnceLock::new(),
            reasons: OnceLock::new(),
            state: OnceLock::new(),
            json: OnceLock::new(),
        }
    }
}

unsafe fn field<T>(handle: *const tierwise_decision, get: impl FnOnce(&Decision) -> Option<T>) -> Option<T> {
    get(&unsafe { handle.as_ref() }?.decision)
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
    match unsafe { field(decision, |decision| decision.model) } {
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
    unsafe { lend(decision, |it| it.model_id.get_or_init(|| it.decision.model_id.as_ref().map(c_string)).as_deref()) }
}

/// The effort to use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_effort(decision: *const tierwise_decision) -> tierwise_effort {
    match unsafe { field(decision, |decision| decision.effort) } {
        Some(Effort::Low) => tierwise_effort::TIERWISE_EFFORT_LOW,
        Some(Effort::Medium) => tierwise_effort::TIERWISE_EFFORT_MEDIUM,
        Some(Effort::High) => tierwise_effort::TIERWISE_EFFORT_HIGH,
        Some(Effort::Xhigh) => tierwise_effort::TIERWISE_EFFORT_XHIGH,
        Some(Effort::Max) => tierwise_effort::TIERWISE_EFFORT_MAX,
        _ => tierwise_effort::TIERWISE_EFFORT_UNCHANGED,
    }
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
    unsafe { decision.as_ref() }.is_some_and(|it| it.decision.delegation.delegate)
}

/// A reason as prose that is safe to print, in the order of the stages. NULL past the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_reason(decision: *const tierwise_decision, index: usize) -> *const c_char {
    let prose = |decision: &Decision| decision.reasons.iter().map(|reason| c_string(reason.to_string())).collect();
    unsafe { lend(decision, |it| Some(it.reasons.get_or_init(|| prose(&it.decision)).get(index)?)) }
}

/// The state for the session's next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_state(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| Some(it.state.get_or_init(|| c_string(it.decision.state.to_string())))) }
}

/// The whole decision, as `tierwise_router_call` would give it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_json(decision: *const tierwise_decision) -> *const c_char {
    unsafe { lend(decision, |it| Some(it.json.get_or_init(|| c_string(wire::encode(&Ok(&it.decision)))))) }
}

/// Frees a decision, and with it every string that its getters gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_decision_free(decision: *mut tierwise_decision) {
    unsafe { free(decision) }
}
