// A whole `PreToolUse` hook: it sets each subagent's model, and stops commands that cannot be undone.

const { runHook } = require("tierwise");

runHook({ features: ["spawns", "guard"] });
