//! Which model really serves each rung in this session, and the id to ask for it by.

use std::borrow::Cow;

use super::Control;
use crate::base::Rung;
use crate::base::catalogue::{self, Known, is_cloud_id};
use crate::config::Config;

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
        self.users_id(rung).or_else(|| self.approved_id(rung))
    }

    pub(crate) fn serving(&self, rung: Rung) -> Option<Known<'a>> {
        match self.exact_id(rung) {
            Some(id) => self.find(id),
            None => self.behind_alias(rung),
        }
    }

    /// The configuration with each rung bound to what serves it, so that prices and windows are the true ones.
    pub(crate) fn served_config(&self) -> Cow<'a, Config> {
        let mut config = Cow::Borrowed(self.config);
        if self.names_no_models() {
            return config;
        }
        for &rung in Rung::ALL {
            let Some(known) = self.serving(rung) else { continue };
            if known.id != self.config.catalogue.id(rung) {
                config.to_mut().catalogue.bind(rung, known.id);
            }
            if known.model.window < LARGE_WINDOW
                && self.model_id(rung).ends_with(LARGE_WINDOW_MARK)
                && let Some(model) = config.to_mut().catalogue.models.get_mut(known.id)
            {
                model.window = LARGE_WINDOW;
            }
        }
        config
    }

    /// Whether every rung is simply served by the model that is bound to it, since nothing names another.
    fn names_no_models(&self) -> bool {
        let host = self.host;
        self.choices.selected_model().is_none()
            && self.choices.pinned_models() == [None, None]
            && host.answered.is_empty()
            && Rung::ALL.iter().all(|&rung| host.setup.alias(rung).is_none())
            && self.admits_all()
    }

    /// Whether a change of effort would lose whatever this model has cached.
    pub(crate) fn effort_change_loses_cache(&self, known: Known<'_>) -> bool {
        self.host.setup.effort_loses_cache
            || self.choices.selected_model().is_some_and(is_cloud_id)
            || !known.model.effort_keeps_cache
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

    /// Where the model behind the alias may not run, another version that may, spelt as the host's list spells it.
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
            let is_match = |known: &Known<'_>| known.model.prices == usual.model.prices || Some(known.id) == advisor;
            versions.skip_while(|known| known.id != usual.id).filter(is_match).find(|&it| self.is_admitted(it))?.id
        } else {
            versions.find(|&known| self.is_admitted(known))?.id
        };
        let mut names = self.host.available.iter().flatten().map(String::as_str);
        let is_spelling = |name: &&str| !catalogue.is_alias(name) && catalogue.find(name).is_some_and(|it| it.id == id);
        Some(names.find(is_spelling).unwrap_or(id))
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
