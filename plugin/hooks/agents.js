// Routes subagents, and carries out what the program answers when a turn is about to end.

/** @import { Report, Signal, Spawn, Spawned, Step, Stop } from '../types/host.js' */
/** @import { Assignment } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { Session } from './session.js' */
/**
 * @typedef {object} Subagent
 * @property {string} name
 * @property {number} depth
 * @property {string} [model] only for a fork, whose spawn takes none
 * @property {string | number | null} [effort]
 * @property {(answer?: string) => void} [finish] only while the plugin waits for its answer
 */

/** The kinds of background task that are agents. A server that runs in a shell is none. */
const AGENT_TASKS = ["subagent", "workflow"];

export class Agents {
  #session;
  /** @type {Map<string, Subagent>} */
  #known = new Map();
  /** @type {Set<Promise<unknown>>} */
  #starting = new Set();
  /** The agent of the program's own that is at work. @type {Assignment | undefined} */
  assignment;

  /** @param {Session} session */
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
   * Puts on a request what a spawn cannot set.
   * @param {Step} step
   * @param {string} id
   */
  async step(step, id) {
    const { model = step.model, effort } = (await this.find(id)) ?? {};
    return { ...step, model, ...(typeof effort === "string" && { effort }) };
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
    const depth = parent?.depth ?? (spawn.parentAgentId ? 1 : 0);
    const agent = { name, depth: depth + 1 };
    if (spawn.resume) return this.#start(start(spawn), this.#known.get(spawn.resume.agentId) ?? agent);

    const { available } = this.#session;
    const request = { prompt: spawn.prompt, agent: name, model: spawn.model, parent: parent?.name, depth, available };
    const decision = await this.#session.ask(host, "spawn", request);
    if (decision?.denied) return { deny: `Tierwise: ${decision.reasons.at(-1)?.text}` };
    if (spawn.fork) {
      // A fork shares its parent's cache only on the parent's route. The host would give it the session's model.
      const { model, effort } = (spawn.parentAgentId ? parent : this.#session.sent) ?? {};
      return this.#start(start(spawn), { ...agent, model, effort });
    }
    const model = this.#session.spell(decision);
    return this.#start(start(model ? { ...spawn, model } : spawn), { ...agent, effort: decision?.effort });
  }

  /**
   * Reports the stop and runs the agents that follow from it. Returns the message that sends the model back, if any.
   * @param {Host} host
   * @param {Stop} stop
   * @param {Signal} signal
   */
  async stop(host, stop, signal) {
    const background = stop.background_tasks?.some((task) => AGENT_TASKS.includes(task.type));
    /** @type {object} */
    let event = { type: "stop", last_reply: stop.last_assistant_message, background };
    for (;;) {
      const actions = (await this.#session.observe(host, event))?.actions ?? [];
      const next = actions.find((action) => action.type === "spawn" || action.type === "send_back");
      if (next?.type !== "spawn") return next && "message" in next ? next.message : undefined;
      event = { type: "agent_finished", answer: await this.#run(host, next, signal) };
      if (signal.aborted) return undefined;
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
    const agent = { name, depth: 1, effort };
    /** @type {Promise<string | undefined>} */
    const answer = new Promise((resolve) => (agent.finish = resolve));
    const spawn = {
      subagentType: name,
      description: `Tierwise ${role}`,
      prompt,
      model: this.#session.spell(assignment),
    };
    const { agentId } = await this.#start(host.spawn(spawn), agent).catch(() => ({ agentId: undefined }));
    if (!agentId) return undefined;

    host.tell(`the ${role} starts on ${assignment.model}`);
    this.assignment = assignment;
    host.redraw();
    const interrupt = () => host.stopAgent(agentId).catch(() => agent.finish?.(undefined));
    if (signal.aborted) void interrupt();
    signal.addEventListener("abort", interrupt);
    try {
      return await this.#session.program?.idleUntil(host, answer);
    } finally {
      signal.removeEventListener("abort", interrupt);
      this.assignment = undefined;
      host.redraw();
    }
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
