// Sends each request on its route, and again on another model when the routed one fails.

/** @import { Chunk, Response, Send, Step, StepResult } from '../types/host.js' */
/** @import { Event } from '../types/wire.js' */
/** @import { Agents, Subagent } from './agents.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
/** @typedef {{ result?: StepResult, hasRefused?: boolean, substitute?: string | null }} Attempt */
import { isSameModel } from "./session.js";
import { probeStatus, readToContent } from "./tricks.js";
import { ExplicitEffort, Retries } from "./variables.js";

export class Requests {
  #session;
  #agents;
  #retries = new Retries();
  #effort = new ExplicitEffort();
  /** The last main request, as the host had it, that got no answer or a refusal. @type {Step | undefined} */
  #unanswered;

  /**
   * @param {PluginSession} session
   * @param {Agents} agents
   */
  constructor(session, agents) {
    this.#session = session;
    this.#agents = agents;
  }

  /** @param {Host} host */
  async start(host) {
    await Promise.all([this.#retries.start(host), this.#effort.start(host)]);
  }

  /**
   * @param {Host} host
   * @param {Step} step
   * @param {Send} next
   * @returns {Response}
   */
  async *ofMain(host, step, next) {
    const session = this.#session;
    const mode = await host.permissionMode();
    await session.followMode(host, mode);
    const isRoutable = this.#isOnUsersModel(step, mode);
    const send = this.#sender(host, step, next);
    const isOwn = (/** @type {Step} */ sent) => isSameModel(sent.model, session.status.own_model ?? step.model);
    /** @type {StepResult | undefined} */
    let result;
    try {
      for (const tried = new Set(); !result;) {
        const sent = isRoutable ? session.onRoute(step) : step;
        session.show(host, sent);
        // The host has fallbacks of its own for the session's model: the user's chain, and one for a second refusal.
        const hasFallback =
          isSameModel(sent.model, step.model) && (session.hasFallbackChain || this.#unanswered?.turnId === step.turnId);
        // The program answers a failure with the next model. It names the same again when no other may take over.
        const isLeftToHost = !isRoutable || !session.route?.model || hasFallback || tried.has(sent.model);
        tried.add(sent.model);
        /** @type {Attempt} */
        const attempt = isLeftToHost
          ? { result: yield* this.#insist(host, sent, send) }
          : yield* this.#attempt(host, sent, send, isOwn(sent));
        result = attempt.result;
        if (result?.usage) await session.count(host, result.usage);
        if (isRoutable && !isOwn(sent) && isRefused(attempt))
          await this.#report(host, { model: sent.model, refused: true });
      }
    } finally {
      if (!result?.stopReason || isRefused({ result })) this.#unanswered = step;
    }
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
   * @param {Send} next
   * @returns {Response}
   */
  async *#sendForAgent(host, agent, step, next) {
    if (!agent) return yield* this.#insist(host, step, next);
    agent.startedOn ??= step.model;
    // Any other model is the host's own fallback.
    if (step.model !== agent.startedOn) return yield* this.#insist(host, step, next);

    const send = this.#sender(host, step, next);
    const onRoute = () => ({ ...step, model: agent.model ?? step.model, effort: agent.effort ?? step.effort });
    while (agent.fallback) {
      const attempt = yield* this.#attempt(host, onRoute(), send, false);
      if (attempt.substitute && attempt.substitute !== agent.model) agent.model = attempt.substitute;
      else if (!attempt.result || isRefused(attempt)) [agent.model, agent.fallback] = [agent.fallback, null];
      if (attempt.result) return attempt.result;
    }
    return yield* this.#insist(host, onRoute(), send);
  }

  /**
   * Whether the host means a request for the user's model. It puts another there for a skill, and after a failure or a
   * refusal. Its stronger model for plan mode is no choice of either kind.
   * @param {Step} step
   * @param {string} mode
   */
  #isOnUsersModel(step, mode) {
    const before = this.#unanswered;
    if (before?.turnId === step.turnId && before.model !== step.model) return false;
    return isSameModel(step.model, this.#session.selected) || mode === "plan";
  }

  /**
   * A way to send a step on any route, which keeps the route's effort.
   * @param {Host} host
   * @param {Step} step as the host has it
   * @param {Send} next
   * @returns {Send}
   */
  #sender(host, step, next) {
    const send = (/** @type {Step} */ sent) => {
      const usual = this.#session.served(sent.model)?.default_effort;
      const wouldBeLost =
        sent.effort && sent.effort === step.effort && sent.effort !== usual && !isSameModel(sent.model, step.model);
      return wouldBeLost ? this.#effort.send(host, sent, next) : next(sent);
    };
    return Object.assign(send, { signal: next.signal });
  }

  /**
   * Sends a request as the host would, with all its retries.
   * @param {Host} host
   * @param {Step} step
   * @param {Send} send
   * @returns {Response}
   */
  async *#insist(host, step, send) {
    const release = await this.#retries.bePatient(host);
    try {
      return yield* send(step);
    } finally {
      await release();
    }
  }

  /**
   * Sends a request that another model could take. If it fails or is refused before any content, it shows nothing and
   * gives no result.
   * @param {Host} host
   * @param {Step} step
   * @param {Send} send
   * @param {boolean} isOwn whether it goes to the user's own model, whose refusal is the host's to deal with
   * @returns {AsyncGenerator<Chunk, Attempt>}
   */
  async *#attempt(host, step, send, isOwn) {
    const release = await this.#retries.hurry(host);
    try {
      const stream = send(step);
      const { held, piece, hasFailed, hasRefused } = await readToContent(stream);
      if (hasRefused && !isOwn) return { hasRefused };
      if (hasFailed && !send.signal.aborted) {
        const status = await probeStatus(host, step.model);
        // With no connection, no model is to blame.
        return status === null ? {} : { substitute: await this.#report(host, { model: step.model, status }) };
      }
      await release();
      yield* held;
      if (piece.done) return { result: piece.value };
      yield piece.value;
      return { result: yield* stream };
    } finally {
      await release();
    }
  }

  /**
   * Returns another version of the model, if one is to be tried.
   * @param {Host} host
   * @param {Omit<Extract<Event, { type: "failed" }>, "type">} failure
   */
  async #report(host, failure) {
    const answer = await this.#session.observe(host, { type: "failed", ...failure, at: await host.seconds() });
    if (!answer) this.#session.route = undefined;
    return answer?.substitute_id;
  }
}

/**
 * A refusal in the middle of an answer has been shown. The host then makes one more request, which can go elsewhere.
 * @param {Attempt} attempt
 */
function isRefused({ hasRefused, result }) {
  return hasRefused || result?.stopReason === "refusal";
}
