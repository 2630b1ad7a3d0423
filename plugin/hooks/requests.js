// Sends each request on its route, and again on another model when the routed one fails.

/** @import { Response, Send, Step, StepResult } from '../types/host.js' */
/** @import { Event } from '../types/wire.js' */
/** @import { Agents, Subagent } from './agents.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
import { isSameModel } from "./session.js";
import { Retries, probeStatus, readToContent } from "./tricks.js";

export class Requests {
  #session;
  #agents;
  retries = new Retries();
  /** The last turn in which a main request was left without a response. @type {string | undefined} */
  #failedTurn;

  /**
   * @param {PluginSession} session
   * @param {Agents} agents
   */
  constructor(session, agents) {
    this.#session = session;
    this.#agents = agents;
  }

  /**
   * @param {Host} host
   * @param {Step} step
   * @param {Send} send
   * @returns {Response}
   */
  async *ofMain(host, step, send) {
    const session = this.#session;
    const isRoutable = await this.#isOnUsersModel(host, step);
    /** @type {StepResult | undefined} */
    let result;
    try {
      for (const tried = new Set(); !result;) {
        const sent = isRoutable ? session.onRoute(step) : step;
        session.show(host, sent);
        // The user's own chain of fallbacks is for the session's model, and needs the host's retries.
        const hasChain = isSameModel(sent.model, step.model) && session.hasFallbackChain;
        // The program answers a failure with the next model. It names the same again when no other may take over.
        const isLeftToHost = !isRoutable || !session.route?.model || hasChain || tried.has(sent.model);
        tried.add(sent.model);
        result = yield* isLeftToHost ? this.#insist(host, sent, send) : this.#attempt(host, sent, send);
      }
    } finally {
      if (!result?.stopReason) this.#failedTurn = step.turnId;
    }
    if (result.usage) await session.count(host, result.usage);
    return result;
  }

  /**
   * @param {Host} host
   * @param {Step} step
   * @param {Send} send
   * @returns {Response}
   */
  async *ofAgent(host, step, send) {
    const agent = await this.#agents.find(step.agentId ?? "");
    const result = yield* this.#sendForAgent(host, agent, step, send);
    if (result.usage) await this.#session.countAside(host, agent?.finish ? "assignment" : "subagent", result.usage);
    return result;
  }

  /**
   * @param {Host} host
   * @param {Subagent | undefined} agent
   * @param {Step} step
   * @param {Send} send
   * @returns {Response}
   */
  async *#sendForAgent(host, agent, step, send) {
    if (!agent) return yield* this.#insist(host, step, send);
    agent.startedOn ??= step.model;
    // Any other model is the host's own fallback.
    if (step.model !== agent.startedOn) return yield* this.#insist(host, step, send);

    const sent = { ...step, model: agent.model ?? step.model, effort: agent.effort ?? step.effort };
    const model = agent.fallback;
    if (!model) return yield* this.#insist(host, sent, send);
    const result = yield* this.#attempt(host, sent, send);
    if (result) return result;
    agent.model = model;
    agent.fallback = null;
    return yield* this.#insist(host, { ...sent, model }, send);
  }

  /**
   * Whether the host means a request for the user's model. It puts another there for a skill, and after a failure. Its
   * stronger model for plan mode is no choice of either kind.
   * @param {Host} host
   * @param {Step} step
   */
  async #isOnUsersModel(host, step) {
    if (isSameModel(step.model, this.#session.selected)) return true;
    return step.turnId !== this.#failedTurn && (await host.isPlanMode());
  }

  /**
   * Sends a request as the host would, with all its retries.
   * @param {Host} host
   * @param {Step} step
   * @param {Send} send
   * @returns {Response}
   */
  async *#insist(host, step, send) {
    const release = await this.retries.bePatient(host);
    try {
      return yield* send(step);
    } finally {
      await release();
    }
  }

  /**
   * Sends a request that another model could take. If it fails before any content, it shows nothing and gives nothing.
   * @param {Host} host
   * @param {Step} step
   * @param {Send} send
   * @returns {AsyncGenerator<{ kind: string }, StepResult | undefined>}
   */
  async *#attempt(host, step, send) {
    const release = await this.retries.hurry(host);
    try {
      const stream = send(step);
      const { held, piece, hasFailed } = await readToContent(stream);
      if (hasFailed && !send.signal.aborted) {
        await this.#reportFailure(host, step.model);
        return undefined;
      }
      await release();
      yield* held;
      if (piece.done) return piece.value;
      yield piece.value;
      return yield* stream;
    } finally {
      await release();
    }
  }

  /**
   * @param {Host} host
   * @param {string} model
   */
  async #reportFailure(host, model) {
    const status = await probeStatus(host, model);
    // With no connection, no model is to blame.
    if (status === null) return;
    /** @type {Event} */
    const event = { type: "failed", model, status, at: await host.seconds() };
    if (!(await this.#session.observe(host, event))) this.#session.route = undefined;
  }
}
