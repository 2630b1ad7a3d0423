// Has a commit credit the model that writes it. Claude Code would name the session's.

/** @import { Agents } from './agents.js' */
/** @import { PluginSession } from './session.js' */

const MODEL_NAME = /(Claude (?:Haiku|Sonnet|Opus|Fable) \d+(?:\.\d+)?)(?: \([^)]*\))?/;

export class Credit {
  #session;
  #agents;
  /** The main agent's trailer: as Claude Code words it, as it last passed it on, and as that agent last read it. */
  #trailer = { hosts: "", passedOn: "", read: "" };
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

  /** @param {string | undefined} agentId none for the main agent */
  noteTurn(agentId) {
    this.#opening.add(agentId);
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
    const reworded = this.#naming(trailer, this.#mainModel);
    // The host passes a trailer on only with a prompt, and only if it has changed.
    if (isMainOpening && reworded !== this.#trailer.passedOn)
      this.#trailer = { hosts: trailer, passedOn: reworded, read: reworded };
    return reworded;
  }

  /** A note for a model that has taken over a turn, if it has read another's trailer. */
  takeNote() {
    const trailer = this.#naming(this.#trailer.hosts, this.#mainModel);
    if (trailer === this.#trailer.read) return undefined;
    this.#trailer.read = trailer;
    return `Another model has taken over. Where you would add the earlier line to a commit, add: ${trailer}`;
  }

  /** The same for a prompt. The host knows nothing of notes, so after one it may pass nothing on. */
  takeNoteForPrompt() {
    return this.#trailer.read === this.#trailer.passedOn ? undefined : this.takeNote();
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
