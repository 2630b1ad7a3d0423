//! What follows from a request that has failed: an older version of its model, another rung, or the user's own model.

use super::event::Failure;
use super::host::is_rejection;
use super::notes::Notes;
use super::parts::Session;
use crate::base::catalogue::Known;
use crate::base::{Reason, Rule};
use crate::config::Config;

impl Session {
    pub(crate) fn record_failure(&mut self, config: &Config, failure: &Failure, notes: &mut Notes) {
        self.host.clock.set(failure.at);
        let Some(failed) = self.failed_model(config, &failure.model) else { return };
        let is_preferred = self.host.preferred.get(&failed.rung).is_some_and(|id| id == failed.id);
        if (is_rejection(failure) || is_preferred) && self.go_back_a_version(config, failed, failure, notes) {
            return;
        }
        // Left to the host, a refusal would change the session's model for good.
        if failure.refused {
            self.choices.unpin_turns_model();
        }
        // A pin is final, even where it fails.
        if self.control(config).pinned().model != Some(failed.rung) {
            let is_news = self.host.rests.start(failed.rung, failure, self.host.clock);
            self.supervisor(config, notes).fall_back(failed.rung, failure, is_news);
        }
    }

    /// An alias fails as whichever model serves its rung.
    fn failed_model<'a>(&self, config: &'a Config, name: &str) -> Option<Known<'a>> {
        let named = self.find_model(config, name)?;
        if config.catalogue.is_alias(name) {
            return self.find_model(config, self.control(config).serving(named.rung)?.id);
        }
        Some(named)
    }

    /// Rests this version alone, if its rung then has one at the same prices, or the one that it displaced. Returns whether one does.
    fn go_back_a_version(&mut self, config: &Config, failed: Known<'_>, failure: &Failure, notes: &mut Notes) -> bool {
        let is_news = self.host.rejected.start(failed.id.to_owned(), failure, self.host.clock);
        let control = self.control(config);
        let has_displaced = self.host.preferred.contains_key(&failed.rung);
        let is_substitute = |&known: &Known<'_>| {
            control.is_admitted(known) && (has_displaced || known.model.prices == failed.model.prices)
        };
        let Some(substitute) = control.serving(failed.rung).filter(is_substitute) else {
            // The whole rung is about to rest, and is to come back with its usual version.
            config.catalogue.versions_on(failed.rung).for_each(|version| self.host.rejected.end(version.id));
            return false;
        };
        let text = format!("{} {}, and {} takes its place for a while", failed.id, failure.describe(), substitute.id);
        notes.substitute_id = Some(control.model_id(failed.rung).to_owned());
        notes.notify_if(is_news, Reason::new(Rule::FallbackRest, text));
        true
    }
}
