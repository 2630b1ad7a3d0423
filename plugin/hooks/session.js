// The conversation as the program stores it, and the route that the program last gave it.

/** @import { Step, StepUsage } from '../types/host.js' */
/** @import { Answers, Reason, Route, Standing } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @typedef {{ model: string | null, effort?: string | number | null }} Shown */
import { Missing, Program, Refusal } from "./program.js";
import { printable } from "./text.js";

const MAX_LATER_REASONS = 20;
/** After this many failures in a row, only a prompt, a command or a guard waits for the program again. */
const MAX_FAILURES = 2;

export class Session {
  /** Absent until the start, and for good if there was no program then. @type {Program | undefined} */
  program;
  /** Why the last call got no answer. @type {string | undefined} */
  trouble;
  /** @type {Standing} */
  standing = { mode: "on", bar: "color", guard: true, aliased: [], warnings: [] };
  /** The decision on the last prompt. Without one, the host's choice stands. @type {Answers['route'] | undefined} */
  decision;
  /** The route of the next main request. @type {Route | undefined} */
  route;
  /** The reason that did most to settle that route. @type {Reason | undefined} */
  reason;
  /** What has been found since the decision. @type {Reason[]} */
  later = [];
  /** The last main request, which has issued any tool call since. @type {Step | undefined} */
  sent;
  /** What the bar shows: the last main request, or a route that came after it. @type {Shown | undefined} */
  shown;
  /** The model that the user has selected. */
  selected = "";
  /** The models that the host's settings allow. @type {unknown} */
  available;
  /** @type {{ id: string, cwd?: string, continues?: string }} */
  stored = { id: "" };
  /** Events that must reach the program, even if it is down for now. @type {object[]} */
  #owed = [];
  #failures = 0;

  get isActive() {
    return this.program !== undefined;
  }

  /** @param {Host} host */
  async start(host) {
    const [id, guard] = await Promise.all([host.sessionId(), host.guardVariable(), this.survey(host)]);
    this.stored.id = id;
    this.standing.guard = !/^(off|false|no|0)$/i.test(guard?.trim() ?? "");
    this.program = new Program(host);
    await this.record(host, { type: "session" });
  }

  /**
   * Reads what seldom changes, at a time when no prompt waits for it.
   * @param {Host} host
   */
  async survey(host) {
    const [available, cwd] = await Promise.all([host.availableModels(), host.projectRoot()]);
    this.available = available;
    this.stored.cwd = cwd;
  }

  /**
   * Follows the host into a compacted, cleared, resumed or forked conversation.
   * @param {Host} host
   * @param {string} id
   * @param {string} source
   */
  async enter(host, id, source) {
    if (source === "compact") return this.record(host, { type: "compacted" });
    const continues = source === "resume" ? undefined : this.stored.id || undefined;
    this.stored = { ...this.stored, id, continues };
    await this.survey(host);
    this.decide(host, undefined);
    return this.record(host, { type: source === "clear" ? "cleared" : "session" });
  }

