//! Turns tool calls into edits and checks.

use crate::base::tools::{self, Tool};
use crate::base::{Reason, Risk, Rule, Tier};
use crate::commands::evidence::{Account, Change, CheckRun, CommandRun, Evidence, Happening};
use crate::commands::footprint::Footprint;
use crate::commands::{is_temporary, is_within};
use crate::pipeline::file_risk::{self, Diff, Purpose};
use crate::session::Session;
use crate::session::event::{Sign, TaskStatus, ToolUse};
use crate::session::state::work::Edit;

/// How a tool call changed a file.
#[derive(Clone, Copy)]
struct Touch<'a> {
    diff: Diff,
    is_whole: bool,
    cwd: Option<&'a str>,
}

impl Session<'_> {
    pub(crate) fn footprint(&self) -> &Footprint {
        &self.memory.task.work.footprint
    }

    pub(crate) fn on_tool(&mut self, call: &ToolUse) {
        match (Tool::of(&call.tool, &call.input), call.input["command"].as_str()) {
            (Some(Tool::Edit), _) if !call.failed && !self.is_repeat(call) => self.on_edit_tool(call),
            (Some(tool @ (Tool::Shell | Tool::PowerShell | Tool::Monitor)), Some(command)) if !self.is_repeat(call) => {
                self.on_command(tool, command, call);
            }
            (Some(Tool::Spawn), _) => self.on_delegated(),
            _ => {}
        }
    }

    fn is_repeat(&mut self, call: &ToolUse) -> bool {
        call.id.as_deref().is_some_and(|id| self.memory.task.work.is_repeat(id))
    }

    fn on_edit_tool(&mut self, call: &ToolUse) {
        let cwd = call.cwd.as_deref();
        let text = tools::changed_text(&call.input);
        // `Write` says whether it made the file or updated it.
        let is_whole = call.input.get("content").is_some() && !call.output.contains("updated");
        let touch = Touch { diff: Diff::new(&text.before, &text.after), is_whole, cwd };
        let mut paths: Vec<_> = tools::edited_paths(&call.input).collect();
        if paths.is_empty() {
            paths.push("");
        }
        for path in paths {
            let footprint = &mut self.memory.task.work.footprint;
            if is_whole {
                footprint.record_write(path, cwd);
            } else {
                footprint.record_edit(path, cwd);
            }
            self.on_edit(path, touch);
        }
    }

    fn on_command(&mut self, tool: Tool, command: &str, call: &ToolUse) {
        let cwd = call.cwd.as_deref();
        // A command that was sent to the background has not shown its result.
        let finished = call.input["run_in_background"] != true && tool != Tool::Monitor;
        let exit_code = finished.then_some(i32::from(call.failed));
        let account =
            Account::new(self.config, CommandRun { command, output: &call.output, exit_code, cwd }, tool, finished);
        if !call.failed {
            account.add_to(&mut self.memory.task.work.footprint, cwd);
        }

        let evidence = &account.evidence;
        let diff = Diff::new("", if evidence.edits.is_empty() { "" } else { command });
        let mut sign = None;
        for happening in &account.happenings {
            match happening {
                Happening::Change(Change::Commit) if call.failed => {}
                Happening::Change(change) => self.on_change(change, Touch { diff, is_whole: false, cwd }),
                // When one line checks both the old code and the new, its failures may be of either.
                Happening::Check(_) if self.memory.task.work.is_reverted() && account.checks_both_versions => {}
                Happening::Check(run) => sign = sign.or(self.on_check(run, evidence)),
            }
        }
        self.after_checks(evidence, sign);
    }

    fn on_change(&mut self, change: &Change, touch: Touch<'_>) {
        match change {
            Change::Write(paths) => paths.iter().for_each(|path| self.on_edit(path, Touch { is_whole: true, ..touch })),
            Change::Edit(paths) => paths.iter().for_each(|path| self.on_edit(path, touch)),
            Change::Remove(paths) => paths.iter().for_each(|path| self.on_removal(path, touch)),
            Change::Revert { paths, to_last_commit } => self.memory.task.work.revert(paths, *to_last_commit),
            Change::Restore => self.memory.task.work.restore(),
            Change::Commit => {
                self.memory.task.work.commit();
                self.on_commit();
            }
        }
    }

    /// To remove what the task has just made is no edit.
    fn on_removal(&mut self, path: &str, touch: Touch<'_>) {
        let work = &mut self.memory.task.work;
        let is_listed = work.files.iter().any(|file| file == path);
        let is_made_folder = work.footprint.made_folder(path, touch.cwd);
        let was_new = work.remove_new(path) && (is_listed || is_made_folder);
        let held_nothing = is_made_folder && !work.files.iter().any(|file| is_within(file, path));
        if !was_new && !held_nothing {
            self.on_edit(path, touch);
        }
    }

    fn on_edit(&mut self, path: &str, touch: Touch<'_>) {
        let path = &file_risk::project_path(path, touch.cwd);
        if is_scratch(path, touch.cwd) {
            return;
        }
        let purpose = file_risk::purpose(path);
        let risk = touch.diff.risk(&self.config.risk, path, self.task_risk());
        self.weigh_edit(path, risk);

        let is_quick = self.turn().is_some_and(|turn| turn.sure && turn.tier == Tier::T0);
        let task = &mut self.memory.task;
        let is_cosmetic = is_quick && risk == Risk::None && task.floor.risk == Risk::None && task.handoff.is_none();
        let needs_check = !is_cosmetic && file_risk::is_checkable(path);
        task.work.edit(Edit { path, purpose, needs_check, is_whole: touch.is_whole });
        task.work.unreviewed = task.work.unreviewed.max(risk);
        if purpose != Purpose::Docs
            && let Some(turn) = &mut self.memory.turn
        {
            turn.progress.edited = true;
            turn.progress.reported = false;
        }
    }

    fn on_check(&mut self, run: &CheckRun, evidence: &Evidence) -> Option<Sign> {
        let task = &mut self.memory.task;
        let sign = task.work.check(run, evidence);
        if let Some(check) = task.work.failing() {
            task.brief.note_failure(&check.name_and_summary());
        }
        sign
    }

    fn after_checks(&mut self, evidence: &Evidence, sign: Option<Sign>) {
        let Some(name) = &evidence.check else { return };
        let text = format!("a check ran, with the outcome {}", evidence.outcome);
        self.reasons.push(Reason::new(Rule::EvidenceCheck, text).quoting([name]));
        let task = &mut self.memory.task;
        match sign {
            Some(sign) if task.handoff.is_none() => self.climb_between_calls(sign),
            _ if task.work.status() == TaskStatus::Verified => task.ladder.waiting = None,
            _ => {}
        }
    }
}

/// Temporary files and the host's own notes. Anything else outside the folder may be another worktree of the project.
fn is_scratch(path: &str, cwd: Option<&str>) -> bool {
    cwd.is_some() && is_temporary(path) || path.contains("/.claude/plans/") || path.contains("/.claude/projects/")
}
