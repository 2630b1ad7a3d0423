//! A session's calls before and after a tool or an agent runs.

use std::ffi::c_char;

use serde_json::{Map, Value, json};
use tierwise::Result;

use super::{Host, answer, needed, sized, tierwise_session};
use crate::boundary::string;
use crate::decision::tierwise_decision;
use crate::status::tierwise_status;

/// Reads names and values in turn, up to a name that is NULL.
unsafe fn input_of(mut input: *const *const c_char) -> Result<Value> {
    let mut fields = Map::new();
    while let Some(name) = unsafe { input.as_ref().and_then(|&name| string(name)) } {
        let value = unsafe { needed(*input.add(1), "a value of input") }?;
        fields.insert(name, value.into());
        input = unsafe { input.add(2) };
    }
    Ok(fields.into())
}

fn tool_event(host: &Host, tool: &str, input: &Value, output: &str, failed: bool) -> Value {
    json!({ "event": {
        "type": "tool", "tool": tool, "input": input, "output": output, "failed": failed, "cwd": host.cwd,
    } })
}

/// Rules on a shell command before it runs. `agent` is the name of the subagent that runs it, or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_guard(
    session: *mut tierwise_session,
    command: *const c_char,
    length: usize,
    agent: *const c_char,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |host: &Host| {
        let (command, agent) = unsafe { (sized(command, length, "command")?, string(agent)) };
        Ok(json!({ "tool": "Bash", "input": { "command": command }, "agent": agent, "cwd": host.cwd }))
    };
    unsafe { answer(session, "guard", fields, decision, message) }
}

/// Rules on a call of any tool, by Claude Code's name for it or one in the configuration's `tools`. `input` has names
/// and values in turn, and then NULL, such as `{"file_path", "a.c", NULL}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_guard_tool(
    session: *mut tierwise_session,
    tool: *const c_char,
    input: *const *const c_char,
    agent: *const c_char,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |host: &Host| {
        let (tool, input, agent) = unsafe { (needed(tool, "tool")?, input_of(input)?, string(agent)) };
        Ok(json!({ "tool": tool, "input": input, "agent": agent, "cwd": host.cwd }))
    };
    unsafe { answer(session, "guard", fields, decision, message) }
}

/// Reports a shell command that has run, and what it printed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_command(
    session: *mut tierwise_session,
    command: *const c_char,
    output: *const c_char,
    output_length: usize,
    failed: bool,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |host: &Host| {
        let (command, output) = unsafe { (needed(command, "command")?, sized(output, output_length, "output")?) };
        Ok(tool_event(host, "Bash", &json!({ "command": command }), &output, failed))
    };
    unsafe { answer(session, "observe", fields, decision, message) }
}

/// Reports an edit of a file. `before` and `after` are the text that changed, and may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_edit(
    session: *mut tierwise_session,
    path: *const c_char,
    before: *const c_char,
    after: *const c_char,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |host: &Host| {
        let (path, before, after) = unsafe { (needed(path, "path")?, string(before), string(after)) };
        let input = json!({ "file_path": path, "old_string": before, "new_string": after });
        Ok(tool_event(host, "Edit", &input, "", false))
    };
    unsafe { answer(session, "observe", fields, decision, message) }
}

/// Reports a call of any tool that has run. `tool` and `input` are as for `tierwise_session_guard_tool`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_tool(
    session: *mut tierwise_session,
    tool: *const c_char,
    input: *const *const c_char,
    output: *const c_char,
    output_length: usize,
    failed: bool,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |host: &Host| {
        let (tool, input) = unsafe { (needed(tool, "tool")?, input_of(input)?) };
        Ok(tool_event(host, &tool, &input, &unsafe { sized(output, output_length, "output") }?, failed))
    };
    unsafe { answer(session, "observe", fields, decision, message) }
}

/// Decides whether a subagent may start, and its model and effort. `agent` is its name, or NULL. `depth` is the
/// caller's, where 0 is the main agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_spawn(
    session: *mut tierwise_session,
    prompt: *const c_char,
    length: usize,
    agent: *const c_char,
    depth: u8,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |_: &Host| {
        let (prompt, agent) = unsafe { (sized(prompt, length, "prompt")?, string(agent)) };
        Ok(json!({ "prompt": prompt, "agent": agent, "depth": depth }))
    };
    unsafe { answer(session, "spawn", fields, decision, message) }
}

/// Reports that the agent of an assignment has ended, with its `reply`, or NULL if it failed. Treat the answer as a stop's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tierwise_session_agent_finished(
    session: *mut tierwise_session,
    reply: *const c_char,
    decision: *mut *mut tierwise_decision,
    message: *mut *mut c_char,
) -> tierwise_status {
    let fields = |_: &Host| Ok(json!({ "event": { "type": "agent_finished", "answer": unsafe { string(reply) } } }));
    unsafe { answer(session, "observe", fields, decision, message) }
}
