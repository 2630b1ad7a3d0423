//! The time, and the requests that carry it.

use std::time::{SystemTime, UNIX_EPOCH};

use tierwise::wire::{ObserveRequest, Request};
use tierwise::{Event, Timestamp};

/// The time.
pub fn now() -> Timestamp {
    Timestamp(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs()))
}

/// Gives a route, a usage or a failure the time, unless it has one.
pub(crate) fn stamp(request: &mut Request, now: impl FnOnce() -> Timestamp) {
    let time = match request {
        Request::Route(route) => &mut route.now,
        Request::RouteMessages(route) => &mut route.now,
        Request::Observe(ObserveRequest { event: Event::Usage(usage), .. }) => &mut usage.at,
        Request::Observe(ObserveRequest { event: Event::Failed(failure), .. }) => &mut failure.at,
        _ => return,
    };
    time.get_or_insert_with(now);
}
