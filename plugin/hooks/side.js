// Requests that carry the whole conversation and are no part of it. Claude Code would send them to the session's model,
// which may have none of it cached.

/** @import { ApiMessage, Command } from '../types/host.js' */
/** @import { Requests } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */

/**
 * The model that the program names for such a request now, if it is not the host's own.
 * @param {Host} host
 * @param {PluginSession} session
 * @param {"side_model" | "summary_model"} purpose
 */
export async function sideModel(host, session, purpose) {
  const answer = await session.observe(host, { type: "session", now: await host.seconds() });
  return session.spell(answer?.stored[purpose]);
}

/**
 * Asks a model about the conversation, in a request that repeats the cached prefix. A failure gives no text.
 * @param {Host} host
 * @param {PluginSession} session
 * @param {string} model
 * @param {Requests['side_prompt']} wanted
 */
export async function askAbout(host, session, model, wanted) {
  const asked = await session.program?.call("side_prompt", wanted).catch(() => undefined);
  if (!asked) return undefined;
  const { prompt, max_tokens, purpose } = asked;
  // Some models lose their cache at another effort.
  const effort = typeof session.sent?.effort === "string" ? session.sent.effort : undefined;
  const withText = async () => `${asText(await host.apiMessages())}\n\n${prompt}`;
  // There is no prefix to repeat before a resumed session's first request, or close to the window.
  const reply = await host
    .complete({ model, effort, prompt, from: {} })
    .catch(async () => host.complete({ model, effort, prompt: await withText(), maxTokens: max_tokens }))
    .catch(() => undefined);
  await session.countCall(host, purpose, reply);
  return reply?.text?.trim();
}

/**
 * Answers `/btw` or `/recap`. With no answer, Claude Code runs the command itself.
 * @param {Host} host
 * @param {PluginSession} session
 * @param {Command} typed
 */
export async function answerAside(host, session, { command, args }) {
  const topic = command === "recap" ? "recap" : "question";
  const text = args.trim();
  const { context } = await host.usage();
  if ((topic === "question" && !text) || !context.tokens) return undefined;
  const model = await sideModel(host, session, "side_model");
  return model && askAbout(host, session, model, { topic, text });
}

/**
 * The conversation as JSON, in which no message can pass for another's or for the end of it. It has the project's
 * instructions, and lacks thinking and the bytes of images.
 * @param {ApiMessage[]} messages
 */
function asText(messages) {
  const isLeftOut = (/** @type {{ type?: string } | null} */ value) =>
    ["thinking", "redacted_thinking", "base64"].includes(value?.type ?? "");
  const json = JSON.stringify(messages, (_, value) => (isLeftOut(value) ? undefined : value));
  return `This is the conversation so far:\n${json}`;
}
