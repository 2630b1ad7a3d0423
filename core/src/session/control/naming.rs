//! Calls another vendor's model by its id, where a message would name only its rung.

use super::Control;
use crate::base::catalogue::is_claude;
use crate::base::{Reason, Rung};
use crate::session::event::Action;

impl Control<'_> {
    pub(crate) fn name_models(&self, reasons: &mut [Reason], actions: &mut [Action]) {
        if reasons.is_empty() || self.config.catalogue.has_only_claude() {
            return;
        }
        for reason in reasons {
            reason.text = self.with_ids(&reason.text).into();
        }
        for action in actions {
            if let Action::Notify { message } = action {
                *message = self.with_ids(message);
            }
        }
    }

    fn with_ids(&self, text: &str) -> String {
        let pieces = text.split_inclusive([' ', ',', ';']).flat_map(|piece| {
            let (word, end) = piece.split_at(piece.trim_end_matches([' ', ',', ';', ':']).len());
            let rung = Rung::ALL.iter().find(|rung| rung.as_str() == word);
            let id = rung.and_then(|&rung| self.serving(rung)).map(|known| known.id);
            [id.filter(|id| !is_claude(id)).unwrap_or(word), end]
        });
        pieces.collect()
    }
}
