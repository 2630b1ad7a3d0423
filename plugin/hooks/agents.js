// Routes subagents, and carries out what the program answers when a turn is about to end.

/** @import { Offered, Report, Signal, SkillPrompt, Spawn, Spawned, Stop, ToolCall } from '../types/host.js' */
/** @import { Answers, Assignment, Effort, Event, SecondLook } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
/**
 * @typedef {object} Subagent
 * @property {string} name
 * @property {number} [depth] as the program gave it
 * @property {string} [startedOn] the model of its first request, as the host has it
 * @property {string | null} [model] the one to send in its place, where a spawn could not set it or it has failed
 * @property {string | null} [fallback] the model to go on with if its own fails
 * @property {Effort | null} [effort]
 * @property {(answer?: string) => void} [finish] only while the plugin waits for its answer
 */
import { choiceOf } from "./pins.js";
import { effortOf } from "./text.js";

/** Room to think, before an answer of a few lines. */
const SECOND_LOOK_TOKENS = 8000;

export class Agents {
  #session;
  /** @type {Map<string, Subagent>} */
  #known = new Map();
  /** @type {Set<Promise<unknown>>} */
  #starting = new Set();
  /** @type {Set<string>} */
  #unreadable = new Set();
  /** By the id of the call. @type {Map<string, Effort | undefined>} */
  #askedEfforts = new Map();
  /** The agent of the program's own that is at work. @type {Pick<Assignment, "role" | "model" | "effort"> | undefined} */
  assignment;

