//! The C interface writes exactly one of its outputs, agrees with the Rust one, and frees all that it hands out.

use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};

use tierwise_c_abi::decision::{tierwise_decision_free, tierwise_decision_state};
use tierwise_c_abi::{
    tierwise_router_call, tierwise_router_free, tierwise_router_new, tierwise_router_route, tierwise_string_free,
};

use crate::invariants::{ROUTER, check_answer};

/// Copies a string that the library handed out, and frees it.
unsafe fn take(string: *mut c_char) -> Option<String> {
    let text = (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_str().unwrap().to_owned());
    unsafe { tierwise_string_free(string) };
    text
}

pub fn check(bytes: &[u8]) {
    let Ok(text) = CString::new(bytes) else { return };
    unsafe {
        let (mut router, mut message) = (null_mut(), null_mut());
        let status = tierwise_router_new(text.as_ptr(), &raw mut router, &raw mut message) as i32;
        assert!((status == 0) != router.is_null() && (status == 0) == take(message).is_none());
        tierwise_router_free(router);
        assert_eq!(tierwise_router_new(null(), &raw mut router, null_mut()) as i32, 0);

        let (mut answer, mut message) = (null_mut(), null_mut());
        tierwise_router_call(router, text.as_ptr(), &raw mut answer, &raw mut message);
        let expected = ROUTER.call_json(bytes);
        match check_answer(&expected)["error"]["message"].as_str() {
            Some(error) => assert_eq!((take(answer), take(message).as_deref()), (None, Some(error))),
            None => assert_eq!((take(answer), take(message)), (Some(expected), None)),
        }

        let (mut first, mut second) = (null_mut(), null_mut());
        assert_eq!(tierwise_router_route(router, text.as_ptr(), null(), &raw mut first, null_mut()) as i32, 0);
        let state = tierwise_decision_state(first);
        assert_eq!(tierwise_router_route(router, text.as_ptr(), state, &raw mut second, null_mut()) as i32, 0);
        tierwise_decision_free(first);
        tierwise_decision_free(second);
        tierwise_router_free(router);
    }
}
