// Has a commit credit the model that writes it. Claude Code would name the session's.

/** @import { Agents } from './agents.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */

const MODEL_NAME = /(Claude (?:Haiku|Sonnet|Opus|Fable) \d+(?:\.\d+)?)(?: \([^)]*\))?/;

export class Credit {
  #session;
  #agents;
  /** The main agent's trailer as Claude Code words it, and as that agent was last given it. */
  #trailer = { hosts: "", given: "" };
  /** The host does not say whom a trailer is for. It words an agent's between its start and its first request. @type {Set<string>} */
  #opening = new Set();
  #isTurnOpening = false;

  /**
   * @param {PluginSession} session
   * @param {Agents} agents
   */
  constructor(session, agents) {
    this.#session = session;
    this.#agents = agents;
  }

  /**
   * @param {string | undefined} agentId none for the main agent
   * @param {boolean} isOpening whether its turn has started, and has made no request yet
   */
  noteTurn(agentId, isOpening) {
    if (!agentId) this.#isTurnOpening = isOpening;
    else if (isOpening) this.#opening.add(agentId);
    else this.#opening.delete(agentId);
  }

  /** @param {string} trailer as Claude Code words it */
  async reword(trailer) {
    const [agentId] = this.#opening;
    if (agentId && !this.#isTurnOpening) return this.#naming(trailer, (await this.#agents.find(agentId))?.model);
    const reworded = this.#naming(trailer, this.#session.route?.model);
    if (this.#isTurnOpening) this.#trailer = { hosts: trailer, given: reworded };
    return reworded;
  }

  /**
   * Claude Code gives the trailer anew only with a prompt, so a model that takes over a turn gets it in a note.
   * @param {Host} host
   */
  async followRoute(host) {
    const trailer = this.#naming(this.#trailer.hosts, this.#session.route?.model);
    if (trailer === this.#trailer.given) return;
    this.#trailer.given = trailer;
    await host.note(`Another model has taken over. Where you would add the earlier line to a commit, add: ${trailer}`);
  }

  /**
   * @param {string} trailer
   * @param {string | null | undefined} model none if the host's own choice runs
   */
  #naming(trailer, model) {
    if (!model || this.#session.settings?.hasOwnCredit) return trailer;
    const id = this.#session.served(model)?.id ?? "";
    const [, initial = "", rest = "", version = ""] = /^claude-([a-z])([a-z]+)-([\d-]+)$/.exec(id) ?? [];
    const name = version ? `Claude ${initial.toUpperCase()}${rest} ${version.replace("-", ".")}` : "Claude Code";
    return trailer.replace(MODEL_NAME, (whole, hostsName) => (hostsName === name ? whole : name));
  }
}
