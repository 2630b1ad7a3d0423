//! What the host says of the files that a ruling turns on.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// The host is asked about no more paths than this for one call.
const MAX_QUESTIONS: usize = 32;

word_enum! {
    /// What the host finds at a path.
    #[non_exhaustive]
    pub enum FileState {
        /// Nothing.
        Absent = "absent",
        /// A file that is just as the last commit has it.
        Committed = "committed",
        /// Any other file, or a folder.
        Present = "present",
    }
}

/// The host's answers, and the questions that are still open.
pub(crate) struct Disk<'a> {
    answers: &'a BTreeMap<String, FileState>,
    questions: RefCell<BTreeSet<String>>,
}

impl<'a> Disk<'a> {
    pub(crate) const fn new(answers: &'a BTreeMap<String, FileState>) -> Self {
        Self { answers, questions: RefCell::new(BTreeSet::new()) }
    }

    /// A pattern, or a path in a variable, cannot be looked at.
    pub(super) fn look_at(&self, path: &str) -> Option<FileState> {
        if path.contains(['$', '*', '?', '[', '{']) {
            return None;
        }
        let answer = self.answers.get(path).copied();
        let mut questions = self.questions.borrow_mut();
        if answer.is_none() && questions.len() < MAX_QUESTIONS {
            questions.insert(path.to_owned());
        }
        answer
    }

    pub(crate) fn into_questions(self) -> Vec<String> {
        self.questions.into_inner().into_iter().collect()
    }
}
