// Routes each prompt, with the judges when the program asks for them.

/** @import { Prompt } from '../types/host.js' */
/** @import { Judges } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { Session } from './session.js' */

/** The origins of text that the user wrote. Any other, such as a notification or a peer's message, keeps the route. */
const USERS_OWN = new Set(["composer", "bridge", "sdk", "slack-ping", "scheduled-trigger"]);
const MAX_WAITING = 32;

export class Prompts {
  #session;
  /**
   * Prompts typed during a turn. The host decides later whether each joins that turn or starts its own.
   * @type {{ typed: Prompt, text: string }[]}
   */
  #waiting = [];

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * @param {Host} host
   * @param {Prompt} typed
   * @returns {Promise<Prompt | { drop: string }>}
   */
  async submit(host, typed) {
    if (!this.#session.isActive || !USERS_OWN.has(typed.origin.kind)) return typed;
    if (typed.turnId) return this.#hold(typed);
    this.#waiting = this.#waiting.filter(({ text }) => !typed.text.includes(text));
    const decision = await this.#route(host, typed);
    if (hasOnlyCommands(typed, decision?.prompt)) {
      this.#session.decide(host, undefined);
      // A terminal puts a dropped prompt back for editing.
      host.after(0, () => host.emptyComposer().catch(() => {}));
      return { drop: "Tierwise took the command. No prompt came with it." };
    }
    const text = (typed.command ? undefined : decision?.prompt) ?? typed.text;
    return { ...typed, text, ...(decision?.directive && { context: [...(typed.context ?? []), decision.directive] }) };
  }

  /**
   * @param {Host} host
   * @param {string} text what the host has put into the running turn
   */
  async joinTurn(host, text) {
    for (const typed of this.#take(text))
      await this.#session.observe(host, { type: "interjection", prompt: typed.text });
  }

  /**
   * @param {Host} host
   * @param {string} text what the turn starts with
   */
  async startTurn(host, text) {
    const [first, ...others] = this.#take(text);
    if (!first) return;
    const decision = await this.#route(host, first);
    if (decision?.directive) await host.note(decision.directive);
    for (const typed of others) await this.#session.observe(host, { type: "interjection", prompt: typed.text });
  }

  /**
   * The text can change only now, so a request outside the conversation takes its commands off.
   * @param {Prompt} typed
   */
  async #hold(typed) {
    const isKept = typed.command || this.#session.standing.mode === "off";
    const request = { op: "route", prompt: typed.text };
    const answer = isKept ? undefined : await this.#session.program?.call(request).catch(() => {});
    const { prompt } = /** @type {{ prompt?: string }} */ (answer ?? {});
    if (hasOnlyCommands(typed, prompt)) return { drop: "Tierwise takes a command with no prompt only between turns." };
    const text = prompt ?? typed.text;
    this.#waiting = [...this.#waiting, { typed, text: text.trim() }].slice(-MAX_WAITING);
    return { ...typed, text };
  }

  /** @param {string} delivered */
  #take(delivered) {
    const taken = this.#waiting.filter(({ text }) => delivered.includes(text));
    this.#waiting = this.#waiting.filter((waiting) => !taken.includes(waiting));
    return taken.map(({ typed }) => typed);
  }

  /**
   * @param {Host} host
   * @param {Prompt} typed
   */
  async #route(host, typed) {
    const session = this.#session;
    session.route = undefined;
    const [model, usage, mode] = await Promise.all([host.sessionModel(), host.usage(), host.permissionMode()]);
    session.selected = model;
    const request = {
      prompt: typed.text,
      session_model: model,
      context_tokens: usage.context.tokens,
      cache_ttl: usage.promptCache?.ttl,
      plan_mode: mode.value === "plan",
      attachments: typed.attachments?.length,
      available: session.available,
    };
    let decision = await session.ask(host, "route", request);
    if (decision?.judges) {
      const { judges, prompt } = decision;
      const replies = hasOnlyCommands(typed, prompt)
        ? {}
        : await consult(host, judges, session.spell(judges) ?? "haiku");
      decision = await session.ask(host, "route", { ...request, judge_replies: replies });
    }
    session.decide(host, decision);
    return decision;
  }
}

/**
 * @param {Prompt} typed
 * @param {string | undefined} rest the text without its commands, if it had any
 */
function hasOnlyCommands(typed, rest) {
  return rest?.trim() === "" && !typed.attachments?.length;
}

/**
 * Calls both judges side by side. One that is late or fails is left out.
 * @param {Host} host
 * @param {Judges} judges
 * @param {string} model
 */
async function consult(host, judges, model) {
  const call = { model, prompt: judges.prompt, effort: "low", timeoutMs: judges.deadline_ms };
  const replies = await Promise.allSettled(
    [judges.system.effort, judges.system.tier].map((system) => host.complete({ ...call, system })),
  );
  const [effort, tier] = replies.map((reply) => (reply.status === "fulfilled" ? reply.value.text : undefined));
  return { effort, tier };
}
