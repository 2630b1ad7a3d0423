// Carries out the program's offer to compact, and has every summary written by the model that the program names.

/** @import { Compact, Compacted, Message } from '../types/host.js' */
/** @import { Offer } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
import { setEverywhere } from "./command.js";
import { dollars } from "./money.js";
import { askAbout, sideModel } from "./side.js";
import { ForcedCompaction } from "./tricks.js";

const ANSWERS = ["Yes", "No", "Always", "Never"];

export class Compaction {
  #session;
  #forced = new ForcedCompaction();

  /** @param {PluginSession} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * Has Claude Code compact before the turn's first request, if the user agrees.
   * @param {Host} host
   * @param {Offer} offer
   */
  async consider(host, offer) {
    if (!offer.ask || (await this.#agrees(host, offer))) await this.#forced.start(host, offer);
  }

  /**
   * Ends the wait for a compaction, whether or not one came.
   * @param {Host} host
   */
  settle(host) {
    return this.#forced.end(host);
  }

  /**
   * With no result, Claude Code compacts in its own way.
   * @param {Host} host
   * @param {Compact} compact
   * @returns {Promise<Compacted | undefined>}
   */
  async run(host, { agentId, trigger, instructions, messages }) {
    if (agentId) return this.#forced.isDue ? { skip: "only the main conversation is to be compacted" } : undefined;
    const session = this.#session;
    if (session.settings?.hasCompactHooks) return undefined;
    const offer = trigger === "precompute" ? undefined : await this.settle(host);
    const model = offer ? session.modelFor(offer) : await sideModel(host, session);
    if (!model) return undefined;
    if (trigger === "precompute") return { skip: "the session's model does not have the conversation cached" };

    const summary = await askAbout(host, session, model, { topic: "summary", text: instructions });
    if (!summary) return offer && { skip: "no summary came, so the conversation stays as it was" };
    const text = `This summary replaces the earlier part of the conversation.\n\n${summary}`;
    return { messages: [{ role: "user", text, toolUses: [] }, ...fromLastResponse(messages)] };
  }

  /**
   * The question fails on Esc and where nobody can answer, and both mean no.
   * @param {Host} host
   * @param {Offer} offer
   */
  async #agrees(host, { tokens, saving }) {
    const size = tokens.toLocaleString("en-US");
    const question = `Replace the conversation (${size} tokens) by a summary first, to save about ${dollars(saving)}?`;
    const answer = await host.ask(question, ANSWERS).catch(() => "No");
    if (answer === "Always") host.tell(await setEverywhere(host, this.#session, "compact", "auto"));
    if (answer === "Never") host.tell(await setEverywhere(host, this.#session, "compact", "off"));
    return answer === "Yes" || answer === "Always";
  }
}

/**
 * What the summary's writer may not have seen: the last response, and the prompt or tool results that wait after it.
 * @param {Message[]} messages
 */
function fromLastResponse(messages) {
  let start = messages.findLastIndex((message) => message.role === "assistant");
  while (messages[start - 1]?.role === "assistant") start -= 1;
  return messages.slice(Math.max(start, 0));
}
