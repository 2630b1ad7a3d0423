//! Translates Claude Code's command hooks: a payload into requests, and their answers into the hook's output.
//!
//! A command hook cannot set the main model. It gives advice and the delegation directive, routes subagents, guards
//! tool calls and holds the gate. `tierwise-store` runs the requests and keeps the session's state between processes.

mod output;
mod payload;

pub use self::output::failure;
pub use self::payload::Hook;

word_enum! {
    /// Something that a hook can do.
    #[non_exhaustive]
    pub enum Feature {
        /// On `UserPromptSubmit`: suggest a model to the user, and tell the model of risk.
        Advice = "advice",
        /// On `UserPromptSubmit`: tell the model to delegate.
        Delegation = "delegation",
        /// On `PreToolUse`: set a subagent's model and effort, and hold the depth limit.
        Spawns = "spawns",
        /// On `PreToolUse`: stop irreversible commands.
        Guard = "guard",
        /// On `Stop`: send the model back for a check. It needs `PostToolUse` and `PostToolUseFailure` too.
        Gate = "gate",
    }
}
