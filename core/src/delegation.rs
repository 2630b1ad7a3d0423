//! Whether a task goes to a subagent, and on which model.
