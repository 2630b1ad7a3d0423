// Routes each prompt, with the judges when the program asks for them.

/** @import { Prompt } from '../types/host.js' */
/** @import { Requests } from '../types/wire.js' */
/** @import { Compaction } from './compaction.js' */
/** @import { Pins } from './pins.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
import { consult } from "./judges.js";
import { meterOf } from "./money.js";
import { WaitingPrompts, clearDroppedPrompt } from "./tricks.js";

/** The origins of text that the user wrote. Any other, such as a notification or a peer's message, keeps the route. */
const USERS_OWN = new Set(["composer", "bridge", "sdk", "slack-ping", "scheduled-trigger"]);

export class Prompts {
  #session;
  #pins;
  #compaction;
  /** The host decides later whether each joins the running turn or starts its own. */
  #waiting = new WaitingPrompts();
  /** The slash command of the last routed prompt. Its skill is loaded after the route. @type {string | undefined} */
  #command;

  /**
   * @param {PluginSession} session
   * @param {Pins} pins
   * @param {Compaction} compaction
   */
  constructor(session, pins, compaction) {
    this.#pins = pins;
    this.#session = session;
    this.#compaction = compaction;
  }

  /**
   * @param {Host} host
   * @param {Prompt} typed
   * @returns {Promise<Prompt | { drop: string }>}
   */
  async submit(host, typed) {
    if (!this.#session.isActive || !USERS_OWN.has(typed.origin.kind)) return typed;
    if (typed.turnId) return this.#hold(typed);
    this.#waiting.take(typed.text);
    const decision = await this.#route(host, typed);
    if (hasOnlyCommands(typed, decision?.prompt)) {
      this.#session.decide(host, undefined);
      clearDroppedPrompt(host);
      return { drop: "that was a command for Tierwise, and it is done. Nothing was sent to Claude." };
    }
    const text = (typed.command ? undefined : decision?.prompt) ?? typed.text;
    return { ...typed, text, ...(decision?.directive && { context: [...(typed.context ?? []), decision.directive] }) };
  }

  /**
   * @param {Host} host
   * @param {string} text what the host has put into the running turn
   */
  async joinTurn(host, text) {
    for (const typed of this.#waiting.take(text))
      await this.#session.observe(host, { type: "interjection", prompt: typed.text });
  }

  /**
   * @param {Host} host
   * @param {string} text what the turn starts with
   */
  async startTurn(host, text) {
    const [first, ...others] = this.#waiting.take(text);
    const decision = first && (await this.#route(host, first));
    await this.#pins.fromSkill(host, this.#command);
    this.#command = undefined;
    if (decision?.directive) await host.note(decision.directive);
    for (const typed of others) await this.#session.observe(host, { type: "interjection", prompt: typed.text });
  }

  /**
   * The text can change only now, so a request outside the conversation takes its commands off.
   * @param {Prompt} typed
   */
  async #hold(typed) {
    const isKept = typed.command || this.#session.status.mode === "off";
    const routing = isKept ? undefined : this.#session.program?.call("route", { prompt: typed.text });
    const prompt = (await routing?.catch(() => undefined))?.prompt;
    if (hasOnlyCommands(typed, prompt)) return { drop: "Tierwise takes a command with no prompt only between turns. `/tierwise reset` works at any time." };
    const text = prompt ?? typed.text;
    this.#waiting.add(typed, text);
    return { ...typed, text };
  }

  /**
   * @param {Host} host
   * @param {Prompt} typed
   */
  async #route(host, typed) {
    const session = this.#session;
    await session.lateJudges.settle(host, session);
    session.route = undefined;
    await this.#compaction.settle(host);
    const [usage, now, mode, info] = await Promise.all([
      host.usage(),
      host.now(),
      host.permissionMode(),
      host.info(),
      this.#pins.fromSettings(host),
    ]);
    const { settings } = session;
    /** @type {Requests['route']} */
    const request = {
      prompt: typed.text,
      session_model: session.selected,
      context_tokens: usage.context.tokens,
      cache_ttl: usage.promptCache?.ttl,
      meter: meterOf(usage, now),
      plan_mode: mode === "plan",
      attachments: typed.attachments?.length,
      available: settings?.available,
      host: { compact: settings?.canCompact, late_judges: true, second_look: true },
      setup: session.setup(mode, info),
    };
    let decision = await session.ask(host, "route", request);
    const { judges } = decision ?? {};
    if (judges && !judges.late) {
      const again = (/** @type {Requests['route']['judge_replies']} */ judge_replies) =>
        session.ask(host, "route", { ...request, judge_replies });
      decision = await (hasOnlyCommands(typed, decision?.prompt) ? again({}) : consult(host, session, judges, again));
    }
    session.prompt = decision?.prompt ?? typed.text;
    session.decide(host, decision);
    if (judges?.late) session.lateJudges.start(session, judges);
    this.#command = typed.command?.name;
    const offer = decision?.actions.find((action) => action.type === "compact");
    if (offer) await this.#compaction.consider(host, offer);
    return decision;
  }
}

/**
 * @param {Prompt} typed
 * @param {string | null | undefined} rest the text without its commands, if it had any
 */
function hasOnlyCommands(typed, rest) {
  return rest?.trim() === "" && !typed.attachments?.length;
}
