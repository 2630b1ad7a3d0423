//! Which model really serves each rung in this session, and the id to ask for it by.

use std::borrow::Cow;

use super::Control;
use crate::base::Rung;
use crate::base::catalogue::{self, Known, is_cloud_id};
use crate::config::Config;

const LARGE_WINDOW_MARK: &str = "[1m]";
const LARGE_WINDOW: u64 = 1_000_000;

impl<'a> Control<'a> {
    /// The id to send for a rung: the user's own, untouched, else one that the lists of models allow.
    pub(crate) fn model_id(&self, rung: Rung) -> &'a str {
        self.exact_id(rung).unwrap_or(self.config.catalogue.id(rung))
    }

    /// The id for a rung on which the host's own alias will not do.
    pub(crate) fn exact_id(&self, rung: Rung) -> Option<&'a str> {
        self.users_id(rung).or_else(|| self.approved_id(rung))
    }

    pub(crate) fn serving(&self, rung: Rung) -> Option<Known<'a>> {
        match self.exact_id(rung) {
            Some(id) => self.config.catalogue.find(id),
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
            && self.model_lists().is_empty()
    }

    /// The rungs that the host's list and its advisor leave, weakest first.
    pub(crate) fn allowed_rungs(&self) -> Vec<Rung> {
        let catalogue = &self.config.catalogue;
        let advisor = self.host.setup.advisor.as_deref().and_then(|name| catalogue.rung_of(name));
        // The host itself leaves out an advisor that is weaker than the session's model.
        let limit = advisor.filter(|&advisor| Some(advisor) >= self.own_rung());
        let lists = self.model_lists();
        let is_allowed = |&rung: &Rung| {
            limit.is_none_or(|limit| rung <= limit)
                && (lists.is_empty() || catalogue.newest_allowed(rung, &lists).is_some())
        };
        Rung::ALL.iter().copied().filter(is_allowed).collect()
    }

    /// Whether a change of effort would lose whatever this model has cached.
    pub(crate) fn effort_change_loses_cache(&self, known: Known<'_>) -> bool {
        self.host.setup.effort_loses_cache
            || self.choices.selected_model().is_some_and(is_cloud_id)
            || !known.model.effort_keeps_cache
    }

    fn users_id(&self, rung: Rung) -> Option<&'a str> {
        let catalogue = &self.config.catalogue;
        let is_on_rung = |name: &&str| !catalogue.is_alias(name) && catalogue.rung_of(name) == Some(rung);
        let pinned = self.choices.pinned_models().into_iter().flatten().find(is_on_rung);
        let is_wanted = |known: Known<'_>| {
            self.is_allowed(rung, known) && (known.id == catalogue.id(rung) || !self.is_rebound(rung))
        };
        let own = self.choices.unpinned_model().filter(is_on_rung);
        pinned.or(own.filter(|name| catalogue.find(name).is_some_and(is_wanted)))
    }

    /// Whether the user's configuration binds the rung to another model than the built-in one.
    fn is_rebound(&self, rung: Rung) -> bool {
        self.config.catalogue.id(rung) != catalogue::built_in_id(rung)
    }

    /// Where the model behind the alias is not allowed, the newest that is, spelt as the host's list spells it.
    fn approved_id(&self, rung: Rung) -> Option<&'a str> {
        if self.model_lists().is_empty() || self.behind_alias(rung).is_some_and(|known| self.is_allowed(rung, known)) {
            return None;
        }
        let catalogue = &self.config.catalogue;
        let id = catalogue.newest_allowed(rung, &self.model_lists())?.id;
        let mut names = self.host.available.iter().flatten().map(String::as_str);
        let is_spelling = |name: &&str| !catalogue.is_alias(name) && catalogue.find(name).is_some_and(|it| it.id == id);
        Some(names.find(is_spelling).unwrap_or(id))
    }

    fn behind_alias(&self, rung: Rung) -> Option<Known<'a>> {
        let host = self.host;
        let told = host.setup.alias(rung).filter(|_| !self.is_rebound(rung));
        let names = [told, host.answered.get(&rung).map(String::as_str)];
        let catalogue = &self.config.catalogue;
        names.into_iter().flatten().find_map(|name| catalogue.find(name)).or_else(|| catalogue.bound_to(rung))
    }

    fn is_allowed(&self, rung: Rung, known: Known<'_>) -> bool {
        self.model_lists().iter().all(|list| self.config.catalogue.allows(list, rung, known.id))
    }

    fn model_lists(&self) -> Vec<&[String]> {
        [&self.config.available, &self.host.available].into_iter().flatten().map(Vec::as_slice).collect()
    }
}
