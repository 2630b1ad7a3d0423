// Claude Code retries a failing model for minutes. While another could take the request, once is enough.

/** @import { Host } from './register.js' */

/** The limit is a variable of the whole process, so it is low only while no request needs the usual one. */
export class Retries {
  #hurried = 0;
  #patient = 0;
  #isLow = false;
  /** @type {string | undefined} */
  #usual;

  /** @param {Host} host */
  async start(host) {
    this.#usual = await host.retryLimit();
    // An interrupted hook can make no more calls, so it cannot put the limit back itself.
    host.every(1000, () => this.#apply(host));
  }

  /**
   * Asks for the low limit, until the function that it returns is called.
   * @param {Host} host
   */
  hurry(host) {
    return this.#hold(host, (change) => (this.#hurried += change));
  }

  /**
   * Insists on the usual limit, likewise.
   * @param {Host} host
   */
  bePatient(host) {
    return this.#hold(host, (change) => (this.#patient += change));
  }

  /**
   * @param {Host} host
   * @param {(change: number) => void} count
   */
  async #hold(host, count) {
    let isHeld = true;
    count(1);
    await this.#apply(host);
    return async () => {
      if (isHeld) count(-1);
      isHeld = false;
      await this.#apply(host);
    };
  }

  /** @param {Host} host */
  async #apply(host) {
    const isLow = this.#hurried > 0 && this.#patient === 0 && this.#usual !== "0";
    if (isLow === this.#isLow) return;
    this.#isLow = isLow;
    await host.setRetryLimit(isLow ? "1" : this.#usual).catch(() => (this.#isLow = !isLow));
  }
}
