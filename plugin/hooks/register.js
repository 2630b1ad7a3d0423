// Connects Claude Code's events to `tierwise pipe`. Every rule lives in that program.
// A hook that throws is skipped, so routing fails open. The guard has a `.catch`, so it fails closed.

/** @import { Completion, Engine, On, OwnSpawn, SettingsSource } from '../types/host.js' */
import { Agents } from "./agents.js";
import { Bar } from "./bar.js";
import { COMMAND, runCommand } from "./command.js";
import { Compaction } from "./compaction.js";
import { Credit } from "./credit.js";
import { Pins } from "./pins.js";
import { Prompts } from "./prompts.js";
import { Requests } from "./requests.js";
import { PluginSession } from "./session.js";
import { answerAside } from "./side.js";
import { guard, reportTool, withoutVerdict } from "./tools.js";

/** @typedef {ReturnType<typeof host>} Host */

/**
 * Every call that the plugin makes on Claude Code, which lets `$` itself go no further than this file.
 * @param {Engine} $
 */
function host($) {
  return {
    pluginRoot: $.plugin.root,
    tell: (/** @type {string} */ text) => $.ui.log(text),
    ask: (/** @type {string} */ question, /** @type {string[]} */ options) =>
      $.ui.ask(question, { options, header: "Tierwise" }),
    redraw: () => $.ui.invalidate("ui.render"),
    now: () => $.clock.now(),
    seconds: async () => Math.floor((await $.clock.now()) / 1000),
    after: (/** @type {number} */ ms, /** @type {() => void} */ run) => $.clock.after(ms, run),
    every: (/** @type {number} */ ms, /** @type {() => void} */ run) => $.clock.every(ms, run),
    emptyComposer: () => $.prompt.fill({ text: "", mode: "replace" }),
    readFile: (/** @type {string} */ path) => $.fs.read(path),
    exists: (/** @type {string} */ path) => $.fs.exists(path),
    ownVariables: {
      TIERWISE_BIN: () => $.env.get("TIERWISE_BIN"),
      TIERWISE_GUARD: () => $.env.get("TIERWISE_GUARD"),
      TIERWISE_HOME: () => $.env.get("TIERWISE_HOME"),
    },
    folderVariables: () =>
      Promise.all([$.env.get("HOME"), $.env.get("XDG_CONFIG_HOME"), $.env.get("XDG_DATA_HOME"), $.env.get("APPDATA")]),
    effortVariable: () => $.env.get("CLAUDE_CODE_EFFORT_LEVEL"),
    setEffortVariable: (/** @type {string | undefined} */ level) => $.env.set("CLAUDE_CODE_EFFORT_LEVEL", level),
    entrypoint: () => $.env.get("CLAUDE_CODE_ENTRYPOINT"),
    subagentVariable: () => $.env.get("CLAUDE_CODE_SUBAGENT_MODEL"),
    betasVariable: () => $.env.get("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"),
    aliasVariables: () =>
      Promise.all([
        $.env.get("ANTHROPIC_DEFAULT_HAIKU_MODEL"),
        $.env.get("ANTHROPIC_DEFAULT_SONNET_MODEL"),
        $.env.get("ANTHROPIC_DEFAULT_OPUS_MODEL"),
      ]),
    providerVariables: () =>
      Promise.all([
        $.env.get("CLAUDE_CODE_USE_BEDROCK"),
        $.env.get("CLAUDE_CODE_USE_VERTEX"),
        $.env.get("CLAUDE_CODE_USE_FOUNDRY"),
      ]),
    retryLimit: () => $.env.get("CLAUDE_CODE_MAX_RETRIES"),
    setRetryLimit: (/** @type {string | undefined} */ limit) => $.env.set("CLAUDE_CODE_MAX_RETRIES", limit),
    compactThreshold: () => $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    setCompactThreshold: (/** @type {string | undefined} */ percent) =>
      $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", percent),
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
    messages: () => $.session.messages(),
    apiMessages: () => $.session.messages({ as: "api" }),
    info: () => $.session.info(),
    settings: (/** @type {SettingsSource | undefined} */ source = undefined) => $.settings.read({ source }),
    configRows: () => $.config.list().catch(() => []),
    permissionMode: async () => (await $.state.get({ plugin: "engine", key: "mode" })).value,
    addedFolders: async () =>
      (await $.state.get({ plugin: "engine", key: "rules" })).value?.directories.map((folder) => folder.path),
    complete: (/** @type {Completion} */ call) => $.model.complete(call),
    note: (/** @type {string} */ text) =>
      $.session.append({ message: { type: "user", content: [{ type: "text", text }] } }),
    spawn: (/** @type {OwnSpawn} */ agent) => $.agent.spawn(agent),
    stopAgent: (/** @type {string} */ id) => $.tool.call({ tool: "TaskStop", task_id: id }),
  };
}

