// Asks for a verdict before a tool writes or runs something, and reports what came of it.

/** @import { Permission, ToolCall, ToolCheck, ToolResult } from '../types/host.js' */
/** @import { Agents } from './agents.js' */
/** @import { Host } from './register.js' */
/** @import { Session } from './session.js' */
import { explain } from "./text.js";

/**
 * Returns the guard's objection, if it has one.
 * @param {Host} host
 * @param {Session} session
 * @param {Agents} agents
 * @param {ToolCheck} call
 * @returns {Promise<Permission | undefined>}
 */
export async function guard(host, session, agents, call) {
  // With no id, it is another plugin's question and not a call.
  if (!call.tool_use_id || (session.trouble && !needsVerdict(session, call))) return undefined;
  const caller = call.agentId
    ? { subagent: true, agent: (await agents.find(call.agentId))?.name }
    : { model: session.sent?.model };
  const answer = await session.ask(host, "guard", {
    tool: call.tool,
    input: call.input,
    cwd: await host.cwd(),
    ...caller,
  });
  if (!answer) return withoutVerdict(session, call, session.trouble);
  if (answer.verdict === "pass") return undefined;
  session.follow(host, { ...answer, effort: session.route?.effort }, answer.reasons);
  return {
    decision: answer.verdict,
    reason: `Tierwise: ${answer.reasons.map((reason) => explain(reason)).join(". ")}.`,
  };
}

/**
 * @param {Session} session
 * @param {ToolCheck} call
 * @param {string | undefined} cause
 * @returns {Permission | undefined}
 */
export function withoutVerdict(session, call, cause) {
  if (!needsVerdict(session, call)) return undefined;
  const way = "To turn the guard off, the user can type `/tierwise off`, or start Claude Code with TIERWISE_GUARD=off";
  return {
    decision: "deny",
    reason: `Tierwise: the guard gave no verdict (${cause}), so the call did not run. ${way}.`,
  };
}

/**
 * @param {Session} session
 * @param {ToolCheck} call
 */
function needsVerdict({ isActive, standing }, call) {
  return isActive && standing.guard && !call.isReadOnly;
}

/**
 * @param {Host} host
 * @param {Session} session
 * @param {ToolCall} call
 * @param {ToolResult} result
 */
export async function reportTool(host, session, { tool, tool_use_id: id, ...input }, result) {
  // A command that ran and failed has an exit code. Any other error means that it was refused or cut short.
  const hasRun = result.deny === undefined && (!result.isError || result.text?.startsWith("Exit code "));
  if (hasRun)
    await session.observe(host, { type: "tool", tool, input, id, output: result.text, failed: result.isError });
}
