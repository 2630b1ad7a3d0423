// Reports the user's own choices of model and effort.

/** @import { ModelSwitch } from '../types/host.js' */
/** @import { Host } from './register.js' */
/** @import { Session } from './session.js' */

const EFFORTS = ["low", "medium", "high", "xhigh", "max"];
/** The other sources are the host's own doing: a fallback, or a resumed conversation. */
const CHOSEN = ["command", "picker", "sdk"];

/**
 * @param {Host} host
 * @param {Session} session
 * @param {ModelSwitch} change
 */
export async function pinModel(host, session, change) {
  if (!CHOSEN.includes(change.source)) return;
  session.selected = change.to_model;
  await session.record(host, {
    type: "pin",
    ...(change.requested_model ? { model: change.to_model } : { reset_model: true }),
  });
}

/**
 * `/effort` and the pickers raise no event, so their confirmation is read.
 * @param {Host} host
 * @param {Session} session
 * @param {string} confirmation
 */
export async function pinEffort(host, session, confirmation) {
  const level =
    /(?:^Set effort level to|^Effort level set to|^Set model .* with) \W*(\w+)/.exec(confirmation)?.[1] ?? "";
  if (EFFORTS.includes(level)) await session.record(host, { type: "pin", effort: level });
  else if (level === "auto") await session.record(host, { type: "pin", reset_effort: true });
}

/**
 * `--model`, `--effort` and CLAUDE_CODE_EFFORT_LEVEL are pins. A model in the settings is only where a session starts.
 * @param {Host} host
 * @param {Session} session
 */
export async function pinFromLaunch(host, session) {
  if (!session.isActive) return;
  const words = await commandLine(host).catch(() => []);
  const named = option(words, "--model");
  const model = named && named !== "default" ? await host.sessionModel() : undefined;
  const level = (await host.effortVariable()) || option(words, "--effort");
  const effort = EFFORTS.find((known) => known === level?.toLowerCase());
  if (model || effort) await session.record(host, { type: "pin", model, effort });
}

/**
 * Claude Code does not tell a mod its arguments, but the system does.
 * @param {Host} host
 */
async function commandLine(host) {
  const exact = await host.readFile("/proc/self/cmdline").catch(() => "");
  if (exact) return exact.split("\0");
  const { CLAUDE_PID = "" } = await host.hookVariables();
  return (await host.run(["ps", "-ww", "-o", "args=", "-p", CLAUDE_PID])).stdout.split(/\s+/);
}

/**
 * @param {string[]} words
 * @param {string} name
 */
function option(words, name) {
  const at = words.findLastIndex((word) => word === name || word.startsWith(`${name}=`));
  return at < 0 ? undefined : words[at]?.slice(name.length + 1) || words[at + 1];
}
