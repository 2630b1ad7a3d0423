//! Judges that do not hold the prompt: what their replies change in the running turn.

use super::notes::Notes;
use super::parts::Session;
use super::turn::Unjudged;
use crate::config::Config;
use crate::pipeline::floor::{Facts, Floor, floor};
use crate::pipeline::judge::{self, JudgeReplies};
use crate::pipeline::plan::Job;

impl Session {
    /// Plans the running turn again with what the judges say. Replies that nobody waits for change nothing.
    pub(crate) fn on_judged(&mut self, config: &Config, replies: &JudgeReplies, notes: &mut Notes) {
        let Some(unjudged) = self.turn.as_mut().and_then(|turn| turn.progress.unjudged.take()) else { return };
        let Unjudged { mut verdict, settled, floor: own_floor, before } = *unjudged;
        self.host.judges.record(replies, self.host.clock);
        verdict.own.settled = settled;
        let complained = verdict.complaint;
        let hearing = judge::hear(config, &mut verdict, replies);
        notes.reasons.append(&mut verdict.reasons);
        let Some(turn) = self.turn.as_mut().filter(|_| hearing.is_some() || verdict.risk > own_floor.risk) else {
            return;
        };

        // Once the turn has done something, the judges can only raise it.
        let has_acted = turn.progress.has_acted;
        if let Some(hearing) = hearing.filter(|_| !has_acted) {
            let (brief, work) = (self.task.brief.of_latest_prompt(), self.task.work.of_latest_prompt());
            if self.task.follow_judges(hearing, &verdict, notes) {
                (self.task.brief, self.task.work) = (brief, work);
            }
        }
        let judged_floor = floor(config, &verdict, Facts::default());
        let news = if judged_floor.risk > own_floor.risk {
            judged_floor
        } else {
            Floor { reasons: Vec::new(), ..judged_floor }
        };
        self.task.floor.raise(own_floor, &[], notes);
        self.task.floor.raise_for_prompt(news, &verdict, notes);
        if !has_acted {
            self.task.floor.revise_prompts_chance(verdict.risk_chance);
        }

        (turn.job, _) = Job::of(config, &verdict, self.choices.plan_mode);
        (turn.tier, turn.kind, turn.sure) = (verdict.tier, verdict.kind, verdict.sure);
        if turn.progress.weakest_author.is_some() {
            turn.count_code(0);
        }
        self.task.hold_while_failing(&mut turn.job, before);
        let running = turn.route.model;
        if hearing.is_some_and(|hearing| hearing.sees_failure)
            && let Some(sign) = self.task.attempts.on_judged_failure(complained)
        {
            self.supervisor(config, notes).climb_between_calls(sign);
        }
        let Some(plan) = self.replan(config, running.filter(|_| has_acted), true, notes) else { return };
        if let Some(turn) = &mut self.turn {
            turn.progress.is_overtaken = plan.route.model > running;
        }
        notes.candidates = plan.candidates;
    }
}
