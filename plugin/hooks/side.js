// Requests that carry the whole conversation and are no part of it. Claude Code would send them to the session's model,
// which may have none of it cached.

/** @import { Command, Message } from '../types/host.js' */
/** @import { Host } from './register.js' */
/** @import { Session } from './session.js' */

const MAX_ANSWER_TOKENS = 16_000;
const RECAP = "Recap the work so far in at most 40 words: the goal, where it stands, and the next step.";

/**
 * The model that the program names for such a request now, if it is not the host's own.
 * @param {Host} host
 * @param {Session} session
 */
export async function sideModel(host, session) {
  const answer = await session.observe(host, { type: "session", now: await host.seconds() });
  return session.spell(answer?.stored.side_model);
}

/**
 * Asks a model about the conversation, in a request that repeats the cached prefix. A failure gives no text.
 * @param {Host} host
 * @param {Session} session
 * @param {string} model
 * @param {string} question
 * @param {"summary" | "question"} purpose
 */
export async function askAbout(host, session, model, question, purpose) {
  // Some models lose their cache at another effort.
  const effort = typeof session.sent?.effort === "string" ? session.sent.effort : undefined;
  const call = { model, effort, maxTokens: MAX_ANSWER_TOKENS };
  const prompt = `Answer in text alone, and call no tool. ${question}`;
  // There is no prefix to repeat before a resumed session's first request, or close to the window.
  const reply = await host
    .complete({ ...call, prompt, from: {} })
    .catch(async () => host.complete({ ...call, prompt: `${asText(await host.messages())}\n\n${prompt}` }))
    .catch(() => undefined);
  await session.countCall(host, purpose, reply);
  return reply?.text?.trim();
}

/**
 * Answers `/btw` or `/recap`. With no answer, Claude Code runs the command itself.
 * @param {Host} host
 * @param {Session} session
 * @param {Command} typed
 */
export async function answerAside(host, session, { command, args }) {
  const question = command === "recap" ? RECAP : args.trim();
  const { context } = await host.usage();
  const model = question && context.tokens ? await sideModel(host, session) : undefined;
  return model && askAbout(host, session, model, question, "question");
}

/**
 * The conversation as JSON, in which no message can pass for the end of it.
 * @param {Message[]} messages
 */
function asText(messages) {
  const rows = messages.map(({ role, text, toolUses, toolResults }) => ({
    role,
    text,
    calls: toolUses.map(({ tool, input }) => ({ tool, input })),
    results: toolResults?.map((result) => result.text),
  }));
  return `This is the conversation so far:\n${JSON.stringify(rows)}`;
}
