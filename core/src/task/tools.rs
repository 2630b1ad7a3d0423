//! Turns tool calls into edits and checks.

use serde_json::Value;

use super::Tracker;
use crate::change::{self, Diff, Purpose};
use crate::event::{TaskStatus, ToolUse};
use crate::evidence::{CommandRun, Evidence, read_evidence};
use crate::floor::Floor;
use crate::{Reason, Risk, Tier};

impl Tracker<'_> {
    pub(crate) fn on_tool(&mut self, call: &ToolUse) {
        let field = |name: &str| call.input.get(name).and_then(Value::as_str);
        let path = field("file_path").or_else(|| field("notebook_path")).unwrap_or_default();
        let is_edit = matches!(&*call.tool, "Edit" | "MultiEdit" | "Write" | "NotebookEdit") && !call.failed;
        let command = field("command").filter(|_| matches!(&*call.tool, "Bash" | "PowerShell"));
        if !is_edit && command.is_none() || call.id.as_deref().is_some_and(|id| self.memory.task.work.is_repeat(id)) {
            return;
        }
        match command {
            Some(command) => self.on_command(command, call),
            None => self.on_edits(&[path.to_owned()], &changed_text(&call.input), call.cwd.as_deref()),
        }
    }

    fn on_command(&mut self, command: &str, call: &ToolUse) {
        // A command that was sent to the background has not shown its result.
        let is_detached = call.input.get("run_in_background") == Some(&Value::Bool(true));
        let exit_code = Some(i32::from(call.failed)).filter(|_| !is_detached);
        let run = CommandRun { command, output: &call.output, exit_code, cwd: call.cwd.as_deref() };
        let evidence = read_evidence(self.config, run);
        let diff = [String::new(), command.to_owned()];

        if evidence.reverts {
            self.memory.task.work.set_reverted(true);
        } else if evidence.restores {
            self.memory.task.work.set_reverted(false);
        }
        if !evidence.edits_after_check {
            self.on_edits(&evidence.edits, &diff, call.cwd.as_deref());
        }
        self.on_check(&evidence);
        if evidence.edits_after_check {
            self.on_edits(&evidence.edits, &diff, call.cwd.as_deref());
        }
        if evidence.reverts && evidence.restores {
            self.memory.task.work.set_reverted(false);
        }
    }

    fn on_edits(&mut self, paths: &[String], [before, after]: &[String; 2], cwd: Option<&str>) {
        let mut paths: Vec<_> = paths.iter().map(|path| change::project_path(path, cwd)).collect();
        paths.retain(|path| !is_scratch(path, cwd));
        if paths.is_empty() {
            return;
        }
        let mut floor = Floor::default();
        floor.raise_for_files(self.config, &paths, None);
        if floor.risk > Risk::None {
            self.raise_floor(floor);
            self.lift_to_floor();
        }

        let (task, diff) = (&mut self.memory.task, Diff::new(before, after));
        let is_quick = self.memory.turn.as_ref().is_some_and(|turn| turn.sure && turn.tier == Tier::T0);
        for path in &paths {
            let (purpose, risk) = (change::purpose(path), diff.risk(&self.config.risk, path, task.floor.risk));
            let is_cosmetic = is_quick && risk == Risk::None && task.floor.risk == Risk::None && task.handoff.is_none();
            task.work.edit(path, purpose, is_cosmetic);
            task.work.unreviewed = task.work.unreviewed.max(risk);
            if let Some(turn) = self.memory.turn.as_mut().filter(|_| purpose != Purpose::Docs) {
                (turn.progress.edited, turn.progress.reported) = (true, false);
            }
        }
    }

    fn on_check(&mut self, evidence: &Evidence) {
        let Some(name) = &evidence.check else { return };
        let task = &mut self.memory.task;
        let sign = task.work.check(name, evidence);
        let text = format!("a check ran, with the outcome {}", evidence.outcome);
        self.reasons.push(Reason::new("evidence.check", text).quoting([name]));
        if let Some(check) = task.work.failing() {
            task.story.note_failure(&format!("{}: {}", check.name, check.summary));
        }
        match sign {
            Some(sign) if task.handoff.is_none() => self.weigh_between_calls(sign),
            _ if task.work.status() == TaskStatus::Verified => task.ladder.waiting = None,
            _ => {}
        }
    }
}

/// The text before and after an edit, from whichever fields the tool has.
fn changed_text(input: &Value) -> [String; 2] {
    let edits = || input.get("edits").and_then(Value::as_array).into_iter().flatten().chain([input]);
    [&["old_string"][..], &["new_string", "content", "new_source"]].map(|names| {
        let texts = edits().flat_map(|edit| names.iter().filter_map(|name| edit.get(name)?.as_str()));
        texts.collect::<Vec<_>>().join("\n")
    })
}

/// Temporary files and the host's own notes. Anything else outside the folder may be another worktree of the project.
fn is_scratch(path: &str, cwd: Option<&str>) -> bool {
    let is_temporary = ["/tmp/", "/private/tmp/", "/var/folders/"].iter().any(|folder| path.starts_with(folder));
    cwd.is_some() && is_temporary || path.contains("/.claude/plans/") || path.contains("/.claude/projects/")
}
