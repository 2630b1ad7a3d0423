// The child process, `tierwise pipe`: one request at a time, and a new child when one crashes or hangs.

/** @import { Answers, Failure, Requests, SessionOp, Stored, StoredAnswers } from '../types/wire.js' */
/** @import { Host } from './register.js' */
import { Queue, waitWithoutTimeLimit } from "./tricks.js";
import { hasUsedTierwise, usersVariable } from "./user.js";

const TIMEOUT_SECONDS = 5;
/** One send takes 4 MiB, and a UTF-16 unit is at most three bytes of UTF-8. */
const SEND_UNITS = 1 << 20;
const MAX_STDERR_UNITS = 300;

/** There is no program to start, and this user has never had one. */
export class Missing extends Error {}
/** The program works, and has refused one request. */
export class Refusal extends Error {}
class Timeout extends Error {}

export class Program {
  /** @type {string | undefined} */
  path;
  #host;
  /** @type {unknown} */
  #token;
  #queue = new Queue();
  #onSecond = () => {};

  /** @param {Host} host that of the session's start, which no interrupt ends */
  constructor(host) {
    this.#host = host;
    // A timer for each request would add two calls on the host to every prompt.
    host.every(1000, () => this.#onSecond());
  }

  /**
   * Makes a request outside any session.
   * @template {keyof Requests} Op
   * @param {Op} op
   * @param {Requests[Op]} fields
   * @returns {Promise<Answers[Op]>}
   */
  call(op, fields) {
    return this.#send(JSON.stringify({ op, ...fields }));
  }

  /**
   * Makes a request in a stored session.
   * @template {SessionOp} Op
   * @param {Stored} stored
   * @param {Op} op
   * @param {Requests[Op]} fields
   * @returns {Promise<StoredAnswers[Op]>}
   */
  callIn(stored, op, fields) {
    return this.#send(JSON.stringify({ op, ...fields, stored }));
  }

  /**
   * @template {Answers[keyof Answers]} Answer
   * @param {string} request
   * @returns {Promise<Answer>}
   */
  #send(request) {
    return this.#queue.run(() => this.#attempt(`${request}\n`));
  }

  /**
   * @template {Answers[keyof Answers]} Answer
   * @param {string} line
   * @returns {Promise<Answer>}
   */
  async #attempt(line) {
    const host = this.#host;
    const wasRunning = this.#token !== undefined;
    const token = (this.#token ??= await this.#open());
    /** @type {Answer | Failure} */
    let answer;
    try {
      answer = JSON.parse(await this.#inTime(exchange(host, token, line)));
    } catch (error) {
      this.#token = undefined;
      host.close(token).catch(() => {});
      // A child may have ended while it was idle, which is no fault of this request.
      if (wasRunning && !(error instanceof Timeout)) return this.#attempt(line);
      throw error;
    }
    if (isFailure(answer)) throw new Refusal(answer.error.message);
    return answer;
  }

  /**
   * @param {Promise<string>} work
   * @returns {Promise<string>}
   */
  #inTime(work) {
    return new Promise((resolve, reject) => {
      let seconds = 0;
      this.#onSecond = () => {
        if (seconds++ === TIMEOUT_SECONDS) reject(new Timeout(`no answer in ${TIMEOUT_SECONDS} seconds`));
      };
      work.then(resolve, reject);
    });
  }

  /**
   * Waits for something slow, beside a second child that is asked nothing.
   * @template T
   * @param {Host} host
   * @param {Promise<T>} work
   */
  async idleUntil(host, work) {
    const token = await this.#open().catch(() => undefined);
    return token === undefined ? work : waitWithoutTimeLimit(host, token, work);
  }

  async #open() {
    const host = this.#host;
    const named = await usersVariable(host, "TIERWISE_BIN");
    const recorded = await host.readFile(`${host.pluginRoot}/program.txt`).catch(() => "");
    const paths = named ? [named] : [recorded, "tierwise"].filter(Boolean);
    for (const path of paths) {
      const child = await host.open([path, "pipe", "--lenient"]).catch(() => undefined);
      if (child) {
        this.path = path;
        return child.token;
      }
    }
    const problem = `cannot start ${paths.map((path) => JSON.stringify(path)).join(" or ")}`;
    throw this.path || (await hasUsedTierwise(host)) ? new Error(problem) : new Missing(problem);
  }
}

/**
 * @param {Answers[keyof Answers] | Failure} answer
 * @returns {answer is Failure}
 */
function isFailure(answer) {
  return "error" in answer;
}

/**
 * Sends a line, and reads the one that answers it. To start both at once saves a trip to the host.
 * @param {Host} host
 * @param {unknown} token
 * @param {string} line
 */
async function exchange(host, token, line) {
  const [, answer] = await Promise.all([sendLine(host, token, line), readLine(host, token)]);
  return answer;
}

/**
 * @param {Host} host
 * @param {unknown} token
 * @param {string} line
 */
async function sendLine(host, token, line) {
  for (let start = 0, end = 0; start < line.length; start = end) {
    end = start + SEND_UNITS;
    if ((line.codePointAt(end - 1) ?? 0) > 0xffff) end += 1;
    await host.send(token, line.slice(start, end));
  }
}

/**
 * @param {Host} host
 * @param {unknown} token
 */
async function readLine(host, token) {
  let [answer, stderr] = ["", ""];
  for (;;) {
    const piece = await host.read(token);
    if ("exit" in piece) throw new Error(`the program ended${stderr && `: ${stderr.trim()}`}`);
    if (piece.stream === "stderr") stderr = (stderr + piece.text).slice(-MAX_STDERR_UNITS);
    else if (piece.text.endsWith("\n")) return answer + piece.text;
    else answer += piece.text;
  }
}
