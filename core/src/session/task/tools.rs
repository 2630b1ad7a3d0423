//! Turns a tool call into the task's edits and checks.

use super::Task;
use super::patch::Hunk;
use super::work::{Edit, tests_gained};
use crate::base::tools::{self, Tool};
use crate::base::{Reason, Risk, Rule, Rung};
use crate::commands::evidence::{Account, Change, CommandRun, Happening, Outcome, Script};
use crate::commands::{Place, is_temporary, is_unkept, is_within};
use crate::config::Config;
use crate::pipeline::LIKELY;
use crate::pipeline::file_risk::{self, Diff, Purpose};
use crate::pipeline::floor::Floor;
use crate::session::event::{Sign, TaskStatus, ToolUse};
use crate::session::notes::Notes;

/// The chance of risk, in percent, once the work has changed a sensitive file.
const CHANCE_AFTER_SENSITIVE_EDIT: u32 = 30;

/// Records one tool call in a task.
pub(crate) struct Recorder<'a> {
    pub config: &'a Config,
    pub task: &'a mut Task,
    pub notes: &'a mut Notes,
    /// The model that made the call.
    pub author: Option<Rung>,
    pub effect: Effect,
}

/// What a tool call means for the turn.
#[derive(Default)]
pub(crate) struct Effect {
    /// It changed more than docs.
    pub edited: bool,
    /// How many lines of code it changed. Tests, styles and settings for tools are none.
    pub code_lines: usize,
    pub delegated: bool,
    /// Evidence of failure that the ladder should answer.
    pub sign: Option<Sign>,
}

/// How a tool call changed a file.
#[derive(Clone, Copy)]
struct Touch<'a> {
    diff: Diff,
    is_whole: bool,
    cwd: Option<&'a str>,
    lines: usize,
}

