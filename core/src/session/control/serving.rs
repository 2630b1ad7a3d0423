//! Which model really serves each rung in this session, and the id to ask for it by.

use super::Control;
use crate::base::Rung;
use crate::base::catalogue::{self, Known, is_cloud_id};
use crate::pipeline::plan::{Seat, room_in};

const LARGE_WINDOW_MARK: &str = "[1m]";
const LARGE_WINDOW: u64 = 1_000_000;

impl<'a> Control<'a> {
    /// Finds a model as this host spells it, which may be by an id that only its setup explains.
    pub(crate) fn find(&self, name: &str) -> Option<Known<'a>> {
        let setup = &self.host.setup;
        let known = self.config.catalogue.find(setup.without_override(name));
        known.or_else(|| self.last_seen_on(setup.rung_of_cloud_id(name)?))
    }

    pub(crate) fn rung_of(&self, name: &str) -> Option<Rung> {
        self.find(name).map(|known| known.rung)
    }

    /// The id to send for a rung: the user's own, untouched, else one that may run.
    pub(crate) fn model_id(&self, rung: Rung) -> &'a str {
        self.exact_id(rung).unwrap_or(self.config.catalogue.id(rung))
    }

    /// The id for a rung on which the host's own alias will not do.
    pub(crate) fn exact_id(&self, rung: Rung) -> Option<&'a str> {
        self.users_id(rung).or_else(|| self.preferred_id(rung)).or_else(|| self.approved_id(rung))
    }

    pub(crate) fn serving(&self, rung: Rung) -> Option<Known<'a>> {
        match self.exact_id(rung) {
            Some(id) => self.find(id),
            None => self.behind_alias(rung),
        }
    }

    /// A model with the window, the efforts and the cache terms that it has in this host.
    pub(crate) fn seat(&self, known: Known<'a>) -> Seat<'a> {
        let mut seat = Seat::new(&self.config.catalogue, known);
        seat.window = self.window(known);
        seat.sent_efforts = seat.sent_efforts.map(self.effort_limits(Some(known)));
        seat.effort_keeps_cache &=
            !self.host.effort_loses_cache() && !self.choices.selected_model().is_some_and(is_cloud_id);
        seat
    }

    fn window(&self, known: Known<'_>) -> u64 {
        let is_enlarged = known.model.window < LARGE_WINDOW && self.model_id(known.rung).ends_with(LARGE_WINDOW_MARK);
        if is_enlarged { LARGE_WINDOW } else { known.model.window }
    }

    /// Whether a request of this size leaves the model on a rung room to reply.
    pub(crate) fn has_room(&self, rung: Rung, tokens: u64) -> bool {
        self.serving(rung).is_some_and(|known| tokens <= room_in(self.window(known)))
    }

    /// The other models that could serve the rung of this one. The user's own id has none.
    pub(super) fn rivals(&self, serving: Known<'a>) -> Vec<Known<'a>> {
        let (catalogue, rung) = (&self.config.catalogue, serving.rung);
        let mut rivals = catalogue.rivals(serving, self.config.available.iter().chain(&self.host.available).flatten());
        if self.host.preferred.contains_key(&rung)
            && let Some(usual) = self.behind_alias(rung).filter(|usual| usual.id != serving.id)
        {
            rivals.retain(|known| known.id != usual.id);
            rivals.insert(0, usual);
        }
        rivals.retain(|&known| self.users_id(rung).is_none() && self.is_admitted(known));
        rivals
    }

    /// The id of the model that a plan has put in the place of the one behind the alias, while it may run.
    fn preferred_id(&self, rung: Rung) -> Option<&'a str> {
        let known = self.config.catalogue.find(self.host.preferred.get(&rung)?)?;
        let is_usual = self.behind_alias(rung).is_some_and(|usual| usual.id == known.id);
        (known.rung == rung && !is_usual && self.is_admitted(known)).then(|| self.as_listed(known.id))
    }

    fn users_id(&self, rung: Rung) -> Option<&'a str> {
        let catalogue = &self.config.catalogue;
        let is_on_rung = |name: &&str| !catalogue.is_alias(name) && self.rung_of(name) == Some(rung);
        let pinned = self.choices.pinned_models().into_iter().flatten().find(is_on_rung);
        let is_wanted =
            |known: Known<'_>| self.is_admitted(known) && (known.id == catalogue.id(rung) || !self.is_rebound(rung));
        let own = self.choices.unpinned_model().filter(is_on_rung);
        pinned.or(own.filter(|name| self.find(name).is_some_and(is_wanted)))
    }

    /// Whether the user's configuration binds the rung to another model than the built-in one.
    fn is_rebound(&self, rung: Rung) -> bool {
        self.config.catalogue.id(rung) != catalogue::built_in_id(rung)
    }

    /// Where the model behind the alias may not run, another version that may.
    fn approved_id(&self, rung: Rung) -> Option<&'a str> {
        if self.admits_all() {
            return None;
        }
        let catalogue = &self.config.catalogue;
        let usual = self.behind_alias(rung).filter(|&known| !self.is_admitted(known))?;
        let mut versions = catalogue.versions_on(rung);
        let id = if self.is_listed(usual) {
            // An alias lags where the provider lacks the later versions, and an older one at other prices is no match.
            let advisor = self.advisor().map(|known| known.id);
            let is_match = |known: &Known<'_>| {
                known.model.prices == usual.model.prices || Some(known.id) == advisor || self.is_named(known.id)
            };
            versions.skip_while(|known| known.id != usual.id).filter(is_match).find(|&it| self.is_admitted(it))?.id
        } else {
            versions.find(|&known| self.is_admitted(known))?.id
        };
        Some(self.as_listed(id))
    }

    /// Whether a list of available models has this very one.
    fn is_named(&self, id: &str) -> bool {
        let names = self.config.available.iter().chain(&self.host.available).flatten();
        names.filter_map(|name| self.config.catalogue.find(name)).any(|known| known.id == id)
    }

    /// An id as the host's list spells it.
    pub(crate) fn as_listed(&self, id: &'a str) -> &'a str {
        let catalogue = &self.config.catalogue;
        let mut names = self.host.available.iter().flatten().map(String::as_str);
        let is_spelling = |name: &&str| !catalogue.is_alias(name) && catalogue.find(name).is_some_and(|it| it.id == id);
        names.find(is_spelling).unwrap_or(id)
    }

    fn behind_alias(&self, rung: Rung) -> Option<Known<'a>> {
        let told = self.host.setup.alias(rung).filter(|_| !self.is_rebound(rung));
        told.and_then(|name| self.find(name)).or_else(|| self.last_seen_on(rung))
    }

    /// The model that has answered on a rung, else the one that is bound to it.
    fn last_seen_on(&self, rung: Rung) -> Option<Known<'a>> {
        let catalogue = &self.config.catalogue;
        self.host.answered.get(&rung).and_then(|id| catalogue.find(id)).or_else(|| catalogue.bound_to(rung))
    }
}
