"use strict";

/** @import { ErrorCode, HookOptions, Judge, JudgeCall, LoadOptions, RouterOptions, SessionOptions } from "./index" */
/** @typedef {Record<string, unknown>} Fields */
/**
 * @typedef {{
 *   call(request: string | Uint8Array): string,
 *   warnings(): string[],
 *   config(): string,
 *   session(options: string): SessionEngine,
 * }} Engine
 * @typedef {{
 *   call(op: string, fields: string, judgeApi: string | undefined): string,
 *   state(): string,
 *   warnings(): string[],
 *   judgeFailed(problem: string): void,
 * }} SessionEngine
 * @typedef {{ calls?: JudgeCall[], deadline_ms: number, decision?: Reply }} Reply An answer, or the judges' calls.
 * @typedef {(string | undefined)[]} Texts What the effort judge and the tier judge have said.
 */

const { findProgram, loadAddon } = require("./native.js");

/**
 * @typedef {{
 *   VERSION: string,
 *   Engine: { create(options: string): Engine, load(options: string): Engine },
 *   describe(): string,
 *   hook(payload: string | Uint8Array, options: string): string,
 *   hookUnfit(event: string | null, problem: string, options: string): string,
 *   runHook(options: string): void,
 *   replyText(fields: string): string,
 *   refuse(field: string, fault: string): never,
 * }} Addon
 */
const addon = /** @type {Addon} */ (loadAddon());
const version = addon.VERSION;
/** @type {{ operations: [name: string, positional: string[]][], maxDepth: number, maxBytes: number, lenientFields: string[] }} */
const { operations, maxDepth, maxBytes, lenientFields } = JSON.parse(addon.describe());

class TierwiseError extends Error {
  /** @param {{ code: ErrorCode, message: string }} error */
  constructor({ code, message }) {
    super(message);
    this.name = "TierwiseError";
    this.code = code;
  }
}

/**
 * Calls the addon, whose errors have the right code and message, but not the class.
 * @template T
 * @param {() => T} call
 * @returns {T}
 */
function native(call) {
  try {
    return call();
  } catch (error) {
    throw new TierwiseError(/** @type {TierwiseError} */ (error));
  }
}

/** @type {(field: string, fault: string) => never} */
const refuse = (field, fault) => native(() => addon.refuse(field, fault));

/** The tag also holds for values from another realm, as test runners make them. @type {(value: unknown) => string} */
const typeName = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);

/**
 * Refuses what `JSON.stringify` would turn into null or `{}`, drop, or never finish.
 * @param {unknown} value
 * @param {string} field
 * @param {number} depth The number of objects and lists around the value.
 * @param {{ room: number, isLossy: boolean }} tally The bytes left, which are counted low here and exactly by the addon,
 *   and whether a value has been passed over.
 */
function check(value, field, depth, tally) {
  tally.room -= typeof value === "string" ? value.length + 2 : 1;
  if (tally.room < 0) refuse(field, "too large");
  const isLenient = depth > 1 && lenientFields.includes(field);
  if (typeof value === "number" && !Number.isFinite(value) && !isLenient) refuse(field, "not finite");
  if (isScalar(value)) return;
  if (depth >= maxDepth) refuse(field, "too deep");
  if (Array.isArray(value)) {
    for (const item of value) check(item, field, depth + 1, tally);
  } else if (typeName(value) === "Object") {
    for (const [key, item] of Object.entries(/** @type {Fields} */ (value))) {
      if (item === undefined) continue;
      tally.room -= key.length;
      check(item, field, depth + 1, tally);
    }
  } else if (isLenient) {
    tally.isLossy = true;
  } else {
    refuse(field, typeName(value));
  }
}

/** @type {(value: unknown) => boolean} */
const isScalar = (value) =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean" || value === null;

/** A copy in which each value that JSON has no form for is an empty object. @type {(value: unknown) => unknown} */
function withoutUnfit(value) {
  if (isScalar(value) || value === undefined) return value;
  if (Array.isArray(value)) return value.map(withoutUnfit);
  const entries = typeName(value) === "Object" ? Object.entries(/** @type {Fields} */ (value)) : [];
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutUnfit(item)]));
}

/**
 * A copy of the caller's fields or options.
 * @param {unknown} fields
 * @returns {Fields}
 */
function copy(fields) {
  if (fields === undefined || fields === null) return {};
  if (typeName(fields) !== "Object") throw new TypeError(`expected an object of fields, not ${typeName(fields)}`);
  return { ...fields };
}

/** @type {(fields: Fields) => string} */
function stringify(fields) {
  const tally = { room: maxBytes, isLossy: false };
  for (const field of Object.keys(fields)) {
    if (fields[field] !== undefined) check(fields[field], field, 1, tally);
  }
  return JSON.stringify(tally.isLossy ? withoutUnfit(fields) : fields);
}

