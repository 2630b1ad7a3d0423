"use strict";

/** @import { ErrorCode, HookOptions, LoadOptions, RouterOptions } from "./index" */
/** @typedef {Record<string, unknown>} Fields */
/** @typedef {{ call(request: string | Uint8Array): string, warnings(): string[] }} Engine */

/**
 * @returns {{
 *   VERSION: string,
 *   Engine: { create(options: string): Engine, load(options: string): Engine },
 *   describe(): string,
 *   hook(payload: string | Uint8Array, options: string): string,
 *   hookUnfit(event: string | null, problem: string, options: string): string,
 *   runHook(options: string): void,
 *   refuse(field: string, fault: string): never,
 * }}
 */
function loadAddon() {
  const platform = `${process.platform}-${process.arch}`;
  try {
    return require(`./tierwise.${platform}.node`);
  } catch (cause) {
    const message =
      `Tierwise's native addon for ${platform} is missing or cannot be loaded. npm builds it, with Rust, in the ` +
      "package's `prepare` script: install from git without --ignore-scripts, run `npm run prepare` in a clone, or " +
      "install a tarball that was packed for this platform.";
    throw Object.assign(new Error(message, { cause }), { code: "addon_missing" });
  }
}

const addon = loadAddon();
const version = addon.VERSION;
/** @type {{ operations: [name: string, positional: string[]][], maxDepth: number, maxBytes: number }} */
const { operations, maxDepth, maxBytes } = JSON.parse(addon.describe());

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
 * Refuses what `JSON.stringify` would turn into null or `{}`, drop, or never finish. Answers with the room that is left.
 * @param {unknown} value
 * @param {string} field
 * @param {number} depth The number of objects and lists around the value.
 * @param {number} room The bytes left. They are counted low here, and exactly by the addon.
 * @returns {number}
 */
function check(value, field, depth, room) {
  room -= typeof value === "string" ? value.length + 2 : 1;
  if (room < 0) refuse(field, "too large");
  if (typeof value === "number") return Number.isFinite(value) ? room : refuse(field, "not finite");
  if (typeof value === "string" || typeof value === "boolean" || value === null) return room;
  if (depth >= maxDepth) refuse(field, "too deep");
  if (Array.isArray(value)) {
    for (const item of value) room = check(item, field, depth + 1, room);
    return room;
  }
  if (typeName(value) !== "Object") refuse(field, typeName(value));
  for (const [key, item] of Object.entries(/** @type {Fields} */ (value))) {
    if (item !== undefined) room = check(item, field, depth + 1, room - key.length);
  }
  return room;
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
  let room = maxBytes;
  for (const field of Object.keys(fields)) {
    if (fields[field] !== undefined) room = check(fields[field], field, 1, room);
  }
  return JSON.stringify(fields);
}

/** JSON text as it is, or from an object that was parsed already. @type {(json: unknown) => string | Uint8Array} */
function jsonText(json) {
  if (typeof json === "string" || typeName(json) === "Uint8Array") return /** @type {string | Uint8Array} */ (json);
  if (typeName(json) === "Object") return stringify(copy(json));
  throw new TypeError(`expected a string, a Buffer or an object, not ${typeName(json)}`);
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
    const answer = JSON.parse(this.#engine.call(stringify(give(fields, "op", op))));
    if (answer.error) throw new TierwiseError(answer.error);
    return answer;
  }

  static {
    for (const [op, positional] of operations) {
      const name = op.replaceAll(/_./g, (joint) => joint.slice(1).toUpperCase());
      /** @type {(this: Router, ...values: unknown[]) => unknown} */
      const method = function (...values) {
        const fields = copy(values[positional.length]);
        positional.forEach((field, index) => give(fields, field, values[index]));
        return this.#run(op, fields);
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

// Node reads the names for `import { … }` from this literal, so it must stay one of plain names.
module.exports = { Router, TierwiseError, hook, runHook, version };