  /**
   * Makes a request in this conversation. With no answer, `trouble` says why.
   * @template {keyof Answers} Op
   * @param {Host} host
   * @param {Op} op
   * @param {object} fields
   * @returns {Promise<Answers[Op] | undefined>}
   */
  async ask(host, op, fields) {
    if (!this.isActive) return undefined;
    try {
      if (this.#owed.length > 0) await this.#payOwed(host);
      return await this.#call(host, op, fields);
    } catch (error) {
      this.#fail(host, error);
      return undefined;
    }
  }

  /**
   * Reports what happened in the turn, and takes the route that follows from it.
   * @param {Host} host
   * @param {object} event
   */
  async observe(host, event) {
    const answer = this.#failures < MAX_FAILURES ? await this.ask(host, "observe", { event }) : undefined;
    if (answer) this.follow(host, answer, answer.reasons);
    return answer;
  }

  /**
   * Reports a lasting change, now or as soon as the program is back.
   * @param {Host} host
   * @param {object} event
   */
  async record(host, event) {
    if (!this.isActive) return;
    this.#owed.push(event);
    await this.#payOwed(host).catch((error) => this.#fail(host, error));
    host.redraw();
  }

  /**
   * @param {Host} host
   * @param {Answers['route'] | undefined} decision
   */
  decide(host, decision) {
    this.decision = this.route = this.shown = decision;
    this.reason = decision?.reasons.findLast((reason) => reason.rule === decision.rule) ?? decision?.reasons.at(-1);
    this.later = [];
    host.redraw();
  }

  /**
   * Takes a route that came in the middle of a turn. If the prompt itself got none, this one is of an older prompt.
   * @param {Host} host
   * @param {Route} route
   * @param {Reason[]} reasons
   */
  follow(host, route, reasons) {
    if (!this.route) return;
    if (route.model_id !== this.route.model_id || route.effort !== this.route.effort) {
      this.reason = reasons.at(-1);
      this.shown = route;
      host.redraw();
    }
    this.route = route;
    this.later = [...this.later, ...reasons].slice(-MAX_LATER_REASONS);
  }

  /**
   * Puts the route on a main request, unless a skill or a fallback has put another model there than the user's.
   * @param {Host} host
   * @param {Step} step
   */
  step(host, step) {
    const route = withoutWindow(step.model) === withoutWindow(this.selected) ? this.route : undefined;
    const [model, effort] = [this.spell(route) ?? step.model, route?.effort ?? step.effort];
    if (model !== this.shown?.model || effort !== this.shown.effort) host.redraw();
    this.sent = this.shown = route ? { ...step, model, effort } : step;
    return this.sent;
  }

  /**
   * @param {Host} host
   * @param {StepUsage} usage
   */
  async count(host, usage) {
    await this.observe(host, {
      type: "usage",
      model: usage.model,
      input: usage.input_tokens,
      cache_read: usage.cache_read_input_tokens,
      cache_write: usage.cache_creation_input_tokens,
      output: usage.output_tokens,
    });
    host.redraw();
    await this.survey(host);
  }

  /**
   * A route's model for the host. An alias also works where a provider has ids of its own.
   * @param {Route | undefined} route
   */
  spell(route) {
    if (!route?.model_id) return undefined;
    return this.standing.aliased.includes(route.model_id) ? (route.model ?? undefined) : route.model_id;
  }

  /** @param {Host} host */
  async #payOwed(host) {
    for (let event; (event = this.#owed.shift());) {
      try {
        const answer = await this.#call(host, "observe", { event });
        this.follow(host, answer, answer.reasons);
      } catch (error) {
        if (!(error instanceof Refusal)) this.#owed.unshift(event);
        throw error;
      }
    }
  }

  /**
   * @template {keyof Answers} Op
   * @param {Host} host
   * @param {Op} op
   * @param {object} fields
   */
  async #call(host, op, fields) {
    const answer = /** @type {Answers[Op]} */ (await this.program?.call({ op, ...fields, stored: this.stored }));
    this.standing = answer.stored;
    this.trouble = undefined;
    this.#failures = 0;
    for (const warning of answer.stored.warnings) host.tell(warning);
    for (const action of answer.actions ?? []) if (action.type === "notify") host.tell(action.message);
    return answer;
  }

  /**
   * Tells the user once for each spell of trouble.
   * @param {Host} host
   * @param {unknown} error
   */
  #fail(host, error) {
    const isNews = this.trouble === undefined;
    this.trouble = printable(error instanceof Error ? error.message : String(error));
    if (!(error instanceof Refusal)) this.#failures += 1;
    if (error instanceof Missing && !this.program?.path) {
      this.program = undefined;
      if (isNews) host.tell(`inactive: ${this.trouble}. Install the tierwise program, then run \`tierwise install\`.`);
    } else if (isNews && this.standing.mode !== "off") {
      host.tell(
        `${this.trouble}. A prompt with no route runs on the session's own model; \`tierwise doctor\` may help.`,
      );
    }
    host.redraw();
  }
}

/** @param {string} model such as `claude-opus-5-6[1m]` */
function withoutWindow(model) {
  return model.split("[")[0];
}
