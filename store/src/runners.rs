//! Gives a [`RouterSession`] the clock and, if it has an id, the disk.

use std::borrow::Borrow;
use std::fmt::Debug;

use tierwise::internal::{Answer, Runner};
use tierwise::wire::Request;
use tierwise::{Router, RouterSession, State};

use crate::{Project, SessionMemory, StoredSession, clock, hook};

impl Project {
    /// Starts a session that has the system's clock.
    ///
    /// With an id it is stored, learns and logs, and shares its state with the [`hook`](crate::hook()) calls that have
    /// this `session_id`. Without one it lives in memory.
    pub fn session(&self, id: Option<&str>) -> RouterSession<'_> {
        match id {
            Some(id) => RouterSession::new(OnDisk::new(self, id)),
            None => RouterSession::new(InMemory(self.router_with_agents())),
        }
    }
}

#[derive(Debug)]
pub(crate) struct InMemory<R>(pub R);

impl<R: Borrow<Router> + Debug + Send + Sync> Runner for InMemory<R> {
    fn run(&mut self, mut request: Request, state: &State, _: &mut Vec<String>) -> Answer {
        clock::stamp(&mut request, clock::now);
        self.0.borrow().call(request.with_state(state.clone()))
    }
}

#[derive(Debug)]
pub(crate) struct OnDisk<P> {
    project: P,
    id: String,
    memory: SessionMemory,
}

impl<P> OnDisk<P> {
    pub(crate) fn new(project: P, id: &str) -> Self {
        Self { project, id: hook::stored_id(id), memory: SessionMemory::default() }
    }
}

impl<P: Borrow<Project> + Debug + Send + Sync> Runner for OnDisk<P> {
    fn run(&mut self, request: Request, _: &State, warnings: &mut Vec<String>) -> Answer {
        let mut outcome = StoredSession::new(self.project.borrow(), &self.id).run(&mut self.memory, vec![request]);
        warnings.append(&mut outcome.warnings);
        outcome.answers.swap_remove(0)
    }
}