/** JSON text as it is, or from an object that was parsed already. @type {(json: unknown) => string | Uint8Array} */
function jsonText(json) {
  if (typeof json === "string" || typeName(json) === "Uint8Array") return /** @type {string | Uint8Array} */ (json);
  if (typeName(json) === "Object") return stringify(copy(json));
  throw new TypeError(`expected a string, a Buffer or an object, not ${typeName(json)}`);
}

/** @type {(json: string) => any} */
function answerOf(json) {
  const answer = JSON.parse(json);
  if (answer?.error) throw new TierwiseError(answer.error);
  return answer;
}

/** A method's arguments as the fields of its request. @type {(positional: string[], values: unknown[]) => Fields} */
function fieldsOf(positional, values) {
  const fields = copy(values[positional.length]);
  positional.forEach((field, index) => give(fields, field, values[index]));
  return fields;
}

/** The arguments of a route, which may be a conversation in place of a prompt. @type {(values: unknown[]) => Fields} */
function routeFields(values) {
  const isConversation = typeName(values[0]) === "Object" && "messages" in copy(values[0]);
  return isConversation ? copy(values[0]) : fieldsOf(["prompt"], values);
}

/** `setTimeout` fires at once for a longer time. */
const MAX_TIMEOUT = 2 ** 31 - 1;
const LATE = "no reply by the deadline";

class Session {
  #engine;
  #judge;
  #judgeApi;
  /** Judges that a route has not waited for. @type {{ texts?: () => Texts, running?: Promise<unknown> } | undefined} */
  #late;

  /**
   * @param {SessionEngine} engine
   * @param {Judge | undefined} judge
   * @param {string} judgeApi
   */
  constructor(engine, judge, judgeApi) {
    this.#engine = engine;
    this.#judge = judge;
    this.#judgeApi = judge && judgeApi;
  }

  get state() {
    return this.#engine.state();
  }

  get warnings() {
    return this.#engine.warnings();
  }

