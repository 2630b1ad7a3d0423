//! One recorded tool call, read once for all the replays of a conversation.

use crate::base::tools::Tool;
use crate::commands::evidence::{CommandRun, read_evidence};
use crate::commands::guard::{Caller, ToolCall, inspect};
use crate::config::Config;
use crate::config::guard::Ruling;
use crate::session::event::ToolUse;

/// A main-thread tool call that could change a route.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RecordedCall {
    pub(super) call: ToolUse,
    /// Whether the guard would deny it to a model that is too weak.
    pub(super) may_be_denied: bool,
}

impl RecordedCall {
    /// Returns `None` for a call that only looks around, as most do.
    pub fn read(config: &Config, call: ToolUse) -> Option<Self> {
        let is_edit = Tool::named(&call.tool)? == Tool::Edit;
        let guarded =
            ToolCall { tool: &call.tool, input: &call.input, caller: Caller::Liftable, cwd: call.cwd.as_deref() };
        let inspection = inspect(config, guarded);
        // The classes name checks and commits. With the guard off there are none to go by.
        let matters = is_edit || !inspection.classes.is_empty() || !config.guard.enabled || shows_work(config, &call);
        matters.then_some(Self { call, may_be_denied: inspection.verdict == Ruling::Deny })
    }
}

fn shows_work(config: &Config, call: &ToolUse) -> bool {
    let Some(command) = call.input["command"].as_str() else { return false };
    let evidence = read_evidence(config, CommandRun { command, output: "", exit_code: None, cwd: call.cwd.as_deref() });
    evidence.check.is_some() || !evidence.edits.is_empty() || evidence.reverts || evidence.restores
}
