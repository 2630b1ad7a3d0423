//! Takes what was said out of a task before it is stored, and finds it again in the host's own conversation.

use super::Task;
use super::brief::Brief;
use super::patch::Patch;
use super::workflow::Workflow;
use crate::base::Salt;
use crate::base::salt::is_hash;
use crate::pipeline::assess::{Rules, gist};
use crate::pipeline::read::Reading;

impl Task {
    pub(in crate::session) fn forget_text(&mut self, rules: &Rules, salt: Salt) {
        self.brief.forget_text(salt);
        self.work.forget_text();
        self.patch = Patch::default();
        if let Some(workflow) = &mut self.workflow {
            workflow.forget_text(salt);
        }
        for words in self.floor.words.iter_mut().filter(|words| !self.floor.files.contains(words)) {
            *words = gist(rules, words);
        }
    }

    /// Puts a prompt's text back wherever its hash stands.
    pub(in crate::session) fn recall(&mut self, reading: &Reading<'_>, last_reply: &str, salt: Salt) {
        let goal = self.workflow.as_mut().map(|workflow| &mut workflow.goal);
        let mut hashes: Vec<_> = self.brief.prompts_mut().chain(goal).filter(|kept| is_hash(kept)).collect();
        if hashes.is_empty() {
            return;
        }
        for text in Brief::possible_texts(reading, last_reply).into_iter().chain([Workflow::new(reading).goal]) {
            let hash = salt.hash(&text);
            hashes.iter_mut().filter(|kept| ***kept == hash).for_each(|kept| kept.clone_from(&text));
        }
    }
}
