// Claude Code's command line. It does not tell a mod its arguments, but the system does.

/** @import { Stored } from '../types/wire.js' */
/** @import { Host } from './register.js' */

export class Launch {
  #words;

  /**
   * @param {string[]} words
   * @param {boolean} isExact false if the line was split at spaces, so that a prompt's words may pass for flags
   */
  constructor(words = [], isExact = false) {
    this.#words = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
    this.isExact = isExact;
  }

  /** @param {Host} host */
  static async read(host) {
    const { CLAUDE_PID = "" } = await host.hookVariables();
    const output = async (/** @type {string[]} */ argv) => (await host.run(argv).catch(() => undefined))?.stdout ?? "";
    const exact = await output(["cat", `/proc/${CLAUDE_PID}/cmdline`]);
    if (exact) return new Launch(exact.split("\0"), true);
    return new Launch((await output(["ps", "-ww", "-o", "args=", "-p", CLAUDE_PID])).split(/\s+/));
  }

  /**
   * The value of each use of a flag.
   * @param {string} flag
   */
  values(flag) {
    return this.#words.flatMap((word, at) => {
      if (word === flag) return this.#words.slice(at + 1, at + 2);
      return word.startsWith(`${flag}=`) ? [word.slice(flag.length + 1)] : [];
    });
  }

  /** @param {string} flag */
  value(flag) {
    return this.values(flag).at(-1);
  }

  /**
   * The definitions in `--agents`.
   * @returns {Stored['agents']}
   */
  get agents() {
    try {
      return JSON.parse(this.value("--agents") ?? "");
    } catch {
      return undefined;
    }
  }
}
