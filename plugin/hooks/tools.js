// Asks for a verdict before a tool runs, and reports what came of it.

/** @import { Permission, ToolCall, ToolCheck, ToolResult } from '../types/host.js' */
/** @import { Requests } from '../types/wire.js' */
/** @import { Agents } from './agents.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
import { explain } from "./text.js";
import { hasRun } from "./tricks.js";

const OFF_SWITCH =
  "a call was denied, as the guard is down. To turn it off, type `/tierwise off`, or start with TIERWISE_GUARD=off.";

/**
 * Returns the guard's objection, if it has one.
 * @param {Host} host
 * @param {PluginSession} session
 * @param {Agents} agents
 * @param {ToolCheck} call
 * @returns {Promise<Permission | undefined>}
 */
export async function guard(host, session, agents, call) {
  // With no id, it is another plugin's question and not a call.
  if (!call.tool_use_id || (session.trouble && !needsVerdict(session, call))) return undefined;
  // Late judges may yet find the work risky, so only a tool that reads goes ahead of them.
  if (!call.isReadOnly || "command" in Object(call.input)) await session.lateJudges.settle(host, session);
  /** @type {Partial<Requests['guard']>} */
  const caller = call.agentId
    ? { subagent: true, agent: (await agents.find(call.agentId))?.name }
    : { model: session.ranOn };
  const answer = await session.ask(host, "guard", {
    tool: call.tool,
    input: call.input,
    cwd: await host.cwd(),
    ...caller,
  });
  if (!answer) return withoutVerdict(host, session, call, session.trouble);
  if (answer.notice) host.tell(answer.notice);
  if (answer.verdict === "pass") return undefined;
  session.follow(host, { ...answer, effort: session.route?.effort }, answer.reasons);
  return {
    decision: answer.verdict,
    reason: `Tierwise: ${answer.reasons.map((reason) => explain(reason)).join(". ")}.`,
  };
}

/**
 * Denies a call on which the program has not ruled. Only the user is told how to turn the guard off.
 * @param {Host} host
 * @param {PluginSession} session
 * @param {ToolCheck} call
 * @param {string | undefined} cause
 * @returns {Permission | undefined}
 */
export function withoutVerdict(host, session, call, cause) {
  if (!needsVerdict(session, call)) return undefined;
  host.tell(OFF_SWITCH);
  return {
    decision: "deny",
    reason: `Tierwise: the guard gave no verdict (${cause}), so the call did not run. Tell the user.`,
  };
}

/**
 * @param {PluginSession} session
 * @param {ToolCheck} call
 */
function needsVerdict({ isActive, isTurnedOff, status }, call) {
  return isActive && !isTurnedOff && status.guard && !call.isReadOnly;
}

/**
 * @param {Host} host
 * @param {PluginSession} session
 * @param {ToolCall} call
 * @param {ToolResult} result
 */
export async function reportTool(host, session, { tool, tool_use_id: id, ...input }, result) {
  if (hasRun(tool, result))
    await session.observe(host, { type: "tool", tool, input, id, output: result.text, failed: result.isError });
}
