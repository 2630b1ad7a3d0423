// Connects Claude Code's events to `tierwise pipe`. Every rule lives in that program.
// A hook that throws is skipped, so routing fails open. The guard has a `.catch`, so it fails closed.

/** @import { Completion, Engine, On } from '../types/host.js' */
import { Agents } from "./agents.js";
import { Bar } from "./bar.js";
import { COMMAND, runCommand } from "./command.js";
import { pinEffort, pinFromLaunch, pinModel } from "./pins.js";
import { Prompts } from "./prompts.js";
import { Session } from "./session.js";
import { guard, reportTool, withoutVerdict } from "./tools.js";

const WRITES_OR_RUNS = ["Bash", "PowerShell", "Monitor", "Edit", "MultiEdit", "Write", "NotebookEdit"];

/** @typedef {ReturnType<typeof host>} Host */

/**
 * Every call that the plugin makes on Claude Code, which lets `$` itself go no further than this file.
 * @param {Engine} $
 */
function host($) {
  return {
    pluginRoot: $.plugin.root,
    tell: (/** @type {string} */ text) => $.ui.log(text),
    redraw: () => $.ui.invalidate("ui.render"),
    now: () => $.clock.now(),
    after: (/** @type {number} */ ms, /** @type {() => void} */ run) => $.clock.after(ms, run),
    every: (/** @type {number} */ ms, /** @type {() => void} */ run) => $.clock.every(ms, run),
    emptyComposer: () => $.prompt.fill({ text: "", mode: "replace" }),
    readFile: (/** @type {string} */ path) => $.fs.read(path),
    programVariable: () => $.env.get("TIERWISE_BIN"),
    guardVariable: () => $.env.get("TIERWISE_GUARD"),
    effortVariable: () => $.env.get("CLAUDE_CODE_EFFORT_LEVEL"),
    hookVariables: () => $.process.hookEnv(),
    run: (/** @type {string[]} */ argv) => $.process.run(argv, { timeoutMs: 2000 }),
    open: (/** @type {string[]} */ argv) => $.process.open({ argv }),
    send: (/** @type {unknown} */ token, /** @type {string} */ text) => $.process.send({ token, text }),
    read: (/** @type {unknown} */ token) => $.process.read({ token }),
    close: (/** @type {unknown} */ token) => $.process.close({ token }),
    sessionId: () => $.session.id(),
    cwd: () => $.session.cwd(),
    projectRoot: () => $.session.root(),
    sessionModel: () => $.session.model(),
    usage: () => $.session.usage(),
    availableModels: () => $.settings.read({ key: "availableModels" }),
    permissionMode: () => $.state.get({ plugin: "engine", key: "mode" }),
    complete: (/** @type {Completion} */ call) => $.model.complete(call),
    note: (/** @type {string} */ text) =>
      $.session.append({ message: { type: "user", content: [{ type: "text", text }] } }),
    spawn: (/** @type {object} */ agent) => $.agent.spawn(agent),
    stopAgent: (/** @type {string} */ id) => $.tool.call({ tool: "TaskStop", task_id: id }),
  };
}

/** @param {On} on */
export function register(on) {
  const session = new Session();
  const prompts = new Prompts(session);
  const agents = new Agents(session);
  const bar = new Bar(session, agents);

  on("session.start", async ($, e, next) => {
    await $.command.register(COMMAND);
    await session.start(host($));
    await pinFromLaunch(host($), session);
    return next(e);
  });

  on("classic.SessionStart", async ($, e, next) => {
    if (!e.agent_id) await session.enter(host($), e.session_id, e.source);
    return next(e);
  });

  on("classic.PostModelSwitch", async ($, e, next) => {
    await pinModel(host($), session, e);
    return next(e);
  });

  on("command.run", { command: ["effort", "model"] }, async ($, e, next) => {
    const result = await next(e);
    await pinEffort(host($), session, result.text ?? "");
    return result;
  });

  on("command.run", { command: "cd" }, async ($, e, next) => {
    const result = await next(e);
    await session.survey(host($));
    return result;
  });

  on("command.run", { command: "tierwise" }, async ($, e) => ({
    text: await runCommand(host($), session, e.args),
    isTextDisplayOnly: true,
  }));

  on("prompt.submit", async ($, e, next) => {
    const prompt = await prompts.submit(host($), e);
    return "drop" in prompt ? prompt : next(prompt);
  });

  on("prompt.attachment", { type: "queued_command" }, async ($, e, next) => {
    if (!e.agentId) await prompts.joinTurn(host($), e.text);
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    if (!e.agentId) await prompts.startTurn(host($), e.text);
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    if (e.agentId) return yield* next(await agents.step(e, e.agentId));
    const response = yield* next(session.step(host($), e));
    if (response.usage) await session.count(host($), response.usage);
    return response;
  });

  // The route of an agent that the plugin starts itself is final. What that agent starts has the same origin.
  on("agent.spawn", ($, e, next) => {
    const isOwn = next.origin.plugin === $.plugin.name && !e.parentAgentId;
    return isOwn ? next(e) : agents.spawn(host($), e, next);
  });

  on("agent.report", async (_, e, next) =>
    (await agents.takeReport(e)) ? { consumed: "Tierwise started it" } : next(e),
  );

  on("classic.Stop", async ($, e, next) => {
    const result = await next(e);
    const block = result.block ?? (await agents.stop(host($), e, next.signal));
    return block ? { ...result, block } : result;
  });

  on("tool.check", { tool: WRITES_OR_RUNS }, async ($, e, next) => {
    const permission = await next(e);
    return permission.decision === "deny" ? permission : ((await guard(host($), session, agents, e)) ?? permission);
  }).catch((_, e, next) => withoutVerdict(session, e, "its hook failed") ?? next(e));

  on("tool.call", { tool: WRITES_OR_RUNS }, async ($, e, next) => {
    const result = await next(e);
    await reportTool(host($), session, e, result);
    return result;
  });

  on("ui.render", { component: "AbovePrompt" }, async ($, e, next) => {
    const row = e.props.hasSurvey ? undefined : await bar.draw(host($), $.ui.resolve(e).Text, e.props.bodyColumns);
    return row ?? next(e);
  });
}
