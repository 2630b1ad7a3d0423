// Variables of Claude Code's whole process, which it reads anew each time. It does not promise to, so check each of
// these against a new version of it.

/** @import { Response, Step } from '../types/host.js' */
/** @import { Host } from './register.js' */

/** So low that any conversation is over it. */
const THRESHOLD_PERCENT = "0.1";

/** A variable that has another value than the user's while some request holds it. */
class Variable {
  /** What each holder wants, oldest first. No value stands for the user's. @type {{ value?: string }[]} */
  #holds = [];
  /** @type {string | undefined} */
  #applied;
  /** @type {string | undefined} */
  usual;
  #write;

  /** @param {(host: Host, value: string | undefined) => Promise<unknown>} write */
  constructor(write) {
    this.#write = write;
  }

  /**
   * @param {Host} host
   * @param {string | undefined} usual
   */
  start(host, usual) {
    this.usual = this.#applied = usual;
    // An interrupted hook can make no more calls, so it cannot put the value back itself.
    host.every(1000, () => this.#apply(host));
  }

  /**
   * Asks for a value, until the function that it returns is called. Whoever insists on the user's own wins.
   * @param {Host} host
   * @param {string | undefined} value
   */
  async hold(host, value) {
    const hold = { value };
    this.#holds.push(hold);
    await this.#apply(host);
    return async () => {
      this.#holds = this.#holds.filter((other) => other !== hold);
      await this.#apply(host);
    };
  }

  /** @param {Host} host */
  async #apply(host) {
    const wanted = (this.#holds.every(({ value }) => value) && this.#holds.at(-1)?.value) || this.usual;
    const before = this.#applied;
    if (wanted === before) return;
    this.#applied = wanted;
    await this.#write(host, wanted).catch(() => (this.#applied = before));
  }
}

/** Claude Code retries a failing model for minutes. While another could take the request, once is enough. */
export class Retries {
  #limit = new Variable((host, limit) => host.setRetryLimit(limit));

  /** @param {Host} host */
  async start(host) {
    this.#limit.start(host, await host.retryLimit());
  }

  /** @param {Host} host */
  hurry(host) {
    return this.#limit.hold(host, this.#limit.usual === "0" ? undefined : "1");
  }

  /** @param {Host} host */
  bePatient(host) {
    return this.#limit.hold(host, undefined);
  }
}

/**
 * The host takes an effort that equals the step's own for no choice at all, and sends the routed model's default in its
 * place. The variable outranks that default.
 */
export class ExplicitEffort {
  #level = new Variable((host, level) => host.setEffortVariable(level));

  /** @param {Host} host */
  async start(host) {
    this.#level.start(host, await host.effortVariable());
  }

  /**
   * Sends a request with the variable set until its response begins, which is before any of its tools can inherit it.
   * @param {Host} host
   * @param {Step} step
   * @param {(step: Step) => Response} send
   * @returns {Response}
   */
  async *send(host, step, send) {
    const release = await this.#level.hold(host, String(step.effort));
    const stream = send(step);
    const first = await stream.next().finally(release);
    if (first.done) return first.value;
    yield first.value;
    return yield* stream;
  }
}

/**
 * The host refuses a call to compact while a prompt waits, but compacts by itself if its threshold is passed.
 * @template Wish
 */
export class ForcedCompaction {
  /** What is wanted of it, and the threshold to put back. @type {{ wish: Wish, before?: string } | undefined} */
  #due;

  get isDue() {
    return this.#due !== undefined;
  }

  /**
   * @param {Host} host
   * @param {Wish} wish
   */
  async start(host, wish) {
    this.#due = { wish, before: await host.compactThreshold() };
    await host.setCompactThreshold(THRESHOLD_PERCENT);
  }

  /** @param {Host} host */
  async end(host) {
    const due = this.#due;
    if (due) await host.setCompactThreshold(due.before);
    this.#due = undefined;
    return due?.wish;
  }
}
