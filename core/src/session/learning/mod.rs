//! What a project has learned: work that keeps needing a stronger model starts on it. Learning only raises.

mod habit;
pub(super) mod subject;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::habit::Habit;
use crate::base::{Kind, Rung, Tier, Timestamp, text};
use crate::pipeline::read::Reading;
use crate::session::event::{Action, Escalation, Setback, Step};

/// How many failures of like work it takes.
pub const LESSONS_NEEDED: usize = 3;
/// How long a lesson counts.
pub const LESSON_DAYS: u64 = 14;
const LESSON_SECONDS: u64 = LESSON_DAYS * 86_400;
/// Sets of setbacks are kept as the bits of a `u64`.
const MAX_LESSONS: usize = u64::BITS as usize;

/// A project's recent lessons.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Learned {
    /// The lessons on all work of a kind and tier, oldest first.
    pub lessons: Vec<Lesson>,
    /// The tasks that teach only of their own words and files, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub setbacks: Vec<Setback>,
}

/// One task that needed a stronger model than it started on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Lesson {
    /// The sort of task.
    pub kind: Kind,
    /// Its size.
    pub tier: Tier,
    /// The model that it moved to.
    pub model: Rung,
    /// When.
    pub at: Timestamp,
}

impl Lesson {
    /// Whether it still counts.
    pub const fn is_fresh(&self, now: Timestamp) -> bool {
        now.seconds_since(self.at) < LESSON_SECONDS
    }
}

impl Learned {
    /// Learns from a change of model or a rescue, and forgets what has aged out. More effort teaches nothing.
    ///
    /// The lesson covers all work of its kind and tier. [`Self::record_setback`] learns narrowly.
    pub fn record(&mut self, escalation: &Escalation, now: Timestamp) {
        self.forget_aged(now);
        let Escalation { step, kind, tier, model, .. } = *escalation;
        if step != Step::Effort {
            text::remember(&mut self.lessons, Lesson { kind, tier, model, at: now }, MAX_LESSONS);
        }
    }

    /// The strongest model that such work has needed often enough. Without a time, no lesson has aged out.
    pub fn start(&self, kind: Kind, tier: Tier, now: Option<Timestamp>) -> Option<Rung> {
        let fresh = self.lessons.iter().filter(|lesson| now.is_none_or(|now| lesson.is_fresh(now)));
        let alike = fresh.filter(|lesson| (lesson.kind, lesson.tier) == (kind, tier));
        let is_habit = |&rung: &Rung| alike.clone().filter(|lesson| lesson.model >= rung).count() >= LESSONS_NEEDED;
        [Rung::Opus, Rung::Sonnet].into_iter().find(is_habit)
    }

    /// Learns from one task, and forgets what has aged out. Returns a notice for each habit that starts to count.
    pub fn record_setback(&mut self, setback: &Setback, now: Timestamp) -> Vec<Action> {
        self.forget_aged(now);
        let before = self.narrow_habits(Some(now));
        text::remember(&mut self.setbacks, Setback { at: Some(now), ..setback.clone() }, MAX_LESSONS);
        let notice = |mut habit: Habit| {
            let model = habit.starts_on?;
            for known in before.iter().filter(|known| known.starts_on >= Some(model)) {
                habit.words.retain(|word| !known.words.contains(word));
                habit.paths.retain(|path| !known.paths.contains(path));
            }
            let subject = Some(habit.subject()).filter(|subject| !subject.is_empty())?;
            let Habit { id, failures, .. } = habit;
            let message = format!(
                "work on {subject} has needed {model} {failures} times, so in this project it now starts there. \
                 To undo: tierwise learned --forget {id}"
            );
            Some(Action::Notify { message })
        };
        self.narrow_habits(Some(now)).into_iter().filter_map(notice).collect()
    }

    /// All that counts now, or may come to.
    pub fn habits(&self, now: Timestamp) -> Vec<Habit> {
        let mut counts = BTreeMap::new();
        for lesson in self.lessons.iter().filter(|lesson| lesson.is_fresh(now)) {
            *counts.entry((lesson.kind, lesson.tier)).or_default() += 1;
        }
        let broad = |((kind, tier), count)| Habit::of_all_work(kind, tier, count, self.start(kind, tier, Some(now)));
        counts.into_iter().map(broad).chain(self.narrow_habits(Some(now))).collect()
    }

    /// Forgets one habit and leaves the others. Returns it, if the id names one.
    pub fn forget(&mut self, id: &str, now: Timestamp) -> Option<Habit> {
        let habit = self.habits(now).into_iter().find(|habit| habit.id.eq_ignore_ascii_case(id.trim()))?;
        if habit.words.is_empty() && habit.paths.is_empty() {
            self.lessons.retain(|lesson| (lesson.kind, lesson.tier) != (habit.kind, habit.tier));
        }
        for setback in &mut self.setbacks {
            setback.words.retain(|word| !habit.words.contains(word));
            setback.paths.retain(|path| !habit.paths.contains(path));
        }
        self.setbacks.retain(|setback| !setback.words.is_empty() || !setback.paths.is_empty());
        Some(habit)
    }

    /// The strongest model that work on a prompt's words or files has needed often enough, and those words or files.
    pub(crate) fn start_for(
        &self,
        reading: &Reading<'_>,
        files: &[String],
        now: Option<Timestamp>,
    ) -> Option<(Rung, Vec<String>)> {
        let mut habits = self.narrow_habits(now);
        habits.retain(|habit| habit.starts_on.is_some());
        if habits.is_empty() {
            return None;
        }
        let words = subject::words(reading);
        let mut named = subject::named_files(reading);
        named.extend(files.iter().map(|file| file.replace('\\', "/")));
        let met = habits.into_iter().filter_map(|mut habit| {
            habit.words.retain(|word| words.contains(word));
            habit.paths.retain(|path| named.iter().any(|file| subject::is_same_file(file, path)));
            let shared = [habit.words, habit.paths].concat();
            if shared.is_empty() { None } else { Some((habit.starts_on?, shared)) }
        });
        met.max_by_key(|(model, _)| *model)
    }

    fn narrow_habits(&self, now: Option<Timestamp>) -> Vec<Habit> {
        habit::among(&self.setbacks.iter().filter(|setback| is_fresh(setback.at, now)).collect::<Vec<_>>())
    }

    fn forget_aged(&mut self, now: Timestamp) {
        self.lessons.retain(|lesson| lesson.is_fresh(now));
        self.setbacks.retain(|setback| is_fresh(setback.at, Some(now)));
    }
}

fn is_fresh(at: Option<Timestamp>, now: Option<Timestamp>) -> bool {
    at.zip(now).is_none_or(|(at, now)| now.seconds_since(at) < LESSON_SECONDS)
}
