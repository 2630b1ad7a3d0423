// Carries out the program's offer to compact. Every compaction is Claude Code's own, with its hooks and all that it
// restores. Where its model would read the conversation cold, it reads a cheaper model's summary in its place.

/** @import { Compact, Compacted, Message } from '../types/host.js' */
/** @import { Offer } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
/** @typedef {(compact: Compact) => Promise<Compacted>} HostsOwn */
import { setEverywhere } from "./command.js";
import { dollars } from "./money.js";
import { isSameModel } from "./session.js";
import { askAbout, sideModel } from "./side.js";
import { ForcedCompaction } from "./variables.js";

const ANSWERS = ["Yes", "No", "Always", "Never"];
const NO_SUMMARY = "no whole summary came, so the conversation stays as it was";
/** It opens as Claude Code's own summary does, so that no reader of the transcript takes it for a prompt. */
const BEFORE_SUMMARY =
  "This session is being continued from a previous conversation, which an assistant has summarised. " +
  "The user did not write the summary, but their requests and rules in it still hold.";
const AFTER_SUMMARY = "That was the summary. The user did not write this note. The latest messages follow.";
const ADD_TO_SUMMARY =
  "The assistant's summary above will be kept word for word beside yours, so do not repeat it. " +
  "Give a short overview, and then only what it lacks and what any other instruction here asks for.";

export class Compaction {
  #session;
  /** @type {ForcedCompaction<{ offer: Offer, instructions?: string | null }>} */
  #forced = new ForcedCompaction();
  /** The summary that the host is working on, and its model's reply. @type {{ summary?: string, reply?: string }} */
  #running = {};
  /** The instructions of the project's subfolders that the conversation has. @type {Set<string>} */
  folderInstructions = new Set();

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
    const answer = offer.ask ? await this.#ask(host, offer) : { compacts: true, instructions: null };
    if (answer?.compacts) await this.#forced.start(host, { offer, instructions: answer.instructions });
  }

  /**
   * Ends the wait for a compaction, whether or not one came.
   * @param {Host} host
   */
  settle(host) {
    return this.#forced.end(host);
  }

  /**
   * @param {Host} host
   * @param {Compact} compact
   * @param {HostsOwn} hostsOwn
   * @returns {Promise<Compacted>}
   */
  async run(host, compact, hostsOwn) {
    if (compact.agentId)
      return this.#forced.isDue ? { skip: "only the main conversation is to be compacted" } : hostsOwn(compact);
    const session = this.#session;
    const isAhead = compact.trigger === "precompute";
    const agreed = isAhead ? undefined : await this.settle(host);
    const writer = agreed ? this.#writerOf(agreed.offer) : await sideModel(host, session, "summary_model");
    if (!agreed && !writer) return hostsOwn(compact);
    if (isAhead) return { skip: "the session's model does not have the conversation cached" };

    const instructions = joined(compact.instructions, agreed?.instructions);
    const reply = writer && (await askAbout(host, session, writer, { topic: "summary", text: instructions }));
    const summary = await this.#wholeSummary(reply);
    // Without a summary the host reads it all, unless that is not what was offered, or its model is not the user's.
    if (writer && !summary && (agreed || session.status.own_model)) {
      host.tell(NO_SUMMARY);
      return { skip: NO_SUMMARY };
    }
    const { result, isWhole } = await this.#throughHost(host, { ...compact, instructions }, summary, hostsOwn);
    if ("skip" in result) return result;
    if (!isWhole || agreed) host.tell(isWhole ? "the conversation is compacted, and your prompt goes on" : NO_SUMMARY);
    // It is too late to skip, so the conversation is handed back in place of what would have replaced it.
    if (!isWhole) return { messages: compact.messages };
    if (!summary) return result;
    // A summary of a summary would lose more, so the first is put beside the host's, as it is. The host restores a
    // subfolder's instructions only from the messages that brought them, which it has not been given.
    const kept = message("user", [BEFORE_SUMMARY, summary, ...this.folderInstructions].join("\n\n"));
    return { ...result, messages: result.messages.toSpliced(1, 0, kept) };
  }

  /**
   * Takes the reply of the host's model, and returns what the hooks after a compaction should get: the whole summary.
   * @param {string} reply
   */
  noteReply(reply) {
    const { summary } = this.#running;
    this.#running.reply = reply;
    return summary ? `<summary>\n${summary}\n</summary>\n${reply}` : reply;
  }

  /**
   * Runs the host's compaction, and tells whether a whole summary came. At its second try it accepts any reply.
   * @param {Host} host
   * @param {Compact} compact
   * @param {string | undefined} summary with none, the host reads the whole conversation
   * @param {HostsOwn} hostsOwn
   */
  async #throughHost(host, compact, summary, hostsOwn) {
    this.#running = { summary };
    const running = this.#running;
    const result = await hostsOwn(summary ? onSummary(compact, summary) : compact).finally(() => (this.#running = {}));
    const usage = "skip" in result ? undefined : result.usage;
    if (usage) await this.#session.countAside(host, "summary", { ...usage, model: this.#session.selected });
    // With no reply, the host has used a summary that it had written ahead.
    const isWhole = summary || running.reply === undefined || (await this.#wholeSummary(running.reply));
    return { result, isWhole };
  }

  /** @param {Offer} offer */
  #writerOf(offer) {
    return isSameModel(offer.model_id, this.#session.selected) ? undefined : this.#session.modelFor(offer);
  }

  /** @param {string | undefined} text */
  async #wholeSummary(text) {
    if (!text) return undefined;
    return (await this.#session.program?.call("read_summary", { text }).catch(() => undefined))?.summary ?? undefined;
  }

  /**
   * The question fails on Esc and where nobody can answer, and both mean no.
   * @param {Host} host
   * @param {Offer} offer
   */
  async #ask(host, { tokens, saving }) {
    const question =
      `Replace the conversation (${tokens.toLocaleString("en-US")} tokens) by a summary first, to save about ` +
      `${dollars(saving)}? Detail is lost. Always and Never last for all sessions. ` +
      'You can also type "yes, but keep …".';
    const text = await host.ask(question, ANSWERS).catch(() => "No");
    const answer = await this.#session.program?.call("read_offer_answer", { text }).catch(() => undefined);
    if (answer?.setting) host.tell(await setEverywhere(host, this.#session, "compact", answer.setting));
    else if (!answer?.compacts && text !== "No") host.tell("that was not taken for a yes, so nothing is compacted");
    return answer;
  }
}

/**
 * The same compaction, of a summary and of what its writer may not have seen: the last response, and the prompt or tool
 * results that wait after it.
 * @param {Compact} compact
 * @param {string} summary
 * @returns {Compact}
 */
function onSummary({ messages, instructions, ...rest }, summary) {
  let start = messages.findLastIndex(({ role }) => role === "assistant");
  while (messages[start - 1]?.role === "assistant") start -= 1;
  const earlier = [message("user", BEFORE_SUMMARY), message("assistant", summary), message("user", AFTER_SUMMARY)];
  const latest = messages.slice(Math.max(start, 0));
  return { ...rest, instructions: joined(instructions, ADD_TO_SUMMARY), messages: [...earlier, ...latest] };
}

/**
 * @param {Message['role']} role
 * @param {string} text
 * @returns {Message}
 */
function message(role, text) {
  return { role, text, toolUses: [] };
}

/** @param {(string | null | undefined)[]} texts */
function joined(...texts) {
  return texts.filter(Boolean).join("\n\n") || undefined;
}
