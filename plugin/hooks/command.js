// `/tierwise`.

/** @import { Bar, Compact, Everywhere, Mode, Preset, Route } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
import { describeLimit, dollars, fullestLimit, meterOf } from "./money.js";
import { explain, literal } from "./text.js";
import { correct, endTask } from "./wrong.js";

/** @type {Mode[]} */
const MODES = ["on", "off", "shadow", "effort-only", "subagents-only"];
/** @type {Bar[]} */
const THEMES = ["color", "plain", "minimal", "hidden"];
/** @type {Compact[]} */
const COMPACTS = ["ask", "auto", "off"];
/** @type {Preset[]} */
const PRESETS = ["thrifty", "balanced", "careful"];
const USAGE = [
  "Usage:",
  "  /tierwise [status]",
  "  /tierwise why",
  "  /tierwise wrong [risk WORDS|weak WORDS] [everywhere]",
  "  /tierwise new",
  "  /tierwise reset",
  `  /tierwise preset ${PRESETS.join("|")}`,
  "  /tierwise gate on|off",
  `  /tierwise ${MODES.join("|")} [everywhere]`,
  `  /tierwise bar ${THEMES.join("|")}`,
  `  /tierwise compact ${COMPACTS.join("|")}`,
].join("\n");

export const COMMAND = /** @type {const} */ ({
  name: "tierwise",
  description: "Show or change how prompts are routed",
  argumentHint: "[status|why|wrong|new|reset|preset|gate|on|off|shadow|effort-only|bar|compact]",
  immediate: true,
});

/**
 * @param {Host} host
 * @param {PluginSession} session
 * @param {string} args
 */
export async function runCommand(host, session, args) {
  if (!session.isActive)
    return `Inactive: ${literal(session.trouble ?? "")}. Run \`tierwise install\`, then start a new session.`;
  const words = args.split(/\s+/).filter(Boolean);
  const [verb = "status", object = "", ...rest] = words.map((word) => word.toLowerCase());
  if (verb === "wrong") return correct(host, session, words.slice(1)).catch(nothingChanged);
  if (rest.length > 0) return USAGE;
  if (verb === "status" && !object) return describeStatus(host, session);
  if (verb === "why" && !object) return why(session);
  if (verb === "new" && !object) return endTask(host, session);
  if (verb === "reset" && !object) return resetPins(host, session);
  if (verb === "preset" && isIn(PRESETS, object)) return setEverywhere(host, session, "preset", object);
  if (verb === "gate" && ["on", "off"].includes(object)) return setEverywhere(host, session, "gate", object === "on");
  if (verb === "bar" && isIn(THEMES, object)) return setEverywhere(host, session, "bar", object);
  if (verb === "compact" && isIn(COMPACTS, object)) return setEverywhere(host, session, "compact", object);
  if (isIn(MODES, verb) && !object) return setMode(host, session, verb);
  if (isIn(MODES, verb) && object === "everywhere") return setEverywhere(host, session, "mode", verb);
  return USAGE;
}

/**
 * @template {string} Word
 * @param {Word[]} words
 * @param {string} typed
 * @returns {typed is Word}
 */
function isIn(words, typed) {
  return words.some((word) => word === typed);
}

/**
 * @param {Host} host
 * @param {PluginSession} session
 */
async function describeStatus(host, session) {
  const [usage, now] = await Promise.all([host.usage(), host.now()]);
  await session.record(host, { type: "session", meter: meterOf(usage, now) });
  const { status, program, route, trouble, baseline } = session;
  const { pins, floor, floor_reason: cause } = status;
  const limit = fullestLimit(usage, now);
  return [
    `Mode: ${status.mode}`,
    `Preset: ${status.preset}${status.shortage ? `; thrifty for now, as ${status.shortage}` : ""}`,
    `Route: ${route ? describe(route) : "none yet"}`,
    `Pins: ${[pins.model, pins.effort && `${pins.effort} effort`].filter(Boolean).join(", ") || "none"}`,
    `Floor: ${floor.model ? describe(floor) : "none"}${cause ? `, for ${explain(cause, literal)}` : ""}`,
    `Spent: about ${dollars(status.spent)}, against an estimated ${dollars(baseline.cost)} on your own setting, ${baseline.name}`,
    ...(limit ? [`Plan: ${describeLimit(limit)} used`] : []),
    `Gate: ${inWords(status.gate)}`,
    `Guard: ${inWords(status.guard)}`,
    `Bar: ${status.bar}`,
    `Program: ${literal(program?.path ?? "")}${trouble ? ` (${literal(trouble)})` : ""}`,
  ].join("\n");
}