/** @param {On} on */
export function register(on) {
  const session = new PluginSession();
  const pins = new Pins(session);
  const compaction = new Compaction(session);
  const prompts = new Prompts(session, pins, compaction);
  const agents = new Agents(session);
  const requests = new Requests(session, agents);
  const credit = new Credit(session, agents);
  const bar = new Bar(session, agents);

  on("session.start", async ($, e, next) => {
    await $.command.register(COMMAND);
    await Promise.all([session.start(host($), e.isInteractive), requests.start(host($))]);
    await pins.fromLaunch(host($));
    return next(e);
  });

  on("classic.SessionStart", async ($, e, next) => {
    if (!e.agent_id && e.source !== "compact") compaction.folderInstructions.clear();
    if (!e.agent_id) await session.enter(host($), e.session_id, e.source);
    return next(e);
  });

  on("classic.PostModelSwitch", async ($, e, next) => {
    await pins.fromSwitch(host($), e);
    return next(e);
  });

  on("session.append", { door: "command" }, async ($, e, next) => {
    await pins.fromCommand(host($), e);
    return next(e);
  });

  // This comes before the block's tool call is checked, and the response's usage only afterwards.
  on("session.append", { door: "response" }, (_, e, next) => {
    if (!e.agentId && e.origin.kind === "model") session.ranOn = e.origin.model;
    return next(e);
  });

  on("command.run", { command: "cd" }, async ($, e, next) => {
    const result = await next(e);
    await session.refreshSettings(host($));
    return result;
  });

  on("command.run", { command: "tierwise" }, async ($, e) => ({
    text: await runCommand(host($), session, e.args),
    isTextDisplayOnly: true,
  }));

  on("command.run", { command: ["btw", "recap"] }, async ($, e, next) => {
    const text = await answerAside(host($), session, e);
    return text ? { text, isTextDisplayOnly: true } : next(e);
  });

  on("session.compact", ($, e, next) => compaction.run(host($), e, next));

  on("classic.PostCompact", (_, e, next) =>
    next(e.agent_id ? e : { ...e, compact_summary: compaction.noteReply(e.compact_summary) }),
  );

  on("attribution.text", { kind: "commit" }, async (_, e, next) => {
    const { text } = await next(e);
    return { text: await credit.reword(text) };
  });

  on("prompt.submit", async ($, e, next) => {
    const prompt = await prompts.submit(host($), e);
    if ("drop" in prompt) return prompt;
    const note = credit.takeNoteForPrompt();
    return next(note ? { ...prompt, context: [...(prompt.context ?? []), note] } : prompt);
  });

  on("prompt.attachment", { type: "queued_command" }, async ($, e, next) => {
    if (!e.agentId) await prompts.joinTurn(host($), e.text);
    return next(e);
  });

  on("prompt.attachment", { type: "nested_memory" }, async (_, e, next) => {
    const result = await next(e);
    if (!e.agentId && result.text) compaction.folderInstructions.add(result.text);
    return result;
  });

  on("skill.prompt", (_, e, next) => {
    pins.noteSkill(e);
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    credit.noteTurn(e.agentId);
    const fork = pins.forkedSkill(e.text);
    if (!e.agentId) await prompts.startTurn(host($), e.text);
    else if (fork) await agents.adopt(host($), e.agentId, fork);
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    credit.noteRequest(e.agentId);
    if (e.agentId) return yield* requests.ofAgent(host($), e, next);
    await compaction.settle(host($));
    await pins.fromStep(host($), e);
    return yield* requests.ofMain(host($), e, next);
  });

  on("agent.offer", { source: "flagSettings" }, (_, e, next) => {
    agents.noteOffer(e);
    return next(e);
  });

  on("agent.offer", { source: "built-in" }, (_, e, next) => {
    session.builtInAgents.add(e.agent);
    return next(e);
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

  on("tool.check", async ($, e, next) => {
    const permission = await next(e);
    return permission.decision === "deny" ? permission : ((await guard(host($), session, agents, e)) ?? permission);
  }).catch(($, e, next) => withoutVerdict(host($), session, e, "its hook failed") ?? next(e));

  // A call's denial can move the route, and so can its result.
  on("tool.call", async ($, e, next) => {
    const result = await next(e);
    const note = next.signal.aborted || e.agentId ? undefined : credit.takeNote();
    if (note) await host($).note(note);
    return result;
  });

  // Unlike `tool.call`, this fires only for a call that is allowed.
  on("tool.run", async ($, e, next) => {
    const result = await (e.tool === "Agent" ? agents.call(e, () => next(e)) : next(e));
    if (e.tool === "Skill" && !e.agentId && !result.isError) await pins.fromSkill(host($), result.result?.commandName);
    if (!next.signal.aborted) await reportTool(host($), session, e, result);
    return result;
  });

  on("ui.render", { component: "AbovePrompt" }, async ($, e, next) => {
    const row = e.props.hasSurvey ? undefined : await bar.draw(host($), $.ui.resolve(e).Text, e.props.bodyColumns);
    return row ?? next(e);
  });
}
