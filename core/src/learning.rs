//! What a project has learned: work that keeps needing a stronger model starts on it. Learning only raises.

use serde::{Deserialize, Serialize};

use crate::event::{Escalation, Step};
use crate::{Kind, Rung, Tier, Timestamp, text};

/// How many failures of one kind and tier it takes.
pub const LESSONS_NEEDED: usize = 3;
/// How long a lesson counts.
pub const LESSON_DAYS: u64 = 14;
const MAX_LESSONS: usize = 64;

/// A project's recent lessons.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Learned {
    /// The lessons, oldest first.
    pub lessons: Vec<Lesson>,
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
        now.seconds_since(self.at) < LESSON_DAYS * 86_400
    }
}

impl Learned {
    /// Learns from a change of model or a rescue, and forgets what has aged out. More effort teaches nothing.
    pub fn record(&mut self, escalation: &Escalation, now: Timestamp) {
        self.lessons.retain(|lesson| lesson.is_fresh(now));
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
}