/** @param {string | boolean} value */
function inWords(value) {
  if (typeof value === "string") return value;
  return value ? "on" : "off";
}

/** @param {unknown} error */
function nothingChanged(error) {
  return `Nothing changed: ${literal(error instanceof Error ? error.message : String(error))}.`;
}

/** @param {PluginSession} session */
function why({ decision, candidates, later, findings, ranOn, trouble }) {
  if (!decision)
    return trouble ? `The last prompt got no route: ${literal(trouble)}.` : "No prompt has been routed yet.";
  const lines = (/** @type {typeof later} */ reasons) =>
    reasons.map(
      (reason) => `${reason.rule === decision.rule ? "→" : "·"} ${explain(reason, literal)} (${reason.rule})`,
    );
  const since = later.filter((reason) => reason !== findings);
  return [
    `Decided: ${describe(decision.recommended)}`,
    ...lines(decision.reasons),
    ...(since.length > 0 ? ["Since then:", ...lines(since)] : []),
    ...(findings ? [`Latest review: ${findings.text}`, ...findings.words.map((line) => `· ${literal(line)}`)] : []),
    ...(candidates.length > 0 ? ["Best candidates, by estimated cost:", ...candidates.map(describeCandidate)] : []),
    ...(ranOn ? [`Ran on: ${literal(ranOn)}`] : []),
  ].join("\n");
}

/** @param {PluginSession['candidates'][number]} candidate */
function describeCandidate({ model, model_id, effort, compact, total, turn, failure, risk, later }) {
  const name = `${literal(model_id ?? model)}${effort ? ` at ${effort}` : ""}${compact ? ", after a summary" : ""}`;
  const terms = Object.entries({ "this turn": turn, failure, risk, later }).filter(([, cost]) => cost > 0);
  return `· ${name}: ${dollars(total)} (${terms.map(([term, cost]) => `${term} ${dollars(cost)}`).join(", ")})`;
}

/** @param {Pick<Route, "model" | "effort">} choice */
function describe({ model, effort }) {
  return `${model ?? "the session's model"}${effort ? ` at ${effort} effort` : ""}`;
}

/**
 * @param {Host} host
 * @param {PluginSession} session
 * @param {Mode} mode
 */
async function setMode(host, session, mode) {
  await session.record(host, { type: "session", mode });
  if (session.trouble) {
    session.isTurnedOff = mode === "off";
    session.route = undefined;
  }
  return `The mode is ${mode} for this session.`;
}

/**
 * @template {keyof Everywhere} Key
 * @param {Host} host
 * @param {PluginSession} session
 * @param {Key} key
 * @param {Everywhere[Key]} value
 */
export async function setEverywhere(host, session, key, value) {
  try {
    await session.program?.call("set_everywhere", { [key]: value });
  } catch (error) {
    return `${nothingChanged(error)} \`/tierwise off\` works for this session even so.`;
  }
  if (key === "compact") return `Compaction is ${value} everywhere. \`/tierwise compact\` changes that.`;
  await session.record(host, { type: "session", reset_mode: key === "mode" });
  const here = session.status[/** @type {Exclude<keyof Everywhere, "compact">} */ (key)];
  const exception =
    here === value ? "" : ` Here the project or a variable keeps it ${inWords(here)}; see \`tierwise config\`.`;
  return `The ${key} is ${inWords(value)} everywhere.${exception}`;
}

/**
 * @param {Host} host
 * @param {PluginSession} session
 */
async function resetPins(host, session) {
  await session.record(host, { type: "pin", reset_model: true, reset_effort: true });
  return "Nothing is pinned now, so Tierwise picks the model and effort of your next prompt.";
}