  /** @param {unknown[]} values */
  route(...values) {
    const fields = routeFields(values);
    const reply = this.#run("route", fields);
    const { calls, deadline_ms, decision } = reply;
    if (!calls) return reply;
    const texts = () => {
      const deadline = performance.now() + deadline_ms;
      return calls.map((call) => this.#askNow(call, deadline));
    };
    if (!decision) return this.#finish(fields, texts());
    this.#late = { texts };
    return decision;
  }

  /** @param {unknown[]} values */
  async routeAsync(...values) {
    const fields = routeFields(values);
    if (this.#late) await this.waitForJudges();
    const reply = this.#run("route", fields);
    if (!reply.calls) return reply;
    const asking = Promise.all(reply.calls.map((call) => this.#askInTime(call, reply.deadline_ms)));
    if (!reply.decision) return this.#finish(fields, await asking);
    this.#late = { running: asking.then((texts) => (this.#late = { texts: () => texts })) };
    return reply.decision;
  }

  async waitForJudges() {
    await this.#late?.running;
    return this.#reportLateJudges();
  }

  /** @param {unknown[]} values */
  observe(...values) {
    return this.#run("observe", fieldsOf(["event"], values));
  }

  /** @param {unknown[]} values */
  guard(...values) {
    return this.#run("guard", fieldsOf(["tool", "input"], values));
  }

  /** @param {unknown[]} values */
  spawn(...values) {
    return this.#run("spawn", fieldsOf(["prompt"], values));
  }

  /** @param {unknown} response */
  record(response) {
    return this.#run("record", { response });
  }

  /** @param {unknown} status */
  fallBack(status) {
    return this.#run("fall_back", { status });
  }

  /** @type {(op: string, fields: Fields) => Reply} */
  #run(op, fields) {
    this.#reportLateJudges();
    if (this.#late && !["observe", "record", "fall_back"].includes(op)) {
      throw new TypeError("the judges are still at work, so `await session.waitForJudges()` first");
    }
    return answerOf(this.#engine.call(op, stringify(fields), this.#judgeApi));
  }

  /** Tells the session what late judges have said, unless they are still at work. */
  #reportLateJudges() {
    const texts = this.#late?.texts;
    if (!texts) return null;
    this.#late = undefined;
    const [effort, tier] = texts();
    return this.#run("observe", { event: { type: "judged", judge_replies: { effort, tier } } });
  }

  /** @type {(fields: Fields, texts: Texts) => Reply} */
  #finish(fields, [effort, tier]) {
    return this.#run("route", { ...fields, judge_replies: { effort, tier } });
  }

  /** Nothing can stop a synchronous judge, so it is told the time that is left, and a late reply is left out. */
  #askNow(/** @type {JudgeCall} */ call, /** @type {number} */ deadline) {
    const timeout = Math.ceil(deadline - performance.now());
    /** @type {unknown} */
    let reply;
    try {
      if (timeout <= 0) throw new Error(LATE);
      reply = this.#judge?.(call, { timeout, signal: AbortSignal.timeout(timeout) });
      if (performance.now() > deadline) throw new Error(LATE);
      if (!(reply instanceof Promise)) return addon.replyText(stringify({ response: reply }));
    } catch (error) {
      return this.#failed(error);
    }
    reply.catch(() => {});
    throw new TypeError("the judge is async, so use `await session.routeAsync(…)`");
  }

  async #askInTime(/** @type {JudgeCall} */ call, /** @type {number} */ timeout) {
    const controller = new AbortController();
    const late = new Promise((_, reject) => controller.signal.addEventListener("abort", () => reject(new Error(LATE))));
    const timer = setTimeout(() => controller.abort(), Math.min(timeout, MAX_TIMEOUT));
    try {
      const response = await Promise.race([late, this.#judge?.(call, { timeout, signal: controller.signal })]);
      return addon.replyText(stringify({ response }));
    } catch (error) {
      return this.#failed(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** @type {(error: unknown) => undefined} */
  #failed(error) {
    this.#engine.judgeFailed(String(error));
    return undefined;
  }
}

/** Lets `Router.load` hand its engine to the constructor. */
const LOADED = Symbol("loaded");

class Router {
  /** @type {Engine} */
  #engine;

  /** @param {RouterOptions & { [LOADED]?: Engine }} [options] */
  constructor(options) {
    const json = stringify(copy(options));
    this.#engine = options?.[LOADED] ?? native(() => addon.Engine.create(json));
  }

  /** @param {LoadOptions} [options] */
  static load(options) {
    const json = stringify(copy(options));
    return new Router({ [LOADED]: native(() => addon.Engine.load(json)) });
  }

  get warnings() {
    return this.#engine.warnings();
  }

  get config() {
    return JSON.parse(this.#engine.config());
  }

  /** @param {SessionOptions} [options] */
  session(options) {
    const { judge, judge_api, ...rest } = /** @type {SessionOptions} */ (copy(options));
    if (judge !== undefined && judge !== null && typeof judge !== "function") {
      throw new TypeError("judge: expected a function");
    }
    const json = stringify(rest);
    return new Session(
      native(() => this.#engine.session(json)),
      judge ?? undefined,
      judge_api ?? "messages",
    );
  }

  /**
   * @param {string} op
   * @param {Fields} [fields]
   */
  call(op, fields) {
    return this.#run(op, copy(fields));
  }

  /** @param {unknown} request */
  callJson(request) {
    return this.#engine.call(jsonText(request));
  }

  /**
   * @param {string} op
   * @param {Fields} fields
   * @returns {unknown}
   */
  #run(op, fields) {
    return answerOf(this.#engine.call(stringify(give(fields, "op", op))));
  }

  static {
    for (const [op, positional] of operations) {
      const name = op.replaceAll(/_./g, (joint) => joint.slice(1).toUpperCase());
      /** @type {(this: Router, ...values: unknown[]) => unknown} */
      const method = function (...values) {
        return this.#run(op, op === "route" ? routeFields(values) : fieldsOf(positional, values));
      };
      Object.defineProperty(method, "name", { value: name });
      Object.defineProperty(this.prototype, name, { value: method, writable: true, configurable: true });
    }
  }
}

/** Adds a field that came by position. @type {(fields: Fields, name: string, value: unknown) => Fields} */
function give(fields, name, value) {
  if (value === undefined) return fields;
  if (fields[name] !== undefined) throw new TypeError(`\`${name}\` is given both by position and as a field`);
  fields[name] = value;
  return fields;
}

/** @type {(payload: unknown, options?: HookOptions) => string} */
function hook(payload, options) {
  const json = stringify(copy(options));
  let text;
  try {
    text = jsonText(payload);
  } catch (unfit) {
    if (!(unfit instanceof TierwiseError)) throw unfit;
    const event = copy(payload).hook_event_name;
    return native(() => addon.hookUnfit(typeof event === "string" ? event : null, unfit.message, json));
  }
  return native(() => addon.hook(text, json));
}

/** @type {(options?: HookOptions) => void} */
function runHook(options) {
  const json = stringify(copy(options));
  native(() => addon.runHook(json));
}

function pluginPath() {
  const path = process.env.TIERWISE_BIN || findProgram() || "tierwise";
  const done = require("node:child_process").spawnSync(path, ["plugin-path"], { encoding: "utf8" });
  if (done.error) throw new TierwiseError({ code: "storage", message: `cannot start ${path}: ${done.error.message}` });
  if (done.status !== 0) throw new TierwiseError({ code: "storage", message: `${path}: ${done.stderr.trim()}` });
  return done.stdout.replace(/\n$/, "");
}

// Node reads the names for `import { … }` from this literal, so it must stay one of plain names.
module.exports = { Router, Session, TierwiseError, hook, pluginPath, runHook, version };