impl Recorder<'_> {
    pub(crate) fn record(mut self, call: &ToolUse) -> Effect {
        match (Tool::of(&call.tool, &call.input), call.input["command"].as_str()) {
            (Some(Tool::Edit), _) if !call.failed && !self.is_repeat(call) => self.on_edit_tool(call),
            (Some(tool @ (Tool::Shell | Tool::PowerShell | Tool::Monitor)), Some(command)) if !self.is_repeat(call) => {
                self.on_command(tool, command, call);
            }
            (Some(Tool::Spawn), _) => self.effect.delegated = true,
            _ => {}
        }
        self.effect
    }

    fn is_repeat(&mut self, call: &ToolUse) -> bool {
        call.id.as_deref().is_some_and(|id| self.task.work.is_repeat(id))
    }

    fn on_edit_tool(&mut self, call: &ToolUse) {
        let cwd = call.cwd.as_deref();
        let text = tools::changed_text(&call.input);
        // `Write` says whether it made the file or updated it.
        let is_whole = call.input.get("content").is_some() && !call.output.contains("updated");
        let hunk = Hunk::new(&text.before, &text.after);
        // A past edit's lines can only confirm a suspicion, as nobody reviews it any more.
        let is_read = !self.notes.is_for_past || self.task.floor.is_suspected();
        let diff = if is_read { Diff::new(&text.before, &text.after) } else { Diff::default() };
        let touch = Touch { diff, is_whole, cwd, lines: hunk.changed_lines() };
        let mut paths: Vec<_> = tools::edited_paths(&call.input).collect();
        if paths.is_empty() {
            paths.push("");
        }
        for path in paths {
            let footprint = &mut self.task.work.footprint;
            if is_whole {
                footprint.record_write(path, cwd);
            } else {
                footprint.record_edit(path, cwd);
            }
            if let Some(script) = Script::written(path, &text.after, cwd) {
                self.task.work.follow_script(script);
            } else if self.task.work.watches_tests() && file_risk::purpose(path) != Purpose::Docs {
                self.task.work.count_tests(tests_gained(&text.before, &text.after));
            }
            self.on_edit(path, touch);
            let path = file_risk::project_path(path, cwd);
            if !self.notes.is_for_past && is_fit_to_show(&path, cwd) {
                self.task.patch.add_edit(&path, &hunk);
            }
        }
    }

    fn on_command(&mut self, tool: Tool, command: &str, call: &ToolUse) {
        let cwd = call.cwd.as_deref();
        // A command that was sent to the background has not shown its result.
        let finished = call.input["run_in_background"] != true && tool != Tool::Monitor;
        let exit_code = (finished && !call.no_status).then_some(i32::from(call.failed));
        let account =
            Account::new(self.config, CommandRun { command, output: &call.output, exit_code, cwd }, tool, finished);
        if !call.failed {
            account.add_to(&mut self.task.work.footprint, cwd);
        }

        let evidence = &account.evidence;
        let diff = Diff::new("", if evidence.edits.is_empty() { "" } else { command });
        let touch = Touch { diff, is_whole: false, cwd, lines: command.lines().count() };
        if !evidence.edits.is_empty() && evidence.edits.iter().all(|path| is_fit_to_show(path, cwd)) {
            self.task.patch.add_command(command);
        }
        let mut sign = None;
        for happening in &account.happenings {
            match happening {
                Happening::Change(Change::Commit) if call.failed => {}
                Happening::Change(change) => self.on_change(change, touch),
                Happening::Script(script) => {
                    if self.task.work.follow_script(*script) {
                        self.on_edit("", touch);
                    }
                }
                // When one line checks both the old code and the new, its failures may be of either.
                Happening::Check(_) if self.task.work.is_reverted() && account.checks_both_versions => {}
                Happening::Check(run) => {
                    sign = sign.or(self.task.work.check(run, evidence));
                    match self.task.work.failing() {
                        Some(check) if run.outcome == Outcome::Fail => {
                            self.task.brief.note_failure(&check.name_and_summary(), &call.output);
                        }
                        _ if self.task.work.broken().is_none() => self.task.brief.failing_output.clear(),
                        _ => {}
                    }
                }
            }
        }

        let Some(name) = &evidence.check else { return };
        if !self.notes.is_for_past {
            let text = format!("a check ran, with the outcome {}", evidence.outcome);
            self.notes.reasons.push(Reason::new(Rule::EvidenceCheck, text).quoting([name]));
        }
        if sign.is_some() && self.task.handoff.is_none() {
            self.effect.sign = self.effect.sign.max(sign);
        } else if self.task.work.status() == TaskStatus::Verified {
            self.task.ladder.waiting = None;
        }
    }

    fn on_change(&mut self, change: &Change, touch: Touch<'_>) {
        match change {
            Change::Write(paths) => paths.iter().for_each(|path| self.on_edit(path, Touch { is_whole: true, ..touch })),
            Change::Edit(paths) => paths.iter().for_each(|path| self.on_edit(path, touch)),
            Change::Remove(paths) => paths.iter().for_each(|path| self.on_removal(path, touch)),
            Change::Revert { paths, to_last_commit } => self.task.work.revert(paths, *to_last_commit),
            Change::Restore => self.task.work.restore(),
            Change::Shift => self.task.work.outdate_checks(),
            Change::Commit => {
                self.task.work.commit();
                self.task.floor.record_commit();
            }
        }
    }

    /// To remove what the task has just made is no edit.
    fn on_removal(&mut self, path: &str, touch: Touch<'_>) {
        let work = &mut self.task.work;
        let is_listed = work.files.iter().any(|file| file == path);
        let is_made_folder = work.footprint.made_folder(path, touch.cwd);
        let was_new = work.remove_new(path) && (is_listed || is_made_folder);
        let held_nothing = is_made_folder && !work.files.iter().any(|file| is_within(file, path));
        if !was_new && !held_nothing {
            if file_risk::purpose(path) == Purpose::Test {
                work.count_tests(-1);
            }
            self.on_edit(path, touch);
        }
    }

    fn on_edit(&mut self, path: &str, touch: Touch<'_>) {
        let path = &file_risk::project_path(path, touch.cwd);
        if is_scratch(path, touch.cwd) {
            return;
        }
        let purpose = file_risk::purpose(path);
        let risk = touch.diff.risk(&self.config.risk, path, self.task.floor.risk);
        self.weigh_edit(path, purpose == Purpose::Code, risk);

        let task = &mut *self.task;
        task.work.edit(Edit { path, purpose, is_whole: touch.is_whole });
        // The strongest model's work is reviewed only for risky lines.
        if risk == Risk::Critical || self.author < Some(self.config.floors.critical_model) {
            task.work.unreviewed = task.work.unreviewed.max(risk);
        }
        self.effect.edited |= purpose != Purpose::Docs;
        if purpose == Purpose::Code {
            self.effect.sign = self.effect.sign.max(task.attempts.on_edit(path));
        }
        if purpose == Purpose::Code && file_risk::is_checkable(path) {
            self.effect.code_lines += touch.lines;
        }
    }

    /// What an edit does to the floor: it can raise it, keep it, or strengthen or confirm a suspicion.
    /// `diff_risk` is the risk of the changed lines in that file.
    fn weigh_edit(&mut self, path: &str, is_code: bool, diff_risk: Risk) {
        let mut floor = Floor::default();
        floor.raise_for_files(self.config, &[path.to_owned()], None);
        let is_sensitive = floor.risk > Risk::None;

        let held = &mut self.task.floor;
        if held.is_suspected() && held.risk < Risk::Critical && diff_risk == Risk::Critical {
            let reason = Reason::new(Rule::FloorConfirmed, "an edit confirms the suspected risk").quoting([path]);
            floor.raise(self.config, Risk::Critical, &[], reason);
        } else if held.is_suspected() && held.shares_area(&floor.risks) {
            held.suspect(LIKELY);
        } else if is_sensitive {
            held.suspect(CHANCE_AFTER_SENSITIVE_EDIT);
        }
        held.raise(floor, &[], self.notes);
        if is_sensitive || is_code && (held.is_asked_for || held.has_file(path)) {
            held.record_edit(path);
        }
    }
}

/// Files of secrets stay out of a diff, and so does what is no part of the change.
fn is_fit_to_show(path: &str, cwd: Option<&str>) -> bool {
    let holds_secrets = is_unkept(&Place::of(path, cwd));
    !holds_secrets && !is_scratch(path, cwd) && file_risk::purpose(path) != Purpose::Docs
}

/// Temporary files and the host's own notes. Anything else outside the folder may be another worktree of the project.
fn is_scratch(path: &str, cwd: Option<&str>) -> bool {
    cwd.is_some() && is_temporary(path) || path.contains("/.claude/plans/") || path.contains("/.claude/projects/")
}
