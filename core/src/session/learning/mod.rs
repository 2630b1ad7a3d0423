//! What a project has learned: work that keeps needing a stronger model starts on it. Learning only raises.

mod habit;
mod lesson;
mod subject;

use serde::{Deserialize, Serialize};

pub use self::habit::{Habit, LESSONS_NEEDED};
pub(crate) use self::lesson::telling_words;
pub use self::lesson::{LESSON_DAYS, Lesson};
use crate::base::{Rung, Salt, Timestamp, text};
use crate::pipeline::Verdict;
use crate::pipeline::read::Reading;

/// A project's recent lessons.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "StoredLearned")]
pub struct Learned {
    /// The lessons, oldest first.
    pub lessons: Vec<Lesson>,
    /// What their words are hashed with. The first lesson sets it, unless the owner has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub salt: Option<Salt>,
}

/// A project's recent lessons, as any release has given them.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename = "Learned")]
struct StoredLearned {
    /// The lessons, oldest first.
    lessons: Vec<Lesson>,
    /// What their words are hashed with.
    salt: Option<Salt>,
    /// Format 1 kept the lessons that have a subject apart.
    #[cfg_attr(feature = "schema", schemars(skip))]
    setbacks: Vec<Lesson>,
}

impl From<StoredLearned> for Learned {
    fn from(StoredLearned { mut lessons, salt, setbacks }: StoredLearned) -> Self {
        lessons.extend(setbacks.into_iter().filter(Lesson::has_subject));
        Self { lessons, salt }
    }
}

impl Learned {
    /// Learns from a task, if it has words or files to go by. Returns a notice for each subject that starts to count.
    #[doc(hidden)]
    pub fn record(&mut self, lesson: &Lesson, now: Timestamp) -> Vec<String> {
        let salt = self.hash_words(now);
        let before = self.habits(Some(now));
        self.keep(lesson.has_subject().then(|| lesson.clone()), now);
        let notice = |mut habit: Habit| {
            let model = habit.starts_on?;
            for known in before.iter().filter(|known| known.starts_on >= Some(model)) {
                habit.words.retain(|word| !known.words.contains(word));
                habit.paths.retain(|path| !known.paths.contains(path));
            }
            habit.name_words(&lesson.words, salt);
            let subject = habit.subject()?;
            let Habit { id, failures, .. } = habit;
            Some(format!(
                "work on {subject} has needed {model} {failures} times, so in this project it now starts there. \
                 To undo: tierwise learned --forget {id}"
            ))
        };
        self.habits(Some(now)).into_iter().filter_map(notice).collect()
    }

    /// Forgets what has aged out, and adds the lesson if there is one.
    pub(crate) fn keep(&mut self, lesson: Option<Lesson>, now: Timestamp) {
        self.lessons.retain(|lesson| lesson.is_fresh(Some(now)));
        if let Some(lesson) = lesson {
            text::remember(&mut self.lessons, Lesson { at: Some(now), ..lesson }, habit::MAX_LESSONS);
        }
        self.hash_words(now);
    }

    /// The core has no randomness, so with no salt given the time serves as one. Earlier releases kept words as they were.
    fn hash_words(&mut self, now: Timestamp) -> Salt {
        let salt = *self.salt.get_or_insert(Salt(now.0));
        self.lessons.iter_mut().for_each(|lesson| salt.hash_all(&mut lesson.words));
        salt
    }

    /// All that counts now, or may come to. Without a time, no lesson has aged out.
    #[doc(hidden)]
    pub fn habits(&self, now: Option<Timestamp>) -> Vec<Habit> {
        habit::among(&self.lessons.iter().filter(|lesson| lesson.is_fresh(now)).collect::<Vec<_>>())
    }

    /// The habits that have a word of this text, which they then name.
    #[doc(hidden)]
    pub fn habits_about(&self, text: &str, now: Timestamp) -> Vec<Habit> {
        let (words, mut habits) = (subject::words(&Reading::plain(text)), self.habits(Some(now)));
        habits.retain_mut(|habit| habit.name_words(&words, self.salt.unwrap_or_default()));
        habits
    }

    /// Forgets one habit and leaves the others. Returns it, if the id names one.
    #[doc(hidden)]
    pub fn forget(&mut self, id: &str, now: Timestamp) -> Option<Habit> {
        let habit = self.habits(Some(now)).into_iter().find(|habit| habit.id.eq_ignore_ascii_case(id.trim()))?;
        self.lessons.retain_mut(|lesson| {
            if !lesson.has_subject() {
                return !habit.is_of_all(lesson.kind, lesson.tier);
            }
            lesson.words.retain(|word| !habit.words.contains(word));
            lesson.paths.retain(|path| !habit.paths.contains(path));
            lesson.has_subject()
        });
        Some(habit)
    }

    /// The strongest model that work like this has needed often enough, and the words or files that it shares.
    pub(crate) fn start_for(
        &self,
        reading: &Reading<'_>,
        verdict: &Verdict,
        files: &[String],
        now: Option<Timestamp>,
    ) -> Option<(Rung, Vec<String>)> {
        let mut habits = self.habits(now);
        habits.retain(|habit| habit.starts_on.is_some());
        if habits.is_empty() {
            return None;
        }
        // A rule that calls the work something else does not get it past a lesson.
        let unruled = verdict.own.unruled.map(|(kind, tier)| Verdict { tier, kind, ..verdict.clone() });
        let readings = || unruled.iter().chain([verdict]);
        let is_aside = readings().all(Verdict::is_aside);
        let salt = self.salt.unwrap_or_default();
        let words: Vec<_> = subject::words(reading).into_iter().map(|word| (salt.hash(&word), word)).collect();
        let mut named = subject::named_files(reading);
        named.extend(files.iter().map(|file| file.replace('\\', "/")));
        let met = habits.into_iter().filter_map(|habit| {
            let hashes: Vec<_> = habit.words.iter().map(|word| salt.hash(word)).collect();
            let words = words.iter().filter(|(hash, _)| hashes.contains(hash)).map(|(_, word)| word);
            let paths = habit.paths.iter().filter(|path| named.iter().any(|file| subject::is_same_file(file, path)));
            let shared: Vec<_> = words.chain(paths).cloned().collect();
            let is_met = !shared.is_empty() && !is_aside || readings().any(|it| habit.is_of_all(it.kind, it.tier));
            if is_met { Some((habit.starts_on?, shared)) } else { None }
        });
        met.max_by_key(|(model, _)| *model)
    }
}
