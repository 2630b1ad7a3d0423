// `/tierwise`.

/** @import { Choice } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { Session } from './session.js' */
import { explain, literal } from "./text.js";

const MODES = ["on", "off", "shadow", "effort-only", "subagents-only"];
const THEMES = ["color", "plain", "minimal", "hidden"];
const USAGE = [
  "Usage:",
  "  /tierwise [status]",
  "  /tierwise why",
  `  /tierwise ${MODES.join("|")} [everywhere]`,
  `  /tierwise bar ${THEMES.join("|")}`,
].join("\n");

export const COMMAND = /** @type {const} */ ({
  name: "tierwise",
  description: "Show or change how prompts are routed",
  argumentHint: "[status|why|on|off|shadow|effort-only|bar]",
  immediate: true,
});

/**
 * @param {Host} host
 * @param {Session} session
 * @param {string} args
 */
export async function runCommand(host, session, args) {
  if (!session.isActive)
    return `Inactive: ${literal(session.trouble ?? "")}. Run \`tierwise install\`, then start a new session.`;
  const [verb = "status", object = "", ...rest] = args.toLowerCase().split(/\s+/).filter(Boolean);
  if (rest.length > 0) return USAGE;
  if (verb === "status" && !object) return status(host, session);
  if (verb === "why" && !object) return why(session);
  if (verb === "bar" && THEMES.includes(object)) return setEverywhere(host, session, "bar", object);
  if (MODES.includes(verb) && !object) return setMode(host, session, verb);
  if (MODES.includes(verb) && object === "everywhere") return setEverywhere(host, session, "mode", verb);
  return USAGE;
}

/**
 * @param {Host} host
 * @param {Session} session
 */
async function status(host, session) {
  await session.record(host, { type: "session" });
  const { standing, program, route, trouble } = session;
  return [
    `Mode: ${standing.mode}`,
    `Route: ${route ? describe(route) : "none yet"}`,
    `Guard: ${standing.guard ? "on" : "off"}`,
    `Bar: ${standing.bar}`,
    `Program: ${literal(program?.path ?? "")}${trouble ? ` (${literal(trouble)})` : ""}`,
  ].join("\n");
}

/** @param {Session} session */
function why({ decision, later, trouble }) {
  if (!decision)
    return trouble ? `The last prompt got no route: ${literal(trouble)}.` : "No prompt has been routed yet.";
  const lines = (/** @type {typeof later} */ reasons) =>
    reasons.map(
      (reason) => `${reason.rule === decision.rule ? "→" : "·"} ${explain(reason, literal)} (${reason.rule})`,
    );
  return [
    `Decided: ${describe(decision.recommended)}`,
    ...lines(decision.reasons),
    ...(later.length > 0 ? ["Since then:", ...lines(later)] : []),
  ].join("\n");
}

/** @param {Choice} choice */
function describe({ model, effort }) {
  return `${model ?? "the session's model"}${effort ? ` at ${effort} effort` : ""}`;
}

/**
 * @param {Host} host
 * @param {Session} session
 * @param {string} mode
 */
async function setMode(host, session, mode) {
  // This is the way out while the program is down, so it cannot wait for an answer.
  session.standing = { ...session.standing, mode, guard: mode !== "off" && mode !== "shadow" };
  await session.record(host, { type: "session", mode });
  if (session.trouble) session.route = undefined;
  return `The mode is ${mode} for this session.`;
}

/**
 * @param {Host} host
 * @param {Session} session
 * @param {'mode' | 'bar'} key
 * @param {string} value
 */
async function setEverywhere(host, session, key, value) {
  try {
    await session.program?.call({ op: "set_everywhere", [key]: value });
  } catch (error) {
    const cause = literal(error instanceof Error ? error.message : String(error));
    return `Nothing changed: ${cause}. \`/tierwise off\` works for this session even so.`;
  }
  await session.record(host, { type: "session", reset_mode: key === "mode" });
  const here = session.standing[key];
  const exception = here === value ? "" : ` Here the project or a variable keeps it ${here}; see \`tierwise config\`.`;
  return `The ${key} is ${value} everywhere.${exception}`;
}