  /** @param {PluginSession} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * An agent may begin before its spawn has told its id.
   * @param {string} id
   */
  async find(id) {
    if (!this.#known.has(id)) await Promise.allSettled(this.#starting);
    return this.#known.get(id);
  }

  /**
   * Notes an agent whose definition only the host can read, such as one from the SDK. It may name a model.
   * @param {Offered} offered
   */
  noteOffer({ agent }) {
    if (!this.#session.stored.agents?.[agent]) this.#unreadable.add(agent);
  }

  /**
   * Runs a call of the Agent tool. Its spawn does not carry the effort that it asks for.
   * @template Result
   * @param {ToolCall} call
   * @param {() => Promise<Result>} run
   */
  async call({ tool_use_id, effort }, run) {
    this.#askedEfforts.set(tool_use_id, effortOf(effort));
    return run().finally(() => this.#askedEfforts.delete(tool_use_id));
  }

  /**
   * @param {Host} host
   * @param {Spawn} spawn
   * @param {(spawn: Spawn) => Promise<Spawned>} start
   * @returns {Promise<Spawned>}
   */
  async spawn(host, spawn, start) {
    const name = spawn.subagentType;
    const parent = spawn.parentAgentId ? await this.find(spawn.parentAgentId) : undefined;
    if (spawn.resume) return this.#start(start(spawn), this.#known.get(spawn.resume.agentId) ?? { name });

    await this.#session.lateJudges.settle(host, this.#session);
    // Only a fork needs the main agent's route spelt out, as its last request had it.
    const caller = spawn.parentAgentId
      ? { model: parent?.model ?? spawn.parentModel, effort: parent?.effort }
      : (spawn.fork && this.#session.sent) || undefined;
    const decision = await this.#session.ask(host, "spawn", {
      prompt: spawn.prompt,
      agent: name,
      model: spawn.model,
      effort: this.#askedEfforts.get(spawn.tool_use_id),
      fork: spawn.fork,
      user_model: (await host.subagentVariable()) || undefined,
      session_model: this.#session.selected,
      parent: parent?.name,
      parent_id: spawn.parentAgentId,
      parent_model: caller?.model,
      parent_effort: effortOf(caller?.effort),
      depth: parent?.depth,
    });
    if (decision?.denied) return { deny: `Tierwise: ${decision.reasons.at(-1)?.text}` };
    const agent = { name, depth: decision?.depth };
    const routed = { ...agent, effort: decision?.effort, fallback: decision?.fallback_id };
    // A fork's spawn takes no model, so it goes on the requests.
    if (spawn.fork) return this.#start(start(spawn), { ...routed, model: decision?.model_id });
    const model = this.#session.modelFor(decision);
    if (!model || this.#unreadable.has(name)) return this.#start(start(spawn), agent);
    return this.#start(start({ ...spawn, model }), routed);
  }

  /**
   * Routes a skill that runs in an agent of its own, which raises neither a prompt nor a spawn.
   * @param {Host} host
   * @param {string} id
   * @param {SkillPrompt} skill
   */
  async adopt(host, id, { text, frontmatter }) {
    const { model, effort } = choiceOf(frontmatter);
    const name = typeof frontmatter.agent === "string" ? frontmatter.agent : "general-purpose";
    const user_model = model ?? ((await host.subagentVariable()) || undefined);
    // The skill's own model outranks its agent's.
    const agent = model ? undefined : name;
    const session_model = this.#session.selected;
    const decision = await this.#session.ask(host, "spawn", { prompt: text, agent, effort, user_model, session_model });
    const route = { model: this.#session.modelFor(decision), effort: decision?.effort };
    this.#known.set(id, { name, depth: decision?.depth, fallback: decision?.fallback_id, ...route });
  }

  /**
   * Reports the stop and runs the agents that follow from it. Returns the message that sends the model back, if any.
   * @param {Host} host
   * @param {Stop} stop
   * @param {Signal} signal
   */
  async stop(host, stop, signal) {
    /** @type {Event} */
    let event = { type: "stop", last_reply: stop.last_assistant_message, background_tasks: stop.background_tasks };
    for (;;) {
      /** @type {Answers['observe']['actions']} */
      const actions = (await this.#session.observe(host, event))?.actions ?? [];
      const next = actions.find(
        (action) => action.type === "spawn" || action.type === "second_look" || action.type === "send_back",
      );
      if (!next || next.type === "send_back") return next?.message;
      const answer = await (next.type === "spawn" ? this.#run(host, next, signal) : this.#look(host, next, signal));
      event = { type: "agent_finished", answer };
      if (signal.aborted) return undefined;
    }
  }

  /**
   * Makes the one request of a second look. An interrupt ends the wait.
   * @param {Host} host
   * @param {SecondLook} look
   * @param {Signal} signal
   */
  async #look(host, look, signal) {
    const { prompt, effort, deadline_ms: timeoutMs } = look;
    const model = this.#session.modelFor(look) ?? look.model;
    const call = host.complete({ model, prompt, effort: effort ?? undefined, maxTokens: SECOND_LOOK_TOKENS, timeoutMs });
    /** @type {Promise<undefined>} */
    const interrupted = new Promise((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
    const reply = await this.#wait(host, { ...look, role: "reviewer" }, Promise.race([call.catch(() => undefined), interrupted]));
    await this.#session.countCall(host, "assignment", reply);
    return reply?.text;
  }

  /**
   * Waits for work of the program's own, which the bar shows meanwhile.
   * @template Result
   * @param {Host} host
   * @param {Agents['assignment']} assignment
   * @param {Promise<Result>} work
   */
  async #wait(host, assignment, work) {
    this.assignment = assignment;
    host.redraw();
    try {
      return await this.#session.program?.idleUntil(host, work);
    } finally {
      this.assignment = undefined;
      host.redraw();
    }
  }

  /**
   * Takes the report of an agent that the plugin started, so that the main agent hears of it only through the program.
   * @param {Report} report
   */
  async takeReport({ agentId, status, text }) {
    const agent = await this.find(agentId);
    const finish = agent?.finish;
    if (!finish) return false;
    delete agent.finish;
    finish(status === "completed" ? text : undefined);
    return true;
  }

  /**
   * Starts an agent on its assigned route, and waits for its answer. An interrupt stops it.
   * @param {Host} host
   * @param {Assignment} assignment
   * @param {Signal} signal
   */
  async #run(host, assignment, signal) {
    const { role, agent: name, effort, prompt } = assignment;
    /** @type {Subagent} */
    const agent = { name, model: this.#session.modelFor(assignment), effort, fallback: assignment.fallback_id };
    /** @type {Promise<string | undefined>} */
    const answer = new Promise((resolve) => (agent.finish = resolve));
    // A plugin's own spawn takes only an alias, so an exact id goes on the requests.
    const spawn = { subagentType: name, description: `Tierwise ${role}`, prompt, model: assignment.model };
    const { agentId } = await this.#start(host.spawn(spawn), agent).catch(() => ({ agentId: undefined }));
    if (!agentId) return undefined;

    host.tell(`the ${role} starts on ${assignment.model}`);
    const interrupt = () => host.stopAgent(agentId).catch(() => agent.finish?.(undefined));
    if (signal.aborted) void interrupt();
    signal.addEventListener("abort", interrupt);
    return this.#wait(host, assignment, answer).finally(() => signal.removeEventListener("abort", interrupt));
  }

  /**
   * @param {Promise<Spawned>} spawning
   * @param {Subagent} agent
   */
  #start(spawning, agent) {
    const started = spawning.then((spawned) => {
      if (spawned.agentId) this.#known.set(spawned.agentId, agent);
      return spawned;
    });
    this.#starting.add(started);
    return started.finally(() => this.#starting.delete(started));
  }
}
