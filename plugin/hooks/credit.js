// Has a commit credit the model that writes it. Claude Code would name the session's.

/** @import { Agents } from './agents.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */

const MODEL_NAME = /(Claude (?:Haiku|Sonnet|Opus|Fable) \d+(?:\.\d+)?)(?: \([^)]*\))?/;

export class Credit {
  #session;
  #agents;
  /** The main agent's trailer as Claude Code words it, as that agent was last given it, and whether in a note. */
  #trailer = { hosts: "", given: "", isFromNote: false };
  /**
   * The turns that have made no request yet, by agent. The host words a trailer then, and does not say for whom.
   * @type {Set<string | undefined>}
   */
  #opening = new Set();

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
   * @param {string | undefined} agentId none for the main agent
   */
  async startTurn(host, agentId) {
    this.#opening.add(agentId);
    // The host repeats no trailer that it has given last, and knows nothing of a note.
    if (!agentId && this.#trailer.isFromNote) await this.followRoute(host);
  }

  /** @param {string | undefined} agentId */
  noteRequest(agentId) {
    this.#opening.delete(agentId);
  }

  /** @param {string} trailer as Claude Code words it */
  async reword(trailer) {
    const isMainOpening = this.#opening.has(undefined);
    const agentId = [...this.#opening].at(-1);
    if (agentId && !isMainOpening) return this.#naming(trailer, (await this.#agents.find(agentId))?.model);
    const given = this.#naming(trailer, this.#mainModel);
    if (isMainOpening) this.#trailer = { hosts: trailer, given, isFromNote: false };
    return given;
  }

  /**
   * Claude Code gives the trailer anew only with a prompt, so a model that takes over a turn gets it in a note.
   * @param {Host} host
   */
  async followRoute(host) {
    const given = this.#naming(this.#trailer.hosts, this.#mainModel);
    if (given === this.#trailer.given) return;
    this.#trailer = { ...this.#trailer, given, isFromNote: true };
    await host.note(`Another model has taken over. Where you would add the earlier line to a commit, add: ${given}`);
  }

  get #mainModel() {
    return this.#session.route?.model ?? this.#session.status.own_model;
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
