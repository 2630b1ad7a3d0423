//! Which models and efforts the host will send, and the service will take.

use super::Control;
use crate::base::catalogue::{AutoMode, Known, is_claude};
use crate::base::{Effort, Reason, Rule, Rung};
use crate::session::turn::Turn;

impl<'a> Control<'a> {
    /// The rungs that have a model that may run, weakest first.
    pub(crate) fn allowed_rungs(&self) -> Vec<Rung> {
        self.allowed_among(Rung::ALL)
    }

    pub(super) fn allowed_among(&self, rungs: &[Rung]) -> Vec<Rung> {
        let is_allowed = |&rung: &Rung| self.serving(rung).is_some_and(|known| self.is_admitted(known));
        if self.admits_all() { rungs.to_vec() } else { rungs.iter().copied().filter(is_allowed).collect() }
    }

    /// The weakest model that the host may call outside the conversation, where no advisor and no auto mode go along.
    pub(crate) fn weakest_callable(&self) -> Option<Known<'a>> {
        let is_open =
            |&rung: &Rung| self.config.capped(rung) == rung && !self.host.rests.is_resting(&rung, self.host.clock);
        Rung::ALL
            .iter()
            .copied()
            .filter(is_open)
            .filter_map(|rung| self.serving(rung))
            .find(|&known| self.is_listed(known))
    }

    /// Whether nothing rules any model out.
    pub(super) fn admits_all(&self) -> bool {
        let (host, setup) = (self.host, &self.host.setup);
        self.config.available.is_none()
            && host.available.is_none()
            && host.rejected.is_empty()
            && setup.denied.is_empty()
            && setup.advisor.is_none()
            && !setup.auto_mode
            && setup.features.is_empty()
            && setup.max_tokens.is_none()
    }

    pub(crate) fn is_admitted(&self, known: Known<'_>) -> bool {
        self.is_listed(known)
            && !self.host.rejected.is_resting(known.id, self.host.clock)
            && self.services_objection(known).is_none()
    }

    /// Whether the user's and the host's lists of models leave this one.
    pub(super) fn is_listed(&self, known: Known<'_>) -> bool {
        let (catalogue, setup) = (&self.config.catalogue, &self.host.setup);
        self.config.available.as_ref().is_none_or(|list| catalogue.allows(list, false, known))
            && self.host.available.as_ref().is_none_or(|list| catalogue.allows(list, setup.exact_versions, known))
            && !catalogue.denies(&setup.denied, known)
    }

    /// Why the service would refuse the conversation on this rung, if it would.
    pub(crate) fn objection_to(&self, rung: Rung) -> Option<Reason> {
        if self.admits_all() {
            return None;
        }
        let known = self.serving(rung)?;
        let objection = self.services_objection(known).or_else(|| self.is_shunned(known).then_some("is not available"));
        let text = format!("{} {}, so the session's own model runs", known.id, objection?);
        Some(Reason::new(Rule::AuthorityRefused, text))
    }

    /// Not even a pin reaches Claude where a list of available models has only other vendors'.
    fn is_shunned(&self, known: Known<'_>) -> bool {
        let is_another_vendors = |name: &String| self.find(name).is_some_and(|it| !is_claude(it.id));
        let mut lists = self.config.available.iter().chain(&self.host.available);
        is_claude(known.id) && lists.any(|list| !list.is_empty() && list.iter().all(is_another_vendors))
    }

    /// Why a model would answer the host's requests with an error, if it would.
    fn refusal(&self, known: Known<'_>) -> Option<&'static str> {
        let setup = &self.host.setup;
        let feature = setup.features.iter().find(|feature| known.model.refuses.contains(feature));
        let is_too_long = known.model.max_output.is_some_and(|most| setup.max_tokens > Some(most));
        feature.map(|feature| feature.in_words()).or(is_too_long.then_some("takes a smaller `max_tokens`"))
    }

    /// Names each rung's model that the requests rule out.
    pub(crate) fn refusals(&self) -> impl Iterator<Item = Reason> {
        let rungs = if self.admits_all() { &[][..] } else { &Rung::ROUTED };
        let models = rungs.iter().filter_map(|&rung| self.serving(rung)).filter(|&known| self.is_listed(known));
        models.filter_map(|known| {
            Some(Reason::new(Rule::OptimizeRefused, format!("{} {}", known.id, self.refusal(known)?)))
        })
    }

    /// The host fits its requests to the session's own model, and sends the same to a routed one.
    fn services_objection(&self, known: Known<'_>) -> Option<&'static str> {
        let setup = &self.host.setup;
        let lacks_auto_mode = known.model.auto_mode.is_some_and(|mode| mode == AutoMode::Never || setup.cloud);
        let outranks = |limit| known.model.advisor_rank.is_none_or(|rank| rank > limit);
        let objection = if setup.auto_mode && lacks_auto_mode {
            "has no auto mode"
        } else if self.highest_advised_rank().is_some_and(outranks) {
            "does not take your advisor"
        } else {
            return self.refusal(known);
        };
        self.own_model().is_none_or(|own| own.id != known.id).then_some(objection)
    }

    pub(super) fn advisor(&self) -> Option<Known<'_>> {
        self.find(self.host.setup.advisor.as_deref()?)
    }

    /// Absent if no advisor goes along. The host leaves out one that the session's own model does not take.
    fn highest_advised_rank(&self) -> Option<u8> {
        let advisor = self.advisor()?;
        let rank = advisor.model.advisor_rank?;
        let Some(own) = self.own_model() else { return Some(rank) };
        let own_rank = own.model.advisor_rank?;
        // Within a family the ranks are partly assumed, so the advisor is taken to go along.
        (rank >= own_rank || advisor.rung == own.rung).then_some(rank.max(own_rank))
    }

    /// The effort that a model would have without Tierwise.
    pub(crate) fn own_effort(&self, known: Known<'_>) -> Option<Effort> {
        let chosen = self.choices.session_effort_pin().or(self.host.setup.effort);
        known.model.effort_or_default(chosen).map(|effort| self.effort_sent(Some(known.rung), effort))
    }

    /// The effort that a request of this turn runs at.
    pub(crate) fn effort_in_force(&self, known: Known<'_>, turn: Option<&Turn>) -> Option<Effort> {
        known.model.efforts?;
        self.applied(turn).effort.or_else(|| self.own_effort(known))
    }

    /// The effort that the host sends to a model when it is asked for this one.
    pub(crate) fn effort_sent(&self, model: Option<Rung>, asked: Effort) -> Effort {
        self.effort_limits(model.and_then(|rung| self.serving(rung)))(asked)
    }

    pub(super) fn effort_limits(&self, model: Option<Known<'_>>) -> impl Fn(Effort) -> Effort {
        let setup = &self.host.setup;
        let is_for_model = |name: &str| self.find(name).zip(model).is_some_and(|(it, served)| it.id == served.id);
        let own_limit = setup.max_effort_by_model.iter().find(|(name, _)| is_for_model(name)).map(|(_, &it)| it);
        let (locked, limit) = (setup.locked_effort, own_limit.or(setup.max_effort).unwrap_or(Effort::Max));
        move |asked| {
            let allowed = locked.unwrap_or(asked).min(limit);
            model.map_or(allowed, |known| known.model.nearest_effort(allowed))
        }
    }
}
